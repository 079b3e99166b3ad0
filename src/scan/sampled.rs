//! Searches for hundreds of long literals at once by looking at every eighth position.
//!
//! SIMD searchers slow down past a few dozen literals, and an automaton reads byte by byte. But a
//! literal of 15 bytes, wherever it stands, covers one whole 8-byte word of the text. So each word
//! is looked up among the 8 words that each literal could show there, and only hits are verified.

use std::collections::HashSet;

const WORD: usize = 8;
pub(super) const MIN_LITERAL: usize = 2 * WORD - 1;
/// 32 KiB, to stay in the first-level cache.
const FILTER_BITS: u32 = 18;
const BUCKET_BITS: u32 = 12;

/// Text that most lines of a log hold. Of a long literal, the part least like it is looked for.
const ORDINARY: &[u8] = b" INFO  org.apache.flink.runtime.checkpoint.CheckpointCoordinator \
    org.apache.hadoop.yarn.client org.apache.hadoop.mapreduce.v2.app.job org.apache.spark.scheduler \
    org.apache.kafka.clients.consumer java.lang. for checkpoint checkpointing Finished task in stage \
    container_ Container application_ Application attempt_ TaskAttempt TaskManager TaskExecutor \
    ResourceManager switched from partition snapshot operator Starting configuration execution ";

pub(super) struct Sampled {
    literals: Vec<Vec<u8>>,
    filter: Box<[u64; 1 << (FILTER_BITS - 6)]>,
    buckets: Vec<Vec<Candidate>>,
}

#[derive(Clone, Copy)]
struct Candidate {
    word: u64,
    literal: u32,
    /// Where the word stands in the literal.
    offset: u32,
}

fn word_at(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word))
}

fn hash(word: u64, bits: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize
}

impl Sampled {
    /// Every literal is at least [`MIN_LITERAL`] bytes long.
    pub fn new(literals: Vec<Vec<u8>>) -> Self {
        let ordinary: HashSet<_> = (0..=ORDINARY.len() - WORD).map(|at| word_at(ORDINARY, at)).collect();
        let mut filter = Box::new([0; 1 << (FILTER_BITS - 6)]);
        let mut buckets = vec![Vec::new(); 1 << BUCKET_BITS];
        for (index, literal) in literals.iter().enumerate() {
            // The text's words fall on one of eight alignments, and any word of each will do.
            for alignment in 0..WORD {
                let offsets = (alignment..=literal.len() - WORD).step_by(WORD);
                let offset =
                    offsets.min_by_key(|&at| ordinary.contains(&word_at(literal, at))).unwrap_or(alignment);
                let word = word_at(literal, offset);
                let bit = hash(word, FILTER_BITS);
                filter[bit / 64] |= 1 << (bit % 64);
                buckets[hash(word, BUCKET_BITS)].push(Candidate {
                    word,
                    literal: index as u32,
                    offset: offset as u32,
                });
            }
        }
        Self { literals, filter, buckets }
    }

    /// Calls `found` with a literal's index and a position inside it, for each occurrence, in the
    /// order of those positions, until it returns true.
    pub fn search(&self, text: &[u8], mut found: impl FnMut(usize, usize) -> bool) {
        for (index, &word) in text.as_chunks::<WORD>().0.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let bit = hash(word, FILTER_BITS);
            if self.filter[bit / 64] & (1 << (bit % 64)) != 0
                && self.verify(text, index * WORD, word, &mut found)
            {
                return;
            }
        }
    }

    #[cold]
    fn verify(
        &self,
        text: &[u8],
        at: usize,
        word: u64,
        found: &mut impl FnMut(usize, usize) -> bool,
    ) -> bool {
        self.buckets[hash(word, BUCKET_BITS)].iter().any(|candidate| {
            let literal = candidate.literal as usize;
            candidate.word == word
                && at
                    .checked_sub(candidate.offset as usize)
                    .is_some_and(|start| text[start..].starts_with(&self.literals[literal]))
                && found(literal, at)
        })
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
            text in "[ab]{40,200}",
            cuts in prop::collection::vec((0..200usize, MIN_LITERAL..40), 1..8),
            other in "[ab]{15,20}",
        ) {
            let text = text.as_bytes();
            let cut = |&(at, length): &(usize, usize)| text[at % (text.len() - length + 1)..][..length].to_vec();
            let literals: Vec<_> = cuts.iter().map(cut).chain([other.into_bytes()]).collect();
            let mut seen = vec![false; literals.len()];
            Sampled::new(literals.clone()).search(text, |literal, _| {
                seen[literal] = true;
                false
            });
            let expected: Vec<_> = literals.iter().map(|literal| text.contains_str(literal)).collect();
            prop_assert_eq!(seen, expected);
        }
    }
}
