//! The timeline of an application, and the jobs that failed in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Finding, Text};

/// One event in the timeline. Something that happened repeatedly has one entry, at the time when it first
/// happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// When it happened, in the same format as the evidence's `time`. Null if that is not known, and such
    /// entries come last.
    pub time: Option<String>,
    /// What kind of event this is.
    pub kind: EntryKind,
    /// What happened, in one line.
    pub text: Text,
    /// How many restarts, attempts or logged occurrences the entry stands for.
    pub count: u64,
    /// The mean time from one restart to the next. Null except for repeated restarts whose times are known.
    pub period_seconds: Option<f64>,
    /// The fingerprint of the fault that the entry is about. For restarts that is the fault that began them,
    /// and for the end of a job or an attempt it is the fault that ended it.
    pub fingerprint: Option<String>,
    /// The log line that shows the event.
    pub evidence: Option<Evidence>,
}

/// The kind of an event in the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EntryKind {
    /// The start of an attempt's ApplicationMaster.
    AttemptStarted,
    /// The root cause's first appearance.
    Cause,
    /// A finding in the verdict's `other_problems`.
    Problem,
    /// One restart of a job, or a loop of them.
    Restarts,
    /// A finding in the verdict's `consequences`.
    Consequence,
    /// The failure of a job in the verdict's `failed_jobs`.
    JobFailed,
    /// The end of an attempt that was not the last.
    AttemptEnded,
}

/// A Flink job or a Tez DAG that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FailedJob {
    /// The id that the engine gave the job.
    pub id: String,
    /// The job's name. Null if the input does not give it.
    pub name: Option<String>,
    /// The log line that says that the job failed.
    pub evidence: Evidence,
    /// Why the job failed. Null if the input holds only symptoms.
    pub cause: Option<Finding>,
}
