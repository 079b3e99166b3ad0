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
    /// The lines that lead from the ending back to the cause, which is the last of them.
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
    /// The line that it rests on, where that is one line.
    pub evidence: Option<Evidence>,
}

/// One line on the way from the ending to the cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChainLink {
    /// What the line shows, and why the way goes on from it.
    pub text: Text,
    /// The line.
    pub evidence: Evidence,
}

/// A fault that was not chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rival {
    /// That of its finding.
    pub fingerprint: String,
    /// That of its finding.
    pub title: Text,
    /// Why it lost. This may be only that another fault is tied to the end more firmly.
    pub reason: Text,
}
