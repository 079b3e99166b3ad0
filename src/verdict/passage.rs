//! The lines around the evidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Verdict};

/// Consecutive lines of one log: a line of evidence with its whole stack trace and the lines just before and
/// after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Passage {
    /// The id of the container that logged the lines. Null if the input names none.
    pub container: Option<String>,
    /// The log's name, such as `stderr` or `taskmanager.log`. Null if the input does not give it.
    pub log_type: Option<String>,
    /// The name of the input, for lines that belong to no container.
    pub input: Option<String>,
    /// The value for `yarndiag cat --part`, as in the evidence's `part`. Absent if none is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
    /// The line number of the first of `lines`, counted from 1.
    pub line: u64,
    /// The lines, with secrets masked. A long line is cut, and `…` marks the cut.
    pub lines: Vec<String>,
}

impl Passage {
    /// Whether this evidence is from the same log.
    pub(crate) fn is_in_log_of(&self, evidence: &Evidence) -> bool {
        ([&self.container, &self.log_type, &self.input], self.part) == evidence.log()
    }

    /// Returns each line with its line number.
    pub fn numbered(&self) -> impl Iterator<Item = (u64, &str)> {
        (0..).zip(&self.lines).map(|(nth, text)| (self.line.saturating_add(nth), text.as_str()))
    }
}

impl Evidence {
    /// Returns a key that is equal for all lines of one log.
    pub(crate) fn log(&self) -> ([&Option<String>; 3], Option<u32>) {
        ([&self.container, &self.log_type, &self.input], self.part)
    }
}

impl Verdict {
    /// Returns the passage that holds this line, if one was kept.
    pub fn passage(&self, evidence: &Evidence) -> Option<&Passage> {
        self.passages.iter().find(|passage| {
            passage.is_in_log_of(evidence)
                && evidence.line.checked_sub(passage.line).is_some_and(|nth| nth < passage.lines.len() as u64)
        })
    }
}
