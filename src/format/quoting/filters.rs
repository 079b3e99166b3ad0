//! Streams that undo what was done to every line: a prefix and colours, or other line ends.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use super::Quoting;
use crate::prefix;
use crate::source::Stream;

/// A longer line is passed on in pieces.
const MAX_PIECE: u64 = 64 << 10;

pub(super) struct Unquoted<R> {
    stream: BufReader<R>,
    quoting: Quoting,
    piece: Vec<u8>,
    given: usize,
    in_line: bool,
    error: Option<io::Error>,
}

impl<R: Read> Unquoted<R> {
    pub fn new(stream: R, quoting: Quoting) -> Self {
        let stream = BufReader::with_capacity(MAX_PIECE as usize, stream);
        Self { stream, quoting, piece: Vec::new(), given: 0, in_line: false, error: None }
    }
}

impl<R: Read> Read for Unquoted<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < out.len() {
            if self.given == self.piece.len() {
                self.given = 0;
                self.piece.clear();
                if self.error.is_none() {
                    self.error =
                        self.stream.by_ref().take(MAX_PIECE).read_until(b'\n', &mut self.piece).err();
                }
                if self.piece.is_empty() {
                    return if filled == 0 { self.error.take().map_or(Ok(0), Err) } else { Ok(filled) };
                }
                if let Cow::Owned(plain) = prefix::without_colour(&self.piece) {
                    self.piece = plain;
                }
                if !std::mem::replace(&mut self.in_line, !self.piece.ends_with(b"\n")) {
                    self.given = self.quoting.end(&self.piece);
                }
            }
            let count = (&self.piece[self.given..]).read(&mut out[filled..])?;
            (self.given, filled) = (self.given + count, filled + count);
        }
        Ok(filled)
    }
}

/// Turns the carriage returns that end a text's lines into newlines.
pub(in crate::format) struct Returns(pub Stream);

impl Returns {
    pub fn end_lines_in(head: &[u8]) -> bool {
        !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r')
    }
}

impl Read for Returns {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        out[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(count)
    }
}
