//! Decides what is said about a verdict, in which order and in which words. All formats are written from this
//! outline. Nothing in it is escaped yet.

mod comparison;
mod history;
mod lists;
mod new_findings;
mod notes;
mod place;
mod quote;
mod reasoning;
mod slowdowns;

use std::collections::HashMap;

pub(super) use self::new_findings::finding_rows;
pub(super) use self::quote::{Quote, QuotedLine};
use super::{Options, Verbosity};
use crate::message::{Argument, Text, message, times};
use crate::privacy::Masked;
use crate::verdict::{Confidence, Container, Entry, Finding, Fix, NextStep, Outcome, Owner, Verdict};

/// How many findings of a list, and how many warnings, the brief form shows.
const SHOWN: usize = 4;

/// The parts of a printed verdict, in the order in which they are shown.
pub(super) struct Outline<'v> {
    pub heading: Heading,
    /// A notice that the input was partial.
    pub notice: Option<String>,
    /// A notice that names were replaced with stand-ins, for a reader who didn't run the command.
    pub anonymized: Option<String>,
    pub answer: Answer<'v>,
    /// The next steps, with their heading.
    pub next_steps: Option<(String, &'v [NextStep])>,
    pub sections: Vec<Section<'v>>,
    /// The harmless findings in one sentence. This is for the brief form, which has no section for them.
    pub harmless: Option<String>,
    pub warnings: Vec<String>,
    /// A note that says how many more warnings there are.
    pub more_warnings: Option<String>,
}

pub(super) struct Heading {
    pub tone: Tone,
    pub outcome: String,
    /// The application's id, name and engine, as far as they are known.
    pub names: Vec<String>,
    /// When it started, its user, its queue and its duration, as far as they are known.
    pub basics: Vec<String>,
}

/// Whether the outcome is good or bad news, which decides its colour.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Good,
    Doubtful,
    Bad,
}

impl Tone {
    /// Returns its class in a page's style sheet.
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Doubtful => "doubtful",
            Self::Bad => "bad",
        }
    }
}

/// The main part of a verdict. It shows the cause or, without one, the summary and the first symptom.
#[derive(Default)]
pub(super) struct Answer<'v> {
    /// The words before the title, such as `Likely cause: `. Empty if there is no cause.
    pub label: String,
    pub title: &'v str,
    pub pattern: Option<&'v str>,
    pub quote: Option<Quote<'v>>,
    pub explanation: Option<String>,
    pub details: Vec<Row<'v>>,
    /// The words before the fixes, such as `Fix: `.
    pub fix_label: String,
    pub fixes: Vec<String>,
    /// Whether to rerun, and who must act.
    pub advice: Option<String>,
}

pub(super) struct Section<'v> {
    pub topic: Topic,
    pub title: String,
    /// A note that earlier rows are left out.
    pub earlier: Option<String>,
    pub rows: Vec<Row<'v>>,
    /// A note that later rows are left out.
    pub more: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    History,
    Comparison,
    Slowdowns,
    Symptoms,
    Timeline,
    /// The other problems that are not ruled out as the cause, or all of them if there is no cause.
    Problems,
    RuledOut,
    Rules,
    Chain,
    Rejected,
    Harmless,
    Containers,
}

impl Topic {
    /// Whether an HTML page shows the explanations of this topic's rows without a click.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Slowdowns | Self::Symptoms | Self::Problems | Self::RuledOut | Self::Rejected)
    }
}

#[derive(Default)]
pub(super) struct Row<'v> {
    /// What stands before the text: a time, or the name of a group of rows. It may be empty.
    pub lead: String,
    pub text: String,
    /// How often and where it was logged, which is shown in brackets. It may be empty.
    pub notes: String,
    /// The start of the log line that the text refers to, for a row that has no quote.
    pub cited_line: Option<String>,
    /// The quote, the explanation and the fixes are left out of the brief form.
    pub quote: Option<Quote<'v>>,
    /// Further sentences about this application, which come before the explanation.
    pub facts: Vec<String>,
    /// An `http` or `https` address that follows the facts. No other text becomes a link.
    pub link: Option<&'v str>,
    /// A command to run next. Its parts are quoted for a shell, and are to be joined with spaces.
    pub command: Option<Vec<String>>,
    pub explanation: Option<&'v str>,
    pub fixes: Vec<String>,
    /// The timeline entry or the finding that the row shows, so that an HTML page can link to the row.
    pub entry: Option<&'v Entry>,
    pub finding: Option<&'v Finding>,
}

