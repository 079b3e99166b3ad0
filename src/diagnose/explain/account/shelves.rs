//! Which list each event belongs in.

use std::collections::HashSet;

use jiff::SignedDuration;

use super::root::Root;
use crate::diagnose::collect::{Application, Hit, Mention, Reading, Sighting};
use crate::diagnose::decide::Ending;
use crate::parse::{Event, Level};
use crate::pattern::{self, Mark, Scope, Weight};
use crate::verdict::Outcome;

/// Two machines' clocks, and a log that counts whole seconds, can disagree by this much.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shelf {
    Consequence,
    Other,
    Harmless,
    Shutdown,
}

pub(super) fn sort<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending<'p, 'a>,
    root: Option<&Root<'p, 'a>>,
) -> Vec<(Shelf, Mention<'p, 'a>)> {
    let sorter = Sorter { ending, root };
    let mut sorted: Vec<_> = application.sightings().flat_map(|sighting| sorter.sort(sighting)).collect();
    join_symptoms(&mut sorted);
    join_problems(&mut sorted);
    sorted
}

/// A symptom that followed from the cause is listed once, though the cause's first sightings may lack a time.
fn join_symptoms(sorted: &mut [(Shelf, Mention)]) {
    let symptom = |mention: &Mention| match mention.reading {
        Reading::Symptom(hit) => Some(hit.found.pattern),
        _ => None,
    };
    let consequences = sorted.iter().filter(|(shelf, _)| *shelf == Shelf::Consequence);
    let followed: HashSet<_> = consequences.filter_map(|(_, mention)| symptom(mention)).collect();
    for (shelf, mention) in sorted {
        if *shelf == Shelf::Other && symptom(mention).is_some_and(|pattern| followed.contains(&pattern)) {
            *shelf = Shelf::Consequence;
        }
    }
}

/// A fault that is a problem of its own in one log is no consequence in another, whatever the clocks say.
fn join_problems(sorted: &mut [(Shelf, Mention)]) {
    let is_fault_on =
        |wanted, (shelf, mention): &(Shelf, Mention)| *shelf == wanted && mention.reading.is_fault();
    if !sorted.iter().any(|own| is_fault_on(Shelf::Consequence, own)) {
        return;
    }
    let problems = sorted.iter().filter(|own| is_fault_on(Shelf::Other, own));
    let problems: HashSet<_> = problems.map(|(_, mention)| mention.fingerprint()).collect();
    for own in sorted {
        if is_fault_on(Shelf::Consequence, own) && problems.contains(&own.1.fingerprint()) {
            own.0 = Shelf::Other;
        }
    }
}

struct Sorter<'r, 'p, 'a> {
    ending: &'r Ending<'p, 'a>,
    root: Option<&'r Root<'p, 'a>>,
}

impl<'p, 'a> Sorter<'_, 'p, 'a> {
    fn sort(&self, sighting: &'p Sighting<'a>) -> Vec<(Shelf, Mention<'p, 'a>)> {
        let having = |role| sighting.hits.iter().filter(move |hit| hit.pattern.role == role);
        let mention = |reading| Mention { sighting, reading };
        let mut sorted = Vec::new();
        if let Reading::Harmless(_) = sighting.reading {
            sorted.extend(
                having(pattern::Role::Harmless)
                    .map(|&hit| (Shelf::Harmless, mention(Reading::Harmless(hit)))),
            );
        } else {
            let symptoms = having(pattern::Role::Symptom)
                .filter_map(|&hit| Some((self.of_symptom(sighting, hit)?, mention(Reading::Symptom(hit)))));
            sorted.extend(symptoms);
            sorted.extend(self.of_fault(sighting).map(|shelf| (shelf, Mention::of(sighting))));
        }
        // A pattern can match several lines of one event.
        let mut patterns = HashSet::new();
        sorted.retain(|(_, mention)| patterns.insert(mention.reading.hit().map(|hit| hit.found.pattern)));
        sorted
    }

    fn is_late(&self, sighting: &Sighting) -> bool {
        sighting.after_shutdown
            || sighting.first_time().zip(self.ending.time).is_some_and(|(time, end)| time > end)
    }

    /// Whether this occurrence of an event came no earlier than the root cause.
    fn follows_root(&self, sighting: &Sighting, event: &Event) -> bool {
        let Some(root) = self.root else { return false };
        // Within one log the order is known, so clocks get no benefit of the doubt.
        let slack = match root.first_places.get(&std::ptr::from_ref(sighting.log)) {
            Some(&place) if place <= event.headline.place => return true,
            Some(_) => SignedDuration::ZERO,
            None => CLOCK_SLACK,
        };
        sighting
            .time_of(event)
            .zip(root.began)
            .is_none_or(|(time, began)| began.duration_since(time) <= slack)
    }

    fn of_symptom(&self, sighting: &Sighting, hit: Hit) -> Option<Shelf> {
        let ends = hit.outcome() == Some(Outcome::Failed);
        let survived = sighting.survived && hit.pattern.scope == Scope::Process;
        if survived && hit.outcome() == Some(Outcome::Stuck) {
            return Some(Shelf::Harmless);
        }
        if hit.is_about_logs() {
            return Some(if self.root.is_some() || self.ending.outcome != Outcome::Unknown {
                Shelf::Other
            } else {
                Shelf::Consequence
            });
        }
        let follows = match self.root {
            _ if sighting.after_shutdown || (self.is_late(sighting) && !ends) => return None,
            Some(_) => {
                self.follows_root(sighting, sighting.event)
                    && (!survived || sighting.is_marked(Mark::Restart))
            }
            None => {
                matches!(self.ending.outcome, Outcome::Failed | Outcome::Stuck | Outcome::Unknown)
                    && !survived
            }
        };
        // A light symptom is a detail of some other finding.
        if follows {
            Some(Shelf::Consequence)
        } else {
            (hit.pattern.weight != Weight::Low).then_some(Shelf::Other)
        }
    }

    fn of_fault(&self, sighting: &Sighting) -> Option<Shelf> {
        // An unknown exception that was logged in passing was caught, and is nobody's problem.
        let in_passing = matches!(sighting.reading, Reading::Unknown(_))
            && sighting.event.level.is_some_and(|level| level <= Level::Info)
            && !sighting.is_marked(Mark::Failure);
        if !sighting.reading.is_fault()
            || in_passing
            || self.root.is_some_and(|root| root.is_told_by(sighting))
        {
            return None;
        }
        if self.root.is_some_and(|root| root.led_to(sighting)) {
            return Some(Shelf::Consequence);
        }
        let fatal = !sighting.after_shutdown
            && sighting.hits.iter().any(|hit| hit.outcome() == Some(Outcome::Failed));
        // What was already going on is no consequence. A root cause without a time, as in YARN's
        // status, came at the end.
        let is_new = self.follows_root(sighting, &sighting.seen.first)
            && (sighting.seen.count == 1 || self.root.is_some_and(|root| root.began.is_some()));
        let knock_on = sighting.reading.is_known(Weight::Low)
            || sighting.reading.hit().is_some_and(|hit| hit.pattern.points.is_some() || hit.pattern.leftover);
        Some(if self.is_late(sighting) && !fatal && !sighting.reading.is_known(Weight::High) {
            Shelf::Shutdown
        } else if knock_on && is_new && !sighting.survived && sighting.caught_objection().is_none() {
            Shelf::Consequence
        } else {
            Shelf::Other
        })
    }
}
