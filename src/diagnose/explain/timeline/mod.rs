//! Builds the timeline: attempts, jobs, restarts and findings, in the order in which they happened.

mod attempts;
mod entries;
mod jobs;
mod restarts;

use jiff::civil::DateTime;

use self::entries::{EntryWriter, entry};
use super::findings::Findings;
use super::writer::FindingWriter;
use crate::diagnose::collect::{Application, Process};
use crate::pattern::{Mark, Scope};
use crate::verdict::{Entry, EntryKind, Evidence, FailedJob, Finding};

pub(super) struct Timeline {
    pub entries: Vec<Entry>,
    pub failed_jobs: Vec<FailedJob>,
    /// The finding for the masters of earlier attempts whose logs just stop.
    pub vanished: Option<Finding>,
    /// How many attempts, jobs and restart loops were left out because there were too many.
    pub left_out: usize,
}

impl Timeline {
    pub fn new(writer: &FindingWriter, findings: &Findings) -> Self {
        let entry_writer = EntryWriter { writer, root: findings.root_cause.as_ref() };
        let mut left_out = 0;
        let failed_jobs = jobs::failed(writer, &mut left_out);
        let (mut entries, vanished) = attempts::entries(&entry_writer, &mut left_out);
        entries.extend(restarts::entries(&entry_writer, &mut left_out));
        entries.extend(failed_jobs.iter().map(|job| jobs::failure_entry(&entry_writer, job)));

        // Restarts and failed jobs have entries of their own.
        let lacks_entry = |finding: &&Finding| {
            let Some(pattern) = writer.library.patterns.iter().find(|pattern| pattern.id == finding.pattern)
            else {
                return true;
            };
            pattern.mark != Some(Mark::Restart) && (pattern.scope != Scope::Job || failed_jobs.is_empty())
        };
        let is_not_job_cause = |finding: &&Finding| {
            failed_jobs
                .iter()
                .filter_map(|job| job.cause.as_ref())
                .all(|cause| cause.fingerprint != finding.fingerprint)
        };
        let finding_entry = |kind, finding: &Finding, evidence: Option<&Evidence>| Entry {
            count: finding.count,
            fingerprint: Some(finding.fingerprint.clone()),
            ..entry(kind, finding.title.clone(), evidence.or(finding.evidence.first()).cloned())
        };
        entries.extend(
            entry_writer.root.map(|root| finding_entry(EntryKind::Cause, root, findings.onset.as_ref())),
        );
        for (kind, findings) in
            [(EntryKind::Consequence, &findings.consequences), (EntryKind::Problem, &findings.other_problems)]
        {
            let findings = findings.iter().filter(lacks_entry).filter(is_not_job_cause);
            entries.extend(findings.map(|finding| finding_entry(kind, finding, None)));
        }
        // Spark's logs count whole seconds, so entries often have the same time. Their kind then decides.
        entries.sort_by_cached_key(|entry| {
            let time = on_masters_clock(writer.application, entry);
            (time.is_none(), time, entry.kind as u8)
        });
        Self { entries, failed_jobs, vanished, left_out }
    }
}

/// Returns the entry's time, corrected for how far its container's clock differs from the master's.
fn on_masters_clock(application: &Application, entry: &Entry) -> Option<DateTime> {
    let container = entry.evidence.as_ref().and_then(|line| line.container.as_ref()?.parse().ok());
    let lag = container.and_then(|id| application.container(id)).map(Process::lag);
    Some(entry.time.as_ref()?.parse::<DateTime>().ok()?.saturating_add(lag.unwrap_or_default()))
}
