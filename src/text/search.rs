//! Searches by a test on a few neighbouring bytes, which SIMD makes at 32 places at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};

const LANES: usize = 32;
/// How far beyond its place a test may look.
pub(crate) const REACH: usize = 8;

/// The bytes that a test of 32 places sees.
pub(crate) type View = [u8; LANES + REACH];

pub(crate) trait Test {
    /// Which of the view's first 32 places pass. Past the text's end it sees zeros.
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S>;
}

/// The byte `ahead` of each place.
#[inline(always)]
pub(crate) fn bytes<S: Simd>(simd: S, view: &View, ahead: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &view[ahead..ahead + LANES])
}

/// The first of the text's first `places` that passes `T` and that `confirm` is true of.
pub(crate) fn find<T: Test>(
    text: &[u8],
    places: usize,
    mut confirm: impl FnMut(usize) -> bool,
) -> Option<usize> {
    dispatch!(Level::new(), simd => find_with::<_, T>(simd, text, places, &mut confirm))
}

#[inline(always)]
fn find_with<S: Simd, T: Test>(
    simd: S,
    text: &[u8],
    places: usize,
    confirm: &mut impl FnMut(usize) -> bool,
) -> Option<usize> {
    let mut at = 0;
    while at < places {
        let mut passed = match text[at..].first_chunk() {
            Some(view) => T::passes(simd, view).to_bitmask(),
            None => {
                let (rest, mut view) = (&text[at..], [0; _]);
                view[..rest.len()].copy_from_slice(rest);
                T::passes(simd, &view).to_bitmask()
            }
        };
        while passed != 0 {
            let place = at + passed.trailing_zeros() as usize;
            if place >= places || confirm(place) {
                return Some(place).filter(|&place| place < places);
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
