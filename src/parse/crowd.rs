//! Bounds what thousands of workers cost that all log the same.
//!
//! A worker keeps its events if it was among the first or the last to log any one kind of them. So
//! one with anything of its own stays, and so do those that failed as the job ended, which are the
//! ones that a master points at. The events of the others are only counted.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::DateTime;

use super::digest::{Elsewhere, LineKind, LogDigest};
use crate::ids::{ApplicationId, ContainerId};

const EARLIEST: usize = 16;
const LATEST: usize = 128;

/// The logs of one worker that came in a row.
pub(super) struct Worker {
    pub id: ContainerId,
    /// Each log's place, and the kinds of its events.
    pub logs: Vec<(usize, Vec<u64>)>,
}

/// An attempt, and a kind of event.
type Key = (ApplicationId, u32, u64);

#[derive(Default)]
struct Kind {
    /// The workers that it holds, with their times. The first is the surest of its place.
    earliest: Vec<(DateTime, usize)>,
    latest: Vec<(Reverse<DateTime>, usize)>,
    counted: Elsewhere,
}

#[derive(Default)]
pub(super) struct Crowd {
    kinds: HashMap<Key, Kind>,
    /// By their first log's place, each with the number of lists that it is in.
    workers: BTreeMap<usize, (Worker, usize)>,
}

impl Worker {
    fn key(&self, kind: u64) -> Key {
        (self.id.application, self.id.attempt, kind)
    }
}

/// Puts `item` into a sorted list, and gives the worker that has no room in it.
fn admit<T: Ord>(list: &mut Vec<(T, usize)>, item: (T, usize), room: usize) -> Option<usize> {
    list.insert(list.partition_point(|other| *other < item), item);
    (list.len() > room).then(|| list.pop())?.map(|(_, worker)| worker)
}

impl Crowd {
    pub fn add(&mut self, worker: Worker, logs: &mut [LogDigest]) {
        let Some(&(number, _)) = worker.logs.first() else { return };
        let end =
            worker.logs.iter().filter_map(|&(log, _)| logs[log].last_time).max().unwrap_or(DateTime::MAX);
        let (mut lists, mut released) = (0, Vec::new());
        for (log, kinds) in &worker.logs {
            for (seen, &kind) in logs[*log].seen.iter().zip(kinds) {
                let kind = self.kinds.entry(worker.key(kind)).or_default();
                let (first, last) = (seen.first.time.unwrap_or(end), seen.last().time.unwrap_or(end));
                released.extend(admit(&mut kind.earliest, (first, number), EARLIEST));
                released.extend(admit(&mut kind.latest, (Reverse(last), number), LATEST));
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
                self.count(&worker, logs);
            }
        }
    }

    /// For a log that gets another section: it keeps its events for good.
    pub fn spare(&mut self, log: usize) {
        if let Some((_, (worker, _))) = self.workers.range_mut(..=log).next_back() {
            worker.logs.retain(|&(own, _)| own != log);
        }
    }

    fn count(&mut self, worker: &Worker, logs: &mut [LogDigest]) {
        let mut counts = HashMap::<u64, u64>::default();
        for (log, kinds) in &worker.logs {
            let log = &mut logs[*log];
            for (seen, &kind) in std::mem::take(&mut log.seen).into_iter().zip(kinds) {
                *counts.entry(kind).or_default() += seen.count;
            }
            log.last_line.take_if(|line| line.kind != LineKind::Plain);
        }
        for (kind, count) in counts {
            let counted = &mut self.kinds.entry(worker.key(kind)).or_default().counted;
            (counted.count, counted.containers) = (counted.count + count, counted.containers + 1);
        }
    }

    /// Notes what was only counted in the latest event of each kind.
    pub fn finish(self, logs: &mut [LogDigest]) {
        for ((.., wanted), kind) in self.kinds.into_iter().filter(|(_, kind)| kind.counted.count > 0) {
            let holders = kind.latest.iter().filter_map(|(_, number)| self.workers.get(number));
            let place = holders
                .flat_map(|(worker, _)| &worker.logs)
                .find_map(|(log, kinds)| Some((*log, kinds.iter().position(|&kind| kind == wanted)?)));
            if let Some((log, event)) = place {
                logs[log].seen[event].elsewhere = kind.counted;
            }
        }
    }
}
