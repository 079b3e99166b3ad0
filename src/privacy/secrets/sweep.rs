//! The sweep: a pass over every byte of a log that collects the secrets in it.
//!
//! A line *marks* a secret if it shows that a value is one, as `password=hunter2` does. The same value can
//! appear elsewhere with nothing to mark it, as in `For input string: "hunter2"`. That is an *echo*, and a
//! verdict can mask it only if the value is already known.
//!
//! Any line may mark a secret, but the full search is far too slow to run on every line. So there are three
//! steps:
//!
//! 1. SIMD code looks for *stems*. A stem is a sequence of four bytes, and every way of marking a secret
//!    contains one.
//! 2. At each stem, a quick check looks at the bytes around it.
//! 3. If that passes, the line gets the full search, unless an earlier line that differs only in its digits
//!    had no secret.

use std::hash::BuildHasher;
use std::ops::Range;

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};
use foldhash::HashSet;

use super::escapes::Unescaped;
use super::{KnownSecrets, addresses, calls, key, rules, value};
use crate::text::search::{self, PositionTest, View};

/// For each of the four positions of a stem, the bytes that may stand there. An empty list allows any byte,
/// and a small letter also allows its capital.
type Stem = [&'static [u8]; 4];

/// The quick check of a stem: given the text and the offset of the stem, whether a secret may be marked
/// there.
type StemCheck = fn(&[u8], usize) -> bool;

/// Each stem, with the number of its bucket and its quick check.
///
/// The SIMD code has 16 buckets and can't tell the stems in one bucket apart: it accepts any mixture of their
/// bytes, such as the first two of one stem and the last two of another. The buckets and the bytes are chosen
/// so that it accepts about four offsets in a thousand in real logs. An unlucky mixture, such as the `oint`
/// of "checkpoint", doubles the time of a diagnosis, so run the benchmark after any change.
///
/// A token that is recognised by its own format needs no stem, because its echo has that format too.
#[rustfmt::skip]
const STEMS: [(usize, Stem, StemCheck); 40] = [
    (0, stem(b"auth"), has_word_nearby),
    (0, [b"&?;6F", b"s", b"i", b"g"], has_word_nearby), // A parameter of an address, also after an escape.
    (0, [b"&?;6F", b"c", b"o", b"d"], has_word_nearby),
    (1, stem(b"cook"), has_word_nearby),
    (1, stem(b"gnat"), has_word_nearby), // signature
    (1, stem(b"ct t"), has_word_nearby), // connect to
    (1, stem(b"hook"), has_word_nearby),
    (2, stem(b"pass"), has_word_nearby),
    (2, stem(b"qlpl"), has_word_nearby), // sqlplus
    (2, stem(b"sas."), always), // Azure's `fs.azure.sas.…`
    (2, [b"p", b"s", b"w", b""], has_word_nearby),
    (3, stem(b"arer"), has_word_nearby), // bearer
    (3, stem(b"cret"), has_word_nearby),
    (3, stem(b"cred"), has_word_nearby),
    (3, stem(b"eleg"), has_word_nearby), // delegation and telegram
    (3, stem(b"%254"), always), // An `@` that is escaped twice.
    (4, stem(b"tifi"), has_word_nearby), // identified by
    (4, stem(b"oken"), has_word_nearby),
    (4, stem(b"kini"), has_word_nearby),
    (4, stem(b"rinf"), has_word_nearby), // userinfo
    (4, stem(b"dige"), has_word_nearby),
    (5, [QUOTES, b",", ARGUMENT_STARTS, b""], calls::may_be_inside), // A call's last string, before another argument.
    (6, [QUOTES, b",", b" ", ARGUMENT_STARTS], calls::may_be_inside),
    (6, stem(b"-use"), always), // curl --user
    (6, [b"%", b"4", b"0", b""], always), // An escaped `@`.
    (7, stem(b"mima"), has_word_nearby),
    (7, stem(b"jses"), has_word_nearby),
    (7, [b"k", b"e", b"y", b"sivbjdpt`"], has_word_nearby), // keys, keyid, keyvalue and so on
    (8, stem(b"lldr"), has_word_nearby), // sqlldr
    (8, stem(b"man "), has_word_nearby), // rman
    (8, [b"._-", b"i", b"n", b"f"], has_word_nearby), // user.info
    (8, [b"xm", b"p", b"d", b"p"], has_word_nearby), // expdp and impdp
    (9, [b"", b"AS", b"k", b""], has_word_nearby), // ak and sk in camel case.
    (10, [b"", b"p", b"w", b""], |text, at| text[at] != b'$' && has_word_nearby(text, at)), // Not `$PWD`.
    (11, [b"", b" \t\n,;([{>&?._-\"'=:D6F", b"as", b"k"], has_word_nearby), // ak and sk, also after -D and an escape.
    (12, [b" '\"", b"-", b"pauwvkS", b""], always), // A command's option.
    (13, [b"e", b"y", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 =:\"'.,;_-<>([]\\&%\t\x1b\xE2\xEF", b""], has_word_nearby),
    (14, [b"", b"@", b"", b""], |text, at| addresses::may_end_login(text, at + 1)),
    (15, [b"\xE5\xE7\xE4", b"\xAF\x8F\xA7\xBB", b"\x86\xA3\x98\x81\xA4", b"\xE7\xE4\xE9"], has_word_nearby), // Chinese words
    (15, [b"", QUOTES, b").", b""], calls::may_be_inside), // A call's last string, before its end or a method.
];
const QUOTES: &[u8] = b"\"'";
const ARGUMENT_STARTS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789[{_";

/// The stem that allows exactly these four bytes, in either case.
const fn stem(word: &'static [u8; 4]) -> Stem {
    use std::slice::from_ref;
    [from_ref(&word[0]), from_ref(&word[1]), from_ref(&word[2]), from_ref(&word[3])]
}

/// How far on each side of a stem [`has_word_nearby`] looks.
const NEARBY_BYTES: usize = 16;
/// How many lines without a secret a thread remembers.
const MAX_CLEAN_LINES: usize = 1 << 16;

/// The length of the longest escapes, such as `\u003d` and `&#x3D;`.
const MAX_ESCAPE_BYTES: usize = 6;

/// `STEMS_BY_BYTE[position][byte]` has a bit set for each stem that allows that byte at that position.
const STEMS_BY_BYTE: [[u64; 256]; 4] = {
    let (mut allowed, mut cell) = ([[0; 256]; 4], 0);
    while cell < STEMS.len() * 4 * 256 {
        let (stem, position, byte) = (cell >> 10, cell >> 8 & 3, cell as u8);
        let (bytes, mut nth) = (STEMS[stem].1[position], 0);
        while nth < bytes.len() && bytes[nth] != byte && bytes[nth] != byte.to_ascii_lowercase() {
            nth += 1;
        }
        allowed[position][byte as usize] |= ((bytes.is_empty() || nth < bytes.len()) as u64) << stem;
        cell += 1;
    }
    allowed
};

/// The form of [`STEMS_BY_BYTE`] for SIMD, whose lookup takes a nibble (half a byte) and gives one bit for
/// each of eight buckets.
///
/// The indexes are the group of eight buckets, the nibble (0 for low, 1 for high), the position in the stem
/// and the value of the nibble. The 16 entries are written twice, to fill a vector of 32 bytes.
const NIBBLE_TABLES: [[[[u8; 32]; 4]; 2]; 2] = {
    let (mut tables, mut cell) = ([[[[0; 32]; 4]; 2]; 2], 0);
    while cell < STEMS.len() * 4 * 256 {
        let (stem, position, byte) = (cell >> 10, cell >> 8 & 3, cell & 255);
        let bucket = STEMS[stem].0;
        let (bit, [low, high]) =
            (((STEMS_BY_BYTE[position][byte] >> stem & 1) as u8) << (bucket % 8), &mut tables[bucket / 8]);
        low[position][byte & 15] |= bit;
        low[position][16 + (byte & 15)] |= bit;
        high[position][byte >> 4] |= bit;
        high[position][16 + (byte >> 4)] |= bit;
        cell += 1;
    }
    tables
};

/// The SIMD test for the offsets at which a stem may start.
struct MayBeStem;

impl PositionTest for MayBeStem {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        // The low nibble rules out most bytes. The high nibble is looked up only at the positions where the
        // low one alone accepts too many.
        let words = low_nibble(simd, view, 0, 0)
            & low_nibble(simd, view, 0, 1)
            & low_nibble(simd, view, 0, 2)
            & low_nibble(simd, view, 0, 3);
        let others = low_nibble(simd, view, 1, 0)
            & low_nibble(simd, view, 1, 1)
            & low_nibble(simd, view, 1, 2)
            & low_nibble(simd, view, 1, 3);
        let any = (words & high_nibble(simd, view, 0, 0) & high_nibble(simd, view, 0, 2))
            | (others & high_nibble(simd, view, 1, 1) & high_nibble(simd, view, 1, 2));
        !any.simd_eq(0)
    }
}

/// For each offset in `view`, a bit for each bucket of `group` that allows the low nibble of the byte at
/// `position` after that offset.
#[inline(always)]
fn low_nibble<S: Simd>(simd: S, view: &View, group: usize, position: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &NIBBLE_TABLES[group][0][position])
        .swizzle_dyn_within_blocks(search::bytes(simd, view, position) & 15)
}

/// Like [`low_nibble`], for the high nibble.
#[inline(always)]
fn high_nibble<S: Simd>(simd: S, view: &View, group: usize, position: usize) -> u8x32<S> {
    u8x32::from_slice(simd, &NIBBLE_TABLES[group][1][position])
        .swizzle_dyn_within_blocks(search::bytes(simd, view, position) >> 4)
}

/// The state that one thread keeps while it sweeps logs.
#[derive(Default)]
pub(crate) struct Sweep {
    /// The hashes of lines that had no secret, taken with every digit replaced by `0`.
    clean_lines: HashSet<u64>,
    /// A buffer for the line that is being hashed.
    normalized: Vec<u8>,
}

impl Sweep {
    /// Collects the secrets that any line of `text` marks.
    pub fn secrets_in(&mut self, text: &[u8]) -> KnownSecrets {
        KnownSecrets::from_marks(text, &self.marks_in(text))
    }

    /// Returns the ranges of the secrets that [`Self::secrets_in`] collects, in any order.
    pub(super) fn marks_in(&mut self, text: &[u8]) -> Vec<Range<usize>> {
        let mut marks = Vec::new();
        let mut examine = |at: usize| {
            let (start, end) = (line_start(text, at), line_end(text, at));
            marks.extend(self.search(text, lines_to_search(text, start, end)));
            end
        };
        // Some stems include the two bytes before their word. The first word of the text has none, so it is
        // checked with two newlines in front.
        let first = [b"\n\n", &text[..text.len().min(key::MAX_BYTES)]].concat();
        let mut done = if (0..2).any(|at| may_mark_secret(&first, at)) { examine(0) } else { 0 };
        search::find::<MayBeStem>(text, text.len(), |at| {
            // A stem may start on the line before, so its third byte decides which line is searched. That
            // byte is on the line that marks the secret, or is its newline.
            if at + 2 > done && at + 2 <= text.len() && may_mark_secret(text, at) {
                done = examine(at + 2);
            }
            false
        });
        marks
    }

    /// Runs the full search on some lines of `text`, unless lines that differ only in their digits had no secret.
    /// Returns the ranges of the secrets in `text`.
    pub(super) fn search(&mut self, text: &[u8], lines: Range<usize>) -> Vec<Range<usize>> {
        let (start, lines) = (lines.start, &text[lines]);
        self.normalized.clear();
        self.normalized.extend(lines.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte }));
        // The digits of an escape decide which character it stands for, so they must count in the hash.
        for at in memchr::memchr3_iter(b'%', b'&', b'\\', lines) {
            self.normalized.extend(lines[at..].iter().take(MAX_ESCAPE_BYTES));
        }
        let hash = self.clean_lines.hasher().hash_one(&self.normalized);
        if self.clean_lines.contains(&hash) {
            return Vec::new();
        }
        let secrets = super::marked(lines);
        if secrets.is_empty() {
            if self.clean_lines.len() == MAX_CLEAN_LINES {
                self.clean_lines.clear();
            }
            self.clean_lines.insert(hash);
        }
        secrets.into_iter().map(|secret| start + secret.start..start + secret.end).collect()
    }
}

