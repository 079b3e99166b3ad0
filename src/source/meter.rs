//! Counts how far an input has been read, for a caller's progress bar and for the limit on expansion,
//! and notes whether reading it failed.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::Stream;

/// An input may expand to this many bytes, and `MAX_RATIO` more for each stored byte.
const FREE_BYTES: u64 = 1 << 30;
const MAX_RATIO: u64 = 5000;
/// What a file in an archive counts for beside its bytes, so that countless empty ones are refused too.
const MEMBER_BYTES: u64 = 8 << 10;

pub(super) type Watcher = Arc<dyn Fn(u64) + Send + Sync>;

/// All layers of one input share it.
#[derive(Clone)]
pub(crate) struct Meter(Arc<Counts>);

struct Counts {
    watcher: Option<Watcher>,
    /// Threads read a file out of order and skip some of it, so the furthest position is what counts.
    furthest: AtomicU64,
    expanded: AtomicU64,
    has_failed: AtomicBool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it expands to more than 1 GiB and {MAX_RATIO} times its size, which is the limit; \
     if it does hold logs, unpack it and name the folder"
)]
struct TooLarge;

impl Meter {
    pub(super) fn new(watcher: Option<Watcher>) -> Self {
        Self(Arc::new(Counts { watcher, furthest: 0.into(), expanded: 0.into(), has_failed: false.into() }))
    }

    pub(super) fn reach(&self, position: u64) {
        let before = self.0.furthest.fetch_max(position, Relaxed);
        if let Some(watcher) = &self.0.watcher {
            watcher(position.saturating_sub(before));
        }
    }

    /// Counts the stored bytes of a pipe.
    pub(super) fn stored(&self, pipe: impl Read + Send + 'static) -> Stream {
        let (meter, mut position) = (self.clone(), 0);
        Box::new(Counted(pipe, move |read| {
            let count = meter.noting_failure(read)?;
            position += count as u64;
            meter.reach(position);
            Ok(count)
        }))
    }

    /// Passes on the result of reading stored bytes.
    pub(super) fn noting_failure(&self, read: io::Result<usize>) -> io::Result<usize> {
        if read.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::Interrupted) {
            self.0.has_failed.store(true, Relaxed);
        }
        read
    }

    /// Whether the disk or the server failed to give stored bytes. Damage in the bytes is no such failure.
    pub fn has_failed(&self) -> bool {
        self.0.has_failed.load(Relaxed)
    }

    /// Counts what a decompressor gives, and fails once that passes the limit.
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
        Err(io::Error::other(TooLarge))
    }

    /// Whether the input has passed the limit.
    pub fn is_spent(&self) -> bool {
        self.0.expanded.load(Relaxed) >= SPENT
    }
}

/// Beyond what any input is allowed.
const SPENT: u64 = 1 << 63;

struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(io::Result<usize>) -> io::Result<usize>> Read for Counted<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.1(self.0.read(out))
    }
}
