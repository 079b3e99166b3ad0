//! Unwraps one event: of all that it says, the most telling part.

use crate::Library;
use crate::parse::{Event, Excerpt, Level, Link, Match};
use crate::pattern::{Mark, Pattern, Role, Weight};
use crate::verdict::Outcome;

/// A match, with its pattern looked up.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub pattern: &'a Pattern,
    pub found: &'a Match,
}

#[derive(Clone, Copy)]
pub enum Reading<'a> {
    /// Facts and wrappers only.
    Nothing,
    Harmless(Hit<'a>),
    /// A line at ERROR with no exception and no pattern.
    Complaint(&'a Excerpt),
    Symptom(Hit<'a>),
    /// What a task or a process died of, in words that have no exception and that no pattern knows.
    Message(&'a Excerpt),
    /// An exception that no pattern knows.
    Unknown(&'a Link),
    Known(Hit<'a>),
}

impl<'a> Hit<'a> {
    pub fn all(event: &'a Event, library: &'a Library) -> Vec<Self> {
        event.matches.iter().map(|found| Self { pattern: &library.patterns[found.pattern], found }).collect()
    }

    /// What the match says about how things stand.
    pub fn outcome(&self) -> Option<Outcome> {
        self.pattern.outcome.or_else(|| match self.found.capture("state")?.as_str() {
            "FAILED" | "ERROR" => Some(Outcome::Failed),
            "SUCCEEDED" | "FINISHED" => Some(Outcome::Succeeded),
            "KILLED" | "CANCELED" => Some(Outcome::Killed),
            "ACCEPTED" => Some(Outcome::Stuck),
            "RUNNING" => Some(Outcome::Running),
            _ => None,
        })
    }

    /// Whether it tells of a failed task, process or job.
    pub fn is_failure(&self) -> bool {
        self.outcome() == Some(Outcome::Failed) || self.pattern.mark == Some(Mark::Failure)
    }

    /// Whether it says why the logs can't be had, and so nothing about the job.
    pub fn is_about_logs(&self) -> bool {
        self.pattern.facts.get("about").is_some_and(|about| about == "logs")
    }

    /// A capture, or a value that the pattern implies.
    pub fn value(&self, name: &str) -> Option<String> {
        self.found.capture(name).or_else(|| self.pattern.facts.get(name).cloned())
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.found.excerpt.reaches(&other.found.excerpt) && other.found.excerpt.reaches(&self.found.excerpt)
    }
}

impl<'a> Reading<'a> {
    /// The rank of a complaint. All above it tell of an exception or are known.
    pub const COMPLAINT: u8 = 1;

    pub fn of(event: &'a Event, hits: &[Hit<'a>]) -> Self {
        let having = |role| hits.iter().copied().filter(move |hit: &Hit| hit.pattern.role == role);
        // Nothing that a task or a process died of is harmless.
        let deadly = hits.iter().any(Hit::is_failure);
        let mut harmless = having(Role::Harmless).filter(|hit| !deadly || hit.pattern.weight != Weight::High);
        if let Some(hit) = harmless.clone().find(|hit| hit.pattern.weight == Weight::High) {
            return Self::Harmless(hit);
        }
        let stands = |hit: &Hit| !harmless.clone().any(|noise| noise.overlaps(hit));
        let explained = |link: &Link| {
            let explainers = harmless.clone().chain(having(Role::Wrapper)).chain(having(Role::Symptom));
            explainers.into_iter().any(|hit| hit.found.excerpt.reaches(&link.excerpt))
        };
        let unknown = event.links.iter().filter(|link| !explained(link));
        let unknown = unknown.max_by_key(|link| !link.is_raised_after).map(Self::Unknown);
        // A line that a pattern or an exception's class explains needs no reading of its words.
        let is_bare = |hit: &&Hit| {
            let line = hit.found.excerpt.segment_place();
            let mut told = harmless.clone().chain(having(Role::Symptom)).map(|own| &own.found.excerpt);
            hit.pattern.states_fault && event.links.is_empty() && !told.any(|own| own.segment_place() == line)
        };
        let message = hits.iter().find(is_bare).map(|hit| Self::Message(&hit.found.excerpt));
        let known = having(Role::Cause).filter(stands).map(Self::Known);
        let symptoms = having(Role::Symptom).filter(stands).map(Self::Symptom);
        // Of equals the deepest wins, and on one line the pattern that comes first in the library.
        let order = |reading: &Self| {
            let line = reading.excerpt().map(Excerpt::segment_place);
            (reading.rank(), line, std::cmp::Reverse(reading.hit().map(|hit| hit.found.pattern)))
        };
        let complains = event.level == Some(Level::Error)
            && hits.iter().all(|hit| hit.pattern.mark == Some(Mark::ThreadDeath));
        (known.chain(symptoms).chain(unknown).chain(message).max_by_key(order))
            .or_else(|| harmless.next().map(Self::Harmless))
            .unwrap_or(if complains { Self::Complaint(&event.headline) } else { Self::Nothing })
    }

    /// How telling it is. A heavy symptom, such as a lost peer, outranks the refused connection
    /// beneath it, because both only say that the cause is elsewhere.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Nothing | Self::Harmless(_) => 0,
            Self::Complaint(_) => Self::COMPLAINT,
            Self::Symptom(hit) if hit.pattern.weight == Weight::High => 5,
            Self::Symptom(_) => 2,
            Self::Unknown(_) | Self::Message(_) => 3,
            Self::Known(hit) => match hit.pattern.weight {
                Weight::Low => 4,
                Weight::Normal => 6,
                Weight::High => 7,
            },
        }
    }

    pub fn hit(&self) -> Option<Hit<'a>> {
        match *self {
            Self::Harmless(hit) | Self::Symptom(hit) | Self::Known(hit) => Some(hit),
            _ => None,
        }
    }

    pub fn excerpt(&self) -> Option<&'a Excerpt> {
        match *self {
            Self::Complaint(line) | Self::Message(line) => Some(line),
            Self::Unknown(link) => Some(&link.excerpt),
            _ => self.hit().map(|hit| &hit.found.excerpt),
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Known(_) | Self::Unknown(_) | Self::Message(_))
    }

    pub fn is_known(&self, weight: Weight) -> bool {
        matches!(self, Self::Known(hit) if hit.pattern.weight == weight)
    }
}
