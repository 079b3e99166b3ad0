//! Tests for compressed files and archives, also nested and damaged ones, and for the limits on them.

use bstr::ByteSlice;
use yarndiag::Input;
use yarndiag::render::Verbosity;

use crate::common;
use crate::common::files::{assert_exact, bzip2, files, folder_of, split, tar, xz, zip, zstd};
use crate::common::story::gist;
use crate::common::{LIBRARY, Log, container, dump, example, explain, gzip, input, log, piped, tfile};

fn sample() -> Vec<Log> {
    let long: String = (0..30_000).map(|number| format!("{number}\n")).collect();
    vec![log(1, 1, "stderr", long), log(1, 1, "stdout", ""), log(1, 2, "stderr", b"\xff\xfe no newline")]
}

fn clean() -> Vec<u8> {
    std::fs::read(example("yarn-logs.txt")).unwrap()
}

/// Runs `check` on the bytes as a file, whose parts can be read in any order, and as a pipe.
fn both_ways(bytes: &[u8], check: impl Fn(Input)) {
    let folder = folder_of([("input", bytes)]);
    check(Input::from_path(&folder.path().join("input")).unwrap().remove(0));
    check(piped(bytes, 1000));
}

fn refusal(bytes: Vec<u8>) -> String {
    yarndiag::explain(vec![input(bytes)], &LIBRARY).unwrap_err().to_string()
}

#[test]
fn each_compression_is_told_from_content_and_its_streams_may_be_joined() {
    let text = dump(&sample());
    for pack in [gzip, zstd, xz, bzip2] {
        assert_exact(input([pack(&text[..300]), pack(b""), pack(&text[300..])].concat()), &sample());
        assert_exact(input(pack(&tfile(&sample(), true, 64))), &sample());
    }
}

#[test]
fn a_tree_in_an_archive_is_exact() {
    let tree = files(&sample());
    let paths: Vec<_> = tree.keys().map(|path| format!("./{}/userlogs/{path}", "deep/".repeat(40))).collect();
    let members: Vec<_> = paths.iter().map(String::as_str).zip(tree.values().map(Vec::as_slice)).collect();
    for archive in [tar(&members), zip(&members), xz(&tar(&members))] {
        both_ways(&archive, |input| assert_exact(input, &sample()));
    }
}

#[test]
fn powershells_zips_with_backslashes_are_read() {
    let path = format!("logs\\{}\\stderr", container(1, 1));
    assert_exact(input(zip(&[(&path, b"x\n")])), &[log(1, 1, "stderr", "x\n")]);
}

#[test]
fn a_support_bundle_gives_the_verdict_of_its_dump() {
    let jar =
        zip(&[("META-INF/MANIFEST.MF", b""), ("Job.class", b"Exception in thread \"main\" a.BadException")]);
    let inner =
        zip(&[("yarn-logs.txt.bz2", &bzip2(&clean())), ("__MACOSX/._yarn-logs.txt.bz2", b"\0\x05\x16\x07")]);
    let bundle = zstd(&tar(&[
        ("case/conf/yarn-site.xml", b"<configuration/>"),
        ("case/job.jar", &jar),
        ("case/logs.zip.gz", &gzip(&inner)),
        ("case/screenshot.png", b"\x89PNG\r\n\x1a\n"),
    ]));
    let verdict = explain(&[&bundle]);
    assert_eq!(gist(&verdict), gist(&explain(&[&clean()])));
    assert!(!verdict.partial && verdict.warnings.len() == 2, "{:?}", verdict.warnings);
    assert!(verdict.warnings[0].starts_with("input!/case/job.jar was not read: it is a jar"));
}

#[test]
fn a_log_that_a_bundle_holds_twice_counts_once_and_is_split_twice() {
    let twice = tar(&[("a.txt", &clean()), ("b.txt", &clean())]);
    assert_eq!(explain(&[&twice]), explain(&[&clean()]));

    let versions =
        tar(&[("a", &dump(&[log(1, 1, "stderr", "old")])), ("b", &dump(&[log(1, 1, "stderr", "new")]))]);
    let both = [log(1, 1, "stderr", "old"), log(1, 1, "stderr~2", "new")];
    assert_exact(input(versions), &both);
}

#[test]
fn a_name_that_an_archive_repeats_loses_no_log() {
    let [first, second] = ["stderr", "stderX"].map(|name| format!("{}/{name}", container(1, 1)));
    let zipped = zip(&[(&first, b"old"), (&second, b"new")]).replace("stderX", "stderr");
    for archive in [zipped, tar(&[(&first, b"old"), (&first, b"new")])] {
        assert_exact(input(archive), &[log(1, 1, "stderr", "old"), log(1, 1, "stderr~2", "new")]);
    }
}

#[test]
fn a_shorter_copy_is_used_if_it_has_the_error() {
    let head = dump(&[log(1, 1, "stderr", "all is well\n".repeat(9))]);
    let tail = dump(&[log(1, 1, "stderr", "Exception in thread \"main\" a.BadException\n")]);
    assert!(explain(&[&head, &tail]).root_cause.is_some());
}

