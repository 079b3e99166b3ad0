//! `cat --lines`: a range of line numbers, and the copying of just those lines.

use std::io::{self, BufRead, Write};
use std::str::FromStr;

use memchr::memchr_iter;

use crate::text::search::count_newlines;

/// Lines from `first` to `last`, both included. They count from 1, as in evidence.
///
/// It is parsed from `120-160`, `120` or `120-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRange {
    pub(super) first: u64,
    last: u64,
}

impl FromStr for LineRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str| text.parse().map_err(|_| "expected 120-160, 120, or 120- for line 120 to the end");
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (number(first)?, if last.is_empty() { u64::MAX } else { number(last)? }) {
            (0, _) => Err("lines count from 1"),
            (first, last) if last < first => Err("the last line comes before the first"),
            (first, last) => Ok(Self { first, last }),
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
    pub fn skip_to(&mut self, lines: LineRange, bytes: &mut impl BufRead) -> io::Result<bool> {
        self.copy_through(lines.first - 1, bytes, &mut io::sink())?;
        Ok(self.newlines < lines.last && !bytes.fill_buf()?.is_empty())
    }

    /// Copies the rest of the range to `out`.
    pub fn copy(
        &mut self,
        lines: LineRange,
        bytes: &mut impl BufRead,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.copy_through(lines.last, bytes, out)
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
