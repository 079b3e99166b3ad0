//! The pieces of a text that are decided. Whichever finder claims a byte first has it.

use super::{Kind, Span};

pub(super) struct Claims<'t> {
    text: &'t str,
    is_taken: Vec<bool>,
    spans: Vec<Span>,
}

impl<'t> Claims<'t> {
    pub fn of(text: &'t str) -> Self {
        Self { text, is_taken: vec![false; text.len()], spans: Vec::new() }
    }

    /// Those that are not kept, in the text's order.
    pub fn into_replaced(mut self) -> Vec<Span> {
        self.spans.retain(|(_, kind)| *kind != Kind::Kept);
        self.spans.sort_unstable_by_key(|(range, _)| range.start);
        self.spans
    }

    /// Takes each span that is still free as a whole.
    pub fn take_whole(&mut self, spans: Vec<Span>) {
        for (range, kind) in spans {
            if !range.is_empty() && !self.is_taken[range.clone()].contains(&true) {
                self.is_taken[range.clone()].fill(true);
                self.spans.push((range, kind));
            }
        }
    }

    /// Takes whatever is still free of each span, so that no part of a name is left over.
    pub fn take_rest(&mut self, spans: Vec<Span>) {
        let is_punctuation = |own: char| !own.is_alphanumeric();
        for (range, kind) in spans {
            let (mut start, mut free) = (range.start, Vec::new());
            for run in self.is_taken[range].chunk_by(|own, next| own == next) {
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
