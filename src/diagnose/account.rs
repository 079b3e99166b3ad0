//! Sorts all that was logged around the root cause: consequences, other problems and noise.

use std::collections::{HashMap, HashSet};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{Cause, Lead};
use super::ending::Ending;
use super::evidence;
use super::fault::{self, Fault, Mention};
use super::finding::Writer;
use super::reading::{Hit, Reading};
use super::sighting::Sighting;
use crate::Jars;
use crate::pattern::{self, Mark, Scope, Weight};
use crate::scan::{Event, Level, LogDigest, Place};
use crate::verdict::{Confidence, Evidence, Finding, Outcome, Role};

/// The most findings in each list.
const MAX_FINDINGS: usize = 25;
/// Two machines' clocks, and a log that counts whole seconds, can disagree by this much.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

pub(super) struct Account {
    pub root_cause: Option<Finding>,
    /// Where the root cause was first logged, which may be in an earlier attempt than its evidence.
    pub onset: Option<Evidence>,
    pub consequences: Vec<Finding>,
    pub other_problems: Vec<Finding>,
    pub harmless: Vec<Finding>,
    /// Findings beyond the lists' bounds.
    pub left_out: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    Consequence,
    Other,
    Harmless,
    Shutdown,
}

impl Account {
    pub fn new<'p, 'a>(
        writer: &Writer<'p, 'a>,
        ending: &Ending,
        cause: Option<Cause<'p, 'a>>,
        jars: &Jars,
    ) -> Self {
        let (root, root_cause) = match cause.map(|cause| (cause.lead, cause.confidence())) {
            Some((Lead::Event(sighting), confidence)) => {
                let root = Root::new(writer, sighting);
                let finding =
                    writer.finding_with(jars, &root.fault, root.origin(writer, sighting), confidence);
                (Some(root), Some(finding))
            }
            Some((Lead::LastLine(log, line), _)) => (None, Some(writer.last_line(log, line))),
            None => (None, None),
        };

        let sorter = Sorter { ending, root: root.as_ref() };
        let mut sorted: Vec<_> =
            writer.application.sightings().flat_map(|sighting| sorter.sort(sighting)).collect();
        join_symptoms(&mut sorted);
        join_problems(&mut sorted);
        let mut left_out = 0;
        let on = |wanted: Shelf| {
            sorted.iter().filter(move |(shelf, _)| *shelf == wanted).map(|(_, mention)| *mention)
        };
        let mut write = |shelf| {
            let mut faults = Fault::gather(on(shelf));
            if shelf == Shelf::Other {
                faults.sort_by_key(|fault| std::cmp::Reverse(fault.mentions[0].reading.rank()));
            }
            left_out += faults.len().saturating_sub(MAX_FINDINGS);
            let finding = |fault: &Fault<'p, 'a>| {
                let shown = fault.earliest();
                writer.finding(
                    fault,
                    shown,
                    if shown.reading.hit().is_some() { Confidence::Medium } else { Confidence::Low },
                )
            };
            faults.iter().take(MAX_FINDINGS).map(finding).collect::<Vec<_>>()
        };
        let (mut consequences, other_problems, mut harmless) =
            (write(Shelf::Consequence), write(Shelf::Other), write(Shelf::Harmless));
        if let Some(root) = &root_cause {
            for consequence in &mut consequences {
                consequence.category = root.category;
                without_advice(consequence);
            }
        }
        harmless.extend(shutdown_noise(writer, on(Shelf::Shutdown).collect()));
        let onset = root.map(|root| evidence::first(root.fault.earliest().sighting));
        Self { root_cause, onset, consequences, other_problems, harmless, left_out }
    }
}

