//! The codecs of TFile and IFile (`org.apache.hadoop.io.file.tfile.Compression`).

mod lzo;
mod zlib;

use self::lzo::Lzo;
use self::zlib::Zlib;
use crate::source::{Meter, Stream};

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
    /// So a TFile reads as if its codec were `none`, because `TFile.meta` is never compressed.
    pub fn decode(self, stream: Stream, meter: &Meter) -> Stream {
        match self {
            Self::None => stream,
            Self::Gz => meter.limited(Zlib::new(stream)),
            Self::Lzo => meter.limited(Lzo::new(stream)),
        }
    }
}
