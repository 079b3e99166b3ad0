//! Groups the events that show the same fault, wherever and however often it was logged.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;

use super::classification::Classification;
use super::fingerprint::{self, function, without_numbers};
use super::process_event::ProcessEvent;
use crate::pattern::Fact;

/// The names of the captures that go into a fingerprint, because they say which fault it is. Other captures,
/// such as hosts, paths and sizes, vary from run to run.
pub const IDENTITY: [&str; 8] = [
    Fact::JobName.name(),
    Fact::Class.name(),
    Fact::Member.name(),
    Fact::Module.name(),
    Fact::Identifier.name(),
    Fact::Option.name(),
    Fact::Queue.name(),
    Fact::Kind.name(),
];

/// An event, taken under one classification. That is usually the event's main one, but an event that states a
/// fault can also be listed for each symptom that it shows.
#[derive(Clone, Copy)]
pub struct ClassifiedEvent<'p, 'a> {
    pub event: &'p ProcessEvent<'a>,
    pub classification: Classification<'a>,
}

/// All events that have the same fingerprint, in the order in which they were given.
pub struct Fault<'p, 'a> {
    pub fingerprint: String,
    pub events: Vec<ClassifiedEvent<'p, 'a>>,
}

impl<'p, 'a> ClassifiedEvent<'p, 'a> {
    pub fn new(event: &'p ProcessEvent<'a>) -> Self {
        Self { event, classification: event.classification }
    }

    /// Returns the hash that identifies this fault across containers and runs.
    pub fn fingerprint(&self) -> String {
        fingerprint_of(self.classification)
    }
}

/// See [`ClassifiedEvent::fingerprint`].
pub fn fingerprint_of(classification: Classification) -> String {
    let parts = match classification {
        Classification::Unknown(exception) => {
            let frame = exception.identifying_frame();
            vec![
                exception.excerpt.focus(),
                frame.map_or_else(|| without_numbers(&exception.excerpt.statement()), function),
            ]
        }
        Classification::ErrorLine(line) | Classification::Message(line) => {
            vec![without_numbers(&line.statement())]
        }
        classification => classification.pattern_match().map_or_else(Vec::new, |matched| {
            // A JVM writes the same class name with dots in some messages and with slashes in others.
            let names =
                IDENTITY.into_iter().filter_map(|name| Some(matched.value_named(name)?.replace('/', ".")));
            [matched.pattern.id.clone()].into_iter().chain(names).collect()
        }),
    };
    fingerprint::hash(&parts)
}

impl<'p, 'a> Fault<'p, 'a> {
    /// Groups events into faults, sorted by when each began. Faults without a time come last.
    pub fn gather(events: impl IntoIterator<Item = ClassifiedEvent<'p, 'a>>) -> Vec<Self> {
        let (mut faults, mut indexes) = (Vec::<Self>::new(), BTreeMap::new());
        for classified in events {
            let fingerprint = classified.fingerprint();
            let index = *indexes.entry(fingerprint.clone()).or_insert(faults.len());
            match faults.get_mut(index) {
                Some(fault) => fault.events.push(classified),
                None => faults.push(Self { fingerprint, events: vec![classified] }),
            }
        }
        faults.sort_by_cached_key(|fault| (fault.began().is_none(), fault.began()));
        faults
    }

    pub fn began(&self) -> Option<DateTime> {
        self.events.iter().filter_map(|classified| classified.event.first_time()).min()
    }

    pub fn earliest(&self) -> ClassifiedEvent<'p, 'a> {
        let began = self.began();
        *self
            .events
            .iter()
            .find(|classified| classified.event.first_time() == began)
            .unwrap_or(&self.events[0])
    }

    /// Returns how often the fault was logged, including in workers that were only counted.
    pub fn count(&self) -> u64 {
        self.events
            .iter()
            .map(|classified| classified.event.group.count + classified.event.group.counted_only.count)
            .sum()
    }

    pub fn container_count(&self) -> usize {
        let events = || self.events.iter().map(|classified| classified.event);
        // A worker that was only counted may have logged several of these events, so a sum could count it
        // twice.
        let counted = events().map(|event| event.group.counted_only.containers).max().unwrap_or(0);
        events().filter_map(ProcessEvent::container).collect::<BTreeSet<_>>().len() + counted
    }
}
