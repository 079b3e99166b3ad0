//! Decodes LZO in the framing of Hadoop's `BlockCompressorStream`.
//!
//! A block is its raw length and then pieces, each with its compressed length, until that is reached.

use std::io::{self, Read};
use std::ops::Range;

use crate::format::window::Window;
use crate::source::Stream;

/// `Compression.Algorithm.LZO` sets the codec's buffer to 64 KiB. This is four times the codec's own default.
const MAX_PIECE: usize = 1 << 20;

pub(super) struct Lzo {
    window: Window,
    raw: Vec<u8>,
    unread: Range<usize>,
    /// The raw bytes of the block's further pieces.
    block_left: usize,
    past_blocks: bool,
}

impl Lzo {
    pub fn new(stream: Stream) -> Self {
        Self { window: Window::new(stream), raw: Vec::new(), unread: 0..0, block_left: 0, past_blocks: false }
    }

    fn length(&mut self) -> Option<usize> {
        let length = u32::from_be_bytes(self.window.peek(4).try_into().ok()?);
        self.window.consume(4);
        Some(length as usize)
    }

    /// `None` where the stream is cut.
    fn next_piece(&mut self) -> Option<io::Result<()>> {
        while self.block_left == 0 {
            // `TFile.meta` begins like a block of 64 KiB, but goes on with a count where a piece's length has a zero.
            if matches!(self.window.peek(5), [0, 1, 0, 0, 1..=255]) {
                self.past_blocks = true;
                return Some(Ok(()));
            }
            self.block_left = self.length()?;
        }
        let (length, damaged) = (self.length()?, || io::Error::other("an LZO block is damaged"));
        if length > MAX_PIECE {
            return Some(Err(damaged()));
        }
        let piece = Some(self.window.peek(length)).filter(|piece| piece.len() == length)?;
        let room = self.block_left.min(MAX_PIECE);
        self.raw.resize(self.raw.len().max(room), 0);
        let Ok(count) = lzokay::decompress::decompress(piece, &mut self.raw[..room]) else {
            return Some(Err(damaged()));
        };
        self.window.consume(length);
        (self.unread, self.block_left) = (0..count, self.block_left - count);
        Some(Ok(()))
    }
}

impl Read for Lzo {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !self.past_blocks {
            match self.next_piece() {
                Some(decoded) => decoded?,
                None => return self.window.take_error().map_or(Ok(0), Err),
            }
        }
        if self.past_blocks {
            return self.window.read(out);
        }
        let count = (&self.raw[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(count)
    }
}
