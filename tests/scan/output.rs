//! Tests which files `scan --out` accepts, and what a scan shows on a terminal.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use yarndiag::history::Output;

use super::{Run, Site, folder, link, logs, numbers};
use crate::common::dump;

#[test]
fn a_file_that_no_scan_wrote_is_left_alone() {
    let site = Site::with_applications([1, 2]);
    let (scanned, verdict) = (site.fresh("logs"), site.run(&format!("--json {}", folder(1))).out);
    let compact =
        serde_json::to_string(&serde_json::from_str::<yarndiag::Verdict>(&verdict).unwrap()).unwrap();
    link("out", site.path("link"));
    for foreign in [
        "notes\n",
        "notes",
        "{\"a\":1}",
        "{\"a\":",
        "\0\0\0",
        &verdict,
        &compact,
        &scanned.replace("\"schema_version\":1", "\"schema_version\":2"),
        &scanned.replacen('\n', "\nchecked by Ana\n", 1),
        &format!("{scanned}checked by Ana"),
        &format!("{}\n{scanned}", &scanned[..100]),
    ] {
        site.write("out", foreign);
        for out in ["out", "link"] {
            let run = site.run(&format!("scan logs --out {out}"));
            assert!(run.status == 2 && run.err.contains("was not changed"), "{foreign}: {}", run.err);
            assert_eq!(site.read("out"), foreign);
        }
    }
}

#[test]
fn what_cannot_be_an_output_or_a_root_is_refused() {
    let site = Site::with_applications([1]);
    site.write("dump.txt", dump(&logs(1)));
    site.write("empty.txt", "");
    for (words, why) in [
        ("dump.txt --out dump.txt", "was not changed"),
        ("empty.txt --out empty.txt", "both a root and the output"),
        ("logs --out logs", "is not a file"),
        ("logs --out hdfs:///verdicts", "only reads"),
        ("logs --out s3://bucket/verdicts", "only reads"),
        ("logs missing --out out", "missing: No such file"),
        ("/dev/null --out out", "a device"),
    ] {
        let run = site.run(&format!("scan {words}"));
        assert!(run.status == 2 && run.err.contains(why), "{words}: {}", run.err);
    }
    assert!(!site.path("out").exists());
}

#[test]
fn a_second_scan_is_refused_while_one_runs() {
    let site = Site::with_applications([1]);
    let first = Output::file(&site.path("out")).unwrap();
    let second = site.run("scan logs --out out");
    assert!(second.status == 2 && second.err.contains("another scan is writing to out"), "{}", second.err);
    assert_eq!(site.read("out"), "");
    drop(first);
}

#[test]
fn an_output_among_the_logs_is_not_read_as_a_log() {
    let site = Site::with_applications([1]);
    for out in ["logs/out.jsonl".into(), format!("{}/out.jsonl", folder(1))] {
        let fresh = site.fresh("logs");
        site.scan(&format!("logs --out {out}"));
        assert_eq!(site.scan(&format!("logs --out {out}")).err, "yarndiag: 1 application: 1 kept\n");
        assert_eq!(site.read(&out), fresh);
        fs::remove_file(site.path(&out)).unwrap();
    }
}

#[test]
fn sorting_keeps_a_link_and_the_permissions() {
    let site = Site::with_applications([2]);
    site.scan("logs --out out");
    fs::set_permissions(site.path("out"), Permissions::from_mode(0o640)).unwrap();
    link("out", site.path("link"));
    site.add(1);
    site.scan("logs --out link");
    assert_eq!(numbers(&site.read("out")), [1, 2]);
    assert!(site.path("link").is_symlink());
    assert_eq!(site.path("out").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_pipe_gets_the_lines_and_may_close() {
    let site = Site::with_applications([1, 2]);
    assert_eq!(site.scan("logs --out /dev/stdout").out, site.fresh("logs"));
    let (mut command, (_, closed)) = (site.command("scan logs --out -"), std::io::pipe().unwrap());
    command.stdout(closed);
    assert_eq!(Run::execute(command).status, 0);
}

#[test]
fn a_terminal_gets_a_bar_that_is_gone_at_the_end() {
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&terminal).unwrap();
    let screen = File::options().write(true).open(ptsname(&terminal, Vec::new()).unwrap().to_str().unwrap());
    Site::with_applications([1, 2])
        .command("scan logs --out out")
        .env("TERM", "xterm")
        .stderr(screen.unwrap())
        .status()
        .unwrap();
    let mut shown = Vec::new();
    // Reading a terminal fails, instead of ending, once its other side is closed.
    let _ = File::from(terminal).read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains(" of 2 applications"), "{shown:?}");
    assert!(shown.ends_with("\x1b[2Kyarndiag: 2 applications: 2 read (1 failed)\r\n"), "{shown:?}");
}
