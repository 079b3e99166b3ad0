//! Reads the files in a zip archive, in the order of their names.

use std::cmp::Reverse;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use deflate64::Deflate64Decoder;
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::CompressionMethod;
use zip::read::{Config, ZipFileEntry};
use zip::result::{ZipError, ZipResult};
use zip::unstable::read::ZipIterable;

use super::archive_entry::ArchiveEntry;
use super::reason::io_error;
use super::{FileRange, Meter, NoLog, Opened, Stream};
use crate::message::{Argument, message};
use crate::source::store::reading_order;

pub(super) fn is_zip(head: &[u8]) -> bool {
    // A zip starts with a file's header, with the end record if it is empty, or with the mark of an archive
    // that could have been split into segments.
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, b'P', b'K', ..])
}

pub(super) struct Zip {
    file: FileRange,
    meter: Meter,
    /// The files that are still to be read, in reverse order.
    remaining: Vec<DirectoryEntry>,
}

/// What the archive's directory says of a file.
struct DirectoryEntry {
    path: String,
    header: u64,
    stored_bytes: u64,
    method: CompressionMethod,
    checksum: u32,
    is_encrypted: bool,
}

/// Lists the archive's directory. Unlike `ZipArchive`, this keeps all files that have the same name.
fn list(file: &FileRange) -> ZipResult<Vec<DirectoryEntry>> {
    let reader = BufReader::new(Seekable { file: file.clone(), position: 0 });
    let listed = |entry: ZipFileEntry| DirectoryEntry {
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
        let unlisted =
            |why: ZipError| io_error(message!(input_zip_damaged, reason = Argument::Quote(why.to_string())));
        let mut remaining = list(&file).map_err(|why| error.unwrap_or_else(|| unlisted(why)))?;
        let has =
            |ends: &[&str]| remaining.iter().any(|entry| ends.iter().any(|end| entry.path.ends_with(end)));
        // A manifest alone doesn't make it a program, because `jar cf` is also used to pack logs.
        if has(&["[Content_Types].xml"])
            || (has(&["META-INF/MANIFEST.MF"]) && has(&[".class", ".java", ".scala"]))
        {
            return Err(NoLog::because(message!(input_is_not_a_log, what = message!(input_jar_or_document))));
        }
        remaining.sort_by_key(|entry| entry.header);
        if remaining
            .windows(2)
            .any(|pair| pair[0].header.saturating_add(pair[0].stored_bytes) >= pair[1].header)
        {
            return Err(io_error(message!(input_zip_overlaps)));
        }
        remaining.retain(|entry| !entry.path.ends_with('/'));
        remaining.sort_by_cached_key(|entry| Reverse((reading_order(&entry.path), entry.header)));
        Ok(Self { file, meter, remaining })
    }

    pub fn next(&mut self) -> io::Result<Option<ArchiveEntry>> {
        let Some(entry) = self.remaining.pop() else { return Ok(None) };
        self.meter.count_member()?;
        let opened = self.open(&entry);
        Ok(Some((entry.path, opened)))
    }

    /// Opens one file. The zip crate's readers borrow the archive, so the file's range is decoded here
    /// instead.
    fn open(&self, entry: &DirectoryEntry) -> io::Result<Opened> {
        if entry.is_encrypted {
            return Err(io_error(message!(input_zip_encrypted)));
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
            // These have their own signature and checksum, so the caller decodes them like any compressed
            // file.
            CompressionMethod::BZIP2 | CompressionMethod::ZSTD | CompressionMethod::XZ => {
                return Opened::from_file(stored, &self.meter);
            }
            other => {
                let method = Argument::Code(other.to_string());
                return Err(io_error(message!(input_zip_method, method = method)));
            }
        };
        Opened::new(self.meter.limited(CrcChecked(CrcReader::new(decoded), entry.checksum)), &self.meter)
    }
}

/// A reader that fails at its end unless its bytes have the given CRC-32.
struct CrcChecked(CrcReader<Stream>, u32);

impl Read for CrcChecked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() && self.0.crc().sum() != self.1 => {
                Err(io_error(message!(input_wrong_checksum)))
            }
            count => Ok(count),
        }
    }
}

struct Seekable {
    file: FileRange,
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
