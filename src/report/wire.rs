//! The report, as JSON carries it. These types change only on purpose: scripts depend on them.
//! Counts are of applications, times are in the logs' own time zone, and lists have the gravest first.

use jiff::civil::DateTime;
use serde::Serialize;

use crate::verdict::{Category, Evidence, Owner};

/// The version of the report's format. Fields may be added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub schema_version: u32,
    /// Whether names and data were replaced with stand-ins.
    pub anonymized: bool,
    pub totals: Totals,
    /// The user's, the platform's and nobody's, in that order.
    pub owners: Vec<Share>,
    /// The root causes.
    pub causes: Vec<Cause>,
    /// Null if there is too little before the latest period to compare it with.
    pub trends: Option<Trends>,
    /// Each host that ran a failure or that a finding names.
    pub hosts: Vec<Host>,
    pub jobs: Vec<Job>,
    /// The commonest of the root causes that no pattern knows.
    pub no_pattern: Vec<NoPattern>,
    /// The failures with no root cause, by their first symptom.
    pub symptoms: Vec<Cause>,
    /// The verdicts' `other_problems`, whatever the outcome.
    pub problems: Vec<Cause>,
    pub unreadable: Vec<Unreadable>,
    /// Null if no application has a time.
    pub over_time: Option<OverTime>,
    /// What could not be read, with its file and line.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    /// The sum of the next six.
    pub applications: usize,
    /// Those that failed, are stuck or have a root cause.
    pub failures: usize,
    pub succeeded: usize,
    pub killed: usize,
    pub running: usize,
    pub outcome_unknown: usize,
    pub unreadable: usize,
    /// Failures whose outcome is not `failed`.
    pub other_failures: usize,
    /// Failures with no root cause.
    pub no_root_cause: usize,
    /// Failures whose root cause no pattern knows.
    pub no_pattern: usize,
    /// Failures with no name, which belong to no job.
    pub unnamed: usize,
    /// Verdicts that rest on a part of the logs.
    pub partial: usize,
    /// Those with no time, which are in no trend and no chart.
    pub undated: usize,
    /// Those whose logs say where their containers ran.
    pub placed: usize,
    /// Not counted: verdicts that a later one replaced.
    pub superseded: usize,
    /// Not counted: applications outside `--since` and `--until`.
    pub filtered_out: usize,
    /// Not counted: lines that are no verdict.
    pub skipped_lines: usize,
    pub first: Option<DateTime>,
    pub last: Option<DateTime>,
}

/// The failures that are for one party to mend.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share {
    /// Null where there is no root cause, or it names no owner.
    pub owner: Option<Owner>,
    pub failures: usize,
    /// Of these, how many no pattern knows, so that the owner is a guess.
    pub guessed: usize,
    pub categories: Vec<Count>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Count {
    pub name: String,
    pub count: usize,
}

/// The findings with one fingerprint.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    pub fingerprint: String,
    pub pattern: String,
    /// True of them all: their own title if they have the same, and otherwise one without what differs.
    pub title: String,
    /// Their first fix, if they all have the same.
    pub fix: Option<String>,
    /// The one that most of them name. They all do, unless `categories` lists several.
    pub category: Category,
    /// The one that most of them name. They all do, unless `owners` lists several.
    pub owner: Option<Owner>,
    /// Null unless they all say the same.
    pub retryable: Option<bool>,
    pub count: usize,
    /// Their ten commonest titles, or three in a job. Empty if they all have the same title and the same fix.
    pub variants: Vec<Variant>,
    /// Empty if they all have the same.
    pub categories: Vec<Count>,
    /// Of `user`, `platform` and `unknown`. Empty if they all have the same.
    pub owners: Vec<Count>,
    /// Of `true`, `false` and `unknown`. Empty if they all say the same.
    pub retryable_counts: Vec<Count>,
    /// The ten hosts that the most of them name as suspects.
    pub hosts: Vec<Count>,
    /// How many hosts they name in all.
    pub host_count: usize,
    pub users: Vec<Count>,
    pub first: Option<DateTime>,
    pub last: Option<DateTime>,
    /// The latest.
    pub example: Example,
}

/// Those of a cause's findings that have one title.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variant {
    pub title: String,
    pub count: usize,
    /// The latest.
    pub application: Option<String>,
    /// The three commonest of their first fixes.
    pub fixes: Vec<VariantFix>,
}

/// Those of a variant's findings that have one first fix.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VariantFix {
    pub text: String,
    pub count: usize,
    /// The latest.
    pub application: Option<String>,
}

/// One application of a cause. Its texts need not be true of the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    pub application: Option<String>,
    /// Given to `yarndiag`, they give its verdict.
    pub locations: Vec<String>,
    pub title: String,
    pub evidence: Option<Evidence>,
    pub fix: Option<String>,
}

/// The latest period of the data against those before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trends {
    pub period_days: u16,
    /// The latest period begins after this.
    pub start: DateTime,
    pub applications: usize,
    pub earlier_applications: usize,
    pub causes: Vec<Trend>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trend {
    pub change: Change,
    /// In the latest period.
    pub recent: usize,
    /// What the periods before it lead one to expect.
    pub expected: f64,
    /// The same as the cause's `variants`, but only of the latest period.
    pub recent_variants: Vec<Variant>,
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Spiking,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Host {
    pub host: String,
    /// Whether either excess is beyond chance.
    pub suspect: bool,
    /// Null if no container is known to have run there.
    pub applications: Option<usize>,
    /// The failures that ran there.
    pub failures: Excess,
    /// The applications with a root cause or another problem that names it.
    pub blamed: Excess,
    /// The patterns of those findings.
    pub patterns: Vec<Count>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Excess {
    pub count: usize,
    /// At the other hosts' rate. Null where the data has nothing to compare it with.
    pub expected: Option<f64>,
    pub beyond_chance: bool,
}

/// The applications of one user whose names differ only in dates and run ids.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Job {
    /// With `*` for what differs.
    pub name: String,
    pub user: Option<String>,
    pub failures: usize,
    /// Null if nothing in the data succeeded, as after `scan --failed`.
    pub runs: Option<usize>,
    /// The failures since it last succeeded. Null where `runs` is.
    pub streak: Option<usize>,
    pub first_failure: Option<DateTime>,
    pub last_failure: Option<DateTime>,
    /// The latest failure.
    pub application: Option<String>,
    /// The commonest root cause, counted within this job.
    pub cause: Option<Cause>,
    /// The patterns of its other root causes.
    pub other_patterns: Vec<Count>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NoPattern {
    #[serde(flatten)]
    pub cause: Cause,
    /// Null if the failures share no words that a pattern could match, and in an anonymized report.
    pub draft: Option<Draft>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Draft {
    pub regex: String,
    /// What the stack trace must match too: the function of the job's own code.
    pub context: Option<String>,
    /// A whole pattern file.
    pub toml: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unreadable {
    pub application: Option<String>,
    pub locations: Vec<String>,
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OverTime {
    pub unit: Unit,
    /// In order, the empty ones too.
    pub intervals: Vec<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Interval {
    pub start: DateTime,
    pub applications: usize,
    pub succeeded: usize,
    pub failures: usize,
    /// The failures that are the user's.
    pub user: usize,
    pub platform: usize,
    /// The failures with each of the report's first five causes.
    pub causes: Vec<usize>,
}
