//! Describes an exception that no pattern knows, from its class and its frames.

use super::structure;
use crate::Library;
use crate::diagnose::collect::ProcessEvent;
use crate::parse::{ChainedException, Excerpt};
use crate::pattern::{Pattern, Role, Weight};
use crate::text::words::shortened;
use crate::verdict::Category;

/// A hint that fits, with the text that it fits.
pub(super) struct Hint<'a> {
    pub pattern: &'a Pattern,
    text: String,
}

impl Hint<'_> {
    /// Whether it rests on a code or a class that leaves no doubt.
    pub fn is_sure(&self) -> bool {
        self.pattern.weight == Weight::High
    }

    /// A capture, or a value that the hint implies.
    pub fn value_named(&self, name: &str) -> Option<String> {
        let regex = &self.pattern.regex;
        let mut groups = regex.names().iter().filter(|(_, group_name)| **group_name == *name);
        let captured =
            groups.find_map(|(group, _)| regex.regex().captures(self.text.as_bytes())?.get(*group));
        let captured = captured.map(|found| String::from_utf8_lossy(found.as_bytes()).into_owned());
        captured.or_else(|| self.pattern.facts.get(name).cloned())
    }
}

/// The first hint that is `wanted` and fits the text.
fn first<'a>(library: &'a Library, text: String, wanted: impl Fn(&Pattern) -> bool) -> Option<Hint<'a>> {
    let mut hints = library.patterns.iter().filter(|hint| hint.role == Role::Hint && wanted(hint));
    hints.find(|hint| hint.fits(&text)).map(|pattern| Hint { pattern, text })
}

/// The first of the hints for classes and frames that fits, or of the `vague` ones for words.
fn guessed<'a>(library: &'a Library, text: &str, vague: bool) -> Option<Hint<'a>> {
    // The words in a path say nothing about the fault.
    let words = text.split(' ').map(|word| word.find('/').filter(|_| vague).map_or(word, |at| &word[..=at]));
    let weight = if vague { Weight::Low } else { Weight::Normal };
    first(library, words.collect::<Vec<_>>().join(" "), |hint| hint.weight == weight && !hint.own_code)
}

/// The hint that a message's codes or its exception's class leave no doubt about.
pub(super) fn sure<'a>(library: &'a Library, message: &str, class: Option<&str>) -> Option<Hint<'a>> {
    let sqlstate = structure::sqlstate(message).map(|state| format!("SQLSTATE {state}"));
    let classes = class.into_iter().flat_map(structure::lineage).map(|class| format!("extends {class}"));
    let mut non_containers = [message.to_owned()].into_iter().chain(sqlstate).chain(classes);
    non_containers.find_map(|text| first(library, text, |hint| hint.weight == Weight::High && !hint.own_code))
}

/// For a message without an exception. As with what the job's own code throws, mere words in its `own`
/// messages say little, and no program's words about tables and fields mean that a query is wrong.
pub(super) fn hint_for_words<'a>(library: &'a Library, message: &str, is_jobs_own: bool) -> Option<Hint<'a>> {
    let by_words = || {
        guessed(library, message, true)
            .filter(|hint| !is_jobs_own && hint.pattern.category != Some(Category::Query))
    };
    sure(library, message, None).or_else(|| guessed(library, message, false)).or_else(by_words)
}

/// Tries, in order: its codes and its class; its message; who threw it; its words; what wrapped it.
pub(super) fn hint_for_exception<'a>(
    library: &'a Library,
    event: &ProcessEvent,
    exception: &ChainedException,
) -> Option<Hint<'a>> {
    let hint = |excerpt: &Excerpt, vague: bool| guessed(library, &excerpt.statement(), vague);
    let sure_of =
        |exception: &ChainedException| sure(library, &exception.message(), Some(&exception.excerpt.focus()));
    let chain = || event.occurrence.exceptions.iter().rev();
    // A wrapper's words are the same whatever it wraps.
    let is_telling = |outer: &&ChainedException| {
        event.matches.iter().all(|matched| !matched.found.excerpt.reaches(&outer.excerpt))
    };
    let by_itself = sure_of(exception).or_else(|| hint(&exception.excerpt, false));
    if exception.is_thrown_by_job() {
        return by_itself.or_else(|| first(library, exception.message(), |hint| hint.own_code));
    }
    by_itself
        .or_else(|| hint(exception.origin.as_ref()?, false))
        .or_else(|| {
            [&exception.excerpt]
                .into_iter()
                .chain(exception.second_line.as_deref())
                .find_map(|line| hint(line, true))
        })
        .or_else(|| {
            chain().find_map(|outer| {
                outer.origin.iter().chain([&outer.excerpt]).find_map(|line| hint(line, false))
            })
        })
        .or_else(|| chain().filter(is_telling).find_map(|outer| hint(&outer.excerpt, true)))
}

/// `Pricing.java:58` or `mapper.py:9`.
pub(super) fn location(frame: &Excerpt) -> String {
    let text = frame.statement();
    if let Some((file, rest)) = text.strip_prefix("File \"").and_then(|text| text.split_once("\", line ")) {
        let (file, line) = (file.rsplit('/').next().unwrap_or(file), rest.split(',').next().unwrap_or(rest));
        return format!("{file}:{line}");
    }
    let (call, rest) = text.split_once('(').unwrap_or((&text, ""));
    let source = rest.split(')').next().filter(|source| source.contains(':'));
    source.unwrap_or(call.trim_start_matches("at ")).to_owned()
}

/// `PricingException: no tariff`: the statement without the class's package, kept short.
pub(super) fn headline(exception: &ChainedException) -> String {
    let (class, statement) = (exception.excerpt.focus(), exception.excerpt.statement());
    let second_line =
        exception.second_line.as_ref().map(|line| format!(" {}", line.statement())).unwrap_or_default();
    shortened(
        &[statement.get(class.rfind('.').map_or(0, |dot| dot + 1)..).unwrap_or(&statement), &second_line]
            .concat(),
    )
}
