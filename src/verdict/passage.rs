//! The lines around the evidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Verdict};

/// Consecutive lines of one log: a piece of evidence with its whole trace and its neighbours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Passage {
    /// As in evidence.
    pub container: Option<String>,
    /// As in evidence.
    pub log_type: Option<String>,
    /// As in evidence.
    pub input: Option<String>,
    /// As in evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
    /// The number of the first of `lines`.
    pub line: u64,
    /// With secrets masked, and cut at `…` if they are long.
    pub lines: Vec<String>,
}

impl Passage {
    /// Whether this evidence is from the same log.
    pub(crate) fn is_in_log_of(&self, evidence: &Evidence) -> bool {
        ([&self.container, &self.log_type, &self.input], self.part) == evidence.log()
    }

    /// Each line with its number.
    pub fn numbered(&self) -> impl Iterator<Item = (u64, &str)> {
        (0..).zip(&self.lines).map(|(nth, text)| (self.line.saturating_add(nth), text.as_str()))
    }
}

impl Evidence {
    /// Equal for the lines of one log.
    pub(crate) fn log(&self) -> ([&Option<String>; 3], Option<u32>) {
        ([&self.container, &self.log_type, &self.input], self.part)
    }
}

impl Verdict {
    /// The passage that holds this line, if one was kept.
    pub fn passage(&self, evidence: &Evidence) -> Option<&Passage> {
        self.passages.iter().find(|own| {
            own.is_in_log_of(evidence)
                && evidence.line.checked_sub(own.line).is_some_and(|nth| nth < own.lines.len() as u64)
        })
    }
}
