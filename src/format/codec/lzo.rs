//! Decodes LZO in the framing of Hadoop's `BlockCompressorStream`.
//!
//! A block is its raw length and then pieces, each with its compressed length, until that is reached.

use std::io::{self, Read};
use std::ops::Range;

use super::Decoder;
use crate::format::window::Window;

/// `Compression.Algorithm.LZO` sets the codec's buffer to 64 KiB. This is four times the codec's own default.
const MAX_PIECE: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Lzo {
    raw: Vec<u8>,
    unread: Range<usize>,
    /// The raw bytes of the block's further pieces.
    block_left: usize,
}

impl Decoder for Lzo {
    fn read(&mut self, window: &mut Window, out: &mut [u8]) -> io::Result<Option<usize>> {
        let damaged = || io::Error::other("an LZO block is damaged");
        while self.unread.is_empty() {
            // `TFile.meta` begins like a block of 64 KiB, but has a count where a piece's length has a zero.
            if self.block_left == 0 && matches!(window.peek(5), [0, 1, 0, 0, 1..=255]) {
                return Ok(None);
            }
            let Some(length) = window.peek(4).first_chunk().map(|&bytes| u32::from_be_bytes(bytes) as usize)
            else {
                return Ok(Some(0));
            };
            if self.block_left == 0 {
                self.block_left = length;
                window.consume(4);
                continue;
            } else if length > MAX_PIECE {
                return Err(damaged());
            }
            let Some(piece) = window.peek(4 + length).get(4..4 + length) else { return Ok(Some(0)) };
            let room = self.block_left.min(MAX_PIECE);
            self.raw.resize(self.raw.len().max(room), 0);
            let count =
                lzokay::decompress::decompress(piece, &mut self.raw[..room]).map_err(|_| damaged())?;
            window.consume(4 + length);
            (self.unread, self.block_left) = (0..count, self.block_left - count);
        }
        let count = (&self.raw[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(Some(count))
    }
}
