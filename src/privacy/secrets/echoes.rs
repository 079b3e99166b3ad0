//! Secrets that come again without what marked them, as in `For input string: "…"`.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::looks;

/// Bounds the work for each text. The least are kept, so the order of learning changes nothing.
const MAX_VALUES: usize = 64;
const MAX_VALUE_BYTES: usize = 4096;
/// This much of a secret's start is taken for it where a text was cut.
const MIN_START: usize = 4;

#[derive(Default)]
pub(crate) struct Known(BTreeSet<Vec<u8>>);

impl Known {
    /// Takes the secrets that are marked in a text.
    pub fn learn(&mut self, text: &[u8]) {
        super::marked(text).into_iter().for_each(|secret| self.guess(&text[secret]));
    }

    /// A password such as `hive` is left out: masking that word everywhere would give it away.
    pub(super) fn guess(&mut self, value: &[u8]) {
        if looks::is_no_word(value) {
            self.add(value);
        }
    }

    pub fn add(&mut self, value: &[u8]) {
        if (1..=MAX_VALUE_BYTES).contains(&value.len()) && !looks::is_blank(value) {
            self.0.insert(value.into());
            if self.0.len() > MAX_VALUES {
                self.0.pop_last();
            }
        }
    }

    pub(super) fn find(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let joins = |at: usize| at > 0 && text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(is_word));
        self.0.iter().flat_map(move |value| {
            let whole = text.find_iter(value).map(|start| start..start + value.len());
            let cut = text.strip_suffix("…".as_bytes()).unwrap_or(text);
            let mut starts = (MIN_START..value.len()).rev().filter(|_| is_long(text));
            let start = starts.find(|&length| cut.ends_with(&value[..length]));
            let start = start.map(|length| cut.len() - length..cut.len());
            whole.chain(start).filter(move |echo| !joins(echo.start) && !joins(echo.end))
        })
    }
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric()
}

/// Whether it may be a title or a line that was cut.
fn is_long(text: &[u8]) -> bool {
    text.len() >= crate::text::words::LONGEST_TITLE
}
