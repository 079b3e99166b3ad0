//! The languages and their catalogs, which the build script reads from `data/messages/`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::placeholder;

/// What a language's `language.toml` says.
struct About {
    language: Language,
    code: &'static str,
    aliases: &'static [&'static str],
    is_complete: bool,
}

macro_rules! languages {
    ([$($variants:tt)*] [$($about:tt)*]) => {
        /// A language that verdicts are given in.
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
        )]
        #[non_exhaustive]
        pub enum Language { $($variants)* }

        /// In the order of the enum.
        const ABOUT: &[About] = &[$($about)*];
    };
}
include!(concat!(env!("OUT_DIR"), "/language.rs"));

/// Each template's id, its language's number and its text, sorted.
static CATALOG: &[(&str, usize, &str)] = &include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

impl Language {
    /// Every language, English first.
    pub fn all() -> impl Iterator<Item = Self> {
        ABOUT.iter().map(|about| about.language)
    }

    /// What JSON, `--lang` and pattern files call it, such as `zh`.
    pub fn code(self) -> &'static str {
        ABOUT[self as usize].code
    }

    /// What else `--lang` takes for it, such as `zh-CN`.
    #[doc(hidden)]
    pub fn aliases(self) -> &'static [&'static str] {
        ABOUT[self as usize].aliases
    }

    /// Whether every message and every built-in pattern must have a text in it.
    pub(crate) fn is_complete(self) -> bool {
        ABOUT[self as usize].is_complete
    }

    /// The template of a message in the catalog, in English if this language lacks it. A message may have a
    /// form of its own for a `count`, as English has for one.
    pub(super) fn template(self, id: &str, count: Option<u64>) -> Option<&'static str> {
        let find = |key: &str, language: Self| {
            let found = CATALOG.binary_search_by_key(&(key, language as usize), |row| (row.0, row.1));
            found.ok().map(|index| CATALOG[index].2)
        };
        [self, Self::English].into_iter().find_map(|language| {
            count.and_then(|count| find(&format!("{id}#{count}"), language)).or_else(|| find(id, language))
        })
    }
}

/// The names of a template's placeholders, each with whether it has a default. A translation has the same.
pub(crate) fn signature(template: &str) -> std::collections::BTreeSet<(&str, bool)> {
    let placeholders = placeholder::split(template).filter_map(|(_, placeholder)| placeholder);
    placeholders.map(|placeholder| (placeholder.name, placeholder.default.is_some())).collect()
}
