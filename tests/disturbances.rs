//! Tests that verdicts stay right when the recorded runs are disturbed: made noisier or less complete, as logs
//! from production are. `docs/accuracy.md` has the figures, which
//! `cargo test disturbances::slow -- --ignored --nocapture` prints.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use rayon::prelude::*;
use regex::bytes::Regex;
use yarndiag::verdict::{Confidence, Outcome};

use crate::common::cached::{self, CachedCase};
use crate::common::case::{Case, DUMP, Expected};
use crate::common::{Log, dump};

/// A log's line that has a time, with the lines that follow it and have none.
#[derive(Clone)]
struct Record {
    time: Option<DateTime>,
    /// The format of its time.
    format: &'static str,
    /// Everything after the time.
    rest: Vec<u8>,
}

/// One log of a run, to be changed.
struct EditableLog<'c> {
    case: &'c Case,
    log: Log,
    records: Vec<Record>,
}

impl Record {
    fn all(text: &[u8]) -> Vec<Self> {
        let mut records = vec![Self { time: None, format: "", rest: Vec::new() }];
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let formats = [("%Y-%m-%d %H:%M:%S", 19), ("%Y-%m-%dT%H:%M:%S", 19), ("%y/%m/%d %H:%M:%S", 17)];
            let timed = formats.into_iter().find_map(|(format, length)| {
                let (time, rest) = line.split_at_checked(length).filter(|_| line[0].is_ascii_digit())?;
                Some(Self { time: Some(DateTime::strptime(format, time).ok()?), format, rest: rest.to_vec() })
            });
            match timed {
                Some(record) => records.push(record),
                None => records.last_mut().unwrap().rest.extend(line),
            }
        }
        records
    }

    fn bytes(&self) -> Vec<u8> {
        let time = self.time.map(|time| time.strftime(self.format).to_string()).unwrap_or_default();
        [time.as_bytes(), &self.rest].concat()
    }
}

impl EditableLog<'_> {
    fn is_masters(&self) -> bool {
        self.log.container.ends_with("_000001")
    }

    /// Simulates the log level WARN, which drops the records below it but not what the program printed after
    /// them.
    fn keep_only_warnings(&mut self) {
        static IS_QUIET: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\A\S* (?:\[[^\]\n]*\] |\| )?\[?(?:INFO|DEBUG)\b").unwrap());
        static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^(?:Traceback \(|Exception in thread |Exception ignored )").unwrap()
        });
        for record in
            self.records.iter_mut().filter(|record| record.time.is_some() && IS_QUIET.is_match(&record.rest))
        {
            let printed = PRINTED.find(&record.rest).map_or(record.rest.len(), |found| found.start());
            (record.time, record.rest) = (None, record.rest.split_off(printed));
        }
    }

    /// Adds a dozen exceptions that a timer in the job's code caught and logged, spread up to the log's last
    /// line.
    fn add_caught_exceptions(&mut self) {
        const CAUGHT: [&str; 5] = [
            "java.net.UnknownHostException: licences.example.org",
            "java.lang.NoClassDefFoundError: org/example/tracing/Span",
            "java.io.IOException: Broken pipe",
            "java.lang.NullPointerException",
            "org.apache.hadoop.security.AccessControlException: Permission denied: user=etl, access=READ",
        ];
        if self.records.len() < 4 {
            return;
        }
        let step = self.records.len().div_ceil(12);
        for (nth, at) in (1..self.records.len()).rev().step_by(step).enumerate() {
            let level = if nth % 4 == 3 { "WARN" } else { "ERROR" };
            let rest = format!(
                " {level} [timer-2] org.example.shop.Catalogue: Lookup {at} went wrong\n{}\n\
                 \tat org.example.shop.Catalogue.lookUp(Catalogue.java:61)\n\
                 \tat java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask.run(ScheduledThreadPoolExecutor.java:305)\n\
                 \tat java.lang.Thread.run(Thread.java:840)\n",
                CAUGHT[(nth + self.case.name().len()) % CAUGHT.len()]
            );
            self.records.insert(at, Record { rest: rest.into(), ..self.records[at] });
        }
    }

    /// Drops the first half of a long log, but never the line that states the cause.
    fn roll(&mut self) {
        let states_cause =
            |record: &Record| self.case.label.is_stated_by(&String::from_utf8_lossy(&record.rest));
        let half = if self.records.len() > 20 { self.records.len() / 2 } else { 0 };
        self.records.drain(..self.records.iter().position(states_cause).map_or(half, |at| at.min(half)));
    }

    fn set_clock(&mut self, seconds: i64) {
        let shift = SignedDuration::from_secs(if self.is_masters() { 0 } else { seconds });
        self.records.iter_mut().for_each(|record| record.time = record.time.map(|time| time + shift));
    }
}

