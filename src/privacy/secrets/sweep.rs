//! Finds the secrets that a whole log marks, so that a verdict can mask their echoes.
//!
//! Any line may mark one, and the full search is far too slow for every line. So SIMD looks for *stems*,
//! which are four bytes that each kind of mark has. Where one stands, a quick test looks at its word.
//! Only then is the line searched, unless a line that differs only in digits had no secret.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};
use foldhash::HashSet;

use super::{Known, addresses, key};
use crate::text::search::{self, Test, View};

/// For each of a stem's four places, the bytes that may stand there, or nothing for any byte. A small letter
/// also stands for its capital.
type Stem = [&'static [u8]; 4];

/// Says whether the stem at this place of the text may be part of a mark.
type Check = fn(&[u8], usize) -> bool;

/// SIMD has 16 rows for stems, and lets any mixture of a row's stems pass. The rows and the stems' bytes are
/// chosen so that about one place in a thousand passes in real logs. A careless mixture, such as the `oint` of
/// "checkpoint", doubles the time of a diagnosis, so run the benchmark after any change.
#[rustfmt::skip]
const STEMS: [(usize, Stem, Check); 23] = [
    (0, [b"p", b"a", b"s", b"s"], key::is_near),
    (0, [b"k", b"e", b"y", b"s"], key::is_near),
    (1, [b"i", b"e", b"d", b" "], |text, at| is_at(text, at.wrapping_sub(3), "tified ")), // IDENTIFIED BY
    (1, [b"b", b"e", b"a", b"r"], |text, at| is_at(text, at, "bearer")),
    (2, [b"\"'", b")", b"", b""], |_, _| true), // A call's last argument.
    (3, [b"c", b"r", b"e", b"t"], key::is_near),
    (4, [b"c", b"r", b"e", b"d"], key::is_near),
    (4, [b"c", b"o", b"o", b"k"], |text, at| is_at(text, at, "cookie")),
    // The Chinese words.
    (5, [b"\xE5\xE7\xE4", b"\xAF\x8F\xA7\xBB", b"\x86\xA3\x98\x81\xA4", b"\xE7\xE4\xE9"], key::is_near),
    (6, [b"p", b"s", b"w", b""], key::is_near),
    (7, [b"o", b"k", b"e", b"n"], key::is_near),
    (7, [b"k", b"i", b"n", b"i"], |text, at| is_at(text, at, "kinit")),
    (8, [b" '\"", b"-", b"pauwvk", b""], |_, _| true), // A command's option.
    (9, [b"a", b"u", b"t", b"h"], key::is_near),
    (9, [b"&?", b"s", b"i", b"g"], key::is_near),
    (10, [b"", b"@", b"", b""], |text, at| addresses::may_end_login(text, at + 1)),
    (11, [b"e", b"y", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 =:\"'.,;_-<>([]\\&%", b""], key::is_near),
    (12, [b"", b"p", b"w", b""], |text, at| text[at] != b'$' && key::is_near(text, at)), // Not `$PWD`.
    (13, [b"", b"AS", b"k", b""], key::is_near), // ak and sk in camel case.
    (14, [b"k", b"e", b"y", b"i"], key::is_near),
    (14, [b"m", b"i", b"m", b"a"], key::is_near),
    (14, [b"q", b"l", b"p", b"l"], |text, at| is_at(text, at, "qlplus")),
    (15, [b"", b" \t\n,;([{>&?._-\"'=:D6F", b"as", b"k"], key::is_near), // ak and sk, also after -D and an escape.
];
/// How many lines without a secret a thread remembers.
const MAX_CLEAN: usize = 1 << 16;

/// The length of `\u003d` and `&#x3D;`.
const MAX_ESCAPE: usize = 6;

/// By place and byte, a bit for each stem that allows it.
const ALLOWED: [[u32; 256]; 4] = {
    let (mut allowed, mut cell) = ([[0; 256]; 4], 0);
    while cell < STEMS.len() * 4 * 256 {
        let (stem, place, byte) = (cell >> 10, cell >> 8 & 3, cell as u8);
        let (bytes, mut nth) = (STEMS[stem].1[place], 0);
        while nth < bytes.len() && bytes[nth] != byte && bytes[nth] != byte.to_ascii_lowercase() {
            nth += 1;
        }
        allowed[place][byte as usize] |= ((bytes.is_empty() || nth < bytes.len()) as u32) << stem;
        cell += 1;
    }
    allowed
};

/// The same for SIMD, which looks up four bits and gets a bit for each of eight rows. The tables are by those
/// eight rows, by the low or the high half of a byte, and by place. Each is written twice to fill a vector.
const TABLES: [[[[u8; 32]; 4]; 2]; 2] = {
    let (mut tables, mut cell) = ([[[[0; 32]; 4]; 2]; 2], 0);
    while cell < STEMS.len() * 4 * 256 {
        let (stem, place, byte) = (cell >> 10, cell >> 8 & 3, cell & 255);
        let row = STEMS[stem].0;
        let (bit, [low, high]) =
            (((ALLOWED[place][byte] >> stem & 1) as u8) << (row % 8), &mut tables[row / 8]);
        low[place][byte & 15] |= bit;
        low[place][16 + (byte & 15)] |= bit;
        high[place][byte >> 4] |= bit;
        high[place][16 + (byte >> 4)] |= bit;
        cell += 1;
    }
    tables
};

struct MayBeStem;

impl Test for MayBeStem {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        // Most bytes are told by their low half. The high half is added where that alone lets too much pass.
        let words =
            low(simd, view, 0, 0) & low(simd, view, 0, 1) & low(simd, view, 0, 2) & low(simd, view, 0, 3);
        let others =
            low(simd, view, 1, 0) & low(simd, view, 1, 1) & low(simd, view, 1, 2) & low(simd, view, 1, 3);
        let any =
            (words & high(simd, view, 0, 0)) | (others & high(simd, view, 1, 1) & high(simd, view, 1, 2));
        !any.simd_eq(0)
    }
}

