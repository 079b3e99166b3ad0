//! The fields of a stored [`ScanLine`](crate::stored::ScanLine) that a report needs.
//!
//! Most of a line is of no use to a report. Parsing into these types skips it without allocating anything.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;

use super::message_table::MessageTable;
use crate::message::{Language, Text};
use crate::stored::{VerdictKey, Versioned};
use crate::verdict::{Category, Evidence, Outcome, Owner};

#[derive(Deserialize)]
pub(super) struct SlimLine {
    schema_version: u32,
    pub application: SlimApplication,
    pub outcome: Outcome,
    pub root_cause: Option<SlimFinding>,
    #[serde(default)]
    pub consequences: Vec<SlimFinding>,
    #[serde(default)]
    pub other_problems: Vec<SlimFinding>,
    #[serde(default)]
    timeline: Vec<SlimTimelineEntry>,
    #[serde(default)]
    pub containers: Vec<SlimContainer>,
    #[serde(default)]
    pub partial: bool,
    #[serde(default)]
    pub language: Language,
    #[serde(default)]
    pub messages: MessageTable,
    pub scan: Option<SlimScanDetails>,
}

#[derive(Deserialize)]
pub(super) struct SlimApplication {
    pub id: Option<String>,
    pub name: Option<String>,
    pub user: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct SlimFinding {
    pub pattern: String,
    pub category: Category,
    pub title: Text,
    pub fingerprint: String,
    pub evidence: Vec<Evidence>,
    #[serde(default)]
    pub fixes: Vec<SlimFix>,
    pub owner: Option<Owner>,
    pub retryable: Option<bool>,
    #[serde(default)]
    pub hosts: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct SlimFix {
    pub risk: Option<Text>,
    pub text: Text,
}

#[derive(Deserialize)]
struct SlimTimelineEntry {
    time: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct SlimContainer {
    pub node: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SlimScanDetails {
    pub locations: Vec<String>,
    time: Option<DateTime>,
    modified: Option<Timestamp>,
    pub error: Option<Text>,
}

impl Versioned for SlimLine {
    fn schema_version(&self) -> u32 {
        self.schema_version
    }
}

impl SlimLine {
    pub fn key(&self) -> VerdictKey {
        let locations = self.scan.as_ref().map_or(&[][..], |scan| &scan.locations);
        VerdictKey::new(self.application.id.as_deref(), locations, self.is_unreadable())
    }

    /// Whether the scan could not read the application's logs.
    pub fn is_unreadable(&self) -> bool {
        self.scan.as_ref().is_some_and(|scan| scan.error.is_some())
    }

    /// When the application ended, to the second. A verdict that no scan wrote doesn't say so, and the
    /// latest time that it quotes is taken instead.
    pub fn time(&self) -> Option<DateTime> {
        let latest_quoted = || {
            let findings = self.root_cause.iter().chain(&self.consequences).chain(&self.other_problems);
            let evidence_times = findings.flat_map(|finding| &finding.evidence).map(|line| &line.time);
            let times = evidence_times.chain(self.timeline.iter().map(|entry| &entry.time));
            times.filter_map(|time| time.as_ref()?.parse::<DateTime>().ok()).max()
        };
        let time = self.scan.as_ref().and_then(|scan| scan.time).or_else(latest_quoted)?;
        time.with().subsec_nanosecond(0).build().ok()
    }

    /// Whether the logs have no timestamps, so that the scan used their files' modification time.
    pub fn is_dated_by_file(&self) -> bool {
        let times = self.scan.as_ref().and_then(|scan| scan.time.zip(scan.modified));
        times.is_some_and(|(time, modified)| {
            time.duration_since(Offset::UTC.to_datetime(modified)).as_secs() == 0
        })
    }
}
