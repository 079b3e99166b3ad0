//! What stands below the cause: the timeline, the other findings and the noise.

use super::place::{place_of, short_place};
use super::{FAINT, Sheet};
use crate::text::words::{list, times};
use crate::verdict::{Entry, EntryKind, Finding};

impl Sheet<'_> {
    /// The short form leaves out what has a list of its own, and a cause that nothing precedes.
    pub(super) fn timeline(&mut self, verbose: bool) {
        let has_cause = self.verdict.root_cause.is_some();
        let is_shown = |entry: &&Entry| match entry.kind {
            EntryKind::AttemptStarted | EntryKind::Problem => verbose,
            EntryKind::Consequence => verbose || has_cause,
            EntryKind::AttemptEnded => {
                verbose || !self.verdict.other_problems.iter().any(|problem| shares_line(entry, problem))
            }
            _ => true,
        };
        let mut entries: Vec<_> = self.verdict.timeline.iter().filter(is_shown).collect();
        let cause = entries.iter().position(|entry| entry.kind == EntryKind::Cause);
        // A cause without a time, as in YARN's status, has no place in the order.
        let follows = cause.filter(|&at| at == 0 || entries[at].time.is_none()).map(|at| entries.remove(at));
        if entries.is_empty() {
            return;
        }
        let is_plain = entries.iter().all(|entry| entry.kind == EntryKind::Consequence);
        self.section(if follows.is_some_and(|cause| cause.time.is_some() || is_plain) {
            "What followed"
        } else {
            "Timeline"
        });
        let row = |entry: &&Entry| {
            let place = entry.evidence.as_ref().filter(|_| verbose || entry.kind == EntryKind::JobFailed);
            let text = if entry.kind == EntryKind::Cause { "The cause first appeared" } else { &entry.text };
            (entry.time.clone(), noted(text, place.map(short_place)))
        };
        // The end of a long story matters most.
        let earlier = entries.len().saturating_sub(self.limit.saturating_mul(2));
        if earlier > 0 {
            self.page.line(FAINT, &format!("  {earlier} earlier (-v lists them)"));
        }
        self.timed_rows(entries[earlier..].iter().map(row).collect());
    }

    /// Rows with their times, and with their dates if these differ.
    fn timed_rows(&mut self, rows: Vec<(Option<String>, String)>) {
        let times = || rows.iter().filter_map(|(time, _)| time.as_deref());
        let is_one_day =
            times().all(|time| time.get(..10) == times().next().and_then(|first| first.get(..10)));
        let blank = if times().next().is_some() { "" } else { "-" };
        let shown =
            |time: &str| time.get(if is_one_day { 11..19 } else { 5..19 }).map(|time| time.replace('T', " "));
        let row = |(time, text): &(Option<String>, String)| {
            vec![time.as_deref().and_then(shown).unwrap_or(blank.into()), text.clone()]
        };
        self.page.table("  ", &[], rows.iter().map(row).collect());
    }

    /// Those of the findings that the timeline doesn't tell in words of its own.
    pub(super) fn findings(&mut self, title: &str, findings: &[Finding]) {
        let timeline = &self.verdict.timeline;
        let is_told = |finding: &&Finding| {
            let same = |entry: &Entry| entry.fingerprint.as_ref() == Some(&finding.fingerprint);
            timeline.iter().any(|entry| match entry.kind {
                EntryKind::JobFailed => same(entry) || shares_line(entry, finding),
                EntryKind::Restarts => shares_line(entry, finding),
                _ => false,
            })
        };
        let findings: Vec<_> = findings.iter().filter(|finding| !is_told(finding)).collect();
        if findings.is_empty() {
            return;
        }
        self.section(title);
        let row = |finding: &&Finding| {
            let best = finding.evidence.first();
            let count = how_often(&finding.title, finding.count);
            let unnamed: Vec<_> =
                finding.hosts.iter().filter(|host| !finding.title.contains(*host)).collect();
            let hosts = (!unnamed.is_empty()).then(|| format!("on {}", list(unnamed)));
            let notes = [hosts, count, best.map(short_place)].into_iter().flatten();
            (best.and_then(|line| line.time.clone()), noted(&finding.title, notes))
        };
        self.timed_rows(findings.iter().take(self.limit).map(row).collect());
        self.more(findings.len());
    }

    /// One line that names the most alarming noise.
    pub(super) fn harmless(&mut self) {
        let harmless = &self.verdict.harmless;
        let with = |word| {
            harmless.iter().find(|finding| finding.evidence.iter().any(|line| line.text.contains(word)))
        };
        let alarming = ["Exception", "ERROR", "SIGNAL", "WARN"].into_iter().find_map(with);
        let Some(shown) = alarming.or(harmless.first()) else { return };
        let more = if harmless.len() > 1 {
            format!(", and {} more (-v lists them)", harmless.len() - 1)
        } else {
            String::new()
        };
        self.page.blank();
        self.page.wrapped(FAINT, "Harmless here: ", "  ", &format!("{}{more}", shown.title));
    }
}

/// The count in words, unless it is one or the title has it.
pub(super) fn how_often(title: &str, count: u64) -> Option<String> {
    Some(times(count)).filter(|times| count > 1 && !title.contains(times))
}

pub(super) fn noted(text: &str, notes: impl IntoIterator<Item = String>) -> String {
    let notes = notes.into_iter().collect::<Vec<_>>().join(", ");
    if notes.is_empty() { text.to_owned() } else { format!("{text} ({notes})") }
}

fn shares_line(entry: &Entry, finding: &Finding) -> bool {
    entry
        .evidence
        .as_ref()
        .zip(finding.evidence.first())
        .is_some_and(|(own, other)| place_of(own) == place_of(other))
}
