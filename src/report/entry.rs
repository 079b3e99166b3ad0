//! What a report needs of a [`Line`](crate::history::Line). The rest is passed over without being built.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;

use crate::verdict::{Category, Evidence, Outcome, Owner};

#[derive(Deserialize)]
pub(super) struct Entry {
    pub schema_version: u32,
    pub application: Application,
    pub outcome: Outcome,
    pub root_cause: Option<Finding>,
    #[serde(default)]
    pub consequences: Vec<Finding>,
    #[serde(default)]
    pub other_problems: Vec<Finding>,
    #[serde(default)]
    timeline: Vec<Moment>,
    #[serde(default)]
    pub containers: Vec<Container>,
    #[serde(default)]
    pub partial: bool,
    pub scan: Option<Origin>,
}

#[derive(Deserialize)]
pub(super) struct Application {
    pub id: Option<String>,
    pub name: Option<String>,
    pub user: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Finding {
    pub pattern: String,
    pub category: Category,
    pub title: String,
    pub fingerprint: String,
    pub evidence: Vec<Evidence>,
    #[serde(default)]
    pub fixes: Vec<Fix>,
    pub owner: Option<Owner>,
    pub retryable: Option<bool>,
    #[serde(default)]
    pub hosts: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Fix {
    pub risk: Option<String>,
    pub text: String,
}

#[derive(Deserialize)]
struct Moment {
    time: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Container {
    pub node: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    pub locations: Vec<String>,
    time: Option<DateTime>,
    modified: Option<Timestamp>,
    pub error: Option<String>,
}

impl Entry {
    /// When it ended, to the second. In a verdict that no scan wrote, the latest time that it quotes.
    pub fn time(&self) -> Option<DateTime> {
        let quoted = || {
            let findings = self.root_cause.iter().chain(&self.consequences).chain(&self.other_problems);
            let of_evidence = findings.flat_map(|finding| &finding.evidence).map(|line| &line.time);
            let times = of_evidence.chain(self.timeline.iter().map(|moment| &moment.time));
            times.filter_map(|time| time.as_ref()?.parse::<DateTime>().ok()).max()
        };
        let time = self.scan.as_ref().and_then(|scan| scan.time).or_else(quoted)?;
        time.with().subsec_nanosecond(0).build().ok()
    }

    /// Whether its logs have no times, so that the scan took its files'.
    pub fn is_dated_by_file(&self) -> bool {
        let times = self.scan.as_ref().and_then(|scan| scan.time.zip(scan.modified));
        times.is_some_and(|(time, modified)| {
            time.duration_since(Offset::UTC.to_datetime(modified)).as_secs() == 0
        })
    }
}
