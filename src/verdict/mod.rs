//! The verdict, as JSON carries it.
//!
//! These types change only on purpose: scripts and stored tickets depend on them. Their comments are
//! also the descriptions in [`Verdict::schema`], so they say null for `None`. Serde reads a stored
//! verdict back.

mod comparison;
mod container;
mod engine;
pub(crate) mod fields;
mod finding;
mod passage;
mod reasoning;
mod stored_messages;
mod timeline;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::comparison::{Change, Comparison, NewEvent};
pub use self::container::{Container, Log, Role};
pub use self::engine::Engine;
pub use self::finding::{Category, Confidence, Detail, Evidence, Finding, Fix, Owner};
pub use self::passage::Passage;
pub use self::reasoning::{ChainLink, Reasoning, Rival, Ruling};
pub use self::timeline::{Entry, EntryKind, FailedJob};
use crate::message::Message;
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
    /// What the verdict is about.
    pub application: Application,
    /// How the job ended.
    pub outcome: Outcome,
    /// One sentence for a ticket's title.
    pub summary: Text,
    /// Null when nothing is wrong, and when the input holds only symptoms: see `next_steps`.
    pub root_cause: Option<Finding>,
    /// What followed from the cause, in order. With no root cause: the symptoms.
    pub consequences: Vec<Finding>,
    /// Real problems that were not chosen as the cause. `ruled_out` tells which of them can't be it.
    pub other_problems: Vec<Finding>,
    /// What looks alarming and can be ignored here.
    pub harmless: Vec<Finding>,
    /// Where to look, if the input does not hold the cause.
    pub next_steps: Vec<NextStep>,
    /// What happened across containers and attempts, in order.
    #[serde(default)]
    pub timeline: Vec<Entry>,
    /// Each job or DAG that failed in a session, or in a master that ran several.
    #[serde(default)]
    pub failed_jobs: Vec<FailedJob>,
    /// What differs from a good run, if one was given.
    #[serde(default)]
    pub baseline: Option<Comparison>,
    /// Each container that the input holds logs of.
    pub containers: Vec<Container>,
    /// Whether some of the logs are cut, damaged or missing, so that the verdict rests on a part.
    #[serde(default)]
    pub partial: bool,
    /// What could not be read or was left out.
    pub warnings: Vec<Text>,
    /// Of the titles, explanations and advice.
    #[serde(default)]
    pub language: Language,
    /// Whether names, addresses, paths and quoted data were replaced with stand-ins.
    #[serde(default)]
    pub anonymized: bool,
    /// The lines around the findings' evidence. A scan keeps none.
    #[serde(default)]
    pub passages: Vec<Passage>,
    /// How the outcome and the cause were chosen. Absent without `--why`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// The message behind each sentence, under a hash of the sentence. yarndiag reads them to show a stored
    /// verdict in another language, and to anonymize it. Scripts should not rely on them.
    // It is filled only on the way to and from JSON. In between, each `Text` has its own message.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) messages: BTreeMap<String, Message>,
}

/// What the input does not say is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Application {
    /// Such as `application_1700000000000_0007`.
    pub id: Option<String>,
    /// The application's name, or its job's.
    pub name: Option<String>,
    /// Who submitted it.
    pub user: Option<String>,
    /// What it ran on.
    pub engine: Option<Engine>,
    /// As the engine logs it, such as `1.20.1`.
    pub engine_version: Option<String>,
    /// How it was deployed, such as `application` or `client`.
    pub mode: Option<String>,
}

/// How the job ended, as its owner would call it. YARN's own state can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It ended in an error, or a job of its session did.
    Failed,
    /// It finished its work, whatever it logged on the way.
    Succeeded,
    /// It was cancelled or stopped from outside.
    Killed,
    /// It waits for something that doesn't come, such as room in its queue.
    Stuck,
    /// It has not ended, and may be in a restart loop.
    Running,
    /// The input doesn't say.
    Unknown,
}

/// Where to look next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NextStep {
    /// What to look for, and where.
    pub text: Text,
    /// A shell command that would show it.
    pub command: Option<String>,
}

impl Verdict {
    /// One that says nothing more.
    pub(crate) fn bare(application: Application, outcome: Outcome, summary: Text) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            application,
            outcome,
            summary,
            root_cause: None,
            consequences: Vec::new(),
            other_problems: Vec::new(),
            harmless: Vec::new(),
            next_steps: Vec::new(),
            timeline: Vec::new(),
            failed_jobs: Vec::new(),
            baseline: None,
            containers: Vec::new(),
            partial: false,
            warnings: Vec::new(),
            language: Language::English,
            anonymized: false,
            passages: Vec::new(),
            reasoning: None,
            messages: BTreeMap::new(),
        }
    }

    /// The JSON Schema of a verdict.
    pub fn schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft2020_12()
            .for_serialize()
            .with_transform(schemars::transform::RecursiveTransform(require_no_later_field))
            .into_generator()
            .into_root_schema_for::<Self>()
    }
}

/// A field has a default if it was added later, and the verdicts of earlier releases must still fit.
fn require_no_later_field(schema: &mut schemars::Schema) {
    let fields = schema.get("properties").cloned().unwrap_or_default();
    if let Some(required) = schema.get_mut("required").and_then(|names| names.as_array_mut()) {
        required.retain(|name| name.as_str().is_some_and(|name| fields[name].get("default").is_none()));
    }
}
