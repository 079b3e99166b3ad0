//! The files in a tar archive, read as they come.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use tar::{Archive, EntryType};

use super::members::Entry;
use super::{Meter, Opened, Span, Spool, Stream};
use crate::ids::upload_time;

const BLOCK: u64 = 512;
/// The most that a file's headers may take, with its long name and its attributes.
const MAX_HEADERS: u64 = 1 << 20;

pub(super) fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar "))
        && head[148..156].iter().all(|byte| matches!(byte, b'0'..=b'7' | b' ' | 0))
}

pub(super) struct Tar {
    /// `None` after the last header.
    rest: Option<Rest>,
    meter: Meter,
    /// The bytes that fill up the latest file's last block.
    padding: u64,
    /// The uploads of rolling aggregation continue each other, and an archive has them in any order.
    uploads: BTreeMap<(u64, String, usize), Span>,
    spool: Spool,
}

enum Rest {
    File(Span),
    Stream(Shared),
}

/// The stream, limited to what is left of the latest file.
#[derive(Clone)]
struct Shared(Arc<Mutex<io::Take<Stream>>>);

impl Shared {
    fn with<T>(&self, work: impl FnOnce(&mut io::Take<Stream>) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Read for Shared {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.with(|stream| stream.read(out))
    }
}

impl Tar {
    pub fn new(Opened { stream, file, meter, .. }: Opened) -> Self {
        let shared = || Rest::Stream(Shared(Arc::new(Mutex::new(stream.take(0)))));
        let rest = Some(file.map_or_else(shared, Rest::File));
        Self { rest, meter, padding: 0, uploads: BTreeMap::new(), spool: Spool::default() }
    }

    pub fn next(&mut self) -> io::Result<Option<Entry>> {
        while let Some(mut rest) = self.rest.take() {
            let Some((path, kind, size)) = rest.header(self.padding)? else { break };
            self.padding = size.wrapping_neg() % BLOCK;
            self.meter.count_member()?;
            let opened = rest.open(size, &self.meter);
            self.rest = Some(rest);
            // The second is how the pax format marks one.
            if kind.is_gnu_sparse() || path.contains("GNUSparseFile.") || kind.is_hard_link() {
                let why = "it is a sparse file or a hard link; unpack the archive and name the folder";
                return Ok(Some((path, Err(io::Error::other(why)))));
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
        Ok(self.uploads.pop_first().map(|((_, path, _), file)| (path, Opened::of_file(file, &self.meter))))
    }
}

impl Rest {
    /// Passes over what is left of the latest file, and reads the next one's path, kind and size.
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
                    // A decompressor checks its sum only at the very end.
                    io::copy(stream.get_mut(), &mut io::sink())?;
                }
                Ok(found)
            }),
        }
    }

    fn open(&mut self, size: u64, meter: &Meter) -> io::Result<Opened> {
        match self {
            Self::File(file) => Opened::of_file(file.split_off(size), meter),
            Self::Stream(shared) => {
                shared.with(|stream| stream.set_limit(size));
                Opened::new(Box::new(shared.clone()), meter)
            }
        }
    }
}

/// The library's entries borrow their archive, so each header is read by an archive of its own.
fn header(stream: &mut impl Read) -> io::Result<Option<(String, EntryType, u64)>> {
    let mut archive = Archive::new(stream.take(MAX_HEADERS));
    let describe = |entry: tar::Entry<_>| {
        let (header, path) = (entry.header(), String::from_utf8_lossy(&entry.path_bytes()).into_owned());
        let kind = header.entry_type();
        Ok((path, kind, if kind.is_gnu_sparse() { header.entry_size()? } else { entry.size() }))
    };
    let found = archive.entries()?.next().map(|entry| entry.and_then(describe)).transpose()?;
    if archive.into_inner().limit() == MAX_HEADERS {
        return Err(io::Error::other("the tar archive is cut short"));
    }
    Ok(found)
}
