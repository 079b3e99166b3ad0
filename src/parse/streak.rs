//! The events of a piece, with repetitions counted as far as that can be done without the rest of the log.
//!
//! Bounds let an event go only when several others of its family have come since. So among fewer than
//! that, repetitions are sure to be counted together, wherever chunks are cut.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::event::Event;
use super::excerpt::Excerpt;
use super::identity::Identity;
use super::repeats::Model;
use super::surroundings::Stretch;
use super::tally::TIGHT;

pub(super) enum Occurrence<'a> {
    Parsed(Box<Event>),
    /// An event in a record that was recognised, whose first line has this number. It is built only
    /// if it turns out to be a first or a last one.
    Like(Rc<Model>, Cow<'a, [u8]>, u64),
}

impl Occurrence<'_> {
    fn into_event(self) -> Box<Event> {
        match self {
            Self::Parsed(event) => event,
            Self::Like(model, record, line) => Box::new(model.event(&record, line)),
        }
    }
}

/// Occurrences of one event.
pub(super) struct Streak<T = Box<Event>> {
    pub identity: Identity,
    pub first: T,
    pub last: Option<T>,
    pub count: u64,
    /// Grows from each occurrence in a log to the next. These are the first one's and the last one's.
    pub began: u64,
    pub latest: u64,
    pub division: Division,
}

/// Where an event touches a cut in a record that was too long.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Division {
    /// It may belong to a trace in the record before.
    pub is_rest: bool,
    /// Its trace may go on in the next record.
    pub goes_on: bool,
}

impl<T> Streak<T> {
    pub fn new(identity: Identity, first: T, order: u64) -> Self {
        Self {
            identity,
            first,
            last: None,
            count: 1,
            began: order,
            latest: order,
            division: Division::default(),
        }
    }

    /// Counts later occurrences of the same event.
    pub fn extend(&mut self, later: Self) {
        (self.last, self.latest) = (later.last.or(Some(later.first)), later.latest);
        self.count += later.count;
    }
}

impl Streak {
    /// Turns places in a piece into places in the log.
    pub fn shift(&mut self, bytes: u64, lines: u64) {
        (self.began, self.latest) = (self.began + bytes, self.latest + bytes);
        self.excerpts_mut().for_each(|excerpt| excerpt.place.line += lines);
        self.stretches_mut().for_each(|stretch| stretch.line += lines);
    }

    pub fn stretches_mut(&mut self) -> impl Iterator<Item = &mut Stretch> {
        [&mut self.first].into_iter().chain(&mut self.last).flat_map(|event| &mut event.stretches)
    }

    pub fn excerpts_mut(&mut self) -> impl Iterator<Item = &mut Excerpt> {
        [&mut self.first].into_iter().chain(&mut self.last).flat_map(|event| event.excerpts_mut())
    }
}

#[derive(Default)]
pub(super) struct Streaks<'a> {
    streaks: Vec<Streak<Occurrence<'a>>>,
    /// Of each family, the streaks that can still grow.
    open: HashMap<u64, [Option<usize>; TIGHT.latest]>,
}

impl<'a> Streaks<'a> {
    pub fn add(&mut self, streak: Streak<Occurrence<'a>>) {
        // The family of a divided trace is not known until it is whole.
        if streak.division != Division::default() {
            self.open.clear();
            return self.streaks.push(streak);
        }
        let open = self.open.entry(streak.identity.family).or_default();
        if let Some(&same) = open.iter().flatten().find(|&&at| self.streaks[at].identity == streak.identity) {
            return self.streaks[same].extend(streak);
        }
        let free = open.iter().position(Option::is_none).unwrap_or_else(|| {
            open.fill(None);
            0
        });
        open[free] = Some(self.streaks.len());
        self.streaks.push(streak);
    }

    pub fn finish(self) -> Vec<Streak> {
        let built = |Streak { identity, first, last, count, began, latest, division }| {
            let (first, last) = (Occurrence::into_event(first), last.map(Occurrence::into_event));
            Streak { identity, first, last, count, began, latest, division }
        };
        self.streaks.into_iter().map(built).collect()
    }
}
