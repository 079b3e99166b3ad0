//! A proposed cause: the fault, how strongly it is linked to the end of the job, and the lines that led to
//! it.

use std::cmp::Reverse;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::rule::Sentence;
use crate::diagnose::collect::{Classification, Process, ProcessEvent};
use crate::parse::{Excerpt, LogDigest};
use crate::pattern::Weight;
use crate::verdict::{Confidence, Role};

/// How far before an end to look for its cause. It is this long because a timeout takes minutes to fire.
pub const LONG_BEFORE: SignedDuration = SignedDuration::from_mins(10);
/// How far before an end to look for an error whose only link to the end is its time.
pub const JUST_BEFORE: SignedDuration = SignedDuration::from_secs(60);
/// A process that has given up exits, and is reported as lost, within this time.
pub const GIVING_UP: SignedDuration = SignedDuration::from_secs(15);

/// How strong the evidence is that a fault ended the job. The weakest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CausalLink {
    /// The fault came shortly before the end.
    Near,
    /// The fault occurred in a container of the kind that a failure report points at, or a process exited
    /// right after it.
    Likely,
    /// A failure report states the fault, or names the container that died of it.
    Stated,
}

/// Where in the logs a cause is stated.
#[derive(Clone, Copy)]
pub enum CauseSource<'p, 'a> {
    Event(&'p ProcessEvent<'a>),
    /// The last line that a process printed, if it is no exception and matches no pattern.
    LastLine(&'a LogDigest, &'a Excerpt),
}

/// A line on the way from the end of the job back to its cause.
#[derive(Clone, Copy)]
pub struct Step<'p, 'a> {
    pub source: CauseSource<'p, 'a>,
    /// Why the search went on from this line.
    pub text: Sentence,
}

/// A fault that a rule proposes as the cause.
#[derive(Clone)]
pub struct Cause<'p, 'a> {
    pub source: CauseSource<'p, 'a>,
    pub link: CausalLink,
    /// The lines that led to the fault, starting with the one nearest to the end of the job.
    pub chain: Vec<Step<'p, 'a>>,
}

impl<'p, 'a> CauseSource<'p, 'a> {
    pub fn event(self) -> Option<&'p ProcessEvent<'a>> {
        match self {
            Self::Event(event) => Some(event),
            Self::LastLine(..) => None,
        }
    }

    pub fn log(self) -> &'a LogDigest {
        match self {
            Self::Event(event) => event.log,
            Self::LastLine(log, _) => log,
        }
    }

    pub fn classification(self) -> Classification<'a> {
        match self {
            Self::Event(event) => event.classification,
            Self::LastLine(_, line) => Classification::ErrorLine(line),
        }
    }
}

impl<'p, 'a> Cause<'p, 'a> {
    pub fn new(event: &'p ProcessEvent<'a>, link: CausalLink) -> Self {
        Self { source: CauseSource::Event(event), link, chain: Vec::new() }
    }

    /// Puts `pointer` at the start of the chain, as the event that led to this cause.
    pub fn after(mut self, pointer: &'p ProcessEvent<'a>, text: Sentence) -> Self {
        if self.event().is_none_or(|event| !std::ptr::eq(event, pointer)) {
            self.chain.insert(0, Step { source: CauseSource::Event(pointer), text });
        }
        self
    }

    /// Returns the earlier fault `behind`, with this cause as a step in its chain.
    pub fn on_to(&self, behind: Self, text: Sentence) -> Self {
        let chain = [&self.chain[..], &[Step { source: self.source, text }], &behind.chain].concat();
        Self { chain, ..behind }
    }

    pub fn classification(&self) -> Classification<'a> {
        self.source.classification()
    }

    pub fn event(&self) -> Option<&'p ProcessEvent<'a>> {
        self.source.event()
    }

    /// Returns the event that the chain starts with.
    pub fn start(&self) -> Option<&'p ProcessEvent<'a>> {
        self.chain.first().map_or(self.source, |step| step.source).event()
    }

    pub fn time(&self) -> Option<DateTime> {
        self.event()?.time()
    }

    pub fn is_fatal_error(&self) -> bool {
        self.classification().is_known(Weight::High)
    }

    /// Whether the fault surely ended its process.
    pub fn is_firm(&self) -> bool {
        self.link == CausalLink::Stated || self.is_fatal_error()
    }

    /// Whether the event says that the fault is a worker's.
    pub fn is_about_worker(&self) -> bool {
        self.event().is_some_and(ProcessEvent::is_about_worker)
    }

    /// Whether the fault is a worker's, which `process` only reports.
    pub fn is_report_in(&self, process: &Process) -> bool {
        process.role != Some(Role::Worker) && self.is_about_worker()
    }

    pub fn is_within(&self, span: SignedDuration, time: Option<DateTime>) -> bool {
        self.event().is_none_or(|event| event.is_within(span, time))
    }

    pub fn confidence(&self) -> Confidence {
        match (self.classification(), self.link) {
            (Classification::Known(matched), CausalLink::Stated) if matched.pattern.weight != Weight::Low => {
                Confidence::High
            }
            (Classification::Known(matched), CausalLink::Near) if matched.pattern.weight == Weight::High => {
                Confidence::Medium
            }
            (classification, CausalLink::Stated | CausalLink::Likely) if classification.is_fault() => {
                Confidence::Medium
            }
            _ => Confidence::Low,
        }
    }

    /// Weakens the link to `link`, if it is stronger.
    pub fn at_most(self, link: CausalLink) -> Self {
        Self { link: self.link.min(link), ..self }
    }
}

/// Returns the item with the greatest key. Among equals it returns the first, where `max_by_key` returns the
/// last.
pub fn best<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    items.into_iter().min_by_key(|item| Reverse(key(item)))
}

/// Returns the best of several causes that are not certain. Its link is therefore `Likely` at most.
pub fn most_severe<'p, 'a>(causes: impl IntoIterator<Item = Cause<'p, 'a>>) -> Option<Cause<'p, 'a>> {
    best(causes, |cause| (cause.link, cause.classification().rank()))
        .map(|cause| cause.at_most(CausalLink::Likely))
}
