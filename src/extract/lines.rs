//! `--lines`: a range of line numbers, and the copying of just those lines.

use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;
use std::str::FromStr;

use memchr::memchr_iter;

use crate::text::search::count_newlines;

/// Some lines of a log. They count from 1, as in evidence.
///
/// It is parsed from `120-160`, `120`, `120-`, or `-20` for the last 20.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineRange {
    /// From the first number to the second, both included.
    Between(u64, u64),
    Last(u64),
}

impl FromStr for LineRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            text.parse()
                .map_err(|_| "expected 120-160, 120, 120- for line 120 to the end, or -20 for the last 20")
        };
        if let Some(count) = text.strip_prefix('-') {
            return Some(number(count)?).filter(|&count| count > 0).map(Self::Last).ok_or("-0 is no lines");
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (number(first)?, if last.is_empty() { u64::MAX } else { number(last)? }) {
            (0, _) => Err("lines count from 1"),
            (first, last) if last < first => Err("the last line comes before the first"),
            (first, last) => Ok(Self::Between(first, last)),
        }
    }
}

/// How far a log has been read. It is kept between sections, since a log may come in several.
#[derive(Default)]
pub(super) struct LineCursor {
    newlines: u64,
    is_in_line: bool,
}

impl LineCursor {
    /// How many lines have begun.
    pub fn lines(&self) -> u64 {
        self.newlines + u64::from(self.is_in_line)
    }

    /// Skips to the start of the range, and says whether `bytes` holds any part of it.
    pub fn skip_to(&mut self, lines: &RangeInclusive<u64>, bytes: &mut impl BufRead) -> io::Result<bool> {
        self.copy_through(lines.start() - 1, bytes, &mut io::sink())?;
        Ok(self.newlines < *lines.end() && !bytes.fill_buf()?.is_empty())
    }

    /// Copies the rest of the range to `out`.
    pub fn copy(
        &mut self,
        lines: &RangeInclusive<u64>,
        bytes: &mut impl BufRead,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.copy_through(*lines.end(), bytes, out)
    }

    /// Counts the lines of all of `bytes`.
    pub fn skip_all(&mut self, bytes: &mut impl BufRead) -> io::Result<()> {
        self.copy_through(u64::MAX, bytes, &mut io::sink())
    }

    /// Copies up to the end of the line with this number.
    fn copy_through(&mut self, line: u64, bytes: &mut impl BufRead, out: &mut impl Write) -> io::Result<()> {
        while self.newlines < line
            && let mut text @ [_, ..] = bytes.fill_buf()?
        {
            let (wanted, held) = (line - self.newlines, count_newlines(text));
            if held >= wanted
                && let Some(newline) = memchr_iter(b'\n', text).nth(wanted as usize - 1)
            {
                text = &text[..=newline];
            }
            out.write_all(text)?;
            (self.newlines, self.is_in_line) = (self.newlines + held.min(wanted), !text.ends_with(b"\n"));
            let count = text.len();
            bytes.consume(count);
        }
        Ok(())
    }
}
