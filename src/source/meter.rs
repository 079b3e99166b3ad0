//! Counts how far an input has been read, for a caller's progress bar and for the limit on expansion.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it expands to more than 1 GiB and {MAX_RATIO} times its size, which is the limit; \
     if it does hold logs, unpack it and name the folder"
)]
struct TooLarge;

impl Meter {
    pub(super) fn new(watcher: Option<Watcher>) -> Self {
        Self(Arc::new(Counts { watcher, furthest: 0.into(), expanded: 0.into() }))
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
        Box::new(Counted(pipe, move |count| {
            position += count;
            meter.reach(position);
            Ok(())
        }))
    }

    /// Counts what a decompressor gives, and fails once that passes the limit.
    pub fn limited(&self, decoder: impl Read + Send + 'static) -> Stream {
        let meter = self.clone();
        Box::new(Counted(decoder, move |count| meter.expand(count)))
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

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        self.1(count as u64).map(|()| count)
    }
}
