//! Counts the events of the log that is being read, and keeps a bounded number of distinct ones.

use foldhash::HashMap;

use super::digest::EventGroup;
use super::event_run::EventRun;
use super::family_limits::FamilyLimits;
use super::identity::Identity;
use crate::Library;

pub(super) struct EventCounter<'a> {
    library: &'a Library,
    limits: FamilyLimits,
    /// The events of each family, in the order of their first occurrences.
    families: HashMap<u64, Vec<EventRun>>,
    /// The start of a split stack trace, which the next record may continue.
    unfinished: Option<EventRun>,
    /// How many occurrences of problems were dropped.
    dropped: u64,
}

impl<'a> EventCounter<'a> {
    /// `earlier` holds the events from the log's earlier sections, if it has any.
    pub fn new(library: &'a Library, earlier: Box<[EventGroup]>, limits: FamilyLimits) -> Self {
        let mut last_positions: Vec<_> = earlier.iter().map(|group| group.last().headline.position).collect();
        last_positions.sort_unstable();
        let mut families = HashMap::<_, Vec<_>>::default();
        // Number the earlier events from zero. New events are numbered by byte offset, and a log has no more
        // events than bytes, so these sort before all that are still to be read.
        for (first_order, group) in (0..).zip(earlier) {
            let last_order =
                last_positions.partition_point(|&last| last < group.last().headline.position) as u64;
            let first =
                EventRun::new(Identity::new(&group.first, library), Box::new(group.first), first_order);
            let run = EventRun { last: group.repeat, count: group.count, last_order, ..first };
            families.entry(run.identity.family).or_default().push(run);
        }
        Self { library, limits, families, unfinished: None, dropped: 0 }
    }

    pub fn add(&mut self, mut run: EventRun) {
        match self.unfinished.take() {
            Some(mut start) if run.continuation.continues_previous => {
                start.first.extend(*run.first);
                let identity = Identity::new(&start.first, self.library);
                run = EventRun { identity, continuation: run.continuation, ..start };
            }
            Some(whole) => self.count(whole),
            None => {}
        }
        if run.continuation.may_continue { self.unfinished = Some(run) } else { self.count(run) }
    }

    fn count(&mut self, run: EventRun) {
        let family = self.families.entry(run.identity.family).or_default();
        if let Some(same) = family.iter_mut().rfind(|known| known.identity == run.identity) {
            return same.extend(run);
        }
        let FamilyLimits { earliest, latest } = self.limits;
        // If the family is full, drop the event that has gone longest without a repetition.
        let stalest = || (earliest..family.len()).min_by_key(|&at| family[at].last_order);
        if let Some(at) = (family.len() >= earliest + latest).then(stalest).flatten() {
            let EventRun { identity, count, .. } = family.remove(at);
            self.dropped += if identity.is_problem { count } else { 0 };
        }
        family.push(run);
    }

    /// Returns the events in the order of their first occurrences, and how many occurrences were dropped.
    pub fn finish(mut self) -> (Vec<EventRun>, u64) {
        if let Some(whole) = self.unfinished.take() {
            self.count(whole);
        }
        let mut runs: Vec<_> = self.families.into_values().flatten().collect();
        runs.sort_unstable_by_key(|run| run.first_order);
        (runs, self.dropped)
    }
}
