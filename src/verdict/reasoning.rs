//! How the outcome and the cause were chosen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Text};

/// How the outcome and the cause were chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reasoning {
    /// The rule that chose the outcome.
    pub outcome: Ruling,
    /// The rule that chose the cause. Null if there is no cause.
    pub cause: Option<Ruling>,
    /// The log lines that lead from the job's end back to the cause. The last of them states the cause.
    pub chain: Vec<ChainLink>,
    /// The other faults that were logged, each with the reason why it is not the verdict's cause.
    pub rejected: Vec<Rival>,
}

/// One rule's decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ruling {
    /// The rule's name, such as `last-words`. Rules may be added and renamed in any release.
    pub rule: String,
    /// What the rule found.
    pub text: Text,
    /// The log line that the decision rests on. Null if it doesn't rest on a single line.
    pub evidence: Option<Evidence>,
}

/// One log line on the way from the job's end back to the cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChainLink {
    /// What the line shows, and why it leads to the next one.
    pub text: Text,
    /// The log line.
    pub evidence: Evidence,
}

/// A fault that was not chosen as the cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rival {
    /// The `fingerprint` of the fault's finding.
    pub fingerprint: String,
    /// The `title` of the fault's finding.
    pub title: Text,
    /// Why the fault was not chosen. The reason may be only that another fault is linked more firmly to the
    /// job's end.
    pub reason: Text,
}
