//! Gathers findings by their fingerprint, and says of each group only what is true of all in it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::ledger::{Fault, History, Member, Record};
use super::names::{self, Name};
use super::variants::{MOST_TITLES, Variants, are_alike};
use super::{Cause, Count, Example};
use crate::Result;
use crate::text::words::word;
use crate::verdict::Owner;

/// How many of the hosts that a group's findings name are listed.
const MOST_HOSTS: usize = 10;

/// The applications with one fingerprint, from the earliest to the latest. Never empty.
pub(super) struct Group<'h>(pub Vec<Member<'h>>);

/// The groups of the faults that `pick` gives, the largest first.
pub(super) fn gather<'h>(
    history: &'h History,
    records: impl IntoIterator<Item = &'h Record>,
    pick: fn(&Record) -> &[Fault],
) -> Vec<Group<'h>> {
    let mut groups: HashMap<Name, Vec<Member>> = HashMap::new();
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
    pub fn latest(&self) -> Member<'h> {
        self.0[self.0.len() - 1]
    }

    pub fn describe(&self, history: &History) -> Result<Cause> {
        self.describe_with(history, MOST_TITLES)
    }

    /// The same, with at most so many variants.
    pub fn describe_with(&self, history: &History, most_titles: usize) -> Result<Cause> {
        let (members, (record, fault)) = (&self.0, self.latest());
        let pattern = &history.names[fault.pattern];
        let mut note = history.note(record)?;
        let quote = note.quotes.swap_remove(fault.quote as usize);
        let (title, variants) = match are_alike(members, |own| (own.title_hash, own.fix_hash)) {
            true => (quote.title.clone(), Vec::new()),
            false => {
                let variants = Variants::new(history, members, most_titles)?;
                (variants.title(pattern)?, variants.describe()?)
            }
        };
        let categories = self.differences(|own| own.category, word);
        let is_commonest =
            |own: &&Member| categories.first().is_none_or(|most| most.name == word(own.1.category));
        let naming = |owner: &Option<Owner>| members.iter().filter(|(_, own)| own.owner == *owner).count();
        let reruns =
            self.differences(|own| own.retryable, |own| own.map_or("unknown".into(), |own| own.to_string()));
        let mut hosts = self.hosts(history);
        let host_count = hosts.len();
        hosts.truncate(MOST_HOSTS);
        Ok(Cause {
            fingerprint: history.names[fault.fingerprint].into(),
            pattern: pattern.into(),
            title,
            fix: quote.fix.clone().filter(|_| are_alike(members, |own| own.fix_hash)),
            category: members.iter().find(is_commonest).map_or(fault.category, |(_, own)| own.category),
            owner: [None, Some(Owner::User), Some(Owner::Platform)].into_iter().max_by_key(naming).flatten(),
            retryable: fault.retryable.filter(|_| reruns.is_empty()),
            count: members.len(),
            variants,
            categories,
            owners: self.differences(|own| own.owner, |own| own.map_or("unknown".into(), word)),
            retryable_counts: reruns,
            hosts,
            host_count,
            users: history.names.counts(members.iter().filter_map(|(record, _)| record.user)),
            first: members.iter().find_map(|(record, _)| record.time),
            last: record.time,
            example: Example {
                application: record.id.as_deref().map(Into::into),
                locations: note.locations,
                title: quote.title,
                evidence: quote.evidence.into_iter().next(),
                fix: quote.fix,
            },
        })
    }

    /// How many members have each value, by its name. Empty if they all have the same.
    fn differences<T: PartialEq>(&self, value: fn(&Fault) -> T, name: fn(T) -> String) -> Vec<Count> {
        match are_alike(&self.0, value) {
            true => Vec::new(),
            false => names::counts(self.0.iter().map(|(_, fault)| name(value(fault)))),
        }
    }

    /// How many members name each host.
    fn hosts(&self, history: &History) -> Vec<Count> {
        let blames = self.0.iter().flat_map(|(record, fault)| {
            record.blames.iter().filter(|blame| blame.fingerprint == fault.fingerprint)
        });
        history.names.counts(blames.map(|blame| blame.host))
    }
}

impl Cause {
    /// Its owner, unless its findings differ in that.
    pub fn shared_owner(&self) -> Option<Owner> {
        self.owner.filter(|_| self.owners.is_empty())
    }
}
