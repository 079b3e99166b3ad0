//! Pipes and devices where files are expected. No pipe here gets a writer unless it is named as a log.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::command::{BINARY, Run, run_in};
use crate::common::uploads::APPLICATION;

const LOG: &str = "Exception in thread \"main\" java.lang.NoClassDefFoundError: com/acme/Gone\n";

/// A folder with `log.txt` and a subfolder `odd/`. That holds a pipe, a link to the pipe and a link to a device,
/// all with this extension.
fn site(extension: &str) -> TempDir {
    let site = tempfile::tempdir().unwrap();
    let odd = |name: &str| site.path().join(format!("odd/{name}.{extension}"));
    fs::create_dir(site.path().join("odd")).unwrap();
    assert!(Command::new("mkfifo").arg(odd("pipe")).status().unwrap().success());
    symlink(odd("pipe"), odd("link")).unwrap();
    symlink("/dev/zero", odd("device")).unwrap();
    fs::write(site.path().join("log.txt"), LOG).unwrap();
    site
}

#[test]
fn as_jars_they_are_reported_as_unreadable() {
    let site = site("jar");
    for (jars, name) in [("odd", "device.jar"), ("odd/pipe.jar", "pipe.jar"), ("odd/link.jar", "link.jar")] {
        let verdict = run_in(&site, &format!("log.txt --json --jars {jars}")).printed();
        assert!(verdict.contains(name) && verdict.contains("a pipe or a device"), "{verdict}");
    }
}

#[test]
fn as_patterns_they_are_left_out_of_a_folder_and_refused_by_name() {
    let site = site("toml");
    run_in(&site, "patterns test odd").assert_refused("odd holds no .toml files");
    run_in(&site, "log.txt --patterns odd/link.toml").assert_refused("link.toml: it is a pipe or a device");
    let pattern = "[[pattern]]\nid = 'own.gone'\nrole = 'cause'\ncategory = 'classpath'\nregex = 'acme/Gone'\n\
                   title = 'Gone'\nexplanation = 'It is gone.'\nmatches = ['acme/Gone']\nnear_misses = ['acme']\n\
                   [[pattern.fix]]\ntext = 'Bring it back.'\n";
    fs::write(site.path().join("odd/own.toml"), pattern).unwrap();
    assert!(run_in(&site, "patterns show own.gone --patterns odd").printed().contains("It is gone."));
}

#[test]
fn in_a_folder_of_logs_or_verdicts_they_are_left_out() {
    let site = site("log");
    fs::write(site.path().join("odd/real"), LOG).unwrap();
    assert_eq!(run_in(&site, "cat odd").printed(), LOG);
    fs::write(site.path().join("odd/real"), run_in(&site, "odd --json").printed()).unwrap();
    assert!(run_in(&site, "report odd").printed().starts_with("1 of 1 application failed"));
}

#[test]
fn in_a_scans_list_they_are_unreadable() {
    let site = site("log");
    let list = json!({"application": APPLICATION, "locations": [site.path().join("odd/pipe.log")]});
    fs::write(site.path().join("list"), list.to_string()).unwrap();
    let line: Value = serde_json::from_str(&run_in(&site, "scan --from-list list --out -").out).unwrap();
    assert!(line["scan"]["error"].as_str().unwrap().contains("a pipe or a device"), "{line}");
}

#[test]
fn a_pipe_that_is_named_as_a_log_is_read() {
    let (site, mut shell) = (site("log"), Command::new("sh"));
    shell.current_dir(&site).args([
        "-c",
        "cat log.txt > odd/pipe.log & exec \"$0\" cat odd/link.log",
        BINARY,
    ]);
    assert_eq!(Run::execute(shell).printed(), LOG);
}
