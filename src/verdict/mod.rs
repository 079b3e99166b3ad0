//! The verdict: what yarndiag concludes about one application, in the form that its JSON has.
//!
//! Scripts and stored tickets depend on these types, so they change only on purpose. Their comments are also
//! the descriptions in [`Verdict::schema`], which is why they say null for `None`. A stored verdict can be
//! read back with Serde.

mod comparison;
mod container;
mod engine;
pub(crate) mod fields;
mod finding;
mod history;
mod passage;
mod profile;
mod reasoning;
pub(crate) mod stored_messages;
mod timeline;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::comparison::{Change, Comparison, NewEvent, TimeChange, TimeComparison};
pub use self::container::{Container, Log, Role};
pub use self::engine::Engine;
pub use self::finding::{Category, Confidence, Detail, Evidence, Finding, Fix, Note, Owner};
pub use self::history::{AffectedJob, CauseHistory, GoodRun, HistorySummary, JobHistory, UsualError};
pub use self::passage::Passage;
pub use self::profile::{
    CheckpointSample, Checkpoints, HostTime, LostWork, PROFILE_SCHEMA_VERSION, Pauses, Phase, PhaseKind,
    Profile, Restarts, SlowTask, Spills, StageTime,
};
pub use self::reasoning::{ChainLink, Reasoning, Rival, Ruling};
pub use self::timeline::{Entry, EntryKind, FailedJob};
pub use crate::message::{Language, Text};

/// The version of the verdict's format. Fields may be added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

/// What the logs say about one application.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self")]
#[schemars(rename = "Verdict")]
#[non_exhaustive]
pub struct Verdict {
    /// The version of this format, which is 1.
    pub schema_version: u32,
    /// The application that the verdict is about.
    pub application: Application,
    /// How the job ended.
    pub outcome: Outcome,
    /// The verdict in one sentence, suitable as a ticket's title.
    pub summary: Text,
    /// The fault that caused the outcome. Null if nothing is wrong, or if the input holds only symptoms. In
    /// that case `next_steps` says where to look.
    pub root_cause: Option<Finding>,
    /// What the job was stuck in when it ended: a hung thread, a JVM that stood still, or one slow task. Null if the
    /// logs show none, or if the root cause is a fault of its own and not a time-out or a kill.
    #[serde(default)]
    pub stall: Option<Finding>,
    /// What else cost much time, the most important first. Empty if the job failed.
    #[serde(default)]
    pub slowdowns: Vec<Finding>,
    /// The findings that followed from the root cause, in order. If there is no root cause, these are the
    /// symptoms.
    pub consequences: Vec<Finding>,
    /// Real problems that were not chosen as the root cause. Those that can't be the cause have the reason in
    /// `ruled_out`.
    pub other_problems: Vec<Finding>,
    /// Messages that look alarming but can be ignored in this application.
    pub harmless: Vec<Finding>,
    /// Where to look, if the input does not hold the cause.
    pub next_steps: Vec<NextStep>,
    /// What happened across containers and attempts, in order.
    #[serde(default)]
    pub timeline: Vec<Entry>,
    /// Each job or DAG that failed in a session, or in an ApplicationMaster that ran several.
    #[serde(default)]
    pub failed_jobs: Vec<FailedJob>,
    /// What differs from a good run. Null if none was given with `--baseline`.
    #[serde(default)]
    pub baseline: Option<Comparison>,
    /// What a scan's lines know about this fault and this job. Absent without `--history`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<HistorySummary>,
    /// Each container that has logs in the input.
    pub containers: Vec<Container>,
    /// Whether some logs are truncated, damaged or missing, so that the verdict rests on only part of them.
    #[serde(default)]
    pub partial: bool,
    /// Warnings about input that could not be read, and about what the verdict leaves out.
    pub warnings: Vec<Text>,
    /// The language of the titles, explanations and advice.
    #[serde(default)]
    pub language: Language,
    /// Whether names, addresses, paths and quoted data were replaced with stand-ins.
    #[serde(default)]
    pub anonymized: bool,
    /// The log lines around the findings' evidence. Empty in the output of `yarndiag scan`.
    #[serde(default)]
    pub passages: Vec<Passage>,
    /// How the outcome and the cause were chosen. Absent without `--why`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// The message behind each sentence, after a hash of the sentence. yarndiag reads these to show a stored
    /// verdict in another language, and to anonymize it. Scripts should not rely on them.
    // It is filled only on the way to and from JSON. In between, each `Text` has its own message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) messages: Vec<String>,
}

