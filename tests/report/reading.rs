//! What `report` accepts as input, and how it warns of what it can't read.

use std::fs;

use serde_json::{Value, json};

use super::fixtures::{failed, jsonl, picked, printed, report, succeeded, unreadable, yarndiag};
use crate::common::command::Run;
use crate::common::{example, gzip};

fn three() -> String {
    jsonl(&[failed(1, 0, "heap"), succeeded(2, 1), failed(3, 2, "class")])
}

fn totals(run: &Run) -> Value {
    assert_eq!(run.status, 0, "{}", run.err);
    serde_json::from_str::<Value>(&run.out).unwrap()["totals"].take()
}

#[test]
fn the_later_line_of_an_application_wins() {
    let (earlier, later) = (failed(1, 9, "heap").on([1]).blaming("worker1"), succeeded(1, 2));
    let mut twice = report(&[failed(2, 0, "heap"), earlier, later.clone()]);
    assert_eq!(twice["totals"]["superseded"], 1);
    twice["totals"]["superseded"] = json!(0);
    assert_eq!(twice, report(&[failed(2, 0, "heap"), later]));
}

#[test]
fn a_later_scan_that_could_not_read_the_logs_replaces_no_verdict() {
    let totals = &report(&[failed(1, 0, "heap"), unreadable(1, 0, "permission denied")])["totals"];
    assert_eq!([&totals["failures"], &totals["unreadable"], &totals["superseded"]], [1, 0, 1]);
}

#[test]
fn applications_with_no_id_are_told_apart_by_their_locations() {
    let nameless = |number| failed(number, 0, "heap").with("/application/id", ());
    let paste = || nameless(0).with("/scan", ());
    assert_eq!(report(&[nameless(1), nameless(2), nameless(1), paste(), paste()])["causes"][0]["count"], 4);
}

#[test]
fn every_form_and_order_of_the_same_lines_gives_the_same_bytes() {
    let plain = yarndiag(&["report", "--json"], three()).out;
    let pretty =
        three().lines().map(|line| format!("{:#}\n", line.parse::<Value>().unwrap())).collect::<String>();
    let forms: [Vec<u8>; 8] = [
        format!("[{}]", three().trim().replace('\n', ",")).into(),
        gzip(three().as_bytes()),
        format!("\u{feff}{}", three().replace('\n', "\r\n\r\n")).into(),
        format!("\u{feff}{pretty}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        three().replace('\n', "").into(),
        three().lines().rev().collect::<Vec<_>>().join("\n").into(),
        pretty.lines().map(|line| format!("    {line}\n")).collect::<String>().into(),
        pretty.into(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert_eq!(yarndiag(&["report", "--json", "-"], form).out, plain, "form {index}");
    }

    let folder = tempfile::tempdir().unwrap();
    for (index, line) in three().lines().enumerate() {
        fs::write(folder.path().join(format!("part-0000{index}")), line).unwrap();
    }
    for (name, content) in
        [("_SUCCESS", "{\"committer\": \"magic\"}"), (".part-00000.crc", "crc"), ("part-00009", "")]
    {
        fs::write(folder.path().join(name), content).unwrap();
    }
    assert_eq!(yarndiag(&["report", "--json", folder.path().to_str().unwrap()], "").out, plain);
}

#[test]
fn a_verdict_that_no_scan_wrote_is_dated_by_its_lines() {
    let verdict = yarndiag(&["--json", example("yarn-logs.txt").to_str().unwrap()], "").out;
    let report: Value = serde_json::from_str(&yarndiag(&["report", "--json"], verdict).out).unwrap();
    assert_eq!(picked(&report["causes"], &["/pattern", "/count"]), json!([["jvm.class-not-found", 1]]));
    assert_eq!(report["causes"][0]["last"], "2026-12-31T09:45:56");
}

#[test]
fn a_bad_line_is_named_and_the_others_count() {
    let line = jsonl(&[failed(9, 0, "heap")]);
    let pretty = format!("{:#}", failed(9, 0, "heap").0);
    for (bad, reason) in [
        (&line[..line.len() / 2], "cut short"),
        (&pretty[..pretty.len() / 2], "cut short"),
        ("{\"schema_version\": 1}", "not a verdict (missing field `application`)"),
        (&line.trim().replace("\"failed\"", "\"lost\""), "unknown variant `lost`"),
        ("INFO done", "not a verdict"),
    ] {
        for after in [String::new(), format!("\n{}", jsonl(&[succeeded(4, 0)]))] {
            let run = yarndiag(&["report", "--json"], format!("{}{bad}{after}", three()));
            assert!(run.err.contains("stdin:4: ") && run.err.contains(reason), "{}", run.err);
            assert!(run.out.contains("stdin:4: "));
            let totals = totals(&run);
            assert_eq!(totals["applications"], 3 + usize::from(!after.is_empty()));
            assert_eq!(totals["skipped_lines"], 1);
        }
    }
}

#[test]
fn a_cut_archive_is_named() {
    let packed = gzip(jsonl(&(0..200).map(|number| succeeded(number, 0)).collect::<Vec<_>>()).as_bytes());
    let run = yarndiag(&["report", "--json"], &packed[..packed.len() / 2]);
    let read = totals(&run)["applications"].as_u64().unwrap();
    assert!(read < 200 && run.err.contains(&format!("stdin:{}: ", read + 1)), "{read}: {}", run.err);
}

#[test]
fn a_foreign_file_is_refused_alone_and_named_among_others() {
    let path = example("yarn-logs.txt");
    let path = path.to_str().unwrap();
    let alone = yarndiag(&["report", path], "");
    assert_eq!((alone.status, alone.out.as_str()), (2, ""));
    assert!(alone.err.contains("holds no verdicts") && alone.err.contains("yarndiag scan"), "{}", alone.err);

    let mixed = yarndiag(&["report", "--json", path, "-"], three());
    assert_eq!((mixed.err.lines().count(), totals(&mixed)["applications"].as_u64()), (1, Some(3)));
}

#[test]
fn a_newer_version_stops_the_report() {
    for newer in [succeeded(4, 0).with("/schema_version", 2).0, json!({"outcome": {}, "schema_version": 2})] {
        let run = yarndiag(&["report"], format!("{}{newer}\n", three()));
        assert_eq!((run.status, run.out.as_str()), (2, ""));
        assert!(run.err.contains("stdin:4: schema_version 2 needs a newer yarndiag"), "{}", run.err);
    }
}

#[test]
fn an_empty_scan_is_an_empty_report() {
    assert_eq!(printed(&[], &[]), "No applications\n");
    assert!(printed(&["--format", "html"], &[]).contains("<h1>No applications</h1>"));
}

#[test]
fn examples_come_back_from_the_temporary_file() {
    let text = |number: usize| format!("{number} {}", "x".repeat(10_000));
    let scan = (0..500)
        .map(|number| failed(number, 0, &format!("f{}", number % 2)).with("/root_cause/title", text(number)));
    assert_eq!(
        picked(&report(&scan.collect::<Vec<_>>())["causes"], &["/example/title"]),
        json!([[text(498)], [text(499)]])
    );
}
