//! What all kinds of timeline entries have in common.

use crate::diagnose::explain::writer::FindingWriter;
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

    /// ` because of this: its title`, or a reference to the root cause, to end a sentence with.
    pub fn because(&self, fault: &Finding) -> String {
        match self.is_root(fault) {
            true => " because of the root cause".into(),
            false => format!(" because of this: {}", fault.title),
        }
    }
}

pub(super) fn entry(kind: EntryKind, text: String, evidence: Option<Evidence>) -> Entry {
    let time = evidence.as_ref().and_then(|line| line.time.clone());
    Entry { time, kind, text, count: 1, period_seconds: None, fingerprint: None, evidence }
}

pub(super) fn keep_latest<T>(items: &mut Vec<T>, left_out: &mut usize) {
    *left_out += items.drain(..items.len().saturating_sub(MAX_OF_KIND)).count();
}
