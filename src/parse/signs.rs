//! What makes a record worth parsing whatever the patterns are: a word that marks trouble, or a
//! colour code or a typeset character, either of which could hide a pattern's literal.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};

use super::json;
use crate::pattern::literals::SIGNS;
use crate::text::prefix::{self, ESCAPE};
use crate::text::search::{self, Test, View};
use crate::text::typeset::{TYPESET, untypeset};

/// Zero for an `E` that has, four bytes on, the `p` of `Exception` or the last letter of `Error` or
/// `ERROR`. The high bit is set where either byte is not ASCII.
#[inline(always)]
pub(super) fn distance<S: Simd>(simd: S, view: &View) -> u8x32<S> {
    // These two bits are all that tells `P`, `p`, `R` and `r` apart.
    (search::bytes(simd, view, 0) ^ b'E') | ((search::bytes(simd, view, 4) | 0x22) ^ b'r')
}

struct MayBeSign;

impl Test for MayBeSign {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        distance(simd, view).simd_eq(0)
    }
}

struct MayBeSignOrTypeset;

impl Test for MayBeSignOrTypeset {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        // The first bytes of the typeset characters, 0xc2 and 0xe2, differ in one bit.
        let first = search::bytes(simd, view, 0);
        MayBeSign::passes(simd, view) | (first | 0x20).simd_eq(0xe2) | first.simd_eq(ESCAPE)
    }
}

/// A byte that is not ASCII, a colour code, an escape, or a line or a list of JSON.
struct MayNotBePlain;

impl Test for MayNotBePlain {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let first = search::bytes(simd, view, 0);
        let is_json = first.simd_eq(b'\n') & search::bytes(simd, view, 1).simd_eq(b'{');
        let is_listed = first.simd_eq(b'"') & search::bytes(simd, view, 1).simd_eq(b',');
        first.simd_ge(0x80) | first.simd_eq(ESCAPE) | first.simd_eq(b'\\') | is_json | is_listed
    }
}

fn starts_with_sign(text: &[u8]) -> bool {
    SIGNS.iter().any(|sign| text.starts_with(sign))
}

/// Where the first sign starts.
pub(super) fn find(text: &[u8]) -> Option<usize> {
    search::find::<MayBeSign>(text, text.len(), |at| starts_with_sign(&text[at..]))
}

/// The first of `places` at which a sign, a colour code or a typeset character starts.
pub(super) fn find_with_typeset(text: &[u8], places: Range<usize>) -> Option<usize> {
    let (rest, count) = (&text[places.start..], places.len());
    let starts = |at: usize| {
        starts_with_sign(&rest[at..])
            || rest[at] == ESCAPE
            || TYPESET.iter().any(|(own, _)| rest[at..].starts_with_str(own))
    };
    search::find::<MayBeSignOrTypeset>(rest, count, starts).map(|at| places.start + at)
}

/// The record as a plain layout would have logged it, and as it was before it was pasted.
pub(super) fn plain(record: &[u8]) -> Cow<'_, [u8]> {
    if !record.starts_with(b"{") && search::find::<MayNotBePlain>(record, record.len(), |_| true).is_none() {
        return record.into();
    }
    let mut text = Cow::from(record);
    for step in [json::written_out, json::joined, json::unescaped, prefix::without_colour, untypeset] {
        if let Cow::Owned(changed) = step(&text) {
            text = changed.into();
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_sign_at_every_position() {
        let filler = "TaskExecutor PROCESS Err ".repeat(40);
        assert_eq!(find(filler.as_bytes()), None);
        for sign in SIGNS {
            for at in 0..=filler.len() {
                let text = [&filler.as_bytes()[..at], sign, &filler.as_bytes()[at..]].concat();
                assert_eq!(find(&text), Some(at));
            }
        }
    }
}
