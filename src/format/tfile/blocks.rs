//! Inflates the data blocks of a TFile whose codec is `gz`.

use std::io::{self, BufRead, BufReader, Read};

use flate2::{Decompress, FlushDecompress, Status};

use crate::source::Stream;

/// Hadoop's `gz` is zlib, one stream for each block. This is the first byte of each.
pub(super) const ZLIB: u8 = 0x78;

/// Gives the blocks' content and then the bytes after them, so that the file reads as if its
/// codec were `none`. That works because `TFile.meta`, which comes next, is never compressed.
pub(super) struct Inflated {
    file: BufReader<Stream>,
    block: Option<Decompress>,
    past_blocks: bool,
}

impl Inflated {
    pub fn new(stream: Stream) -> Self {
        Self { file: BufReader::with_capacity(64 << 10, stream), block: None, past_blocks: false }
    }
}

impl Read for Inflated {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.past_blocks {
            let input = self.file.fill_buf()?;
            if self.block.is_none() && input.first() != Some(&ZLIB) {
                self.past_blocks = true;
                break;
            }
            let block = self.block.get_or_insert_with(|| Decompress::new(true));
            let (read, written) = (block.total_in(), block.total_out());
            let status = block.decompress(input, out, FlushDecompress::None);
            let read = (block.total_in() - read) as usize;
            let written = (block.total_out() - written) as usize;
            self.file.consume(read);
            match status {
                Ok(Status::StreamEnd) => self.block = None,
                // The next call meets the error again, after the good bytes have been used.
                Err(error) if written == 0 => return Err(io::Error::other(error)),
                _ if read == 0 && written == 0 => return Ok(0),
                _ => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        self.file.read(out)
    }
}
