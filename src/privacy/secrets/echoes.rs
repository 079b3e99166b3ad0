//! Finds *echoes*: secrets that are repeated without their marker, as in `For input string: "…"`.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use bstr::ByteSlice;

use super::appearance;
use super::escapes::Unescaped;
use crate::privacy::stock;
use crate::text::words::LONGEST_TITLE;

/// The most secrets that are remembered. Beyond that, any word that looks like a secret counts as an echo.
const MAX_VALUES: usize = 100_000;
/// Only this much of a longer secret is remembered.
const MAX_VALUE_BYTES: usize = 200;
/// A shorter secret could be a port or a part of an id, so it counts as an echo only if it stands alone in
/// quotes.
const MIN_UNQUOTED: usize = 6;
/// The shortest secret whose echoes are masked. Where a text was cut, this much of a secret's start counts as
/// an echo.
const MIN_BYTES: usize = 4;
/// The bytes that end a word.
const SEPARATORS: &[u8] = b" \t\n\"'`,;";

/// The secrets that were marked somewhere. The order in which they are learned makes no difference.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KnownSecrets {
    values: BTreeSet<Box<[u8]>>,
    is_full: bool,
}

impl KnownSecrets {
    /// Remembers the secrets at these ranges of a text.
    pub(super) fn from_marks(text: &[u8], marks: &[Range<usize>]) -> Self {
        let mut known = Self::default();
        marks.iter().for_each(|secret| known.add_if_distinctive(&text[secret.clone()]));
        known
    }

    /// Returns the first few bytes of each secret, one of which every echo begins with. Returns `None` if there are
    /// so many secrets that other words count as echoes too.
    pub(super) fn starts(&self) -> Option<BTreeSet<&[u8]>> {
        (!self.is_full)
            .then(|| self.values.iter().map(|value| &value[..value.len().min(MIN_BYTES)]).collect())
    }

    /// Remembers the secrets that are marked in a text.
    pub fn learn(&mut self, text: &[u8]) {
        super::marked(text).into_iter().for_each(|secret| self.add_if_distinctive(&text[secret]));
    }

    /// Remembers a marked value, unless it is too short or too ordinary. A password such as `hive` is left
    /// out, because masking that word everywhere would give it away.
    pub(super) fn add_if_distinctive(&mut self, value: &[u8]) {
        let is_word = value.to_str().is_ok_and(|value| value.split(' ').all(stock::is_word));
        if value.len() >= MIN_BYTES && !is_word && !appearance::is_id_path_or_code(value) {
            self.add(value);
            Unescaped::new(value).into_iter().for_each(|plain| self.add(&plain.text));
        }
        // Cookies, logins and private keys are masked as a whole, and may be echoed in part.
        let parts = value.split(|byte| b" \n;=:&,".contains(byte)).filter(|part| part.len() < value.len());
        parts.filter(|part| appearance::is_secret_like(part)).for_each(|part| self.add(part));
    }

    /// Remembers a value however ordinary it looks, unless it is empty or a placeholder.
    pub fn add(&mut self, value: &[u8]) {
        if !appearance::is_empty_or_placeholder(value) {
            self.insert(value[..value.len().min(MAX_VALUE_BYTES)].into());
        }
    }

    pub fn join(&mut self, other: Self) {
        self.is_full |= other.is_full;
        other.values.into_iter().for_each(|value| self.insert(value));
    }

    fn insert(&mut self, value: Box<[u8]>) {
        self.values.insert(value);
        if self.values.len() > MAX_VALUES {
            self.values.pop_last();
            self.is_full = true;
        }
    }

    /// Returns the ranges of the echoes in a text, including escaped ones.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let mut echoes = self.find_verbatim(text);
        if let Some(plain) = Unescaped::new(text) {
            echoes.extend(self.find_verbatim(&plain.text).into_iter().map(|echo| plain.original_range(echo)));
        }
        echoes
    }

    fn find_verbatim(&self, text: &[u8]) -> Vec<Range<usize>> {
        let is_edge =
            |at: usize| at == 0 || !text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(is_word));
        let is_quote = |at: usize| text.get(at).is_some_and(|byte| b"\"'`".contains(byte));
        // An echo may have been cut short: at the `…` in a title, or at the end of a long line.
        let end = Some(text.len()).filter(|length| *length >= LONGEST_TITLE);
        let cuts: Vec<_> = text.find_iter("…").chain(end).collect();
        let mut echoes = Vec::new();
        for start in (0..text.len()).filter(|&at| is_edge(at)) {
            let word = || text[start..].split(|byte| SEPARATORS.contains(byte)).next().unwrap_or_default();
            for length in self.prefix_lengths(&text[start..]) {
                let end = start + if length == MAX_VALUE_BYTES { word().len().max(length) } else { length };
                let is_quoted = start > 0 && is_quote(start - 1) && is_quote(end);
                echoes.extend((is_edge(end) && (length >= MIN_UNQUOTED || is_quoted)).then_some(start..end));
            }
            let cut = cuts.get(cuts.partition_point(|&cut| cut < start + MIN_BYTES));
            echoes.extend(cut.map(|&cut| start..cut).filter(|echo| self.has_start(&text[echo.clone()])));
            if self.is_full && (start == 0 || SEPARATORS.contains(&text[start - 1])) {
                echoes.extend(appearance::is_secret_like(word()).then(|| start..start + word().len()));
            }
        }
        echoes
    }

    /// Returns the lengths of the secrets that `text` starts with.
    fn prefix_lengths(&self, mut text: &[u8]) -> Vec<usize> {
        let mut lengths = Vec::new();
        // Take the greatest value that does not sort after the text. Every other value that the text starts
        // with is a prefix of that one, so the search can go on with the part that the two share.
        while let Some(value) =
            self.values.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()
        {
            let shared = value.iter().zip(text).take_while(|(byte, other)| byte == other).count();
            lengths.extend((shared == value.len()).then_some(shared));
            text = &text[..shared.min(value.len() - 1)];
        }
        lengths
    }

    /// Whether some secret starts with these bytes.
    fn has_start(&self, start: &[u8]) -> bool {
        let mut later = self.values.range::<[u8], _>((Bound::Included(start), Bound::Unbounded));
        later.next().is_some_and(|value| value.starts_with(start))
    }
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric()
}
