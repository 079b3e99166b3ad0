//! A general title for findings of a built-in pattern.
//!
//! Its template is the pattern's entry in `data/group-titles.toml`, or else the pattern's title. It is filled
//! with the arguments that the messages of all the findings' titles have in common.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use crate::message::{Argument, Language, Message, Text};
use crate::pattern::BUILT_IN_PATTERNS;
use crate::pattern::template_of_message;

/// A message that names an entry of `data/group-titles.toml` has this id, followed by the pattern's.
const ID_PREFIX: &str = "general:";

/// By the pattern's id.
static GENERAL_TITLES: LazyLock<HashMap<String, HashMap<Language, String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/group-titles.toml")).expect("a valid table"));

/// The template of a message that names an entry of `data/group-titles.toml`.
pub(in crate::report) fn general_template(id: &str, language: Language) -> Option<&'static str> {
    let titles = GENERAL_TITLES.get(id.strip_prefix(ID_PREFIX)?)?;
    titles.get(&language).or_else(|| titles.get(&Language::default())).map(String::as_str)
}

/// The template of a general title, or of a built-in pattern's text.
fn built_in_template(id: &str, language: Language) -> Option<&'static str> {
    general_template(id, language).or_else(|| template_of_message(&BUILT_IN_PATTERNS, id, language))
}

pub(super) struct ByTemplate {
    pattern: String,
    /// The message of the pattern's title, with the arguments that all titles so far have. It is `None` for
    /// the findings that no pattern made, whose general titles have no placeholders.
    shared: Option<Message>,
}

impl ByTemplate {
    /// Starts from the first of the `titles` that a built-in pattern made.
    ///
    /// Returns `None` if there is no such title. Then the lines were stored without messages, or a user's
    /// pattern made them. That may have the id of a built-in one, so the id alone proves nothing.
    pub fn new(pattern: &str, titles: &[&Text]) -> Option<Self> {
        let is_built_in = |message: &&Message| {
            template_of_message(&BUILT_IN_PATTERNS, &message.id, Language::default()).is_some()
        };
        let shared = match pattern.starts_with("unknown.") {
            true => None,
            false => Some(titles.iter().filter_map(|title| title.message()).find(is_built_in)?.clone()),
        };
        Some(Self { pattern: pattern.into(), shared })
    }

    pub fn add(&mut self, title: &Text) {
        let Some(shared) = &mut self.shared else { return };
        match title.message().filter(|message| message.id == shared.id) {
            Some(message) => {
                shared.arguments.retain(|name, value| message.arguments.get(name) == Some(value))
            }
            // The title is in the words of another release, or of the log. It can only be searched for each value.
            None => {
                let padded = format!(" {title} ");
                shared.arguments.retain(|_, value| {
                    default_words(value).is_some_and(|value| padded.contains(&format!(" {value} ")))
                });
            }
        }
    }

    /// Returns `None` if the titles differ in an argument that the template can't do without.
    pub fn title(self, language: Language) -> Option<Text> {
        let id = match GENERAL_TITLES.contains_key(&self.pattern) {
            true => format!("{ID_PREFIX}{}", self.pattern).into(),
            false => self.shared.as_ref()?.id.clone(),
        };
        let arguments = self.shared.map_or_else(BTreeMap::new, |shared| shared.arguments);
        let mut title = Text::default();
        title.set_message(Some(Message { id, arguments }));
        title.reword(language, &built_in_template).then_some(title)
    }
}

/// An argument as it reads in the default language.
fn default_words(argument: &Argument) -> Option<String> {
    match argument {
        Argument::Text(text) => text.message()?.word(Language::default(), &built_in_template),
        _ => Some(argument.words().into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose::IDENTITY;
    use crate::message::signature;
    use crate::pattern::{Role, template};

    #[test]
    fn every_pattern_has_a_title_that_needs_only_the_values_of_its_fingerprint() {
        for pattern in
            BUILT_IN_PATTERNS.iter().filter(|pattern| matches!(pattern.role, Role::Cause | Role::Symptom))
        {
            let Some(title) = pattern.title.as_deref() else { continue };
            let title =
                general_template(&format!("{ID_PREFIX}{}", pattern.id), Language::default()).unwrap_or(title);
            let filled = template::fill(title, &|name| IDENTITY.contains(&name).then(|| "value".into()));
            assert!(filled.is_some(), "data/group-titles.toml needs an entry for {}", pattern.id);
        }
    }

    #[test]
    fn every_entry_has_a_pattern_whose_title_has_its_placeholders() {
        for (id, titles) in GENERAL_TITLES.iter() {
            let pattern = BUILT_IN_PATTERNS.iter().find(|pattern| pattern.id == *id);
            assert!(pattern.is_some() || id.starts_with("unknown."), "there is no pattern {id}");
            let available =
                signature(pattern.and_then(|pattern| pattern.title.as_deref()).unwrap_or_default());
            for (name, _) in signature(&titles[&Language::default()]) {
                assert!(available.iter().any(|(available, _)| *available == name), "{id} has no {name}");
            }
        }
    }

    #[test]
    fn every_entry_is_translated_with_the_same_placeholders() {
        for (id, titles) in GENERAL_TITLES.iter() {
            for language in
                Language::all().filter(|language| language.is_complete() || titles.contains_key(language))
            {
                let placeholders = titles.get(&language).map(|title| signature(title));
                assert_eq!(
                    placeholders,
                    Some(signature(&titles[&Language::default()])),
                    "{id} in {language:?}"
                );
            }
        }
    }
}
