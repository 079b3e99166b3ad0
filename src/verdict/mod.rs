//! The verdict, as JSON carries it.
//!
//! These types change only on purpose: scripts and stored tickets depend on them. Their comments are
//! also the descriptions in [`Verdict::schema`], so they say null for `None`. Serde reads a stored
//! verdict back.

mod comparison;
mod passage;
mod timeline;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::comparison::{Change, Comparison, NewEvent};
pub use self::passage::Passage;
pub use self::timeline::{Entry, EntryKind, FailedJob};

/// The version of the verdict's format. Fields may be added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

/// What the logs say about one application.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The version of this format, which is 1.
    pub schema_version: u32,
    /// What the verdict is about.
    pub application: Application,
    /// How the job ended.
    pub outcome: Outcome,
    /// One sentence for a ticket's title.
    pub summary: String,
    /// Null when nothing is wrong, and when the input holds only symptoms: see `next_steps`.
    pub root_cause: Option<Finding>,
    /// What followed from the cause, in order. With no root cause: the symptoms.
    pub consequences: Vec<Finding>,
    /// Real problems that were recovered from or are unrelated.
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
    pub warnings: Vec<String>,
    /// Of the titles, explanations and advice.
    #[serde(default)]
    pub language: Language,
    /// Whether users, hosts, addresses and paths were replaced with stand-ins.
    #[serde(default)]
    pub anonymized: bool,
    /// The lines around the findings' evidence. A scan keeps none.
    #[serde(default)]
    pub passages: Vec<Passage>,
}

/// A language that verdicts are given in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Language {
    /// English.
    #[default]
    #[serde(rename = "en")]
    English,
    /// Simplified Chinese.
    #[serde(rename = "zh")]
    Chinese,
}

/// What the input does not say is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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

/// The framework that runs a job on YARN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// Apache Flink.
    Flink,
    /// Apache Spark.
    Spark,
    /// Apache Tez, as under Hive.
    Tez,
    /// Hadoop MapReduce.
    MapReduce,
}

/// How the job ended, as its owner would call it. YARN's own state can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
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

/// One fault, however often it was logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The id of the pattern that recognised it, or an id that starts with `unknown.`.
    pub pattern: String,
    /// The kind of fault.
    pub category: Category,
    /// The fault in one line, with this application's own names and numbers.
    pub title: String,
    /// What it means, and why it happens.
    pub explanation: String,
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
    /// Who must act. Null for what is no fault of its own: a symptom, a consequence or noise.
    #[serde(default)]
    pub owner: Option<Owner>,
    /// Whether a plain rerun is likely to help. Null where `owner` is.
    #[serde(default)]
    pub retryable: Option<bool>,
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
pub enum Owner {
    /// Whoever wrote or submits the job.
    User,
    /// Whoever runs the cluster and the services around it.
    Platform,
}

/// How sure it is that a finding is what it is listed as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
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
pub struct Detail {
    /// The sentence.
    pub text: String,
    /// The line that it rests on, where that is one line.
    pub evidence: Option<Evidence>,
}

/// One thing to do about a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// What to do.
    pub text: String,
    /// The configuration that the text asks for.
    pub settings: BTreeMap<String, String>,
}

/// Where to look next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NextStep {
    /// What to look for, and where.
    pub text: String,
    /// A shell command that would show it.
    pub command: Option<String>,
}

/// A container and its logs. Text that names no container has a null `container`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Container {
    /// Its id.
    pub container: Option<String>,
    /// As `yarn logs` names it: `host_port`.
    pub node: Option<String>,
    /// Null if its logs don't show it.
    pub role: Option<Role>,
    /// Those that the input holds.
    pub logs: Vec<Log>,
    /// Of the first record in its logs that has a time, written as in evidence. Absent if none has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_time: Option<String>,
    /// Of the last such record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_time: Option<String>,
}

/// Whose output a log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The ApplicationMaster: Flink's JobManager, Spark's driver in cluster mode.
    Master,
    /// A TaskManager, an executor or a task.
    Worker,
    /// The command that submitted the application.
    Client,
}

/// One log file of a container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Log {
    /// As in evidence.
    pub log_type: Option<String>,
    /// The bytes that the input holds, which may be fewer than the log had.
    pub bytes: u64,
}

impl Evidence {
    /// The most that `text` has.
    pub const MAX_CHARACTERS: usize = 500;
}

impl Role {
    /// What the engine's users call it.
    pub fn name_in(self, engine: Option<Engine>) -> &'static str {
        match (self, engine) {
            (Self::Master, Some(Engine::Flink)) => "JobManager",
            (Self::Worker, Some(Engine::Flink)) => "TaskManager",
            (Self::Worker, Some(Engine::Spark)) => "executor",
            (Self::Worker, Some(Engine::MapReduce | Engine::Tez)) => "task",
            (Self::Master, _) => "ApplicationMaster",
            (Self::Worker, None) => "worker",
            (Self::Client, _) => "client",
        }
    }
}

impl Verdict {
    /// One that says nothing more.
    pub(crate) fn bare(application: Application, outcome: Outcome, summary: String) -> Self {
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
