//! Settles what happens to each byte of a text. Several finders may claim the same bytes, and the first one wins.

use super::{Piece, PieceKind};

pub(super) struct Claims<'t> {
    text: &'t str,
    is_taken: Vec<bool>,
    pieces: Vec<Piece>,
}

impl<'t> Claims<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, is_taken: vec![false; text.len()], pieces: Vec::new() }
    }

    /// The pieces that are to be replaced, in the text's order.
    pub fn into_replaced(mut self) -> Vec<Piece> {
        self.pieces.retain(|(_, kind)| *kind != PieceKind::Kept);
        self.pieces.sort_unstable_by_key(|(range, _)| range.start);
        self.pieces
    }

    /// Takes each piece that is still free as a whole.
    pub fn take_whole(&mut self, pieces: Vec<Piece>) {
        for (range, kind) in pieces {
            if !range.is_empty() && !self.is_taken[range.clone()].contains(&true) {
                self.is_taken[range.clone()].fill(true);
                self.pieces.push((range, kind));
            }
        }
    }

    /// Takes whatever is still free of each piece, so that no part of a name is left over.
    pub fn take_rest(&mut self, pieces: Vec<Piece>) {
        let is_punctuation = |character: char| !character.is_alphanumeric();
        for (range, kind) in pieces {
            let (mut start, mut free) = (range.start, Vec::new());
            for run in self.is_taken[range].chunk_by(|is_taken, next| is_taken == next) {
                let piece = self.text[start..start + run.len()].trim_start_matches(is_punctuation);
                start += run.len();
                let from = start - piece.len();
                free.extend(
                    (!run[0]).then(|| (from..from + piece.trim_end_matches(is_punctuation).len(), kind)),
                );
            }
            self.take_whole(free);
        }
    }
}
