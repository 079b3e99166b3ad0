//! Decides which of the verdict's lists each event belongs in.

use std::collections::HashSet;

use jiff::SignedDuration;

use super::root::RootCause;
use crate::diagnose::collect::{Application, Classification, ClassifiedEvent, PatternMatch, ProcessEvent};
use crate::diagnose::decide::Ending;
use crate::parse::{Event, Level};
use crate::pattern::{self, Mark, Scope, Weight};
use crate::verdict::Outcome;

/// Two machines' clocks, and a log that counts whole seconds, can disagree by this much.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FindingKind {
    Consequence,
    Other,
    Harmless,
    /// An error after the job's end. All of these become one harmless finding.
    Shutdown,
}

/// Returns the events that are to be listed, each with its kind. The root cause's own events are left out,
/// and an event that several patterns match can appear once for each.
pub(super) fn assign<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending<'p, 'a>,
    root: Option<&RootCause<'p, 'a>>,
) -> Vec<(FindingKind, ClassifiedEvent<'p, 'a>)> {
    let assigner = KindAssigner { ending, root };
    let mut sorted: Vec<_> = application.events().flat_map(|event| assigner.assign(event)).collect();
    unify_symptoms(&mut sorted);
    unify_problems(&mut sorted);
    sorted
}

/// Makes a symptom a consequence everywhere if it is one anywhere, so that it is listed once. Its events can
/// disagree because the cause's first events may have no time.
fn unify_symptoms(sorted: &mut [(FindingKind, ClassifiedEvent)]) {
    let symptom = |classified: &ClassifiedEvent| match classified.classification {
        Classification::Symptom(matched) => Some(matched.found.pattern),
        _ => None,
    };
    let consequences = sorted.iter().filter(|(kind, _)| *kind == FindingKind::Consequence);
    let followed: HashSet<_> = consequences.filter_map(|(_, classified)| symptom(classified)).collect();
    for (kind, classified) in sorted {
        if *kind == FindingKind::Other
            && symptom(classified).is_some_and(|pattern| followed.contains(&pattern))
        {
            *kind = FindingKind::Consequence;
        }
    }
}

/// Makes a fault a separate problem everywhere if it is one in any log, whatever the clocks say.
fn unify_problems(sorted: &mut [(FindingKind, ClassifiedEvent)]) {
    let is_fault_of_kind = |wanted, (kind, classified): &(FindingKind, ClassifiedEvent)| {
        *kind == wanted && classified.classification.is_fault()
    };
    if !sorted.iter().any(|entry| is_fault_of_kind(FindingKind::Consequence, entry)) {
        return;
    }
    let problems = sorted.iter().filter(|entry| is_fault_of_kind(FindingKind::Other, entry));
    let problems: HashSet<_> = problems.map(|(_, classified)| classified.fingerprint()).collect();
    for entry in sorted {
        if is_fault_of_kind(FindingKind::Consequence, entry) && problems.contains(&entry.1.fingerprint()) {
            entry.0 = FindingKind::Other;
        }
    }
}

struct KindAssigner<'r, 'p, 'a> {
    ending: &'r Ending<'p, 'a>,
    root: Option<&'r RootCause<'p, 'a>>,
}

