//! Breaks a row down into variants. A variant is those of the row's findings that have one title, and it
//! is broken down further by their fixes.
//!
//! Findings are counted by the hashes in their records, so only the texts that are shown have to be loaded
//! and masked.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::dataset::Dataset;
use super::record::{FindingRecord, Occurrence};
use super::texts::FindingTexts;
use super::{Variant, VariantFix, title};
use crate::Result;
use crate::message::Text;

/// How many variants a cause lists.
pub(super) const MAX_VARIANTS: usize = 10;
/// How many fixes a variant lists.
const MAX_FIXES: usize = 3;

/// Findings that have the same title, or the same fix.
struct SameText<'d> {
    /// The texts of the latest one.
    texts: FindingTexts,
    /// From the earliest to the latest.
    occurrences: Vec<Occurrence<'d>>,
}

/// A row's findings, split by their titles.
pub(super) struct Variants<'d> {
    dataset: &'d Dataset<'d>,
    /// The most common titles, which the row lists.
    listed: Vec<SameText<'d>>,
    /// One finding for each of the other titles.
    unlisted: Vec<Occurrence<'d>>,
}

impl<'d> Variants<'d> {
    /// `occurrences` must not be empty. `max_listed` must be at least 2, because a single listed title is
    /// taken to be the only one.
    pub fn new(dataset: &'d Dataset<'d>, occurrences: &[Occurrence<'d>], max_listed: usize) -> Result<Self> {
        let is_same = |a: &FindingTexts, b: &FindingTexts| *a.title == *b.title;
        let (listed, unlisted) =
            split_by_text(dataset, occurrences, |finding| finding.title_hash, is_same, max_listed)?;
        Ok(Self { dataset, listed, unlisted })
    }

    /// A title that is true of all the findings.
    pub fn general_title(&self, pattern: &str) -> Result<Text> {
        let listed: Vec<_> = self.listed.iter().map(|variant| &variant.texts.title).collect();
        let unlisted = self.unlisted.iter().map(|&occurrence| self.dataset.unmasked_title(occurrence));
        match listed[..] {
            [only] => Ok(only.clone()),
            _ => title::generalize(pattern, self.dataset.translator.language(), &listed, unlisted),
        }
    }

    pub fn describe(self) -> Result<Vec<Variant>> {
        let describe = |variant: SameText<'d>| {
            let (title, count, application) =
                (variant.texts.title.clone(), variant.occurrences.len(), variant.latest_application());
            let fix_hash = |finding: &FindingRecord| finding.fix_hash;
            let by_fix = match all_equal(&variant.occurrences, fix_hash) {
                true => vec![variant],
                false => {
                    let is_same = |a: &FindingTexts, b: &FindingTexts| a.fix.as_deref() == b.fix.as_deref();
                    split_by_text(self.dataset, &variant.occurrences, fix_hash, is_same, MAX_FIXES)?.0
                }
            };
            let fixes = by_fix.into_iter().filter_map(|same_fix| {
                let (count, application) = (same_fix.occurrences.len(), same_fix.latest_application());
                Some(VariantFix { text: same_fix.texts.fix?, count, application })
            });
            Ok(Variant { title, count, application, fixes: fixes.collect() })
        };
        self.listed.into_iter().map(describe).collect()
    }
}

impl SameText<'_> {
    fn latest_application(&self) -> Option<String> {
        self.occurrences.last()?.record.application_id()
    }
}

/// Whether all the findings have the same `value`.
pub(super) fn all_equal<T: PartialEq>(
    occurrences: &[Occurrence],
    value: impl Fn(&FindingRecord) -> T,
) -> bool {
    occurrences.windows(2).all(|pair| value(pair[0].finding) == value(pair[1].finding))
}

/// Splits the findings by one of their texts, which `hash` and `is_same` select.
///
/// Returns the `max_listed` most common texts, and one finding for each of the others. Of two texts that
/// are equally common, the one that occurred later comes first.
fn split_by_text<'d>(
    dataset: &Dataset,
    occurrences: &[Occurrence<'d>],
    hash: fn(&FindingRecord) -> u64,
    is_same: fn(&FindingTexts, &FindingTexts) -> bool,
    max_listed: usize,
) -> Result<(Vec<SameText<'d>>, Vec<Occurrence<'d>>)> {
    let mut by_hash = HashMap::<u64, Vec<usize>>::new();
    for (index, occurrence) in occurrences.iter().enumerate() {
        by_hash.entry(hash(occurrence.finding)).or_default().push(index);
    }
    let rank = |indexes: &[usize]| Reverse((indexes.len(), indexes.last().copied()));
    let latest = |indexes: &[usize]| occurrences[indexes[indexes.len() - 1]];
    let mut groups: Vec<_> = by_hash.into_values().collect();
    groups.sort_unstable_by_key(|indexes| rank(indexes));

    let (mut listed, mut groups) = (Vec::<(FindingTexts, Vec<usize>)>::new(), groups.into_iter().peekable());
    while let Some(next) = groups.peek() {
        let texts = dataset.finding_texts(latest(next))?;
        // The hashes are of the stored texts. Two of those become equal once they are masked, if they
        // differ only in a secret that an earlier release left in them.
        match listed.iter().position(|(known, _)| is_same(known, &texts)) {
            Some(same) => listed[same].1.extend(groups.next().into_iter().flatten()),
            None if listed.len() < max_listed => listed.extend(groups.next().map(|indexes| (texts, indexes))),
            None => break,
        }
    }
    listed.iter_mut().for_each(|(_, indexes)| indexes.sort_unstable());
    listed.sort_unstable_by_key(|(_, indexes)| rank(indexes));
    let same_text = |(texts, indexes): (FindingTexts, Vec<usize>)| SameText {
        texts,
        occurrences: indexes.into_iter().map(|index| occurrences[index]).collect(),
    };
    Ok((listed.into_iter().map(same_text).collect(), groups.map(|indexes| latest(&indexes)).collect()))
}
