//! Undoes one round of escaping for a URL, JSON, XML or a terminal, and remembers where each byte was.

use std::ops::Range;

/// Typeset quotes and Chinese punctuation are no escapes, but hide a secret's marks as well.
const SPELLINGS: [(&str, u8); 20] = [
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

pub(super) struct Unescaped {
    pub text: Vec<u8>,
    /// After each escape: the length of `text`, and how much of the original had been read.
    marks: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` if nothing is escaped.
    pub fn of(original: &[u8]) -> Option<Self> {
        let (mut text, mut marks, mut read) = (Vec::new(), Vec::new(), 0);
        for (at, byte) in original.iter().enumerate() {
            if matches!(byte, b'\\' | b'%' | b'&' | 0x1b | 0xe2 | 0xef)
                && at >= read
                && let Some((length, plain)) = escape(&original[at..])
            {
                text.extend(original[read..at].iter().copied().chain(plain));
                read = at + length;
                marks.push((text.len(), read));
            }
        }
        (read > 0).then(|| Self { text: [&text, &original[read..]].concat(), marks })
    }

    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let before = &self.marks[..self.marks.partition_point(|mark| mark.0 <= at)];
            before.last().map_or(at, |(length, read)| read + at - length)
        };
        place(range.start)..place(range.end)
    }
}

/// The length of the escape that starts the text, and its byte. A colour has none.
fn escape(text: &[u8]) -> Option<(usize, Option<u8>)> {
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
            SPELLINGS.iter().find(|own| text.starts_with(own.0.as_bytes())).map(|own| (own.0.len(), own.1))?
        }
    };
    Some((length, Some(byte)))
}
