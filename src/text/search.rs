//! A SIMD search for positions that pass a test on a few neighbouring bytes. It tests 32 positions at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};

const LANES: usize = 32;
/// How many bytes beyond its position a test may look.
pub(crate) const REACH: usize = 8;

/// The bytes that a test of 32 positions can see.
pub(crate) type View = [u8; LANES + REACH];

/// A quick test for positions. It may pass too many, since [`find`] confirms each one.
pub(crate) trait PositionTest {
    /// Which of the view's first 32 positions pass. Beyond the end of the text, the view holds zeros.
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S>;
}

/// For each of the 32 positions, the byte that is `ahead` bytes after it.
#[inline(always)]
pub(crate) fn bytes<S: Simd>(simd: S, view: &View, ahead: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &view[ahead..ahead + LANES])
}

/// The first position below `limit` that passes the test `T` and for which `confirm` returns true.
pub(crate) fn find<T: PositionTest>(
    text: &[u8],
    limit: usize,
    mut confirm: impl FnMut(usize) -> bool,
) -> Option<usize> {
    dispatch!(Level::new(), simd => find_with::<_, T>(simd, text, limit, &mut confirm))
}

#[inline(always)]
fn find_with<S: Simd, T: PositionTest>(
    simd: S,
    text: &[u8],
    limit: usize,
    confirm: &mut impl FnMut(usize) -> bool,
) -> Option<usize> {
    let mut at = 0;
    while at < limit {
        let mut passed = match text[at..].first_chunk() {
            Some(view) => T::passes(simd, view).to_bitmask(),
            None => {
                let (rest, mut view) = (&text[at..], [0; _]);
                view[..rest.len()].copy_from_slice(rest);
                T::passes(simd, &view).to_bitmask()
            }
        };
        while passed != 0 {
            let position = at + passed.trailing_zeros() as usize;
            if position >= limit || confirm(position) {
                return Some(position).filter(|&position| position < limit);
            }
            passed &= passed - 1;
        }
        at += LANES;
    }
    None
}

pub(crate) fn count_newlines(text: &[u8]) -> u64 {
    bytecount::count(text, b'\n') as u64
}
