//! Lists the jobs or DAGs that failed, each with its own cause. This is for a master that outlives its jobs,
//! as in a session, or that ran several.

use std::collections::BTreeMap;

use super::entries::{EntryWriter, entry, keep_latest};
use crate::diagnose::collect::{Process, StatusReport};
use crate::diagnose::decide::{CauseSearch, first_fault};
use crate::diagnose::explain::evidence;
use crate::diagnose::explain::writer::FindingWriter;
use crate::message::{Argument, message};
use crate::pattern::{Fact, Scope};
use crate::verdict::{Entry, EntryKind, FailedJob, Outcome};

pub(super) fn failed(writer: &FindingWriter, left_out: &mut usize) -> Vec<FailedJob> {
    let application = writer.application;
    let outlives_jobs = application.status_ignores_job() || application.profile().master_outlives_jobs;
    // A client only repeats what its master says, so it is read only if the input has no master.
    let has_master = application.masters().next().is_some();
    let is_read = |process: &&Process| process.container.is_some() == has_master;
    let mut failed = BTreeMap::new();
    for process in application.processes.iter().filter(is_read) {
        let mut by_job: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for report in
            process.status_reports().into_iter().filter(|report| report.matched.pattern.scope == Scope::Job)
        {
            report
                .matched
                .value(Fact::Job)
                .into_iter()
                .for_each(|id| by_job.entry(id).or_default().push(report));
        }
        let is_listed = outlives_jobs || by_job.len() > 1;
        for (id, mut reports) in by_job.into_iter().filter(|_| is_listed) {
            // A later attempt may have run the job again.
            failed.remove(&id);
            if reports.last().is_some_and(|last| last.outcome == Outcome::Failed) {
                reports.retain(|report| report.outcome == Outcome::Failed);
                failed.insert(id, (process, reports));
            }
        }
    }
    let mut failed: Vec<_> = failed.into_iter().collect();
    failed.sort_by_key(|(_, (process, reports))| {
        (process.container, reports[0].event.occurrence.time, reports[0].matched.found.excerpt.position)
    });
    keep_latest(&mut failed, left_out);
    failed.into_iter().map(|(id, (process, reports))| describe(writer, id, process, &reports)).collect()
}

fn describe<'p, 'a>(
    writer: &FindingWriter<'p, 'a>,
    id: String,
    process: &'p Process<'a>,
    reports: &[StatusReport<'p, 'a>],
) -> FailedJob {
    let cause =
        reports.iter().find_map(|report| CauseSearch::new(writer.application).behind(process, report.event));
    let StatusReport { event, matched, .. } = reports[0];
    FailedJob {
        name: process.job_name(&id),
        id,
        evidence: evidence::line_of(event.log, &matched.found.excerpt, event.occurrence.time),
        cause: cause.map(|cause| writer.cause(&first_fault(writer.application, cause))),
    }
}

pub(super) fn failure_entry(entry_writer: &EntryWriter, job: &FailedJob) -> Entry {
    // An engine's own term, such as DAG, is the same in every language.
    let kind = match entry_writer.writer.application.profile().job_name {
        "job" => message!(kind_job).into(),
        term => Argument::Code(term.into()),
    };
    let name = job.name.clone().map_or_else(|| Argument::Quote(job.id.clone()), Argument::Job);
    let text =
        entry_writer.with_reason(message!(listed_job_failed, kind = kind, name = name), job.cause.as_ref());
    Entry {
        fingerprint: job.cause.as_ref().map(|cause| cause.fingerprint.clone()),
        ..entry(EntryKind::JobFailed, text, Some(job.evidence.clone()))
    }
}
