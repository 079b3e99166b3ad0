//! One node's aggregated logs in an IFile, as `LogAggregationIndexedFileController` stores them.

mod index;
mod java;

use std::io::{self, Read};
use std::sync::Arc;

use self::index::{Entry, Index, MARK_BYTES};
use super::codec::Codec;
use super::{Damage, LogName, Reader};
use crate::source::{Meter, Span, Stream};

pub(super) struct IFile {
    file: Span,
    meter: Meter,
    codec: Codec,
    node: Option<Arc<str>>,
    logs: std::vec::IntoIter<Entry>,
    /// What follows the latest index. Its logs have no names, and nothing says where each ends.
    unindexed: Option<Span>,
    current: Option<Current>,
}

struct Current {
    name: LogName,
    stored: Span,
    /// Made by the first read.
    stream: Option<Stream>,
    /// `None` for what no index describes.
    declared: Option<u64>,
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

/// What follows the hash, and the newline that Hadoop 2 writes after it.
pub(super) fn after_start(head: &[u8]) -> &[u8] {
    head[MARK_BYTES..].strip_prefix(b"\n").unwrap_or(&head[MARK_BYTES..])
}

/// Whether this is all of a `-checksum` file: a file's name with its length, and how much of that is whole.
pub(super) fn is_checksum_file(head: &[u8]) -> bool {
    matches!(head, [0, 0, 0, length @ 1..=255, rest @ ..] if rest.len() == usize::from(*length) + 8)
}

impl IFile {
    /// `None` unless the file has an index.
    pub fn open(file: &Span, head: &[u8], meter: &Meter, node: Option<Arc<str>>) -> Option<Self> {
        let Index { codec, node: own_node, logs, end } = Index::find(file, &head[..MARK_BYTES])?;
        let node = node.or_else(|| Some(own_node?.replace(':', "_").into()));
        // An append begins with a newline, to learn its place in the file.
        let unindexed = (end < file.len()).then(|| file.part(end + 1, u64::MAX));
        Some(Self {
            file: file.clone(),
            meter: meter.clone(),
            codec,
            node,
            logs: logs.into_iter(),
            unindexed,
            current: None,
        })
    }

    /// For a file that is cut short, or whose first upload is unfinished.
    pub fn without_index(file: Span, head: &[u8], meter: &Meter) -> Self {
        let logs = after_start(head);
        let (codec, unindexed) =
            (Codec::of(logs), Some(file.part((head.len() - logs.len()) as u64, u64::MAX)));
        Self {
            file,
            meter: meter.clone(),
            codec,
            node: None,
            logs: Vec::new().into_iter(),
            unindexed,
            current: None,
        }
    }
}

impl Reader for IFile {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        if let Some(Current { name, declared, found, error, .. }) = self.current.take() {
            damage.extend(error.map(Damage::Unreadable));
            damage.extend(declared.filter(|&own| found < own).map(|declared| Damage::Short {
                name,
                found,
                declared,
                is_trimmed: false,
            }));
        }
        let (name, stored, declared) = match self.logs.next() {
            _ if self.meter.is_spent() => return None,
            Some(Entry { container, log_type, bytes, start, stored_bytes }) => {
                let (container, node, log_type) = (Some(container), self.node.clone(), Some(log_type));
                (
                    LogName { container, node, log_type, ..LogName::default() },
                    self.file.part(start, stored_bytes),
                    Some(bytes),
                )
            }
            None => {
                let rest = self.unindexed.take()?;
                damage.push(Damage::Other(format!(
                    "the IFile is cut short or an upload is unfinished, so no index names the logs in its last {} bytes",
                    rest.len()
                )));
                (
                    LogName { is_stray: true, ..LogName::default() },
                    Some(rest).filter(|rest| rest.len() > 0)?,
                    None,
                )
            }
        };
        self.current =
            Some(Current { name: name.clone(), stored, stream: None, declared, found: 0, error: None });
        Some(name)
    }

    fn skip_log(&mut self) -> Option<Span> {
        let log = self.current.as_mut().filter(|_| self.codec == Codec::None)?;
        let span = log.stored.part(0, log.declared.unwrap_or(u64::MAX));
        log.found = span.len();
        Some(span)
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        let Some(log) = self.current.as_mut().filter(|log| log.error.is_none()) else { return 0 };
        let stream =
            log.stream.get_or_insert_with(|| self.codec.decode(Box::new(log.stored.clone()), &self.meter));
        // It reads past the declared length, because only then does zlib check its sum.
        let count = stream.read(out).unwrap_or_else(|error| {
            log.error = Some(error);
            0
        });
        let count = (count as u64).min(log.declared.unwrap_or(u64::MAX) - log.found);
        log.found += count;
        count as usize
    }
}
