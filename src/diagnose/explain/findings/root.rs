//! The root cause, wherever it was logged.

use std::collections::{HashMap, HashSet};

use jiff::civil::DateTime;

use crate::diagnose::collect::{ClassifiedEvent, Fault, ProcessEvent};
use crate::diagnose::decide::Cause;
use crate::diagnose::explain::writer::FindingWriter;
use crate::parse::{LinePosition, LogDigest, Thread};

/// The root cause with all its events.
pub(super) struct RootCause<'p, 'a> {
    pub fault: Fault<'p, 'a>,
    /// What each exception in its chain says.
    chain: Vec<String>,
    /// The fingerprints of the faults that the decision looked behind.
    followers: Vec<String>,
    // Every other event is held against the root cause, which thousands of containers may have logged.
    pub began: Option<DateTime>,
    members: HashSet<*const ProcessEvent<'a>>,
    /// Where each log first has it.
    pub first_positions: HashMap<*const LogDigest, LinePosition>,
}

impl<'p, 'a> RootCause<'p, 'a> {
    pub fn new(writer: &FindingWriter<'p, 'a>, cause: &Cause<'p, 'a>) -> Option<Self> {
        let event = cause.event()?;
        let (fingerprint, said) = (ClassifiedEvent::new(event).fingerprint(), event.statement());
        let all = writer
            .application
            .events()
            .filter(|other| other.classification.rank() == event.classification.rank())
            // A side thread may have met the same exception by chance.
            .filter(|other| {
                other.occurrence.thread != Thread::Background
                    || other.is_failure()
                    || other.occurrence.thread == event.occurrence.thread
            })
            .map(ClassifiedEvent::new);
        let events = all
            .filter(|other| other.fingerprint() == fingerprint || other.event.statement() == said)
            .collect();
        let chain =
            event.occurrence.exceptions.iter().map(|exception| exception.excerpt.statement()).collect();
        let fault = Fault { fingerprint, events };
        let (mut members, mut first_positions) = (HashSet::new(), HashMap::new());
        for &ClassifiedEvent { event, .. } in &fault.events {
            members.insert(std::ptr::from_ref(event));
            let position = event.group.first.headline.position;
            let first = first_positions.entry(std::ptr::from_ref(event.log)).or_insert(position);
            *first = position.min(*first);
        }
        let steps = cause.chain.iter().filter_map(|step| step.source.event());
        let followers = steps
            .filter(|step| step.classification.is_fault())
            .map(|step| ClassifiedEvent::new(step).fingerprint())
            .collect();
        Some(Self { began: fault.began(), fault, chain, followers, members, first_positions })
    }

    pub fn led_to(&self, event: &ProcessEvent) -> bool {
        !self.followers.is_empty() && self.followers.contains(&ClassifiedEvent::new(event).fingerprint())
    }

    pub fn is_told_by(&self, event: &ProcessEvent) -> bool {
        let echoes = |said: String| {
            self.chain.iter().any(|exception| said.starts_with(exception) || exception.starts_with(&said))
        };
        self.members.contains(&std::ptr::from_ref(event)) || event.statement().is_some_and(echoes)
    }
}
