//! Writes a fault up as a finding, in this application's own names and numbers.

mod advice;
mod affected;
mod classes;
mod details;
mod hosts;
mod memory;
mod placeholders;
mod remedy;
mod slots;

use self::advice::FixContext;
use self::affected::AffectedProcess;
use self::classes::ClassFault;
use super::evidence;
use super::unknown::{self, Hint};
use crate::diagnose::collect::{
    Application, Classification, ClassifiedEvent, Fault, PatternMatch, fingerprint,
};
use crate::diagnose::decide::{Cause, CauseSource};
use crate::parse::{Excerpt, Link, LogDigest};
use crate::pattern::{Fact, template};
use crate::text::words;
use crate::verdict::{Category, Confidence, Finding, Fix, Owner};
use crate::{Jars, Library};

const ERROR_LINE: &str = "This is the last complaint before the process ended. It has no exception and no pattern \
                         knows it, so it may not be the cause.";
const MESSAGE: &str =
    "The failure is reported in these words alone, without an exception's class, and no pattern knows them.";

pub(super) struct FindingWriter<'p, 'a> {
    pub application: &'p Application<'a>,
    pub library: &'a Library,
    /// Whether the job succeeded, so that it got past every fault.
    pub succeeded: bool,
}

impl<'p, 'a> FindingWriter<'p, 'a> {
    /// `shown` is the event that the evidence comes from.
    pub fn finding(&self, fault: &Fault, shown: ClassifiedEvent<'_, 'a>, confidence: Confidence) -> Finding {
        self.finding_with(&Jars::default(), fault, shown, confidence)
    }

    /// The same, with a look into `jars` if the fault is about a class.
    pub fn finding_with(
        &self,
        jars: &Jars,
        fault: &Fault,
        shown: ClassifiedEvent<'_, 'a>,
        confidence: Confidence,
    ) -> Finding {
        let affected = AffectedProcess::new(self.application, shown);
        let class = ClassFault::new(self.application, shown, jars);
        let value_of = |name: &str| match Fact::from_name(name) {
            Some(Fact::Times) => Some(words::times(fault.count())),
            // A master's report of a task's fault often lacks the frames that the task logged.
            Some(Fact::Thrower | Fact::Frame) => placeholders::value(&affected, name).or_else(|| {
                let framed = fault.events.iter().find(|classified| {
                    classified.event.occurrence.links.iter().any(|link| link.origin.is_some())
                });
                placeholders::value(&AffectedProcess::new(self.application, *framed?), name)
            }),
            fact => fact
                .and_then(|fact| class.as_ref()?.value(fact))
                .or_else(|| placeholders::value(&affected, name)),
        };
        let context =
            FixContext { engine: self.application.engine, affected: Some(&affected), value_of: &value_of };
        let mut finding = match shown.classification {
            Classification::Unknown(link) => self.unknown(shown, link, &context),
            Classification::ErrorLine(line) => self.in_free_words(line, ERROR_LINE, &context),
            Classification::Message(line) => self.in_free_words(line, MESSAGE, &context),
            classification => {
                let matched =
                    classification.pattern_match().expect("only events that say something become findings");
                self.known(matched, &affected, &context)
            }
        };
        finding.confidence = confidence;
        finding.fingerprint.clone_from(&fault.fingerprint);
        (finding.count, finding.container_count) = (fault.count(), fault.container_count());
        finding.evidence = evidence::select(shown, self.library);
        finding.details = details::select(&finding, &affected, &value_of);
        finding.details.extend(class.iter().flat_map(ClassFault::details));
        if shown.classification.is_fault() {
            hosts::name(&mut finding, self.application, fault, self.succeeded);
        }
        finding
    }

    /// A cause by itself, without its other events.
    pub fn cause(&self, cause: &Cause<'_, 'a>) -> Finding {
        match cause.source {
            CauseSource::Event(event) => self.single_event(ClassifiedEvent::new(event), cause.confidence()),
            CauseSource::LastLine(log, line) => self.last_line(log, line),
        }
    }

    pub fn single_event(&self, classified: ClassifiedEvent<'_, 'a>, confidence: Confidence) -> Finding {
        self.finding(
            &Fault { fingerprint: classified.fingerprint(), events: vec![classified] },
            classified,
            confidence,
        )
    }

    /// The last thing that a process printed, where nothing else explains its end.
    pub fn last_line(&self, log: &LogDigest, line: &Excerpt) -> Finding {
        let process = log.section.name.container.and_then(|id| self.application.container(id));
        let started = process.is_some_and(|process| process.last_time().is_some());
        let value_of = |name: &str| (name == Fact::Message.name()).then(|| line.statement());
        let context = FixContext { engine: self.application.engine, affected: None, value_of: &value_of };
        let finding = self.in_free_words(line, ERROR_LINE, &context);
        // A process that logged nothing had not reached the job's code.
        let is_unplaced = finding.category == Category::UserCode && !started;
        Finding {
            fingerprint: fingerprint::hash(&[fingerprint::without_numbers(&line.statement())]),
            evidence: vec![evidence::line_of(log, line, None)],
            container_count: log.section.name.container.is_some().into(),
            category: if is_unplaced { Category::Config } else { finding.category },
            ..finding
        }
    }

