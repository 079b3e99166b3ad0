//! Tells yarndiag's own words in a sentence from what a log put between them.
//!
//! A built-in template is safe, so only a message's arguments are judged, each by its type. How a template is worded
//! therefore changes nothing about what is kept. Any other sentence is judged as log text: one of a user's own
//! pattern, which may name their company, and one that was stored without its message.

use crate::message::{Argument, Language, Text};
use crate::pattern::{self, BUILT_IN_PATTERNS};
use crate::privacy::stock;
use crate::verdict::fields::Field;

/// Whether it is the id of a built-in pattern. That of a user's own may name their company.
pub(super) fn is_built_in_pattern(id: &str) -> bool {
    let is_fallback = id.strip_prefix("unknown.").is_some_and(|rest| rest.split('-').all(stock::is_word));
    is_fallback || BUILT_IN_PATTERNS.iter().any(|pattern| pattern.id == id)
}

/// Calls `visit` with each part of the sentence that may hold a name, and words it again from what `visit` leaves.
pub(super) fn visit_foreign_parts(
    text: &mut Text,
    language: Language,
    visit: &mut dyn FnMut(Field, &mut String),
) {
    let templates = |id: &str, language| pattern::template_of_message(&BUILT_IN_PATTERNS, id, language);
    if !text.reword(language, &templates) {
        text.take_message();
        return visit(Field::Prose, text.words_mut());
    }
    text.each_argument(&mut |argument| match argument {
        Argument::Host(words) => visit(Field::Host, words),
        Argument::User(words) => visit(Field::User, words),
        Argument::Job(words) => visit(Field::JobName, words),
        Argument::Queue(words) => visit(Field::Queue, words),
        Argument::Name(words) => visit(Field::DataName, words),
        Argument::Path(words) => visit(Field::Path, words),
        Argument::Input(words) => visit(Field::Input, words),
        Argument::Quote(words) => visit(Field::Prose, words),
        Argument::Count(_) | Argument::Size(_) | Argument::Code(_) | Argument::Text(_) => {}
    });
    if !text.reword(language, &templates) {
        // The stand-ins have made it too long to be worded, and its old words must not stay.
        *text = Text::default();
    }
}
