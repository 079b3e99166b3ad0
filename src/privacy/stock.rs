//! Recognises *stock words*, which are the words of the engines' own messages and configuration keys. They
//! don't reveal whose job it is, and they are not secrets.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::text::words::parts_of_name;

static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("../../data/stock-words.txt").lines().skip(1);
    lines.flat_map(str::split_ascii_whitespace).collect()
});

/// Each entry is an ending, and what the listed form of a word has in its place.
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
/// The shortest word that is also recognised with an ending. Too many names are a shorter word plus an
/// ending.
const MIN_STEM: usize = 5;

/// Whether this is a stock word, ignoring case and common endings.
pub(super) fn is_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let has_stem = |(ending, replacement): &(&str, &str)| {
        let stem = word.strip_suffix(ending).map(|stem| [stem, replacement].concat());
        stem.is_some_and(|stem| stem.len() >= MIN_STEM && WORDS.contains(&*stem))
    };
    WORDS.contains(&*word) || ENDINGS.iter().any(has_stem)
}

/// Whether this part of a name is a stock word or a number.
pub(super) fn is_word_or_number(part: &str) -> bool {
    is_number(part) || is_word(part)
}

fn is_number(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether the name is a stock word, or is made of several in camel case, like `TaskManager` and
/// `Log4jLogger`.
pub(super) fn is_compound(name: &str) -> bool {
    let (numbers, words): (Vec<_>, Vec<_>) = parts_of_name(name).partition(|part| is_number(part));
    // Hosts and accounts are often named with one word and a number, and random text splits into short parts.
    // Neither counts.
    let is_plain = words.iter().filter(|word| word.len() > 2).count() > numbers.len()
        && numbers.iter().all(|number| number.len() <= 3);
    is_word(name)
        || (name.is_ascii() && is_plain && words.iter().all(|word| word.len() == 1 || is_word(word)))
}
