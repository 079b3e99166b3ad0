//! Writes a fault up as a finding. The texts come from the fault's pattern, and their placeholders are filled
//! with this application's own names and numbers.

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
    Application, Classification, ClassifiedEvent, Fault, PatternMatch, fingerprint, frame,
};
use crate::diagnose::decide::{Cause, CauseSource};
use crate::diagnose::timing::{Slowdown, Variant};
use crate::message::{Argument, Text, message, times};
use crate::parse::{ChainedException, Excerpt, LogDigest};
use crate::pattern::{Fact, template};
use crate::text::words;
use crate::verdict::{Category, Confidence, Finding, Fix, Owner};
use crate::{Jars, Library};

pub(super) struct FindingWriter<'p, 'a> {
    pub application: &'p Application<'a>,
    pub library: &'a Library,
    /// Whether the job succeeded, which means that it recovered from every fault.
    pub succeeded: bool,
    /// The slowdown that the job was stuck in when it ended.
    pub stall: Option<&'p Slowdown<'p, 'a>>,
}

impl<'p, 'a> FindingWriter<'p, 'a> {
    /// Writes the finding for a fault. `shown` is the event that the evidence comes from.
    pub fn finding(&self, fault: &Fault, shown: ClassifiedEvent<'_, 'a>, confidence: Confidence) -> Finding {
        self.finding_with_jars(&Jars::default(), fault, shown, confidence)
    }

