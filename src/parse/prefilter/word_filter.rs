//! A set of seven-byte words that can give false positives, and that can look up eight words at once.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

pub(super) const WORD_BYTES: usize = 7;
/// The slots take 32 KiB, and so mostly stay in the first-level cache.
const SLOT_BITS: u32 = 13;
/// The hash factors for a word's first four bytes and for its next four. The low zero bits of the second
/// shift the eighth byte out of the result.
const FACTORS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b << 8];

const _: () = assert!(cfg!(target_endian = "little"), "the lanes of a vector are read as little-endian");

/// Each word hashes to a slot and a mask. A slot stores the bits that are set in none of its words' masks, so
/// a word may be in the set only if its mask has none of them.
///
/// The array is large enough for any `u16` index, which saves a bounds check. The excess is never touched.
pub(super) struct WordFilter(Box<[u32; 1 << 16]>);

/// The slots and the masks of eight words.
#[derive(Clone, Copy, Default)]
pub(super) struct HashedWords {
    slots: [u32; 8],
    masks: [u32; 8],
}

/// The eight bytes at `at`, with zeros past the end.
#[inline(always)]
pub(super) fn load_u64(bytes: &[u8], at: usize) -> u64 {
    let padded = || {
        std::hint::cold_path();
        std::array::from_fn(|index| bytes.get(at + index).map_or(0, |&byte| byte))
    };
    u64::from_le_bytes(bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or_else(padded))
}

#[inline(always)]
fn slot_and_mask(bytes: &[u8], at: usize) -> (usize, u32) {
    let word = load_u64(bytes, at);
    let mask = (word as u32).wrapping_mul(FACTORS[0]);
    let hash = mask.wrapping_add(((word >> 32) as u32).wrapping_mul(FACTORS[1]));
    ((hash >> (32 - SLOT_BITS)) as usize, mask)
}

impl HashedWords {
    /// Hashes eight words, given the first four bytes of each and the next four.
    #[inline(always)]
    pub fn new<S: Simd>(starts: u32x8<S>, ends: u32x8<S>) -> Self {
        let masks = starts * FACTORS[0];
        Self { slots: ((masks + ends * FACTORS[1]) >> (32 - SLOT_BITS)).to_array(), masks: masks.to_array() }
    }
}

impl WordFilter {
    pub fn new() -> Self {
        let mut slots = vec![0; 1 << 16];
        slots[..1 << SLOT_BITS].fill(u32::MAX);
        Self(slots.try_into().expect("the same length"))
    }

    pub fn insert(&mut self, bytes: &[u8], at: usize) {
        let (slot, mask) = slot_and_mask(bytes, at);
        self.0[slot] &= !mask;
    }

    #[inline(always)]
    pub fn has(&self, bytes: &[u8], at: usize) -> bool {
        let (slot, mask) = slot_and_mask(bytes, at);
        self.0[slot] & mask == 0
    }

    /// Looks up eight words, and returns a bit for each one that may be in the set.
    #[inline(always)]
    pub fn has_each<S: Simd>(&self, simd: S, words: &HashedWords) -> u8 {
        let mut slots = [0; 8];
        for (slot, &index) in slots.iter_mut().zip(&words.slots) {
            *slot = self.0[usize::from(index as u16)];
        }
        (u32x8::load_array(simd, slots) & u32x8::load_array(simd, words.masks)).simd_eq(0).to_bitmask() as u8
    }
}
