//! Puts the results of parallel work back into order, and keeps that work from running far ahead.
//!
//! The results, called items, are ordered by lane and then by their number in the lane. Each has a *weight*,
//! which stands for the memory that it takes while it waits.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::lock::lock;

/// How many items may wait for an earlier one of their own lane.
const MAX_WAITING: usize = 16;
/// While the waiting items weigh this much together, only one may wait, and no later lane is worked on.
const MAX_WEIGHT: usize = 10_000;
/// How many lanes beyond the current one may be worked on.
const MAX_AHEAD: usize = 64;

/// A lane, and an item's number in it.
pub(super) type Sequence = (usize, usize);

/// Hands items to a sink in order. The thread that submits the next item does that work, and the other
/// threads meanwhile leave their items waiting and carry on.
pub(super) struct ReorderBuffer<T, S> {
    state: Mutex<State<T, S>>,
    progress: Condvar,
    lanes: usize,
}

struct State<T, S> {
    /// `None` while a thread is using it.
    sink: Option<S>,
    next: Sequence,
    /// The waiting items with their weights. `None` marks the end of a lane.
    waiting: BTreeMap<Sequence, Option<(T, usize)>>,
    weight: usize,
    sleepers: usize,
    is_abandoned: bool,
}

impl<T, S> ReorderBuffer<T, S> {
    pub fn new(sink: S, lanes: usize) -> Self {
        let (sink, waiting) = (Some(sink), BTreeMap::new());
        let state = State { sink, next: (0, 0), waiting, weight: 0, sleepers: 0, is_abandoned: false };
        Self { state: Mutex::new(state), progress: Condvar::new(), lanes }
    }

    /// Waits until few enough items are waiting and the sink has reached the lane `from`. Returns the lanes
    /// that may be worked on, or `None` when the work is over.
    pub fn open_lanes(&self, from: usize) -> Option<Range<usize>> {
        let must_wait = |state: &mut State<T, S>| {
            let limit = if state.weight < MAX_WEIGHT { MAX_WAITING } else { 1 };
            let is_full = state.waiting.keys().nth(limit).is_some_and(|sequence| sequence.0 == state.next.0);
            (is_full || state.next.0 < from) && !state.is_abandoned
        };
        let mut state = lock(&self.state);
        state.sleepers += 1;
        state = self.progress.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.sleepers -= 1;
        let (first, ahead) = (state.next.0, if state.weight < MAX_WEIGHT { MAX_AHEAD } else { 0 });
        (first < self.lanes && !state.is_abandoned).then(|| first..self.lanes.min(first + 1 + ahead))
    }

    /// Submits an item with its weight, or `None` for the end of a lane. If it is the next in order, this
    /// calls `add` for it and for the waiting items that follow it.
    pub fn submit(&self, sequence: Sequence, item: Option<(T, usize)>, add: impl Fn(&mut S, T)) {
        let mut state = lock(&self.state);
        state.weight += item.as_ref().map_or(0, |(_, weight)| *weight);
        state.waiting.insert(sequence, item);
        while state.waiting.contains_key(&state.next)
            && let Some(mut sink) = state.sink.take()
        {
            let ((lane, number), item) = state.waiting.pop_first().expect("the next is the first");
            state.next = if item.is_some() { (lane, number + 1) } else { (lane + 1, 0) };
            // Waking costs a system call even if nobody waits.
            if state.sleepers > 0 {
                self.progress.notify_all();
            }
            if let Some((item, weight)) = item {
                state.weight -= weight;
                drop(state);
                add(&mut sink, item);
                state = lock(&self.state);
            }
            state.sink = Some(sink);
        }
    }

    /// Releases all waiting threads. A thread calls this when it panics, since its item will never come.
    pub fn abandon(&self) {
        lock(&self.state).is_abandoned = true;
        self.progress.notify_all();
    }
}
