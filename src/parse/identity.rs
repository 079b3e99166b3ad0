//! Decides whether two events are the same one logged again.
//!
//! An identity has three hashes, from the coarsest to the finest: the family, the kind and the signature.
//! Numbers and ids are ignored, except in *keys*: captures, such as a container's id or an exit code, in
//! which a different number means a different event.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::event::Event;
use super::excerpt::LinePosition;
use super::matching::RegexMatch;
use crate::Library;
use crate::pattern::{Fact, Pattern, Role};

/// The names of the captures that are keys. Every capture of a fact is a key too.
const KEY_CAPTURES: [&str; 7] = [
    Fact::Container.name(),
    Fact::Node.name(),
    Fact::Executor.name(),
    Fact::Task.name(),
    Fact::Job.name(),
    Fact::Code.name(),
    Fact::Application.name(),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Identity {
    /// Equal for events that state the same fault with the same effect, at the same level and in the same
    /// kind of thread. An event can be displaced only by its own family, so a flood of warnings or caught
    /// exceptions never displaces a fatal error.
    pub family: u64,
    /// Equal for events that differ only in numbers, ids and the values of facts.
    pub kind: u64,
    /// Equal for repetitions: events of one kind that also have the same keys.
    pub signature: u64,
    /// Whether the event is more than facts and harmless noise.
    pub is_problem: bool,
}

/// A part of an event's text that its identity depends on.
pub(super) struct IdentifyingText<'a> {
    pub position: LinePosition,
    pub bytes: &'a [u8],
    /// If true, every byte counts. Otherwise only the [`stable_words`] do.
    pub is_key: bool,
}

impl Identity {
    pub fn new(event: &Event, library: &Library) -> Self {
        let keys = identifying_texts(event, library).filter(|text| text.is_key);
        Self::without_keys(event, library).with_keys(keys.map(|text| text.bytes))
    }

    /// The identity before the keys are added to its signature. It is the same for all records that fit a
    /// shape.
    pub fn without_keys(event: &Event, library: &Library) -> Self {
        let mut hasher = FixedState::default().build_hasher();
        let matched = || event.matches.iter().map(|found| found.pattern);
        let last = |is: fn(&Pattern) -> bool| matched().rfind(|&index| is(&library.patterns[index]));
        let fault =
            last(|pattern| pattern.role == Role::Cause).or(last(|pattern| pattern.role == Role::Symptom));
        let effect = last(|pattern| pattern.outcome.is_some() || pattern.role == Role::Outcome)
            .or(last(|pattern| pattern.mark.is_some()));
        (fault, effect.or(matched().next()), event.level, event.thread, event.exceptions.is_empty())
            .hash(&mut hasher);
        let family = hasher.finish();
        matched().for_each(|pattern| pattern.hash(&mut hasher));
        // The names count, because two different settings with the same value are not a repetition.
        event.matches.iter().flat_map(RegexMatch::captures).for_each(|(name, _)| name.hash(&mut hasher));
        let messages = identifying_texts(event, library).filter(|text| !text.is_key);
        messages.flat_map(|text| stable_words(text.bytes)).for_each(|word| word.hash(&mut hasher));

        let mut roles = event.matches.iter().map(|found| library.patterns[found.pattern].role);
        let is_problem = event.matches.is_empty()
            || !event.exceptions.is_empty()
            || roles.any(|role| !matches!(role, Role::Fact | Role::Harmless));
        Self { family, kind: hasher.finish(), signature: hasher.finish(), is_problem }
    }

    pub fn with_keys<'a>(self, keys: impl Iterator<Item = &'a [u8]>) -> Self {
        let signature = keys.fold(self.signature, |hash, key| FixedState::default().hash_one((hash, key)));
        Self { signature, ..self }
    }
}

/// The texts that identify an event: its captures and its exceptions or, if it has no match and no exception,
/// its headline. Captures that only measure something are left out.
pub(super) fn identifying_texts<'a>(
    event: &'a Event,
    library: &'a Library,
) -> impl Iterator<Item = IdentifyingText<'a>> {
    let captures = event.matches.iter().flat_map(|found| {
        let pattern = &library.patterns[found.pattern];
        found.captures().filter(|(name, _)| !pattern.measures(name)).map(|(name, range)| {
            let position = found.excerpt.position;
            IdentifyingText {
                position: LinePosition { column: position.column + range.start, ..position },
                bytes: found.excerpt.raw_focus_part(&range),
                is_key: pattern.role == Role::Fact || KEY_CAPTURES.contains(&name),
            }
        })
    });
    let headline = (event.exceptions.is_empty() && event.matches.is_empty()).then_some(&event.headline);
    let statements = event.exceptions.iter().map(|exception| &exception.excerpt).chain(headline);
    let statements = statements.map(|line| IdentifyingText {
        position: line.position,
        bytes: line.raw_statement(),
        is_key: false,
    });
    captures.chain(statements).filter(|text| !text.bytes.is_empty())
}

/// Splits at every ASCII byte that is not a letter or a digit. Two such bytes in a row give an empty word.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
}

/// The words of a message that contain no digit. They stay the same when it is logged again.
pub(crate) fn stable_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit))
}
