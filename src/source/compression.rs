//! Recognises and decodes gzip, zstd, xz and bzip2 files.

use std::io::{self, BufReader};
use std::path::PathBuf;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::Opened;
use super::reason::{io_error, reason_text};
use crate::message::{Argument, message};

/// The largest window, as a power of two, that a file may ask its decoder to allocate. `xz -9` needs 64 MiB,
/// and `zstd --long` needs 128 MiB.
const MAX_WINDOW_LOG: u32 = 28;

const SUFFIXES: [&str; 4] = ["gz", "zst", "xz", "bz2"];

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    pub fn detect(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            // The second signature is a skippable frame, which `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // After its header, bzip2 has either a block or the end mark of an empty stream.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Xz => "xz",
            Self::Bzip2 => "bzip2",
        }
    }

    /// Decompresses a file. All decoders also read concatenated streams, as `cat a.gz b.gz` makes them.
    pub fn open(self, Opened { stream, meter, .. }: Opened) -> io::Result<Opened> {
        let decoded = match self {
            Self::Gzip => meter.limited(MultiGzDecoder::new(stream)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(stream)?;
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                meter.limited(decoder)
            }
            Self::Xz => {
                let kibibytes = (1 << (MAX_WINDOW_LOG - 10)) + 1024;
                meter.limited(XzReader::new_mem_limit(BufReader::new(stream), true, kibibytes))
            }
            Self::Bzip2 => meter.limited(MultiBzDecoder::new(stream)),
        };
        let named = |error| {
            let compression = Argument::Code(self.name().into());
            io_error(message!(input_not_decoded, compression = compression, reason = reason_text(&error)))
        };
        Opened::new(decoded, &meter).map_err(named)
    }
}

/// Removes the suffixes of compressions from a path. This doesn't depend on the content, because a download
/// may have decompressed the file and kept its name.
pub(super) fn without_suffix(mut path: PathBuf) -> PathBuf {
    while path.extension().is_some_and(|suffix| SUFFIXES.iter().any(|known| suffix == *known)) {
        path.set_extension("");
    }
    path
}

/// If a log's name shows that a logging library compressed it, returns the name that it had before.
pub(crate) fn uncompressed_name(log_type: &str) -> Option<&str> {
    let (name, suffix) = log_type.rsplit_once('.')?;
    (SUFFIXES.contains(&suffix) || suffix == "zip").then_some(name)
}
