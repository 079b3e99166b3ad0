//! Finds error markers: the words `Exception`, `Error` and `ERROR`.
//!
//! A record with a marker is parsed whatever the patterns are. So is a record with a colour code or a typeset
//! character, because either could hide a pattern's literal from the prefilter.

use std::ops::Range;

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};

use crate::pattern::literals::ERROR_MARKERS;
use crate::text::prefix::ESCAPE;
use crate::text::search::{self, PositionTest, View};
use crate::text::typeset::TYPESET;

/// For each of 32 positions, gives zero if a marker may start there: the byte is `E`, and four bytes later
/// comes the `p` of `Exception` or the last letter of `Error` or `ERROR`. The high bit is set where either
/// byte is not ASCII.
#[inline(always)]
pub(super) fn distance<S: Simd>(simd: S, view: &View) -> u8x32<S> {
    // These two bits are all that tells `P`, `p`, `R` and `r` apart.
    (search::bytes(simd, view, 0) ^ b'E') | ((search::bytes(simd, view, 4) | 0x22) ^ b'r')
}

struct MayBeMarker;

impl PositionTest for MayBeMarker {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        distance(simd, view).simd_eq(0)
    }
}

struct MayBeMarkerOrFormatting;

impl PositionTest for MayBeMarkerOrFormatting {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        // The first bytes of the typeset characters, 0xc2 and 0xe2, differ in one bit.
        let first = search::bytes(simd, view, 0);
        MayBeMarker::passes(simd, view) | (first | 0x20).simd_eq(0xe2) | first.simd_eq(ESCAPE)
    }
}

fn starts_with_marker(text: &[u8]) -> bool {
    ERROR_MARKERS.iter().any(|marker| text.starts_with(marker))
}

/// The offset of the first error marker.
pub(super) fn find(text: &[u8]) -> Option<usize> {
    search::find::<MayBeMarker>(text, text.len(), |at| starts_with_marker(&text[at..]))
}

/// The first offset in `positions` at which an error marker, a colour code or a typeset character starts.
pub(super) fn find_marker_or_formatting(text: &[u8], positions: Range<usize>) -> Option<usize> {
    let (rest, count) = (&text[positions.start..], positions.len());
    let starts = |at: usize| {
        starts_with_marker(&rest[at..])
            || rest[at] == ESCAPE
            || TYPESET.iter().any(|(typeset, _)| rest[at..].starts_with_str(typeset))
    };
    search::find::<MayBeMarkerOrFormatting>(rest, count, starts).map(|at| positions.start + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_marker_at_every_position() {
        let filler = "TaskExecutor PROCESS Err ".repeat(40);
        assert_eq!(find(filler.as_bytes()), None);
        for marker in ERROR_MARKERS {
            for at in 0..=filler.len() {
                let text = [&filler.as_bytes()[..at], marker, &filler.as_bytes()[at..]].concat();
                assert_eq!(find(&text), Some(at));
            }
        }
    }
}