impl<'p, 'a> KindAssigner<'_, 'p, 'a> {
    fn assign(&self, event: &'p ProcessEvent<'a>) -> Vec<(FindingKind, ClassifiedEvent<'p, 'a>)> {
        let having = |role| event.matches.iter().filter(move |matched| matched.pattern.role == role);
        let classified = |classification| ClassifiedEvent { event, classification };
        let mut sorted = Vec::new();
        if let Classification::Harmless(_) = event.classification {
            sorted.extend(
                having(pattern::Role::Harmless)
                    .map(|&matched| (FindingKind::Harmless, classified(Classification::Harmless(matched)))),
            );
        } else {
            let symptoms = having(pattern::Role::Symptom).filter_map(|&matched| {
                Some((self.symptom_kind(event, matched)?, classified(Classification::Symptom(matched))))
            });
            sorted.extend(symptoms);
            sorted.extend(self.fault_kind(event).map(|kind| (kind, ClassifiedEvent::new(event))));
        }
        // A pattern can match several lines of one event.
        let mut patterns = HashSet::new();
        sorted.retain(|(_, classified)| {
            patterns.insert(classified.classification.pattern_match().map(|matched| matched.found.pattern))
        });
        sorted
    }

    /// Whether the event first came after its process began to shut down, or after the job ended.
    fn is_late(&self, event: &ProcessEvent) -> bool {
        event.after_shutdown || event.first_time().zip(self.ending.time).is_some_and(|(time, end)| time > end)
    }

    /// Whether this occurrence of an event came no earlier than the root cause.
    fn follows_root(&self, event: &ProcessEvent, occurrence: &Event) -> bool {
        let Some(root) = self.root else { return false };
        // Within one log the order is known, so clocks get no benefit of the doubt.
        let slack = match root.first_positions.get(&std::ptr::from_ref(event.log)) {
            Some(&position) if position <= occurrence.headline.position => return true,
            Some(_) => SignedDuration::ZERO,
            None => CLOCK_SLACK,
        };
        event
            .time_of(occurrence)
            .zip(root.began)
            .is_none_or(|(time, began)| began.duration_since(time) <= slack)
    }

    fn symptom_kind(&self, event: &ProcessEvent, matched: PatternMatch) -> Option<FindingKind> {
        let ends = matched.outcome() == Some(Outcome::Failed);
        let survived = event.survived && matched.pattern.scope == Scope::Process;
        if survived && matched.outcome() == Some(Outcome::Stuck) {
            return Some(FindingKind::Harmless);
        }
        if matched.is_about_logs() {
            return Some(if self.root.is_some() || self.ending.outcome != Outcome::Unknown {
                FindingKind::Other
            } else {
                FindingKind::Consequence
            });
        }
        let follows = match self.root {
            _ if event.after_shutdown || (self.is_late(event) && !ends) => return None,
            Some(_) => {
                self.follows_root(event, event.occurrence) && (!survived || event.is_marked(Mark::Restart))
            }
            None => {
                matches!(self.ending.outcome, Outcome::Failed | Outcome::Stuck | Outcome::Unknown)
                    && !survived
            }
        };
        // A symptom of low weight is only a detail of some other finding, so it is no problem by itself.
        if follows {
            Some(FindingKind::Consequence)
        } else {
            (matched.pattern.weight != Weight::Low).then_some(FindingKind::Other)
        }
    }

    fn fault_kind(&self, event: &ProcessEvent) -> Option<FindingKind> {
        // An unknown exception that was logged at INFO or below was caught, so it is not reported.
        let was_caught = matches!(event.classification, Classification::Unknown(_))
            && event.occurrence.level.is_some_and(|level| level <= Level::Info)
            && !event.is_marked(Mark::Failure);
        if !event.classification.is_fault()
            || was_caught
            || self.root.is_some_and(|root| root.is_stated_by(event))
        {
            return None;
        }
        if self.root.is_some_and(|root| root.led_to(event)) {
            return Some(FindingKind::Consequence);
        }
        let fatal = !event.after_shutdown
            && event.matches.iter().any(|matched| matched.outcome() == Some(Outcome::Failed));
        // A fault that was already occurring before the root cause is not its consequence. A root cause
        // without a time, as in YARN's status, is taken to have come at the end.
        let is_new = self.follows_root(event, &event.group.first)
            && (event.group.count == 1 || self.root.is_some_and(|root| root.began.is_some()));
        let is_secondary = event.classification.is_known(Weight::Low)
            || event
                .classification
                .pattern_match()
                .is_some_and(|matched| matched.pattern.points.is_some() || matched.pattern.leftover);
        Some(if self.is_late(event) && !fatal && !event.classification.is_known(Weight::High) {
            FindingKind::Shutdown
        } else if is_secondary && is_new && !event.survived && event.caught_objection().is_none() {
            FindingKind::Consequence
        } else {
            FindingKind::Other
        })
    }
}
