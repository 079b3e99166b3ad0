//! What happened when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Finding, Text};

/// One step of the story. What happened again and again is told once, at its first time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// As in evidence. Entries without one come last.
    pub time: Option<String>,
    /// What it tells of.
    pub kind: EntryKind,
    /// What happened, in one line.
    pub text: Text,
    /// How many restarts, attempts or sightings it stands for.
    pub count: u64,
    /// The mean time from one restart to the next.
    pub period_seconds: Option<f64>,
    /// The fault that it tells of: for restarts the one that began them, for an end the one that brought it.
    pub fingerprint: Option<String>,
    /// The line that shows it.
    pub evidence: Option<Evidence>,
}

/// What an entry of the timeline tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EntryKind {
    /// The start of an attempt's master.
    AttemptStarted,
    /// The root cause's first appearance.
    Cause,
    /// One of `other_problems`.
    Problem,
    /// One restart of a job, or a loop of them.
    Restarts,
    /// One of `consequences`.
    Consequence,
    /// One of `failed_jobs`.
    JobFailed,
    /// The end of an attempt that another followed.
    AttemptEnded,
}

/// A Flink job or a Tez DAG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FailedJob {
    /// The engine's id for it.
    pub id: String,
    /// Null if the input doesn't say.
    pub name: Option<String>,
    /// The line that says that it failed.
    pub evidence: Evidence,
    /// Null if the input holds only symptoms.
    pub cause: Option<Finding>,
}
