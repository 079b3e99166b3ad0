//! The jobs or DAGs that failed, each with its own cause, where a master outlives them.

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
    // A client repeats what its master says.
    let has_master = application.masters().next().is_some();
    let speaks = |process: &&Process| process.container.is_some() == has_master;
    let mut failed = BTreeMap::new();
    for process in application.processes.iter().filter(speaks) {
        let mut by_job: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for said in
            process.status_reports().into_iter().filter(|said| said.matched.pattern.scope == Scope::Job)
        {
            said.matched.value(Fact::Job).into_iter().for_each(|id| by_job.entry(id).or_default().push(said));
        }
        let is_listed = outlives_jobs || by_job.len() > 1;
        for (id, mut said) in by_job.into_iter().filter(|_| is_listed) {
            // A later attempt may have run the job again.
            failed.remove(&id);
            if said.last().is_some_and(|last| last.outcome == Outcome::Failed) {
                said.retain(|said| said.outcome == Outcome::Failed);
                failed.insert(id, (process, said));
            }
        }
    }
    let mut failed: Vec<_> = failed.into_iter().collect();
    failed.sort_by_key(|(_, (process, said))| {
        (process.container, said[0].event.occurrence.time, said[0].matched.found.excerpt.position)
    });
    keep_latest(&mut failed, left_out);
    failed.into_iter().map(|(id, (process, said))| describe(writer, id, process, &said)).collect()
}

fn describe<'p, 'a>(
    writer: &FindingWriter<'p, 'a>,
    id: String,
    process: &'p Process<'a>,
    said: &[StatusReport<'p, 'a>],
) -> FailedJob {
    let cause = said.iter().find_map(|said| CauseSearch::new(writer.application).behind(process, said.event));
    let StatusReport { event, matched, .. } = said[0];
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
