//! Which words of a sentence are code: keys, classes, paths, and all else that isn't known to be plain.
//!
//! That sets them off for a reader. In Markdown it also keeps them text, so what counts as plain here
//! must mean nothing to Markdown, nor to what GitHub, GitLab and Jira add to it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Chinese has no spaces. Its letters may be part of a path, but its punctuation ends a word.
const ENDS_WORD: [char; 14] =
    [' ', '，', '。', '；', '：', '、', '！', '？', '（', '）', '「', '」', '“', '”'];

/// Captures a word without the punctuation around it.
static CORE: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?s)^[("']*(.*?)[.?!]?["')]*[.,;:?!]?$"#));

/// A word, a number, a time or nothing. Markdown gives no meaning to what is not ASCII.
/// A digit after a hyphen would make `GH-12` or a Jira key.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    let (letter, any) = (r"[A-Za-z[:^ascii:]]", r"[[:alnum:][:^ascii:]]");
    let number = r"[0-9]+(\.[0-9]+){0,2}|[0-9]{2}(:[0-9]{2}){1,2}";
    regex(&format!(r"^({any}+(-{letter}{any}*|'{letter}*)*|{number}|I/O)?$"))
});

/// What looks plain, and yet starts a link or names a commit.
static LINKED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)\bwww$|\b[0-9a-f]{7,}\b"));

/// A command that a fix sets off with backticks. It stands apart, so that its span touches no other.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:^| \(?|[，。；：（])`([a-z][a-z.-]+ [^`]*[^` ])`(?:\)?[.,;]?(?: |$)|[，。；）])")
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

/// The whole text, as pairs of plain text and the code that follows it. Either may be empty.
/// Only the backticks around a command are left out.
pub(super) fn spans(text: &str) -> Vec<(&str, &str)> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for command in COMMAND.captures_iter(text).filter_map(|found| found.get(1)) {
        spans.extend(by_words(&text[done..command.start() - 1], done == 0));
        spans.push(("", command.as_str()));
        done = command.end() + 1;
    }
    spans.extend(by_words(&text[done..], done == 0));
    spans
}

fn by_words(text: &str, starts_line: bool) -> Vec<(&str, &str)> {
    let (mut codes, mut start) = (Vec::<Range<usize>>::new(), 0);
    for piece in text.split_inclusive(ENDS_WORD) {
        if let Some(own) = code_in(piece.strip_suffix(ENDS_WORD).unwrap_or(piece), starts_line && start == 0)
        {
            match codes.last_mut() {
                Some(last) if &text[last.end..start + own.start] == " " => last.end = start + own.end,
                _ => codes.push(start + own.start..start + own.end),
            }
        }
        start += piece.len();
    }
    codes.push(text.len()..text.len());
    let pair = |end: &mut usize, code: Range<usize>| {
        Some((&text[std::mem::replace(end, code.end)..code.start], &text[code]))
    };
    codes.into_iter().scan(0, pair).collect()
}

fn code_in(word: &str, is_first: bool) -> Option<Range<usize>> {
    let found = CORE.captures(word)?.get(1)?;
    let (core, after) = (found.as_str(), &word[found.end()..]);
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if is_first && is_number(core) && after.starts_with(['.', ')', ':']) {
        // It would start a numbered list, or one of GitLab's descriptions.
        return Some(0..word.len());
    }
    let is_dash = word == "-" && !is_first;
    let is_share = core.strip_suffix('%').is_some_and(|share| is_number(share) && !after.contains('"'));
    if is_dash || is_share || (PLAIN.is_match(core) && !LINKED.is_match(core)) {
        return None;
    }
    // What closes a bracket or a quotation inside the word belongs to it, as in `open(File.java:3)`.
    let is_open = |closing: &char| match closing {
        ')' => core.matches('(').count() > core.matches(')').count(),
        '"' | '\'' => core.matches(*closing).count() % 2 == 1,
        _ => false,
    };
    Some(found.start()..found.end() + after.chars().take(2).take_while(is_open).count())
}
