//! The codecs of TFile and IFile (`org.apache.hadoop.io.file.tfile.Compression`).

mod lzo;
mod zlib;

use std::io::{self, Read};

use self::lzo::Lzo;
use self::zlib::Zlib;
use super::tfile_magic::bytes_before_next_file;
use super::window::Window;
use crate::source::{Meter, Stream};

/// How many bytes [`Codec::detect`] needs.
pub(super) const START_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    None,
    /// Hadoop's `gz` is zlib, not gzip.
    Gz,
    Lzo,
}

impl Codec {
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "none" => Some(Self::None),
            "gz" => Some(Self::Gz),
            "lzo" => Some(Self::Lzo),
            _ => None,
        }
    }

    /// Recognises a codec by the first bytes of its output. This is for data whose index is missing or has
    /// not been read yet.
    pub fn detect(start: &[u8]) -> Self {
        match start {
            [zlib::FIRST_BYTE, 0x01 | 0x5e | 0x9c | 0xda, ..] => Self::Gz,
            // These are the lengths of a block and of its first piece, or of an empty block and the next
            // block.
            [0, _, _, _, 0, _, _, _, ..] => Self::Lzo,
            _ => Self::None,
        }
    }

    /// Decompresses consecutive blocks, and passes on the bytes after them unchanged.
    ///
    /// `TFile.meta` is never compressed, so the result reads like a TFile whose codec is `none`. The same is
    /// done for any further TFile in the stream.
    pub fn decode(self, stream: impl Read + Send + 'static, meter: &Meter) -> Stream {
        match self.decoder() {
            None => Box::new(stream),
            decoder => meter.limited(Blocks {
                window: Window::new(Box::new(stream)),
                decoder,
                plain_bytes: 0,
                has_next_tfile: false,
            }),
        }
    }

    fn decoder(self) -> Option<Box<dyn Decoder>> {
        match self {
            Self::None => None,
            Self::Gz => Some(Box::<Zlib>::default()),
            Self::Lzo => Some(Box::<Lzo>::default()),
        }
    }
}

trait Decoder: Send {
    /// Decompresses the next bytes into `out`. Returns `Some(0)` at the end of the stream, and `None` if what
    /// follows is not a block.
    fn read(&mut self, window: &mut Window, out: &mut [u8]) -> io::Result<Option<usize>>;
}

/// The stream that [`Codec::decode`] returns.
struct Blocks {
    window: Window,
    /// This is `None` while the bytes between two runs of blocks are passed on.
    decoder: Option<Box<dyn Decoder>>,
    /// How many of the next bytes are known not to be blocks.
    plain_bytes: usize,
    /// Whether another TFile's blocks follow those bytes.
    has_next_tfile: bool,
}

impl Read for Blocks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if let Some(decoder) = &mut self.decoder {
            match decoder.read(&mut self.window, out)? {
                Some(0) => return self.window.take_error().map_or(Ok(0), Err),
                Some(count) => return Ok(count),
                None => self.decoder = None,
            }
        }
        if self.plain_bytes == 0 {
            (self.plain_bytes, self.has_next_tfile) = bytes_before_next_file(&mut self.window);
        }
        let count = self.window.by_ref().take(self.plain_bytes.max(1) as u64).read(out)?;
        self.plain_bytes -= count;
        if self.plain_bytes == 0 && self.has_next_tfile {
            self.decoder = Codec::detect(self.window.peek(START_BYTES)).decoder();
        }
        Ok(count)
    }
}
