//! Causes, trends, jobs, owners and totals.

use serde_json::{Value, json};

use super::fixtures::{JsonLine, failed, id, picked, printed, report, succeeded, unreadable};

#[test]
fn causes_have_counts_users_times_and_the_latest_example() {
    let by_ads = failed(2, 9, "heap").with("/application/user", "ads");
    let report =
        report(&[by_ads, failed(1, 3, "heap"), failed(3, 5, "class"), failed(4, 4, "heap"), succeeded(5, 0)]);
    assert_eq!(
        picked(&report["causes"], &["/fingerprint", "/count", "/first", "/last", "/example/application"]),
        json!([
            ["heap", 3, "2025-01-04T12:00:00", "2025-01-10T12:00:00", id(2)],
            ["class", 1, "2025-01-06T12:00:00", "2025-01-06T12:00:00", id(3)]
        ])
    );
    assert_eq!(picked(&report["causes"][0]["users"], &["/name", "/count"]), json!([["etl", 2], ["ads", 1]]));
}

#[test]
fn every_application_is_accounted_for() {
    let symptom = failed(0, 0, "lost").0["root_cause"].clone();
    let report = report(&[
        failed(1, 0, "heap").with("/partial", true),
        failed(2, 0, "loop").with("/outcome", "running").with("/root_cause/owner", "platform"),
        failed(3, 0, "odd").with("/root_cause/pattern", "unknown.exception"),
        succeeded(4, 0).with("/outcome", "failed").with("/consequences", [symptom]),
        succeeded(5, 0).with("/outcome", "stuck"),
        succeeded(6, 1).blaming("worker1"),
        succeeded(7, 0).with("/outcome", "killed").with("/scan/time", ()),
        succeeded(8, 0).with("/outcome", "running"),
        succeeded(9, 0).with("/outcome", "unknown"),
        unreadable(10, 400, "permission denied"),
    ]);
    let totals = json!({
        "applications": 10, "failures": 5, "succeeded": 1, "killed": 1, "running": 1, "outcome_unknown": 1,
        "unreadable": 1, "other_failures": 2,
        "no_root_cause": 2, "no_pattern": 1, "unnamed": 5, "partial": 1, "undated": 1, "placed": 0,
        "superseded": 0, "filtered_out": 0, "skipped_lines": 0,
        "first": "2025-01-01T12:00:00", "last": "2025-01-02T12:00:00",
    });
    assert_eq!(report["totals"], totals);
    assert_eq!(
        picked(&report["owners"], &["/owner", "/failures", "/guessed"]),
        json!([["user", 2, 1], ["platform", 1, 0], [null, 2, 0]])
    );
    assert_eq!(picked(&report["symptoms"], &["/fingerprint", "/count"]), json!([["lost", 1]]));
    assert_eq!(picked(&report["problems"], &["/fingerprint", "/count"]), json!([["disk", 1]]));
    assert_eq!(
        picked(&report["unreadable"], &["/application", "/error"]),
        json!([[id(10), "permission denied"]])
    );
}

/// Each day has a success and a failure of `steady`, and each week one of `rare`.
fn days(days: std::ops::Range<usize>) -> Vec<JsonLine> {
    let rare = days.clone().step_by(7).map(|day| failed(2000 + day, day, "rare"));
    days.flat_map(|day| [succeeded(day, day), failed(1000 + day, day, "steady")]).chain(rare).collect()
}

fn trends(scan: &[JsonLine]) -> Value {
    picked(&report(scan)["trends"]["causes"], &["/change", "/fingerprint", "/recent"])
}

#[test]
fn new_and_spiking_causes_are_found_in_the_datas_last_week() {
    let mut scan = days(0..70);
    scan.extend((0..10).map(|number| failed(3000 + number, 68, "rare")));
    scan.extend([failed(4000, 69, "fresh"), failed(4001, 62, "of last week"), failed(4002, 69, "steady")]);
    scan.extend([failed(4003, 0, "of long ago"), failed(4004, 69, "of long ago")]);
    assert_eq!(trends(&scan), json!([["spiking", "rare", 11], ["new", "fresh", 1]]));
    let trends = &report(&scan)["trends"];
    assert_eq!(
        (&trends["start"], &trends["causes"][0]["expected"]),
        (&json!("2025-03-04T12:00:00"), &json!(1.0))
    );

    scan.retain(|line| line.0["outcome"] == "failed");
    assert_eq!(self::trends(&scan), json!([["spiking", "rare", 11], ["new", "fresh", 1]]));
}