/// A YARN application. A field is null if the input does not give it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Application {
    /// The application's id, such as `application_1700000000000_0007`.
    pub id: Option<String>,
    /// The name of the application, or of its job.
    pub name: Option<String>,
    /// The user who submitted the application.
    pub user: Option<String>,
    /// The engine that the application ran on.
    pub engine: Option<Engine>,
    /// The engine's version as the engine logs it, such as `1.20.1`.
    pub engine_version: Option<String>,
    /// The deploy mode, such as `application` or `client`.
    pub mode: Option<String>,
    /// The YARN queue that the application ran in.
    #[serde(default)]
    pub queue: Option<String>,
    /// When the application was submitted, or else when its logs begin, such as `2025-12-31T03:12:07`. It is in the
    /// time zone of the master's log. If only YARN's status gives it, it is in UTC and ends with `Z`.
    #[serde(default)]
    pub started: Option<String>,
    /// The milliseconds from then until the application ended, or until its logs end.
    #[serde(default)]
    pub duration_ms: Option<u64>,
    /// How many of those it spent in the state ACCEPTED, or waiting for containers with no task running.
    #[serde(default)]
    pub waited_ms: Option<u64>,
}

/// How the job ended, as its owner would call it. YARN's own state can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// The job ended in an error, or a job in its session did.
    Failed,
    /// The job finished its work, whatever errors it logged on the way.
    Succeeded,
    /// The job was cancelled or stopped from outside.
    Killed,
    /// The job is waiting for something that doesn't come, such as capacity in its queue.
    Stuck,
    /// The job has not ended. It may be in a restart loop.
    Running,
    /// The input doesn't show how the job ended.
    Unknown,
}

impl Outcome {
    /// The one meaning of failure, for readers that don't hold a whole verdict. See [`Verdict::is_failure`].
    pub(crate) fn is_failure(self, has_root_cause: bool) -> bool {
        has_root_cause || matches!(self, Self::Failed | Self::Stuck)
    }
}

/// A suggestion for where to look next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NextStep {
    /// What to look for, and where.
    pub text: Text,
    /// A shell command that would show it. Null if there is none.
    pub command: Option<String>,
}

impl Verdict {
    /// Returns a verdict that has only an outcome and a summary.
    pub(crate) fn new(application: Application, outcome: Outcome, summary: Text) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            application,
            outcome,
            summary,
            root_cause: None,
            stall: None,
            slowdowns: Vec::new(),
            consequences: Vec::new(),
            other_problems: Vec::new(),
            harmless: Vec::new(),
            next_steps: Vec::new(),
            timeline: Vec::new(),
            failed_jobs: Vec::new(),
            baseline: None,
            history: None,
            containers: Vec::new(),
            partial: false,
            warnings: Vec::new(),
            language: Language::English,
            anonymized: false,
            passages: Vec::new(),
            reasoning: None,
            messages: Vec::new(),
        }
    }

    /// Returns whether the application failed, is stuck, or has a root cause whatever its outcome, as a job in a
    /// restart loop does. `--exit-code`, `scan --failed` and `report` all go by this.
    pub fn is_failure(&self) -> bool {
        self.outcome.is_failure(self.root_cause.is_some())
    }

    /// Returns every finding that is not harmless, the most important first: the root cause, the causes of
    /// failed jobs, the consequences and the other problems.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Finding> {
        let job_causes = self.failed_jobs.iter().filter_map(|job| job.cause.as_ref());
        self.root_cause.iter().chain(job_causes).chain(&self.consequences).chain(&self.other_problems)
    }

    /// Returns every finding, to be changed.
    pub(crate) fn findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        let job_causes = self.failed_jobs.iter_mut().filter_map(|job| job.cause.as_mut());
        let lists =
            [&mut self.slowdowns, &mut self.consequences, &mut self.other_problems, &mut self.harmless];
        self.root_cause.iter_mut().chain(&mut self.stall).chain(job_causes).chain(lists.into_iter().flatten())
    }

    /// Returns the JSON Schema of a verdict.
    pub fn schema() -> schemars::Schema {
        schema_of::<Self>()
    }
}

/// Returns the JSON Schema of what is written for `T`.
pub(crate) fn schema_of<T: JsonSchema>() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft2020_12()
        .for_serialize()
        .with_transform(schemars::transform::RecursiveTransform(make_later_fields_optional))
        .into_generator()
        .into_root_schema_for::<T>()
}

/// Takes the fields that have a default out of the schema's `required` list. Such a field was added after the
/// first release, and the verdicts of earlier releases must still fit the schema.
fn make_later_fields_optional(schema: &mut schemars::Schema) {
    let fields = schema.get("properties").cloned().unwrap_or_default();
    if let Some(required) = schema.get_mut("required").and_then(|names| names.as_array_mut()) {
        required.retain(|name| name.as_str().is_some_and(|name| fields[name].get("default").is_none()));
    }
}
