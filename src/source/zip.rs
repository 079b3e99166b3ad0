//! The files in a zip archive, in the order of their names.

use std::cmp::Reverse;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use deflate64::Deflate64Decoder;
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::members::Entry;
use super::{Meter, NoLog, Opened, Span, Stream, in_order};

pub(super) fn is_zip(head: &[u8]) -> bool {
    // A file, the end of an empty archive, or the mark of one that could have had several segments.
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, b'P', b'K', ..])
}

pub(super) struct Zip {
    archive: ZipArchive<BufReader<Seekable>>,
    file: Span,
    meter: Meter,
    /// Paths and numbers, the last first.
    left: Vec<(String, usize)>,
}

impl Zip {
    pub fn new(opened: Opened) -> io::Result<Self> {
        let meter = opened.meter.clone();
        let (file, error) = opened.into_file()?;
        let unlisted = |why| io::Error::other(format!("the zip archive is cut short or damaged ({why})"));
        let reader = BufReader::new(Seekable { file: file.clone(), position: 0 });
        let mut archive = ZipArchive::new(reader).map_err(|why| error.unwrap_or_else(|| unlisted(why)))?;
        // PowerShell writes backslashes.
        let path = |name| String::from_utf8_lossy(name).replace('\\', "/");
        let mut left: Vec<_> = archive.file_names_raw().map(path).zip(0..).collect();
        let has = |ends: &[&str]| left.iter().any(|(path, _)| ends.iter().any(|end| path.ends_with(end)));
        // `jar cf` is also a way to pack logs.
        if has(&["[Content_Types].xml"])
            || (has(&["META-INF/MANIFEST.MF"]) && has(&[".class", ".java", ".scala"]))
        {
            return Err(NoLog::error("a jar or an office document"));
        }
        if archive.has_overlapping_files().unwrap_or(false) {
            return Err(io::Error::other("the zip archive's files overlap, which only a zip bomb's do"));
        }
        left.retain(|(path, _)| !path.ends_with('/'));
        left.sort_by_cached_key(|(path, number)| Reverse((in_order(path), *number)));
        Ok(Self { archive, file, meter, left })
    }

    pub fn next(&mut self) -> io::Result<Option<Entry>> {
        let Some((path, number)) = self.left.pop() else { return Ok(None) };
        self.meter.count_member()?;
        Ok(Some((path, self.open(number))))
    }

    /// The library's own readers borrow the archive, so the file's range is decoded here.
    fn open(&mut self, number: usize) -> io::Result<Opened> {
        let entry = self.archive.by_index_raw(number)?;
        if entry.encrypted() {
            return Err(io::Error::other("it is encrypted; unpack the archive with its password"));
        }
        let stored = self.file.part(entry.data_start().unwrap_or(u64::MAX), entry.compressed_size());
        let decoded: Stream = match entry.compression() {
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
        Opened::new(self.meter.limited(Checked(CrcReader::new(decoded), entry.crc32())), &self.meter)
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
