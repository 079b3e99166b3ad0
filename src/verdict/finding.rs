//! One fault, with its evidence and its fixes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;

/// One fault, however often it was logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the pattern that recognised it, or an id that starts with `unknown.`.
    pub pattern: String,
    /// The kind of fault.
    pub category: Category,
    /// The fault in one line, with this application's own names and numbers.
    pub title: Text,
    /// What it means, and why it happens.
    pub explanation: Text,
    /// How sure it is.
    pub confidence: Confidence,
    /// Equal for the same fault in another run: free of ids, hosts, times and sizes.
    pub fingerprint: String,
    /// Best line first.
    pub evidence: Vec<Evidence>,
    /// What else the input shows about it: sizes, jars, trends.
    #[serde(default)]
    pub details: Vec<Detail>,
    /// Best first.
    pub fixes: Vec<Fix>,
    /// Who must act. Null if that is not known, and for what is no fault of its own: a symptom, a consequence or noise.
    #[serde(default)]
    pub owner: Option<Owner>,
    /// Whether a plain rerun is likely to help. Null if that is not known, and for what is no fault of its own.
    #[serde(default)]
    pub retryable: Option<bool>,
    /// Why this fault is not the cause. Absent if the logs give no such reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruled_out: Option<Text>,
    /// The machines to suspect. Empty if the fault is not a machine's, or the input doesn't say whose.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// How many times it was logged.
    pub count: u64,
    /// In how many containers it was logged.
    pub container_count: usize,
}

/// The kind of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Category {
    /// Heap, metaspace, direct or native memory ran out, or YARN killed a container for its size.
    Memory,
    /// A class, method, library, connector or Python module is missing or in the wrong version.
    Classpath,
    /// An identity could not be proved: Kerberos, tokens, passwords, TLS.
    Auth,
    /// The user is known, and is not allowed.
    Permission,
    /// The queue or the cluster has no room or too few slots, or took containers back.
    Resources,
    /// A setting, an environment variable or an argument is wrong or missing.
    Config,
    /// A host of the cluster can't be resolved or reached.
    Network,
    /// A file is missing or exists already, or a disk, a quota or HDFS is full or has failed.
    Storage,
    /// A machine was lost, unhealthy or decommissioned.
    Node,
    /// A checkpoint or a savepoint can't be taken or restored.
    State,
    /// SQL or a plan doesn't parse or validate.
    Query,
    /// A record or a file can't be read as what it should be.
    Data,
    /// The job's own code threw or exited.
    UserCode,
    /// Kafka, a database, a metastore or another service failed or refused.
    External,
    /// The JVM or a native process crashed.
    Crash,
    /// A person or a policy stopped it.
    Killed,
}

/// Who must act on a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Owner {
    /// Whoever wrote or submits the job.
    User,
    /// Whoever runs the cluster and the services around it.
    Platform,
}

/// How sure it is that a finding is what it is listed as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Confidence {
    /// For a cause: it is merely the gravest thing logged just before the end.
    Low,
    /// For a cause: it has no pattern, is vague, or is tied to the end indirectly.
    Medium,
    /// For a cause: it is known, and the last words state it or name the container that died of it.
    High,
}

/// One line of the input. What the input does not say is null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The id of the container that logged it.
    pub container: Option<String>,
    /// The log's name, such as `stderr` or `taskmanager.log`.
    pub log_type: Option<String>,
    /// Counts from 1 in that log, as `yarndiag cat` prints it.
    pub line: u64,
    /// As logged, in the log's own time zone: `2025-12-31T03:12:07.120`.
    pub time: Option<String>,
    /// The line with secrets masked, cut around the match if it is long.
    #[schemars(length(max = Self::MAX_CHARACTERS))]
    pub text: String,
    /// The name of the input, for a line that belongs to no container.
    pub input: Option<String>,
    /// What `yarndiag cat --part` needs to tell its log from others: those of the same name, or for a
    /// line that belongs to no container, the rest of its input. Absent if nothing is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
}

/// One sentence that supports a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Detail {
    /// The sentence.
    pub text: Text,
    /// The line that it rests on, where that is one line.
    pub evidence: Option<Evidence>,
}

/// One thing to do about a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fix {
    /// What to do.
    pub text: Text,
    /// The configuration that the text asks for.
    pub settings: BTreeMap<String, String>,
    /// What applying it can lose or expose. Null if nothing.
    #[serde(default)]
    pub risk: Option<Text>,
}

impl Fix {
    /// One without settings or a risk.
    pub(crate) fn plain(text: Text) -> Self {
        Self { text, settings: BTreeMap::new(), risk: None }
    }
}

impl Evidence {
    /// The most that `text` has.
    pub const MAX_CHARACTERS: usize = 500;
}
