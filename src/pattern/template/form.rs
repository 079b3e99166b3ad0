//! Reads the values back out of a text that a template made.

use std::collections::{BTreeMap, BTreeSet};

use regex::Captures;

use super::PLACEHOLDER;
use crate::text::words::is_wide;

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

    pub fn fixed_bytes(&self) -> usize {
        self.start.len() + self.blanks.iter().map(|(_, words)| words.len()).sum::<usize>()
    }

    /// The stretches of words between the placeholders, and the placeholders' defaults.
    pub fn into_fixed_words(self) -> impl Iterator<Item = &'a str> {
        let rest =
            self.blanks.into_iter().flat_map(|(blank, words)| blank.default.into_iter().chain([words]));
        [self.start].into_iter().chain(rest)
    }

    #[cfg(test)]
    pub fn placeholders(&self) -> impl Iterator<Item = &'a str> {
        self.blanks.iter().map(|(blank, _)| blank.name)
    }

    fn names(&self) -> BTreeSet<(&'a str, bool)> {
        self.blanks.iter().map(|(blank, _)| (blank.name, blank.default.is_some())).collect()
    }

    /// The template `other`, filled with the values that make `text` of this one, if any do. Each value
    /// passes through `convert` with its placeholder's name.
    pub fn carry(&self, text: &str, other: &str, convert: &dyn Fn(&str, &str) -> String) -> Option<String> {
        let values = self.values(text)?;
        let other = Some(Form::of(other)).filter(|other| other.names() == self.names())?;
        let mut filled = other.start.to_owned();
        for (blank, words) in &other.blanks {
            match values[blank.name] {
                Some(value) => append(&mut filled, &convert(blank.name, value)),
                None => append(&mut filled, blank.default?),
            }
            append(&mut filled, words);
        }
        Some(filled)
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

/// A template sets off its values with spaces, which don't belong between two Chinese characters.
fn append(text: &mut String, more: &str) {
    let (before, after) = (text.trim_end_matches(' '), more.trim_start_matches(' '));
    if before.ends_with(is_wide) && after.starts_with(is_wide) {
        text.replace_range(before.len().., after);
    } else {
        text.push_str(more);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carried(template: &str, text: &str, other: &str) -> Option<String> {
        Form::of(template).carry(text, other, &|_, value| value.into())
    }

    #[test]
    fn values_go_to_their_places() {
        let (english, chinese) = ("Add {jar|the jar} to {path}.", "在 {path} 加入 {jar|该 jar}。");
        assert_eq!(carried(english, "Add {a} b to c to d..", chinese).unwrap(), "在 c to d. 加入 {a} b。");
        assert_eq!(carried(english, "Add the jar to lib.", chinese).unwrap(), "在 lib 加入该 jar。");
        assert_eq!(carried(english, "Add a to b", chinese), None);
    }

    #[test]
    fn no_value_is_lost() {
        assert_eq!(carried("{a} is {a}", "x is y", "{a}"), None);
        assert_eq!(carried("{a} is {b}", "x is y", "{a}"), None);
        assert_eq!(carried("fixed", "fixed and more", "other"), None);
    }
}
