//! Reads the files in a tar archive from front to back, so that it also works on a pipe.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use tar::{Archive, EntryType};

use super::archive_entry::ArchiveEntry;
use super::reason::io_error;
use super::{FileRange, Meter, Opened, Spool, Stream};
use crate::ids::upload_time;
use crate::lock::lock;
use crate::message::message;

const BLOCK: u64 = 512;
/// The most that a file's headers may take, with its long name and its attributes.
const MAX_HEADERS: u64 = 1 << 20;

pub(super) fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar "))
        && head[148..156].iter().all(|byte| matches!(byte, b'0'..=b'7' | b' ' | 0))
}

pub(super) struct Tar {
    /// The rest of the archive. It is `None` after the last header.
    rest: Option<Remaining>,
    meter: Meter,
    /// The bytes that fill up the latest file's last block.
    padding: u64,
    /// The uploads of rolling aggregation, by their times. They continue each other, but an archive has them
    /// in any order, so they are held back and returned last, the earliest first.
    uploads: BTreeMap<(u64, String, usize), FileRange>,
    spool: Spool,
}

enum Remaining {
    File(FileRange),
    Stream(SharedStream),
}

/// The archive's stream, which is shared with the reader of the latest file, and limited to what is left of
/// that file.
#[derive(Clone)]
struct SharedStream(Arc<Mutex<io::Take<Stream>>>);

impl SharedStream {
    fn with<T>(&self, work: impl FnOnce(&mut io::Take<Stream>) -> T) -> T {
        work(&mut lock(&self.0))
    }
}

impl Read for SharedStream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.with(|stream| stream.read(out))
    }
}

impl Tar {
    pub fn new(Opened { stream, file, meter, .. }: Opened) -> Self {
        let shared = || Remaining::Stream(SharedStream(Arc::new(Mutex::new(stream.take(0)))));
        let rest = Some(file.map_or_else(shared, Remaining::File));
        Self { rest, meter, padding: 0, uploads: BTreeMap::new(), spool: Spool::default() }
    }

    pub fn next(&mut self) -> io::Result<Option<ArchiveEntry>> {
        while let Some(mut rest) = self.rest.take() {
            let Some((path, kind, size)) = rest.header(self.padding)? else { break };
            self.padding = size.wrapping_neg() % BLOCK;
            self.meter.count_member()?;
            let opened = rest.open(size, &self.meter);
            self.rest = Some(rest);
            // The pax format marks a sparse file by its path.
            if kind.is_gnu_sparse() || path.contains("GNUSparseFile.") || kind.is_hard_link() {
                return Ok(Some((path, Err(io_error(message!(input_tar_sparse_or_link))))));
            } else if !kind.is_file() {
                continue;
            }
            match (upload_time(&path), opened) {
                (Some(time), Ok(mut opened)) => {
                    // A stream that fails here fails again at the next header.
                    let file = opened
                        .file
                        .map_or_else(|| self.spool.add(&mut opened.stream), |file| Ok((file, None)));
                    self.uploads.insert((time, path, self.uploads.len()), file?.0);
                }
                (_, opened) => return Ok(Some((path, opened))),
            }
        }
        Ok(self.uploads.pop_first().map(|((_, path, _), file)| (path, Opened::from_file(file, &self.meter))))
    }
}

impl Remaining {
    /// Skips the rest of the latest file, and reads the next file's path, type and size.
    fn header(&mut self, padding: u64) -> io::Result<Option<(String, EntryType, u64)>> {
        match self {
            Self::File(file) => {
                file.split_off(padding);
                header(file)
            }
            Self::Stream(shared) => shared.with(|stream| {
                stream.set_limit(stream.limit().saturating_add(padding));
                io::copy(stream, &mut io::sink())?;
                let found = header(stream.get_mut())?;
                if found.is_none() {
                    // Read on to the end, because a decompressor verifies its checksum only there.
                    io::copy(stream.get_mut(), &mut io::sink())?;
                }
                Ok(found)
            }),
        }
    }

    fn open(&mut self, size: u64, meter: &Meter) -> io::Result<Opened> {
        match self {
            Self::File(file) => Opened::from_file(file.split_off(size), meter),
            Self::Stream(shared) => {
                shared.with(|stream| stream.set_limit(size));
                Opened::new(Box::new(shared.clone()), meter)
            }
        }
    }
}

/// Reads one header. The tar crate's entries borrow their archive, so they can't be returned as streams.
/// Instead a new `Archive` reads each header, and the content is read without the crate.
fn header(stream: &mut impl Read) -> io::Result<Option<(String, EntryType, u64)>> {
    let mut archive = Archive::new(stream.take(MAX_HEADERS));
    let describe = |entry: tar::Entry<_>| {
        let (header, path) = (entry.header(), String::from_utf8_lossy(&entry.path_bytes()).into_owned());
        let kind = header.entry_type();
        Ok((path, kind, if kind.is_gnu_sparse() { header.entry_size()? } else { entry.size() }))
    };
    let found = archive.entries()?.next().map(|entry| entry.and_then(describe)).transpose()?;
    if archive.into_inner().limit() == MAX_HEADERS {
        return Err(io_error(message!(input_tar_cut_short)));
    }
    Ok(found)
}
