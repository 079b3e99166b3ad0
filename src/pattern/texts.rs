//! A pattern's texts for people. Each is the template of a message, with its translations.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Pattern;
use super::template::{self, Arguments};
use crate::message::{Language, Message, Text, placeholder, short_hash, signature};

/// The texts of one table of a pattern file in other languages. A file has each under its language's code.
pub(super) type Translations<T> = BTreeMap<Language, T>;

/// A pattern's title and explanation in another language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PatternTranslation {
    title: Option<String>,
    explanation: Option<String>,
}

/// A fix in another language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FixTranslation {
    text: Option<String>,
    risk: Option<String>,
}

/// A detail in another language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DetailTranslation {
    text: String,
}

/// One text of a pattern.
pub(crate) struct Template<'a> {
    /// `title`, `explanation`, `fix`, `risk` or `detail`.
    pub kind: &'static str,
    pub english: &'a str,
    pub translations: BTreeMap<Language, &'a str>,
}

impl<'a> Template<'a> {
    fn new<T>(
        kind: &'static str,
        english: Option<&'a String>,
        translations: &'a Translations<T>,
        field: fn(&T) -> Option<&String>,
    ) -> Option<Self> {
        let translated = |(language, texts): (&Language, &'a T)| Some((*language, field(texts)?.as_str()));
        Some(Self {
            kind,
            english: english?,
            translations: translations.iter().filter_map(translated).collect(),
        })
    }

    /// The translation, or the English if there is none that has the same placeholders.
    pub fn in_language(&self, language: Language) -> &'a str {
        let fits = |translation: &&str| signature(translation) == signature(self.english);
        self.translations.get(&language).copied().filter(fits).unwrap_or(self.english)
    }
}

/// The template of a message that [`Pattern::text`] made.
pub(crate) fn template_of_message<'p>(
    patterns: &'p [Pattern],
    id: &str,
    language: Language,
) -> Option<&'p str> {
    let (pattern_id, hash) = id.rsplit_once('/')?;
    let mut templates = patterns.iter().find(|pattern| pattern.id == pattern_id)?.templates();
    Some(templates.find(|template| short_hash(template.english) == hash)?.in_language(language))
}

impl Pattern {
    /// Fills one of this pattern's templates. `None` if a placeholder has neither a value nor a default.
    ///
    /// The message's id holds a hash of the English, and not the template's position. So once the fixes are reordered
    /// or rewritten, a stored message finds no template instead of the wrong one.
    pub(crate) fn text(&self, english: &str, argument_for: Arguments) -> Option<Text> {
        let mut arguments = BTreeMap::new();
        for placeholder in placeholder::split(english).filter_map(|(_, placeholder)| placeholder) {
            match template::evaluate(placeholder.name, argument_for) {
                Some(argument) => _ = arguments.insert(placeholder.name.to_owned().into(), argument),
                None => _ = placeholder.default?,
            }
        }
        let id = format!("{}/{}", self.id, short_hash(english));
        Text::from_template(Message { id: id.into(), arguments }, english)
    }

    pub(crate) fn templates(&self) -> impl Iterator<Item = Template<'_>> {
        let described = [
            Template::new("title", self.title.as_ref(), &self.translations, |texts| texts.title.as_ref()),
            Template::new("explanation", self.explanation.as_ref(), &self.translations, |texts| {
                texts.explanation.as_ref()
            }),
        ];
        let fixes = self.fixes.iter().flat_map(|fix| {
            [
                Template::new("fix", Some(&fix.text), &fix.translations, |texts| texts.text.as_ref()),
                Template::new("risk", fix.risk.as_ref(), &fix.translations, |texts| texts.risk.as_ref()),
            ]
        });
        let details = self.details.iter().map(|detail| {
            Template::new("detail", Some(&detail.text), &detail.translations, |texts| Some(&texts.text))
        });
        described.into_iter().chain(fixes).chain(details).flatten()
    }
}
