//! Puts a message into words.

use std::borrow::Cow;

use super::argument::{Argument, Message, Text};
use super::language::Language;
use super::placeholder;
use crate::text::words::is_wide;

/// The longest text that is worded, in bytes. Messages hold messages, so a small stored file could
/// otherwise ask for a text of any length.
const MAX_BYTES: usize = 1 << 20;

/// Gives the template of a message that is not in the catalog, which is one of a pattern, by its id.
pub(crate) type PatternTemplates<'f, 't> = &'f dyn Fn(&str, Language) -> Option<&'t str>;

/// The template with each placeholder's words or else its default. `None` if a placeholder has neither.
pub(crate) fn fill<'v>(
    template: &str,
    mut words_for: impl FnMut(&str) -> Option<Cow<'v, str>>,
) -> Option<String> {
    // Chinese sets off a placeholder with spaces, which don't belong between two Chinese characters.
    let drops_spaces = template.contains(is_wide);
    let mut text = String::with_capacity(template.len());
    let mut append = |more: &str| {
        let (before, after) = (text.trim_end_matches(' '), more.trim_start_matches(' '));
        match drops_spaces && before.ends_with(is_wide) && after.starts_with(is_wide) {
            true => text.replace_range(before.len().., after),
            false => text.push_str(more),
        }
        (text.len() <= MAX_BYTES).then_some(())
    };
    for (words, placeholder) in placeholder::split(template) {
        append(words)?;
        if let Some(placeholder) = placeholder {
            append(words_for(placeholder.name).as_deref().or(placeholder.default)?)?;
        }
    }
    Some(text)
}

impl Message {
    fn template_in_catalog(&self, language: Language) -> Option<&'static str> {
        let count = match self.arguments.get("count") {
            Some(Argument::Count(count)) => Some(*count),
            _ => None,
        };
        language.template(&self.id, count)
    }

    /// `None` if it or a message within it has no template, or lacks an argument. That happens only to a
    /// stored message: one of another release, or of a user's pattern that is not loaded.
    pub fn word(&self, language: Language, patterns: PatternTemplates) -> Option<String> {
        let template = self.template_in_catalog(language).or_else(|| patterns(&self.id, language))?;
        let mut words = Vec::new();
        for (name, argument) in &self.arguments {
            words.push(match argument {
                Argument::Text(inner) => (name, inner.message()?.word(language, patterns)?.into()),
                _ => (name, argument.words()),
            });
        }
        fill(template, |wanted| Some(words.iter().find(|(name, _)| *name == wanted)?.1.as_ref().into()))
    }
}

impl Text {
    /// The message in English. `None` if a placeholder of the template has neither an argument nor a default.
    pub(crate) fn from_template(mut message: Message, english: &str) -> Option<Self> {
        let words = fill(english, |name| Some(message.arguments.get(name)?.words()))?;
        // Only the outermost text keeps words, so that masking an argument leaves no copy of it behind.
        for argument in message.arguments.values_mut() {
            if let Argument::Text(inner) = argument {
                inner.words = String::new();
            }
        }
        Some(Self { words, message: Some(message.into()) })
    }

    /// Words it again from its message. Gives false, and changes nothing, if it has none that can be worded.
    pub(crate) fn reword(&mut self, language: Language, patterns: PatternTemplates) -> bool {
        let words = self.message().and_then(|message| message.word(language, patterns));
        words.map(|words| self.words = words).is_some()
    }

    /// For the `message!` macro, which has checked the id and the arguments' names.
    pub(crate) fn from_catalog(id: &'static str, arguments: Vec<(&'static str, Argument)>) -> Self {
        let arguments = arguments.into_iter().map(|(name, argument)| (name.into(), argument)).collect();
        let message = Message { id: id.into(), arguments };
        let english = message.template_in_catalog(Language::English).expect("the id is in the catalog");
        // Only an argument of more than `MAX_BYTES` makes this fail.
        Self::from_template(message, english).unwrap_or_else(|| english.into())
    }
}

impl Language {
    /// The words for a text of the catalog, such as a heading.
    #[doc(hidden)]
    pub fn say(self, text: Text) -> String {
        let message = text.message().filter(|_| self != Self::English);
        message.and_then(|message| message.word(self, &|_, _| None)).unwrap_or(text.words)
    }
}
