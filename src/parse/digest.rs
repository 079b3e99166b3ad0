//! What is kept of each log: every distinct event's first and last occurrence, within bounds.

use jiff::civil::DateTime;

use super::event::Event;
use super::excerpt::Excerpt;
use super::layout::Level;
use super::surroundings::Stretch;
use crate::format::{Rolling, Section};
use crate::ids::ApplicationId;

/// Where a process that dies without logging may have left a word, the likeliest first.
pub(crate) const OUTPUT_LOGS: [&str; 5] =
    ["prelaunch.err", "stderr", "jobmanager.err", "taskmanager.err", "stdout"];

#[derive(Debug, PartialEq)]
pub(crate) struct LogDigest {
    pub section: Section,
    /// The application that a text was read for, or the only one that a server's log names.
    pub about: Option<ApplicationId>,
    /// Its [`Section::part`], if it takes that to tell it from other logs.
    pub part: Option<u32>,
    pub bytes: u64,
    pub(super) newlines: u64,
    /// In the order of their first occurrences.
    pub seen: Box<[EventGroup]>,
    /// Events that were let go to stay within bounds, not counting mere facts.
    pub dropped: u64,
    pub last_line: Option<Box<LastLine>>,
    pub first_time: Option<DateTime>,
    pub last_time: Option<DateTime>,
}

/// A log's last line that is not blank.
#[derive(Debug, PartialEq)]
pub(crate) struct LastLine {
    pub excerpt: Excerpt,
    pub kind: LineKind,
    pub stretch: Option<Box<Stretch>>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum LineKind {
    /// It starts a record.
    Logged(Level),
    Frame,
    Plain,
}

/// An event and its repetitions.
#[derive(Debug, PartialEq)]
pub(crate) struct EventGroup {
    pub first: Event,
    pub(super) repeat: Option<Box<Event>>,
    pub count: u64,
    pub elsewhere: Elsewhere,
}

/// Events of the same kind in workers whose events were only counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Elsewhere {
    pub count: u64,
    pub containers: usize,
}

impl EventGroup {
    pub fn last(&self) -> &Event {
        self.repeat.as_deref().unwrap_or(&self.first)
    }
}

impl LogDigest {
    pub fn rolling(&self) -> Rolling<'_> {
        Rolling::of(self.section.name.log_type.as_deref().unwrap_or_default())
    }

    /// Sorts the logs by owner and name, and the files that one was rolled into by their times. Their
    /// numbers can't tell, since log4j 1 gives the newest the lowest and log4j 2 the highest.
    pub fn order(&self) -> impl Ord + '_ {
        let Rolling { family, age } = self.rolling();
        let time = self.last_time.filter(|_| age.is_some());
        (self.section.owner(), family, age.is_none(), time, age, self.section.copy)
    }

    /// Whether it was rolled out of the same log as `other`, and earlier.
    pub fn precedes(&self, other: &Self) -> bool {
        let rolling = self.rolling();
        rolling.age.is_some() && rolling.family == other.rolling().family && self.order() < other.order()
    }

    pub(super) fn new(section: Section) -> Self {
        Self {
            section,
            about: None,
            part: None,
            bytes: 0,
            newlines: 0,
            seen: [].into(),
            dropped: 0,
            last_line: None,
            first_time: None,
            last_time: None,
        }
    }
}
