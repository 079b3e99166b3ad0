//! Finds and reads the latest complete index of an IFile.
//!
//! An IFile begins with a hash of the application's id. Each upload ends with an index of all logs so far,
//! the length of that index, and the hash again (`LogAggregationIndexedFileController.postWrite`). After an
//! unfinished upload, Hadoop needs a separate `-checksum` file to find the previous index. This module
//! searches for the hash instead, so it also works on a pipe.

use std::io::BufReader;
use std::sync::Arc;

use super::java::{self, Fields};
use crate::format::codec::Codec;
use crate::ids::ContainerId;
use crate::source::FileRange;

/// The length of the hash, which is a SHA-256.
pub(super) const HASH_BYTES: usize = 32;
/// The largest index that is read. It is enough for a million logs, and Hadoop itself warns about larger
/// ones.
const MAX_BYTES: u64 = 64 << 20;
/// How many damaged indexes are skipped in the search for an earlier one.
const MAX_TRIES: usize = 8;
/// The most IFiles that one stream is split into. No cluster has this many nodes.
const MAX_FILES: usize = 100_000;
const SEARCH_BYTES: usize = 64 << 10;

pub(super) struct Index {
    pub codec: Codec,
    /// The node, as `host:port`.
    pub node: Option<Arc<str>>,
    pub user: Option<Arc<str>>,
    /// The logs in the order of their positions in the file, which is also the order of their uploads.
    pub logs: Vec<IndexEntry>,
    /// The position at which the upload that wrote this index ends.
    pub end: u64,
    /// Whether the index starts where its last log ends. If not, several IFiles may have been concatenated,
    /// and this is the last one's index.
    pub follows_its_logs: bool,
}

/// One log in the index. Hadoop calls it `IndexedFileLogMeta`.
pub(super) struct IndexEntry {
    pub container: ContainerId,
    pub log_type: Arc<str>,
    pub bytes: u64,
    pub start: u64,
    pub stored_bytes: u64,
}

impl Index {
    pub fn find(file: &FileRange, hash: &[u8]) -> Option<Self> {
        hash_positions(file, hash).take(MAX_TRIES).find_map(|at| Self::before(file, at))
    }

    fn before(file: &FileRange, hash_at: u64) -> Option<Self> {
        let (start, length) = index_range_before(file, hash_at)?;
        let (mut logs, mut codec, mut node, mut user) = (Vec::new(), None, None, None);
        java::read(BufReader::new(file.part(start, length)), |fields| {
            if fields.class().ends_with("$IndexedFileLogMeta") {
                logs.push(IndexEntry::from_fields(&fields));
            } else if fields.class().ends_with("$IndexedLogsMeta") {
                (codec, node, user) =
                    (fields.text("compressName"), fields.text("nodeId"), fields.text("user"));
            }
        })?;
        let mut logs: Vec<_> = logs.into_iter().collect::<Option<_>>()?;
        logs.sort_by_key(|log| log.start);
        // Overlapping logs are refused, because they would let a small file expand without limit.
        let mut stored = logs.iter().filter(|log| log.stored_bytes > 0);
        let taken = stored.try_fold(0, |taken, log| {
            (log.start >= taken).then(|| log.start.checked_add(log.stored_bytes))?
        })?;
        (taken <= start).then_some(Self {
            codec: Codec::from_name(&codec?)?,
            node,
            user,
            logs,
            end: hash_at + HASH_BYTES as u64,
            follows_its_logs: taken == start,
        })
    }
}

impl IndexEntry {
    fn from_fields(fields: &Fields) -> Option<Self> {
        Some(Self {
            container: fields.text("containerId")?.parse().ok()?,
            log_type: fields.text("fileName")?,
            bytes: fields.number("fileSize")?,
            start: fields.number("startIndex")?,
            stored_bytes: fields.number("fileCompressedSize")?,
        })
    }
}

/// If an index ends with the hash at `hash_at`, returns its start and its length.
fn index_range_before(file: &FileRange, hash_at: u64) -> Option<(u64, u64)> {
    let end = hash_at.checked_sub(4)?;
    let length = u64::from(u32::from_be_bytes(file.peek(end, &mut [0; 4]).try_into().ok()?));
    let start = end.checked_sub(length).filter(|_| length <= MAX_BYTES)?;
    (file.peek(start, &mut [0; 4]) == java::STREAM_START).then_some((start, length))
}

/// Separates the IFiles that `hdfs dfs -cat FOLDER/*` or a Hadoop archive has concatenated. Each hash that
/// doesn't end an index starts a new file.
pub(super) fn files(all: &FileRange, hash: &[u8]) -> impl Iterator<Item = FileRange> {
    let starts = hash_positions(all, hash)
        .filter(|&at| at > 0 && index_range_before(all, at).is_none())
        .take(MAX_FILES);
    let bounds: Vec<_> = [all.len()].into_iter().chain(starts).chain([0]).collect();
    (1..bounds.len()).rev().map(move |at| all.part(bounds[at], bounds[at - 1] - bounds[at]))
}

/// Finds every position of `hash` in the file, from the last to the first.
fn hash_positions<'a>(file: &'a FileRange, hash: &'a [u8]) -> impl Iterator<Item = u64> + 'a {
    let mut buffer = vec![0; SEARCH_BYTES + HASH_BYTES - 1];
    let ends = (1..=file.len()).rev().step_by(SEARCH_BYTES);
    ends.flat_map(move |end| {
        let start = end.saturating_sub(SEARCH_BYTES as u64);
        let bytes = file.peek(start, &mut buffer[..(end - start) as usize + HASH_BYTES - 1]);
        memchr::memmem::rfind_iter(bytes, hash).map(|at| start + at as u64).collect::<Vec<_>>()
    })
}
