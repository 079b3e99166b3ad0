//! Decides which words of a sentence are shown as code: keys, classes, paths, and anything else that isn't
//! known to be a plain word.
//!
//! This makes them stand out for a reader. In Markdown it also stops them from being interpreted. So a word
//! may count as plain only if it has no special meaning in Markdown, or in the extensions of GitHub, GitLab
//! and Jira.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The characters that end a word. Chinese has no spaces, and its letters may be part of a path, so only its
/// punctuation counts.
const ENDS_WORD: [char; 14] =
    [' ', '，', '。', '；', '：', '、', '！', '？', '（', '）', '「', '」', '“', '”'];

/// Captures a word without the punctuation around it.
static CORE: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?s)^[("']*(.*?)[.?!]?["')]*[.,;:?!]?$"#));

/// Matches a plain word, a number, a time or the empty string. Markdown gives no meaning to characters
/// outside ASCII. A digit may not follow a hyphen, because that would make a reference such as `GH-12` or a
/// Jira key.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    let (letter, any) = (r"[A-Za-z[:^ascii:]]", r"[[:alnum:][:^ascii:]]");
    let number = r"[0-9]+(\.[0-9]+){0,2}|[0-9]{2}(:[0-9]{2}){1,2}";
    regex(&format!(r"^({any}+(-{letter}{any}*|'{letter}*)*|{number}|I/O)?$"))
});

/// Matches a word that looks plain, but that would be linked as an address or a commit.
static LINKED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)\bwww$|\b[0-9a-f]{7,}\b"));

/// Matches a command that a fix puts in backticks. It must have a space or punctuation on both sides, so that
/// its code span touches no other.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:^| \(?|[，。；：（])`([a-z][a-z.-]+ [^`]*[^` ])`(?:\)?[.,;]?(?: |$)|[，。；）])")
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

/// Splits the text into pairs of plain text and the code that follows it. Either may be empty. Nothing is
/// left out but the backticks around a command.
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
        if let Some(code) = code_in(piece.strip_suffix(ENDS_WORD).unwrap_or(piece), starts_line && start == 0)
        {
            match codes.last_mut() {
                Some(last) if &text[last.end..start + code.start] == " " => last.end = start + code.end,
                _ => codes.push(start + code.start..start + code.end),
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

/// Returns the part of a word that is code, if any. `is_first` says that the word starts a line.
fn code_in(word: &str, is_first: bool) -> Option<Range<usize>> {
    let found = CORE.captures(word)?.get(1)?;
    let (core, after) = (found.as_str(), &word[found.end()..]);
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if is_first && is_number(core) && after.starts_with(['.', ')', ':']) {
        // As plain text it would start a numbered list, or one of GitLab's description lists.
        return Some(0..word.len());
    }
    let is_dash = word == "-" && !is_first;
    let is_percentage = core.strip_suffix('%').is_some_and(|share| is_number(share) && !after.contains('"'));
    if is_dash || is_percentage || (PLAIN.is_match(core) && !LINKED.is_match(core)) {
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
