//! Inflates blocks of which each is a zlib stream.

use std::io::{self, BufRead, BufReader, Read};

use flate2::{Decompress, FlushDecompress, Status};

use crate::source::Stream;

pub(super) const FIRST_BYTE: u8 = 0x78;

pub(super) struct Zlib {
    file: BufReader<Stream>,
    block: Option<Decompress>,
    past_blocks: bool,
}

impl Zlib {
    pub fn new(stream: Stream) -> Self {
        Self { file: BufReader::with_capacity(64 << 10, stream), block: None, past_blocks: false }
    }
}

impl Read for Zlib {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.past_blocks {
            let input = self.file.fill_buf()?;
            if self.block.is_none() && input.first() != Some(&FIRST_BYTE) {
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
