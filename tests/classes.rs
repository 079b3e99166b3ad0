//! Tests what a verdict says of a missing or conflicting class: its artifact, the jars to suspect, and what
//! the user's jars contain.

use std::io::{Cursor, Write};

use yarndiag::verdict::Finding;
use yarndiag::{Extras, Jars};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::common::story::*;
use crate::common::{LIBRARY, dump, input, log};

const MISSING: &str = "java.lang.ClassNotFoundException: redis.clients.jedis.JedisPool";
const POOL: &str = "redis/clients/jedis/JedisPool.class";
const CONFLICT: &str = "java.lang.NoSuchMethodError: 'void redis.clients.jedis.JedisPool.warmUp()'\n\
                        \tat com.acme.Sink.open(Sink.java:9) ~[rates-1.0.jar:?]\n\
                        \tat redis.clients.jedis.Pool.get(Pool.java:3) ~[jedis-2.9.0.jar:2.9.0]";

fn jar(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

/// The root cause for a job that shipped some jars, when the user passes these files. Their temporary folder
/// is removed from its texts.
fn diagnose(fault: &str, shipped: &[(&str, u64)], files: &[(&str, Vec<u8>)]) -> Finding {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let mut extras = Extras::default();
    if !files.is_empty() {
        extras.jars = Jars::below(&[folder.path().into()]).unwrap();
    }
    let master = records(&[
        (0, "INFO Loading configuration property: pipeline.jars, file:/rates-1.0.jar"),
        (9, &job_failed(fault)),
    ]);
    let logs = dump(&[log(1, 1, "directory.info", listing(shipped)), log(1, 1, "jobmanager.log", master)]);
    let cause = yarndiag::explain_with(vec![input(logs)], &LIBRARY, &extras).unwrap().remove(0).root_cause;
    let json = serde_json::to_string(&cause).unwrap();
    serde_json::from_str(&json.replace(&format!("{}/", folder.path().display()), "")).unwrap()
}

#[test]
fn a_missing_class_names_its_artifact_and_what_was_shipped() {
    let thin = diagnose(MISSING, &[("rates-1.0.jar", 11_264)], &[]);
    assert_eq!(details(&thin), ["The job shipped rates-1.0.jar (11.0 KiB) and no jar named like jedis."]);
    assert!(thin.fixes[0].text.starts_with("Bundle redis.clients:jedis into rates-1.0.jar"));
    let alike = diagnose(MISSING, &[("lib/jedis-1.5.2.jar", 9)], &[]);
    assert!(details(&alike)[0].contains("lib/jedis-1.5.2.jar should hold it"));
}

#[test]
fn a_conflict_lists_the_suspects_of_the_listing_and_of_the_trace() {
    let found = diagnose(CONFLICT, &[("lib/jedis-4.4.0.jar", 9), ("lib/other-1.0.jar", 9)], &[]);
    let expected = [
        "The code that needs it is in rates-1.0.jar.",
        "redis.clients.jedis.JedisPool usually comes in redis.clients:jedis; suspect lib/jedis-4.4.0.jar and jedis-2.9.0.jar.",
        "The job has two builds of one library: jedis-4.4.0.jar with jedis-2.9.0.jar.",
    ];
    assert_eq!(details(&found), expected);
}

#[test]
fn a_failed_initializer_is_neither_missing_nor_a_conflict() {
    let found = diagnose(
        "java.lang.NoClassDefFoundError: Could not initialize class redis.clients.jedis.JedisPool",
        &[("rates-1.0.jar", 9)],
        &[],
    );
    assert_eq!(found.pattern, "jvm.initializer-failed-earlier");
    assert!(details(&found).iter().all(|text| !text.contains("no jar named")));
}

#[test]
fn jars_say_which_hold_the_class_in_which_versions_and_which_lacks_the_member() {
    let bundle = jar(&[
        (POOL, b"\x01\x00\x06warmUp"),
        ("META-INF/maven/com.acme/rates/pom.properties", b"version=1.0\n"),
        ("META-INF/maven/redis.clients/jedis/pom.properties", b"#made\r\nversion=4.4.0\r\n"),
    ]);
    let old =
        jar(&[(POOL, b"\x01\x00\x08warmUpTo"), ("META-INF/MANIFEST.MF", b"Implementation-Version: 2.9.0\n")]);
    let found = diagnose(
        CONFLICT,
        &[],
        &[("a.jar", bundle), ("b.jar", jar(&[("lib/old.jar", &old)])), ("c.jar", jar(&[]))],
    );
    let expected = "Searched 3 jars: redis.clients.jedis.JedisPool is in a.jar (jedis 4.4.0), \
                    and in b.jar!/lib/old.jar (version 2.9.0, without warmUp).";
    assert_eq!(details(&found).last(), Some(&expected));
}

#[test]
fn jars_say_that_none_holds_it_and_what_comes_near() {
    let files = [
        ("cut.jar", jar(&[(POOL, b"")])[..40].to_vec()),
        ("other.jar", jar(&[("redis/clients/jedis/Jedis.class", b"")])),
        ("shaded.jar", jar(&[(&format!("acme/{POOL}"), b"")])),
    ];
    let found = details(&diagnose(MISSING, &[], &files)).join(" ");
    for part in [
        "none holds redis",
        "cut.jar can't be read",
        "other.jar has other classes of its package",
        "only as acme/redis/",
    ] {
        assert!(found.contains(part), "{part}: {found}");
    }
}

#[test]
fn a_jar_that_has_the_class_and_was_not_shipped_is_the_fix() {
    let files = [("jedis.jar", jar(&[(POOL, b"")]))];
    assert_eq!(
        diagnose(MISSING, &[("rates-1.0.jar", 9)], &files).fixes[0].settings["yarn.ship-files"],
        "jedis.jar"
    );
    assert!(diagnose(MISSING, &[("lib/jedis.jar", 9)], &files).fixes[0].settings.is_empty());
}
