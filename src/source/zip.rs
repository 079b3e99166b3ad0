//! The files in a zip archive, in the order of their names.

use std::cmp::Reverse;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use deflate64::Deflate64Decoder;
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::CompressionMethod;
use zip::read::{Config, ZipFileEntry};
use zip::result::ZipResult;
use zip::unstable::read::ZipIterable;

use super::members::Entry;
use super::{Meter, NoLog, Opened, Span, Stream};
use crate::source::store::in_order;

pub(super) fn is_zip(head: &[u8]) -> bool {
    // A file, the end of an empty archive, or the mark of one that could have had several segments.
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, b'P', b'K', ..])
}

pub(super) struct Zip {
    file: Span,
    meter: Meter,
    /// The last first.
    left: Vec<Listed>,
}

/// What the archive's directory says of a file.
struct Listed {
    path: String,
    header: u64,
    stored_bytes: u64,
    method: CompressionMethod,
    checksum: u32,
    is_encrypted: bool,
}

/// Unlike `ZipArchive`, this keeps a file whose name repeats.
fn list(file: &Span) -> ZipResult<Vec<Listed>> {
    let reader = BufReader::new(Seekable { file: file.clone(), position: 0 });
    let listed = |entry: ZipFileEntry| Listed {
        // PowerShell writes backslashes.
        path: String::from_utf8_lossy(entry.name_raw()).replace('\\', "/"),
        header: entry.header_start(),
        stored_bytes: entry.compressed_size(),
        method: entry.compression(),
        checksum: entry.crc32(),
        is_encrypted: entry.encrypted(),
    };
    ZipIterable::try_new(reader, Config::default())?.files()?.map(|entry| entry.map(listed)).collect()
}

impl Zip {
    pub fn new(opened: Opened) -> io::Result<Self> {
        let meter = opened.meter.clone();
        let (file, error) = opened.into_file()?;
        let unlisted = |why| io::Error::other(format!("the zip archive is cut short or damaged ({why})"));
        let mut left = list(&file).map_err(|why| error.unwrap_or_else(|| unlisted(why)))?;
        let has = |ends: &[&str]| left.iter().any(|own| ends.iter().any(|end| own.path.ends_with(end)));
        // `jar cf` is also a way to pack logs.
        if has(&["[Content_Types].xml"])
            || (has(&["META-INF/MANIFEST.MF"]) && has(&[".class", ".java", ".scala"]))
        {
            return Err(NoLog::error("a jar or an office document"));
        }
        left.sort_by_key(|own| own.header);
        if left.windows(2).any(|pair| pair[0].header.saturating_add(pair[0].stored_bytes) >= pair[1].header) {
            return Err(io::Error::other("the zip archive is damaged or a bomb: its files overlap"));
        }
        left.retain(|own| !own.path.ends_with('/'));
        left.sort_by_cached_key(|own| Reverse((in_order(&own.path), own.header)));
        Ok(Self { file, meter, left })
    }

    pub fn next(&mut self) -> io::Result<Option<Entry>> {
        let Some(entry) = self.left.pop() else { return Ok(None) };
        self.meter.count_member()?;
        let opened = self.open(&entry);
        Ok(Some((entry.path, opened)))
    }

    /// The library's own readers borrow the archive, so the file's range is decoded here.
    fn open(&self, entry: &Listed) -> io::Result<Opened> {
        if entry.is_encrypted {
            return Err(io::Error::other("it is encrypted; unpack the archive with its password"));
        }
        // The local header ends with the lengths of the name and the extra field that follow it.
        let (mut stored, mut header) = (self.file.part(entry.header, u64::MAX), [0; 30]);
        stored.read_exact(&mut header)?;
        let length = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let stored = stored.part(length(26) + length(28), entry.stored_bytes);
        let decoded: Stream = match entry.method {
            CompressionMethod::STORE => Box::new(stored),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(stored)),
            // Windows uses it for files over 2 GB.
            CompressionMethod::DEFLATE64 => Box::new(Deflate64Decoder::new(stored)),
            // These have a signature and a checksum of their own.
            CompressionMethod::BZIP2 | CompressionMethod::ZSTD | CompressionMethod::XZ => {
                return Opened::of_file(stored, &self.meter);
            }
            other => return Err(io::Error::other(format!("its zip method is {other}; unpack the archive"))),
        };
        Opened::new(self.meter.limited(Checked(CrcReader::new(decoded), entry.checksum)), &self.meter)
    }
}

/// Fails at its end unless the checksum is this one.
struct Checked(CrcReader<Stream>, u32);

impl Read for Checked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() && self.0.crc().sum() != self.1 => {
                Err(io::Error::other("its checksum is wrong"))
            }
            count => Ok(count),
        }
    }
}

struct Seekable {
    file: Span,
    position: u64,
}

impl Read for Seekable {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(self.position, out)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Seekable {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
