//! A general title from the words that several titles share, with `…` where they differ.

use crate::message::{Argument, Language, Text, message};
use crate::report::shared_words::{SharedWord, keep_shared};
use crate::text::words::is_wide;

/// How many words of a title are compared. The rest of a longer title counts as different.
const MAX_WORDS: usize = 60;

pub(super) struct ByWords {
    /// The words that all titles so far have. The last one is empty and stands for the title's end, so
    /// that a gap there is marked too.
    shared: Vec<SharedWord>,
    /// The length of the shortest title so far.
    fewest_words: usize,
    /// The exception's class, or another single word before a colon, if all titles so far begin with it.
    class: Option<String>,
}

impl ByWords {
    pub fn new(first: &str) -> Self {
        let shared = words(first);
        Self { fewest_words: shared.len() - 1, shared, class: class(first).map(Into::into) }
    }

    pub fn add(&mut self, title: &str) {
        let words = words(title);
        keep_shared(&mut self.shared, &words);
        self.fewest_words = self.fewest_words.min(words.len() - 1);
        self.class.take_if(|shared_class| class(title) != Some(shared_class));
    }

    pub fn title(self, language: Language) -> Text {
        // A few words from very different sentences make no sentence, or even a false one.
        let count = self.shared.len() - 1;
        if count < 2 || 2 * count < self.fewest_words {
            let mut title = match self.class {
                Some(class) => message!(report_title_class_only, class = Argument::Quote(class)),
                None => message!(report_title_nothing_shared),
            };
            title.reword(language, &|_, _| None);
            return title;
        }
        let parts = self.shared.iter().flat_map(|word| [if word.after_gap { "…" } else { "" }, &word.text]);
        let title = parts.filter(|part| !part.is_empty()).fold(String::new(), |title, part| {
            let is_joined = title.is_empty() || (title.ends_with(is_wide) && part.starts_with(is_wide));
            title + if is_joined { "" } else { " " } + part
        });
        title.into()
    }
}

fn class(title: &str) -> Option<&str> {
    let class = title.split_once(": ").map_or(title, |(class, _)| class);
    Some(class).filter(|class| !class.is_empty() && !class.contains(char::is_whitespace))
}

/// Splits a title into words. In a script without spaces, each character counts as a word.
fn words(title: &str) -> Vec<SharedWord> {
    let pieces = title.split_whitespace().flat_map(|word| word.split_inclusive(is_wide));
    let mut texts = pieces.flat_map(|piece| {
        let (before, wide) = piece.split_at(piece.find(is_wide).unwrap_or(piece.len()));
        [before, wide].into_iter().filter(|text| !text.is_empty())
    });
    let words = texts.by_ref().take(MAX_WORDS).map(|text| SharedWord { text: text.into(), after_gap: false });
    let mut words: Vec<_> = words.collect();
    words.push(SharedWord { text: String::new(), after_gap: texts.next().is_some() });
    words
}
