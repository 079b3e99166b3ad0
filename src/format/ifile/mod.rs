//! Reads an IFile: one node's aggregated logs, as `LogAggregationIndexedFileController` stores them.

mod index;
mod java;

use std::io::{self, Read};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use self::index::{HASH_BYTES, Index, IndexEntry};
use super::codec::{self, Codec};
use super::{Damage, LogName, LogReader};
use crate::ids::ApplicationId;
use crate::message::message;
use crate::source::{FileRange, Meter, Stream};

pub(super) struct IFile {
    meter: Meter,
    user: Option<Arc<str>>,
    logs: std::vec::IntoIter<StoredLog>,
    current: Option<OpenLog>,
    /// The error that kept the rest of the file from being read.
    read_error: Option<io::Error>,
}

struct StoredLog {
    name: LogName,
    codec: Codec,
    bytes: FileRange,
    /// The uncompressed length. It is `None` for the bytes after the latest index, in which nothing gives the
    /// names or the ends of the logs.
    length: Option<u64>,
}

struct OpenLog {
    log: StoredLog,
    /// The decompressed bytes. The first read creates the stream.
    stream: Option<Stream>,
    /// How many bytes have been read so far.
    found: u64,
    error: Option<io::Error>,
}

/// Whether a file that starts with `head` could be an IFile. An IFile has no signature, but it begins with a
/// hash, which is unlikely to be Unicode. Text in a legacy encoding can pass this test too.
pub(super) fn may_start(head: &[u8]) -> bool {
    head.get(..HASH_BYTES).is_some_and(|hash| {
        let is_unicode = std::str::from_utf8(hash).map_or_else(|error| error.error_len().is_none(), |_| true);
        // UTF-16 has a zero in every other byte.
        !is_unicode && bytecount::count(hash, 0) < HASH_BYTES / 4
    })
}

/// Whether `head` begins with this application's hash (`LogAggregationIndexedFileController.createUUID`).
pub(super) fn has_hash_of(application: ApplicationId, head: &[u8]) -> bool {
    head.starts_with(&Sha256::digest(application.to_string()))
}

/// Skips the hash, and the newline that Hadoop 2 writes after it.
pub(super) fn after_hash(head: &[u8]) -> &[u8] {
    let rest = head.get(HASH_BYTES..).unwrap_or_default();
    rest.strip_prefix(b"\n").unwrap_or(rest)
}

/// Whether `head` is a complete `-checksum` file. That holds the length of an IFile's name, the name, and how
/// many of the IFile's bytes are from finished uploads.
pub(super) fn is_checksum_file(head: &[u8]) -> bool {
    matches!(head, [0, 0, 0, length @ 1..=255, rest @ ..] if rest.len() == usize::from(*length) + 8)
}

impl IFile {
    /// Returns `None` if the file has no index.
    pub fn open(file: &FileRange, head: &[u8], meter: &Meter, node: Option<Arc<str>>) -> Option<Self> {
        let hash = &head[..HASH_BYTES];
        let latest = Index::find(file, hash)?;
        let user = latest.user.clone();
        let logs = match latest.follows_its_logs {
            true => stored_logs(file, Some(latest), node),
            false => index::files(file, hash)
                .flat_map(|part| stored_logs(&part, Index::find(&part, hash), node.clone()))
                .collect(),
        };
        Some(Self { meter: meter.clone(), user, logs: logs.into_iter(), current: None, read_error: None })
    }

    /// Reads a file that has no index, because it is cut short or its first upload is unfinished.
    pub fn without_index(file: &FileRange, meter: &Meter) -> Self {
        Self {
            meter: meter.clone(),
            user: None,
            logs: stored_logs(file, None, None).into_iter(),
            current: None,
            read_error: None,
        }
    }

    /// Has `read_error` reported after the last log. A file that broke off right after an index would otherwise
    /// look complete.
    pub fn ending_with(self, read_error: Option<io::Error>) -> Self {
        Self { read_error, ..self }
    }
}

fn stored_logs(file: &FileRange, index: Option<Index>, node: Option<Arc<str>>) -> Vec<StoredLog> {
    let unindexed = |start, codec| {
        let name = LogName { is_stray: true, ..LogName::default() };
        StoredLog { name, codec, bytes: file.part(start, u64::MAX), length: None }
    };
    let Some(Index { codec, node: indexed_node, logs, end, .. }) = index else {
        let mut head = [0; HASH_BYTES + 1 + codec::START_BYTES];
        let head = file.peek(0, &mut head);
        return vec![unindexed(
            (head.len() - after_hash(head).len()) as u64,
            Codec::detect(after_hash(head)),
        )];
    };
    let node = node.or_else(|| Some(indexed_node?.replace(':', "_").into()));
    let stored = |IndexEntry { container, log_type, bytes, start, stored_bytes }| {
        let (container, node, log_type) = (Some(container), node.clone(), Some(log_type));
        let name = LogName { container, node, log_type, ..LogName::default() };
        StoredLog { name, codec, bytes: file.part(start, stored_bytes), length: Some(bytes) }
    };
    // Hadoop starts each further upload with a newline, to learn its position in the file.
    logs.into_iter().map(stored).chain((end < file.len()).then(|| unindexed(end + 1, codec))).collect()
}

impl LogReader for IFile {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        if let Some(OpenLog { log: StoredLog { name, length, .. }, found, error, .. }) = self.current.take() {
            damage.extend(error.map(Damage::Unreadable));
            if let Some(declared) = length.filter(|&length| found < length) {
                damage.push(Damage::Short { name, found, declared, is_trimmed: false });
            }
        }
        while let Some(log) = self.logs.next().filter(|_| !self.meter.is_spent()) {
            if log.length.is_none() {
                damage.push(Damage::Other(message!(input_ifile_unindexed, bytes = log.bytes.len())));
            }
            if log.length.is_some() || log.bytes.len() > 0 {
                let name = log.name.clone();
                self.current = Some(OpenLog { log, stream: None, found: 0, error: None });
                return Some(name);
            }
        }
        damage.extend(self.read_error.take().map(Damage::Unreadable));
        None
    }

    fn skip_log(&mut self) -> Option<FileRange> {
        let OpenLog { log, found, .. } =
            self.current.as_mut().filter(|current| current.log.codec == Codec::None)?;
        let range = log.bytes.part(0, log.length.unwrap_or(u64::MAX));
        *found = range.len();
        Some(range)
    }

    fn user(&self) -> Option<Arc<str>> {
        self.user.clone()
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        let Some(OpenLog { log, stream, found, error: error @ None }) = &mut self.current else { return 0 };
        let stream = stream.get_or_insert_with(|| log.codec.decode(log.bytes.clone(), &self.meter));
        // The stream is read past the declared length, because zlib verifies its checksum only at the very
        // end.
        let count = stream.read(out).map_err(|failure| *error = Some(failure)).unwrap_or(0);
        let count = (count as u64).min(log.length.unwrap_or(u64::MAX) - *found);
        *found += count;
        count as usize
    }
}
