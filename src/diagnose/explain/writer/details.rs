//! Chooses a finding's *details*, which are sentences that other log lines support. Examples are the
//! container's sizes, checkpoints that grew, and long pauses.

use std::collections::BTreeMap;

use super::affected::AffectedProcess;
use crate::diagnose::collect::{PatternMatch, Process, ProcessEvent};
use crate::diagnose::decide::LONG_BEFORE;
use crate::diagnose::explain::evidence;
use crate::message::{Argument, times};
use crate::pattern::template::{self, Arguments};
use crate::pattern::{self, Fact, PROCESS_PREFIX};
use crate::text::words::word;
use crate::verdict::{Detail, Finding, Role};

/// One of a pattern's details, with the event and the process that support it.
struct DetailMatch<'p, 'a> {
    detail: &'a pattern::Detail,
    matched: PatternMatch<'a>,
    process: &'p Process<'a>,
    event: &'p ProcessEvent<'a>,
    count: u64,
    /// The measured capture in the event's first and last occurrence.
    amounts: Vec<f64>,
}

/// Returns each detail that supports the finding. If several processes support a detail, one that measures or
/// counts comes from the process with the largest amount, and any other preferably from the affected process.
pub(super) fn select(finding: &Finding, affected: &AffectedProcess, argument_for: Arguments) -> Vec<Detail> {
    let (application, fault) = (affected.application, affected.shown.event);
    let category = word(finding.category);
    let applies = |detail: &pattern::Detail, process: &Process| {
        let by_category = affected.shown.classification.is_fault() && detail.supports.contains(&category);
        (by_category || detail.supports.contains(&finding.pattern))
            && detail.engine.is_none_or(|engine| Some(engine) == application.engine)
            && detail.role.is_none_or(|role| Some(role) == affected.role && Some(role) == process.role)
    };
    let is_affected = |process: &Process| affected.process.is_some_and(|other| std::ptr::eq(other, process));
    // One worker's pauses say nothing about another's silence.
    let is_other_worker = |process: &Process| {
        let is_worker = |role| role == Some(Role::Worker);
        is_worker(process.role)
            && is_worker(affected.role)
            && affected.container.is_some()
            && !is_affected(process)
    };
    let job = fault.value(Fact::Job);
    let mut best: BTreeMap<_, DetailMatch> = BTreeMap::new();
    for (process, event) in application.events_with_details() {
        for &matched in &event.matches {
            let details = matched.pattern.details.iter().enumerate();
            for (index, detail) in details.filter(|(_, detail)| applies(detail, process)) {
                let is_measured = detail.measure.is_some() || detail.times > 0;
                let is_stale = detail.grows == 0.0 && !event.is_within(LONG_BEFORE, fault.time());
                let is_other_job =
                    matched.value(Fact::Job).zip(job.as_ref()).is_some_and(|(id, job)| id != *job);
                if is_other_job || (is_measured && (is_stale || is_other_worker(process))) {
                    continue;
                }
                let detail_match = DetailMatch::new(detail, matched, process, event);
                let rank = |detail_match: &DetailMatch| {
                    (!is_measured && is_affected(detail_match.process), detail_match.most())
                };
                let key = (matched.found.pattern, index);
                if detail_match.holds()
                    && best.get(&key).is_none_or(|known| rank(&detail_match) > rank(known))
                {
                    best.insert(key, detail_match);
                }
            }
        }
    }
    best.values().filter_map(|detail_match| detail_match.write(affected, argument_for)).collect()
}

impl<'p, 'a> DetailMatch<'p, 'a> {
    fn new(
        detail: &'a pattern::Detail,
        matched: PatternMatch<'a>,
        process: &'p Process<'a>,
        event: &'p ProcessEvent<'a>,
    ) -> Self {
        let group = event.group;
        let occurrences = [&group.first, group.last()].into_iter().take(group.count.min(2) as usize);
        let matches = occurrences
            .flat_map(|occurrence| &occurrence.matches)
            .filter(|found| found.pattern == matched.found.pattern);
        let amounts =
            matches.clone().filter_map(|found| template::amount(&found.capture(detail.measure.as_ref()?)?));
        let count = group.count.max(matches.count() as u64);
        Self { detail, matched, process, event, count, amounts: amounts.collect() }
    }

    fn most(&self) -> f64 {
        self.amounts.iter().copied().fold(0.0, f64::max)
    }

    /// Whether the event meets the detail's thresholds for its count, its amount and its growth.
    fn holds(&self) -> bool {
        let ends = self.amounts.first().zip(self.amounts.last());
        self.count >= self.detail.times
            && self.most() >= self.detail.least
            && ends.is_none_or(|(first, last)| *last >= first * self.detail.grows)
    }

    fn write(&self, affected: &AffectedProcess, argument_for: Arguments) -> Option<Detail> {
        let amount_argument = |amount: &f64| Argument::Size(amount.to_string());
        let detail_argument = |name: &str| {
            let typed = |value| template::typed(name, value);
            match Fact::from_name(name) {
                Some(Fact::First) => self.amounts.first().map(amount_argument),
                Some(Fact::Last) => self.amounts.last().map(amount_argument),
                Some(Fact::Most) => Some(amount_argument(&self.most())),
                Some(Fact::Times) => Some(times(self.count).into()),
                Some(Fact::Process) => {
                    self.process.role.map(|role| Argument::Code(affected.application.name_of(role).into()))
                }
                _ if name.starts_with(PROCESS_PREFIX) => self.process.fact_named(name).map(typed),
                _ => self.matched.value_named(name).map(typed).or_else(|| argument_for(name)),
            }
        };
        let amount =
            |matched: &PatternMatch| template::amount(&matched.value_named(self.detail.measure.as_ref()?)?);
        let mut same =
            self.event.matches.iter().filter(|matched| matched.found.pattern == self.matched.found.pattern);
        let shown = same.find(|matched| amount(matched) == Some(self.most())).unwrap_or(&self.matched);
        Some(Detail {
            text: self.matched.pattern.text(&self.detail.text, &detail_argument)?,
            evidence: Some(evidence::line_of(
                self.event.log,
                &shown.found.excerpt,
                self.event.occurrence.time,
            )),
        })
    }
}
