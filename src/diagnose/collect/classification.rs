//! Picks the most informative part of an event.
//!
//! One event can hold a chain of exceptions and several pattern matches. The rules compare events by only one
//! of these parts, chosen by the ranking under "Weight" in `docs/patterns.md`.

use super::pattern_match::PatternMatch;
use crate::parse::{ChainedException, Event, Excerpt, Level};
use crate::pattern::{Mark, Role, Weight};

/// What an event means for the diagnosis, with the part of it that shows this.
#[derive(Clone, Copy)]
pub enum Classification<'a> {
    /// The event holds only facts and wrapper exceptions.
    Nothing,
    /// A pattern knows that the event is harmless.
    Harmless(PatternMatch<'a>),
    /// A line at ERROR that has no exception and matches no pattern.
    ErrorLine(&'a Excerpt),
    /// A pattern knows that the event follows from a fault elsewhere.
    Symptom(PatternMatch<'a>),
    /// The reason why a task or a process failed, given as a message without an exception. No pattern knows
    /// it.
    Message(&'a Excerpt),
    /// An exception that no pattern knows.
    Unknown(&'a ChainedException),
    /// A fault that a pattern knows.
    Known(PatternMatch<'a>),
}

impl<'a> Classification<'a> {
    /// The rank of [`Self::ErrorLine`]. Every higher rank is an exception, a failure's message or a pattern's
    /// match.
    pub const ERROR_LINE: u8 = 1;

    pub fn new(occurrence: &'a Event, matches: &[PatternMatch<'a>]) -> Self {
        let having =
            |role| matches.iter().copied().filter(move |matched: &PatternMatch| matched.pattern.role == role);
        // If a task or a process died, a harmless pattern cannot cancel the whole event.
        let is_failure = matches.iter().any(PatternMatch::is_failure);
        let mut harmless =
            having(Role::Harmless).filter(|matched| !is_failure || matched.pattern.weight != Weight::High);
        if let Some(matched) = harmless.clone().find(|matched| matched.pattern.weight == Weight::High) {
            return Self::Harmless(matched);
        }
        let is_not_cancelled =
            |matched: &PatternMatch| !harmless.clone().any(|noise| noise.overlaps(matched));
        let explained = |exception: &ChainedException| {
            let explainers = harmless.clone().chain(having(Role::Wrapper)).chain(having(Role::Symptom));
            explainers.into_iter().any(|matched| matched.found.excerpt.reaches(&exception.excerpt))
        };
        let unknown = occurrence.exceptions.iter().filter(|exception| !explained(exception));
        let unknown = unknown.max_by_key(|exception| !exception.is_raised_after).map(Self::Unknown);
        // A failure's message counts only if there is no exception, and no other pattern explains its line.
        let is_bare = |matched: &&PatternMatch| {
            let line = matched.found.excerpt.segment_position();
            let mut explained_lines =
                harmless.clone().chain(having(Role::Symptom)).map(|other| &other.found.excerpt);
            matched.pattern.states_fault
                && occurrence.exceptions.is_empty()
                && !explained_lines.any(|excerpt| excerpt.segment_position() == line)
        };
        let message = matches.iter().find(is_bare).map(|matched| Self::Message(&matched.found.excerpt));
        let known = having(Role::Cause).filter(is_not_cancelled).map(Self::Known);
        let symptoms = having(Role::Symptom).filter(is_not_cancelled).map(Self::Symptom);
        // Among parts of equal rank the deepest wins, and within one line the pattern that comes first in the
        // library.
        let order = |classification: &Self| {
            let line = classification.excerpt().map(Excerpt::segment_position);
            (
                classification.rank(),
                line,
                std::cmp::Reverse(classification.pattern_match().map(|matched| matched.found.pattern)),
            )
        };
        let is_error_line = occurrence.level == Some(Level::Error)
            && matches.iter().all(|matched| matched.pattern.mark == Some(Mark::ThreadDeath));
        (known.chain(symptoms).chain(unknown).chain(message).max_by_key(order))
            .or_else(|| harmless.next().map(Self::Harmless))
            .unwrap_or(if is_error_line { Self::ErrorLine(&occurrence.headline) } else { Self::Nothing })
    }

    /// Returns how informative the classification is, where higher is better.
    ///
    /// A symptom of high weight, such as a lost peer, outranks a cause of low weight, such as the refused
    /// connection beneath it. Both only show that the real cause is elsewhere.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Nothing | Self::Harmless(_) => 0,
            Self::ErrorLine(_) => Self::ERROR_LINE,
            Self::Symptom(matched) if matched.pattern.weight == Weight::High => 5,
            Self::Symptom(_) => 2,
            Self::Unknown(_) | Self::Message(_) => 3,
            Self::Known(matched) => match matched.pattern.weight {
                Weight::Low => 4,
                Weight::Normal => 6,
                Weight::High => 7,
            },
        }
    }

    pub fn pattern_match(&self) -> Option<PatternMatch<'a>> {
        match *self {
            Self::Harmless(matched) | Self::Symptom(matched) | Self::Known(matched) => Some(matched),
            _ => None,
        }
    }

    /// Returns the line that the classification rests on.
    pub fn excerpt(&self) -> Option<&'a Excerpt> {
        match *self {
            Self::ErrorLine(line) | Self::Message(line) => Some(line),
            Self::Unknown(exception) => Some(&exception.excerpt),
            _ => self.pattern_match().map(|matched| &matched.found.excerpt),
        }
    }

    /// Whether the event states a fault, and so can be a root cause.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Known(_) | Self::Unknown(_) | Self::Message(_))
    }

    /// Whether the event is a fault whose pattern has this weight.
    pub fn is_known(&self, weight: Weight) -> bool {
        matches!(self, Self::Known(matched) if matched.pattern.weight == weight)
    }
}
