//! Chooses the chart's *marks*. A mark is a numbered dot for one event, and links to the row of the page that
//! describes the event.

use super::axis::seconds;
use crate::Verdict;
use crate::message::{Text, message};
use crate::render::verdict::outline::{Outline, Row, Topic};
use crate::verdict::{Entry, EntryKind, Evidence, Finding};

/// The kind of event, which decides a mark's colour. The most serious comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MarkKind {
    Cause,
    Problem,
    Restarts,
    Consequence,
    /// An event that would be a consequence if the cause were known.
    Symptom,
    Attempt,
}

#[derive(Clone)]
pub(super) struct Mark<'v> {
    pub kind: MarkKind,
    /// The text in the dot: `!` for the cause, or else the mark's number.
    pub label: String,
    pub text: &'v str,
    /// The id of the element that the mark links to.
    pub target: String,
    pub evidence: Option<&'v Evidence>,
    pub time: Option<f64>,
    /// For a restart loop, the time of the last restart.
    pub until: Option<f64>,
}

pub(super) struct Marks<'v> {
    pub all: Vec<Mark<'v>>,
    /// For each of the outline's sections, each row's index in `all`.
    by_row: Vec<(Topic, Vec<Option<usize>>)>,
}

impl MarkKind {
    /// Returns the kind's CSS class.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cause => "cause",
            Self::Problem => "problem",
            Self::Restarts => "restarts",
            Self::Consequence => "consequence",
            Self::Symptom => "symptom",
            Self::Attempt => "attempt",
        }
    }

    /// Returns what the chart's legend calls this kind.
    pub fn legend(self) -> Text {
        match self {
            Self::Cause => message!(chart_cause),
            Self::Problem => message!(chart_problem),
            Self::Restarts => message!(chart_restarts),
            Self::Consequence => message!(chart_consequence),
            Self::Symptom => message!(chart_symptom),
            Self::Attempt => message!(chart_attempt),
        }
    }

    fn from_entry(entry: &Entry) -> Self {
        match entry.kind {
            EntryKind::Cause => Self::Cause,
            EntryKind::Problem => Self::Problem,
            EntryKind::Restarts => Self::Restarts,
            EntryKind::Consequence | EntryKind::JobFailed => Self::Consequence,
            EntryKind::AttemptStarted | EntryKind::AttemptEnded => Self::Attempt,
        }
    }
}

impl<'v> Mark<'v> {
    fn from_entry(entry: &'v Entry, target: String) -> Self {
        let time = seconds(entry.time.as_deref());
        let lasted = entry.period_seconds.map(|period| period * entry.count.saturating_sub(1) as f64);
        Self {
            kind: MarkKind::from_entry(entry),
            label: "!".into(),
            text: &entry.text,
            target,
            evidence: entry.evidence.as_ref(),
            time,
            until: time.zip(lasted.filter(|&lasted| lasted > 0.0)).map(|(time, lasted)| time + lasted),
        }
    }

    fn from_finding(kind: MarkKind, finding: &'v Finding, target: String) -> Self {
        let evidence = finding.evidence.first();
        let time = seconds(evidence.and_then(|best| best.time.as_deref()));
        Self { kind, label: "!".into(), text: &finding.title, target, evidence, time, until: None }
    }
}

impl<'v> Marks<'v> {
    /// Makes the marks for one application. `sheet` is the prefix of the ids of its elements.
    pub fn new(sheet: &str, verdict: &'v Verdict, outline: &Outline<'v>) -> Self {
        let rows = |topic| {
            let sections = outline.sections.iter().filter(move |section| section.topic == topic);
            sections.flat_map(|section| &section.rows).enumerate()
        };
        let mut marks = Self { all: Vec::new(), by_row: Vec::new() };
        let evidence = format!("{sheet}-evidence");
        if let Some(cause) = &verdict.root_cause {
            let quoted = Mark::from_finding(MarkKind::Cause, cause, evidence.clone());
            let onset = verdict.timeline.iter().find(|entry| entry.kind == EntryKind::Cause);
            marks.all.extend(onset.map(|onset| Mark::from_entry(onset, evidence.clone())));
            // The cause may have first appeared in a container other than the one that is quoted.
            marks.all.push(quoted);
            marks.all.dedup_by_key(|mark| mark.evidence.map(|line| (&line.container, &line.input)));
        }

        let has_cause = !marks.all.is_empty();
        let answer_line = verdict
            .root_cause
            .as_ref()
            .or(verdict.consequences.first())
            .and_then(|finding| finding.evidence.first());
        let mut entry_marks = Vec::new();
        for (nth, Row { entry, .. }) in rows(Topic::Timeline) {
            entry_marks.push(entry.and_then(|entry| match entry.kind {
                EntryKind::Cause if has_cause => Some(0),
                // An entry without evidence has no lane. The start of an attempt shows as the start of its
                // master's bar.
                _ if entry.evidence.is_none() => None,
                _ if entry.evidence.as_ref() == answer_line => {
                    Some(marks.add(Mark::from_entry(entry, evidence.clone())))
                }
                _ => Some(marks.add(Mark::from_entry(entry, row_id(sheet, Topic::Timeline, nth)))),
            }));
        }
        let marked_entries: Vec<_> =
            rows(Topic::Timeline).map(|(_, row)| row.entry).zip(entry_marks.clone()).collect();
        marks.by_row.push((Topic::Timeline, entry_marks));

        // If a finding has a row of its own, the mark of its timeline entry links to that row.
        for (topic, kind) in [
            (Topic::Symptoms, MarkKind::Consequence),
            (Topic::Problems, MarkKind::Problem),
            (Topic::RuledOut, MarkKind::Problem),
        ] {
            let mut finding_marks = Vec::new();
            for (nth, Row { finding, .. }) in rows(topic) {
                let target = row_id(sheet, topic, nth);
                finding_marks.push(finding.and_then(|finding| {
                    // A verdict that an early release stored has no timeline.
                    if verdict.timeline.is_empty() {
                        return Some(marks.add(Mark::from_finding(kind, finding, target)));
                    }
                    let index = marked_entries
                        .iter()
                        .find(|(entry, _)| entry.is_some_and(|entry| is_about(entry, finding)))?
                        .1?;
                    marks.all[index].target = target;
                    Some(index)
                }));
            }
            marks.by_row.push((topic, finding_marks));
        }
        for mark in marks.all.iter_mut().filter(|mark| !has_cause && mark.kind == MarkKind::Consequence) {
            mark.kind = MarkKind::Symptom;
        }
        marks
    }

    fn add(&mut self, mark: Mark<'v>) -> usize {
        let causes = self.all.iter().take_while(|mark| mark.label == "!").count();
        self.all.push(Mark { label: (self.all.len() + 1 - causes).to_string(), ..mark });
        self.all.len() - 1
    }

    pub fn for_row(&self, topic: Topic, nth: usize) -> Option<&Mark<'v>> {
        let (_, rows) = self.by_row.iter().find(|(other, _)| *other == topic)?;
        self.all.get((*rows.get(nth)?)?)
    }
}

pub(super) fn row_id(sheet: &str, topic: Topic, nth: usize) -> String {
    format!("{sheet}-row{}-{nth}", topic as u8)
}

/// Whether the timeline entry is about this finding.
fn is_about(entry: &Entry, finding: &Finding) -> bool {
    match entry.kind {
        EntryKind::Cause => false,
        EntryKind::Problem | EntryKind::Consequence => {
            entry.fingerprint.as_ref() == Some(&finding.fingerprint)
        }
        _ => entry.evidence.as_ref() == finding.evidence.first(),
    }
}
