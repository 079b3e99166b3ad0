//! A search for text that is rare, built to pass over the rest at the speed of the cache.
//!
//! A caller's cheap test on three neighbouring bytes is run over a whole block without a branch,
//! which the compiler vectorizes. That takes half the time of a general substring search, and a
//! third of the time of a search for several.

use multiversion::multiversion;

const BLOCK: usize = 256;

/// Where the first of `needles` starts. Each begins with one of `firsts`, and `maybe` is true of
/// its first bytes.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn find<F: Fn(u8, u8, u8) -> bool>(
    text: &[u8],
    needles: &[&[u8]],
    firsts: [u8; 3],
    maybe: F,
) -> Option<usize> {
    let exactly = |from: usize, to: usize| {
        let mut starts =
            memchr::memchr3_iter(firsts[0], firsts[1], firsts[2], &text[from..to]).map(|at| from + at);
        starts.find(|&at| needles.iter().any(|needle| text[at..].starts_with(needle)))
    };
    let mut at = 0;
    while let Some(block) = text[at..].first_chunk::<{ BLOCK + 2 }>() {
        let any = (0..BLOCK)
            .fold(0, |any, index| any | u8::from(maybe(block[index], block[index + 1], block[index + 2])));
        if any != 0
            && let Some(found) = exactly(at, at + BLOCK)
        {
            return Some(found);
        }
        at += BLOCK;
    }
    exactly(at, text.len())
}
