//! A title from the words that several titles share, with `…` where they differ.

use crate::report::shared_words::{Word, narrow};
use crate::text::words::is_wide;

/// The rest of a longer title counts as different.
const MOST_WORDS: usize = 60;

pub(super) struct ByWords {
    /// The last is empty, and stands for the title's end.
    shared: Vec<Word>,
    /// The length of the shortest title so far.
    fewest_words: usize,
    /// The exception's class, or another single word before a colon, if all begin with it.
    class: Option<String>,
}

impl ByWords {
    pub fn new(first: &str) -> Self {
        let shared = words(first);
        Self { fewest_words: shared.len() - 1, shared, class: class(first).map(Into::into) }
    }

    pub fn add(&mut self, title: &str) {
        let words = words(title);
        narrow(&mut self.shared, &words);
        self.fewest_words = self.fewest_words.min(words.len() - 1);
        self.class.take_if(|own| class(title) != Some(own));
    }

    pub fn title(self) -> String {
        // A few words from unlike sentences make no sentence, and may make a false one.
        let count = self.shared.len() - 1;
        if count < 2 || 2 * count < self.fewest_words {
            return format!(
                "{}, with differing messages",
                self.class.as_deref().unwrap_or("One kind of fault")
            );
        }
        let parts = self.shared.iter().flat_map(|word| [if word.after_gap { "…" } else { "" }, &word.text]);
        parts.filter(|part| !part.is_empty()).fold(String::new(), |title, part| {
            let is_joined = title.is_empty() || (title.ends_with(is_wide) && part.starts_with(is_wide));
            title + if is_joined { "" } else { " " } + part
        })
    }
}

fn class(title: &str) -> Option<&str> {
    let class = title.split_once(": ").map_or(title, |(class, _)| class);
    Some(class).filter(|class| !class.is_empty() && !class.contains(char::is_whitespace))
}

/// Chinese has no spaces, so each of its characters counts as a word.
fn words(title: &str) -> Vec<Word> {
    let pieces = title.split_whitespace().flat_map(|word| word.split_inclusive(is_wide));
    let mut texts = pieces.flat_map(|piece| {
        let (before, wide) = piece.split_at(piece.find(is_wide).unwrap_or(piece.len()));
        [before, wide].into_iter().filter(|text| !text.is_empty())
    });
    let words = texts.by_ref().take(MOST_WORDS).map(|text| Word { text: text.into(), after_gap: false });
    let mut words: Vec<_> = words.collect();
    words.push(Word { text: String::new(), after_gap: texts.next().is_some() });
    words
}
