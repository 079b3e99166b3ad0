//! What `grep` looks for, and what it keeps of each match.

#[derive(Clone, Debug, Default)]
pub struct Search {
    /// A regex in the syntax of ripgrep and Rust's regex crate.
    pub pattern: String,
    pub ignores_case: bool,
    /// Whether the pattern is plain text, and not a regex.
    pub is_fixed: bool,
    pub whole_words: bool,
    /// Whether the lines that don't match are the ones that are wanted.
    pub is_inverted: bool,
    /// How many lines of context come before and after each match.
    pub before: usize,
    pub after: usize,
    /// Whether each match comes with the rest of its record, such as a stack trace.
    pub whole_records: bool,
    /// Whether each line gets the time of its record.
    pub with_times: bool,
    /// Whether only the matches of each log are counted, and no line is kept.
    pub only_counts: bool,
    /// Whether secrets are masked before the search, and not after it. That is slower, but whoever chooses the
    /// pattern can then learn nothing about a secret from whether its line matches.
    pub masks_first: bool,
    /// With `masks_first`, only about this many bytes of a longer line are kept, around its first match.
    pub longest_line: Option<usize>,
}

impl Search {
    /// Whether lines that don't match are kept too.
    pub fn has_context(&self) -> bool {
        self.before > 0 || self.after > 0 || self.whole_records
    }
}
