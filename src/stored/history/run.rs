//! The fields of a line that a history needs, and what is kept of them.

use jiff::civil::DateTime;
use serde::Deserialize;

use crate::ids::ApplicationId;
use crate::privacy::secrets::mask_secrets;
use crate::stored::job_name;
use crate::stored::latest::VerdictKey;
use crate::stored::reader::Versioned;
use crate::verdict::Outcome;

/// Parsing a line into this skips the rest of it without allocating anything.
#[derive(Deserialize)]
pub(super) struct Line {
    schema_version: u32,
    pub application: LineApplication,
    outcome: Outcome,
    root_cause: Option<LineFinding>,
    #[serde(default)]
    other_problems: Vec<LineFinding>,
    #[serde(default)]
    harmless: Vec<LineFinding>,
    /// Its names and fingerprints are then stand-ins, which would match others only by chance.
    #[serde(default)]
    pub anonymized: bool,
    scan: Option<LineScan>,
}

#[derive(Deserialize)]
pub(super) struct LineApplication {
    pub id: Option<String>,
    pub name: Option<String>,
    user: Option<String>,
    started: Option<String>,
}

#[derive(Deserialize)]
struct LineFinding {
    fingerprint: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LineScan {
    locations: Vec<String>,
    time: Option<DateTime>,
    error: Option<String>,
    survived: Vec<String>,
}

/// One application in the history.
pub(super) struct Run {
    pub id: Option<ApplicationId>,
    /// When it ended. A verdict that no scan wrote says only when it started.
    pub time: Option<DateTime>,
    /// The name of its job.
    pub job: Option<String>,
    pub user: Option<String>,
    /// The fingerprint of its root cause.
    pub cause: Option<String>,
    pub is_failure: bool,
    /// `None` unless it succeeded.
    pub success: Option<Box<Success>>,
}

/// What is kept only of a run that succeeded.
pub(super) struct Success {
    pub locations: Vec<String>,
    /// The fingerprints of its findings and the signatures of the errors that it survived, with a space between
    /// them. One string takes much less memory than a list would.
    pub errors: Box<str>,
}

impl Versioned for Line {
    fn schema_version(&self) -> u32 {
        self.schema_version
    }
}

impl Line {
    pub fn key(&self) -> VerdictKey {
        let locations = self.scan.as_ref().map_or(&[][..], |scan| &scan.locations);
        let is_unreadable = self.scan.as_ref().is_some_and(|scan| scan.error.is_some());
        VerdictKey::new(self.application.id.as_deref(), locations, is_unreadable)
    }
}

impl From<Line> for Run {
    fn from(line: Line) -> Self {
        let (LineApplication { id, name, user, started }, scan) =
            (line.application, line.scan.unwrap_or_default());
        let is_failure = line.outcome.is_failure(line.root_cause.is_some());
        let success = (line.outcome == Outcome::Succeeded && !is_failure).then(|| {
            let findings = line.other_problems.into_iter().chain(line.harmless);
            let errors: Vec<_> = findings.map(|finding| finding.fingerprint).chain(scan.survived).collect();
            Box::new(Success { locations: scan.locations, errors: errors.join(" ").into() })
        });
        Self {
            id: id.and_then(|id| id.parse().ok()),
            time: scan.time.or_else(|| local_time(&started?)),
            job: name.as_deref().map(job_of),
            user,
            cause: line.root_cause.map(|cause| cause.fingerprint),
            is_failure,
            success,
        }
    }
}

/// Returns the name of an application's job. An earlier release may have left a secret in the application's.
pub(super) fn job_of(name: &str) -> String {
    job_name::normalize(&mask_secrets(name))
}

/// Parses an application's `started`. Logs don't give their time zone, so a time in UTC is compared as it is.
pub(super) fn local_time(time: &str) -> Option<DateTime> {
    time.trim_end_matches('Z').parse().ok()
}
