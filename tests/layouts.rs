//! Tests that a run gives the same cause in any log layout, and when its logs are rolled into several files.

use serde_json::{Value, json};
use yarndiag::Verdict;
use yarndiag::extract::{self, Selection};
use yarndiag::verdict::{Category, Outcome};

use crate::common;
use crate::common::story::{BUG, cause, gist, job, job_failed, paste, records};
use crate::common::{LIBRARY, Log, dump, explain, input, log};

struct Record {
    second: u32,
    level: &'static str,
    logger: &'static str,
    message: &'static str,
    /// The exception's class and message. It is printed with one frame.
    thrown: Option<(&'static str, &'static str)>,
}

const FRAME: &str = "\n\tat com.acme.Batch.run(Batch.java:36)";

/// The records of a driver that recovers from one error and dies of another.
fn run() -> [Record; 5] {
    let record = |second, level, logger, message, thrown| Record { second, level, logger, message, thrown };
    [
        record(1, "INFO", "SparkContext", "Running Spark version 4.0.1", None),
        record(2, "WARN", "Client", "Retrying", Some(("java.net.UnknownHostException", "db"))),
        record(
            3,
            "INFO",
            "DAGScheduler",
            "Job 0 is finished. Cancelling potential speculative or zombie tasks",
            None,
        ),
        record(
            4,
            "ERROR",
            "ApplicationMaster",
            "User class threw exception: ",
            Some(("java.io.IOException", "No FileSystem for scheme \"s3\"")),
        ),
        record(
            5,
            "INFO",
            "ApplicationMaster",
            "Final app status: FAILED, exitCode: 15, (reason: User class threw exception)",
            None,
        ),
    ]
}

impl Record {
    fn trace(&self) -> Option<String> {
        self.thrown.map(|(class, message)| format!("{class}: {message}{FRAME}"))
    }

    fn time(&self) -> String {
        format!("2025-12-31T03:12:0{}.000Z", self.second)
    }

    fn laid_out(&self, layout: &str) -> String {
        let head = layout
            .replace("%s", &self.second.to_string())
            .replace("%p", self.level)
            .replace("%c", self.logger);
        head.replace("%m", self.message) + &self.trace().map(|trace| format!("\n{trace}")).unwrap_or_default()
    }
}

fn verdict(write: impl Fn(&Record) -> String) -> Verdict {
    let text: String = run().iter().map(|record| write(record) + "\n").collect();
    explain(&[&dump(&[log(1, 1, "stderr", text)])])
}

#[track_caller]
fn assert_read(verdict: &Verdict, has_date: bool, layout: &str) {
    let found = verdict.root_cause.as_ref().unwrap_or_else(|| panic!("{layout}: {verdict:#?}"));
    assert_eq!(
        (verdict.outcome, found.pattern.as_str()),
        (Outcome::Failed, "hadoop.no-file-system"),
        "{layout}"
    );
    let texts: Vec<_> = found.evidence.iter().map(|line| line.text.as_str()).collect();
    assert_eq!(texts, ["java.io.IOException: No FileSystem for scheme \"s3\"", FRAME.trim()], "{layout}");
    assert_eq!(found.evidence[0].time.as_deref(), has_date.then_some("2025-12-31T03:12:04"), "{layout}");
    assert_eq!(verdict.application.engine_version.as_deref(), Some("4.0.1"), "{layout}");
}

#[test]
fn log4j_and_logback() {
    let long_thread =
        format!("2025-12-31 03:12:0%s.000 [{}] %p %c - %m", "Calc(select=[a, ERROR]) -> ".repeat(40));
    for (layout, has_date) in [
        ("25/12/31 03:12:0%s %p %c: %m", true),
        ("2025-12-31 03:12:0%s,000 %p [main] org.apache.spark.%c: %m", true),
        ("2025-12-31 03:12:0%s,000 [%p] [main] |spark.%c|: %m", true),
        ("2025-12-31 03:12:0%s %p  %c:54 - %m", true),
        ("2025-12-31 03:12:0%s.000 [main] %p %c - %m", true),
        (&long_thread, true),
        ("2025-12-31T03:12:0%s,000+0800 %p [main] %c: %m", true),
        ("2025-12-31 03:12:0%s,000 | %p | [main] | %m | %c.run(%c.scala:12)", true),
        ("[2025-12-31 03:12:0%s,000] %p %m (%c)", true),
        ("%p [main] 2025-12-31 03:12:0%s,000 %c - %m", true),
        ("31 Dec 2025 03:12:0%s,000 [main] %p %c: %m", true),
        ("03:12:0%s.000 [main] %p %c - %m", false),
        ("%s120 [main] %p %c  - %m", false),
        ("[main] %p %c - %m", false),
    ] {
        assert_read(&verdict(|record| record.laid_out(layout)), has_date, layout);
    }
}

