//! Helpers that all kinds of timeline entries share.

use crate::diagnose::explain::writer::FindingWriter;
use crate::message::{Text, message};
use crate::verdict::{Entry, EntryKind, Evidence, Finding};

/// The most entries of one kind. The latest are kept.
const MAX_OF_KIND: usize = 100;

/// Writes entries, and refers to the root cause without repeating its title.
pub(super) struct EntryWriter<'t, 'p, 'a> {
    pub writer: &'t FindingWriter<'p, 'a>,
    pub root: Option<&'t Finding>,
}

impl EntryWriter<'_, '_, '_> {
    pub fn is_root(&self, fault: &Finding) -> bool {
        self.root.is_some_and(|root| root.fingerprint == fault.fingerprint)
    }

    /// Returns what follows "because" in an entry: the fault's title, or a reference to the root cause.
    pub fn reason(&self, fault: &Finding) -> Text {
        match self.is_root(fault) {
            true => message!(reason_root_cause),
            false => message!(reason_other_fault, title = fault.title.clone()),
        }
    }

    /// Adds the fault that caused an event to its text, if that fault is known.
    pub fn with_reason(&self, event: Text, fault: Option<&Finding>) -> Text {
        match fault {
            Some(fault) => message!(event_because, event = event, reason = self.reason(fault)),
            None => event,
        }
    }
}

pub(super) fn entry(kind: EntryKind, text: Text, evidence: Option<Evidence>) -> Entry {
    let time = evidence.as_ref().and_then(|line| line.time.clone());
    Entry { time, kind, text, count: 1, period_seconds: None, fingerprint: None, evidence }
}

/// Keeps the last [`MAX_OF_KIND`] items, and adds the number of the others to `left_out`.
pub(super) fn keep_latest<T>(items: &mut Vec<T>, left_out: &mut usize) {
    *left_out += items.drain(..items.len().saturating_sub(MAX_OF_KIND)).count();
}
