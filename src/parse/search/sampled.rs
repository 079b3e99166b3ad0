//! Searches for hundreds of long literals at once by looking at only some positions.
//!
//! SIMD searchers slow down past a few dozen literals, and an automaton reads byte by byte. But a
//! literal of 18 bytes, wherever it stands, covers the 7 bytes at one of every twelfth position. So
//! each such word is looked up among the 12 that each literal could show there.
//!
//! Logs share their vocabulary with the literals, so of each the least ordinary 18 bytes are taken:
//! its window. Still a few words in a hundred pass. Each is looked up again with the bytes beside it,
//! then the 12 windows around it are, and what is left is verified.

use super::words::{WORD, Words, eight};

const SLOTS: usize = 1 << 12;

/// About how often each word stands in some text.
pub(super) struct Vocabulary(Vec<u16>);

impl Vocabulary {
    const BITS: u32 = 15;

    pub fn new() -> Self {
        Self(vec![0; 1 << Self::BITS])
    }

    pub fn add(&mut self, text: &[u8]) {
        for at in 0..text.len().saturating_sub(WORD) {
            let count = &mut self.0[(word(text, at) >> (64 - Self::BITS)) as usize];
            *count = count.saturating_add(1);
        }
    }

    fn count(&self, word: u64) -> u32 {
        self.0[(word >> (64 - Self::BITS)) as usize].into()
    }
}

pub(super) struct Sampled<const STRIDE: usize> {
    literals: Vec<Literal>,
    pub words: Words,
    /// Words together with the word that overlaps their start or their end.
    phrases: Filter,
    windows: Filter,
    /// For each slot, the latest literal whose window has it.
    chains: Vec<Option<u32>>,
}

struct Literal {
    bytes: Vec<u8>,
    /// Where its window starts, and the window's hash.
    offset: usize,
    window: u64,
    earlier: Option<u32>,
}

/// A set of hashes that may wrongly say yes. A slot holds the bits that none of its hashes has, so
/// that a lookup is one shift and one test.
struct Filter(Box<[u64; SLOTS]>);

fn slot(hash: u64) -> usize {
    (hash >> (64 - SLOTS.ilog2())) as usize
}

impl Filter {
    fn new() -> Self {
        Self(vec![u64::MAX; SLOTS].try_into().expect("the same length"))
    }

    fn insert(&mut self, hash: u64) {
        self.0[slot(hash)] &= !hash;
    }

    #[inline(always)]
    fn has(&self, hash: u64) -> bool {
        self.0[slot(hash)] & hash == 0
    }
}

/// A hash of the word at `at`, which differs for every word.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    // The factor's low zeros push out the eighth byte.
    eight(bytes, at).wrapping_mul(0x9e37_79b9_7f4a_7c15 << (64 - 8 * WORD))
}

/// A hash of the word at `at` and the one `apart` bytes on.
#[inline(always)]
fn two_words(bytes: &[u8], at: usize, apart: usize) -> u64 {
    // Every filter has a hash of zero, which a log's hole of NUL bytes would give.
    !(word(bytes, at).rotate_left(24) ^ word(bytes, at + apart))
}

impl<const STRIDE: usize> Sampled<STRIDE> {
    /// The length of a window.
    pub const MIN_LITERAL: usize = WORD + STRIDE - 1;

    /// A window has at least this many bytes on one side of each of its words.
    const BESIDE: usize = STRIDE / 2;

    /// Every literal is at least [`Self::MIN_LITERAL`] bytes long. `ordinary` changes only the speed.
    pub fn new(literals: impl Iterator<Item = Vec<u8>>, ordinary: Option<&Vocabulary>) -> Self {
        let (mut words, mut phrases, mut windows) = (Words::new(), Filter::new(), Filter::new());
        let mut chains = vec![None; SLOTS];
        let literal = |(index, bytes): (u32, Vec<u8>)| {
            let mut offsets = 0..=bytes.len() - Self::MIN_LITERAL;
            let offset = match ordinary {
                Some(ordinary) => {
                    let counts: Vec<_> =
                        (0..=bytes.len() - WORD).map(|at| ordinary.count(word(&bytes, at))).collect();
                    offsets.min_by_key(|&at| counts[at..at + STRIDE].iter().sum::<u32>())
                }
                // Many begin alike, and a window that two have would be verified for both.
                None => offsets.rfind(|&at| !windows.has(Self::window(&bytes, at))),
            };
            let offset = offset.unwrap_or(0);
            (offset..offset + STRIDE).for_each(|at| words.insert(&bytes, at));
            (offset..offset + STRIDE - Self::BESIDE).for_each(|at| phrases.insert(Self::phrase(&bytes, at)));
            let window = Self::window(&bytes, offset);
            windows.insert(window);
            Literal { bytes, offset, window, earlier: chains[slot(window)].replace(index) }
        };
        let literals = (0..).zip(literals).map(literal).collect();
        Self { literals, words, phrases, windows, chains }
    }