impl Row<'_> {
    /// Returns the text followed by its notes.
    pub fn noted(&self) -> String {
        self.text.clone() + &self.aside()
    }

    /// Returns the notes in brackets, ready to be appended to the text.
    pub fn aside(&self) -> String {
        if self.notes.is_empty() { String::new() } else { format!(" ({})", self.notes) }
    }
}

/// Builds an outline's parts from a verdict.
struct OutlineWriter<'v, 'o> {
    verdict: &'v Verdict,
    options: &'o Options,
    /// The most rows of a list.
    limit: usize,
    containers: HashMap<&'v str, &'v Container>,
}

impl<'v> Outline<'v> {
    pub fn new(verdict: &'v Masked<Verdict>, options: &Options) -> Self {
        let writer = OutlineWriter::new(verdict, options);
        let limit = writer.limit;
        let warnings = verdict.warnings.iter().take(limit);
        Self {
            heading: writer.heading(),
            notice: verdict.partial.then(|| writer.say(message!(notice_partial))),
            anonymized: verdict.anonymized.then(|| writer.say(message!(notice_anonymized))),
            answer: verdict
                .root_cause
                .as_ref()
                .map_or_else(|| writer.no_cause(), |cause| writer.cause(cause)),
            next_steps: Some(verdict.next_steps.as_slice())
                .filter(|steps| !steps.is_empty())
                .map(|steps| (writer.say(message!(heading_next_steps)), steps)),
            sections: writer.sections(),
            harmless: writer.harmless_sentence().filter(|_| writer.is_brief()),
            warnings: warnings.map(|warning| writer.say(message!(label_warning)) + warning).collect(),
            more_warnings: writer.more(verdict.warnings.len(), limit),
        }
    }
}

impl<'v, 'o> OutlineWriter<'v, 'o> {
    fn new(verdict: &'v Masked<Verdict>, options: &'o Options) -> Self {
        let limit = if options.verbosity == Verbosity::Brief { SHOWN } else { usize::MAX };
        let containers = verdict
            .containers
            .iter()
            .filter_map(|container| Some((container.container.as_deref()?, container)));
        Self { verdict, options, limit, containers: containers.collect() }
    }

    fn say(&self, text: Text) -> String {
        self.verdict.language.say(text)
    }

    fn is_brief(&self) -> bool {
        self.options.verbosity == Verbosity::Brief
    }

    fn more(&self, all: usize, limit: usize) -> Option<String> {
        (all > limit).then(|| self.say(message!(more_rows, count = all - limit)))
    }

    fn heading(&self) -> Heading {
        let application = &self.verdict.application;
        let engine = application.engine.map(|engine| {
            let name = engine.display_name();
            let version = application.engine_version.as_ref().map(|version| format!(" {version}"));
            let mode = application
                .mode
                .as_ref()
                .map(|mode| self.say(message!(deploy_mode, mode = Argument::Quote(mode.clone()))));
            let mode = mode.map(|mode| format!("{}{mode}", self.verdict.language.comma()));
            format!("{name}{}{}", version.unwrap_or_default(), mode.unwrap_or_default())
        });
        let (tone, outcome) = match self.verdict.outcome {
            Outcome::Unknown => (Tone::Doubtful, message!(outcome_unknown)),
            Outcome::Running if self.verdict.root_cause.is_some() => {
                (Tone::Bad, message!(outcome_restart_loop))
            }
            Outcome::Running => (Tone::Good, message!(outcome_running)),
            Outcome::Failed => (Tone::Bad, message!(outcome_failed)),
            Outcome::Succeeded => (Tone::Good, message!(outcome_succeeded)),
            Outcome::Killed => (Tone::Doubtful, message!(outcome_killed)),
            Outcome::Stuck => (Tone::Doubtful, message!(outcome_stuck)),
        };
        let names = [application.id.clone(), application.name.clone(), engine];
        Heading {
            tone,
            outcome: self.say(outcome),
            names: names.into_iter().flatten().collect(),
            basics: self.basics(),
        }
    }

