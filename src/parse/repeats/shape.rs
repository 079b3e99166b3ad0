//! A shape describes a set of records that all parse the same way. They have the same length, and differ only
//! in digits that don't affect parsing.

use std::ops::Range;
use std::rc::Rc;

use fearless_simd::{Level, dispatch};

use super::prototype::EventPrototype;
use crate::text::Digits;

/// How many bytes are compared between two checks for a mismatch.
const BLOCK_BYTES: usize = 512;

pub(super) struct Shape {
    /// These three have an entry for each byte. The byte must be between `lowest` and `lowest + spread` or,
    /// where `letters` is not zero, one of `a` to `f`.
    lowest: Vec<u8>,
    spread: Vec<u8>,
    letters: Vec<u8>,
    /// The hexadecimal ids that must contain a digit. With only letters they would count as words, and so
    /// change an event's identity.
    ids: Vec<Range<usize>>,
    pub prototypes: Vec<Rc<EventPrototype>>,
}

impl Shape {
    /// `free` gives, for each byte of `record`, the digits that may replace it.
    pub fn new(
        record: &[u8],
        free: &[Digits],
        ids: Vec<Range<usize>>,
        prototypes: Vec<Rc<EventPrototype>>,
    ) -> Self {
        let (mut lowest, mut spread, mut letters) =
            (record.to_vec(), vec![0; record.len()], vec![0; record.len()]);
        for (at, (&byte, &free)) in record.iter().zip(free).enumerate() {
            if free == Digits::HEX {
                (lowest[at], spread[at], letters[at]) = (b'0', 9, 6);
            } else if byte.is_ascii_digit() {
                let count = |digits: &mut dyn Iterator<Item = u8>| {
                    digits.take_while(|&digit| free.has(digit)).count() as u8
                };
                let (below, above) = (count(&mut (b'0'..byte).rev()), count(&mut (byte + 1..=b'9')));
                (lowest[at], spread[at]) = (byte - below, below + above);
            }
        }
        Self { lowest, spread, letters, ids, prototypes }
    }

    pub fn fits(&self, record: &[u8]) -> bool {
        record.len() == self.lowest.len()
            && dispatch!(Level::new(), _ => self.allows_bytes(record))
            && self.ids.iter().all(|word| record[word.clone()].iter().any(u8::is_ascii_digit))
    }

    /// Whether every byte is one that is allowed at its position. It stops at the first block with a
    /// mismatch, since the shapes of one key are tried one after another.
    #[inline(always)]
    fn allows_bytes(&self, record: &[u8]) -> bool {
        for (start, block) in (0..).step_by(BLOCK_BYTES).zip(record.chunks(BLOCK_BYTES)) {
            let bounds = self.lowest[start..].iter().zip(&self.spread[start..]).zip(&self.letters[start..]);
            // This loop has no branch, so that the compiler vectorizes it.
            let mut mismatches = 0;
            for (&byte, ((&lowest, &spread), &letters)) in block.iter().zip(bounds) {
                let from_range = byte.wrapping_sub(lowest).saturating_sub(spread);
                mismatches |=
                    from_range.min(byte.wrapping_sub(b'a').saturating_add(1).saturating_sub(letters));
            }
            if mismatches != 0 {
                return false;
            }
        }
        true
    }

    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + 3 * self.lowest.len()
            + self.prototypes.iter().map(|prototype| prototype.size()).sum::<usize>()
    }
}
