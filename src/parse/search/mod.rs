//! The two literal searches that keep regexes off almost all bytes. Both derive from the patterns.
//!
//! Triggers say which records are worth parsing: the signs of trouble, and a literal for each
//! pattern that needs no sign. Candidates say which regexes a line could match.

mod sampled;
mod sieve;
mod triggers;
mod words;

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;
use memchr::memmem::Finder;

use self::sampled::Sampled;
pub(super) use self::triggers::Sweeper;
use super::repeats::folded;
use super::segment::TRACEBACK;
use crate::pattern::Pattern;

const MIN_TRIGGER: usize = Sampled::<{ sieve::STRIDE }>::MIN_LITERAL;
/// Few lines are searched for candidates, so a table that is quick to build matters more there.
type Literals = Sampled<4>;

pub(crate) struct Matcher {
    /// Built-in patterns have none, because these cost one more pass over every byte.
    short_triggers: Option<AhoCorasick>,
    long_triggers: Sampled<{ sieve::STRIDE }>,
    /// Each with the pattern that needs it. There are only a few.
    short_literals: Vec<(Finder<'static>, usize)>,
    long_literals: Literals,
    /// The pattern that needs each long literal.
    long_owners: Vec<usize>,
}

impl Matcher {
    pub fn new(patterns: &[Pattern]) -> Self {
        let searched = || patterns.iter().enumerate().filter(|(_, pattern)| pattern.role.makes_events());
        let triggers = || {
            let needed =
                searched().filter(|(_, pattern)| !pattern.only_in_errors).flat_map(|(_, own)| &own.needed);
            let literals =
                needed.filter(|(_, is_signed)| !is_signed).flat_map(|(literal, _)| with_escaped(literal));
            let (short, long): (Vec<_>, Vec<_>) =
                literals.chain([TRACEBACK.to_vec()]).partition(|literal| literal.len() < MIN_TRIGGER);
            // Leftmost matching is the kind for which the library uses SIMD.
            let automaton = || AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&short);
            (
                (!short.is_empty()).then(|| automaton().expect("the literals are short")),
                Sampled::new(long.into_iter(), None),
            )
        };
        let candidates = || {
            let owned = searched().flat_map(|(index, pattern)| {
                pattern.needed.iter().map(move |(literal, _)| (folded(literal).collect::<Vec<_>>(), index))
            });
            let (short, long): (Vec<_>, Vec<_>) =
                owned.partition(|(literal, _)| literal.len() < Literals::MIN_LITERAL);
            let short = short.iter().map(|(literal, owner)| (Finder::new(literal).into_owned(), *owner));
            let owners = long.iter().map(|&(_, owner)| owner).collect();
            (short.collect(), Sampled::new(long.into_iter().map(|(literal, _)| literal), None), owners)
        };
        let ((short_triggers, long_triggers), (short_literals, long_literals, long_owners)) =
            rayon::join(triggers, candidates);
        Self { short_triggers, long_triggers, short_literals, long_literals, long_owners }
    }

    pub(super) fn sweeper(&self) -> Sweeper<'_> {
        Sweeper::new(&self.long_triggers, self.short_triggers.as_ref())
    }

    /// The patterns that `line` could match, whatever its numbers and ids, in the library's order.
    pub(super) fn candidates(&self, line: &[u8]) -> Vec<usize> {
        let line: Vec<_> = folded(line).collect();
        let short = self.short_literals.iter().filter(|(literal, _)| literal.find(&line).is_some());
        let mut patterns: Vec<_> = short.map(|&(_, owner)| owner).collect();
        self.long_literals.find_all(&line, |literal| patterns.push(self.long_owners[literal]));
        patterns.sort_unstable();
        patterns.dedup();
        patterns
    }
}

/// A literal, and how it stands in a record of JSON if that differs.
fn with_escaped(literal: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let is_plain = literal.find_byteset(b"\\\"\t").is_none();
    let escaped = || literal.replace("\\", "\\\\").replace("\"", "\\\"").replace("\t", "\\t");
    [Some(literal.to_vec()), (!is_plain).then(escaped)].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Library;

    #[test]
    fn built_in_patterns_add_no_short_triggers() {
        let library = Library::built_in();
        let adds = |pattern: &&Pattern| Matcher::new(std::slice::from_ref(pattern)).short_triggers.is_some();
        let ids: Vec<_> = library.patterns.iter().filter(adds).map(|pattern| &pattern.id).collect();
        assert!(ids.is_empty(), "these need a literal of {MIN_TRIGGER} bytes in each alternative: {ids:?}");
    }
}
