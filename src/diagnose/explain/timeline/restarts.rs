//! Writes one timeline entry for all of a job's restarts: how many there were, how often they came, and which
//! fault began them.

use std::collections::BTreeMap;

use super::entries::{EntryWriter, entry, keep_latest};
use crate::diagnose::collect::{ClassifiedEvent, Process, ProcessEvent};
use crate::diagnose::decide::{CauseSearch, JUST_BEFORE};
use crate::diagnose::explain::evidence;
use crate::message::{Argument, message, times};
use crate::pattern::{Fact, Mark};
use crate::text::words::duration;
use crate::verdict::{Confidence, Entry, EntryKind, Finding};

type Restart<'p, 'a> = (&'p Process<'a>, &'p ProcessEvent<'a>);

pub(super) fn entries(entry_writer: &EntryWriter, left_out: &mut usize) -> Vec<Entry> {
    let application = entry_writer.writer.application;
    // A job can have another id in each attempt, so it is known by its name.
    let mut by_job: BTreeMap<Option<String>, Vec<Restart>> = BTreeMap::new();
    for process in &application.processes {
        for restart in process.marked(Mark::Restart) {
            let job = restart.value(Fact::Job).map(|id| process.job_name(&id).unwrap_or(id));
            by_job.entry(job).or_default().push((process, restart));
        }
    }
    let is_only_job = !application.status_ignores_job() && by_job.len() == 1;
    let mut loops: Vec<_> = by_job.into_iter().collect();
    loops.sort_by_key(|(_, restarts)| restarts[0].1.group.first.time);
    keep_latest(&mut loops, left_out);
    let describe = |(job, restarts): &(Option<String>, Vec<Restart>)| {
        let (master, first) = restarts[0];
        let count = restarts.iter().map(|(_, restart)| restart.group.count).sum();
        let (period, fault) = (period(restarts), first_fault(entry_writer, master, first));
        let job = match job.clone().filter(|_| !is_only_job) {
            Some(name) => message!(the_named_job, name = Argument::Job(name)),
            None => message!(the_job),
        };
        let restarted = match period.map(|period| Argument::Size(duration(period))) {
            Some(period) => {
                message!(job_restarted_periodically, job = job, times = times(count), period = period)
            }
            None => message!(job_restarted, job = job, times = times(count)),
        };
        let text = match fault.as_ref().filter(|_| count != 1) {
            Some(first) if entry_writer.is_root(first) => {
                message!(events_because, events = restarted, reason = entry_writer.reason(first))
            }
            Some(first) => {
                message!(events_at_first_because, events = restarted, reason = entry_writer.reason(first))
            }
            None => entry_writer.with_reason(restarted, fault.as_ref()),
        };
        Entry {
            count,
            period_seconds: period,
            fingerprint: fault.map(|fault| fault.fingerprint),
            ..entry(EntryKind::Restarts, text, Some(evidence::first(first)))
        }
    };
    loops.iter().map(describe).collect()
}

/// Returns the mean time between restarts in seconds, without counting the gaps between attempts.
fn period(restarts: &[Restart]) -> Option<f64> {
    let (mut seconds, mut gaps) = (0.0, 0);
    for attempt in restarts.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
        let group = || attempt.iter().map(|(_, restart)| restart.group);
        let (first, last) = (
            group().filter_map(|group| group.first.time).min()?,
            group().filter_map(|group| group.last().time).max()?,
        );
        seconds += last.duration_since(first).as_secs_f64();
        gaps += group().map(|group| group.count).sum::<u64>() - 1;
    }
    (gaps > 0).then(|| (seconds / gaps as f64 * 1000.0).round() / 1000.0)
}

/// Returns the finding for what began the restarts. That is the cause of the earliest failure in the minute
/// before the first restart, or else a symptom from that minute.
fn first_fault<'p, 'a>(
    entry_writer: &EntryWriter<'_, 'p, 'a>,
    master: &'p Process<'a>,
    restart: &ProcessEvent<'a>,
) -> Option<Finding> {
    let onset = ProcessEvent::onset;
    let leads_to_it = |failure: &&ProcessEvent<'a>| {
        let lead = onset(failure)
            .time
            .zip(onset(restart).time)
            .map(|(failed_at, time)| time.duration_since(failed_at));
        !onset(restart).is_before(&onset(failure)) && lead.is_none_or(|lead| lead <= JUST_BEFORE)
    };
    let mut failures: Vec<_> = master.marked(Mark::Failure).filter(leads_to_it).collect();
    failures.sort_by_key(|failure| failure.group.first.headline.position);
    let writer = entry_writer.writer;
    let cause =
        failures.iter().find_map(|failure| CauseSearch::new(writer.application).behind(master, failure));
    let symptom = || failures.iter().rfind(|failure| failure.classification.pattern_match().is_some());
    let symptom = || Some(writer.single_event(ClassifiedEvent::new(symptom()?), Confidence::Medium));
    cause.map(|cause| writer.cause(&cause)).or_else(symptom)
}
