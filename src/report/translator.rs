//! Words the verdicts' titles and fixes in the language that the user asked for.
//!
//! That needs the message behind each text, which older lines don't have. Such a text stays as it was stored,
//! and the report says so in a warning.

use std::cell::Cell;

use crate::message::{Language, Text, message};
use crate::pattern::{self, BUILT_IN_PATTERNS, Pattern};

pub(super) struct Translator<'p> {
    /// With `None`, every text stays in the language in which it was stored.
    requested: Option<Language>,
    /// The patterns whose templates the messages name. With `None`, they are the built-in ones.
    patterns: Option<&'p [Pattern]>,
    has_failed: Cell<bool>,
}

/// How the line that a text comes from was stored.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct StoredAs {
    pub language: Language,
    /// If the line has messages, a text without one is a log's own words, which need no translation.
    pub has_messages: bool,
}

impl<'p> Translator<'p> {
    pub fn new(requested: Option<Language>, patterns: Option<&'p [Pattern]>) -> Self {
        Self { requested, patterns, has_failed: false.into() }
    }

    /// The language of the words that the report adds.
    pub fn language(&self) -> Language {
        self.requested.unwrap_or_default()
    }

    pub fn translate(&self, text: &mut Text, stored_as: StoredAs) {
        let Some(language) = self.requested else { return };
        let is_done = match text.message() {
            Some(_) => self.reword(text, language),
            None => stored_as.has_messages,
        };
        if !is_done && stored_as.language != language {
            self.has_failed.set(true);
        }
    }

    /// Words a text from its message. Returns false, and changes nothing, if that is not possible.
    pub fn reword(&self, text: &mut Text, language: Language) -> bool {
        text.reword(language, &|id, language| {
            pattern::template_of_message(self.patterns.unwrap_or_else(|| &BUILT_IN_PATTERNS), id, language)
        })
    }

    /// Says that some texts could not be translated, if that is so.
    pub fn warning(&self) -> Option<Text> {
        self.has_failed.get().then(|| message!(report_warning_untranslated))
    }
}
