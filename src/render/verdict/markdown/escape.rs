//! Text that Markdown, and what GitHub, GitLab and Jira add to it, take for nothing but text.
//!
//! A backslash stops neither a mention nor a reference, since these are looked for after parsing.
//! Only code is left alone by all three, so every word that isn't known to be plain becomes code.

use crate::render::inert;
use crate::render::verdict::spans::spans;

/// Prose on one line, which may stand at the start of a block.
pub(super) fn prose(text: &str) -> String {
    spans(inert(text).trim()).into_iter().map(|(plain, own)| plain.to_owned() + &code(own)).collect()
}

/// A span that nothing in the text can close.
pub(super) fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = tamed(text);
    let (fence, pad) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A fenced block that no line can close.
pub(super) fn block(kind: &str, lines: impl IntoIterator<Item = String>) -> String {
    let text: String = lines.into_iter().map(|line| tamed(&line).trim_end().to_owned() + "\n").collect();
    let fence = fence(&text, 3);
    format!("{fence}{kind}\n{text}{fence}")
}

/// GitHub's parser takes a long run of backticks for no fence at all, so such a run is parted.
fn tamed(text: &str) -> String {
    let run = "`".repeat(16);
    inert(text).replace(&run, &format!("{run} "))
}

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
