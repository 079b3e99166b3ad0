//! Finds the triggers in a text, one after the other.

use aho_corasick::AhoCorasick;

use super::sampled::{SampledSearcher, Vocabulary};
use super::tile::{STRIDE, Tile};
use crate::parse::error_markers;
use crate::text::search::count_newlines;

/// One byte in every so many is added to the vocabulary.
const SAMPLED_SHARE: usize = 1024;
/// The search is tuned to the vocabulary after this many bytes, and again whenever the total has grown
/// eightfold.
const FIRST_TUNING: usize = 16 << 20;

/// One thread's search for triggers. It adapts to the words of the logs that it has seen.
pub(in crate::parse) struct TriggerSearcher<'a> {
    long: &'a SampledSearcher<STRIDE>,
    short: Option<&'a AhoCorasick>,
    tuned: Option<SampledSearcher<STRIDE>>,
    tile: Tile,
    vocabulary: Vocabulary,
    bytes: usize,
    next_tuning: usize,
}

impl<'a> TriggerSearcher<'a> {
    pub(super) fn new(long: &'a SampledSearcher<STRIDE>, short: Option<&'a AhoCorasick>) -> Self {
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

    /// Starts a search in `text`.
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

/// A search in progress in one text.
pub(in crate::parse) struct Triggers<'a> {
    text: &'a [u8],
    long: &'a SampledSearcher<STRIDE>,
    short: Option<&'a AhoCorasick>,
    tile: &'a mut Tile,
    /// The offset of the next short trigger, or the text's length if there is none. `None` before the first
    /// search.
    next_short: Option<usize>,
}

impl Triggers<'_> {
    /// Returns an offset inside the first line at or after `from` that has a trigger, or the text's length if
    /// there is none. Also returns the number of newlines between `from` and that offset.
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
                self.tile.scan(self.long, text, from);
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

    /// The offset of the first error marker or long trigger at or after `from`, or else the tile's end.
    fn next_in_tile(&mut self, mut from: usize) -> usize {
        let Tile { range, may_have_marker, possible_triggers, .. } = self.tile;
        loop {
            while possible_triggers.pop_if(|offset| *offset < from).is_some() {}
            let until = possible_triggers.last().copied().unwrap_or(range.end);
            if let Some(marker) = may_have_marker
                .then(|| error_markers::find_marker_or_formatting(self.text, from..until))
                .flatten()
            {
                return marker;
            }
            if until == range.end || self.long.covers(self.text, until, |_| true) {
                return until;
            }
            possible_triggers.pop();
            from = until;
        }
    }
}
