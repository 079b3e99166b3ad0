//! Measures the reading of one input: how far it has got, for a progress bar; how much it has expanded, to
//! stop decompression bombs; and whether the disk or the server failed.
//!
//! *Stored* bytes are those of the input as it is, and *expanded* bytes are what decompression makes of them.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::Stream;
use super::reason::io_error;
use crate::message::message;

/// An input may expand to this many bytes, and `MAX_RATIO` more for each stored byte.
const FREE_BYTES: u64 = 1 << 30;
const MAX_RATIO: u64 = 5000;
/// Each file in an archive counts as this many bytes in addition to its content, so that an archive of
/// countless empty files reaches the limit too.
const MEMBER_BYTES: u64 = 8 << 10;

pub(super) type Watcher = Arc<dyn Fn(u64) + Send + Sync>;

/// The counters of one input. All its layers of decompression share them.
#[derive(Clone)]
pub(crate) struct Meter(Arc<Counts>);

struct Counts {
    watcher: Option<Watcher>,
    /// The furthest position that has been read. Threads read a file out of order and skip parts of it, so a
    /// sum of the reads would not show the progress.
    furthest: AtomicU64,
    expanded: AtomicU64,
    has_failed: AtomicBool,
}

impl Meter {
    pub(super) fn new(watcher: Option<Watcher>) -> Self {
        Self(Arc::new(Counts { watcher, furthest: 0.into(), expanded: 0.into(), has_failed: false.into() }))
    }

    /// Records that the stored bytes have been read up to `position`.
    pub(super) fn reach(&self, position: u64) {
        let before = self.0.furthest.fetch_max(position, Relaxed);
        if let Some(watcher) = &self.0.watcher {
            watcher(position.saturating_sub(before));
        }
    }

    /// Wraps a stream of stored bytes so that they are counted.
    pub(super) fn stored(&self, pipe: impl Read + Send + 'static) -> Stream {
        let (meter, mut position) = (self.clone(), 0);
        Box::new(Counted(pipe, move |read| {
            let count = meter.noting_failure(read)?;
            position += count as u64;
            meter.reach(position);
            Ok(count)
        }))
    }

    /// Records whether a read of stored bytes failed, and returns its result unchanged.
    pub(super) fn noting_failure(&self, read: io::Result<usize>) -> io::Result<usize> {
        if read.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::Interrupted) {
            self.0.has_failed.store(true, Relaxed);
        }
        read
    }

    /// Whether the disk or the server failed to deliver stored bytes. Bytes that arrive but are damaged don't
    /// count.
    pub fn has_failed(&self) -> bool {
        self.0.has_failed.load(Relaxed)
    }

    /// Wraps a decompressor so that its output is counted, and fails once that passes the limit.
    pub fn limited(&self, decoder: impl Read + Send + 'static) -> Stream {
        let meter = self.clone();
        Box::new(Counted(decoder, move |read: io::Result<usize>| {
            read.and_then(|count| meter.expand(count as u64).map(|()| count))
        }))
    }

    pub(super) fn count_member(&self) -> io::Result<()> {
        self.expand(MEMBER_BYTES)
    }

    fn expand(&self, count: u64) -> io::Result<()> {
        let allowed = FREE_BYTES.saturating_add(self.0.furthest.load(Relaxed).saturating_mul(MAX_RATIO));
        if self.0.expanded.fetch_add(count, Relaxed) + count <= allowed {
            return Ok(());
        }
        self.0.expanded.store(SPENT, Relaxed);
        Err(io_error(message!(input_expands_too_much, gibibytes = FREE_BYTES >> 30, ratio = MAX_RATIO)))
    }

    /// Whether the input has passed the limit on expansion.
    pub fn is_spent(&self) -> bool {
        self.0.expanded.load(Relaxed) >= SPENT
    }
}

/// The value of `expanded` once the limit has been passed. It is more than any input is allowed.
const SPENT: u64 = 1 << 63;

/// A reader that passes the result of each read through a function.
struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(io::Result<usize>) -> io::Result<usize>> Read for Counted<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.1(self.0.read(out))
    }
}