/// A JSON object with its keys in this order, since a record is recognised by its first key.
fn object(fields: &[(&str, Value)]) -> String {
    let present = fields.iter().filter(|(_, value)| !value.is_null());
    format!("{{{}}}", present.map(|(key, value)| format!("\"{key}\":{value}")).collect::<Vec<_>>().join(","))
}

#[test]
fn json_lines() {
    let frames = json!([{"class": "com.acme.Batch", "method": "run", "file": "Batch.java", "line": 36}]);
    let spark = verdict(|record| {
        let thrown = record
            .thrown
            .map(|(class, message)| json!({"class": class, "msg": message, "stacktrace": frames}));
        object(&[
            ("ts", json!(record.time())),
            ("level", json!(record.level)),
            ("msg", json!(record.message)),
            ("exception", json!(thrown)),
            ("logger", json!(record.logger)),
        ])
    });
    assert_read(&spark, true, "Spark");
    assert_eq!(spark.root_cause.unwrap().evidence[0].line, 4);

    for (level, trace) in [("level", "stack_trace"), ("log.level", "error.stack_trace")] {
        let write = |record: &Record| {
            object(&[
                ("@timestamp", json!(record.time())),
                ("message", json!(record.message)),
                (level, json!(record.level)),
                (trace, json!(record.trace())),
            ])
        };
        assert_read(&verdict(write), true, level);
    }
    let log4j = verdict(|record| {
        let cause = record
            .thrown
            .map(|(class, message)| json!({"name": class, "message": message, "extendedStackTrace": frames}));
        let instant = json!({"epochSecond": 1_767_150_720 + record.second, "nanoOfSecond": 0});
        object(&[
            ("instant", instant),
            ("level", json!(record.level)),
            ("loggerName", json!(record.logger)),
            ("message", json!(record.message)),
            ("thrown", json!(cause)),
        ])
    });
    assert_read(&log4j, true, "JsonLayout");
}

#[test]
fn json_that_a_job_prints_is_not_a_record() {
    let data = r#"{"time":"2025-12-31 03:12:07","status":"ERROR","message":"card declined"}"#;
    let verdict = paste(&format!(
        "Exception in thread \"main\" a.ParseException: bad row\n{data}\n\tat a.B.c(B.java:1)\n"
    ));
    assert!(cause(&verdict, Category::UserCode, "bad row").evidence[1].text.contains("B.java:1"));
}

/// The rolled logs of a job. Its first failure is in the oldest file, and its last is in the second newest.
fn rolled(names: [&str; 3]) -> Vec<Log> {
    let other = job_failed("java.net.UnknownHostException: db");
    let parts = [
        records(&[(1, &other), (2, &job("CREATED", "RUNNING"))]),
        records(&[(70, &job_failed(BUG))]),
        records(&[(71, "INFO Shutting down")]),
    ];
    let mut logs: Vec<_> = names.into_iter().zip(parts).map(|(name, text)| log(1, 1, name, text)).collect();
    logs.sort_by(|a, b| a.name.cmp(&b.name));
    logs
}

#[test]
fn rolled_files_are_read_in_the_order_of_their_times() {
    let whole = explain(&[&dump(&rolled(["jobmanager.log"; 3]))]);
    cause(&whole, Category::UserCode, "RateException");
    for [oldest, newer] in [["2", "1"], ["9", "10"], ["2025-12-30", "2025-12-31"]] {
        let names =
            [&format!("jobmanager.log.{oldest}"), &format!("jobmanager.log.{newer}"), "jobmanager.log"];
        let text = dump(&rolled(names));
        let verdict = explain(&[&text]);
        assert_eq!(gist(&verdict), gist(&whole));
        assert_eq!(verdict.root_cause.unwrap().evidence[0].log_type.as_deref(), Some(names[1]));

        let mut out = Vec::new();
        extract::cat(vec![input(text)], &LIBRARY, &Selection::default(), &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert_eq!(
            out.lines().filter_map(|line| line.strip_prefix("==> ")?.split(' ').next()).collect::<Vec<_>>(),
            names
        );
    }
}

#[test]
fn workers_that_keep_being_killed_are_counted_across_rolled_files() {
    let case =
        common::case::Case::all("recorded/spark-executor-physical-memory").remove(0).dump_alone().unwrap();
    let (files, _) = common::files::split(vec![input(case.inputs[0].1.clone())]).unwrap();
    let mut logs = Vec::new();
    for (path, bytes) in files {
        let ((container, name), text) = (path.split_once('/').unwrap(), String::from_utf8(bytes).unwrap());
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let parts: Vec<_> =
            lines.chunk_by(|_, next| !next.contains("Completed container")).map(<[_]>::concat).collect();
        for (age, part) in parts.into_iter().rev().enumerate() {
            let name = if age == 0 { name.into() } else { format!("{name}.{age}") };
            logs.push(Log { container: container.into(), ..log(1, 1, &name, part) });
        }
    }
    assert!(logs.iter().any(|log| log.name == "stderr.2"));
    assert_eq!(gist(&explain(&[&dump(&logs)])), gist(&case.verdict()));
}
