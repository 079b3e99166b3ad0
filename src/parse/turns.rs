//! Puts the results of parallel work back into order, and keeps that work from running far ahead.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How many items may wait for an earlier one of their own lane.
const MAX_WAITING: usize = 16;
/// While all that waits weighs this much, only one may, and no later lane is worked on.
const MAX_WEIGHT: usize = 10_000;
/// How many later lanes may be worked on.
const MAX_AHEAD: usize = 64;

/// A lane, and an item's number in it.
pub(super) type Turn = (usize, usize);

/// Hands items to a sink in the order of their turns, from whichever thread brings the next one.
/// The other threads meanwhile leave theirs and go on.
pub(super) struct Turns<T, S> {
    state: Mutex<State<T, S>>,
    progress: Condvar,
    lanes: usize,
}

struct State<T, S> {
    /// Absent while a thread uses it.
    sink: Option<S>,
    next: Turn,
    /// With their weights. No item stands for the end of its lane.
    waiting: BTreeMap<Turn, Option<(T, usize)>>,
    weight: usize,
    sleepers: usize,
    is_abandoned: bool,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T, S> Turns<T, S> {
    pub fn new(sink: S, lanes: usize) -> Self {
        let (sink, waiting) = (Some(sink), BTreeMap::new());
        let state = State { sink, next: (0, 0), waiting, weight: 0, sleepers: 0, is_abandoned: false };
        Self { state: Mutex::new(state), progress: Condvar::new(), lanes }
    }

    /// Waits for room, and for the sink to reach the lane `from`. Gives the lanes that may be worked
    /// on, unless all is done.
    pub fn open_lanes(&self, from: usize) -> Option<Range<usize>> {
        let must_wait = |state: &mut State<T, S>| {
            let most = if state.weight < MAX_WEIGHT { MAX_WAITING } else { 1 };
            let is_full = state.waiting.keys().nth(most).is_some_and(|turn| turn.0 == state.next.0);
            (is_full || state.next.0 < from) && !state.is_abandoned
        };
        let mut state = lock(&self.state);
        state.sleepers += 1;
        state = self.progress.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.sleepers -= 1;
        let (first, ahead) = (state.next.0, if state.weight < MAX_WEIGHT { MAX_AHEAD } else { 0 });
        (first < self.lanes && !state.is_abandoned).then(|| first..self.lanes.min(first + 1 + ahead))
    }

    pub fn bring(&self, turn: Turn, item: Option<(T, usize)>, add: impl Fn(&mut S, T)) {
        let mut state = lock(&self.state);
        state.weight += item.as_ref().map_or(0, |(_, weight)| *weight);
        state.waiting.insert(turn, item);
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

    /// For a thread that panicked: its item will never come, so nobody may wait for it.
    pub fn abandon(&self) {
        lock(&self.state).is_abandoned = true;
        self.progress.notify_all();
    }

    pub fn into_sink(self) -> S {
        lock(&self.state).sink.take().expect("no thread is using it")
    }
}
