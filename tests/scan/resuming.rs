//! Tests that a second scan into the same file resumes the first.

use std::fs;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use yarndiag::history::{Filter, Output, Scan, Scope};
use yarndiag::store::Stores;

use super::{BINARY, Run, Site, folder, id, lines, logs, logs_on, numbers};
use crate::common::files::tar;
use crate::common::{LIBRARY, dump, testdata};

#[test]
fn only_what_is_new_or_changed_is_read() {
    let site = Site::with_applications([2, 4, 6]);
    site.write("logs/friday.txt", dump(&logs(8)));
    site.scan("logs --out out");
    site.add(3);
    site.aggregate(&folder(4), &logs_on(21, 4));
    let fresh = site.fresh("logs");
    for file in [&format!("{}/worker1_8041", folder(2)), "logs/friday.txt"] {
        site.change_unnoticed(file, |bytes| *bytes = bytes.replace("_000", "_999"));
    }
    assert_eq!(site.scan("logs --out out").err, "yarndiag: 5 applications: 2 read (1 failed), 3 kept\n");
    assert_eq!(site.read("out"), fresh);
    assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 2);
}

#[test]
fn no_stored_verdict_is_lost() {
    let site = Site::with_applications(1..=5);
    site.scan("logs --out out");
    let stored = site.read("out");
    fs::remove_dir_all(site.path(&folder(1))).unwrap();
    fs::remove_file(site.path(&format!("{}/worker1_8041", folder(3)))).unwrap();
    for node in ["worker1_8041", "worker2_8041"] {
        site.write(&format!("{}/{node}", folder(5)), "");
    }
    fs::create_dir(site.path("other")).unwrap();
    for words in ["logs", "logs --failed", "logs --user ana", "logs --until 2020-01-01", "other"] {
        site.scan(&format!("{words} --out out"));
        assert_eq!(site.read("out"), stored, "{words}");
    }
    assert_eq!(
        site.scan("logs --out out").summary(),
        "4 applications: 4 kept; 1 line of other applications kept"
    );
}

#[test]
fn roots_that_are_scanned_in_turn_add_up() {
    let site = Site::new();
    site.aggregate(&format!("one/{}", id(1)), &logs(1)[..1]);
    site.aggregate(&format!("two/{}", id(1)), &logs(1)[1..]);
    site.scan("one --out out");
    site.scan("two --out out");
    assert_eq!(site.read("out"), site.fresh("one two"));
    assert_eq!(site.scan("one --out out").summary(), "1 application: 1 kept");
}

#[test]
fn a_reused_file_counts_only_for_its_new_application() {
    let site = Site::with_applications([1]);
    site.write("logs/latest.txt", dump(&logs(1)));
    site.scan("logs --out out");
    site.write("logs/latest.txt", dump(&logs(2)));
    site.scan("logs --out out");
    assert_eq!(numbers(&site.read("out")), [1, 2]);
    assert!(lines(&site.read("out")).iter().all(|line| line.verdict.warnings.is_empty()));
}

#[test]
fn what_was_unreadable_or_partial_is_tried_again() {
    let site = Site::with_applications(1..=3);
    let files = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1)]
        .map(|(number, node)| format!("{}/worker{node}_8041", folder(number)));
    let spoil = || files.iter().for_each(|file| site.change_unnoticed(file, |bytes| bytes[17] ^= 1));
    spoil();
    site.scan("logs --failed --out out");
    assert_eq!(numbers(&site.read("out")), [1, 2]);
    site.scan("logs --out all");
    site.scan("logs --user ana --out all");
    assert_eq!(numbers(&site.read("all")), [1, 2, 3]);
    assert_eq!(site.scan("logs --out all").summary(), "3 applications: 1 kept, 2 unreadable");
    spoil();
    for (filter, out) in [("logs --failed", "out"), ("logs", "all")] {
        site.scan(&format!("{filter} --out {out}"));
        assert_eq!(site.read(out), site.fresh(filter));
    }
}

#[test]
fn other_patterns_renew_the_lines() {
    let site = Site::with_applications([1]);
    let docs = include_str!("../../docs/patterns.md");
    site.write("own/own.toml", docs.split("```toml\n").nth(1).unwrap().split("```").next().unwrap());
    site.scan("logs --out out");
    let run = site.scan("logs --patterns own --out out");
    assert!(
        run.summary().ends_with("1 read (1 failed, 1 re-read because the release or the patterns changed)")
    );
    assert_eq!(site.read("out"), site.fresh("logs --patterns own"));
}

