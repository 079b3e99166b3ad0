//! A fault that a rule proposes as the cause, how firmly it is tied to the end, and by which lines.

use std::cmp::Reverse;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::diagnose::collect::{Process, Reading, Sighting};
use crate::parse::{Excerpt, LogDigest};
use crate::pattern::Weight;
use crate::verdict::{Confidence, Role};

/// How long before an end its cause is looked for: a time-out takes minutes to fire.
pub const LONG_BEFORE: SignedDuration = SignedDuration::from_mins(10);
/// The same for an error that nothing ties to the end.
pub const JUST_BEFORE: SignedDuration = SignedDuration::from_secs(60);
/// A process that gives up is gone, and reported as gone, within this time.
pub const GIVING_UP: SignedDuration = SignedDuration::from_secs(15);

/// How firmly a fault is tied to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It came just before.
    Near,
    /// It hit a container of the kind that the last words point at, or a process exited right after it.
    Likely,
    /// The last words state it, or name the container that died of it.
    Stated,
}

#[derive(Clone, Copy)]
pub enum Lead<'p, 'a> {
    Event(&'p Sighting<'a>),
    /// The last thing that a process printed, which is no exception and matches no pattern.
    LastLine(&'a LogDigest, &'a Excerpt),
}

/// A line on the way from the ending back to the cause.
#[derive(Clone, Copy)]
pub struct Step<'p, 'a> {
    pub lead: Lead<'p, 'a>,
    /// Why the way goes on from this line.
    pub text: &'static str,
}

#[derive(Clone)]
pub struct Cause<'p, 'a> {
    pub lead: Lead<'p, 'a>,
    pub tie: Tie,
    /// The lines that led to it, the nearest to the ending first.
    pub chain: Vec<Step<'p, 'a>>,
}

impl<'p, 'a> Lead<'p, 'a> {
    pub fn sighting(self) -> Option<&'p Sighting<'a>> {
        match self {
            Self::Event(sighting) => Some(sighting),
            Self::LastLine(..) => None,
        }
    }

    pub fn log(self) -> &'a LogDigest {
        match self {
            Self::Event(sighting) => sighting.log,
            Self::LastLine(log, _) => log,
        }
    }

    pub fn reading(self) -> Reading<'a> {
        match self {
            Self::Event(sighting) => sighting.reading,
            Self::LastLine(_, line) => Reading::Complaint(line),
        }
    }
}

impl<'p, 'a> Cause<'p, 'a> {
    pub fn new(sighting: &'p Sighting<'a>, tie: Tie) -> Self {
        Self { lead: Lead::Event(sighting), tie, chain: Vec::new() }
    }

    /// Notes that `pointer` led here.
    pub fn after(mut self, pointer: &'p Sighting<'a>, text: &'static str) -> Self {
        if self.sighting().is_none_or(|own| !std::ptr::eq(own, pointer)) {
            self.chain.insert(0, Step { lead: Lead::Event(pointer), text });
        }
        self
    }

    /// Goes on from this fault to one behind it.
    pub fn on_to(&self, behind: Self, text: &'static str) -> Self {
        let chain = [&self.chain[..], &[Step { lead: self.lead, text }], &behind.chain].concat();
        Self { chain, ..behind }
    }

    pub fn reading(&self) -> Reading<'a> {
        self.lead.reading()
    }

    pub fn sighting(&self) -> Option<&'p Sighting<'a>> {
        self.lead.sighting()
    }

    /// The event that the way to it began with.
    pub fn start(&self) -> Option<&'p Sighting<'a>> {
        self.chain.first().map_or(self.lead, |step| step.lead).sighting()
    }

    pub fn time(&self) -> Option<DateTime> {
        self.sighting()?.time()
    }

    pub fn is_deadly(&self) -> bool {
        self.reading().is_known(Weight::High)
    }

    /// Whether it surely ended its process.
    pub fn is_firm(&self) -> bool {
        self.tie == Tie::Stated || self.is_deadly()
    }

    /// Whether it is a worker's fault, in another process's report.
    pub fn hit_worker(&self) -> bool {
        self.sighting().is_some_and(Sighting::is_about_worker)
    }

    /// Whether `process` only reports it, of a worker.
    pub fn is_report_in(&self, process: &Process) -> bool {
        process.role != Some(Role::Worker) && self.hit_worker()
    }

    pub fn is_within(&self, span: SignedDuration, time: Option<DateTime>) -> bool {
        self.sighting().is_none_or(|sighting| sighting.is_within(span, time))
    }

    pub fn confidence(&self) -> Confidence {
        match (self.reading(), self.tie) {
            (Reading::Known(hit), Tie::Stated) if hit.pattern.weight != Weight::Low => Confidence::High,
            (Reading::Known(hit), Tie::Near) if hit.pattern.weight == Weight::High => Confidence::Medium,
            (reading, Tie::Stated | Tie::Likely) if reading.is_fault() => Confidence::Medium,
            _ => Confidence::Low,
        }
    }

    pub fn at_most(self, tie: Tie) -> Self {
        Self { tie: self.tie.min(tie), ..self }
    }
}

/// The first of the best, where `max_by_key` would give the last.
pub fn best<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    items.into_iter().min_by_key(|item| Reverse(key(item)))
}

/// The best of faults that nothing ties to the end for sure.
pub fn gravest<'p, 'a>(causes: impl IntoIterator<Item = Cause<'p, 'a>>) -> Option<Cause<'p, 'a>> {
    best(causes, |cause| (cause.tie, cause.reading().rank())).map(|cause| cause.at_most(Tie::Likely))
}
