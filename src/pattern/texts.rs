//! A pattern's texts for people, each with its translation.

use serde::Deserialize;

use super::Pattern;

/// A pattern's title and explanation in another language.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    title: Option<String>,
    explanation: Option<String>,
}

/// A fix's or a detail's text in another language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sentence {
    text: String,
}

pub(crate) struct Text<'a> {
    /// `title`, `explanation`, `fix` or `detail`.
    pub kind: &'static str,
    pub english: &'a str,
    pub zh: Option<&'a str>,
}

impl Pattern {
    pub(crate) fn texts<'a>(&'a self) -> impl Iterator<Item = Text<'a>> {
        let described = [
            ("title", &self.title, &self.zh.title),
            ("explanation", &self.explanation, &self.zh.explanation),
        ];
        let described = described.into_iter().filter_map(|(kind, english, zh)| {
            Some(Text { kind, english: english.as_ref()?, zh: zh.as_deref() })
        });
        let sentence = |kind, english: &'a str, zh: &'a Option<Sentence>| Text {
            kind,
            english,
            zh: zh.as_ref().map(|zh| zh.text.as_str()),
        };
        let fixes = self.fixes.iter().map(move |fix| sentence("fix", &fix.text, &fix.zh));
        let details = self.details.iter().map(move |detail| sentence("detail", &detail.text, &detail.zh));
        described.chain(fixes).chain(details)
    }
}
