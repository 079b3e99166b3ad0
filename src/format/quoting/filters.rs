//! Streams that rewrite a text line by line as it is read.

use std::io::{self, BufRead, BufReader, Read};

use crate::source::Stream;

/// A longer line is passed on in pieces.
const MAX_PIECE: u64 = 64 << 10;

/// Calls `change` to rewrite each line, or each piece of a long line. The second argument of `change` says
/// whether the piece starts a line.
pub(super) fn by_line(
    stream: impl Read + Send + 'static,
    change: impl FnMut(&mut Vec<u8>, bool) + Send + 'static,
) -> Stream {
    let stream = BufReader::with_capacity(MAX_PIECE as usize, stream);
    Box::new(ByLine { stream, change, piece: Vec::new(), consumed: 0, starts_line: true, error: None })
}

struct ByLine<R, F> {
    stream: BufReader<R>,
    change: F,
    piece: Vec<u8>,
    consumed: usize,
    starts_line: bool,
    error: Option<io::Error>,
}

impl<R: Read, F: FnMut(&mut Vec<u8>, bool)> Read for ByLine<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < out.len() {
            if self.consumed == self.piece.len() {
                self.consumed = 0;
                self.piece.clear();
                if self.error.is_none() {
                    self.error =
                        self.stream.by_ref().take(MAX_PIECE).read_until(b'\n', &mut self.piece).err();
                }
                if self.piece.is_empty() {
                    return if filled == 0 { self.error.take().map_or(Ok(0), Err) } else { Ok(filled) };
                }
                let starts_line = std::mem::replace(&mut self.starts_line, self.piece.ends_with(b"\n"));
                (self.change)(&mut self.piece, starts_line);
            }
            let count = (&self.piece[self.consumed..]).read(&mut out[filled..])?;
            (self.consumed, filled) = (self.consumed + count, filled + count);
        }
        Ok(filled)
    }
}

/// Turns carriage returns into newlines.
pub(super) struct ReturnsToNewlines<R>(pub R);

impl<R: Read> Read for ReturnsToNewlines<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        out[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(count)
    }
}
