//! The one pass over every byte: it sifts for signs and for the triggers' words, and counts lines.
//!
//! Nothing here branches on the text. A word passes too often for that: each mispredicted branch
//! would cost as much as thirty words.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x32, mask32x8, u8x32, u32x8};

use super::sampled::Sampled;
use super::words::Hashed;
use crate::parse::signs;
use crate::text::prefix::ESCAPE;
use crate::text::search::{self, REACH, View, count_newlines};

pub(super) const STRIDE: usize = 12;
/// Three vectors, and eight sampled words.
const GROUP: usize = 96;
/// So many groups are a tile. A byte can count their newlines in each lane.
const GROUPS: usize = 64;
/// Words are looked up this many groups after they are hashed. The two use different units of a
/// processor, and so overlap.
const LAG: usize = 4;

/// What one stretch of a text may hold.
pub(super) struct Tile {
    pub range: Range<usize>,
    pub newlines: u64,
    /// Whether it may hold a sign, a colour code or a typeset character.
    pub may_have_sign: bool,
    /// Where a trigger's word may stand, the last first.
    pub suspects: Vec<usize>,
    hashed: [Hashed; GROUPS],
    /// The words that passed, by their numbers. There is room to write past the last.
    passed: [u16; GROUPS * 8 + 4],
}

impl Tile {
    pub fn new() -> Self {
        let (hashed, passed) = ([Hashed::default(); _], [0; _]);
        Self { range: 0..0, newlines: 0, may_have_sign: false, suspects: Vec::new(), hashed, passed }
    }

    /// Becomes the tile at `start`.
    pub fn sift(&mut self, triggers: &Sampled<STRIDE>, text: &[u8], start: usize) {
        let groups = GROUPS.min((text.len() - start).saturating_sub(REACH) / GROUP);
        self.suspects.clear();
        if groups == 0 {
            (self.range, self.newlines, self.may_have_sign) =
                (start..text.len(), count_newlines(&text[start..]), true);
            self.suspects
                .extend(self.range.clone().step_by(STRIDE).filter(|&at| triggers.words.has(text, at)));
        } else {
            self.range = start..start + groups * GROUP;
            dispatch!(Level::new(), simd => self.sift_groups(simd, triggers, text, groups));
        }
        self.suspects.sort_unstable_by(|a, b| b.cmp(a));
    }

    #[inline(always)]
    fn sift_groups<S: Simd>(&mut self, simd: S, triggers: &Sampled<STRIDE>, text: &[u8], groups: usize) {
        let tile = &text[self.range.start..self.range.end + REACH];
        let (mut least, mut newlines, mut bits) = (i8x32::splat(simd, 1), u8x32::splat(simd, 0), [0; GROUPS]);
        for index in 0..groups.min(GROUPS) {
            let group: &[u8; GROUP + REACH] = tile[index * GROUP..].first_chunk().expect("within the tile");
            for offset in [0, 32, 64] {
                let view: &View = group[offset..].first_chunk().expect("within the group");
                // Below zero for a byte that is not ASCII, which may be a typeset character's.
                least = least.min(signs::distance(simd, view).bitcast::<i8x32<S>>());
                least = least.min((search::bytes(simd, view, 0) ^ ESCAPE).bitcast::<i8x32<S>>());
                newlines -= search::bytes(simd, view, 0).simd_eq(b'\n').to_vector().bitcast::<u8x32<S>>();
            }
            self.hashed[index] = Hashed::new(every_third(simd, group, 0), every_third(simd, group, 4));
            if let Some(earlier) = index.checked_sub(LAG) {
                bits[earlier] = triggers.words.has_each(simd, &self.hashed[earlier]);
            }
        }
        for (bits, hashed) in bits[..groups].iter_mut().zip(&self.hashed).skip(groups.saturating_sub(LAG)) {
            *bits = triggers.words.has_each(simd, hashed);
        }
        self.newlines = newlines.to_array().into_iter().map(u64::from).sum();
        self.may_have_sign = least.simd_le(0).any_true();

        let count = numbers_of(&bits, &mut self.passed);
        for &number in &self.passed[..count] {
            // A group's lanes hold its words in the order 0, 3, 6, 1, 4, 7, 2, 5.
            let (group, lane) = (usize::from(number / 8), usize::from(number % 8));
            let place = self.range.start + group * GROUP + lane * 3 % 8 * STRIDE;
            if triggers.has_phrase(text, place) {
                self.suspects.push(place);
            }
        }
    }
}

/// Of the 96 bytes at `offset`, the first four of every twelve. Each stays in the lane that it is in.
#[inline(always)]
fn every_third<S: Simd>(simd: S, group: &[u8; GROUP + REACH], offset: usize) -> u32x8<S> {
    let (mut lanes, mut mask) = (u32x8::splat(simd, 0), 0b0100_1001);
    for start in [offset, offset + 32, offset + 64] {
        let vector: u32x8<S> = u8x32::from_slice(simd, &group[start..start + 32]).bitcast();
        lanes = mask32x8::from_bitmask(simd, mask).select(vector, lanes);
        mask = mask << 1 & 0xff;
    }
    lanes
}

/// Writes the numbers of the bits that are set, four at a time, and gives how many there are.
#[inline(always)]
fn numbers_of(bits: &[u8; GROUPS], numbers: &mut [u16; GROUPS * 8 + 4]) -> usize {
    let mut count = 0;
    for (first, &eight) in (0..).step_by(64).zip(bits.as_chunks().0) {
        let (mut left, mut at) = (u64::from_le_bytes(eight), count);
        count += left.count_ones() as usize;
        loop {
            for number in &mut numbers[at..at + 4] {
                *number = first + left.trailing_zeros() as u16;
                left &= left.wrapping_sub(1);
            }
            at += 4;
            if left == 0 {
                break;
            }
        }
    }
    count
}
