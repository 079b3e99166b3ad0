//! Gathers findings by their fingerprint.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::ledger::{Fault, History, Record};
use super::names::Name;
use super::{Cause, Example};
use crate::Result;
use crate::verdict::Owner;

/// The applications with one fingerprint, from the earliest to the latest. Never empty.
pub(super) struct Group<'h>(pub Vec<(&'h Record, &'h Fault)>);

/// The groups of the faults that `pick` gives, the largest first.
pub(super) fn gather<'h>(
    history: &'h History,
    records: impl IntoIterator<Item = &'h Record>,
    pick: fn(&Record) -> &[Fault],
) -> Vec<Group<'h>> {
    let mut groups: HashMap<Name, Vec<(&Record, &Fault)>> = HashMap::new();
    for record in records {
        for fault in pick(record) {
            let members = groups.entry(fault.fingerprint).or_default();
            if !members.last().is_some_and(|&(last, _)| std::ptr::eq(last, record)) {
                members.push((record, fault));
            }
        }
    }
    let mut groups: Vec<_> = groups.into_values().map(Group).collect();
    groups.sort_by_key(|group| {
        let (record, fault) = group.latest();
        (Reverse((group.0.len(), record.time)), &history.names[fault.fingerprint])
    });
    groups
}

pub(super) fn describe(history: &History, groups: &[Group]) -> Result<Vec<Cause>> {
    groups.iter().map(|group| group.describe(history)).collect()
}

impl<'h> Group<'h> {
    pub fn latest(&self) -> (&'h Record, &'h Fault) {
        self.0[self.0.len() - 1]
    }

    pub fn describe(&self, history: &History) -> Result<Cause> {
        let (record, fault) = self.latest();
        let mut note = history.note(record)?;
        let quote = note.quotes.swap_remove(fault.quote as usize);
        let naming = |owner: &Option<Owner>| self.0.iter().filter(|(_, own)| own.owner == *owner).count();
        Ok(Cause {
            fingerprint: history.names[fault.fingerprint].into(),
            pattern: history.names[fault.pattern].into(),
            title: quote.title,
            category: fault.category,
            owner: [None, Some(Owner::User), Some(Owner::Platform)].into_iter().max_by_key(naming).flatten(),
            count: self.0.len(),
            users: history.names.counts(self.0.iter().filter_map(|(record, _)| record.user)),
            first: self.0.iter().find_map(|(record, _)| record.time),
            last: record.time,
            example: Example {
                application: record.id.as_deref().map(Into::into),
                locations: note.locations,
                evidence: quote.evidence.into_iter().next(),
                fix: quote.fix,
            },
        })
    }
}