    fn cause(&self, cause: &'v Finding) -> Answer<'v> {
        let space = self.verdict.language.space();
        let label = match cause.confidence {
            Confidence::High => message!(label_cause),
            Confidence::Medium => message!(label_likely_cause),
            Confidence::Low => message!(label_possible_cause),
        };
        let logged = match (cause.count, cause.container_count) {
            (1, _) => None,
            (count, 0 | 1) => Some(message!(logged_times, times = times(count))),
            (count, containers) => {
                Some(message!(logged_times_in_containers, times = times(count), count = containers))
            }
        };
        let logged = logged.map(|logged| format!("{space}{}", self.say(logged))).unwrap_or_default();
        let rerun = cause.retryable.map(|retryable| {
            self.say(if retryable { message!(rerun_may_help) } else { message!(rerun_unlikely_to_help) })
        });
        let who = cause.owner.map(|owner| {
            self.say(if owner == Owner::User {
                message!(owner_should_act)
            } else {
                message!(platform_should_act)
            })
        });
        let advice = rerun.into_iter().chain(who).reduce(|rerun, who| [rerun, who].join(&space));
        let fingerprint = self.fingerprint(cause).map(|text| Row { text, ..Row::default() });
        let details = self.note_row(cause).into_iter().chain(self.stall()).chain(self.details(cause));
        Answer {
            label: self.say(label),
            title: &cause.title,
            pattern: Some(&cause.pattern),
            quote: self.quote(&cause.evidence),
            explanation: Some(format!("{}{logged}", cause.explanation)),
            details: details.chain(fingerprint).collect(),
            fix_label: self.say(message!(label_fix)),
            fixes: self.fixes(cause),
            advice,
        }
    }

    /// Returns each fix together with its risk, so that nobody copies one without the other.
    fn fixes(&self, finding: &Finding) -> Vec<String> {
        let space = self.verdict.language.space();
        let with_risk = |fix: &Fix| match &fix.risk {
            Some(risk) => format!("{}{space}{}{risk}", fix.text, self.say(message!(label_risk))),
            None => fix.text.to_string(),
        };
        finding.fixes.iter().map(with_risk).collect()
    }

    fn no_cause(&self) -> Answer<'v> {
        let symptoms = &self.verdict.consequences;
        // A user who pastes nothing but a harmless error is asking about that error.
        let is_paste = self.containers.is_empty() && self.verdict.outcome == Outcome::Unknown;
        let is_alone = is_paste && symptoms.is_empty() && self.verdict.other_problems.is_empty();
        let harmless = self.verdict.harmless.iter().find(|finding| is_alone && !finding.fixes.is_empty());
        let first = symptoms.first().or(harmless);
        let described = |first: &Finding| {
            self.say(message!(title_as_sentence, title = Argument::Quote(first.title.to_string())))
                + &first.explanation
        };
        Answer {
            title: &self.verdict.summary,
            quote: first.and_then(|first| self.quote(&first.evidence)),
            explanation: first.map(described),
            fix_label: self.say(message!(label_fix)),
            fixes: harmless.map(|finding| self.fixes(finding)).unwrap_or_default(),
            details: (first.and_then(|first| self.note_row(first)).into_iter())
                .chain(self.stall())
                .chain(symptoms.iter().flat_map(|symptom| self.details(symptom)))
                .chain(
                    first
                        .and_then(|first| self.fingerprint(first))
                        .map(|text| Row { text, ..Row::default() }),
                )
                .collect(),
            ..Answer::default()
        }
    }

    fn details(&self, finding: &'v Finding) -> impl Iterator<Item = Row<'v>> {
        finding.details.iter().map(|detail| self.row(&detail.text, Vec::new(), detail.evidence.as_slice()))
    }
}
