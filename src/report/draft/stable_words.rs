//! The words of an error message that stay the same from one failure to the next. A draft's regex is
//! made of them.

use std::sync::LazyLock;

use regex::Regex;

use crate::report::shared_words::{self, SharedWord};

/// More words would only make a draft brittle.
const MAX_WORDS: usize = 12;
/// A pattern's regex must have this many literal bytes in a row, for the prefilter to search for.
const MIN_LITERAL_BYTES: usize = 3;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|(?-u:\B)'[^']*'|`[^`]*`"#).expect("a valid regex"));

pub(super) struct StableWords {
    words: Vec<SharedWord>,
    /// Whether the words are only the class of an exception that had no message in any failure.
    lacks_message: bool,
}

impl StableWords {
    /// Reads the exception's class and message from `line`. `title` is the finding's, and begins with
    /// the class without its package.
    pub fn from_exception(title: &str, line: &str) -> Option<Self> {
        let (start, end) = find_title(title, line)?;
        let in_class = |character: char| character.is_ascii_alphanumeric() || "._$".contains(character);
        let statement = &line[line[..start].trim_end_matches(in_class).len()..end];
        let message = statement.trim_start_matches(in_class);
        let class = &statement[..statement.len() - message.len()];
        let mut stable = Self::from_text(message.trim_start_matches(':').trim_start());
        if let Some(first) = stable.words.first_mut() {
            first.after_gap |=
                message.strip_prefix(": ").is_none_or(|rest| rest.starts_with(char::is_whitespace));
            // The colon goes with the first word and not with the class, so that the class is still shared
            // with a failure that has no message.
            first.text.insert_str(0, if first.after_gap { "" } else { ": " });
        }
        stable.words.insert(0, SharedWord { text: class.into(), after_gap: false });
        stable.lacks_message = line.ends_with(class);
        Some(stable).filter(|_| !class.is_empty())
    }

    /// Reads the message from `line`. `title` is the finding's, which quotes it.
    pub fn from_message(title: &str, line: &str) -> Option<Self> {
        let (start, end) = find_title(title, line)?;
        Some(Self::from_text(&line[start..end]))
    }

    fn from_text(message: &str) -> Self {
        let (mut words, mut after_gap) = (Vec::new(), false);
        for text in QUOTED.replace_all(message, "\"").split(' ') {
            if !varies(text) && words.len() < MAX_WORDS {
                words.push(SharedWord { text: text.into(), after_gap });
            }
            after_gap = varies(text);
        }
        Self { words, lacks_message: false }
    }

    /// Keeps the words that `other` has too, in the same order.
    pub fn keep_shared(&mut self, other: &Self) {
        shared_words::keep_shared(&mut self.words, &other.words);
        self.lacks_message &= other.lacks_message;
    }

    /// Returns `None` if too little is left to search for.
    pub fn regex(&self) -> Option<String> {
        let literals = self.literals();
        let escaped: Vec<_> = literals.iter().map(|literal| regex::escape(literal)).collect();
        let end = if self.lacks_message { "$" } else { "" };
        literals.iter().any(|literal| literal.len() >= MIN_LITERAL_BYTES).then(|| escaped.join(".*") + end)
    }

    /// The words as a title, with `…` for what varies.
    pub fn outline(&self) -> String {
        self.literals().join(" … ")
    }

    pub fn first_word(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    pub fn is_one_word(&self) -> bool {
        self.words.len() == 1
    }

    /// The stretches of text between the gaps.
    fn literals(&self) -> Vec<String> {
        let mut literals: Vec<String> = Vec::new();
        for word in &self.words {
            match literals.last_mut().filter(|_| !word.after_gap) {
                Some(literal) => {
                    literal.extend([if word.text.starts_with(": ") { "" } else { " " }, &word.text])
                }
                None => literals.push(word.text.clone()),
            }
        }
        literals
    }
}

/// Finds the longest prefix of `title` in `line`, and returns its start and end. The whole title may not be
/// there, because it may have been shortened or may continue on the log's next line.
fn find_title(title: &str, line: &str) -> Option<(usize, usize)> {
    let shared = |start: usize| {
        let same = line[start..].chars().zip(title.chars()).take_while(|(a, b)| a == b);
        (start, start + same.map(|(character, _)| character.len_utf8()).sum::<usize>())
    };
    let (start, end) = line
        .match_indices(title.chars().next()?)
        .map(|(at, _)| shared(at))
        .max_by_key(|(start, end)| end - start)?;
    // A shortened title may end in half a word. That would match the line, but it would not equal the
    // whole word in another failure, so it is dropped.
    let is_cut = title[end - start..].starts_with('…');
    Some((start, line[start..end].rfind(' ').filter(|_| is_cut).map_or(end, |space| start + space)))
}

/// Whether a word is likely to differ between failures: a number, an id, a path, an address, a quoted or
/// masked value, or a code in capitals.
fn varies(word: &str) -> bool {
    let marks_value = |character: char| {
        character.is_ascii_digit() || character.is_control() || "/\\@\"=*\u{fffd}".contains(character)
    };
    let is_code = word.is_ascii() && !word.contains(|character: char| character.is_ascii_lowercase());
    is_code || word.contains(marks_value)
}
