//! `yarndiag errors`.

use serde_json::Value;

use super::{Incident, long_logs, place};
use crate::common::command::run;
use crate::common::story::word;
use crate::common::{container, dump, log};

fn parsed(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap()
}

#[test]
fn counts_times_and_histograms_are_those_of_grep_and_sort() {
    let incident = Incident::new(&long_logs());
    let errors = parsed(&incident.ask(&["errors", "--json"]));
    assert_eq!(errors.len(), 2);
    for (title, words) in [("Lost block", "ERROR"), ("com.acme.StoreException: busy", "Retry")] {
        let error = errors.iter().find(|error| error["title"].as_str().unwrap().starts_with(title)).unwrap();
        let times = incident.shell(&format!("grep -h {words} */* | cut -c1-23 | tr ' ,' T. | sort"));
        let times: Vec<jiff::civil::DateTime> = times.lines().map(|time| time.parse().unwrap()).collect();
        assert_eq!(error["count"], times.len());
        assert_eq!(
            [&error["first"], &error["last"]],
            [&times[0].to_string(), &times[times.len() - 1].to_string()]
        );
        assert_eq!(error["example"]["time"], error["first"]);
        let containers = incident.shell(&format!("grep -l {words} */* | cut -d/ -f1"));
        assert_eq!(error["containers"], Value::from_iter(containers.lines()));

        let histogram = &error["histogram"];
        let start: jiff::civil::DateTime = histogram["start"].as_str().unwrap().parse().unwrap();
        let mut counts = vec![0; histogram["counts"].as_array().unwrap().len()];
        times.iter().for_each(|time| counts[time.duration_since(start).as_secs() as usize / 30] += 1);
        assert!(histogram["bucket_seconds"] == 30 && histogram["counts"] == Value::from(counts));
    }
    assert_eq!(errors[0]["histogram"]["start"], errors[1]["histogram"]["start"]);
}

#[test]
fn in_recorded_runs_each_example_is_its_line_and_the_cause_is_listed() {
    for incident in Incident::recorded() {
        let errors = parsed(&incident.ask(&["errors", "--json"]));
        for error in &errors {
            let place = place(&error["example"]);
            let (file, line) = place.rsplit_once(':').unwrap();
            let logged = incident.shell(&format!("sed -n {line}p '{file}'"));
            assert!(logged.contains(error["example"]["text"].as_str().unwrap()), "{error}");
        }
        let error_lines = incident.shell(r"grep -Eah '^[0-9/-]+ [0-9:,]+ \[?(ERROR|FATAL)' */* | wc -l");
        let total: u64 = errors.iter().map(|error| error["count"].as_u64().unwrap()).sum();
        assert!(total >= error_lines.trim().parse().unwrap());
        let verdict: Value = serde_json::from_str(&incident.run(&["--json", "dump.txt"]).out).unwrap();
        let cause = &verdict["root_cause"]["fingerprint"];
        assert!(
            cause.is_null() || errors.iter().any(|error| error["fingerprint"] == *cause),
            "{}",
            verdict["summary"]
        );
    }
}

#[test]
fn a_few_messages_are_listed_apart_and_many_as_one() {
    let thrown = |message: String| {
        format!("WARN x\ncom.acme.OddException: {message}\n\tat com.acme.Job.map(Job.java:7)\n")
    };
    let listed = |count: u32| {
        let text: String = (0..count).map(|number| thrown(format!("no customer {}", word(number)))).collect();
        let errors = parsed(&run(&["errors", "--json"], text.repeat(2)).printed());
        errors
            .iter()
            .map(|error| (error["count"].as_u64().unwrap(), error["varies"] == true))
            .collect::<Vec<_>>()
    };
    assert_eq!(listed(3), [(2, false); 3]);
    assert_eq!(listed(500), [(1000, true)]);
}

#[test]
fn no_flood_of_distinct_errors_hides_a_late_one_or_changes_the_total() {
    let flood: String = (0..6000).map(|number| format!("ERROR Job - Bad row {}\n", word(number))).collect();
    let errors = parsed(
        &run(&["errors", "--json"], flood + "ERROR Job - Ended\njava.lang.OutOfMemoryError: Metaspace\n")
            .printed(),
    );
    assert_eq!(errors.iter().map(|error| error["count"].as_u64().unwrap()).sum::<u64>(), 6001);
    assert!(
        errors.len() < 2100 && errors.last().unwrap()["title"] == "java.lang.OutOfMemoryError: Metaspace"
    );
}

#[test]
fn the_text_says_how_often_where_and_when() {
    let lost = |second: u32| format!("2025-12-31 03:00:{second:02},000 ERROR Store - Lost block {second}\n");
    let logs = [
        log(1, 1, "syslog", "2025-12-31 03:00:00,000 INFO Job - Starts\n".to_owned() + &lost(4) + &lost(4)),
        log(1, 2, "syslog", lost(2)),
        log(
            1,
            2,
            "stdout",
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 7\n",
        ),
    ];
    let out = run(&["errors"], dump(&logs)).printed();
    for line in [
        "2 distinct errors, logged 4 times. Each bar is 1 s, from 2025-12-31 03:00:00.",
        "3×  Lost block 2\n    ··▄·█  03:00:02 to 03:00:04, in 2 containers\n    first at …_01_000002/syslog:1  [",
        "1×  KeyError: 7\n    no time\n    at …_01_000002/stdout:3  [",
    ] {
        assert!(out.contains(line), "{out}");
    }
    let chosen = parsed(&run(&["errors", "--json", "--am"], dump(&logs)).printed());
    assert_eq!((chosen.len(), &chosen[0]["containers"][0]), (1, &container(1, 1).into()));
    assert_eq!(run(&["errors"], "INFO fine\n").printed(), "The logs have no exception and no ERROR.\n");
    assert_eq!(run(&["errors", "--json"], "INFO fine\n").printed(), "[]\n");
}
