//! All the records that parse like one of them: those with other digits where that changes nothing.

use std::ops::Range;
use std::rc::Rc;

use fearless_simd::{Level, dispatch};

use super::model::Model;
use crate::text::Digits;

const STRETCH: usize = 512;

pub(super) struct Shape {
    /// A byte is `least` or up to `spread` more or, where `letters` is not zero, one of `a` to `f`.
    least: Vec<u8>,
    spread: Vec<u8>,
    letters: Vec<u8>,
    /// Words that would count for an identity if they had only letters.
    numbered: Vec<Range<usize>>,
    pub models: Vec<Rc<Model>>,
}

impl Shape {
    pub fn new(record: &[u8], free: &[Digits], numbered: Vec<Range<usize>>, models: Vec<Rc<Model>>) -> Self {
        let (mut least, mut spread, mut letters) =
            (record.to_vec(), vec![0; record.len()], vec![0; record.len()]);
        for (at, (&byte, &free)) in record.iter().zip(free).enumerate() {
            if free == Digits::HEX {
                (least[at], spread[at], letters[at]) = (b'0', 9, 6);
            } else if byte.is_ascii_digit() {
                let count = |digits: &mut dyn Iterator<Item = u8>| {
                    digits.take_while(|&digit| free.has(digit)).count() as u8
                };
                let (below, above) = (count(&mut (b'0'..byte).rev()), count(&mut (byte + 1..=b'9')));
                (least[at], spread[at]) = (byte - below, below + above);
            }
        }
        Self { least, spread, letters, numbered, models }
    }

    pub fn fits(&self, record: &[u8]) -> bool {
        record.len() == self.least.len()
            && dispatch!(Level::new(), _ => self.has_bytes(record))
            && self.numbered.iter().all(|word| record[word.clone()].iter().any(u8::is_ascii_digit))
    }

    /// It gives up early, since the shapes of one key are tried in turn.
    #[inline(always)]
    fn has_bytes(&self, record: &[u8]) -> bool {
        for (start, part) in (0..).step_by(STRETCH).zip(record.chunks(STRETCH)) {
            let bounds = self.least[start..].iter().zip(&self.spread[start..]).zip(&self.letters[start..]);
            // Without a branch, so that the compiler vectorizes it.
            let mut strays = 0;
            for (&byte, ((&least, &spread), &letters)) in part.iter().zip(bounds) {
                let from_range = byte.wrapping_sub(least).saturating_sub(spread);
                strays |= from_range.min(byte.wrapping_sub(b'a').saturating_add(1).saturating_sub(letters));
            }
            if strays != 0 {
                return false;
            }
        }
        true
    }

    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + 3 * self.least.len() + self.models.iter().map(|model| model.size()).sum::<usize>()
    }
}