#[test]
fn nothing_is_new_without_an_earlier_period() {
    let mut scan: Vec<_> = (0..30).map(|number| failed(number, 20, "heap")).collect();
    scan.push(succeeded(99, 0));
    assert_eq!(report(&scan)["trends"], Value::Null);
    assert!(printed(&[], &scan).contains("too little data before"));
}

#[test]
fn more_work_a_gap_or_a_short_history_is_no_spike() {
    let mut busier = days(0..70);
    busier.extend(
        (0..50).flat_map(|number| [succeeded(3000 + number, 68), failed(4000 + number, 68, "steady")]),
    );
    let after_gap = [days(0..21), days(350..357)].concat();
    for scan in [busier, after_gap, days(0..16)] {
        assert_eq!(trends(&scan), json!([]));
    }
}

#[test]
fn the_time_of_a_copy_does_not_become_the_latest_period() {
    let mut copied = failed(5000, 0, "at launch").with("/scan/time", "2030-01-01T00:00:00");
    copied.0["scan"]["modified"] = json!("2030-01-01T00:00:00Z");
    let totals = &report(&[days(0..20), vec![copied]].concat())["totals"];
    assert_eq!((&totals["last"], &totals["undated"]), (&json!("2025-01-20T12:00:00"), &json!(1)));
}

#[test]
fn days_and_the_period_can_be_chosen() {
    let arguments = ["--json", "--since", "2025-01-11", "--until", "2025-01-20", "--period", "3"];
    let report: Value = serde_json::from_str(&printed(&arguments, &days(0..28))).unwrap();
    assert_eq!(
        (&report["totals"]["applications"], &report["totals"]["filtered_out"]),
        (&json!(21), &json!(39))
    );
    assert_eq!(report["trends"]["start"], "2025-01-17T12:00:00");
}

#[test]
fn jobs_are_known_across_dates_and_those_still_failing_come_first() {
    let run = |job: &str, number: usize, day: usize, fails: bool| {
        let line = if fails { failed(number + day, day, job) } else { succeeded(number + day, day) };
        line.with("/application/name", format!("{job}-2025-01-{:02}", day + 1))
    };
    let mut scan: Vec<_> = (0..8)
        .flat_map(|day| {
            [
                run("fixed", 100, day, day < 6),
                run("broken", 200, day, day > 4),
                run("fine", 300, day, day < 2),
            ]
        })
        .collect();
    scan.push(run("fine", 400, 3, true).with("/application/user", "ads"));
    scan.push(run("broken", 500, 8, true).with("/application/user", ()));
    let fields = ["/name", "/failures", "/runs", "/streak", "/cause/fingerprint"];
    assert_eq!(
        picked(&report(&scan)["jobs"], &fields),
        json!([["broken-*", 4, 9, 4, "broken"], ["fixed-*", 6, 8, 0, "fixed"]])
    );

    scan.retain(|line| line.0["outcome"] == "failed");
    assert_eq!(
        picked(&report(&scan)["jobs"], &fields[..4]),
        json!([["fixed-*", 6, null, null], ["broken-*", 4, null, null]])
    );
}

#[test]
fn intervals_suit_the_span_and_lose_nothing() {
    for (span, unit, intervals) in
        [(0, "hour", 1), (30, "day", 31), (365, "week", 53), (1500, "month", 50), (2_900_000, "year", 7940)]
    {
        let over_time = &report(&[failed(1, 0, "heap"), failed(2, span, "heap")])["over_time"];
        let all = over_time["intervals"].as_array().unwrap();
        assert_eq!((over_time["unit"].as_str().unwrap(), all.len()), (unit, intervals));
        assert_eq!(all.iter().map(|interval| interval["causes"][0].as_u64().unwrap()).sum::<u64>(), 2);
    }
}
