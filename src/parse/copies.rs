//! Removes a log that is in the input twice, as in a bundle that has both a `yarn logs` dump and the files
//! that it was printed from.

use std::collections::{HashMap, HashSet};

use super::digest::LogDigest;

/// Among logs with the same name, removes each one whose events are all in the longest. A log with other
/// events is kept, because it is another part of the same log, such as its head beside its tail.
pub(super) fn remove(logs: &mut Vec<LogDigest>) {
    let mut longest: HashMap<_, _> =
        logs.iter().filter(|log| log.section.copy > 0).map(|log| (log.section.name_key(), None)).collect();
    if longest.is_empty() {
        return;
    }
    for log in logs.iter() {
        if let Some(best) = longest.get_mut(&log.section.name_key())
            && best.is_none_or(|best: &LogDigest| best.bytes < log.bytes)
        {
            *best = Some(log);
        }
    }
    let known: HashMap<_, _> = longest
        .into_iter()
        .filter_map(|(name, log)| Some((name, (log?.section.copy, headlines(log?).collect::<HashSet<_>>()))))
        .collect();
    let is_needed = |log: &LogDigest| {
        known.get(&log.section.name_key()).is_none_or(|(copy, known)| {
            *copy == log.section.copy || headlines(log).any(|headline| !known.contains(headline))
        })
    };
    let mut kept = logs.iter().map(is_needed).collect::<Vec<_>>().into_iter();
    logs.retain(|_| kept.next().unwrap_or(true));
}

fn headlines(log: &LogDigest) -> impl Iterator<Item = &[u8]> {
    log.groups.iter().map(|group| group.first.headline.raw_statement())
}
