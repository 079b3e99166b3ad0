//! Limits the memory that thousands of workers take when they all log the same things.
//!
//! A worker keeps its events if it was among the first or the last workers to log any one kind of them. So a
//! worker that logged anything unusual is kept. So are the workers that failed as the job ended, which are
//! the ones that a driver or a JobManager points at. The events of all other workers are only counted.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::DateTime;

use super::digest::{CountedOnly, LineKind, LogDigest};
use crate::ids::{ApplicationId, ContainerId};

/// For each kind of event, how many of the first workers to log it are kept.
const EARLIEST: usize = 16;
/// For each kind of event, how many of the last workers to log it are kept.
const LATEST: usize = 128;

/// The logs of one worker that came one after another in the input.
pub(super) struct WorkerLogs {
    pub id: ContainerId,
    /// Each log's index among all logs, and the kind of each of its events.
    pub logs: Vec<(usize, Vec<u64>)>,
}

/// An application, the number of its attempt, and a kind of event.
type AttemptAndKind = (ApplicationId, u32, u64);

/// The workers that are kept for one kind of event.
#[derive(Default)]
struct KindSample {
    /// Both lists hold a time and a worker's number. They are sorted so that the last entry is the next to be
    /// dropped.
    earliest: Vec<(DateTime, usize)>,
    latest: Vec<(Reverse<DateTime>, usize)>,
    counted: CountedOnly,
}

#[derive(Default)]
pub(super) struct WorkerSampler {
    kinds: HashMap<AttemptAndKind, KindSample>,
    /// The workers that are kept, each with the number of lists that it is in. A worker's number, which is
    /// the key, is the index of its first log.
    workers: BTreeMap<usize, (WorkerLogs, usize)>,
}

impl WorkerLogs {
    fn key(&self, kind: u64) -> AttemptAndKind {
        (self.id.application, self.id.attempt, kind)
    }
}

/// Inserts `item` into a sorted list. If the list is then over its capacity, drops the last entry and returns
/// its worker.
fn insert_bounded<T: Ord>(list: &mut Vec<(T, usize)>, item: (T, usize), capacity: usize) -> Option<usize> {
    list.insert(list.partition_point(|other| *other < item), item);
    (list.len() > capacity).then(|| list.pop())?.map(|(_, worker)| worker)
}

impl WorkerSampler {
    /// Adds a worker, and drops the events of every worker that is then in no list.
    pub fn add(&mut self, worker: WorkerLogs, logs: &mut [LogDigest]) {
        let Some(&(number, _)) = worker.logs.first() else { return };
        let end =
            worker.logs.iter().filter_map(|&(log, _)| logs[log].last_time).max().unwrap_or(DateTime::MAX);
        let (mut lists, mut released) = (0, Vec::new());
        for (log, kinds) in &worker.logs {
            for (group, &kind) in logs[*log].groups.iter().zip(kinds) {
                let sample = self.kinds.entry(worker.key(kind)).or_default();
                let (first, last) = (group.first.time.unwrap_or(end), group.last().time.unwrap_or(end));
                released.extend(insert_bounded(&mut sample.earliest, (first, number), EARLIEST));
                released.extend(insert_bounded(&mut sample.latest, (Reverse(last), number), LATEST));
                lists += 2;
            }
        }
        if lists > 0 {
            self.workers.insert(number, (worker, lists));
        }
        for number in released {
            let Some((_, lists)) = self.workers.get_mut(&number) else { continue };
            *lists -= 1;
            if *lists == 0
                && let Some((worker, _)) = self.workers.remove(&number)
            {
                self.reduce_to_counts(&worker, logs);
            }
        }
    }

    /// Makes a log keep its events whatever happens to its worker. This is for a log that gets another
    /// section.
    pub fn exempt(&mut self, log: usize) {
        if let Some((_, (worker, _))) = self.workers.range_mut(..=log).next_back() {
            worker.logs.retain(|&(index, _)| index != log);
        }
    }

    /// Drops a worker's events, and adds them to the counts of their kinds.
    fn reduce_to_counts(&mut self, worker: &WorkerLogs, logs: &mut [LogDigest]) {
        let mut counts = HashMap::<u64, u64>::default();
        for (log, kinds) in &worker.logs {
            let log = &mut logs[*log];
            for (group, &kind) in std::mem::take(&mut log.groups).into_iter().zip(kinds) {
                *counts.entry(kind).or_default() += group.count;
            }
            log.last_line.take_if(|line| line.kind != LineKind::Plain);
        }
        for (kind, count) in counts {
            let counted = &mut self.kinds.entry(worker.key(kind)).or_default().counted;
            (counted.count, counted.containers) = (counted.count + count, counted.containers + 1);
        }
    }

    /// Stores the counts of the dropped events in the latest kept event of each kind.
    pub fn finish(self, logs: &mut [LogDigest]) {
        for ((.., wanted), sample) in self.kinds.into_iter().filter(|(_, sample)| sample.counted.count > 0) {
            let holders = sample.latest.iter().filter_map(|(_, number)| self.workers.get(number));
            let position = holders
                .flat_map(|(worker, _)| &worker.logs)
                .find_map(|(log, kinds)| Some((*log, kinds.iter().position(|&kind| kind == wanted)?)));
            if let Some((log, event)) = position {
                logs[log].groups[event].counted_only = sample.counted;
            }
        }
    }
}
