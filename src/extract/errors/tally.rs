//! Adds up the occurrences of errors, in bounded memory.
//!
//! A *family* is all errors with one fingerprint and one class of exception. Its *variants* differ in the words of
//! their messages. Each variant is listed by itself, unless there are so many that the words must be data.

use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::civil::DateTime;

use super::histogram::Histogram;
use crate::Library;
use crate::diagnose::{ErrorDescription, describe_error};
use crate::extract::walk::Log;
use crate::parse::Occurrences;

/// A family with more variants than this is listed as one error.
const MAX_VARIANTS: usize = 8;
/// Once there are this many families, further errors are told apart only by their class, or else by the first
/// [`COARSE_WORDS`] of their message. Once there are twice as many, further ones all count as one.
const MAX_FAMILIES: usize = 2000;
const COARSE_WORDS: usize = 2;
/// How many kinds of events are remembered, so that they need not be described again.
const MAX_KNOWN_KEYS: usize = 50_000;

/// One entry of the list.
pub(super) struct Tally {
    /// The earliest occurrence, with its time and the index of its log. Its line counts in that log.
    pub example: ErrorDescription,
    pub example_time: Option<DateTime>,
    pub example_log: u32,
    pub count: u64,
    /// The indexes of the logs that have it.
    pub logs: BTreeSet<u32>,
    pub times: Histogram,
    /// Whether it stands for errors with different words.
    pub varies: bool,
}

#[derive(Default)]
struct Family {
    variants: Vec<Tally>,
}

/// A family's index, and the index of a variant in it. All variants are the first once they have been joined.
type Place = (usize, usize);

#[derive(Default)]
pub(super) struct Tallies {
    families: Vec<Family>,
    by_name: HashMap<[String; 2], usize>,
    /// The place for each [`Occurrences::key`], or `None` for events that are not errors.
    places: HashMap<u64, Option<Place>>,
}

impl Tallies {
    pub fn add(&mut self, log: &Log, mut found: Occurrences, library: &Library) {
        found.all.retain(|&(line, _)| log.wants(log.newlines + line));
        if found.all.is_empty() {
            return;
        }
        let describe = || {
            let example = describe_error(&found.example, library)?;
            Some(ErrorDescription { line: log.newlines + example.line, ..example })
        };
        let new_tally = |example| Tally {
            example,
            example_time: found.example_time,
            example_log: log.index,
            count: 0,
            logs: BTreeSet::new(),
            times: Histogram::default(),
            varies: false,
        };
        if self.places.len() == MAX_KNOWN_KEYS {
            self.places.clear();
        }
        let place = self.places.get(&found.key).copied();
        let place = place.unwrap_or_else(|| describe().map(|example| self.place(new_tally(example))));
        self.places.insert(found.key, place);
        let Some((family, variant)) = place else { return };
        let variants = &mut self.families[family].variants;
        let variant = variant.min(variants.len() - 1);
        let tally = &mut variants[variant];
        if found.has_earlier_example(tally.example_time)
            && let Some(example) = describe()
        {
            (tally.example, tally.example_time, tally.example_log) = (example, found.example_time, log.index);
        }
        tally.count += found.all.len() as u64;
        tally.logs.insert(log.index);
        found.all.iter().filter_map(|&(_, time)| time).for_each(|time| tally.times.add(time));
    }

    /// Returns the place of an error, and adds its empty tally if it is new.
    fn place(&mut self, new: Tally) -> Place {
        let ErrorDescription { fingerprint, class, stable_title, .. } = &new.example;
        let first_words = || stable_title.split(' ').take(COARSE_WORDS).collect::<Vec<_>>().join(" ");
        let coarse = if class.is_empty() { first_words() } else { class.clone() };
        let names = [
            ([fingerprint.clone(), class.clone()], MAX_FAMILIES),
            ([String::new(), coarse], 2 * MAX_FAMILIES),
            (Default::default(), usize::MAX),
        ];
        let mut names = names.into_iter();
        let name = names.find(|(name, most)| self.by_name.contains_key(name) || self.families.len() < *most);
        let index =
            *self.by_name.entry(name.expect("the last has no limit").0).or_insert(self.families.len());
        self.families.resize_with(self.families.len().max(index + 1), Family::default);
        (index, self.families[index].place(new))
    }

    pub fn finish(self) -> Vec<Tally> {
        self.families.into_iter().flat_map(|family| family.variants).collect()
    }
}

impl Family {
    fn place(&mut self, new: Tally) -> usize {
        let is_same = |known: &Tally| known.varies || known.example.stable_title == new.example.stable_title;
        if let Some(variant) = self.variants.iter().position(is_same) {
            return variant;
        }
        self.variants.push(new);
        if self.variants.len() > MAX_VARIANTS {
            self.variants = self.variants.drain(..).reduce(Tally::joined).into_iter().collect();
        }
        self.variants.len() - 1
    }
}

impl Tally {
    /// A key that sorts by the first occurrence. Errors without a time come last.
    pub fn order(&self) -> impl Ord + use<> {
        (self.example_time.is_none(), self.example_time, self.example_log, self.example.line)
    }

    fn joined(self, other: Self) -> Self {
        let (mut first, later) = if self.order() <= other.order() { (self, other) } else { (other, self) };
        (first.count, first.varies) = (first.count + later.count, true);
        first.logs.extend(later.logs);
        first.times.join(later.times);
        first
    }
}
