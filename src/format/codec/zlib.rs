//! Decodes Hadoop's `gz` codec, in which each block is a separate zlib stream.

use std::io;

use flate2::{Decompress, FlushDecompress, Status};

use super::Decoder;
use crate::format::window::Window;

pub(super) const FIRST_BYTE: u8 = 0x78;

#[derive(Default)]
pub(super) struct Zlib {
    block: Option<Decompress>,
}

impl Decoder for Zlib {
    fn read(&mut self, window: &mut Window, out: &mut [u8]) -> io::Result<Option<usize>> {
        loop {
            let input = window.at_least(1);
            if self.block.is_none() && input.first() != Some(&FIRST_BYTE) {
                return Ok(None);
            }
            let block = self.block.get_or_insert_with(|| Decompress::new(true));
            let (read, written) = (block.total_in(), block.total_out());
            let status = block.decompress(input, out, FlushDecompress::None);
            let read = (block.total_in() - read) as usize;
            let written = (block.total_out() - written) as usize;
            window.consume(read);
            match status {
                Ok(Status::StreamEnd) => self.block = None,
                // The next call meets the error again, after the good bytes have been used.
                Err(error) if written == 0 => return Err(io::Error::other(error)),
                _ if read == 0 && written == 0 => return Ok(Some(0)),
                _ => {}
            }
            if written > 0 {
                return Ok(Some(written));
            }
        }
    }
}
