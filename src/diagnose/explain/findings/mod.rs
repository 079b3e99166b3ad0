//! Writes the root cause as a finding, and sorts everything else that was logged into consequences, other
//! problems and harmless messages.

pub(super) mod dropped;
mod kinds;
mod root;

use self::kinds::FindingKind;
use self::root::RootCause;
use super::writer::FindingWriter;
use super::{evidence, slowdowns};
use crate::diagnose::collect::{ClassifiedEvent, Fault, Objection, fingerprint};
use crate::diagnose::decide::{Decision, Rejection, rule_out};
use crate::message::message;
use crate::pattern::Pattern;
use crate::verdict::{Confidence, Evidence, Finding, Fix};
use crate::{Jars, Library};

/// The most findings in each list.
const MAX_FINDINGS: usize = 25;

pub(super) struct Findings {
    pub root_cause: Option<Finding>,
    /// Where the root cause was first logged, which may be in an earlier attempt than its evidence.
    pub onset: Option<Evidence>,
    pub consequences: Vec<Finding>,
    pub other_problems: Vec<Finding>,
    pub harmless: Vec<Finding>,
    /// How many findings were left out because a list was full.
    pub left_out: usize,
}

impl Findings {
    pub fn new<'p, 'a>(writer: &FindingWriter<'p, 'a>, decision: &Decision<'p, 'a>, jars: &Jars) -> Self {
        let cause = decision.cause.as_ref().map(|(_, cause)| cause);
        let root = cause.and_then(|cause| RootCause::new(writer, cause));
        let mut root_cause = cause.map(|cause| match root.as_ref().zip(cause.event()) {
            Some((root, shown)) => {
                writer.finding_with_jars(jars, &root.fault, ClassifiedEvent::new(shown), cause.confidence())
            }
            None => writer.cause(cause),
        });
        if let Some(stall) = decision.stall().filter(|_| decision.is_caused_by_stall()) {
            root_cause = Some(slowdowns::finding(writer, &decision.timing, stall));
        }

        let sorted = kinds::assign(writer.application, &decision.ending, root.as_ref());
        let mut left_out = 0;
        let with_kind = |wanted: FindingKind| {
            sorted.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, classified)| *classified)
        };
        let mut write = |kind| {
            let mut faults = Fault::gather(with_kind(kind));
            if kind == FindingKind::Other {
                faults.sort_by_key(|fault| std::cmp::Reverse(fault.events[0].classification.rank()));
            }
            left_out += faults.len().saturating_sub(MAX_FINDINGS);
            let finding = |fault: &Fault<'p, 'a>| {
                let shown = fault.earliest();
                let confidence = if shown.classification.pattern_match().is_some() {
                    Confidence::Medium
                } else {
                    Confidence::Low
                };
                let rejection = match kind {
                    FindingKind::Other => rule_out(writer.application, decision, fault),
                    FindingKind::Consequence if shown.classification.is_fault() => {
                        Some(Rejection::FollowsCause)
                    }
                    _ => None,
                };
                Finding {
                    ruled_out: rejection.map(|reason| reason.text()),
                    ..writer.finding(fault, shown, confidence)
                }
            };
            faults.iter().take(MAX_FINDINGS).map(finding).collect::<Vec<_>>()
        };
        let (mut consequences, mut other_problems, mut harmless) =
            (write(FindingKind::Consequence), write(FindingKind::Other), write(FindingKind::Harmless));
        if let Some(root) = &mut root_cause {
            warn_of_leftover(root, &consequences, writer.library);
            for consequence in &mut consequences {
                consequence.category = root.category;
                remove_advice(consequence);
            }
        }
        harmless.extend(shutdown_errors(writer, with_kind(FindingKind::Shutdown).collect()));
        // An ERROR line without an exception is in no list, unless it was a suspect.
        if let Some(event) = decision.passed_over.filter(|event| !event.classification.is_fault()) {
            let ruled_out = Some(Rejection::Objection(Objection::UsualNoise).text());
            let finding = writer.single_event(ClassifiedEvent::new(event), Confidence::Low);
            other_problems.push(Finding { ruled_out, ..finding });
        }
        other_problems.splice(..0, dropped::finding(writer));
        let onset = root.map(|root| evidence::first(root.fault.earliest().event));
        Self { root_cause, onset, consequences, other_problems, harmless, left_out }
    }
}

/// Marks the root cause as not retryable, if a later attempt failed on something that the first left behind.
/// A rerun would fail in the same way, so the user is told to remove it.
fn warn_of_leftover(root: &mut Finding, consequences: &[Finding], library: &Library) {
    let is_lasting = |consequence: &&Finding| {
        let is_leftover = |pattern: &Pattern| pattern.leftover && pattern.id == consequence.pattern;
        consequence.retryable == Some(false) && library.patterns.iter().any(is_leftover)
    };
    if let Some(leftover) = consequences.iter().find(is_lasting) {
        root.retryable = Some(false);
        root.fixes.push(Fix::plain(message!(fix_remove_leftover, title = leftover.title.clone())));
    }
}

/// Removes the advice from a finding that needs no action of its own.
fn remove_advice(finding: &mut Finding) {
    (finding.fixes, finding.owner, finding.retryable) = (Vec::new(), None, None);
}

/// Writes all errors that came after the job's end as one finding, because it does not matter which they are.
fn shutdown_errors<'p, 'a>(
    writer: &FindingWriter<'p, 'a>,
    events: Vec<ClassifiedEvent<'p, 'a>>,
) -> Option<Finding> {
    let pattern = "unknown.after-shutdown".to_owned();
    let shown = *events.first()?;
    let fault = Fault { fingerprint: fingerprint::hash(std::slice::from_ref(&pattern)), events };
    let mut finding = writer.finding(&fault, shown, Confidence::Medium);
    remove_advice(&mut finding);
    Some(Finding {
        pattern,
        title: message!(title_shutdown_errors),
        explanation: message!(explain_shutdown_errors),
        details: Vec::new(),
        hosts: Vec::new(),
        ruled_out: Some(Rejection::Objection(Objection::AfterShutdown).text()),
        ..finding
    })
}
