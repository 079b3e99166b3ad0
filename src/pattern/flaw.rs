//! A mistake in a pattern, and the line of its file that has it.

use std::ops::Range;
use std::sync::Arc;

use crate::text::search::count_newlines;

/// A mistake in a pattern: a field's name or other text by which to find its line, and a description.
pub(crate) type Flaw<'a> = (&'a str, String);

/// Where a user's pattern is defined.
#[derive(Debug)]
pub(super) struct Origin {
    pub file: String,
    /// The whole file.
    pub text: Arc<str>,
    /// The pattern's table within `text`, with its fixes and details.
    pub table: Range<usize>,
}

impl Origin {
    /// Returns `file:line` for the likeliest place of `sought` in the pattern's table, or else for the table's start.
    pub fn locate(&self, sought: &str) -> String {
        let table = &self.text[self.table.clone()];
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        // A field starts its line. Any other name is a whole word in braces, in angle brackets or before `=`, and
        // may also be an ordinary word in one of the texts.
        let unlikeliness = |&at: &usize| {
            let (before, after) = (&table[..at], &table[at + sought.len()..]);
            let is_word = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
            let starts_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
            let is_name =
                before.ends_with(['{', '<']) || after.trim_start().starts_with(['=', '}', '*', '+']);
            (!is_word, !starts_line, !is_name)
        };
        let found = table.match_indices(sought).map(|(at, _)| at).min_by_key(unlikeliness);
        file_and_line(&self.file, &self.text, self.table.start + found.unwrap_or(0))
    }
}

/// Returns `file:line` for the byte offset `at` in the file's text.
pub(super) fn file_and_line(file: &str, text: &str, at: usize) -> String {
    format!("{file}:{}", count_newlines(&text.as_bytes()[..at.min(text.len())]) + 1)
}