/// For what is no fault of its own here.
fn without_advice(finding: &mut Finding) {
    (finding.fixes, finding.owner, finding.retryable) = (Vec::new(), None, None);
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

/// All errors after the end as one finding: which they are does not matter.
fn shutdown_noise<'p, 'a>(writer: &Writer<'p, 'a>, mentions: Vec<Mention<'p, 'a>>) -> Option<Finding> {
    let pattern = "unknown.after-shutdown".to_owned();
    let shown = *mentions.first()?;
    let fault = Fault { fingerprint: fault::fingerprint(std::slice::from_ref(&pattern)), mentions };
    let mut finding = writer.finding(&fault, shown, Confidence::Medium);
    without_advice(&mut finding);
    Some(Finding {
        pattern,
        title: "Errors during shutdown".into(),
        explanation: "These came after the job had ended or the process was told to stop, \
                      when its peers were already gone."
            .into(),
        details: Vec::new(),
        hosts: Vec::new(),
        ..finding
    })
}

/// The root cause with all its sightings.
struct Root<'p, 'a> {
    fault: Fault<'p, 'a>,
    /// What each exception in its chain says.
    chain: Vec<String>,
    // Every other event is held against the root cause, which thousands of containers may have logged.
    began: Option<DateTime>,
    sightings: HashSet<*const Sighting<'a>>,
    /// Where each log first has it.
    first_places: HashMap<*const LogDigest, Place>,
}

impl<'p, 'a> Root<'p, 'a> {
    fn new(writer: &Writer<'p, 'a>, sighting: &'p Sighting<'a>) -> Self {
        let (fingerprint, said) = (Mention::of(sighting).fingerprint(), statement(sighting));
        let all = writer
            .application
            .sightings()
            .filter(|other| other.reading.rank() == sighting.reading.rank())
            .map(Mention::of);
        let mentions = all
            .filter(|other| other.fingerprint() == fingerprint || statement(other.sighting) == said)
            .collect();
        let chain = sighting.event.links.iter().map(|link| link.excerpt.statement()).collect();
        let fault = Fault { fingerprint, mentions };
        let (mut sightings, mut first_places) = (HashSet::new(), HashMap::new());
        for &Mention { sighting, .. } in &fault.mentions {
            sightings.insert(std::ptr::from_ref(sighting));
            let place = sighting.seen.first.headline.place;
            let first = first_places.entry(std::ptr::from_ref(sighting.log)).or_insert(place);
            *first = place.min(*first);
        }
        Self { began: fault.began(), fault, chain, sightings, first_places }
    }

    /// Where it happened: a master repeats what a worker threw, and a client what the master said.
    fn origin(&self, writer: &Writer, found: &'p Sighting<'a>) -> Mention<'p, 'a> {
        let said = statement(found);
        let attempt = |sighting: &Sighting| sighting.container().map(|id| id.attempt);
        let same = |other: &Mention| {
            statement(other.sighting) == said
                && (attempt(found).is_none() || attempt(found) == attempt(other.sighting))
        };
        let nearness = |other: &Mention| {
            let in_worker = writer
                .application
                .process_of(other.sighting)
                .is_some_and(|process| process.role == Some(Role::Worker));
            (
                !in_worker,
                other.sighting.container().is_none(),
                !std::ptr::eq(other.sighting, found),
                other.sighting.seen.first.time,
            )
        };
        self.fault.mentions.iter().copied().filter(same).min_by_key(nearness).unwrap_or(Mention::of(found))
    }

    fn is_told_by(&self, sighting: &Sighting) -> bool {
        let echoes =
            |said: String| self.chain.iter().any(|link| said.starts_with(link) || link.starts_with(&said));
        self.sightings.contains(&std::ptr::from_ref(sighting)) || statement(sighting).is_some_and(echoes)
    }
}

fn statement(sighting: &Sighting) -> Option<String> {
    sighting.reading.excerpt().map(|line| line.statement())
}

struct Sorter<'r, 'p, 'a> {
    ending: &'r Ending,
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
            || sighting.seen.first.time.zip(self.ending.time).is_some_and(|(time, end)| time > end)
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
        event.time.zip(root.began).is_none_or(|(time, began)| began.duration_since(time) <= slack)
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
        } else if knock_on && is_new && !sighting.survived {
            Shelf::Consequence
        } else {
            Shelf::Other
        })
    }
}