fn editable_logs(case: &Case) -> Vec<EditableLog<'_>> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"Container: (\S+) on ([^_\s]+).*\n.*\n=+\nLogType:(\S+)\n.*\nLogLength:(\d+)\nLogContents:\n",
        )
        .unwrap()
    });
    let Some((_, text)) = case.inputs.iter().find(|(name, _)| *name == DUMP) else { return Vec::new() };
    let editable = |header: regex::bytes::Captures| {
        let [container, host, name, length] =
            header.extract().1.map(|part| String::from_utf8(part.to_vec()).unwrap());
        let records = Record::all(&text[header.get_match().end()..][..length.parse().unwrap()]);
        EditableLog { case, log: Log { container, host, name, bytes: Vec::new() }, records }
    };
    HEADER.captures_iter(text).map(editable).collect()
}

/// The run with its logs changed. `None` if no log, or no line that states its cause, is left.
fn disturbed(case: &Case, change: impl Fn(&mut Vec<EditableLog>)) -> Option<Case> {
    let mut editable = editable_logs(case);
    change(&mut editable);
    let log = |editable: EditableLog| Log {
        bytes: editable.records.iter().flat_map(Record::bytes).collect(),
        ..editable.log
    };
    let logs: Vec<_> = editable.into_iter().map(log).collect();
    let mut case = case.clone();
    case.inputs.iter_mut().find(|(name, _)| *name == DUMP && !logs.is_empty())?.1 = dump(&logs);
    let states_cause =
        |(_, bytes): &&(&str, Vec<u8>)| case.label.is_stated_by(&String::from_utf8_lossy(bytes));
    let cause_in: Vec<_> =
        case.inputs.iter().filter(states_cause).map(|(name, _)| name.to_string()).collect();
    let is_lost = cause_in.is_empty() && matches!(case.label.category, Expected::Cause(_));
    case.label.cause_in = Some(cause_in);
    (!is_lost).then_some(case)
}

/// The names of the cases whose verdict is wrong. A verdict may leave the outcome open, but must not state
/// another.
fn misses<'c>(name: &str, cases: &'c [Case]) -> Vec<&'c str> {
    let is_miss = |case: &&Case| {
        let verdict = case.verdict();
        let is_sure = verdict.root_cause.as_ref().is_some_and(|cause| cause.confidence == Confidence::High);
        assert!(
            !is_sure || case.label.category != Expected::Healthy,
            "{name}: false alarm on {}",
            case.name()
        );
        !case.label.accepts(&verdict) || ![case.label.outcome, Outcome::Unknown].contains(&verdict.outcome)
    };
    cases.par_iter().filter(is_miss).map(Case::name).collect()
}

fn only_warnings(logs: &mut [EditableLog]) {
    logs.iter_mut().for_each(EditableLog::keep_only_warnings);
}

fn caught_exceptions(logs: &mut [EditableLog]) {
    logs.iter_mut().for_each(EditableLog::add_caught_exceptions);
}

fn only_warnings_and_caught_exceptions(logs: &mut [EditableLog]) {
    caught_exceptions(logs);
    only_warnings(logs);
}

fn rolled_logs(logs: &mut [EditableLog]) {
    logs.iter_mut().for_each(EditableLog::roll);
}

fn no_launch_scripts(logs: &mut Vec<EditableLog>) {
    let prefixes = ["launch_", "directory.", "prelaunch."];
    logs.retain(|editable| !prefixes.iter().any(|prefix| editable.log.name.starts_with(prefix)));
}

