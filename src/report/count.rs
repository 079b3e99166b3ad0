//! Counts how often each name occurs in a list.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;

use super::Count;

impl Count {
    /// One count for each distinct name, the most common first. Equal counts are in the order of their names.
    pub(super) fn tally<T: Hash + Ord + Into<String>>(names: impl IntoIterator<Item = T>) -> Vec<Self> {
        let mut counts = HashMap::new();
        names.into_iter().for_each(|name| *counts.entry(name).or_insert(0) += 1);
        let mut counts: Vec<_> =
            counts.into_iter().map(|(name, count)| Self { name: name.into(), count }).collect();
        counts.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.name.cmp(&b.name)));
        counts
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.count)
    }
}
