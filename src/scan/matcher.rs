//! The two literal searches that keep regexes off almost all bytes. Both derive from the patterns.
//!
//! Triggers say which records are worth parsing. Candidates say which regexes a line could match.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use super::sampled::{MIN_LITERAL, Sampled};
use crate::pattern::{Pattern, Role, literals};

/// An event that matches no pattern is kept for its exception or its level, and so holds one of
/// these. They also stand for every pattern that needs one of them.
const SIGNS: [&str; 7] = ["Exception", "Error", "ERROR", "FATAL", "Caused by", "Traceback", "\tat "];

pub(crate) struct Matcher {
    short_triggers: AhoCorasick,
    long_triggers: Sampled,
    short_literals: AhoCorasick,
    long_literals: Sampled,
    /// The patterns that need each short literal, and each long one.
    short_owners: Vec<Vec<usize>>,
    long_owners: Vec<Vec<usize>>,
}

impl Matcher {
    pub fn new(patterns: &[Pattern]) -> Self {
        let mut triggers: BTreeSet<Vec<u8>> = SIGNS.map(Vec::from).into();
        let mut owners: BTreeMap<Vec<u8>, Vec<usize>> = BTreeMap::new();
        for (index, pattern) in patterns.iter().enumerate().filter(|(_, pattern)| pattern.role != Role::Hint)
        {
            for pieces in literals::branches(&pattern.regex.source) {
                let literal = literals::longest(&pieces).to_vec();
                if !pieces.iter().any(|piece| SIGNS.iter().any(|sign| piece.contains_str(sign))) {
                    triggers.insert(literal.clone());
                }
                owners.entry(literal).or_default().push(index);
            }
        }
        let (short_triggers, long_triggers): (Vec<_>, _) =
            triggers.into_iter().partition(|literal| literal.len() < MIN_LITERAL);
        let (short, long): (Vec<_>, Vec<_>) =
            owners.into_iter().partition(|(literal, _)| literal.len() < MIN_LITERAL);
        let (short_literals, short_owners): (Vec<_>, _) = short.into_iter().unzip();
        let (long_literals, long_owners) = long.into_iter().unzip();
        // Leftmost matching is the kind for which the library uses SIMD.
        let automaton = |literals, kind| {
            AhoCorasick::builder().match_kind(kind).build(literals).expect("the literals are few and short")
        };
        Self {
            short_triggers: automaton(short_triggers, MatchKind::LeftmostFirst),
            long_triggers: Sampled::new(long_triggers),
            short_literals: automaton(short_literals, MatchKind::Standard),
            long_literals: Sampled::new(long_literals),
            short_owners,
            long_owners,
        }
    }

    pub(super) fn triggers<'a>(&'a self, text: &'a [u8]) -> Triggers<'a> {
        Triggers { matcher: self, text, short: None, long: None }
    }

    /// The patterns that `line` could match, in the library's order.
    pub(super) fn candidates(&self, line: &[u8]) -> Vec<usize> {
        let mut patterns = Vec::new();
        for found in self.short_literals.find_overlapping_iter(line) {
            patterns.extend(&self.short_owners[found.pattern()]);
        }
        self.long_literals.search(line, |literal, _| {
            patterns.extend(&self.long_owners[literal]);
            false
        });
        patterns.sort_unstable();
        patterns.dedup();
        patterns
    }
}

/// The triggers in a text. Each of the two searches remembers its next hit, or the text's length.
pub(super) struct Triggers<'a> {
    matcher: &'a Matcher,
    text: &'a [u8],
    short: Option<usize>,
    long: Option<usize>,
}

impl Triggers<'_> {
    /// A position inside the first line at or after `from` that holds a trigger.
    pub fn next(&mut self, from: usize) -> Option<usize> {
        let rest = &self.text[from..];
        let short = self.short.filter(|&at| at >= from).unwrap_or_else(|| {
            from + self.matcher.short_triggers.find(rest).map_or(rest.len(), |found| found.start())
        });
        let long = self.long.filter(|&at| at >= from).unwrap_or_else(|| {
            let mut first = rest.len();
            self.matcher.long_triggers.search(rest, |_, at| {
                first = at;
                true
            });
            from + first
        });
        (self.short, self.long) = (Some(short), Some(long));
        Some(short.min(long)).filter(|&at| at < self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Library;

    /// Each short trigger crowds the SIMD search that every byte goes through.
    #[test]
    fn built_in_patterns_add_no_short_triggers() {
        let library = Library::built_in();
        let adds = |pattern: &&Pattern| {
            Matcher::new(std::slice::from_ref(pattern)).short_triggers.patterns_len() > SIGNS.len()
        };
        let ids: Vec<_> = library.patterns.iter().filter(adds).map(|pattern| &pattern.id).collect();
        assert!(ids.is_empty(), "these need a literal of {MIN_LITERAL} bytes in each alternative: {ids:?}");
    }
}
