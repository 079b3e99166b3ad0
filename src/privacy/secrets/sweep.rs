//! Finds the secrets that a whole log marks, so that a verdict can mask their echoes.
//!
//! Any line may mark one, and the full search is far too slow for every line. So SIMD looks for *stems*,
//! which are four bytes that each kind of mark has. Where one stands, a quick test looks at its word.
//! Only then is the line searched, unless a line that differs only in digits had no secret.

use std::hash::BuildHasher;
use std::ops::Range;

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};
use foldhash::HashSet;

use super::escapes::Unescaped;
use super::{Known, addresses, calls, key, shapes, value};
use crate::text::search::{self, Test, View};

/// For each of a stem's four places, the bytes that may stand there, or nothing for any byte. A small letter
/// also stands for its capital.
type Stem = [&'static [u8]; 4];

/// Says whether the stem at this place of the text may be part of a mark.
type Check = fn(&[u8], usize) -> bool;

/// SIMD has 16 rows for stems, and lets any mixture of a row's stems pass. The rows and the stems' bytes are
/// chosen so that about four places in a thousand pass in real logs. A careless mixture, such as the `oint` of
/// "checkpoint", doubles the time of a diagnosis, so run the benchmark after any change.
///
/// A token that is known by its form needs no stem, since its echo has the same form.
#[rustfmt::skip]
const STEMS: [(usize, Stem, Check); 40] = [
    (0, stem(b"auth"), has_word),
    (0, [b"&?;6F", b"s", b"i", b"g"], has_word), // A parameter of an address, also after an escape.
    (0, [b"&?;6F", b"c", b"o", b"d"], has_word),
    (1, stem(b"cook"), has_word),
    (1, stem(b"gnat"), has_word), // signature
    (1, stem(b"ct t"), has_word), // connect to
    (1, stem(b"hook"), has_word),
    (2, stem(b"pass"), has_word),
    (2, stem(b"qlpl"), has_word), // sqlplus
    (2, stem(b"sas."), always), // Azure's `fs.azure.sas.…`
    (2, [b"p", b"s", b"w", b""], has_word),
    (3, stem(b"arer"), has_word), // bearer
    (3, stem(b"cret"), has_word),
    (3, stem(b"cred"), has_word),
    (3, stem(b"eleg"), has_word), // delegation and telegram
    (3, stem(b"%254"), always), // An `@` that is escaped twice.
    (4, stem(b"tifi"), has_word), // identified by
    (4, stem(b"oken"), has_word),
    (4, stem(b"kini"), has_word),
    (4, stem(b"rinf"), has_word), // userinfo
    (4, stem(b"dige"), has_word),
    (5, [QUOTES, b",", ARGUMENT_STARTS, b""], calls::may_be_inside), // A call's last string, before another argument.
    (6, [QUOTES, b",", b" ", ARGUMENT_STARTS], calls::may_be_inside),
    (6, stem(b"-use"), always), // curl --user
    (6, [b"%", b"4", b"0", b""], always), // An escaped `@`.
    (7, stem(b"mima"), has_word),
    (7, stem(b"jses"), has_word),
    (7, [b"k", b"e", b"y", b"sivbjdpt`"], has_word), // keys, keyid, keyvalue and so on
    (8, stem(b"lldr"), has_word), // sqlldr
    (8, stem(b"man "), has_word), // rman
    (8, [b"._-", b"i", b"n", b"f"], has_word), // user.info
    (8, [b"xm", b"p", b"d", b"p"], has_word), // expdp and impdp
    (9, [b"", b"AS", b"k", b""], has_word), // ak and sk in camel case.
    (10, [b"", b"p", b"w", b""], |text, at| text[at] != b'$' && has_word(text, at)), // Not `$PWD`.
    (11, [b"", b" \t\n,;([{>&?._-\"'=:D6F", b"as", b"k"], has_word), // ak and sk, also after -D and an escape.
    (12, [b" '\"", b"-", b"pauwvkS", b""], always), // A command's option.
    (13, [b"e", b"y", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 =:\"'.,;_-<>([]\\&%\t\x1b\xE2\xEF", b""], has_word),
    (14, [b"", b"@", b"", b""], |text, at| addresses::may_end_login(text, at + 1)),
    (15, [b"\xE5\xE7\xE4", b"\xAF\x8F\xA7\xBB", b"\x86\xA3\x98\x81\xA4", b"\xE7\xE4\xE9"], has_word), // Chinese words
    (15, [b"", QUOTES, b").", b""], calls::may_be_inside), // A call's last string, before its end or a method.
];
const QUOTES: &[u8] = b"\"'";
const ARGUMENT_STARTS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789[{_";

/// The stem of these four bytes.
const fn stem(word: &'static [u8; 4]) -> Stem {
    use std::slice::from_ref;
    [from_ref(&word[0]), from_ref(&word[1]), from_ref(&word[2]), from_ref(&word[3])]
}

/// How far from a stem its word is looked for.
const AROUND: usize = 16;
/// How many lines without a secret a thread remembers.
const MAX_CLEAN: usize = 1 << 16;

/// The length of `\u003d` and `&#x3D;`.
const MAX_ESCAPE: usize = 6;

/// By place and byte, a bit for each stem that allows it.
const ALLOWED: [[u64; 256]; 4] = {
    let (mut allowed, mut cell) = ([[0; 256]; 4], 0);
    while cell < STEMS.len() * 4 * 256 {
        let (stem, place, byte) = (cell >> 10, cell >> 8 & 3, cell as u8);
        let (bytes, mut nth) = (STEMS[stem].1[place], 0);
        while nth < bytes.len() && bytes[nth] != byte && bytes[nth] != byte.to_ascii_lowercase() {
            nth += 1;
        }
        allowed[place][byte as usize] |= ((bytes.is_empty() || nth < bytes.len()) as u64) << stem;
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
        let any = (words & high(simd, view, 0, 0) & high(simd, view, 0, 2))
            | (others & high(simd, view, 1, 1) & high(simd, view, 1, 2));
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
            let (start, end) = (line_start(text, at), line_end(text, at));
            self.search(&text[with_value(text, start, end)], &mut known);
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
    let mut stems = (0..4).fold(u64::MAX, |stems, place| stems & ALLOWED[place][byte(place)]);
    while stems != 0 && !STEMS[stems.trailing_zeros() as usize].2(text, at) {
        stems &= stems - 1;
    }
    stems != 0
}

/// Whether a word that the full search acts on stands around this place, also if it is escaped.
fn has_word(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(AROUND)..text.len().min(at + AROUND)];
    let has = |text: &[u8]| key::has_word(text) || shapes::has_trigger(text);
    has(near) || Unescaped::of(near).is_some_and(|plain| has(&plain.text))
}

fn always(_: &[u8], _: usize) -> bool {
    true
}

fn line_start(text: &[u8], from: usize) -> usize {
    text[..from].rfind_byte(b'\n').map_or(0, |newline| newline + 1)
}

fn line_end(text: &[u8], from: usize) -> usize {
    text[from..].find_byte(b'\n').map_or(text.len(), |length| from + length)
}

/// This line, and others if the value may stand there, as in XML, in YAML and around a private key's header.
fn with_value(text: &[u8], start: usize, end: usize) -> Range<usize> {
    let (line, farthest) = (text[start..end].trim_ascii_end(), text.len().min(end + value::MAX_BLOCK));
    if line.contains_str("PRIVATE KEY") && line.contains_str("-----") {
        return line_start(text, start.saturating_sub(value::MAX_BLOCK))..line_end(text, farthest);
    }
    let is_open = [":", "=", ">", "|", "|-", "|+", ">-", "\\"].iter().any(|own| line.ends_with_str(own));
    if !is_open && !line.contains_str("name: ") {
        return start..end;
    }
    // They are the next line, those that are indented further, and one more, which may close an element.
    let mut later = text[end..farthest].lines_with_terminator().skip(1);
    let mut last = end + 1 + later.next().map_or(0, <[u8]>::len);
    for own in later {
        last += own.len();
        if value::indent(own) <= value::indent(line) {
            break;
        }
    }
    start..last.min(text.len())
}