#[test]
fn an_earlier_releases_file_is_resumed() {
    let (site, stored) =
        (Site::with_applications([1]), fs::read_to_string(testdata("stored/scan-0.5.0.jsonl")).unwrap());
    site.write("out", &stored);
    assert_eq!(
        site.scan("logs --out out").summary(),
        "1 application: 1 read (1 failed); 3 lines of other applications kept"
    );
    assert_eq!(site.read("out"), site.fresh("logs") + &stored);
    assert!(lines(&stored).iter().all(|line| line.scan.is_some()));
}

/// Cuts a scan's output at every `step`th byte, and checks that the next scan completes it.
fn check_truncated_outputs(step: usize) {
    let site = Site::with_applications([1]);
    site.write("logs/two.tar", tar(&[("a", &dump(&logs(2))), ("b", &dump(&logs(4)))]));
    let (stores, whole) = (Stores::from_env(), site.fresh("logs"));
    let scope = || Scope::roots(&[site.path("logs").as_path().into()]).unwrap();
    for length in (0..=whole.len()).step_by(step) {
        site.write("out", &whole.as_bytes()[..length]);
        let output = Output::file(&site.path("out")).unwrap();
        // Every cut must open. The rest is the same within a line, so only some cuts are scanned to the end.
        if length % 97 == 0
            || whole.as_bytes()[length.saturating_sub(3)..].iter().take(6).any(|&byte| byte == b'\n')
        {
            Scan::new(&stores, Filter::default()).run(scope(), &LIBRARY, output).unwrap();
            assert_eq!(site.read("out"), whole, "{length}");
        }
    }
}

#[test]
fn a_file_that_ends_at_some_bytes_is_completed() {
    check_truncated_outputs(97 * 10);
}

#[test]
fn what_a_crash_or_an_editor_leaves_is_put_right() {
    let site = Site::with_applications(1..=3);
    let whole = site.fresh("logs");
    let each: Vec<_> = whole.split_inclusive('\n').collect();
    for left in [
        [each[2], each[0], each[2], &each[1][..80]].concat(),
        [each[0], &each[1][..80], "\0\0\0"].concat(),
        [each[0], "\0\0\0"].concat(),
        ["\u{feff}", each[0], "\n", each[1], " "].concat(),
    ] {
        site.write("out", &left);
        site.write(".out.yarndiag-new", "half a copy");
        site.scan("logs --out out");
        assert_eq!(site.read("out"), whole, "{left}");
        assert!(!site.path(".out.yarndiag-new").exists());
    }
}

#[test]
fn scans_that_are_killed_add_up_to_one() {
    let site = Site::with_applications(1..=200);
    let whole = site.fresh("logs");
    let length = || site.path("out").metadata().map_or(0, |file| file.len() as usize);
    for share in 1..=4 {
        let mut scan = site.command("scan logs --out out").stderr(Stdio::null()).spawn().unwrap();
        while length() < whole.len() * share / 5 && scan.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        scan.kill().unwrap();
        scan.wait().unwrap();
    }
    site.scan("logs --out out");
    assert_eq!(site.read("out"), whole);
}

#[test]
fn a_full_disk_is_an_error_and_leaves_whole_lines() {
    let site = Site::with_applications(2..=20);
    let limited = |blocks| {
        let mut shell = Command::new("sh");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" scan logs --out out");
        shell.current_dir(site.path("")).args(["-c", &script, BINARY]);
        Run::execute(shell)
    };
    for blocks in [1, 7, 12] {
        let run = limited(blocks);
        assert!(run.status == 2 && run.err.contains("out: File too large"), "{}", run.err);
        assert!(site.fresh("logs").starts_with(&site.read("out")) && numbers(&site.read("out")).len() < 19);
    }
    site.scan("logs --out out");
    site.add(1);
    // Its line is out of order, and there is no disk space for the sorted copy.
    site.write("out", site.read("out") + site.fresh("logs").split_inclusive('\n').next().unwrap());
    let (before, run) = (site.read("out"), limited(7));
    assert!(run.status == 2 && run.err.contains("it has every line"), "{}", run.err);
    assert_eq!((site.read("out"), site.path(".out.yarndiag-new").exists()), (before, false));
    site.scan("logs --out out");
    assert_eq!(site.read("out"), site.fresh("logs"));
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn a_file_that_ends_at_any_byte_is_completed() {
        super::check_truncated_outputs(1);
    }
}
