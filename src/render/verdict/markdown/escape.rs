//! Text that Markdown, and what GitHub, GitLab and Jira add to it, take for nothing but text.
//!
//! A backslash stops neither a mention nor a reference, since these are looked for after parsing.
//! Only code is left alone by all three, so every word that isn't known to be plain becomes code.

use std::sync::LazyLock;

use regex::Regex;

use crate::render::inert;

/// Chinese has no spaces. Its letters may be part of a path, but its punctuation ends a word.
const ENDS_WORD: [char; 14] =
    [' ', '，', '。', '；', '：', '、', '！', '？', '（', '）', '「', '」', '“', '”'];

/// The punctuation before a word, the word, and the punctuation after it.
static PARTS: LazyLock<Regex> = LazyLock::new(|| regex(r#"^([("']*)(.*?)([.?!]?["')]*[.,;:?!]?)$"#));

/// A word, a number, a time, a date or nothing. Markdown gives no meaning to what is not ASCII.
/// A digit after a hyphen would make `GH-12` or a Jira key.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    let (letter, any) = (r"[A-Za-z[:^ascii:]]", r"[[:alnum:][:^ascii:]]");
    let number = r"[0-9]+(\.[0-9]+){0,2}|[0-9]{2}([:-][0-9]{2}){1,2}";
    regex(&format!(r"^({any}+(-{letter}{any}*|'{letter}*)*|{number}|I/O)?$"))
});

/// What looks plain, and yet starts a link or names a commit.
static LINKED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)(\bwww$|\b[0-9a-f]{7,}\b)"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

/// Prose on one line, which may stand at the start of a block.
pub(super) fn prose(text: &str) -> String {
    let text = inert(text);
    let mut out = String::with_capacity(text.len());
    for piece in text.trim().split_inclusive(ENDS_WORD) {
        let own = piece.strip_suffix(ENDS_WORD).unwrap_or(piece);
        out += &word(own, out.is_empty());
        out += &piece[own.len()..];
    }
    out
}

fn word(word: &str, starts_block: bool) -> String {
    let Some((_, [before, core, after])) = PARTS.captures(word).map(|parts| parts.extract()) else {
        return code(word);
    };
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if starts_block && !word.is_empty() && is_number(core) && after.starts_with(['.', ')', ':']) {
        // It would start a numbered list, or one of GitLab's descriptions.
        return code(word);
    }
    let is_dash = word == "-" && !starts_block;
    let is_share = core.strip_suffix('%').is_some_and(|share| is_number(share) && !after.contains('"'));
    if is_dash || is_share || (PLAIN.is_match(core) && !LINKED.is_match(core)) {
        return word.into();
    }
    // What closes a bracket or a quotation inside the word belongs to it, as in `open(File.java:3)`.
    let is_open = |core: &str, closing: char| match closing {
        ')' => core.matches('(').count() > core.matches(')').count(),
        '"' | '\'' => core.matches(closing).count() % 2 == 1,
        _ => false,
    };
    let own = after.chars().take_while(|&closing| is_open(core, closing)).take(2).count();
    format!("{before}{}{}", code(&[core, &after[..own]].concat()), &after[own..])
}

/// A span that nothing in the text can close.
pub(super) fn code(text: &str) -> String {
    let text = tamed(text);
    let (fence, pad) = (fence(&text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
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
