//! Lets go of a log that is there twice, as in a bundle with a dump and the files that it was printed from.

use std::collections::{HashMap, HashSet};

use super::digest::LogDigest;

/// Removes each log whose events are all in the longest of its name. One with other events is another
/// part of it, such as the head beside the tail.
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
        .filter_map(|(name, log)| Some((name, (log?.section.copy, statements(log?).collect::<HashSet<_>>()))))
        .collect();
    let adds = |log: &LogDigest| {
        known.get(&log.section.name_key()).is_none_or(|(copy, known)| {
            *copy == log.section.copy || statements(log).any(|statement| !known.contains(statement))
        })
    };
    let mut kept = logs.iter().map(adds).collect::<Vec<_>>().into_iter();
    logs.retain(|_| kept.next().unwrap_or(true));
}

fn statements(log: &LogDigest) -> impl Iterator<Item = &[u8]> {
    log.seen.iter().map(|seen| seen.first.headline.raw_statement())
}
