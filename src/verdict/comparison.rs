//! What differs from a good run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Application, Evidence, Outcome, Text};

/// A list is null if one of the two inputs doesn't show what it would compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The run that was given as good.
    pub application: Application,
    /// How that run ended.
    pub outcome: Outcome,
    /// Kinds of exceptions, errors and known messages that it lacks, the gravest first.
    pub new_events: Vec<NewEvent>,
    /// Of the engine, Java, Hadoop and Kafka's client.
    pub versions: Option<Vec<Change>>,
    /// The shipped jars, by name and size.
    pub jars: Option<Vec<Change>>,
    /// Flink's configuration, the containers' sizes, the environment and the JVM's options.
    pub settings: Option<Vec<Change>>,
}

/// A kind of event that the good run did not log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NewEvent {
    /// As in a finding.
    pub title: Text,
    /// As in a finding.
    pub fingerprint: String,
    /// How many times it was logged.
    pub count: u64,
    /// A line that shows it.
    pub evidence: Option<Evidence>,
}

/// A version, a jar or a setting that differs between the two runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// What differs.
    pub name: String,
    /// In the good run; null if it is new.
    pub before: Option<String>,
    /// In this run; null if it is gone.
    pub after: Option<String>,
}