    /// The same search, made quick for text with this vocabulary.
    pub fn tuned(&self, ordinary: &Vocabulary) -> Self {
        Self::new(self.literals.iter().map(|literal| literal.bytes.clone()), Some(ordinary))
    }

    #[inline(always)]
    fn phrase(bytes: &[u8], at: usize) -> u64 {
        two_words(bytes, at, Self::BESIDE)
    }

    /// A hash of the first and the last word of the window at `at`.
    #[inline(always)]
    fn window(bytes: &[u8], at: usize) -> u64 {
        two_words(bytes, at, STRIDE - 1)
    }

    /// Calls `found` with the literal's index for each occurrence.
    pub fn find_all(&self, text: &[u8], mut found: impl FnMut(usize)) {
        for at in (0..text.len())
            .step_by(STRIDE)
            .filter(|&at| self.words.has(text, at) && self.has_phrase(text, at))
        {
            self.covers(text, at, |literal| {
                found(literal);
                false
            });
        }
    }

    /// False for most words that are not a literal's, even if `words` has them.
    #[inline(always)]
    pub fn has_phrase(&self, text: &[u8], at: usize) -> bool {
        let has = |text, at| self.phrases.has(Self::phrase(text, at));
        match at.checked_sub(Self::BESIDE).and_then(|before| text[before..].first_chunk::<32>()) {
            // With a known length, no bounds are checked.
            Some(around) => has(around, 0) | has(around, Self::BESIDE),
            None => true,
        }
    }

    /// Whether `wanted` is true of a literal whose window covers the word at `at`.
    #[inline(always)]
    pub fn covers(&self, text: &[u8], at: usize, mut wanted: impl FnMut(usize) -> bool) -> bool {
        let first = at.saturating_sub(STRIDE - 1);
        let mut starts = match text[first..].first_chunk::<32>() {
            Some(around) => (0..STRIDE)
                .fold(0, |all, at| all | u32::from(self.windows.has(Self::window(around, at))) << at),
            None => (1 << STRIDE) - 1,
        };
        while starts != 0 && !self.verify(text, first + starts.trailing_zeros() as usize, &mut wanted) {
            starts &= starts - 1;
        }
        starts != 0
    }

    #[inline(always)]
    fn verify(&self, text: &[u8], at: usize, wanted: &mut impl FnMut(usize) -> bool) -> bool {
        let window = Self::window(text, at);
        let mut next = self.chains[slot(window)];
        while let Some(index) = next.map(|index| index as usize) {
            let literal = &self.literals[index];
            let start = at.checked_sub(literal.offset).filter(|_| literal.window == window);
            if start
                .is_some_and(|start| text.get(start..).is_some_and(|text| text.starts_with(&literal.bytes)))
                && wanted(index)
            {
                return true;
            }
            next = literal.earlier;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn finds_what_a_plain_search_finds(
            text in "[ab]{40,200}|[abc]{2200,2500}",
            cuts in prop::collection::vec((0..2500usize, Sampled::<12>::MIN_LITERAL..40), 1..8),
            other in "[ab]{18,24}",
        ) {
            let text = text.as_bytes();
            let cut = |&(at, length): &(usize, usize)| text[at % (text.len() - length + 1)..][..length].to_vec();
            let literals: Vec<_> = cuts.iter().map(cut).chain([other.into_bytes()]).collect();
            let expected: Vec<_> = literals.iter().map(|literal| text.contains_str(literal)).collect();
            let (sampled, mut vocabulary) = (Sampled::<12>::new(literals.into_iter(), None), Vocabulary::new());
            vocabulary.add(text);
            for search in [sampled.tuned(&vocabulary), sampled] {
                let mut seen = vec![false; expected.len()];
                search.find_all(text, |literal| seen[literal] = true);
                prop_assert_eq!(&seen, &expected);
            }
        }
    }
}
