//! Finds the triggers in a text, one after the other.

use aho_corasick::AhoCorasick;

use super::sampled::{Sampled, Vocabulary};
use super::sieve::{STRIDE, Tile};
use crate::parse::signs;
use crate::text::search::count_newlines;

/// One byte in so many is counted for the vocabulary.
const SAMPLED_SHARE: usize = 1024;
/// The search is tuned to the vocabulary after this many bytes, and whenever they have grown eightfold.
const FIRST_TUNING: usize = 16 << 20;

/// One thread's search for triggers. It adapts to the words of the logs that it has seen.
pub(in crate::parse) struct Sweeper<'a> {
    long: &'a Sampled<STRIDE>,
    short: Option<&'a AhoCorasick>,
    tuned: Option<Sampled<STRIDE>>,
    tile: Tile,
    vocabulary: Vocabulary,
    bytes: usize,
    next_tuning: usize,
}

impl<'a> Sweeper<'a> {
    pub(super) fn new(long: &'a Sampled<STRIDE>, short: Option<&'a AhoCorasick>) -> Self {
        Self {
            long,
            short,
            tuned: None,
            tile: Tile::new(),
            vocabulary: Vocabulary::new(),
            bytes: 0,
            next_tuning: FIRST_TUNING,
        }
    }

    pub fn triggers<'t>(&'t mut self, text: &'t [u8]) -> Triggers<'t> {
        self.vocabulary.add(&text[text.len() / 2..][..text.len() / SAMPLED_SHARE]);
        self.bytes = self.bytes.saturating_add(text.len());
        if self.bytes > self.next_tuning {
            (self.tuned, self.next_tuning) =
                (Some(self.long.tuned(&self.vocabulary)), self.bytes.saturating_mul(8));
        }
        self.tile.range = 0..0;
        let long = self.tuned.as_ref().unwrap_or(self.long);
        Triggers { text, long, short: self.short, tile: &mut self.tile, next_short: None }
    }
}

/// The triggers in a text.
pub(in crate::parse) struct Triggers<'a> {
    text: &'a [u8],
    long: &'a Sampled<STRIDE>,
    short: Option<&'a AhoCorasick>,
    tile: &'a mut Tile,
    /// The next short trigger, or the text's length.
    next_short: Option<usize>,
}

impl Triggers<'_> {
    /// A position inside the first line at or after `from` that holds a trigger, or else the text's
    /// length. And the number of newlines from `from` to there.
    pub fn next(&mut self, mut from: usize) -> (usize, u64) {
        let (text, mut newlines) = (self.text, 0);
        let short = self.next_short.filter(|&at| at >= from).unwrap_or_else(|| {
            self.short
                .and_then(|short| short.find(&text[from..]))
                .map_or(text.len(), |found| from + found.start())
        });
        self.next_short = Some(short);
        while from < short {
            if from >= self.tile.range.end {
                self.tile.sift(self.long, text, from);
            }
            let end = self.next_in_tile(from).min(short);
            let is_whole = self.tile.range == (from..end);
            newlines += if is_whole { self.tile.newlines } else { count_newlines(&text[from..end]) };
            from = end;
            if end < self.tile.range.end {
                break;
            }
        }
        (from, newlines)
    }

    /// The first sign or long trigger, or else the tile's end.
    fn next_in_tile(&mut self, mut from: usize) -> usize {
        let Tile { range, may_have_sign, suspects, .. } = self.tile;
        loop {
            while suspects.pop_if(|suspect| *suspect < from).is_some() {}
            let until = suspects.last().copied().unwrap_or(range.end);
            if let Some(sign) =
                may_have_sign.then(|| signs::find_with_typeset(self.text, from..until)).flatten()
            {
                return sign;
            }
            if until == range.end || self.long.covers(self.text, until, |_| true) {
                return until;
            }
            suspects.pop();
            from = until;
        }
    }
}