fn no_masters_log(logs: &mut Vec<EditableLog>) {
    logs.retain(|editable| !editable.is_masters());
}

fn shift_workers_clocks(logs: &mut [EditableLog], seconds: i64) {
    logs.iter_mut().for_each(|log| log.set_clock(seconds));
}

#[test]
fn a_sample_of_verdicts_stay_right_under_each_disturbance() {
    let changes: [fn(&mut Vec<EditableLog>); 5] = [
        |logs| only_warnings_and_caught_exceptions(logs),
        |logs| rolled_logs(logs),
        no_launch_scripts,
        no_masters_log,
        |logs| shift_workers_clocks(logs, 120),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let sample = cached::sample();
        let cases: Vec<_> = sample.iter().filter_map(|cached| disturbed(cached.case(), change)).collect();
        assert!(!cases.is_empty());
        assert_eq!(misses(&format!("disturbance {index}"), &cases), [""; 0], "disturbance {index}");
    }
}

mod slow {
    use super::*;

    /// The least share of right verdicts, with all inputs and from the dump alone.
    const FLOORS: [f64; 2] = [0.97, 0.85];

    fn score(name: &str, cases: &[Case], floor: f64) {
        let misses = misses(name, cases);
        let right = cases.len() - misses.len();
        println!("{name}: {right} of {} are right. Missed: {misses:?}", cases.len());
        assert!(cases.len() >= 10 && right as f64 >= floor * cases.len() as f64, "{name} misses {misses:?}");
    }

    fn check(name: &str, change: impl Fn(&mut Vec<EditableLog>) + Sync) {
        let cases: Vec<_> = cached::under("recorded")
            .par_iter()
            .filter_map(|cached| disturbed(cached.case(), &change))
            .collect();
        score(name, &cases, FLOORS[0]);
        let dumps: Vec<_> = cases.iter().filter_map(Case::dump_alone).collect();
        score(&format!("{name}, dump alone"), &dumps, FLOORS[1]);
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_only_warnings() {
        check("warnings", |logs| only_warnings(logs));
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_caught_exceptions() {
        check("caught exceptions", |logs| caught_exceptions(logs));
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_only_warnings_and_caught_exceptions() {
        check("warnings and caught exceptions", |logs| only_warnings_and_caught_exceptions(logs));
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_rolled_logs() {
        check("rolled", |logs| rolled_logs(logs));
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_no_launch_scripts() {
        check("no launch scripts", no_launch_scripts);
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_no_masters_log() {
        check("no master", no_masters_log);
    }

    #[test]
    #[ignore = "slow"]
    fn verdicts_stay_right_with_workers_clocks_that_are_off() {
        for seconds in [-5 * 3600, 120] {
            check(&format!("clocks off by {seconds} s"), |logs| shift_workers_clocks(logs, seconds));
        }
    }

    #[test]
    #[ignore = "slow"]
    fn healthy_jobs_that_still_run_raise_no_alarm() {
        let cut_short = |logs: &mut Vec<EditableLog>| {
            let of_master =
                logs.iter().filter(|editable| editable.is_masters()).flat_map(|editable| &editable.records);
            let mut times: Vec<_> = of_master.filter_map(|record| record.time).collect();
            times.sort();
            match times
                .get(times.len() * 3 / 4)
                .filter(|_| logs.iter().all(|editable| editable.log.container.contains("_01_")))
            {
                Some(now) => logs
                    .iter_mut()
                    .for_each(|editable| editable.records.retain(|record| record.time < Some(*now))),
                None => logs.clear(),
            }
        };
        let healthy = cached::under("recorded")
            .into_iter()
            .map(CachedCase::case)
            .filter(|case| case.label.outcome == Outcome::Succeeded);
        let mut cases: Vec<_> = healthy.filter_map(|case| disturbed(case, cut_short)?.dump_alone()).collect();
        cases.iter_mut().for_each(|case| case.label.outcome = Outcome::Running);
        score("still running", &cases, FLOORS[0]);
    }
}