#[test]
fn rolled_uploads_are_joined_by_time_whatever_their_order_in_the_archive() {
    let upload = |text| tfile(&[log(1, 1, "stderr", text)], false, 64);
    let (first, second, unclosed) = (upload("1"), upload("2"), upload("3"));
    let members: [(&str, &[u8]); 3] =
        [("a_8041.tmp", &unclosed), ("a_8041_1700000002000", &second), ("a_8041_1700000001000", &first)];
    for archive in [tar(&members), gzip(&tar(&members)), zip(&members)] {
        both_ways(&archive, |input| assert_exact(input, &[log(1, 1, "stderr", "123")]));
    }
}

#[test]
fn one_damaged_file_is_reported_and_the_rest_is_analysed() {
    let cut = &gzip(&dump(&sample()))[..2000];
    let noise: Vec<u8> = (0..=255).cycle().take(2000).collect();
    for damaged in [cut, &noise, &zip(&[("x", b"x")])[..40], &tfile(&sample(), true, 64)[..20]] {
        let verdicts =
            yarndiag::explain(vec![input(tar(&[("bad", damaged), ("good", &clean())]))], &LIBRARY).unwrap();
        assert_eq!(gist(verdicts.last().unwrap()), gist(&explain(&[&clean()])));
        assert!(
            verdicts[0].partial && verdicts[0].warnings[0].contains("input!/bad"),
            "{:?}",
            verdicts[0].warnings
        );
        assert!(common::text(&verdicts[0], Verbosity::Brief).contains("From partial input"));
    }
}

/// Cuts a tar at every `step`th byte, and changes a bit in a gzip and in a zip.
fn check_damaged_archives(step: usize) {
    let members: [(&str, &[u8]); 2] = [("a", b"first\n"), ("b", &[b'x'; 600])];
    let is_noticed = |input| split(vec![input]).map_or(true, |(_, warnings)| !warnings.is_empty());
    for end in (300..2560).step_by(step) {
        both_ways(&tar(&members)[..end], |input| assert!(is_noticed(input), "cut at {end}"));
    }
    let mut changed = gzip(&tar(&members));
    *changed.iter_mut().nth_back(6).unwrap() ^= 1;
    assert!(is_noticed(input(changed)));
    let mut changed = zip(&members);
    changed[32] ^= 1;
    assert!(is_noticed(input(changed)));
}

#[test]
fn an_archive_that_is_cut_or_changed_is_never_taken_for_whole() {
    check_damaged_archives(100);
}

#[test]
fn many_damaged_files_are_counted() {
    let names: Vec<_> = (0..50).map(|number| format!("node{number}_8041")).collect();
    let members: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let warnings = explain(&[&clean(), &tar(&members)]).warnings;
    assert_eq!(warnings[5..], ["45 more files or parts of files could not be read"]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |layers| {
        (0..layers).fold(dump(&sample()[1..]), |inner, layer| match layer % 3 {
            0 => tar(&[("x", &inner)]),
            1 => gzip(&inner),
            _ => zip(&[("x", &inner)]),
        })
    };
    assert_exact(input(nested(16)), &sample()[1..]);
    assert!(refusal(nested(17)).contains("more than 16 layers"));
}

#[test]
fn expansion_has_a_limit() {
    // A hidden file is passed over without being searched, which keeps the test quick.
    let mut header = ::tar::Header::new_gnu();
    header.set_path(".zeros").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let bomb = gzip(&[zstd(header.as_bytes()), zstd(&vec![0; 16 << 20]).repeat(1 << 12)].concat());
    assert!(refusal(bomb.clone()).contains("expands to more than 1 GiB and 5000 times its size"));
    assert!(refusal(tar(&[("first", b"text"), ("second", &bomb)])).contains("expands to more than"));
    let beside = explain(&[&bomb, &clean()]);
    assert!(beside.partial && beside.root_cause.is_some());
}

#[test]
fn split_takes_no_path_from_an_archive() {
    let path = format!("{}/../../{}/..\\up", container(1, 1), container(1, 2));
    let (found, _) =
        split(vec![input(zip(&[("../../outside", b"a"), ("/etc/x", b"b"), (&path, b"c")]))]).unwrap();
    assert!(found.len() == 3 && found.keys().all(|path| path.starts_with("no-container/text")), "{found:?}");
}

#[cfg(unix)]
#[test]
fn split_follows_no_link_out_of_its_folder() {
    let (out, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(elsewhere.path(), out.path().join(container(1, 1))).unwrap();
    assert!(yarndiag::extract::split(vec![input(dump(&sample()))], out.path()).is_err());
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 0);
}

#[test]
fn what_a_tar_holds_no_bytes_for_is_reported() {
    let verdict = explain(&[&tar(&[("GNUSparseFile.0/stderr", b"1\n0\n4\ntext"), ("good", &clean())])]);
    assert!(verdict.partial && verdict.warnings[0].contains("sparse file"));
}

#[test]
fn logs_that_were_packed_with_jar_are_read() {
    assert_exact(input(zip(&[("META-INF/MANIFEST.MF", b""), ("dump.txt", &dump(&sample()))])), &sample());
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn an_archive_that_is_cut_anywhere_is_never_taken_for_whole() {
        super::check_damaged_archives(4);
    }
}
