//! Tests the filters `--since`, `--until`, `--user` and `--failed`.

use bstr::ByteSlice;

use super::{Site, folder, id, lines, logs, logs_on, numbers};
use crate::common::{dump, tfile};

/// Application N ends on December N.
fn week() -> Site {
    let site = Site::new();
    (1..=7).for_each(|number| site.aggregate(&folder(number), &logs_on(number, number)));
    site
}

#[test]
fn times_come_from_the_logs_and_not_from_copied_files() {
    let site = week();
    for copied in ["1970-01-01T00:00Z", "2031-01-01T00:00Z"] {
        site.date("logs", copied);
        for (words, passed) in [
            ("--since 2025-12-06", &[6, 7][..]),
            ("--until 2025-12-02", &[1, 2]),
            ("--since 2025-12-03T03:12:07 --until 2025-12-05T03:12", &[3, 4]),
            ("--since 2025-12-03T03:13:00Z --failed", &[5, 7]),
            ("--until 2020-01-01", &[]),
            ("--until 7000d", &[]),
        ] {
            assert_eq!(numbers(&site.fresh(&format!("logs {words}"))), passed, "{words}");
        }
    }
    for words in ["--since 12/03/2025", "--since 2025-12-03 --until 2025-12-02"] {
        assert_eq!(site.run(&format!("scan logs --out - {words}")).status, 2);
    }
}

#[test]
fn logs_without_times_use_the_files_time() {
    let (site, mut undated) = (Site::new(), logs(1));
    undated.iter_mut().for_each(|log| log.bytes = b"started\n".into());
    site.aggregate(&folder(1), &undated);
    site.date("logs", "2025-06-01T12:00Z");
    assert_eq!(
        lines(&site.fresh("logs"))[0].scan.as_ref().unwrap().time.unwrap().to_string(),
        "2025-06-01T12:00:00"
    );
    assert_eq!(site.fresh("logs --until 2025-05-31"), "");
}

#[test]
fn a_list_leaves_out_only_what_cannot_pass() {
    let site = week();
    (1..=7).for_each(|number| site.date(&folder(number), &format!("2025-12-0{number}T03:13Z")));
    // The logs' zone may be a day ahead of UTC.
    assert_eq!(site.scan("logs --list --since 2025-12-06").summary(), "7 applications: 4 filtered out");
    assert_eq!(site.scan("logs --list --until 2023-01-01").out, "");
    assert_eq!(site.scan("logs --list --user ana").out, "");
    assert_eq!(site.scan("logs --list --user etl --failed").out.lines().count(), 7);
}

#[test]
fn the_user_filter_uses_the_lines_user_and_not_the_folder() {
    let site = Site::with_applications([1]);
    site.write(
        &format!("logs/ana/logs/{}/worker1_8041", id(2)),
        tfile(&logs(2), false, 1000).replace("etl", "ana"),
    );
    site.aggregate(&format!("logs/backup/logs-tfile/{}", id(3)), &logs(3));
    site.write("logs/nobodys.txt", dump(&logs(4)));
    assert_eq!(numbers(&site.fresh("logs --user etl")), [1, 3]);
    assert_eq!(numbers(&site.fresh("logs --user ana --user etl@EXAMPLE.COM")), [1, 2, 3]);
    assert_eq!(site.fresh("logs --user backup"), "");
}

#[test]
fn what_was_filtered_out_is_read_again_only_once_it_passes() {
    let site = Site::with_applications(1..=4);
    site.scan("logs --failed --out out");
    site.change_unnoticed(&format!("{}/worker1_8041", folder(2)), |bytes| {
        *bytes = bytes.replace("SUCCEEDED, exitCode: 0", "FAILED, exitCode: 1   ")
    });
    site.write(".out.yarndiag-filtered", site.read(".out.yarndiag-filtered") + "\n[\"0.");
    assert_eq!(site.scan("logs --failed --out out").summary(), "4 applications: 2 kept, 2 filtered out");
    assert_eq!(site.scan("logs --out out").summary(), "4 applications: 2 read (1 failed), 2 kept");
    assert_eq!(site.read("out"), site.fresh("logs"));
}
