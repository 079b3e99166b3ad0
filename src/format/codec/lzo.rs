//! Decodes LZO in the framing of Hadoop's `BlockCompressorStream`.
//!
//! A block starts with its uncompressed length. Compressed pieces follow, each with its own compressed
//! length, until they add up to the block's length.

use std::io::{self, Read};
use std::ops::Range;

use super::Decoder;
use crate::format::window::Window;
use crate::message::message;
use crate::source::reason::io_error;

/// The largest piece that is accepted. `Compression.Algorithm.LZO` sets the codec's buffer to 64 KiB, and
/// this limit is four times the codec's own default.
const MAX_PIECE: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Lzo {
    /// The latest piece, decompressed.
    raw: Vec<u8>,
    /// The part of `raw` that has not been returned yet.
    unread: Range<usize>,
    /// How many uncompressed bytes the block's remaining pieces hold.
    block_left: usize,
}

impl Decoder for Lzo {
    fn read(&mut self, window: &mut Window, out: &mut [u8]) -> io::Result<Option<usize>> {
        let damaged = || io_error(message!(input_lzo_damaged));
        while self.unread.is_empty() {
            // `TFile.meta` follows the last block. It begins like a block of 64 KiB, but its fifth byte is a
            // record count, where a piece's length would have a zero.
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
            let capacity = self.block_left.min(MAX_PIECE);
            self.raw.resize(self.raw.len().max(capacity), 0);
            let count =
                lzokay::decompress::decompress(piece, &mut self.raw[..capacity]).map_err(|_| damaged())?;
            window.consume(4 + length);
            (self.unread, self.block_left) = (0..count, self.block_left - count);
        }
        let count = (&self.raw[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(Some(count))
    }
}
