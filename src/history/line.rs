//! A line of a scan's output. Like a verdict, it changes only on purpose: users store it.

use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// A verdict, with one more field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Null in a verdict that no scan wrote.
    #[serde(default)]
    pub scan: Option<Origin>,
}

/// Where a scan found an application, and what it read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The paths or addresses that hold its logs. Given to `yarndiag`, they give this verdict.
    pub locations: Vec<String>,
    /// When it ended: the latest time in its logs, in their own time zone, or else `modified`, in UTC.
    pub time: Option<DateTime>,
    /// When the latest of its files was written.
    pub modified: Option<Timestamp>,
    pub files: u64,
    /// As they are stored.
    pub bytes: u64,
    /// Why none of it could be read. The outcome is then `unknown`.
    pub error: Option<String>,
    /// Changes with the path, the size or the time of any of its files.
    #[serde(default)]
    pub stamp: String,
    /// The release that read it and a hash of the patterns: `0.6.0+5f0c9d2e7a3f9e01`.
    #[serde(default)]
    pub version: String,
}
