//! Reads the values back out of a text that a template made.

use std::collections::BTreeMap;

use regex::{Captures, Regex};

static PLACEHOLDER: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
    Regex::new(r"\{(?:([a-z_]+)|=([^{}:|]+))(?::([a-z]+))?(?:\|([^{}]*))?\}").expect("a valid regex")
});

/// A template, as fixed words with blanks between them.
pub(crate) struct Form<'a> {
    start: &'a str,
    /// Each with the words that follow it.
    blanks: Vec<(Blank<'a>, &'a str)>,
}

struct Blank<'a> {
    /// The placeholder without its braces and its default.
    name: &'a str,
    default: Option<&'a str>,
}

impl<'a> Blank<'a> {
    fn of(found: &Captures<'a>) -> Self {
        let whole = found.get_match().as_str();
        let inside = &whole[1..whole.len() - 1];
        let (name, default) = inside.split_once('|').map_or((inside, None), |(name, own)| (name, Some(own)));
        Self { name, default }
    }
}

impl<'a> Form<'a> {
    pub fn of(template: &'a str) -> Self {
        let mut words = PLACEHOLDER.split(template);
        let start = words.next().unwrap_or_default();
        let blanks = PLACEHOLDER.captures_iter(template).map(|found| Blank::of(&found));
        Self { start, blanks: blanks.zip(words).collect() }
    }

    #[cfg(test)]
    pub fn placeholders(&self) -> impl Iterator<Item = &'a str> {
        self.blanks.iter().map(|(blank, _)| blank.name)
    }

    /// The values that make `text` of this template, if any do. `None` stands for a placeholder's default.
    pub fn values<'t>(&self, text: &'t str) -> Option<BTreeMap<&'a str, Option<&'t str>>> {
        let (mut rest, mut values) = (text.strip_prefix(self.start)?, BTreeMap::new());
        for (nth, (blank, words)) in self.blanks.iter().enumerate() {
            let default =
                blank.default.filter(|own| rest.strip_prefix(own).is_some_and(|r| r.starts_with(words)));
            let length = match nth + 1 == self.blanks.len() {
                true => rest.strip_suffix(words)?.len(),
                false => default.map(str::len).or_else(|| rest.find(words))?,
            };
            let value = Some(&rest[..length]).filter(|value| Some(*value) != blank.default);
            if *values.entry(blank.name).or_insert(value) != value {
                return None;
            }
            rest = &rest[length + words.len()..];
        }
        rest.is_empty().then_some(values)
    }
}
