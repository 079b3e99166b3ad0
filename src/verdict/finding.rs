//! One fault, with its evidence and its fixes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;

/// One fault, however often it was logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the pattern that recognised the fault. If none did, an id that starts with `unknown.`.
    pub pattern: String,
    /// The kind of fault.
    pub category: Category,
    /// The fault in one line, with this application's own names and numbers.
    pub title: Text,
    /// What the fault means, and why it happens.
    pub explanation: Text,
    /// How sure yarndiag is of this finding.
    pub confidence: Confidence,
    /// Identifies the fault across runs. It does not depend on ids, hosts, times or sizes, so the same fault
    /// has the same fingerprint in another run.
    pub fingerprint: String,
    /// The log lines that show the fault, the best one first.
    pub evidence: Vec<Evidence>,
    /// What else the input shows about the fault, such as sizes, jars and trends.
    #[serde(default)]
    pub details: Vec<Detail>,
    /// What to do about the fault, the best fix first.
    pub fixes: Vec<Fix>,
    /// Who must act. Null if that is not known, or if the finding is a symptom, a consequence or harmless.
    #[serde(default)]
    pub owner: Option<Owner>,
    /// Whether a rerun without changes is likely to help. Null if that is not known, or if the finding is a
    /// symptom, a consequence or harmless.
    #[serde(default)]
    pub retryable: Option<bool>,
    /// Why this fault is not the cause. Absent if the logs give no such reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruled_out: Option<Text>,
    /// What the user's pattern files say about this fingerprint. Absent if they say nothing, in the output of
    /// `yarndiag scan`, and in an anonymized verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
    /// The machines to suspect. Empty if no machine is at fault, or if the input doesn't say which.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// For a slowdown, an estimate of how many milliseconds it cost. Absent if that is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_ms: Option<u64>,
    /// How many times the fault was logged.
    pub count: u64,
    /// In how many containers the fault was logged.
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
    /// Authentication failed, with Kerberos, a token, a password or TLS.
    Auth,
    /// The user is authenticated but lacks a permission.
    Permission,
    /// The queue or the cluster has too little capacity or too few slots, or it took containers back.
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
    /// A record or a file can't be read in the format that it should have.
    Data,
    /// The job's own code threw an exception or exited.
    UserCode,
    /// Kafka, a database, a metastore or another service failed or refused a request.
    External,
    /// The JVM or a native process crashed.
    Crash,
    /// A person or a policy stopped the job.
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

/// How sure yarndiag is that a finding belongs where the verdict lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Confidence {
    /// For a cause: it is only the most serious error that was logged just before the end.
    Low,
    /// For a cause: no pattern knows it, it is vague, or it is only indirectly linked to the end.
    Medium,
    /// For a cause: a pattern knows it, and the final failure message states it or names the container that
    /// died of it.
    High,
}

/// One line of the input. A field is null if the input does not give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The id of the container that logged the line.
    pub container: Option<String>,
    /// The log's name, such as `stderr` or `taskmanager.log`.
    pub log_type: Option<String>,
    /// The line number, counted from 1 in the log as `yarndiag cat` prints it.
    pub line: u64,
    /// When the line was logged, in the log's own time zone, such as `2025-12-31T03:12:07.120`.
    pub time: Option<String>,
    /// The line with secrets masked, cut around the match if it is long.
    #[schemars(length(max = Self::MAX_CHARACTERS))]
    pub text: String,
    /// The name of the input, for a line that belongs to no container.
    pub input: Option<String>,
    /// The value that `yarndiag cat --part` needs to select the line's log. It tells the log from others of
    /// the same name or, for a line that belongs to no container, from the rest of its input. Absent if none
    /// is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
}

/// One sentence that supports a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Detail {
    /// The sentence.
    pub text: Text,
    /// The log line that the sentence rests on. Null if it doesn't rest on a single line.
    pub evidence: Option<Evidence>,
}

/// One thing to do about a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fix {
    /// What to do.
    pub text: Text,
    /// The configuration keys and values that the text asks for.
    pub settings: BTreeMap<String, String>,
    /// What applying the fix can lose or expose. Null if it has no such risk.
    #[serde(default)]
    pub risk: Option<Text>,
}

/// A team's own note on a fault. It has a text, a link or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Note {
    /// What the team wrote.
    pub text: Option<String>,
    /// The address of a runbook or a ticket, as the team wrote it. Check its scheme before you make it a link.
    pub link: Option<String>,
}

impl Note {
    /// Returns the link if it is safe to follow, and to put between `<` and `>`: an `http` or `https` address
    /// that has no spaces, quotes or control characters.
    pub fn web_address(&self) -> Option<&str> {
        let is_allowed = |character: char| {
            character.is_alphanumeric() || (character.is_ascii_graphic() && !"<>\"`\\".contains(character))
        };
        let link = self.link.as_deref()?;
        let (scheme, rest) = link.split_once("://")?;
        let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
        (is_web && !rest.is_empty() && rest.chars().all(is_allowed)).then_some(link)
    }
}

impl Fix {
    /// Returns a fix that has no settings and no risk.
    pub(crate) fn plain(text: Text) -> Self {
        Self { text, settings: BTreeMap::new(), risk: None }
    }
}

impl Evidence {
    /// The greatest length of `text`, in characters.
    pub const MAX_CHARACTERS: usize = 500;
}
