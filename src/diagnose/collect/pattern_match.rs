//! A pattern's match in an event, and the values that it gives.

use crate::Library;
use crate::parse::{Event, RegexMatch};
use crate::pattern::{Fact, Mark, Pattern};
use crate::verdict::Outcome;

/// A match from the parse stage, together with its pattern.
#[derive(Clone, Copy)]
pub struct PatternMatch<'a> {
    pub pattern: &'a Pattern,
    pub found: &'a RegexMatch,
}

impl<'a> PatternMatch<'a> {
    pub fn all(occurrence: &'a Event, library: &'a Library) -> Vec<Self> {
        occurrence
            .matches
            .iter()
            .map(|found| Self { pattern: &library.patterns[found.pattern], found })
            .collect()
    }

    /// Returns the outcome that the match reports, by its pattern or by the state that it captured.
    pub fn outcome(&self) -> Option<Outcome> {
        self.pattern.outcome.or_else(|| match self.found.capture(Fact::State.name())?.as_str() {
            "FAILED" | "ERROR" => Some(Outcome::Failed),
            "SUCCEEDED" | "FINISHED" => Some(Outcome::Succeeded),
            "KILLED" | "CANCELED" => Some(Outcome::Killed),
            "ACCEPTED" => Some(Outcome::Stuck),
            "RUNNING" => Some(Outcome::Running),
            _ => None,
        })
    }

    /// Whether the match reports that a task, a process or a job failed.
    pub fn is_failure(&self) -> bool {
        self.outcome() == Some(Outcome::Failed) || self.pattern.mark == Some(Mark::Failure)
    }

    /// Whether the match says why the logs could not be fetched. It then says nothing about the job.
    pub fn is_about_logs(&self) -> bool {
        self.pattern.facts.get(Fact::About.name()).is_some_and(|about| about == "logs")
    }

    /// Returns a value that the regex captured, or else that the pattern's `facts` give.
    pub fn value(&self, fact: Fact) -> Option<String> {
        self.value_named(fact.name())
    }

    /// Like [`Self::value`], for a name that a pattern chose.
    pub fn value_named(&self, name: &str) -> Option<String> {
        self.found.capture(name).or_else(|| self.pattern.facts.get(name).cloned())
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.found.excerpt.reaches(&other.found.excerpt) && other.found.excerpt.reaches(&self.found.excerpt)
    }
}
