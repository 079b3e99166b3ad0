//! One node's aggregated logs in an IFile, as `LogAggregationIndexedFileController` stores them.

mod index;
mod java;

use std::io::{self, Read};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use self::index::{Entry, Index, MARK_BYTES};
use super::codec::{self, Codec};
use super::{Damage, LogName, Reader};
use crate::ids::ApplicationId;
use crate::source::{Meter, Span, Stream};

pub(super) struct IFile {
    meter: Meter,
    user: Option<Arc<str>>,
    logs: std::vec::IntoIter<Stored>,
    current: Option<Current>,
}

struct Stored {
    name: LogName,
    codec: Codec,
    bytes: Span,
    /// `None` for what follows the latest index. Its logs have no names, and nothing says where each ends.
    length: Option<u64>,
}

struct Current {
    log: Stored,
    /// Made by the first read.
    stream: Option<Stream>,
    found: u64,
    error: Option<io::Error>,
}

/// An IFile has no signature, but begins with a hash. Text in an old encoding can pass for one too.
pub(super) fn may_start(head: &[u8]) -> bool {
    head.get(..MARK_BYTES).is_some_and(|mark| {
        let is_unicode = std::str::from_utf8(mark).map_or_else(|error| error.error_len().is_none(), |_| true);
        // UTF-16 has a zero in every other byte.
        !is_unicode && bytecount::count(mark, 0) < MARK_BYTES / 4
    })
}

/// Whether it begins with this application's hash (`LogAggregationIndexedFileController.createUUID`).
pub(super) fn is_of(application: ApplicationId, head: &[u8]) -> bool {
    head.starts_with(&Sha256::digest(application.to_string()))
}

/// What follows the hash, and the newline that Hadoop 2 writes after it.
pub(super) fn after_start(head: &[u8]) -> &[u8] {
    let rest = head.get(MARK_BYTES..).unwrap_or_default();
    rest.strip_prefix(b"\n").unwrap_or(rest)
}

/// Whether this is all of a `-checksum` file: a file's name with its length, and how much of that is whole.
pub(super) fn is_checksum_file(head: &[u8]) -> bool {
    matches!(head, [0, 0, 0, length @ 1..=255, rest @ ..] if rest.len() == usize::from(*length) + 8)
}

impl IFile {
    /// `None` unless the file has an index.
    pub fn open(file: &Span, head: &[u8], meter: &Meter, node: Option<Arc<str>>) -> Option<Self> {
        let mark = &head[..MARK_BYTES];
        let latest = Index::find(file, mark)?;
        let user = latest.user.clone();
        let logs = match latest.follows_its_logs {
            true => logs_of(file, Some(latest), node),
            false => index::files(file, mark)
                .flat_map(|part| logs_of(&part, Index::find(&part, mark), node.clone()))
                .collect(),
        };
        Some(Self { meter: meter.clone(), user, logs: logs.into_iter(), current: None })
    }

    /// For a file that is cut short, or whose first upload is unfinished.
    pub fn without_index(file: &Span, meter: &Meter) -> Self {
        Self { meter: meter.clone(), user: None, logs: logs_of(file, None, None).into_iter(), current: None }
    }
}

fn logs_of(file: &Span, index: Option<Index>, node: Option<Arc<str>>) -> Vec<Stored> {
    let unindexed = |start, codec| {
        let name = LogName { is_stray: true, ..LogName::default() };
        Stored { name, codec, bytes: file.part(start, u64::MAX), length: None }
    };
    let Some(Index { codec, node: own_node, logs, end, .. }) = index else {
        let mut head = [0; MARK_BYTES + 1 + codec::START_BYTES];
        let head = file.peek(0, &mut head);
        return vec![unindexed((head.len() - after_start(head).len()) as u64, Codec::of(after_start(head)))];
    };
    let node = node.or_else(|| Some(own_node?.replace(':', "_").into()));
    let stored = |Entry { container, log_type, bytes, start, stored_bytes }| {
        let (container, node, log_type) = (Some(container), node.clone(), Some(log_type));
        let name = LogName { container, node, log_type, ..LogName::default() };
        Stored { name, codec, bytes: file.part(start, stored_bytes), length: Some(bytes) }
    };
    // An append begins with a newline, to learn its place in the file.
    logs.into_iter().map(stored).chain((end < file.len()).then(|| unindexed(end + 1, codec))).collect()
}

impl Reader for IFile {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        if let Some(Current { log: Stored { name, length, .. }, found, error, .. }) = self.current.take() {
            damage.extend(error.map(Damage::Unreadable));
            if let Some(declared) = length.filter(|&length| found < length) {
                damage.push(Damage::Short { name, found, declared, is_trimmed: false });
            }
        }
        while let Some(log) = self.logs.next().filter(|_| !self.meter.is_spent()) {
            if log.length.is_none() {
                damage.push(Damage::Other(format!(
                    "the IFile is cut short or an upload is unfinished, so no index names the logs in {} of its bytes",
                    log.bytes.len()
                )));
            }
            if log.length.is_some() || log.bytes.len() > 0 {
                return Some(
                    self.current
                        .insert(Current { log, stream: None, found: 0, error: None })
                        .log
                        .name
                        .clone(),
                );
            }
        }
        None
    }

    fn skip_log(&mut self) -> Option<Span> {
        let Current { log, found, .. } = self.current.as_mut().filter(|own| own.log.codec == Codec::None)?;
        let span = log.bytes.part(0, log.length.unwrap_or(u64::MAX));
        *found = span.len();
        Some(span)
    }

    fn user(&self) -> Option<Arc<str>> {
        self.user.clone()
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        let Some(Current { log, stream, found, error: error @ None }) = &mut self.current else { return 0 };
        let stream = stream.get_or_insert_with(|| log.codec.decode(log.bytes.clone(), &self.meter));
        // It reads past the declared length, because only then does zlib check its sum.
        let count = stream.read(out).map_err(|met| *error = Some(met)).unwrap_or(0);
        let count = (count as u64).min(log.length.unwrap_or(u64::MAX) - *found);
        *found += count;
        count as usize
    }
}
