//! Groups findings by their fingerprint. Each group becomes a row, which says only what is true of every
//! finding in it and counts what differs.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::dataset::Dataset;
use super::interner::Symbol;
use super::record::{FindingRecord, Occurrence, Record};
use super::variants::{MAX_VARIANTS, Variants, all_equal};
use super::{Cause, Count, Example};
use crate::Result;
use crate::text::words::word;
use crate::verdict::Owner;

/// How many of the hosts that a group's findings name are listed.
const MAX_HOSTS: usize = 10;

/// The findings that have one fingerprint.
pub(super) struct FingerprintGroup<'d> {
    /// At most one for each application, from the earliest to the latest. The list is never empty.
    pub occurrences: Vec<Occurrence<'d>>,
}

/// Groups the findings that `pick` selects from each record. The largest group comes first.
pub(super) fn group_by_fingerprint<'d>(
    dataset: &'d Dataset,
    records: impl IntoIterator<Item = &'d Record>,
    pick: fn(&Record) -> &[FindingRecord],
) -> Vec<FingerprintGroup<'d>> {
    let mut groups: HashMap<Symbol, Vec<Occurrence>> = HashMap::new();
    for record in records {
        for finding in pick(record) {
            let occurrences = groups.entry(finding.fingerprint).or_default();
            if !occurrences.last().is_some_and(|last| std::ptr::eq(last.record, record)) {
                occurrences.push(Occurrence { record, finding });
            }
        }
    }
    let mut groups: Vec<_> =
        groups.into_values().map(|occurrences| FingerprintGroup { occurrences }).collect();
    groups.sort_by_key(|group| {
        let Occurrence { record, finding } = group.latest();
        (Reverse((group.occurrences.len(), record.time)), &dataset.names[finding.fingerprint])
    });
    groups
}

pub(super) fn describe_all(dataset: &Dataset, groups: &[FingerprintGroup]) -> Result<Vec<Cause>> {
    groups.iter().map(|group| group.describe(dataset, MAX_VARIANTS)).collect()
}

impl<'d> FingerprintGroup<'d> {
    pub fn latest(&self) -> Occurrence<'d> {
        self.occurrences[self.occurrences.len() - 1]
    }

    pub fn records(&self) -> impl Iterator<Item = &'d Record> {
        self.occurrences.iter().map(|occurrence| occurrence.record)
    }

    pub fn findings(&self) -> impl Iterator<Item = &'d FindingRecord> {
        self.occurrences.iter().map(|occurrence| occurrence.finding)
    }

    /// Builds the group's row, which lists at most `max_variants` different titles.
    pub fn describe(&self, dataset: &Dataset, max_variants: usize) -> Result<Cause> {
        let (occurrences, latest) = (&self.occurrences, self.latest());
        let pattern = &dataset.names[latest.finding.pattern];
        let mut record_texts = dataset.record_texts(latest.record)?;
        let texts = record_texts.findings.swap_remove(latest.finding.texts_index as usize);
        let (title, variants) = match all_equal(occurrences, |finding| (finding.title_hash, finding.fix_hash))
        {
            true => (texts.title.clone(), Vec::new()),
            false => {
                let variants = Variants::new(dataset, occurrences, max_variants)?;
                (variants.general_title(pattern)?, variants.describe()?)
            }
        };
        let categories = self.tally_if_different(|finding| finding.category, word);
        let has_top_category = |finding: &&FindingRecord| {
            categories.first().is_none_or(|top| top.name == word(finding.category))
        };
        let count_owned_by =
            |owner: &Option<Owner>| self.findings().filter(|finding| finding.owner == *owner).count();
        let retryable_counts = self.tally_if_different(
            |finding| finding.retryable,
            |retryable| retryable.map_or("unknown".into(), |retryable| retryable.to_string()),
        );
        let mut hosts = self.blamed_hosts(dataset);
        let host_count = hosts.len();
        hosts.truncate(MAX_HOSTS);
        Ok(Cause {
            fingerprint: dataset.names[latest.finding.fingerprint].into(),
            pattern: pattern.into(),
            title,
            fix: texts.fix.clone().filter(|_| all_equal(occurrences, |finding| finding.fix_hash)),
            category: self.findings().find(has_top_category).unwrap_or(latest.finding).category,
            owner: [None, Some(Owner::User), Some(Owner::Platform)]
                .into_iter()
                .max_by_key(count_owned_by)
                .flatten(),
            retryable: latest.finding.retryable.filter(|_| retryable_counts.is_empty()),
            count: occurrences.len(),
            variants,
            categories,
            owners: self
                .tally_if_different(|finding| finding.owner, |owner| owner.map_or("unknown".into(), word)),
            retryable_counts,
            hosts,
            host_count,
            users: dataset.names.tally(self.records().filter_map(|record| record.user)),
            first: self.records().find_map(|record| record.time),
            last: latest.record.time,
            example: Example {
                application: latest.record.application_id(),
                locations: record_texts.locations,
                title: texts.title,
                evidence: texts.evidence.into_iter().next(),
                fix: texts.fix,
            },
        })
    }

    /// Counts the findings by the `name` of their `value`. The result is empty if all have the same value.
    fn tally_if_different<T: PartialEq>(
        &self,
        value: fn(&FindingRecord) -> T,
        name: fn(T) -> String,
    ) -> Vec<Count> {
        match all_equal(&self.occurrences, value) {
            true => Vec::new(),
            false => Count::tally(self.findings().map(value).map(name)),
        }
    }

    /// Counts how many of the findings name each host as a suspect.
    fn blamed_hosts(&self, dataset: &Dataset) -> Vec<Count> {
        let blames = self.occurrences.iter().flat_map(|Occurrence { record, finding }| {
            record.blames.iter().filter(|blame| blame.fingerprint == finding.fingerprint)
        });
        dataset.names.tally(blames.map(|blame| blame.host))
    }
}

impl Cause {
    /// The owner, if all the findings name the same one.
    pub fn shared_owner(&self) -> Option<Owner> {
        self.owner.filter(|_| self.owners.is_empty())
    }
}
