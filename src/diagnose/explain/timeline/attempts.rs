//! Writes the timeline's entries for application attempts: when each began, and how each but the last ended.

use super::entries::{EntryWriter, entry, keep_latest};
use crate::diagnose::collect::{Process, fingerprint};
use crate::diagnose::decide::{CausalLink, CauseSearch, Rejection, first_fault};
use crate::diagnose::explain::evidence;
use crate::diagnose::explain::writer::{FindingWriter, blank};
use crate::message::{Argument, list, message};
use crate::parse::{LogDigest, OUTPUT_LOGS};
use crate::verdict::{Category, Entry, EntryKind, Evidence, Finding, Fix, Outcome, Owner};

/// Returns the entries, and a finding for the masters that *vanished*, which means that their log just stops.
/// An application with a single attempt has neither.
pub(super) fn entries(entry_writer: &EntryWriter, left_out: &mut usize) -> (Vec<Entry>, Option<Finding>) {
    let application = entry_writer.writer.application;
    let mut masters: Vec<_> = application.masters().collect();
    masters.reverse();
    masters.dedup_by_key(|master| attempt(master));
    keep_latest(&mut masters, left_out);
    let Some((last, earlier @ [_, ..])) = masters.split_last() else { return (Vec::new(), None) };

    let started = |master: &&Process| {
        let text = match master.host() {
            Some(host) => {
                message!(attempt_started_on_host, number = attempt(master), host = Argument::Host(host))
            }
            None => message!(attempt_started, number = attempt(master)),
        };
        Entry {
            time: master.first_time().map(|time| time.to_string()),
            ..entry(EntryKind::AttemptStarted, text, None)
        }
    };
    let mut entries: Vec<_> = masters.iter().map(started).collect();
    let mut vanished = Vec::new();
    let mut ends = Vec::new();
    for &master in earlier {
        let cause = CauseSearch::new(application)
            .why_ended(master)
            .filter(|cause| cause.link > CausalLink::Near || cause.is_firm());
        let cause = cause.or_else(|| CauseSearch::new(application).why_never_started(master));
        let cause = cause.map(|cause| entry_writer.writer.cause(&first_fault(application, cause)));
        let how = match &cause {
            Some(cause) => entry_writer.with_reason(message!(ending_failed), Some(cause)),
            None if master.final_status(false).is_some_and(|status| status.outcome == Outcome::Failed) => {
                message!(ending_failed)
            }
            None if master.shutdown().is_some() => message!(ending_stopped),
            None if master.last_time().is_none() && master.logs.iter().all(is_empty_output) => {
                message!(ending_no_log)
            }
            // A master that logs only warnings and errors is silent however it ends.
            None if !master.logs_at_info() => message!(ending_unexplained),
            None => {
                vanished.push(master);
                message!(ending_unexplained)
            }
        };
        ends.push((master, how, cause.map(|cause| cause.fingerprint)));
    }
    for alike in ends.chunk_by(|a, b| a.1.as_str() == b.1.as_str()) {
        let ((first, how, fingerprint), (last, ..)) = (&alike[0], &alike[alike.len() - 1]);
        let text = match alike.len() {
            1 => message!(attempt_ended, number = attempt(first), ending = how.clone()),
            _ => message!(attempts_ended, first = attempt(first), last = attempt(last), ending = how.clone()),
        };
        entries.push(Entry {
            time: first.last_time().map(|time| time.to_string()),
            count: alike.len() as u64,
            fingerprint: fingerprint.clone(),
            ..entry(EntryKind::AttemptEnded, text, last_line(first))
        });
    }
    // If the last master's log just stops too, the cause that YARN gives for it explains them all.
    let is_explained = entry_writer.root.is_some()
        && last.final_status(false).is_none_or(|status| status.outcome == Outcome::Running);
    (entries, vanished_masters(entry_writer.writer, &vanished).filter(|_| !is_explained))
}

/// Whether the log is empty, or is not one that takes the process's standard output or error.
fn is_empty_output(log: &&LogDigest) -> bool {
    log.bytes == 0 || log.section.name.log_type.as_deref().is_none_or(|name| !OUTPUT_LOGS.contains(&name))
}

fn attempt(master: &Process) -> u64 {
    master.container.map_or(0, |id| id.attempt.into())
}

fn last_line(master: &Process) -> Option<Evidence> {
    let log = master.logs.iter().max_by_key(|log| log.last_time)?;
    Some(evidence::line_of(log, &log.last_line.as_ref()?.excerpt, log.last_time))
}

fn vanished_masters(writer: &FindingWriter, masters: &[&Process]) -> Option<Finding> {
    let pattern = "unknown.master-vanished";
    let name = writer.application.name_of(crate::verdict::Role::Master);
    let mut hosts: Vec<_> = masters.iter().filter_map(|master| master.host()).collect();
    hosts.sort();
    hosts.dedup();
    Some(Finding {
        evidence: vec![last_line(masters.first()?)?],
        title: message!(
            title_master_vanished,
            process = Argument::Code(name.into()),
            attempts = list(masters.iter().map(|master| attempt(master)))
        ),
        explanation: message!(explain_master_vanished),
        fingerprint: fingerprint::hash(&[pattern.into()]),
        fixes: vec![Fix::plain(message!(fix_master_vanished))],
        owner: Some(Owner::Platform),
        retryable: Some(true),
        hosts,
        ruled_out: Some(Rejection::EarlierAttempt.text()),
        count: masters.len() as u64,
        container_count: masters.len(),
        ..blank(pattern, Category::Node)
    })
}
