//! Finds every event that is the root cause, in all logs, so that the other events can be compared with it.

use std::collections::{HashMap, HashSet};

use jiff::civil::DateTime;

use crate::diagnose::collect::{ClassifiedEvent, Fault, ProcessEvent};
use crate::diagnose::decide::Cause;
use crate::diagnose::explain::writer::FindingWriter;
use crate::parse::{LinePosition, LogDigest, Thread};

/// The root cause with all its events.
pub(super) struct RootCause<'p, 'a> {
    pub fault: Fault<'p, 'a>,
    /// The class and message of each exception in its chain.
    chain: Vec<String>,
    /// The fingerprints of the faults that the decision passed on its way back to the root cause.
    later_faults: Vec<String>,
    // Every other event is compared with the root cause, which thousands of containers may have logged. So
    // the remaining fields are computed once.
    /// When the root cause was first logged.
    pub began: Option<DateTime>,
    /// The addresses of its events.
    members: HashSet<*const ProcessEvent<'a>>,
    /// Where it first appears in each log that has it.
    pub first_positions: HashMap<*const LogDigest, LinePosition>,
}

impl<'p, 'a> RootCause<'p, 'a> {
    pub fn new(writer: &FindingWriter<'p, 'a>, cause: &Cause<'p, 'a>) -> Option<Self> {
        let event = cause.event()?;
        let (fingerprint, statement) = (ClassifiedEvent::new(event).fingerprint(), event.statement());
        let all = writer
            .application
            .events()
            .filter(|other| other.classification.rank() == event.classification.rank())
            // A background thread may have met the same exception by chance.
            .filter(|other| {
                other.occurrence.thread != Thread::Background
                    || other.is_failure()
                    || other.occurrence.thread == event.occurrence.thread
            })
            .map(ClassifiedEvent::new);
        let events = all
            .filter(|other| other.fingerprint() == fingerprint || other.event.statement() == statement)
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
        let later_faults = steps
            .filter(|step| step.classification.is_fault())
            .map(|step| ClassifiedEvent::new(step).fingerprint())
            .collect();
        Some(Self { began: fault.began(), fault, chain, later_faults, members, first_positions })
    }

    /// Whether the decision found that the root cause led to this event's fault.
    pub fn led_to(&self, event: &ProcessEvent) -> bool {
        !self.later_faults.is_empty()
            && self.later_faults.contains(&ClassifiedEvent::new(event).fingerprint())
    }

    /// Whether the event is the root cause, or repeats one of the exceptions in its chain.
    pub fn is_stated_by(&self, event: &ProcessEvent) -> bool {
        let repeats = |statement: String| {
            self.chain
                .iter()
                .any(|exception| statement.starts_with(exception) || exception.starts_with(&statement))
        };
        self.members.contains(&std::ptr::from_ref(event)) || event.statement().is_some_and(repeats)
    }
}
