//! Detects and removes *quoting*: a prefix that was put before every line of a text, such as the `> ` of an
//! e-mail or a scheduler's timestamp. The prefix is learned from one example.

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
/// This many consecutive lines must share a prefix before it counts as quoting.
const MIN_QUOTED_LINES: usize = 3;

/// Text that normally starts a line: a stack frame, a cause, a traceback, a log record, or the id in a
/// status. Whatever stands before it may be a prefix.
static LINE_START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?x) [\x20\t](?: at\x20[\w$./<>]+\.[\w$<>]+\( | Traceback\x20\(most\x20recent | Application-Id\x20: | Caused\x20by:
          | \d\d(?:\d\d)?[-/]\d\d[-/]\d\d\x20\d\d:\d\d:\d\d\S*\x20\[?(?:INFO|WARN|ERROR) )",
    )
});

/// A prefix on every line. The numbers in it, such as a time or a line number, may differ from line to line.
pub(super) struct Quoting {
    /// One example of the prefix, without the white space around it.
    shape: Vec<u8>,
    /// The white space between the prefix and the line's content. A blank line may have lost it.
    gap: Vec<u8>,
}

impl Quoting {
    pub fn from_example(prefix: &[u8]) -> Option<Self> {
        let (shape, gap) = prefix.split_at(prefix.trim_ascii_end().len());
        (prefix.len() <= MAX_PREFIX).then(|| Self { shape: shape.trim_ascii_start().into(), gap: gap.into() })
    }

    /// Finds the first prefix in `text` that the parse stage would not recognise by itself.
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
            // A tab after a number belongs to the prefix, as in the output of `cat -n`. Any other tab is the
            // indentation of a stack frame.
            let has_gap = matches!(with_gap, [.., b' '] | [.., b'0'..=b'9', b'\t']);
            let quoting = Self::from_example(if has_gap { with_gap } else { before })?;
            let fits = |line: &&[u8]| quoting.learned_prefix_end(line).is_some();
            let after = text[start..text.len().min(start + 8 * MAX_PREFIX)].lines_with_terminator();
            let earlier = text[start.saturating_sub(8 * MAX_PREFIX)..start].lines_with_terminator().rev();
            let alike = after.take(MIN_QUOTED_LINES).take_while(fits).count()
                + earlier.take(MIN_QUOTED_LINES).take_while(fits).count();
            let is_all = alike > 1 && text.lines_with_terminator().nth(alike).is_none();
            // A repeated warning with `Caused by:` in its message looks like a prefix, but is an ordinary log
            // record.
            let is_quote = found.as_bytes().ends_with(b"by:")
                && (before.contains_str("WARN") || before.contains_str("ERROR"));
            ((alike >= MIN_QUOTED_LINES || is_all) && !is_quote).then_some(quoting)
        })
    }

    /// If the line starts with this prefix, returns where its content starts.
    fn learned_prefix_end(&self, line: &[u8]) -> Option<usize> {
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
        let content = rest.strip_prefix(&*self.gap).or(rest.trim_ascii().is_empty().then_some(rest))?;
        Some(line.len() - content.len())
    }

    /// Returns where a line's content starts, also if it has another prefix than the learned one.
    /// DolphinScheduler prints lines in batches, and gives its prefix to the first line and a tab to the
    /// others.
    fn prefix_end(&self, line: &[u8]) -> usize {
        self.learned_prefix_end(line).unwrap_or_else(|| {
            match prefix::end(line.trim_end_with(|c| c == '\n' || c == '\r')) {
                0 => usize::from(line.starts_with(b"\t") && self.shape.ends_with(b"->")),
                known => known,
            }
        })
    }

    /// Removes the prefix and any colour codes from each line of `text`.
    pub fn undo_in(&self, text: &[u8]) -> Vec<u8> {
        let text = prefix::without_colour(text);
        text.lines_with_terminator().flat_map(|line| &line[self.prefix_end(line)..]).copied().collect()
    }

    /// Does the same as [`Self::undo_in`] for a stream.
    pub fn undo(self, stream: impl Read + Send + 'static) -> Stream {
        filters::by_line(stream, move |piece, starts_line| {
            if let Cow::Owned(plain) = prefix::without_colour(piece) {
                *piece = plain;
            }
            piece.drain(..if starts_line { self.prefix_end(piece) } else { 0 });
        })
    }
}
