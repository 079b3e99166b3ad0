//! A title for several findings of a built-in pattern, from `data/group-titles.toml` or the pattern's own.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use crate::message::Language;
use crate::pattern::built_in_patterns;
use crate::pattern::template::{self, Form};
use crate::text::words::is_wide;

static GROUP_TITLES: LazyLock<HashMap<String, HashMap<Language, String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/group-titles.toml")).expect("a valid table"));

/// The templates of each built-in pattern's title: the English one, and then its translation.
static TEMPLATES: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let patterns = built_in_patterns();
    let titles = patterns.iter().filter_map(|pattern| {
        let title = pattern.templates().find(|text| text.kind == "title")?;
        Some((
            pattern.id.clone(),
            [title.english].into_iter().chain(title.translations.into_values()).map(Into::into).collect(),
        ))
    });
    titles.collect()
});

pub(super) struct ByTemplate {
    group_title: &'static str,
    forms: Vec<Form<'static>>,
    /// The values that all titles so far have, by their placeholders' names.
    shared: BTreeMap<&'static str, String>,
}

impl ByTemplate {
    /// Starts from the values in one of `titles`. `None` if the pattern is not built in, or if none of them
    /// is in its words, as when a user's pattern has taken its id.
    pub fn new(pattern: &str, titles: &[&str]) -> Option<Self> {
        let group_title = group_title(pattern)?;
        let forms: Vec<_> = TEMPLATES.get(pattern).into_iter().flatten().map(|own| Form::of(own)).collect();
        // The findings that the code writes itself have no template.
        let shared = match forms.is_empty() {
            true => BTreeMap::new(),
            false => titles.iter().find_map(|title| values(&forms, title))?,
        };
        Some(Self { group_title, forms, shared })
    }

    pub fn add(&mut self, title: &str) {
        match values(&self.forms, title) {
            Some(values) => self.shared.retain(|name, value| values.get(name) == Some(value)),
            // It is in the words of another release, or of the log.
            None => self.shared.retain(|_, value| format!(" {title} ").contains(&format!(" {value} "))),
        }
    }

    /// `None` if the titles differ in a value that the template can't do without.
    pub fn title(self) -> Option<String> {
        template::fill(self.group_title, &|name| self.shared.get(name).cloned())
    }
}

fn group_title(pattern: &str) -> Option<&'static str> {
    GROUP_TITLES
        .get(pattern)
        .map(|titles| &titles[&Language::default()])
        .or_else(|| TEMPLATES.get(pattern)?.first())
        .map(String::as_str)
}

/// The values in a title that one of the forms made. Translated ones don't fit into an English sentence.
fn values(forms: &[Form<'static>], title: &str) -> Option<BTreeMap<&'static str, String>> {
    let (is_english, values) =
        forms.iter().enumerate().find_map(|(nth, form)| Some((nth == 0, form.values(title)?)))?;
    let values = values.into_iter().filter_map(|(placeholder, value)| {
        let name = placeholder.split(':').next()?;
        Some((name, value.filter(|value| is_english || !value.contains(is_wide))?.to_owned()))
    });
    Some(values.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose::IDENTITY;
    use crate::pattern::Role;

    #[test]
    fn every_pattern_has_a_title_that_needs_only_the_values_of_its_fingerprint() {
        let patterns = built_in_patterns();
        let faults = patterns.iter().filter(|pattern| matches!(pattern.role, Role::Cause | Role::Symptom));
        for pattern in faults.filter(|pattern| pattern.title.is_some()) {
            let title = group_title(&pattern.id).unwrap();
            let filled = template::fill(title, &|name| IDENTITY.contains(&name).then(|| "value".into()));
            assert!(filled.is_some(), "data/group-titles.toml needs an entry for {}", pattern.id);
        }
    }

    #[test]
    fn every_entry_has_a_pattern_whose_title_has_its_placeholders() {
        for (id, title) in GROUP_TITLES.iter().filter(|(id, _)| !id.starts_with("unknown.")) {
            let own = TEMPLATES.get(id).unwrap_or_else(|| panic!("there is no pattern {id}"));
            for name in title.values().flat_map(|title| Form::of(title).placeholders().collect::<Vec<_>>()) {
                assert!(Form::of(&own[0]).placeholders().any(|own| own == name), "{id} has no {name}");
            }
        }
    }
}
