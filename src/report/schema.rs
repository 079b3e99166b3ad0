//! The types of a report, which are also its JSON format. Scripts depend on the names of the fields, so
//! don't rename or remove one.
//!
//! The comments become the descriptions in `docs/report.schema.json`. Give a new field `#[serde(default)]`, so
//! that the reports of earlier releases still fit that schema.

use jiff::civil::DateTime;
use schemars::JsonSchema;
use serde::Serialize;

use crate::message::{Language, Text};
use crate::verdict::{Category, Evidence, Outcome, Owner, schema_of};

/// The version of the report's format. Fields may be added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

/// A time in the logs' own time zone, such as `2025-12-31T03:12:07`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes a `DateTime` in the schema")]
struct LogTime(#[schemars(regex(pattern = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$"))] String);

/// The verdicts of many applications, added up. Counts are of applications. Lists have the most serious item first.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Report {
    /// The version of the format. Fields may be added without changing it.
    pub schema_version: u32,
    /// The language of the words that the report adds to the verdicts' texts.
    #[serde(default)]
    pub language: Language,
    /// Whether names and data were replaced with stand-ins.
    #[serde(default)]
    pub anonymized: bool,
    pub totals: Totals,
    /// The failures of the user, of the platform and of no known owner, in that order.
    pub owners: Vec<OwnerShare>,
    /// The root causes.
    pub causes: Vec<Cause>,
    /// Null if there is too little data before the latest period to compare it with.
    pub trends: Option<Trends>,
    /// Each host that ran a failure or that a finding names.
    pub hosts: Vec<Host>,
    pub jobs: Vec<Job>,
    /// The most common of the root causes that no pattern matches.
    pub no_pattern: Vec<NoPattern>,
    /// The failures with no root cause, by their first symptom.
    pub symptoms: Vec<Cause>,
    /// The verdicts' `other_problems`, whatever the outcome.
    pub problems: Vec<Cause>,
    pub unreadable: Vec<Unreadable>,
    /// Null if no application has a time.
    pub over_time: Option<OverTime>,
    /// The applications that have the root cause that `--cause` names, the latest first. Null without `--cause`.
    #[serde(default)]
    pub cause_applications: Option<Vec<CauseApplication>>,
    /// What could not be read, with its file and line, and whether some texts could not be translated.
    pub warnings: Vec<Text>,
}

impl Report {
    /// Returns the JSON Schema of a report.
    pub fn schema() -> schemars::Schema {
        schema_of::<Self>()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Totals {
    /// The sum of `failures`, `succeeded`, `killed`, `running`, `outcome_unknown` and `unreadable`.
    pub applications: usize,
    /// Applications that failed, are stuck or have a root cause.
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
    /// Failures whose root cause no pattern matches.
    pub no_pattern: usize,
    /// Failures with no name, which belong to no job.
    pub unnamed: usize,
    /// Applications of whose logs only a part could be read.
    pub partial: usize,
    /// Applications with no time, which are in no trend and no chart.
    pub undated: usize,
    /// Applications whose logs say where their containers ran.
    pub placed: usize,
    /// Not counted: verdicts of an application for which another verdict counts.
    pub superseded: usize,
    /// Not counted: applications that `--since`, `--until`, `--user` or `--job` leave out.
    pub filtered_out: usize,
    /// Not counted: lines that are not a verdict.
    pub skipped_lines: usize,
    /// When the earliest application ended.
    #[schemars(with = "Option<LogTime>")]
    pub first: Option<DateTime>,
    /// When the latest application ended.
    #[schemars(with = "Option<LogTime>")]
    pub last: Option<DateTime>,
}

/// The failures that one owner has to fix.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct OwnerShare {
    /// Null for the failures that have no root cause, or whose root cause names no owner.
    pub owner: Option<Owner>,
    pub failures: usize,
    /// How many of the failures match no pattern, so that their owner is a guess.
    pub guessed: usize,
    pub categories: Vec<Count>,
}

/// How many applications have one user, host, category or other name.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Count {
    pub name: String,
    pub count: usize,
}

/// The findings that have one fingerprint. Symptoms and other problems use this type too.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Cause {
    pub fingerprint: String,
    pub pattern: String,
    /// The findings' title. If their titles differ, this is a general one that is true of them all.
    pub title: Text,
    /// The findings' first fix, if they all have the same one.
    #[serde(default)]
    pub fix: Option<Text>,
    /// The most common category. If the findings differ in it, `categories` has the counts.
    pub category: Category,
    /// The most common owner. If the findings differ in it, `owners` has the counts.
    pub owner: Option<Owner>,
    /// Whether a retry can help. Null unless all the findings agree.
    #[serde(default)]
    pub retryable: Option<bool>,
    pub count: usize,
    /// The ten most common titles, or three in a job's cause. Empty if all the findings have the same
    /// title and the same fix.
    #[serde(default)]
    pub variants: Vec<Variant>,
    /// Empty if all the findings have the same category.
    #[serde(default)]
    pub categories: Vec<Count>,
    /// The counts of `user`, `platform` and `unknown`. Empty if all the findings have the same owner.
    #[serde(default)]
    pub owners: Vec<Count>,
    /// The counts of `true`, `false` and `unknown`. Empty if all the findings agree.
    #[serde(default)]
    pub retryable_counts: Vec<Count>,
    /// The ten hosts that the findings name most often as suspects.
    #[serde(default)]
    pub hosts: Vec<Count>,
    /// How many different hosts the findings name.
    #[serde(default)]
    pub host_count: usize,
    pub users: Vec<Count>,
    #[schemars(with = "Option<LogTime>")]
    pub first: Option<DateTime>,
    #[schemars(with = "Option<LogTime>")]
    pub last: Option<DateTime>,
    /// The latest of the applications.
    pub example: Example,
}

