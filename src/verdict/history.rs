//! What a scan's lines know about an application's fault and its job.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a scan's lines know about this fault and this job. The application itself is never counted, and each other
/// one is counted once. A time is when an application ended, in its logs' time zone, such as `2025-12-31T03:12:07`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistorySummary {
    /// The other applications whose root cause has the same fingerprint. Null if there is no root cause.
    pub cause: Option<CauseHistory>,
    /// The other runs of the same job. Null if neither the input nor the history gives the application's name.
    pub job: Option<JobHistory>,
}

/// The other applications that had the same root cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CauseHistory {
    /// How many there are. It is 0 for a fault that is new.
    pub count: usize,
    /// How many of them are runs of this job.
    pub in_this_job: usize,
    /// The time of the earliest. Null if none has a time.
    pub first_seen: Option<String>,
    /// The time of the latest. Null if none has a time.
    pub last_seen: Option<String>,
    /// The id of the latest. Null if there is none.
    pub last_application: Option<String>,
    /// How many jobs they are runs of. An application without a name belongs to no job.
    pub job_count: usize,
    /// The ten of those jobs that had the cause most often, or fewer, the most frequent first.
    pub jobs: Vec<AffectedJob>,
}

/// A job that had a root cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AffectedJob {
    /// The name of its applications, with `*` in place of dates and run ids.
    pub name: String,
    /// The user who runs it. Null if that is not known.
    pub user: Option<String>,
    /// How many of its runs had the cause.
    pub count: usize,
}

/// The other runs of a job: the applications of one user whose names differ only in dates and run ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JobHistory {
    /// The name of its applications, with `*` in place of dates and run ids.
    pub name: String,
    /// The user who runs it. Null if that is not known.
    pub user: Option<String>,
    /// How many other runs there are.
    pub runs: usize,
    /// How many of them failed, were stuck or had a root cause.
    pub failures: usize,
    /// The last run that succeeded before this one. Null if there is none.
    pub last_good_run: Option<GoodRun>,
    /// How many of the latest runs that succeeded were searched for usual noise.
    pub good_runs_compared: usize,
    /// The findings of this verdict that the job often logs when it succeeds, apart from the harmless ones.
    pub usual_noise: Vec<UsualError>,
}

/// A run that succeeded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GoodRun {
    /// Its application's id. Null if that is not known.
    pub application: Option<String>,
    /// When it ended. Null if that is not known.
    pub time: Option<String>,
    /// The paths or addresses at which the scan found its logs, which `--baseline` takes.
    pub locations: Vec<String>,
}

/// An error that a job also logs when it succeeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsualError {
    /// The `fingerprint` of its finding.
    pub fingerprint: String,
    /// How many of the good runs that were compared logged it.
    pub good_runs: usize,
}
