//! Short invented logs, and assertions on their verdicts.

use yarndiag::Verdict;
use yarndiag::verdict::{Category, Finding, Outcome};

use super::{container, dump, explain, log};

pub const JOB: &str = "0123456789abcdef0123456789abcdef";
pub const STARTED: &str = "INFO Starting YarnApplicationClusterEntryPoint (Version: 1.20.1, Scala: 2.12)";
pub const BUG: &str = "com.acme.RateException: no rate for XTS\n\tat com.acme.Rates.map(Rates.java:58)";

/// Builds a log. Each record is given as its seconds since the start, and its text, which begins with the
/// level.
pub fn records(records: &[(u32, &str)]) -> String {
    let record = |(second, text): &(u32, &str)| {
        format!("2025-12-31 {:02}:{:02}:{:02},000 {text}\n", 3 + second / 3600, second / 60 % 60, second % 60)
    };
    records.iter().map(record).collect()
}

/// Spells a number in letters, for messages that must differ in more than their digits.
pub fn word(number: u32) -> String {
    number.to_string().bytes().map(|digit| char::from(digit + 49)).collect()
}

pub fn job(from: &str, to: &str) -> String {
    format!("INFO Job rates ({JOB}) switched from state {from} to {to}.")
}

pub fn task_failed(trace: &str) -> String {
    format!("INFO Map (1/1) switched from RUNNING to FAILED on {} @ worker1.\n{trace}", container(1, 2))
}

pub fn job_failed(trace: &str) -> String {
    format!(
        "{}\norg.apache.flink.runtime.JobException: Recovery is suppressed by None\nCaused by: {trace}",
        job("FAILING", "FAILED")
    )
}

pub fn flink(master: &[(u32, &str)], worker: &[(&str, &str)]) -> Verdict {
    let workers = worker.iter().map(|(name, text)| log(1, 2, name, *text));
    explain(&[&dump(
        &[log(1, 1, "jobmanager.log", records(master))].into_iter().chain(workers).collect::<Vec<_>>(),
    )])
}

pub fn paste(text: &str) -> Verdict {
    explain(&[text.as_bytes()])
}

#[track_caller]
pub fn cause<'a>(verdict: &'a Verdict, category: Category, line: &str) -> &'a Finding {
    let cause = verdict.root_cause.as_ref().unwrap_or_else(|| panic!("no cause: {verdict:#?}"));
    assert!(cause.category == category && cause.evidence[0].text.contains(line), "{cause:#?}");
    cause
}

/// The texts of the fixes for a pasted error.
#[track_caller]
pub fn fixes_for(text: &str) -> Vec<String> {
    let cause = paste(text).root_cause.unwrap_or_else(|| panic!("no cause in {text}"));
    cause.fixes.into_iter().map(|fix| fix.text.into()).collect()
}

#[track_caller]
pub fn no_cause(verdict: &Verdict, outcome: Outcome) {
    assert!(verdict.root_cause.is_none() && verdict.outcome == outcome, "{verdict:#?}");
}

/// `directory.info` with these jars and their sizes.
pub fn listing(jars: &[(&str, u64)]) -> String {
    let line = |(path, bytes): &(&str, u64)| {
        format!("  8786  4 -r-x------   1 etl  etl  {bytes} Dec 31 03:00 ./{path}\n")
    };
    format!("ls -l:\nfind -L . -maxdepth 5 -ls:\n{}", jars.iter().map(line).collect::<String>())
}

pub fn details(finding: &Finding) -> Vec<&str> {
    finding.details.iter().map(|detail| detail.text.as_str()).collect()
}

/// The parts of a verdict that must not depend on the format of the logs: the outcome, and the cause's
/// pattern and fingerprint.
pub fn gist(verdict: &Verdict) -> (Outcome, Option<(String, String)>) {
    let cause = verdict.root_cause.as_ref();
    (verdict.outcome, cause.map(|cause| (cause.pattern.clone(), cause.fingerprint.clone())))
}
