//! Tests that `--exit-code`, `scan` and `report` mean the same by a failure.

use serde_json::{Value, json};
use yarndiag::verdict::Outcome;

use super::{Site, id, lines, numbers};

/// Application 1 failed, 2 succeeded, 3 is stuck, 4 is in a restart loop, and 5 runs without trouble.
fn each_ending() -> Site {
    let site = Site::with_applications([1, 2]);
    let waiting = (0..20).map(|minute| {
        format!(
            "25/12/20 03:{minute:02}:00 INFO Client: Application report for {} (state: ACCEPTED)\n",
            id(3)
        )
    });
    site.write(&format!("logs/{}.log", id(3)), waiting.collect::<String>());
    let switch = |minute: u32, states: &str| {
        format!(
            "2025-12-20 03:{minute:02}:00,000 INFO  org.apache.flink.runtime.executiongraph.ExecutionGraph [] - \
             Job orders (0123456789abcdef0123456789abcdef) switched from state {states}.\n"
        )
    };
    let restart = |minute| {
        format!(
            "2025-12-20 03:{minute:02}:00,000 INFO  org.apache.flink.runtime.executiongraph.ExecutionGraph [] - \
             Map (1/1) (0123456789abcdef) switched from RUNNING to FAILED on worker2.\n\
             java.lang.ClassNotFoundException: com.acme.Order\n\tat com.acme.Orders.map(Orders.java:7)\n{}{}",
            switch(minute, "RUNNING to RESTARTING"),
            switch(minute, "RESTARTING to RUNNING")
        )
    };
    let started = switch(0, "CREATED to RUNNING");
    site.write(&format!("logs/{}.log", id(4)), started.clone() + &(1..20).map(restart).collect::<String>());
    site.write(&format!("logs/{}.log", id(5)), started);
    site
}

#[test]
fn a_stuck_job_and_a_restart_loop_are_failures_to_every_command() {
    use Outcome::{Failed, Running, Stuck, Succeeded};
    let site = each_ending();
    assert_eq!(site.scan("logs --out all").summary(), "5 applications: 5 read (3 failed)");
    let scanned = lines(&site.read("all"));
    let outcomes: Vec<_> = scanned.iter().map(|line| line.verdict.outcome).collect();
    assert_eq!(outcomes, [Failed, Succeeded, Stuck, Running, Running]);

    let locations = scanned.iter().map(|line| &line.scan.as_ref().unwrap().locations[0]);
    let codes: Vec<_> = locations.map(|logs| site.run(&format!("{logs} --exit-code")).status).collect();
    assert_eq!(codes, [1, 0, 1, 1, 0]);
    assert_eq!(numbers(&site.fresh("logs --failed")), [1, 3, 4]);
    let report: Value = site.run("report all --json").printed().parse().unwrap();
    assert_eq!(report["totals"]["failures"], 3);
}

#[test]
fn an_earlier_releases_filter_cache_hides_no_failure() {
    let site = each_ending();
    let entry = |line: yarndiag::history::ScanLine| {
        let scan = line.scan.unwrap();
        let fields = json!({"outcome": line.verdict.outcome, "user": null, "time": scan.time});
        format!("\n{}", json!([format!("{} {}", scan.version, scan.stamp), fields]))
    };
    let cache: String = lines(&site.fresh("logs")).into_iter().skip(1).map(entry).collect();
    site.write(".out.yarndiag-filtered", cache);
    site.scan("logs --failed --out out");
    assert_eq!(numbers(&site.read("out")), [1, 3, 4]);
}

#[test]
fn a_failure_that_another_filter_left_out_is_found_later() {
    let site = each_ending();
    assert_eq!(site.scan("logs --until 2025-12-19 --out out").summary(), "5 applications: 5 filtered out");
    site.scan("logs --failed --out out");
    assert_eq!(numbers(&site.read("out")), [1, 3, 4]);
}
