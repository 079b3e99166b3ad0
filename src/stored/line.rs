//! One line of a scan's output. Users store these lines, so a change here must keep old ones readable.

use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{VerdictKey, Versioned};
use crate::verdict::Verdict;

/// A verdict with one more field, `scan`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanLine {
    /// Its fields are at the top level of the JSON.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Null in a verdict that no scan wrote.
    #[serde(default)]
    pub scan: Option<ScanDetails>,
}

/// Where a scan found an application, and what it read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanDetails {
    /// The paths or addresses that hold its logs. Running `yarndiag` on them gives this verdict.
    pub locations: Vec<String>,
    /// When it ended: the latest time in its logs, in their own time zone, or else `modified`, in UTC.
    pub time: Option<DateTime>,
    /// When the latest of its files was written.
    pub modified: Option<Timestamp>,
    /// The number of its files.
    pub files: u64,
    /// The total size of its files as they are stored, before any decompression.
    pub bytes: u64,
    /// Why none of it could be read. The outcome is then `unknown`.
    pub error: Option<String>,
    /// For an application that succeeded, the errors that it logged before it ended, including those that are no
    /// finding. Each is a fingerprint, a hyphen, and a hash of the level and the words that it was logged with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub survived: Vec<String>,
    /// A hash of its files' paths, sizes and times. A later scan compares it to see whether the logs changed.
    #[serde(default)]
    pub stamp: String,
    /// The release that read it and a hash of the patterns: `0.6.0+5f0c9d2e7a3f9e01`.
    #[serde(default)]
    pub version: String,
}

impl ScanLine {
    pub(super) fn key(&self) -> VerdictKey {
        let locations = self.scan.as_ref().map_or(&[][..], |scan| &scan.locations);
        let is_unreadable = self.scan.as_ref().is_some_and(|scan| scan.error.is_some());
        VerdictKey::new(self.verdict.application.id.as_deref(), locations, is_unreadable)
    }
}

impl Versioned for ScanLine {
    fn schema_version(&self) -> u32 {
        self.verdict.schema_version
    }
}
