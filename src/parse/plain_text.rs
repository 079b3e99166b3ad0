//! Turns a record back into plain text, so that the parser and the patterns need to know only that form.

use std::borrow::Cow;

use fearless_simd::mask8x32;
use fearless_simd::prelude::*;

use super::json;
use crate::text::prefix::{self, ESCAPE};
use crate::text::search::{self, PositionTest, View};
use crate::text::typeset::untypeset;

/// Finds a byte that is not ASCII, a colour code, a backslash, or what may be a line or a list of JSON.
struct MayNotBePlain;

impl PositionTest for MayNotBePlain {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let first = search::bytes(simd, view, 0);
        let is_json = first.simd_eq(b'\n') & search::bytes(simd, view, 1).simd_eq(b'{');
        let is_listed = first.simd_eq(b'"') & search::bytes(simd, view, 1).simd_eq(b',');
        first.simd_ge(0x80) | first.simd_eq(ESCAPE) | first.simd_eq(b'\\') | is_json | is_listed
    }
}

/// Undoes JSON layouts and escapes, colour codes and typeset characters. The number of lines stays the same.
pub(super) fn restore(record: &[u8]) -> Cow<'_, [u8]> {
    if !record.starts_with(b"{") && search::find::<MayNotBePlain>(record, record.len(), |_| true).is_none() {
        return record.into();
    }
    let mut text = Cow::from(record);
    for step in
        [json::expand_records, json::join_line_lists, json::unescape_logs, prefix::without_colour, untypeset]
    {
        if let Cow::Owned(changed) = step(&text) {
            text = changed.into();
        }
    }
    text
}
