//! Finds and reads the latest whole index of an IFile.
//!
//! Each upload ends with an index of all logs so far, its length and the file's first bytes again
//! (`LogAggregationIndexedFileController.postWrite`). Hadoop needs the `-checksum` file to find the one
//! before an unfinished upload. Searching for those bytes needs none, so it works on a pipe too.

use std::io::BufReader;
use std::sync::Arc;

use super::java::{self, Fields};
use crate::format::codec::Codec;
use crate::ids::ContainerId;
use crate::source::Span;

/// The SHA-256 of the application's id.
pub(super) const MARK_BYTES: usize = 32;
/// Room for a million logs. Hadoop itself warns past this.
const MAX_BYTES: u64 = 64 << 20;
/// How many damaged indexes are passed over in search of an earlier one.
const MAX_TRIES: usize = 8;
/// More than a cluster has nodes.
const MAX_FILES: usize = 100_000;
const SEARCH_BYTES: usize = 64 << 10;

pub(super) struct Index {
    pub codec: Codec,
    /// `host:port`
    pub node: Option<Arc<str>>,
    pub user: Option<Arc<str>>,
    /// In the order of their places, which is that of their uploads.
    pub logs: Vec<Entry>,
    /// Where its upload ends.
    pub end: u64,
    /// Whether it starts where its last log ends. If not, it may be that of a further file.
    pub follows_its_logs: bool,
}

/// An `IndexedFileLogMeta`.
pub(super) struct Entry {
    pub container: ContainerId,
    pub log_type: Arc<str>,
    pub bytes: u64,
    pub start: u64,
    pub stored_bytes: u64,
}

impl Index {
    pub fn find(file: &Span, mark: &[u8]) -> Option<Self> {
        marks(file, mark).take(MAX_TRIES).find_map(|at| Self::before(file, at))
    }

    fn before(file: &Span, mark: u64) -> Option<Self> {
        let (start, length) = place_before(file, mark)?;
        let (mut logs, mut codec, mut node, mut user) = (Vec::new(), None, None, None);
        java::read(BufReader::new(file.part(start, length)), |fields| {
            if fields.class().ends_with("$IndexedFileLogMeta") {
                logs.push(Entry::of(&fields));
            } else if fields.class().ends_with("$IndexedLogsMeta") {
                (codec, node, user) =
                    (fields.text("compressName"), fields.text("nodeId"), fields.text("user"));
            }
        })?;
        let mut logs: Vec<_> = logs.into_iter().collect::<Option<_>>()?;
        logs.sort_by_key(|log| log.start);
        // Logs that shared their bytes could make a small file endless.
        let mut stored = logs.iter().filter(|log| log.stored_bytes > 0);
        let taken = stored.try_fold(0, |taken, log| {
            (log.start >= taken).then(|| log.start.checked_add(log.stored_bytes))?
        })?;
        (taken <= start).then_some(Self {
            codec: Codec::named(&codec?)?,
            node,
            user,
            logs,
            end: mark + MARK_BYTES as u64,
            follows_its_logs: taken == start,
        })
    }
}

impl Entry {
    fn of(fields: &Fields) -> Option<Self> {
        Some(Self {
            container: fields.text("containerId")?.parse().ok()?,
            log_type: fields.text("fileName")?,
            bytes: fields.number("fileSize")?,
            start: fields.number("startIndex")?,
            stored_bytes: fields.number("fileCompressedSize")?,
        })
    }
}

/// The start and the length of the index that ends with the mark at `mark`, if one does.
fn place_before(file: &Span, mark: u64) -> Option<(u64, u64)> {
    let end = mark.checked_sub(4)?;
    let length = u64::from(u32::from_be_bytes(file.peek(end, &mut [0; 4]).try_into().ok()?));
    let start = end.checked_sub(length).filter(|_| length <= MAX_BYTES)?;
    (file.peek(start, &mut [0; 4]) == java::STREAM_START).then_some((start, length))
}

/// The files that `hdfs dfs -cat FOLDER/*` or a Hadoop archive put one after the other. A mark that ends
/// no index begins one.
pub(super) fn files(all: &Span, mark: &[u8]) -> impl Iterator<Item = Span> {
    let starts = marks(all, mark).filter(|&at| at > 0 && place_before(all, at).is_none()).take(MAX_FILES);
    let bounds: Vec<_> = [all.len()].into_iter().chain(starts).chain([0]).collect();
    (1..bounds.len()).rev().map(move |at| all.part(bounds[at], bounds[at - 1] - bounds[at]))
}

/// Where `mark` stands in the file, the last first.
fn marks<'a>(file: &'a Span, mark: &'a [u8]) -> impl Iterator<Item = u64> + 'a {
    let mut buffer = vec![0; SEARCH_BYTES + MARK_BYTES - 1];
    let ends = (1..=file.len()).rev().step_by(SEARCH_BYTES);
    ends.flat_map(move |end| {
        let start = end.saturating_sub(SEARCH_BYTES as u64);
        let bytes = file.peek(start, &mut buffer[..(end - start) as usize + MARK_BYTES - 1]);
        memchr::memmem::rfind_iter(bytes, mark).map(|at| start + at as u64).collect::<Vec<_>>()
    })
}
