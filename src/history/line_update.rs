//! The result of handling one application, which the output applies and the summary counts.

/// What happens to an application's line in the output.
pub(super) enum LineUpdate {
    /// Its stored line stays.
    Kept { is_unreadable: bool },
    /// It gets no line. A stored line that only says that its logs were unreadable is removed.
    Filtered,
    /// It gets a new line.
    Read {
        line: String,
        is_failure: bool,
        is_unreadable: bool,
        /// Whether the logs are unchanged, and were read only because the release or the patterns differ.
        is_for_new_version: bool,
    },
}
