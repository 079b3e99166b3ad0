//! `yarndiag merge`.

use serde_json::Value;

use super::{Incident, json_lines, long_logs, place};
use crate::common::command::run;
use crate::common::story::{job_failed, records, task_failed};
use crate::common::{dump, log};

/// Prints each record's time and place, with the times of Spark's layout in the usual one, in the order of time.
const SORTED_RECORDS: &str = r"grep -EanH '^[0-9/-]{8,10} [0-9:]{8}(,[0-9]{3})? \[?LEVELS' */* |
    sed -E 's/^([^:]*:[0-9]+):([^ ]+ [^ ]+).*/\2 \1/; s|^(..)/(..)/(..) (........)|20\1-\2-\3 \4,000|' | sort -s -k1,2";

fn places(text: &str) -> Vec<String> {
    json_lines(text).iter().map(place).collect()
}

fn expected(incident: &Incident, levels: &str, filter: &str) -> Vec<String> {
    let script = format!("{} | awk '{filter} {{ print $3 }}'", SORTED_RECORDS.replace("LEVELS", levels));
    incident.shell(&script).lines().map(String::from).collect()
}

#[test]
fn records_are_in_the_order_that_sort_gives() {
    let incident = Incident::new(&long_logs());
    for (options, levels, filter) in [
        ("", "", ""),
        ("--level warn", "(WARN|ERROR)", ""),
        ("--since 03:05 --until 03:06", "", r#"$2 >= "03:05" && $2 < "03:07""#),
        ("--since 2025-12-31T03:08:10.500 --until 3:08:12", "", r#"$2 >= "03:08:10,500" && $2 < "03:08:13""#),
        ("--until 03:01:00,100 --level INFO", "", r#"$2 <= "03:01:00,100""#),
        ("--level error --host worker2", "ERROR", "/_000002/"),
        ("--role worker --since 03:11", "", r#"$2 >= "03:11" && !/_000001/"#),
    ] {
        let arguments: Vec<_> = ["merge", "--json"].into_iter().chain(options.split_whitespace()).collect();
        let expected = expected(&incident, levels, filter);
        assert!(!expected.is_empty() && places(&incident.ask(&arguments)) == expected, "{options}");
    }
    let text = incident.ask(&["merge", "--level", "warn", "--container", "3", "--since", "03:11:40"]);
    let trace = incident.shell("grep -nH -B1 -A1 StoreException *3/* | tail -3 | sed -E '1s/-([0-9]+)-/:\\1:/; 2s/:([0-9]+):/-\\1-/'");
    assert!(trace.lines().count() == 3 && text.contains(&trace), "{trace}\n{text}");
}

#[test]
fn the_records_of_recorded_runs_are_in_the_order_that_sort_gives() {
    for incident in Incident::recorded() {
        let expected = expected(&incident, "(WARN|ERROR|FATAL)", "");
        let mut found = places(&incident.ask(&["merge", "--json", "--level", "warn"]));
        // Records without a time of their own are there too.
        found.retain(|place| expected.contains(place));
        assert_eq!(found, expected);
    }
}

/// A Flink job whose worker fails at second 50, and logs `hours` ahead of its master.
fn failure(hours: u32) -> Vec<u8> {
    let trace = "java.lang.OutOfMemoryError: Java heap space\n\tat com.acme.Job.map(Job.java:7)";
    let report = format!(
        "INFO Map (1/1) (0a1b) switched from RUNNING to FAILED on {} @ worker1.example.com (dataPort=1).\n{trace}",
        crate::common::container(1, 2)
    );
    let master =
        records(&[(0, "INFO early"), (30, "INFO master works"), (50, &report), (55, &job_failed(trace))]);
    let worker = records(&[
        (10, "INFO starts"),
        (45, "INFO worker works"),
        (50, &task_failed(trace)),
        (58, "INFO ends"),
    ]);
    let worker = worker.replace(" 03:", &format!(" {:02}:", 3 + hours));
    dump(&[
        log(1, 1, "jobmanager.log", master),
        log(1, 2, "taskmanager.log", worker),
        log(1, 2, "stdout", "hi\n"),
    ])
}

#[test]
fn the_window_before_the_cause_holds_every_container_also_one_in_another_time_zone() {
    for hours in [0, 8] {
        let merged = run(&["merge", "--json", "--before-cause", "30s"], failure(hours));
        let records = json_lines(&merged.out);
        let seconds = |record: &Value| record["time"].as_str().unwrap().replace("2025-12-31T03:00:", "");
        assert_eq!(
            records.iter().map(seconds).collect::<Vec<_>>(),
            ["30", "45", "50", "50"],
            "{}",
            merged.err
        );
        assert!(records[3]["text"].as_str().unwrap().ends_with("(Job.java:7)"));
        assert!(merged.err.contains("without times are left out: stdout"));
        assert_eq!(merged.err.contains("worker1.example.com log 8 h ahead of the master"), hours > 0);
    }
    let after = run(&["merge", "--after-cause", "6", "--am"], failure(0)).out;
    assert!(after.contains("03:00:55") && !after.contains("master works"));
}

#[test]
fn what_cannot_be_answered_is_said() {
    let healthy = records(&[(0, "INFO starts"), (9, "INFO ends")]);
    run(&["merge", "--before-cause", "30s"], healthy.clone()).assert_refused("from 2025-12-31T03:00:00 to");
    run(&["merge", "--since", "03:05", "--until", "03:01"], healthy.clone()).assert_refused("after --until");
    run(&["merge", "--since", "soon"], healthy.clone()).assert_refused("expected a time like");
    run(&["merge"], "no time here\n").assert_refused("no line of the logs begins with a date");
    let empty = run(&["merge", "--since", "04:00"], healthy);
    assert!(empty.status == 0 && empty.out.is_empty() && empty.err.contains("no record passes"));
}

#[test]
fn a_time_without_a_date_is_on_the_right_side_of_midnight() {
    let text = "25/12/31 23:58:00 INFO a\n25/12/31 23:59:30 INFO b\nSEVERE: c\n26/01/01 00:00:30 INFO d\n26/01/01 00:02:00 INFO e\n";
    for since in ["23:59", "25/12/31 23:59:00"] {
        let out = run(&["merge", "--since", since, "--until", "00:01"], text).printed();
        assert_eq!(out.lines().map(|line| line.chars().last().unwrap()).collect::<String>(), "bcd");
    }
}
