//! The codecs of TFile and IFile (`org.apache.hadoop.io.file.tfile.Compression`).

mod lzo;
mod zlib;

use std::io::{self, Read};

use self::lzo::Lzo;
use self::zlib::Zlib;
use super::tfile;
use super::window::Window;
use crate::source::{Meter, Stream};

/// How many bytes tell a codec.
pub(super) const START_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    None,
    /// Hadoop's `gz` is zlib, not gzip.
    Gz,
    Lzo,
}

impl Codec {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "none" => Some(Self::None),
            "gz" => Some(Self::Gz),
            "lzo" => Some(Self::Lzo),
            _ => None,
        }
    }

    /// The codec whose output starts like this, for bytes that no index describes.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [zlib::FIRST_BYTE, 0x01 | 0x5e | 0x9c | 0xda, ..] => Self::Gz,
            // The lengths of a block and of its first piece, or an empty block and another's length.
            [0, _, _, _, 0, _, _, _, ..] => Self::Lzo,
            _ => Self::None,
        }
    }

    /// The content of the blocks that follow each other, and then the bytes after them as they are.
    /// So a TFile reads as if its codec were `none`, because `TFile.meta` is never compressed. So does
    /// a TFile that follows it.
    pub fn decode(self, stream: impl Read + Send + 'static, meter: &Meter) -> Stream {
        match self.decoder() {
            None => Box::new(stream),
            decoder => meter.limited(Blocks {
                window: Window::new(Box::new(stream)),
                decoder,
                plain: 0,
                ends_in_seam: false,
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
    /// The next bytes of the blocks: 0 where the stream ends, and `None` where something else follows them.
    fn read(&mut self, window: &mut Window, out: &mut [u8]) -> io::Result<Option<usize>>;
}

struct Blocks {
    window: Window,
    /// `None` outside any blocks.
    decoder: Option<Box<dyn Decoder>>,
    /// How many bytes are known to be outside them, and whether another TFile's blocks follow those.
    plain: usize,
    ends_in_seam: bool,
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
        if self.plain == 0 {
            (self.plain, self.ends_in_seam) = tfile::before_next(&mut self.window);
        }
        let count = self.window.by_ref().take(self.plain.max(1) as u64).read(out)?;
        self.plain -= count;
        if self.plain == 0 && self.ends_in_seam {
            self.decoder = Codec::of(self.window.peek(START_BYTES)).decoder();
        }
        Ok(count)
    }
}