    fn known(&self, matched: PatternMatch, affected: &AffectedProcess, context: &FixContext) -> Finding {
        let (pattern, is_fault) = (matched.pattern, affected.shown.classification.is_fault());
        let text =
            |text: &Option<String>| text.as_deref().and_then(|text| template::fill(text, context.value_of));
        let (fixes, retryable) = context.advice(pattern);
        let mut finding = Finding {
            title: text(&pattern.title)
                .unwrap_or_else(|| words::shortened(&matched.found.excerpt.statement())),
            explanation: text(&pattern.explanation).unwrap_or_default(),
            fixes,
            owner: pattern.owner().filter(|_| is_fault),
            retryable: retryable.filter(|_| is_fault),
            ..blank(&pattern.id, pattern.category.unwrap_or(Category::UserCode))
        };
        if pattern.general && is_fault {
            // What it wraps is the more telling.
            let link = affected.shown.event.occurrence.links.last();
            let message = link.map_or_else(|| matched.found.excerpt.whole_statement(), Link::message);
            let class = link.map(|link| link.excerpt.focus());
            if let Some(hint) = unknown::sure(self.library, &message, class.as_deref()) {
                finding.fixes.splice(..0, context.hinted(Some(&hint)));
                finding.owner = hint.pattern.owner().or(finding.owner);
                finding.retryable = hint.pattern.retryable().or(finding.retryable);
            }
            finding.fixes = advice::with_stated(&message, finding.fixes);
        }
        finding
    }

    /// A line without an exception that no pattern knows. Its words may suggest a category.
    fn in_free_words(&self, line: &Excerpt, explanation: &str, context: &FixContext) -> Finding {
        let statement = line.statement();
        let message = words::message(&statement);
        let is_error_line = explanation == ERROR_LINE;
        let hint =
            unknown::hint_for_words(self.library, message, is_error_line && context.affected.is_some());
        let mut fixes = advice::with_stated(message, context.hinted(hint.as_ref()));
        if fixes.is_empty() || is_error_line {
            let text = "Find where the job prints this message; the check before it says what was wrong.";
            fixes.push(Fix::plain(text));
        }
        Finding {
            title: words::shortened(message),
            explanation: explanation.into(),
            fixes,
            ..by_hint("unknown.message", hint.as_ref())
        }
    }

    fn unknown(&self, shown: ClassifiedEvent, link: &Link, context: &FixContext) -> Finding {
        let hint = unknown::hint_for_exception(self.library, shown.event, link);
        let place = link.user_frame.as_ref().or(shown.event.occurrence.user_frame()).map(unknown::location);
        let mut fixes = advice::with_stated(&link.message(), context.hinted(hint.as_ref()));
        let is_named = |place: &String| fixes.iter().any(|fix| fix.text.contains(place));
        let start = place.as_ref().filter(|place| !is_named(place)).map(|place| match &hint {
            None => format!("Start at {place}: mend the code there, or handle the input that it met."),
            Some(_) => format!("Start at {place}, where the job's own code made the call."),
        });
        fixes.extend(start.map(Fix::plain));
        let said = hint.as_ref().and_then(|hint| {
            let value_of = |name: &str| hint.value_named(name).or_else(|| (context.value_of)(name));
            let said = template::fill(hint.pattern.explanation.as_deref()?, &value_of)?;
            let is_guess = !hint.is_sure();
            Some(if is_guess {
                format!("{said} This is a guess, as no pattern covers this exception.")
            } else {
                said
            })
        });
        let explanation = said.unwrap_or_else(|| match &place {
            Some(place) => format!(
                "It comes from the job's own code at {place}, or from what is called there. \
                 No pattern covers this exception."
            ),
            None => "Its frames don't show whose code is at fault. No pattern covers this exception.".into(),
        });
        let finding = by_hint("unknown.exception", hint.as_ref());
        let is_jobs = link.is_thrown_by_job() && finding.category == Category::UserCode;
        let owner = finding.owner.or(is_jobs.then_some(Owner::User));
        Finding { title: unknown::headline(link), explanation, fixes, owner, ..finding }
    }
}

/// A finding with what a hint says about its kind.
fn by_hint(id: &str, hint: Option<&Hint>) -> Finding {
    let hint = hint.map(|hint| hint.pattern);
    Finding {
        owner: hint.and_then(|hint| hint.owner()),
        retryable: hint.and_then(|hint| hint.retryable()),
        ..blank(id, hint.and_then(|hint| hint.category).unwrap_or(Category::UserCode))
    }
}

pub(super) fn blank(pattern: &str, category: Category) -> Finding {
    Finding {
        pattern: pattern.into(),
        category,
        title: String::new(),
        explanation: String::new(),
        confidence: Confidence::Low,
        fingerprint: String::new(),
        evidence: Vec::new(),
        details: Vec::new(),
        fixes: Vec::new(),
        owner: None,
        retryable: None,
        ruled_out: None,
        hosts: Vec::new(),
        count: 1,
        container_count: 0,
    }
}
