//! Undoes one layer of URL, JSON or XML escaping and removes terminal colour codes, so that escaped secrets
//! can be found. It remembers where each byte came from, so that they can be masked in the original text.

use std::ops::Range;

/// The escapes that have no number in them, each with the byte that it stands for. Typographic quotes and
/// Chinese punctuation are not escapes, but they hide the syntax around a secret in the same way.
const FIXED_ESCAPES: [(&str, u8); 20] = [
    ("\\n", b'\n'),
    ("\\r", b' '),
    ("\\t", b'\t'),
    ("\\\"", b'"'),
    ("\\'", b'\''),
    ("\\/", b'/'),
    ("\\\\", b'\\'),
    ("\\=", b'='),
    ("\\:", b':'),
    ("&quot;", b'"'),
    ("&apos;", b'\''),
    ("&lt;", b'<'),
    ("&gt;", b'>'),
    ("&amp;", b'&'),
    ("“", b'"'),
    ("”", b'"'),
    ("‘", b'\''),
    ("’", b'\''),
    ("：", b':'),
    ("＝", b'='),
];

/// A text with one layer of escapes undone.
pub(super) struct Unescaped {
    pub text: Vec<u8>,
    /// For each escape, the offset just after it in `text` and in the original.
    offsets: Vec<(usize, usize)>,
}

impl Unescaped {
    /// Unescapes `original`. Returns `None` if it has no escapes.
    pub fn new(original: &[u8]) -> Option<Self> {
        let (mut text, mut offsets, mut read) = (Vec::new(), Vec::new(), 0);
        for (at, byte) in original.iter().enumerate() {
            if matches!(byte, b'\\' | b'%' | b'&' | 0x1b | 0xe2 | 0xef)
                && at >= read
                && let Some((length, plain)) = leading_escape(&original[at..])
            {
                text.extend(original[read..at].iter().copied().chain(plain));
                read = at + length;
                offsets.push((text.len(), read));
            }
        }
        (read > 0).then(|| Self { text: [&text, &original[read..]].concat(), offsets })
    }

    /// Maps a range of the unescaped text to the range of the original that it came from.
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let original_offset = |at: usize| {
            let before = &self.offsets[..self.offsets.partition_point(|(length, _)| *length <= at)];
            before.last().map_or(at, |(length, read)| read + at - length)
        };
        original_offset(range.start)..original_offset(range.end)
    }
}

/// If `text` starts with an escape, returns its length and the byte that it stands for. A colour code stands
/// for no byte.
fn leading_escape(text: &[u8]) -> Option<(usize, Option<u8>)> {
    let number = |digits: Range<usize>, radix| {
        u8::from_str_radix(str::from_utf8(text.get(digits)?).ok()?, radix).ok().filter(u8::is_ascii)
    };
    let end = |last: u8, most: usize| text.iter().take(most).position(|&byte| byte == last);
    let (length, byte) = match text {
        [0x1b, b'[', ..] => return Some((end(b'm', 24)? + 1, None)),
        [b'%', ..] => (3, number(1..3, 16)?),
        [b'\\', b'u', ..] => (6, number(2..6, 16)?),
        [b'&', b'#', b'x', ..] => (end(b';', 8)? + 1, number(3..end(b';', 8)?, 16)?),
        [b'&', b'#', ..] => (end(b';', 8)? + 1, number(2..end(b';', 8)?, 10)?),
        _ => {
            let (escape, byte) =
                FIXED_ESCAPES.iter().find(|(escape, _)| text.starts_with(escape.as_bytes()))?;
            (escape.len(), *byte)
        }
    };
    Some((length, Some(byte)))
}
