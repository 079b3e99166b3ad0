//! When each attempt began, and how those ended that another followed.

use super::entries::{EntryWriter, entry, keep_latest};
use crate::diagnose::collect::{Process, fingerprint};
use crate::diagnose::decide::{CausalLink, CauseSearch, Rejection, first_fault};
use crate::diagnose::explain::evidence;
use crate::diagnose::explain::writer::{FindingWriter, blank};
use crate::parse::{LogDigest, OUTPUT_LOGS};
use crate::text::words::list;
use crate::verdict::{Category, Entry, EntryKind, Evidence, Finding, Fix, Outcome, Owner};

/// The entries, and a finding for the masters that vanished.
pub(super) fn entries(entry_writer: &EntryWriter, left_out: &mut usize) -> (Vec<Entry>, Option<Finding>) {
    let application = entry_writer.writer.application;
    let mut masters: Vec<_> = application.masters().collect();
    masters.reverse();
    masters.dedup_by_key(|master| attempt(master));
    keep_latest(&mut masters, left_out);
    let Some((last, earlier @ [_, ..])) = masters.split_last() else { return (Vec::new(), None) };

    let started = |master: &&Process| {
        let host = master.host().map(|host| format!(" on {host}")).unwrap_or_default();
        let text = format!("Attempt {} started{host}", attempt(master));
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
            Some(cause) => format!("failed{}", entry_writer.because(cause)),
            None if master.final_status(false).is_some_and(|said| said.outcome == Outcome::Failed) => {
                "failed".into()
            }
            None if master.shutdown().is_some() => "was stopped from outside".into(),
            None if master.last_time().is_none() && master.logs.iter().all(is_empty_output) => {
                "logged nothing".into()
            }
            // A quiet master is silent however it ends.
            None if !master.logs_at_info() => "ended without logging why".into(),
            None => {
                vanished.push(master);
                "ended without logging why".into()
            }
        };
        ends.push((master, how, cause.map(|cause| cause.fingerprint)));
    }
    for alike in ends.chunk_by(|a, b| a.1 == b.1) {
        let ((first, how, fingerprint), (last, ..)) = (&alike[0], &alike[alike.len() - 1]);
        let text = match alike.len() {
            1 => format!("Attempt {} {how}", attempt(first)),
            _ => format!("Each of attempts {} to {} {how}", attempt(first), attempt(last)),
        };
        entries.push(Entry {
            time: first.last_time().map(|time| time.to_string()),
            count: alike.len() as u64,
            fingerprint: fingerprint.clone(),
            ..entry(EntryKind::AttemptEnded, text, last_line(first))
        });
    }
    // If the last master fell silent too, the cause that YARN gives for it explains them all.
    let is_explained = entry_writer.root.is_some()
        && last.final_status(false).is_none_or(|said| said.outcome == Outcome::Running);
    (entries, vanishing(entry_writer.writer, &vanished).filter(|_| !is_explained))
}

fn is_empty_output(log: &&LogDigest) -> bool {
    log.bytes == 0 || log.section.name.log_type.as_deref().is_none_or(|name| !OUTPUT_LOGS.contains(&name))
}

fn attempt(master: &Process) -> u32 {
    master.container.map_or(0, |id| id.attempt)
}

fn last_line(master: &Process) -> Option<Evidence> {
    let log = master.logs.iter().max_by_key(|log| log.last_time)?;
    Some(evidence::line_of(log, &log.last_line.as_ref()?.excerpt, log.last_time))
}

fn vanishing(writer: &FindingWriter, masters: &[&Process]) -> Option<Finding> {
    let pattern = "unknown.master-vanished";
    let name = writer.application.name_of(crate::verdict::Role::Master);
    let mut hosts: Vec<_> = masters.iter().filter_map(|master| master.host()).collect();
    hosts.sort();
    hosts.dedup();
    let text =
        "See whether its machine went down then, and what the ResourceManager logged about the attempt.";
    Some(Finding {
        evidence: vec![last_line(masters.first()?)?],
        title: format!(
            "The {name} vanished in attempt {}",
            list(masters.iter().map(|master| attempt(master)))
        ),
        explanation: "Its log just stops, and YARN began another attempt. Its machine went down or was \
                      cut off, or the process was killed with signal 9."
            .into(),
        fingerprint: fingerprint::hash(&[pattern.into()]),
        fixes: vec![Fix::plain(text)],
        owner: Some(Owner::Platform),
        retryable: Some(true),
        hosts,
        ruled_out: Some(Rejection::EarlierAttempt.text().into()),
        count: masters.len() as u64,
        container_count: masters.len(),
        ..blank(pattern, Category::Node)
    })
}
