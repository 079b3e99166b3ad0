//! The words of a message that stay the same from one failure to the next.

use std::sync::LazyLock;

use regex::Regex;

use crate::report::shared_words::{self, Word};

/// More words would only make a draft brittle.
const MOST_WORDS: usize = 12;
/// The pattern library needs this many literal bytes in a row.
const SHORTEST_LITERAL: usize = 3;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|(?-u:\B)'[^']*'|`[^`]*`"#).expect("a valid regex"));

pub(super) struct Wording {
    words: Vec<Word>,
    /// Whether it is an exception that never had a message.
    is_bare: bool,
}

impl Wording {
    /// `title` begins with the class, less its package.
    pub fn of_exception(title: &str, line: &str) -> Option<Self> {
        let (start, end) = stated(title, line)?;
        let in_class = |character: char| character.is_ascii_alphanumeric() || "._$".contains(character);
        let statement = &line[line[..start].trim_end_matches(in_class).len()..end];
        let message = statement.trim_start_matches(in_class);
        let class = &statement[..statement.len() - message.len()];
        let mut wording = Self::of_words(message.trim_start_matches(':').trim_start());
        if let Some(first) = wording.words.first_mut() {
            first.after_gap |=
                message.strip_prefix(": ").is_none_or(|rest| rest.starts_with(char::is_whitespace));
            // The colon goes with the class, so that a sibling without a message still has it.
            first.text.insert_str(0, if first.after_gap { "" } else { ": " });
        }
        wording.words.insert(0, Word { text: class.into(), after_gap: false });
        wording.is_bare = line.ends_with(class);
        Some(wording).filter(|_| !class.is_empty())
    }

    pub fn of_message(title: &str, line: &str) -> Option<Self> {
        let (start, end) = stated(title, line)?;
        Some(Self::of_words(&line[start..end]))
    }

    fn of_words(message: &str) -> Self {
        let (mut words, mut after_gap) = (Vec::new(), false);
        for text in QUOTED.replace_all(message, "\"").split(' ') {
            if !varies(text) && words.len() < MOST_WORDS {
                words.push(Word { text: text.into(), after_gap });
            }
            after_gap = varies(text);
        }
        Self { words, is_bare: false }
    }

    /// Keeps the words that `other` has too, in the same order.
    pub fn narrow(&mut self, other: &Self) {
        shared_words::narrow(&mut self.words, &other.words);
        self.is_bare &= other.is_bare;
    }

    /// Nothing, if too little is left to search for.
    pub fn regex(&self) -> Option<String> {
        let runs = self.runs();
        let escaped: Vec<_> = runs.iter().map(|run| regex::escape(run)).collect();
        let end = if self.is_bare { "$" } else { "" };
        runs.iter().any(|run| run.len() >= SHORTEST_LITERAL).then(|| escaped.join(".*") + end)
    }

    /// For people, with `…` for what varies.
    pub fn outline(&self) -> String {
        self.runs().join(" … ")
    }

    pub fn opening(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    pub fn is_one_word(&self) -> bool {
        self.words.len() == 1
    }

    /// The stretches of text between the gaps.
    fn runs(&self) -> Vec<String> {
        let mut runs: Vec<String> = Vec::new();
        for word in &self.words {
            match runs.last_mut().filter(|_| !word.after_gap) {
                Some(run) => run.extend([if word.text.starts_with(": ") { "" } else { " " }, &word.text]),
                None => runs.push(word.text.clone()),
            }
        }
        runs
    }
}

/// Where the line has most of the title's start. The title may be cut, or go on with the next line.
fn stated(title: &str, line: &str) -> Option<(usize, usize)> {
    let shared = |start: usize| {
        let same = line[start..].chars().zip(title.chars()).take_while(|(own, other)| own == other);
        (start, start + same.map(|(own, _)| own.len_utf8()).sum::<usize>())
    };
    let (start, end) = line
        .match_indices(title.chars().next()?)
        .map(|(at, _)| shared(at))
        .max_by_key(|(start, end)| end - start)?;
    // Half a word would match, but not be equal to a sibling's whole one.
    let is_cut = title[end - start..].starts_with('…');
    Some((start, line[start..end].rfind(' ').filter(|_| is_cut).map_or(end, |space| start + space)))
}

/// Numbers, ids, paths, addresses, quoted and masked values, and codes in capitals.
fn varies(word: &str) -> bool {
    let is_sign = |character: char| {
        character.is_ascii_digit() || character.is_control() || "/\\@\"=*\u{fffd}".contains(character)
    };
    let is_code = word.is_ascii() && !word.contains(|character: char| character.is_ascii_lowercase());
    is_code || word.contains(is_sign)
}
