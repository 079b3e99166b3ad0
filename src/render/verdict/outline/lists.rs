//! Builds the sections below the answer: the timeline, the other findings, the harmless ones and the
//! containers.

use super::{OutlineWriter, Row, Section, Topic, place};
use crate::message::{Argument, Text, list, message, times};
use crate::text::words::size;
use crate::verdict::{Container, Entry, EntryKind, Evidence, Finding};

impl<'v> OutlineWriter<'v, '_> {
    pub(super) fn sections(&self) -> Vec<Section<'v>> {
        let verdict = self.verdict;
        let symptoms = match &verdict.root_cause {
            // The first symptom is already part of the answer.
            None => Some(self.findings(Topic::Symptoms, message!(heading_symptoms), &verdict.consequences))
                .filter(|_| verdict.consequences.len() > 1),
            // A verdict that an early release stored has no timeline to show its consequences in.
            Some(_) if verdict.timeline.is_empty() => {
                Some(self.findings(Topic::Symptoms, message!(heading_consequences), &verdict.consequences))
            }
            Some(_) => None,
        };
        // A problem is listed as "not the cause" only if the logs give a reason.
        let is_ruled_out = |problem: &&Finding| verdict.root_cause.is_some() && problem.ruled_out.is_some();
        let (ruled_out, open): (Vec<_>, Vec<_>) = verdict.other_problems.iter().partition(is_ruled_out);
        let others = if verdict.root_cause.is_some() {
            message!(heading_other_problems)
        } else {
            message!(heading_problems_without_cause)
        };
        let sections = [
            verdict.history.as_ref().map(|history| self.history(history)),
            verdict.baseline.as_ref().map(|baseline| self.comparison(baseline)),
            Some(self.slowdowns()),
            symptoms,
            Some(self.timeline()),
            Some(self.findings(Topic::Problems, others, open)),
            Some(self.findings(Topic::RuledOut, message!(heading_ruled_out), ruled_out)),
            (!self.is_brief())
                .then(|| self.findings(Topic::Harmless, message!(heading_harmless), &verdict.harmless)),
            (!self.is_brief()).then(|| self.container_list()),
        ];
        let reasoning = verdict.reasoning.iter().flat_map(|reasoning| self.reasoning(reasoning));
        sections.into_iter().flatten().chain(reasoning).filter(|section| !section.rows.is_empty()).collect()
    }

    pub(super) fn section(&self, topic: Topic, title: Text, rows: Vec<Row<'v>>) -> Section<'v> {
        Section { topic, title: self.say(title), earlier: None, rows, more: None }
    }

    pub(super) fn row(&self, text: &str, mut notes: Vec<String>, evidence: &'v [Evidence]) -> Row<'v> {
        notes.extend(evidence.first().map(|best| self.short_place(best)));
        Row {
            text: text.into(),
            notes: notes.join(&self.verdict.language.comma()),
            quote: (!self.is_brief()).then(|| self.quote(evidence)).flatten(),
            ..Row::default()
        }
    }

    /// Builds the timeline. The brief form leaves out entries that another section lists. The cause is left
    /// out if nothing came before it.
    fn timeline(&self) -> Section<'v> {
        let (verdict, is_brief) = (self.verdict, self.is_brief());
        let is_shown = |entry: &&Entry| match entry.kind {
            EntryKind::AttemptStarted | EntryKind::Problem => !is_brief,
            EntryKind::Consequence => !is_brief || verdict.root_cause.is_some(),
            EntryKind::AttemptEnded => {
                !is_brief || !verdict.other_problems.iter().any(|problem| shares_line(entry, problem))
            }
            _ => true,
        };
        let mut entries: Vec<_> = verdict.timeline.iter().filter(is_shown).collect();
        // An attempt that logged no time still ended before the last one did.
        if entries.iter().all(|entry| entry.kind != EntryKind::AttemptEnded || entry.time.is_none()) {
            let is_ended = |entry: &&Entry| entry.kind == EntryKind::AttemptEnded;
            let after_cause =
                entries.iter().position(|entry| entry.kind == EntryKind::Cause && entry.time.is_some());
            entries[after_cause.map_or(0, |at| at + 1)..].sort_by_key(|entry| !is_ended(entry));
        }
        let cause = entries.iter().position(|entry| entry.kind == EntryKind::Cause);
        // A cause without a time, as in YARN's status, has no place in the order.
        let follows = cause.filter(|&at| at == 0 || entries[at].time.is_none()).map(|at| entries.remove(at));
        let has_only_consequences = entries.iter().all(|entry| entry.kind == EntryKind::Consequence);
        let follows_cause = follows.is_some_and(|cause| cause.time.is_some() || has_only_consequences);
        let row = |entry: &&'v Entry| {
            let shows_place = !is_brief || entry.kind == EntryKind::JobFailed;
            let evidence = if shows_place { entry.evidence.as_slice() } else { &[] };
            let mut row = self.row(&entry.text, Vec::new(), evidence);
            if entry.kind == EntryKind::Cause {
                row.text = self.say(message!(cause_first_appeared));
            }
            let listed = verdict.consequences.iter().filter(|_| verdict.root_cause.is_none());
            if verdict
                .root_cause
                .iter()
                .chain(&verdict.other_problems)
                .chain(listed)
                .any(|finding| shares_line(entry, finding))
            {
                row.quote = None;
            }
            // The timeline is the only place that shows a consequence or a failed job's cause.
            let job_causes = verdict.failed_jobs.iter().filter_map(|job| job.cause.as_ref());
            let mut unlisted =
                job_causes.chain(verdict.consequences.iter().filter(|_| verdict.root_cause.is_some()));
            let is_root = |finding: &Finding| {
                verdict.root_cause.as_ref().is_some_and(|cause| cause.fingerprint == finding.fingerprint)
            };
            let shown = unlisted.find(|finding| entry.fingerprint.as_ref() == Some(&finding.fingerprint));
            if let Some(finding) = shown.filter(|finding| !is_root(finding)) {
                row = self.with_note(row, finding);
            }
            (entry.time.as_deref(), Row { entry: Some(entry), ..row })
        };
        // The end of a long timeline matters most.
        let earlier = entries.len().saturating_sub(self.limit.saturating_mul(2));
        let rows = with_times(entries[earlier..].iter().map(row).collect());
        Section {
            earlier: (earlier > 0).then(|| self.say(message!(earlier_rows, count = earlier))),
            ..self.section(
                Topic::Timeline,
                if follows_cause { message!(heading_consequences) } else { message!(heading_timeline) },
                rows,
            )
        }
    }

    /// Builds a section of findings. The brief form leaves out those that the timeline already shows as a
    /// failed job or as restarts.
    fn findings(
        &self,
        topic: Topic,
        title: Text,
        findings: impl IntoIterator<Item = &'v Finding>,
    ) -> Section<'v> {
        let is_in_timeline = |finding: &Finding| {
            let same = |entry: &Entry| entry.fingerprint.as_ref() == Some(&finding.fingerprint);
            self.verdict.timeline.iter().any(|entry| match entry.kind {
                EntryKind::JobFailed => same(entry) || shares_line(entry, finding),
                EntryKind::Restarts => shares_line(entry, finding),
                _ => false,
            })
        };
        let findings: Vec<_> =
            findings.into_iter().filter(|finding| !(self.is_brief() && is_in_timeline(finding))).collect();
        let row = |finding: &&'v Finding| {
            let unnamed: Vec<_> = finding
                .hosts
                .iter()
                .filter(|host| !finding.title.contains(*host))
                .cloned()
                .map(Argument::Host)
                .collect();
            let hosts = (!unnamed.is_empty()).then(|| self.say(message!(on_hosts, hosts = list(unnamed))));
            let notes = hosts.into_iter().chain(self.how_often(&finding.title, finding.count));
            let notes = self.usual_noise(finding).into_iter().chain(notes);
            let mut row = self.row(&finding.title, notes.collect(), &finding.evidence);
            if !self.is_brief() {
                row.explanation = Some(&finding.explanation);
                row.fixes = self.fixes(finding);
            }
            (
                finding.evidence.first().and_then(|best| best.time.as_deref()),
                Row { finding: Some(finding), ..self.with_note(row, finding) },
            )
        };
        let rows = with_times(findings.iter().take(self.limit).map(row).collect());
        Section { more: self.more(findings.len(), self.limit), ..self.section(topic, title, rows) }
    }

    /// Returns one sentence that names the most alarming of the harmless findings.
    pub(super) fn harmless_sentence(&self) -> Option<String> {
        let harmless = &self.verdict.harmless;
        let with = |word| {
            harmless.iter().find(|finding| finding.evidence.iter().any(|line| line.text.contains(word)))
        };
        let alarming = ["Exception", "ERROR", "SIGNAL", "WARN"].into_iter().find_map(with);
        let shown = self.say(message!(label_harmless)) + &alarming.or(harmless.first())?.title;
        let parts: Vec<_> = [shown].into_iter().chain(self.more(harmless.len(), 1)).collect();
        Some(parts.join(&self.verdict.language.comma()))
    }

    fn container_list(&self) -> Section<'v> {
        let row = |container: &Container| {
            let logs = container.logs.iter().filter(|log| log.bytes > 0).map(|log| match &log.log_type {
                Some(name) => format!("{name} {}", size(log.bytes)),
                None => size(log.bytes),
            });
            Row {
                text: self.describe_container(container).join(" "),
                notes: logs.collect::<Vec<_>>().join(", "),
                ..Row::default()
            }
        };
        let named = self.verdict.containers.iter().filter(|container| container.container.is_some());
        self.section(Topic::Containers, message!(heading_containers), named.map(row).collect())
    }

    /// Returns the count in words, unless it is one or the title already has it.
    pub(super) fn how_often(&self, title: &str, count: u64) -> Option<String> {
        Some(self.say(times(count))).filter(|times| count > 1 && !title.contains(times))
    }
}

/// Gives each row its time as its lead. The date is included if the rows span several days.
fn with_times<'v>(rows: Vec<(Option<&str>, Row<'v>)>) -> Vec<Row<'v>> {
    let days: Vec<_> = rows.iter().filter_map(|(time, _)| (*time)?.get(..10)).collect();
    let part = if days.iter().all(|day| *day == days[0]) { 11..19 } else { 5..19 };
    let blank = if days.is_empty() { "" } else { "-" };
    let lead =
        |time: Option<&str>| time.and_then(|time| time.get(part.clone())).unwrap_or(blank).replace('T', " ");
    rows.into_iter().map(|(time, row)| Row { lead: lead(time), ..row }).collect()
}

/// Whether the entry's evidence is the finding's best line.
fn shares_line(entry: &Entry, finding: &Finding) -> bool {
    entry
        .evidence
        .as_ref()
        .zip(finding.evidence.first())
        .is_some_and(|(line, best)| place::is_same_line(line, best))
}
