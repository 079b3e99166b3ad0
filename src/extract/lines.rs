//! A range of a log's lines.

use std::io::{self, BufRead, Write};
use std::str::FromStr;

use memchr::memchr_iter;

use crate::text::search::count_newlines;

/// Lines from `first` to `last`, both included. They count from 1, as in evidence.
///
/// It is parsed from `120-160`, `120` or `120-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines {
    pub(super) first: u64,
    last: u64,
}

impl FromStr for Lines {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str| text.parse().map_err(|_| "write it as 120-160, 120, or 120- for all from there");
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (number(first)?, if last.is_empty() { u64::MAX } else { number(last)? }) {
            (0, _) => Err("lines count from 1"),
            (first, last) if last < first => Err("the last line comes before the first"),
            (first, last) => Ok(Self { first, last }),
        }
    }
}

/// How far a log has been read, which may come in several sections.
#[derive(Default)]
pub(super) struct Position {
    newlines: u64,
    is_in_line: bool,
}

impl Position {
    /// How many lines have begun.
    pub fn lines(&self) -> u64 {
        self.newlines + u64::from(self.is_in_line)
    }

    /// Passes over what comes before `lines`, and says whether `bytes` have any of them.
    pub fn reach(&mut self, lines: Lines, bytes: &mut impl BufRead) -> io::Result<bool> {
        self.copy_through(lines.first - 1, bytes, &mut io::sink())?;
        Ok(self.newlines < lines.last && !bytes.fill_buf()?.is_empty())
    }

    /// Writes what is left of `lines`.
    pub fn copy(&mut self, lines: Lines, bytes: &mut impl BufRead, out: &mut impl Write) -> io::Result<()> {
        self.copy_through(lines.last, bytes, out)
    }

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
