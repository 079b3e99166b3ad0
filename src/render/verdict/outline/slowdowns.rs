//! Builds the rows that are about time: the line below the heading, what the job was stuck in, and its slowdowns.

use super::{OutlineWriter, Quote, Row, Section, Topic};
use crate::message::{Argument, message};
use crate::text::words::milliseconds;
use crate::verdict::{Finding, TimeComparison};

/// A wait for resources is mentioned below the heading from this length on.
const LONG_WAIT_MS: u64 = 40_000;

fn length(time: u64) -> Argument {
    Argument::Size(milliseconds(time))
}

impl<'v> OutlineWriter<'v, '_> {
    /// Returns when the application started, whose it was, and how long it took, as far as that is known.
    pub(super) fn basics(&self) -> Vec<String> {
        let application = &self.verdict.application;
        let started =
            application.started.as_deref().and_then(|time| Some((time.get(..16)?, time.ends_with('Z'))));
        let started =
            started.map(|(minute, is_utc)| minute.replace('T', " ") + if is_utc { " UTC" } else { "" });
        let parts = [
            application.user.clone().map(|user| message!(basics_user, user = Argument::User(user))),
            application.queue.clone().map(|queue| message!(basics_queue, queue = Argument::Queue(queue))),
            application.duration_ms.map(|time| message!(basics_duration, time = length(time))),
            application
                .waited_ms
                .filter(|time| *time >= LONG_WAIT_MS)
                .map(|time| message!(basics_waited, time = length(time))),
        ];
        started.into_iter().chain(parts.into_iter().flatten().map(|part| self.say(part))).collect()
    }

    /// Returns the rows for what the job was stuck in. Without a root cause its lines are the best evidence that there
    /// is, so even the brief form quotes them.
    pub(super) fn stall(&self) -> Vec<Row<'v>> {
        let Some(stall) = &self.verdict.stall else { return Vec::new() };
        let title = self.say(message!(as_sentence, text = Argument::Quote(stall.title.to_string())));
        let mut row = self.row(&title, Vec::new(), &stall.evidence);
        if !self.is_brief() {
            row.explanation = Some(&stall.explanation);
        } else if self.verdict.root_cause.is_none() {
            row.quote = self.quote(&stall.evidence).map(|quote| Quote { command: None, ..quote });
        }
        [self.with_note(row, stall)].into_iter().chain(self.details(stall)).collect()
    }

    /// Each slowdown is led by the time that it cost.
    pub(super) fn slowdowns(&self) -> Section<'v> {
        let row = |finding: &'v Finding| {
            let details = finding
                .details
                .iter()
                .filter(|_| !self.is_brief())
                .map(|detail| self.row(&detail.text, Vec::new(), detail.evidence.as_slice()).noted());
            let title = self.say(message!(as_sentence, text = Argument::Quote(finding.title.to_string())));
            let mut row = self.row(&title, Vec::new(), &finding.evidence);
            if !self.is_brief() {
                (row.explanation, row.fixes, row.facts) =
                    (Some(finding.explanation.as_str()), self.fixes(finding), details.collect());
            }
            Row { lead: finding.lost_ms.map_or("-".into(), milliseconds), ..self.with_note(row, finding) }
        };
        let more = self.is_brief().then(|| self.say(message!(profile_says_more)));
        Section {
            more,
            ..self.section(
                Topic::Slowdowns,
                message!(heading_slowdowns),
                self.verdict.slowdowns.iter().map(row).collect(),
            )
        }
    }

    /// Returns the rows that compare the run's time with a good run's.
    pub(super) fn time_changes(&self, time: &TimeComparison) -> Vec<Row<'v>> {
        let whole = message!(time_against, after = length(time.after_ms), before = length(time.before_ms));
        let parts = time.longer.iter().map(|part| {
            message!(
                part_against,
                part = Argument::Quote(part.name.to_string()),
                after = length(part.after_ms),
                before = length(part.before_ms)
            )
        });
        [whole].into_iter().chain(parts).map(|text| Row { text: self.say(text), ..Row::default() }).collect()
    }
}
