//! The root cause, wherever it was logged.

use std::collections::{HashMap, HashSet};

use jiff::civil::DateTime;

use crate::diagnose::fault::{Fault, Mention};
use crate::diagnose::finding::Writer;
use crate::diagnose::sighting::Sighting;
use crate::scan::{LogDigest, Place};
use crate::verdict::Role;

/// The root cause with all its sightings.
pub(super) struct Root<'p, 'a> {
    pub fault: Fault<'p, 'a>,
    /// What each exception in its chain says.
    chain: Vec<String>,
    // Every other event is held against the root cause, which thousands of containers may have logged.
    pub began: Option<DateTime>,
    sightings: HashSet<*const Sighting<'a>>,
    /// Where each log first has it.
    pub first_places: HashMap<*const LogDigest, Place>,
}

impl<'p, 'a> Root<'p, 'a> {
    pub fn new(writer: &Writer<'p, 'a>, sighting: &'p Sighting<'a>) -> Self {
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
    pub fn origin(&self, writer: &Writer, found: &'p Sighting<'a>) -> Mention<'p, 'a> {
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

    pub fn is_told_by(&self, sighting: &Sighting) -> bool {
        let echoes =
            |said: String| self.chain.iter().any(|link| said.starts_with(link) || link.starts_with(&said));
        self.sightings.contains(&std::ptr::from_ref(sighting)) || statement(sighting).is_some_and(echoes)
    }
}

fn statement(sighting: &Sighting) -> Option<String> {
    sighting.reading.excerpt().map(|line| line.statement())
}