/// Those of a cause's findings that have one title.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Variant {
    pub title: Text,
    pub count: usize,
    /// The id of the latest application.
    pub application: Option<String>,
    /// The three most common of the findings' first fixes.
    pub fixes: Vec<VariantFix>,
}

/// Those of a variant's findings that have one first fix.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct VariantFix {
    pub text: Text,
    pub count: usize,
    /// The id of the latest application.
    pub application: Option<String>,
}

/// One application of a cause. Its texts need not be true of the others.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Example {
    pub application: Option<String>,
    /// Where its logs are. Pass these to `yarndiag` to get its whole verdict.
    pub locations: Vec<String>,
    #[serde(default)]
    pub title: Text,
    pub evidence: Option<Evidence>,
    pub fix: Option<Text>,
}

/// An application that has the root cause which was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CauseApplication {
    /// Its id.
    pub application: Option<String>,
    /// Its name, with `*` for dates and run ids.
    pub job: Option<String>,
    pub user: Option<String>,
    /// When it ended.
    #[schemars(with = "Option<LogTime>")]
    pub time: Option<DateTime>,
    pub outcome: Outcome,
    pub fingerprint: String,
    pub pattern: String,
    /// The title of its own root cause.
    pub title: Text,
    /// Where its logs are. Pass these to `yarndiag` to get its whole verdict.
    pub locations: Vec<String>,
}

/// The latest period of the data, compared with the periods before it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Trends {
    pub period_days: u16,
    /// The latest period begins after this time.
    #[schemars(with = "LogTime")]
    pub start: DateTime,
    /// How many applications ended in the latest period.
    pub applications: usize,
    pub earlier_applications: usize,
    pub causes: Vec<Trend>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Trend {
    pub change: TrendKind,
    /// How many applications had this cause in the latest period.
    pub recent: usize,
    /// How many were to be expected from the periods before it.
    pub expected: f64,
    /// Like the cause's `variants`, but only for the latest period.
    #[serde(default)]
    pub recent_variants: Vec<Variant>,
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrendKind {
    New,
    Spiking,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Host {
    pub host: String,
    /// Whether `failures` or `blamed` is too high to be chance.
    pub suspect: bool,
    /// How many applications ran on the host. Null if no container is known to have run there.
    pub applications: Option<usize>,
    /// The failures that ran on the host.
    pub failures: Excess,
    /// The applications with a root cause or another problem that names the host.
    pub blamed: Excess,
    /// The patterns of those findings.
    pub patterns: Vec<Count>,
}

/// A host's count, compared with those of the other hosts.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Excess {
    pub count: usize,
    /// The count to expect at the other hosts' rate. Null where the data has nothing to compare it with.
    pub expected: Option<f64>,
    pub beyond_chance: bool,
}

/// The applications of one user whose names differ only in dates and run ids.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Job {
    /// The applications' name, with `*` for what differs.
    pub name: String,
    pub user: Option<String>,
    pub failures: usize,
    /// How often the job ran. Null if no application in the data succeeded, as after `scan --failed`.
    pub runs: Option<usize>,
    /// How often the job has failed since it last succeeded. Null if `runs` is null.
    pub streak: Option<usize>,
    #[schemars(with = "Option<LogTime>")]
    pub first_failure: Option<DateTime>,
    #[schemars(with = "Option<LogTime>")]
    pub last_failure: Option<DateTime>,
    /// The id of the latest failure.
    pub application: Option<String>,
    /// The most common root cause, counted within this job.
    pub cause: Option<Cause>,
    /// The patterns of its other root causes.
    #[serde(default)]
    pub other_patterns: Vec<Count>,
}

/// A root cause that no pattern matches.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct NoPattern {
    #[serde(flatten)]
    pub cause: Cause,
    /// Null if the failures share no words that a pattern could match, and in an anonymized report.
    pub draft: Option<Draft>,
}

/// A pattern made from the failures' log lines, for a person to finish.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Draft {
    pub regex: String,
    /// What the stack trace must match too: the function of the job's own code.
    pub context: Option<String>,
    /// A whole pattern file.
    pub toml: String,
}

/// An application whose logs the scan could not read.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Unreadable {
    pub application: Option<String>,
    pub locations: Vec<String>,
    pub error: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct OverTime {
    pub unit: TimeUnit,
    /// From the earliest to the latest, including those with no applications.
    pub intervals: Vec<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Interval {
    #[schemars(with = "LogTime")]
    pub start: DateTime,
    pub applications: usize,
    pub succeeded: usize,
    pub failures: usize,
    /// The failures whose owner is the user.
    pub user: usize,
    /// The failures whose owner is the platform.
    pub platform: usize,
    /// The failures with each of the report's first five causes.
    pub causes: Vec<usize>,
}
