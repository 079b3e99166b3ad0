//! Runs work on several threads and delivers the results in order.

use std::sync::mpsc::sync_channel;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use crate::lock::lock;
use crate::message::{Argument, Text, message};
use crate::{Error, Result};

/// How many results may wait for an earlier one.
const MAX_AHEAD: usize = 2048;

/// Runs `work` on each item in parallel, and calls `take` on the calling thread with each result, in the order of
/// the items. It stops when `take` fails. Each thread calls `state` once, for a value that it keeps between items.
pub(super) fn in_order<I, S, T: Send>(
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator + Send>,
    threads: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, I) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let items = items.into_iter();
    let (threads, items) = (threads.min(items.len()), Mutex::new(items));
    if threads <= 1 {
        let (mut kept_state, mut items) = (None, lock(&items));
        return items
            .by_ref()
            .map(|item| work(kept_state.get_or_insert_with(&state), item))
            .try_for_each(take);
    }
    let (items, state, work) = (&items, &state, &work);
    thread::scope(|scope| {
        // Each item gets a channel for its result, a promise. The promises are queued in the order of the items.
        let (queue, promised) = sync_channel(MAX_AHEAD);
        for queue in vec![queue; threads] {
            let next = move || {
                let (mut items, (promise, result)) = (lock(items), sync_channel(1));
                let item = items.next()?;
                queue.send(result).ok().map(|()| (item, promise))
            };
            let worker = move || {
                let mut state = state();
                while let Some((item, promise)) = next() {
                    // Sending fails only if nobody waits for the result, because `take` has failed.
                    let _ = promise.send(work(&mut state, item));
                }
            };
            thread::Builder::new()
                .spawn_scoped(scope, worker)
                .map_err(|error| Error::Refused(format!("cannot start threads: {error}; try --threads 1")))?;
        }
        // A promise stays unfulfilled only if its thread panics, and the scope passes that panic on.
        promised.into_iter().map_while(|result| result.recv().ok()).try_for_each(take)
    })
}

/// A semaphore that limits the number of busy threads, since one large application is read by several.
pub(super) struct Permits {
    pub total: usize,
    /// Held by the next in line, so that small jobs can't keep overtaking a large one.
    turn: Mutex<()>,
    free: Mutex<usize>,
    returned: Condvar,
}

impl Permits {
    pub fn new(total: usize) -> Self {
        Self { total, turn: Mutex::new(()), free: Mutex::new(total), returned: Condvar::new() }
    }

    /// Waits for `count` permits and holds them while `work` runs. `work` must not panic, and `count` must not
    /// exceed the total.
    pub fn with<T>(&self, count: usize, work: impl FnOnce() -> T) -> T {
        let turn = lock(&self.turn);
        let free = self.returned.wait_while(lock(&self.free), |free| *free < count);
        *free.unwrap_or_else(PoisonError::into_inner) -= count;
        drop(turn);
        let result = work();
        *lock(&self.free) += count;
        self.returned.notify_one();
        result
    }
}

/// Runs `work`, and turns a panic into an error. A bug that one input triggers must not end a scan of years of logs.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> std::result::Result<T, Text> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        message!(scan_stopped_by_bug, panic = Argument::Quote(text.unwrap_or("no message").into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_until_one_is_refused() {
        for threads in [1, 5] {
            let mut taken = Vec::new();
            let take = |number| {
                taken.push(number);
                if number < 6000 { Ok(()) } else { Err(Error::Refused("full".into())) }
            };
            assert!(in_order(0..100_000, threads, || (), |(), number| 2 * number, take).is_err());
            assert!(taken.into_iter().eq((0..=6000).step_by(2)));
        }
    }

    #[test]
    fn a_panic_becomes_a_reason() {
        let reason = catch_panic(|| -> u8 { panic!("index {} is out of range", 7) }).unwrap_err();
        assert_eq!(reason, "a bug in yarndiag stopped the reading: index 7 is out of range");
    }
}
