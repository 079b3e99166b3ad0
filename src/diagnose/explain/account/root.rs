//! The root cause, wherever it was logged.

use std::collections::{HashMap, HashSet};

use jiff::civil::DateTime;

use crate::diagnose::collect::{Fault, Mention, Sighting};
use crate::diagnose::decide::Cause;
use crate::diagnose::explain::finding::Writer;
use crate::parse::{LinePosition, LogDigest, Thread};

/// The root cause with all its sightings.
pub(super) struct Root<'p, 'a> {
    pub fault: Fault<'p, 'a>,
    /// What each exception in its chain says.
    chain: Vec<String>,
    /// The fingerprints of the faults that the decision looked behind.
    followers: Vec<String>,
    // Every other event is held against the root cause, which thousands of containers may have logged.
    pub began: Option<DateTime>,
    sightings: HashSet<*const Sighting<'a>>,
    /// Where each log first has it.
    pub first_places: HashMap<*const LogDigest, LinePosition>,
}

impl<'p, 'a> Root<'p, 'a> {
    pub fn new(writer: &Writer<'p, 'a>, cause: &Cause<'p, 'a>) -> Option<Self> {
        let sighting = cause.sighting()?;
        let (fingerprint, said) = (Mention::of(sighting).fingerprint(), sighting.statement());
        let all = writer
            .application
            .sightings()
            .filter(|other| other.reading.rank() == sighting.reading.rank())
            // A side thread may have met the same exception by chance.
            .filter(|other| {
                other.event.thread != Thread::Background
                    || other.is_failure()
                    || other.event.thread == sighting.event.thread
            })
            .map(Mention::of);
        let mentions = all
            .filter(|other| other.fingerprint() == fingerprint || other.sighting.statement() == said)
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
        let steps = cause.chain.iter().filter_map(|step| step.lead.sighting());
        let followers =
            steps.filter(|own| own.reading.is_fault()).map(|own| Mention::of(own).fingerprint()).collect();
        Some(Self { began: fault.began(), fault, chain, followers, sightings, first_places })
    }

    pub fn led_to(&self, sighting: &Sighting) -> bool {
        !self.followers.is_empty() && self.followers.contains(&Mention::of(sighting).fingerprint())
    }

    pub fn is_told_by(&self, sighting: &Sighting) -> bool {
        let echoes =
            |said: String| self.chain.iter().any(|link| said.starts_with(link) || link.starts_with(&said));
        self.sightings.contains(&std::ptr::from_ref(sighting)) || sighting.statement().is_some_and(echoes)
    }
}
