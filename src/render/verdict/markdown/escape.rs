//! Escapes text so that Markdown, and the extensions of GitHub, GitLab and Jira, show it literally.
//!
//! A backslash does not prevent a mention or a reference to an issue, because those are looked for after
//! parsing. Only code is left alone by all three, so every word that isn't known to be plain is written as
//! code.

use crate::render::inert;
use crate::render::verdict::spans::spans;

/// Escapes one line of prose. The result is also safe at the start of a block.
pub(super) fn prose(text: &str) -> String {
    spans(inert(text).trim()).into_iter().map(|(plain, span)| plain.to_owned() + &code(span)).collect()
}

/// Returns a code span that nothing in the text can close.
pub(super) fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = fenceable(text);
    let (fence, pad) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Returns a fenced code block that no line can close.
pub(super) fn block(kind: &str, lines: impl IntoIterator<Item = String>) -> String {
    let text: String = lines.into_iter().map(|line| fenceable(&line).trim_end().to_owned() + "\n").collect();
    let fence = fence(&text, 3);
    format!("{fence}{kind}\n{text}{fence}")
}

/// Makes the text inert, and breaks up long runs of backticks. A fence has to be longer than any run inside
/// it, and GitHub's parser doesn't recognise a very long one.
fn fenceable(text: &str) -> String {
    let run = "`".repeat(16);
    inert(text).replace(&run, &format!("{run} "))
}

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
