//! `--since`, `--until`, `--user` and `--job`, which choose what is counted, and `--cause`, which lists applications.

use serde_json::{Value, json};

use super::fixtures::{
    HOSTILE, JsonLine, cells, failed, filled_with, id, jsonl, picked, printed, succeeded, yarndiag,
};

/// Application N ends at noon on January N + 1. The first four have one pattern, and two fingerprints.
fn scan() -> Vec<JsonLine> {
    let by =
        |line: JsonLine, user, name| line.with("/application/user", user).with("/application/name", name);
    vec![
        by(failed(1, 1, "heap"), "etl", "orders-2025-01-02"),
        by(failed(2, 2, "heap"), "etl/gateway@EXAMPLE.COM", "orders-2025-01-03"),
        by(failed(3, 3, "heap"), "ana", "clicks").with("/outcome", "running"),
        by(failed(4, 4, "stack"), "ana", "orders-2025-01-05"),
        by(failed(5, 5, "class"), "bo", "orders-eu").with("/root_cause/pattern", "jvm.class-not-found"),
        succeeded(6, 6).with("/application/user", ()).blaming("worker1"),
    ]
}

fn report_with(options: &str, scan: &[JsonLine]) -> Value {
    printed(&["--json"].into_iter().chain(options.split(' ')).collect::<Vec<_>>(), scan).parse().unwrap()
}

#[test]
fn times_users_and_jobs_choose_what_is_counted() {
    for (options, counted) in [
        ("--since 2025-01-04T12:00", 4),
        ("--since 2025-01-04T12:01", 3),
        ("--until 2025-01-04", 3),
        ("--until 2025-01-04T11:59", 2),
        ("--user etl", 2),
        ("--user ana --user bo@EXAMPLE.COM", 3),
        ("--job orders-*", 3),
        ("--job orders-2031-12-31 --job clicks", 4),
        ("--job orders", 0),
        ("--job orders-* --user ana --since 2025-01-03", 1),
    ] {
        let totals = &report_with(options, &scan())["totals"];
        assert_eq!([&totals["applications"], &totals["filtered_out"]], [counted, 6 - counted], "{options}");
    }
}

#[test]
fn a_span_counts_back_from_now_and_leaves_out_what_has_no_time() {
    let ending = |number, time: &str| succeeded(number, 0).with("/scan/time", time);
    let scan = [
        ending(1, "1990-01-01T00:00:00"),
        ending(2, "2990-01-01T00:00:00"),
        succeeded(3, 0).with("/scan", ()),
    ];
    for (options, last) in [("--since 7d", "2990-01-01T00:00:00"), ("--until 12h", "1990-01-01T00:00:00")] {
        let totals = &report_with(options, &scan)["totals"];
        assert_eq!((&totals["applications"], &totals["last"]), (&json!(1), &json!(last)), "{options}");
    }
}

#[test]
fn a_cause_is_listed_by_its_fingerprint_or_its_pattern() {
    let listed = |options| picked(&report_with(options, &scan())["cause_applications"], &["/application"]);
    assert_eq!(listed("--cause heap"), json!([[id(3)], [id(2)], [id(1)]]));
    assert_eq!(listed("--cause jvm.heap-exhausted"), json!([[id(4)], [id(3)], [id(2)], [id(1)]]));
    assert_eq!(listed("--cause heap --user ana"), json!([[id(3)]]));
    assert_eq!(report_with("--cause heap", &scan())["totals"]["applications"], 6);
}

#[test]
fn each_format_shows_the_fingerprint_and_lists_its_applications() {
    for format in ["--format=text", "--format=html"] {
        assert!(printed(&[format], &scan()).contains("fingerprint: stack"), "{format}");
        let list = printed(&[format, "--cause=heap"], &scan());
        assert_eq!(
            [1, 2, 3, 4, 5].map(|number| list.contains(&id(number))),
            [true, true, true, false, false]
        );
        assert!(list.contains("3 applications have this root cause."), "{list}");
    }
    let rows = cells(&printed(&["--format=csv", "--cause=heap", "--top=1"], &scan()));
    assert_eq!(rows[0].join(","), "application,time,outcome,user,job,fingerprint,pattern,title,location");
    let row = format!(
        "{0},2025-01-04T12:00:00,running,ana,clicks,heap,jvm.heap-exhausted,Title of heap,logs/{0}",
        id(3)
    );
    assert_eq!((rows.len(), rows[1].join(",")), (2, row));
}

#[test]
fn a_value_that_is_no_root_cause_gets_a_warning() {
    for value in ["--cause=hea", "--cause=disk"] {
        let run = yarndiag(&["report", "--format=csv", value], jsonl(&scan()));
        assert_eq!((run.status, cells(&run.out).len()), (0, 1));
        assert!(run.err.contains("a whole fingerprint or pattern id"), "{}", run.err);
    }
    yarndiag(&["report", "--cause=heap", "--table=jobs"], jsonl(&scan())).assert_refused("--table");
}

#[test]
fn the_list_is_masked_anonymized_and_escaped_like_the_other_tables() {
    for format in ["--format=text", "--format=json", "--format=csv", "--format=html"] {
        let hostile = printed(&[format, "--cause=jvm.heap-exhausted"], &filled_with(HOSTILE));
        assert!(hostile.contains("window.ran") && !hostile.contains(['\u{1b}', '\u{202e}']), "{hostile}");
        let named = |line: JsonLine| {
            line.with("/application/name", "zanzibar-load").with("/application/user", "quentin")
        };
        let anonymized = printed(&[format, "--cause=heap", "--anonymize"], &[named(failed(1, 0, "heap"))]);
        assert!(!anonymized.contains("zanzibar") && !anonymized.contains("quentin"), "{anonymized}");
        let secret =
            failed(1, 0, "heap").with("/root_cause/title", "Login with password=Hunter2Hunter2 failed");
        let masked = printed(&[format, "--cause=heap"], &[secret]);
        assert!(masked.contains("Login with") && !masked.contains("Hunter2"), "{masked}");
    }
}
