//! Counts the events of the log that is being read, within bounds.

use foldhash::HashMap;

use super::digest::EventGroup;
use super::identity::Identity;
use super::streak::Streak;
use crate::Library;

/// How many distinct events of one family are kept: the earliest, and the latest. A cause is at one
/// end or the other.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub earliest: usize,
    pub latest: usize,
}

pub(super) const ROOMY: Bounds = Bounds { earliest: 16, latest: 64 };
pub(super) const TIGHT: Bounds = Bounds { earliest: 1, latest: 4 };

pub(super) struct Tally<'a> {
    library: &'a Library,
    bounds: Bounds,
    /// Each in the order of its first occurrences.
    families: HashMap<u64, Vec<Streak>>,
    /// The start of a trace that the next record may continue.
    divided: Option<Streak>,
    /// Occurrences of problems that were let go.
    dropped: u64,
}

impl<'a> Tally<'a> {
    /// `earlier` is what the log's earlier sections hold.
    pub fn new(library: &'a Library, earlier: Box<[EventGroup]>, bounds: Bounds) -> Self {
        let mut lasts: Vec<_> = earlier.iter().map(|seen| seen.last().headline.place).collect();
        lasts.sort_unstable();
        let mut families = HashMap::<_, Vec<_>>::default();
        // A log has no more events than bytes, so these come before all that is yet to be read.
        for (began, seen) in (0..).zip(earlier) {
            let latest = lasts.partition_point(|&last| last < seen.last().headline.place) as u64;
            let first = Streak::new(Identity::of(&seen.first, library), Box::new(seen.first), began);
            let streak = Streak { last: seen.repeat, count: seen.count, latest, ..first };
            families.entry(streak.identity.family).or_default().push(streak);
        }
        Self { library, bounds, families, divided: None, dropped: 0 }
    }

    pub fn add(&mut self, mut streak: Streak) {
        match self.divided.take() {
            Some(mut start) if streak.division.is_rest => {
                start.first.extend(*streak.first);
                let identity = Identity::of(&start.first, self.library);
                streak = Streak { identity, division: streak.division, ..start };
            }
            Some(whole) => self.count(whole),
            None => {}
        }
        if streak.division.goes_on { self.divided = Some(streak) } else { self.count(streak) }
    }

    fn count(&mut self, streak: Streak) {
        let family = self.families.entry(streak.identity.family).or_default();
        if let Some(same) = family.iter_mut().rfind(|own| own.identity == streak.identity) {
            return same.extend(streak);
        }
        let Bounds { earliest, latest } = self.bounds;
        // The one that has gone longest without a repetition makes room.
        let stalest = || (earliest..family.len()).min_by_key(|&at| family[at].latest);
        if let Some(at) = (family.len() >= earliest + latest).then(stalest).flatten() {
            let Streak { identity, count, .. } = family.remove(at);
            self.dropped += if identity.is_problem { count } else { 0 };
        }
        family.push(streak);
    }

    /// The events in the order of their first occurrences, and how many occurrences were let go.
    pub fn finish(mut self) -> (Vec<Streak>, u64) {
        if let Some(whole) = self.divided.take() {
            self.count(whole);
        }
        let mut streaks: Vec<_> = self.families.into_values().flatten().collect();
        streaks.sort_unstable_by_key(|streak| streak.began);
        (streaks, self.dropped)
    }
}
