//! Learns what was put before every line of a text, from one example.

mod filters;
mod wrapping;

use std::borrow::Cow;
use std::io::Read;
use std::sync::LazyLock;

use bstr::ByteSlice;

pub(super) use self::wrapping::Wrapping;
use crate::source::Stream;
use crate::text::LazyRegex;
use crate::text::prefix;

const MAX_PREFIX: usize = 256;
/// So many lines in a row must have the same prefix.
const WITNESSES: usize = 3;

/// What stands at the start of a line in a log: a frame, a cause, a traceback, a record, or the id in a status.
static LINE_START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?x) [\x20\t](?: at\x20[\w$./<>]+\.[\w$<>]+\( | Traceback\x20\(most\x20recent | Application-Id\x20: | Caused\x20by:
          | \d\d(?:\d\d)?[-/]\d\d[-/]\d\d\x20\d\d:\d\d:\d\d\S*\x20\[?(?:INFO|WARN|ERROR) )",
    )
});

/// A prefix that is known from one example. Its numbers may be any.
pub(super) struct Quoting {
    shape: Vec<u8>,
    /// What separates it from the line's own text. A blank line may have lost it.
    gap: Vec<u8>,
}

impl Quoting {
    pub fn like(prefix: &[u8]) -> Option<Self> {
        let (shape, gap) = prefix.split_at(prefix.trim_ascii_end().len());
        (prefix.len() <= MAX_PREFIX).then(|| Self { shape: shape.trim_ascii_start().into(), gap: gap.into() })
    }

    /// The first prefix in `text` that the scan would not know.
    pub fn find(text: &[u8]) -> Option<Self> {
        LINE_START.regex().find_iter(text).find_map(|found| {
            let from = found.start().saturating_sub(MAX_PREFIX);
            let start = text[from..found.start()]
                .rfind_byte(b'\n')
                .map(|at| from + at + 1)
                .or((from == 0).then_some(0))?;
            let before = text[start..found.start()].trim_ascii_end();
            let with_gap = &text[start..][..before.len() + 1];
            if before.len() <= prefix::end(with_gap)
                || before.contains(&prefix::ESCAPE)
                || before.ends_with(b")")
            {
                return None;
            }
            // A tab after a number parts the two, as in the output of `cat -n`. Any other is the frame's own.
            let has_gap = matches!(with_gap, [.., b' '] | [.., b'0'..=b'9', b'\t']);
            let quoting = Self::like(if has_gap { with_gap } else { before })?;
            let fits = |line: &&[u8]| quoting.own_end(line).is_some();
            let after = text[start..text.len().min(start + 8 * MAX_PREFIX)].lines_with_terminator();
            let earlier = text[start.saturating_sub(8 * MAX_PREFIX)..start].lines_with_terminator().rev();
            let alike = after.take(WITNESSES).take_while(fits).count()
                + earlier.take(WITNESSES).take_while(fits).count();
            let is_all = alike > 1 && text.lines_with_terminator().nth(alike).is_none();
            // A warning that quotes a cause, again and again, is a record of its own.
            let is_quote = found.as_bytes().ends_with(b"by:")
                && (before.contains_str("WARN") || before.contains_str("ERROR"));
            ((alike >= WITNESSES || is_all) && !is_quote).then_some(quoting)
        })
    }

    fn own_end(&self, line: &[u8]) -> Option<usize> {
        let is_digit = |byte: &u8| byte.is_ascii_digit();
        let mut rest = line;
        for part in self.shape.chunk_by(|a, b| is_digit(a) == is_digit(b)) {
            // Numbers may be aligned to the right.
            let spaces = if rest.len() == line.len() {
                rest.iter().take_while(|&&byte| byte == b' ').count()
            } else {
                0
            };
            rest = &rest[spaces..];
            let length = if is_digit(&part[0]) {
                rest.iter().take_while(|byte| is_digit(byte)).count()
            } else {
                part.len()
            };
            rest = rest
                .get(length..)
                .filter(|_| length > 0 && (is_digit(&part[0]) || rest.starts_with(part)))?;
        }
        let own = rest.strip_prefix(&*self.gap).or(rest.trim_ascii().is_empty().then_some(rest))?;
        Some(line.len() - own.len())
    }

    /// Where a line's own text starts. DolphinScheduler gives its prefix to the first of some lines,
    /// and a tab to the others.
    fn end(&self, line: &[u8]) -> usize {
        self.own_end(line).unwrap_or_else(|| {
            match prefix::end(line.trim_end_with(|c| c == '\n' || c == '\r')) {
                0 => usize::from(line.starts_with(b"\t") && self.shape.ends_with(b"->")),
                known => known,
            }
        })
    }

    pub fn undo_in(&self, text: &[u8]) -> Vec<u8> {
        let text = prefix::without_colour(text);
        text.lines_with_terminator().flat_map(|line| &line[self.end(line)..]).copied().collect()
    }

    pub fn undo(self, stream: impl Read + Send + 'static) -> Stream {
        filters::by_line(stream, move |piece, starts_line| {
            if let Cow::Owned(plain) = prefix::without_colour(piece) {
                *piece = plain;
            }
            piece.drain(..if starts_line { self.end(piece) } else { 0 });
        })
    }
}