/// A bit for each of these eight rows that allows the low half of the byte at this place.
#[inline(always)]
fn low<S: Simd>(simd: S, view: &View, rows: usize, place: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &TABLES[rows][0][place])
        .swizzle_dyn_within_blocks(search::bytes(simd, view, place) & 15)
}

/// The same for the high half.
#[inline(always)]
fn high<S: Simd>(simd: S, view: &View, rows: usize, place: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &TABLES[rows][1][place])
        .swizzle_dyn_within_blocks(search::bytes(simd, view, place) >> 4)
}

/// One thread's means to sweep logs.
#[derive(Default)]
pub(crate) struct Sweep {
    /// The hashes of lines without a secret, with their digits made alike.
    clean: HashSet<u64>,
    folded: Vec<u8>,
}

impl Sweep {
    pub fn secrets_in(&mut self, text: &[u8]) -> Known {
        let mut known = Known::default();
        let mut examine = |at: usize| {
            let start = text[..at].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
            let end = line_end(text, at);
            self.search(&text[start..with_value(text, start, end)], &mut known);
            end
        };
        // Some stems start with the two bytes before their word, which the first word lacks.
        let first = [b"\n\n", &text[..text.len().min(key::MAX_BYTES)]].concat();
        let mut done = if (0..2).any(|at| may_be_mark(&first, at)) { examine(0) } else { 0 };
        search::find::<MayBeStem>(text, text.len(), |at| {
            // A stem's third byte is on the line of its mark, or ends it.
            if at + 2 > done && at + 2 <= text.len() && may_be_mark(text, at) {
                done = examine(at + 2);
            }
            false
        });
        known
    }

    fn search(&mut self, lines: &[u8], known: &mut Known) {
        self.folded.clear();
        self.folded.extend(lines.iter().map(|&own| if own.is_ascii_digit() { b'0' } else { own }));
        // The digits of an escape say which character it is.
        for at in memchr::memchr3_iter(b'%', b'&', b'\\', lines) {
            self.folded.extend(lines[at..].iter().take(MAX_ESCAPE));
        }
        let hash = self.clean.hasher().hash_one(&self.folded);
        if !self.clean.contains(&hash) && !known.learn(lines) {
            if self.clean.len() == MAX_CLEAN {
                self.clean.clear();
            }
            self.clean.insert(hash);
        }
    }
}

fn may_be_mark(text: &[u8], at: usize) -> bool {
    let byte = |place: usize| text.get(at + place).map_or(0, |&own| usize::from(own));
    let stems = (0..4).fold(u32::MAX, |stems, place| stems & ALLOWED[place][byte(place)]);
    stems != 0 && (0..).zip(&STEMS).any(|(nth, (_, _, check))| stems >> nth & 1 == 1 && check(text, at))
}

/// Whether this word stands there, in any case.
fn is_at(text: &[u8], at: usize, word: &str) -> bool {
    text.get(at..)
        .and_then(|rest| rest.get(..word.len()))
        .is_some_and(|own| own.eq_ignore_ascii_case(word.as_bytes()))
}

fn line_end(text: &[u8], from: usize) -> usize {
    text[from..].find_byte(b'\n').map_or(text.len(), |length| from + length)
}

/// The end of this line, or of the next if the value may stand there, as in XML and YAML.
fn with_value(text: &[u8], start: usize, end: usize) -> usize {
    let line = text[start..end].trim_ascii_end();
    let is_open = line.last().is_some_and(|last| b":=>|\\".contains(last)) || line.contains_str("name: ");
    let is_indented = text.get(end + 1).is_some_and(|next| b" \t<".contains(next));
    if is_open && is_indented { line_end(text, end + 1) } else { end }
}
