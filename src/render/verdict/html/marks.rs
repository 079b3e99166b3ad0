//! The events that the chart shows, and the rows of the page that they lead to.

use super::axis::seconds;
use crate::Verdict;
use crate::message::{Text, message};
use crate::render::verdict::outline::{Outline, Row, Topic};
use crate::verdict::{Entry, EntryKind, Evidence, Finding};

/// What a mark's colour says, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Cause,
    Problem,
    Restarts,
    Consequence,
    /// What would be a consequence if the cause were known.
    Symptom,
    Attempt,
}

#[derive(Clone)]
pub(super) struct Mark<'v> {
    pub kind: Kind,
    /// What it shows: `!` for the cause, or else its number.
    pub sign: String,
    pub text: &'v str,
    /// The id of the element that it leads to.
    pub target: String,
    pub evidence: Option<&'v Evidence>,
    pub time: Option<f64>,
    /// When a restart loop came round for the last time.
    pub until: Option<f64>,
}

pub(super) struct Marks<'v> {
    pub all: Vec<Mark<'v>>,
    /// For each of the outline's sections, each row's index in `all`.
    of_rows: Vec<(Topic, Vec<Option<usize>>)>,
}

impl Kind {
    /// Its class, and its name in the legend.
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

    /// What the chart's legend calls it.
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

    fn of(entry: &Entry) -> Self {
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
    fn of_entry(entry: &'v Entry, target: String) -> Self {
        let time = seconds(entry.time.as_deref());
        let lasted = entry.period_seconds.map(|period| period * entry.count.saturating_sub(1) as f64);
        Self {
            kind: Kind::of(entry),
            sign: "!".into(),
            text: &entry.text,
            target,
            evidence: entry.evidence.as_ref(),
            time,
            until: time.zip(lasted.filter(|&lasted| lasted > 0.0)).map(|(time, lasted)| time + lasted),
        }
    }

    fn of_finding(kind: Kind, finding: &'v Finding, target: String) -> Self {
        let evidence = finding.evidence.first();
        let time = seconds(evidence.and_then(|best| best.time.as_deref()));
        Self { kind, sign: "!".into(), text: &finding.title, target, evidence, time, until: None }
    }
}

impl<'v> Marks<'v> {
    pub fn of(sheet: &str, verdict: &'v Verdict, outline: &Outline<'v>) -> Self {
        let rows = |topic| {
            let sections = outline.sections.iter().filter(move |section| section.topic == topic);
            sections.flat_map(|section| &section.rows).enumerate()
        };
        let mut marks = Self { all: Vec::new(), of_rows: Vec::new() };
        let evidence = format!("{sheet}-evidence");
        if let Some(cause) = &verdict.root_cause {
            let quoted = Mark::of_finding(Kind::Cause, cause, evidence.clone());
            let onset = verdict.timeline.iter().find(|entry| entry.kind == EntryKind::Cause);
            marks.all.extend(onset.map(|onset| Mark::of_entry(onset, evidence.clone())));
            // It may have appeared first in another container than the one that is quoted.
            marks.all.push(quoted);
            marks.all.dedup_by_key(|mark| mark.evidence.map(|line| (&line.container, &line.input)));
        }

        let has_cause = !marks.all.is_empty();
        let answered =
            verdict.root_cause.as_ref().or(verdict.consequences.first()).and_then(|own| own.evidence.first());
        let mut of_entries = Vec::new();
        for (nth, Row { entry, .. }) in rows(Topic::Timeline) {
            of_entries.push(entry.and_then(|entry| match entry.kind {
                EntryKind::Cause if has_cause => Some(0),
                // Without a line it has no lane. An attempt's start shows as that of its master.
                _ if entry.evidence.is_none() => None,
                _ if entry.evidence.as_ref() == answered => {
                    Some(marks.add(Mark::of_entry(entry, evidence.clone())))
                }
                _ => Some(marks.add(Mark::of_entry(entry, row_id(sheet, Topic::Timeline, nth)))),
            }));
        }
        let told: Vec<_> = rows(Topic::Timeline).map(|(_, row)| row.entry).zip(of_entries.clone()).collect();
        marks.of_rows.push((Topic::Timeline, of_entries));

        // A finding that has a row of its own is what its entry leads to.
        for (topic, kind) in [
            (Topic::Symptoms, Kind::Consequence),
            (Topic::Problems, Kind::Problem),
            (Topic::RuledOut, Kind::Problem),
        ] {
            let mut of_findings = Vec::new();
            for (nth, Row { finding, .. }) in rows(topic) {
                let target = row_id(sheet, topic, nth);
                of_findings.push(finding.and_then(|finding| {
                    // A stored verdict may be older than timelines.
                    if verdict.timeline.is_empty() {
                        return Some(marks.add(Mark::of_finding(kind, finding, target)));
                    }
                    let index =
                        told.iter().find(|(entry, _)| entry.is_some_and(|own| tells(own, finding)))?.1?;
                    marks.all[index].target = target;
                    Some(index)
                }));
            }
            marks.of_rows.push((topic, of_findings));
        }
        for mark in marks.all.iter_mut().filter(|mark| !has_cause && mark.kind == Kind::Consequence) {
            mark.kind = Kind::Symptom;
        }
        marks
    }

    fn add(&mut self, mark: Mark<'v>) -> usize {
        let causes = self.all.iter().take_while(|mark| mark.sign == "!").count();
        self.all.push(Mark { sign: (self.all.len() + 1 - causes).to_string(), ..mark });
        self.all.len() - 1
    }

    pub fn of_row(&self, topic: Topic, nth: usize) -> Option<&Mark<'v>> {
        let (_, rows) = self.of_rows.iter().find(|(own, _)| *own == topic)?;
        self.all.get((*rows.get(nth)?)?)
    }
}

pub(super) fn row_id(sheet: &str, topic: Topic, nth: usize) -> String {
    format!("{sheet}-row{}-{nth}", topic as u8)
}

fn tells(entry: &Entry, finding: &Finding) -> bool {
    match entry.kind {
        EntryKind::Cause => false,
        EntryKind::Problem | EntryKind::Consequence => {
            entry.fingerprint.as_ref() == Some(&finding.fingerprint)
        }
        _ => entry.evidence.as_ref() == finding.evidence.first(),
    }
}