    /// Like [`Self::finding`], but also searches `jars` if the fault is about a class.
    pub fn finding_with_jars(
        &self,
        jars: &Jars,
        fault: &Fault,
        shown: ClassifiedEvent<'_, 'a>,
        confidence: Confidence,
    ) -> Finding {
        let affected = AffectedProcess::new(self.application, shown);
        let class = ClassFault::new(self.application, shown, jars);
        let logged = |affected: &AffectedProcess, name: &str| {
            Some(template::typed(name, placeholders::value(affected, name)?))
        };
        let argument_for = |name: &str| match Fact::from_name(name) {
            Some(Fact::Times) => Some(times(fault.count()).into()),
            Some(Fact::Skewed) => self
                .stall
                .filter(|stall| stall.variant == Variant::Memory)
                .map(|_| Argument::Quote("yes".into())),
            Some(Fact::HungAt) => self.stall?.frame.clone().map(Argument::Quote),
            Some(Fact::Process) => placeholders::value(&affected, name).map(Argument::Code),
            // A master's report of a task's fault often lacks the frames that the task logged.
            Some(Fact::Thrower | Fact::Frame) => logged(&affected, name).or_else(|| {
                let with_frames = fault.events.iter().find(|classified| {
                    classified.event.occurrence.exceptions.iter().any(|exception| exception.origin.is_some())
                });
                logged(&AffectedProcess::new(self.application, *with_frames?), name)
            }),
            fact => fact.and_then(|fact| class.as_ref()?.argument(fact)).or_else(|| logged(&affected, name)),
        };
        let context = FixContext {
            engine: self.application.engine,
            affected: Some(&affected),
            argument_for: &argument_for,
        };
        let mut finding = match shown.classification {
            Classification::Unknown(exception) => self.unknown_exception(shown, exception, &context),
            Classification::ErrorLine(line) => self.unknown_message(line, true, &context),
            Classification::Message(line) => self.unknown_message(line, false, &context),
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
        finding.details = details::select(&finding, &affected, &argument_for);
        finding.details.extend(class.iter().flat_map(ClassFault::details));
        if shown.classification.is_fault() {
            hosts::name_suspects(&mut finding, self.application, fault, self.succeeded);
        }
        finding
    }

    /// Writes the finding for a cause from its one event, without looking for other events of the same fault.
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

    /// Writes the finding for the last line that a process printed, for when nothing else explains its end.
    pub fn last_line(&self, log: &LogDigest, line: &Excerpt) -> Finding {
        let process = log.section.name.container.and_then(|id| self.application.container(id));
        let started = process.is_some_and(|process| process.last_time().is_some());
        let argument_for =
            |name: &str| (name == Fact::Message.name()).then(|| Argument::Quote(line.statement()));
        let context =
            FixContext { engine: self.application.engine, affected: None, argument_for: &argument_for };
        let finding = self.unknown_message(line, true, &context);
        // A process that logged nothing had not reached the job's code.
        let is_before_job_code = finding.category == Category::UserCode && !started;
        Finding {
            fingerprint: fingerprint::hash(&[fingerprint::without_numbers(&line.statement())]),
            evidence: vec![evidence::line_of(log, line, None)],
            container_count: log.section.name.container.is_some().into(),
            category: if is_before_job_code { Category::Config } else { finding.category },
            ..finding
        }
    }

    /// Writes the finding for something that the code measured, without its title and its evidence. `id` names the
    /// pattern that explains it.
    pub fn measured(&self, id: &str, argument_for: template::Arguments) -> Finding {
        let pattern =
            self.library.get(id).expect("a user's pattern can replace a built-in one, but not remove it");
        let (fixes, retryable) =
            FixContext { engine: self.application.engine, affected: None, argument_for }.advice(pattern);
        Finding {
            explanation: pattern
                .explanation
                .as_deref()
                .and_then(|text| pattern.text(text, argument_for))
                .unwrap_or_default(),
            confidence: Confidence::Medium,
            fixes,
            owner: pattern.owner(),
            retryable,
            container_count: 1,
            ..blank(id, pattern.category.unwrap_or(Category::UserCode))
        }
    }

    /// Writes the finding for a fault that a pattern knows.
    fn known(&self, matched: PatternMatch, affected: &AffectedProcess, context: &FixContext) -> Finding {
        let (pattern, is_fault) = (matched.pattern, affected.shown.classification.is_fault());
        let text =
            |text: &Option<String>| text.as_deref().and_then(|text| pattern.text(text, context.argument_for));
        let (fixes, retryable) = context.advice(pattern);
        let mut finding = Finding {
            title: text(&pattern.title)
                .unwrap_or_else(|| words::shortened(&matched.found.excerpt.statement()).into()),
            explanation: text(&pattern.explanation).unwrap_or_default(),
            fixes,
            owner: pattern.owner().filter(|_| is_fault),
            retryable: retryable.filter(|_| is_fault),
            ..blank(&pattern.id, pattern.category.unwrap_or(Category::UserCode))
        };
        if pattern.general && is_fault {
            // The pattern covers many faults, so the deepest exception may suggest more precise advice.
            let exception = affected.shown.event.occurrence.exceptions.last();
            let message =
                exception.map_or_else(|| matched.found.excerpt.whole_statement(), ChainedException::message);
            let class = exception.map(|exception| exception.excerpt.focus());
            if let Some(hint) = unknown::certain_hint(self.library, &message, class.as_deref()) {
                finding.fixes.splice(..0, context.hinted(Some(&hint)));
                finding.owner = hint.pattern.owner().or(finding.owner);
                finding.retryable = hint.pattern.retryable().or(finding.retryable);
            }
            finding.fixes = advice::with_message_advice(&message, finding.fixes);
        }
        finding
    }

    /// Writes the finding for a line that has no exception and that no pattern knows. Its words may suggest a
    /// category. `is_error_line` says that the line only looks like an error, and that no message calls it
    /// the reason for a failure.
    fn unknown_message(&self, line: &Excerpt, is_error_line: bool, context: &FixContext) -> Finding {
        let statement = line.statement();
        let message = words::message(&statement);
        let hint =
            unknown::hint_for_words(self.library, message, is_error_line && context.affected.is_some());
        let mut fixes = advice::with_message_advice(message, context.hinted(hint.as_ref()));
        if fixes.is_empty() || is_error_line {
            let text = message!(fix_find_message);
            fixes.push(Fix::plain(text));
        }
        Finding {
            title: words::shortened(message).into(),
            explanation: if is_error_line {
                message!(explain_last_error_line)
            } else {
                message!(explain_unknown_message)
            },
            fixes,
            ..from_hint("unknown.message", hint.as_ref())
        }
    }

    /// Writes the finding for an exception that no pattern knows.
    fn unknown_exception(
        &self,
        shown: ClassifiedEvent,
        exception: &ChainedException,
        context: &FixContext,
    ) -> Finding {
        let hint = unknown::hint_for_exception(self.library, shown.event, exception);
        let location =
            exception.user_frame.as_ref().or(shown.event.occurrence.user_frame()).map(frame::location);
        let mut fixes = advice::with_message_advice(&exception.message(), context.hinted(hint.as_ref()));
        let is_named = |location: &String| fixes.iter().any(|fix| fix.text.contains(location));
        let start = location.as_ref().filter(|location| !is_named(location)).map(|location| match &hint {
            None => message!(fix_start_at_frame, frame = Argument::Quote(location.clone())),
            Some(_) => message!(fix_start_at_call, frame = Argument::Quote(location.clone())),
        });
        fixes.extend(start.map(Fix::plain));
        let hinted = hint.as_ref().and_then(|hint| {
            let hinted = hint
                .pattern
                .text(hint.pattern.explanation.as_deref()?, &|name| context.hinted_argument(hint, name))?;
            Some(if hint.is_sure() { hinted } else { message!(explain_guess, explanation = hinted) })
        });
        let explanation = hinted.unwrap_or_else(|| match location {
            Some(location) => message!(explain_from_job_code, frame = Argument::Quote(location)),
            None => message!(explain_from_unknown_code),
        });
        let finding = from_hint("unknown.exception", hint.as_ref());
        let is_job_code = exception.is_thrown_by_job() && finding.category == Category::UserCode;
        let owner = finding.owner.or(is_job_code.then_some(Owner::User));
        Finding { title: unknown::title(exception).into(), explanation, fixes, owner, ..finding }
    }
}

/// Returns a blank finding with the hint's category, owner and advice on retrying.
fn from_hint(id: &str, hint: Option<&Hint>) -> Finding {
    let hint = hint.map(|hint| hint.pattern);
    Finding {
        owner: hint.and_then(|hint| hint.owner()),
        retryable: hint.and_then(|hint| hint.retryable()),
        ..blank(id, hint.and_then(|hint| hint.category).unwrap_or(Category::UserCode))
    }
}

/// Returns a finding without texts or evidence, for the caller to fill in.
pub(super) fn blank(pattern: &str, category: Category) -> Finding {
    Finding {
        pattern: pattern.into(),
        category,
        title: Text::default(),
        explanation: Text::default(),
        confidence: Confidence::Low,
        fingerprint: String::new(),
        evidence: Vec::new(),
        details: Vec::new(),
        fixes: Vec::new(),
        owner: None,
        retryable: None,
        ruled_out: None,
        note: None,
        hosts: Vec::new(),
        lost_ms: None,
        count: 1,
        container_count: 0,
    }
}