/// Whether a stem starts at offset `at` and passes its quick check.
fn may_mark_secret(text: &[u8], at: usize) -> bool {
    let byte = |position: usize| text.get(at + position).map_or(0, |&byte| usize::from(byte));
    let mut stems = (0..4).fold(u64::MAX, |stems, position| stems & STEMS_BY_BYTE[position][byte(position)]);
    while stems != 0 && !STEMS[stems.trailing_zeros() as usize].2(text, at) {
        stems &= stems - 1;
    }
    stems != 0
}

/// Whether a secret word, or the trigger of a context rule, stands near offset `at`, plain or escaped.
fn has_word_nearby(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(NEARBY_BYTES)..text.len().min(at + NEARBY_BYTES)];
    let has = |text: &[u8]| key::has_secret_word(text) || rules::has_context_trigger(text);
    has(near) || Unescaped::new(near).is_some_and(|plain| has(&plain.text))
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

/// The line `start..end`, extended by the neighbouring lines that may hold its value, as in XML, in YAML and
/// around the header of a private key.
fn lines_to_search(text: &[u8], start: usize, end: usize) -> Range<usize> {
    let (line, farthest) = (text[start..end].trim_ascii_end(), text.len().min(end + value::MAX_BLOCK_BYTES));
    if line.contains_str("PRIVATE KEY") && line.contains_str("-----") {
        return line_start(text, start.saturating_sub(value::MAX_BLOCK_BYTES))..line_end(text, farthest);
    }
    let value_may_follow =
        [":", "=", ">", "|", "|-", "|+", ">-", "\\"].iter().any(|ending| line.ends_with_str(ending));
    if !value_may_follow && !line.contains_str("name: ") {
        return start..end;
    }
    // Take the next line, then the lines that are indented further than this one, and then one more, which
    // may close an XML element.
    let mut later = text[end..farthest].lines_with_terminator().skip(1);
    let mut last = end + 1 + later.next().map_or(0, <[u8]>::len);
    for later_line in later {
        last += later_line.len();
        if value::indent(later_line) <= value::indent(line) {
            break;
        }
    }
    start..last.min(text.len())
}
