//! Tells yarndiag's own words, in a title or a fix, from the values that a log put between them.
//!
//! A word is ours if a built-in template has it between the same two neighbours. So a word of some advice
//! doesn't let the same word through where it is a name.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::{Kind, Span};
use crate::language;
use crate::pattern::template::Form;
use crate::pattern::{Pattern, built_in_patterns};
use crate::privacy::stock;
use crate::text::words::is_wide;

/// Stands for the neighbour of a word that is next to a placeholder, or at the end of its template.
const ANY: &str = "";

static BUILT_IN: LazyLock<Vec<Pattern>> = LazyLock::new(built_in_patterns);

/// The hash of each word with its neighbours.
static PHRASES: LazyLock<HashSet<u64>> = LazyLock::new(|| {
    let mut templates =
        vec![include_str!("../../../data/artifacts.toml"), include_str!("../../../data/group-titles.toml")];
    language::templates().for_each(|template| templates.push(template));
    for pattern in BUILT_IN.iter() {
        templates.extend(
            pattern.templates().flat_map(|text| text.translations.into_values().chain([text.english])),
        );
        let settings = pattern.fixes.iter().flat_map(|fix| &fix.settings).chain(&pattern.facts);
        templates.extend(settings.flat_map(|(key, value)| [key.as_str(), value]));
    }
    let stretches = templates.into_iter().flat_map(|template| Form::of(template).into_fixed_words());
    stretches.flat_map(phrases).map(|(_, phrase)| hash(phrase)).collect()
});

/// Whether it is the id of one of our patterns. That of a user's own may name their company.
pub(super) fn is_pattern(id: &str) -> bool {
    let is_fallback = id.strip_prefix("unknown.").is_some_and(|rest| rest.split('-').all(stock::is_word));
    is_fallback || BUILT_IN.iter().any(|pattern| pattern.id == id)
}

/// Each word of ours, as kept.
pub(super) fn find(text: &str) -> Vec<Span> {
    let is_ours = |[before, word, after]: [&str; 3]| {
        // Chinese has words such as "and" alone between two placeholders. In English they are stock words.
        let lone = word.starts_with(is_wide).then_some([ANY, word, ANY]);
        let at_edges = [[ANY, word, after], [before, word, ANY]].into_iter().filter(|own| own[0] != own[2]);
        at_edges.chain(lone).chain([[before, word, after]]).any(|phrase| PHRASES.contains(&hash(phrase)))
    };
    phrases(text).into_iter().filter(|own| is_ours(own.1)).map(|(range, _)| (range, Kind::Kept)).collect()
}

/// Whether this part of the text has no words but those that [`find`] gave.
pub(super) fn cover(own: &[Span], text: &str, part: &Range<usize>) -> bool {
    let letters =
        |range: &Range<usize>| text[range.clone()].chars().filter(|own| own.is_alphanumeric()).count();
    let later = &own[own.partition_point(|(word, _)| word.start < part.start)..];
    let inside = later.iter().take_while(|(word, _)| word.end <= part.end);
    inside.map(|(word, _)| letters(word)).sum::<usize>() == letters(part)
}

fn hash(phrase: [&str; 3]) -> u64 {
    FixedState::default().hash_one(phrase)
}

/// Each word's place, and the word between its neighbours. A Chinese character is a word.
fn phrases(text: &str) -> Vec<(Range<usize>, [&str; 3])> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for (at, character) in text.char_indices() {
        let (end, joins) = (at + character.len_utf8(), character.is_alphanumeric() && !is_wide(character));
        match words.last_mut() {
            Some(word) if is_open && joins => word.end = end,
            _ if character.is_alphanumeric() => words.push(at..end),
            _ => {}
        }
        is_open = joins;
    }
    let word = |nth: usize| words.get(nth).map_or(ANY, |range| &text[range.clone()]);
    let phrase = |nth: usize| (words[nth].clone(), [word(nth.wrapping_sub(1)), word(nth), word(nth + 1)]);
    (0..words.len()).map(phrase).collect()
}
