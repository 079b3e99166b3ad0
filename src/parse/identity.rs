//! What makes two events the same one, logged again.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::event::Event;
use super::excerpt::LinePosition;
use super::matching::Match;
use crate::Library;
use crate::pattern::{Pattern, Role};

/// Captures that tell events apart even if they differ only in digits.
const KEYS: [&str; 7] = ["container", "node", "executor", "task", "job", "code", "application"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Identity {
    /// Equal for events that state the same fault with the same effect and are as loud. Only its own
    /// family can push an event out, so a flood of complaints or caught exceptions leaves a fatal one.
    pub family: u64,
    /// Equal for events that differ only in numbers, ids and the values of facts.
    pub kind: u64,
    /// Equal for repetitions: events of one kind that also have the same keys.
    pub signature: u64,
    /// It is more than facts and noise.
    pub is_problem: bool,
}

/// Some of an event's text that its signature depends on.
pub(super) struct Part<'a> {
    pub place: LinePosition,
    pub text: &'a [u8],
    /// Every byte counts, and not only the [`stable_words`].
    pub is_key: bool,
}

impl Identity {
    pub fn of(event: &Event, library: &Library) -> Self {
        let keys = parts(event, library).filter(|part| part.is_key);
        Self::without_keys(event, library).with_keys(keys.map(|part| part.text))
    }

    pub fn without_keys(event: &Event, library: &Library) -> Self {
        let mut hasher = FixedState::default().build_hasher();
        let matched = || event.matches.iter().map(|found| found.pattern);
        let last = |is: fn(&Pattern) -> bool| matched().rfind(|&index| is(&library.patterns[index]));
        let fault =
            last(|pattern| pattern.role == Role::Cause).or(last(|pattern| pattern.role == Role::Symptom));
        let turn = last(|pattern| pattern.outcome.is_some() || pattern.role == Role::Outcome)
            .or(last(|pattern| pattern.mark.is_some()));
        (fault, turn.or(matched().next()), event.level, event.thread, event.links.is_empty())
            .hash(&mut hasher);
        let family = hasher.finish();
        matched().for_each(|pattern| pattern.hash(&mut hasher));
        // Two settings with one value are not a repetition.
        event.matches.iter().flat_map(Match::captures).for_each(|(name, _)| name.hash(&mut hasher));
        let said = parts(event, library).filter(|part| !part.is_key);
        said.flat_map(|part| stable_words(part.text)).for_each(|word| word.hash(&mut hasher));

        let mut roles = event.matches.iter().map(|found| library.patterns[found.pattern].role);
        let is_problem = event.matches.is_empty()
            || !event.links.is_empty()
            || roles.any(|role| !matches!(role, Role::Fact | Role::Harmless));
        Self { family, kind: hasher.finish(), signature: hasher.finish(), is_problem }
    }

    pub fn with_keys<'a>(self, keys: impl Iterator<Item = &'a [u8]>) -> Self {
        let signature = keys.fold(self.signature, |hash, key| FixedState::default().hash_one((hash, key)));
        Self { signature, ..self }
    }
}

pub(super) fn parts<'a>(event: &'a Event, library: &'a Library) -> impl Iterator<Item = Part<'a>> {
    let captures = event.matches.iter().flat_map(|found| {
        let pattern = &library.patterns[found.pattern];
        found.captures().filter(|(name, _)| !pattern.measures(name)).map(|(name, range)| {
            let place = found.excerpt.place;
            Part {
                place: LinePosition { column: place.column + range.start, ..place },
                text: found.excerpt.raw_part(&range),
                is_key: pattern.role == Role::Fact || KEYS.contains(&name),
            }
        })
    });
    let headline = (event.links.is_empty() && event.matches.is_empty()).then_some(&event.headline);
    let statements = event.links.iter().map(|link| &link.excerpt).chain(headline);
    let statements =
        statements.map(|line| Part { place: line.place, text: line.raw_statement(), is_key: false });
    captures.chain(statements).filter(|part| !part.text.is_empty())
}

/// Runs of letters and digits, and an empty one between any two other bytes.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
}

/// The words of a message that hold no digit: what stays the same when it is logged again.
pub(crate) fn stable_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit))
}
