//! Templates beside their translations, by the kind of text that they make.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use crate::pattern::Pattern;
use crate::pattern::template::Form;

/// The texts that no pattern holds.
static CHINESE: LazyLock<BTreeMap<String, BTreeMap<String, String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/zh.toml")).expect("a valid table"));

/// The templates of the texts that no pattern holds, in every language.
pub(crate) fn templates() -> impl Iterator<Item = &'static str> {
    CHINESE.values().flatten().flat_map(|(english, chinese)| [english.as_str(), chinese])
}

pub(super) struct Phrasebook<'a> {
    /// The most telling first, and of equals a user's own.
    kinds: HashMap<&'a str, Vec<(Form<'a>, &'a str)>>,
    /// The findings' titles, which other sentences quote.
    titles: HashMap<String, String>,
}

impl<'a> Phrasebook<'a> {
    pub fn chinese(patterns: &'a [Pattern]) -> Self {
        // A text without a translation stands for itself, lest a vaguer one be taken for it.
        let of_patterns = patterns.iter().flat_map(Pattern::templates);
        let of_patterns = of_patterns
            .map(|text| (text.kind, text.english, text.in_language(crate::message::Language::Chinese)));
        let others = CHINESE.iter().flat_map(|(kind, phrases)| {
            phrases.iter().map(|(english, chinese)| (kind.as_str(), english.as_str(), chinese.as_str()))
        });
        let mut kinds: HashMap<_, Vec<_>> = HashMap::new();
        for (kind, english, chinese) in of_patterns.chain(others) {
            kinds.entry(kind).or_default().push((Form::of(english), chinese));
        }
        kinds.values_mut().for_each(|phrases| phrases.sort_by_key(|(form, _)| Reverse(form.fixed_bytes())));
        Self { kinds, titles: HashMap::new() }
    }

    pub fn settle_titles(&mut self, titles: HashMap<String, String>) {
        self.titles = titles;
    }

    /// Replaces the text, if it has a translation.
    pub fn put(&self, kind: &str, text: &mut String) {
        if let Some(translated) = self.translated(kind, text) {
            *text = translated;
        }
    }

    pub fn translated(&self, kind: &str, text: &str) -> Option<String> {
        self.within(MAX_DEPTH, kind, text)
    }

    /// A value is translated in turn if its placeholder is named after a kind, as `{title}` is.
    fn within(&self, depth: usize, kind: &str, text: &str) -> Option<String> {
        if let Some(title) = self.titles.get(text).filter(|_| kind == "title") {
            return Some(title.clone());
        }
        let depth = depth.checked_sub(1)?;
        let inner = |name: &str, value: &str| self.within(depth, name, value).unwrap_or_else(|| value.into());
        let phrases = self.kinds.get(kind)?.iter();
        phrases.filter_map(|(form, translation)| form.carry(text, translation, &inner)).next()
    }
}

/// Phrases hold phrases, and a log can be written so that they would do so without end.
const MAX_DEPTH: usize = 8;
