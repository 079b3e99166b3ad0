//! Stock words: those of the engines' own messages and configuration keys. They say nothing about whose
//! job it is, and are no secret.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::text::words::parts_of_name;

static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("../../data/stock-words.txt").lines().skip(1);
    lines.flat_map(str::split_ascii_whitespace).collect()
});

/// An ending, and what stands in its place in the listed word.
const ENDINGS: [(&str, &str); 9] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("able", ""),
];
/// Too many names are a shorter word with an ending.
const MIN_STEM: usize = 5;

/// In any case.
pub(super) fn is_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let has_stem = |(ending, own): &(&str, &str)| {
        let stem = word.strip_suffix(ending).map(|stem| [stem, own].concat());
        stem.is_some_and(|stem| stem.len() >= MIN_STEM && WORDS.contains(&*stem))
    };
    WORDS.contains(&*word) || ENDINGS.iter().any(has_stem)
}

/// Whether this part of a name is a stock word or a number.
pub(super) fn is_word_or_number(part: &str) -> bool {
    is_number(part) || is_word(part)
}

fn is_number(part: &str) -> bool {
    part.starts_with(|own: char| own.is_ascii_digit())
}

/// Whether it is a stock word, or several that capitals set apart, as in `TaskManager` and `Log4jLogger`.
pub(super) fn is_compound(name: &str) -> bool {
    let (numbers, words): (Vec<_>, Vec<_>) = parts_of_name(name).partition(|part| is_number(part));
    // One word with a number is how hosts and accounts are named, and random text falls into short parts.
    let is_plain = words.iter().filter(|word| word.len() > 2).count() > numbers.len()
        && numbers.iter().all(|number| number.len() <= 3);
    is_word(name)
        || (name.is_ascii() && is_plain && words.iter().all(|word| word.len() == 1 || is_word(word)))
}
