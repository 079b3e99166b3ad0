//! Recognises what a workflow scheduler, a terminal or a quotation adds to each log line that it passes on:
//! prefixes and colour codes.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::text::LazyRegex;

/// The byte that starts a colour code.
pub(crate) const ESCAPE: u8 = 0x1b;

/// The prefixes that are recognised in any input. The module `format::quoting` learns further ones from the
/// file at hand.
pub(crate) static PREFIX: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?x) ^(?:
            >\x20?                                                       # e-mail, Markdown
          | \[[^\]]{19,40}\]\x20\{\{?[\w.]+:\d+\}\}?\x20(?:DEBUG|INFO|WARNING)\x20-(?:\x20|$) # Airflow, whose own errors are records
            (?:Job\x20\d+:\x20Subtask\x20\S+\x20|Subtask:\x20)?
          | \[\d{4}-\d\d-\d\d,\x20[\d:]{8}\]\x20[A-Z]+\x20-\x20          # Airflow 3
          | \[\d{4}-\d\d-\d\dT[\d:.]+Z\]\x20                             # Jenkins
          | \[INFO\]\x20\d{4}-\d\d-\d\d\x20.*?\x20-\x20+->(?:\x20|$)     # DolphinScheduler
          | \d{4}-\d\d-\d\d\x20[\d:.]{12}\x20INFO\x20\x20-\x20\x20->(?:\x20|$) # DolphinScheduler 3.3
          | \d\d-\d\d-\d{4}\x20[\d:]{8}\x20\w+\x20\S+\x20[A-Z]+\x20-\x20 # Azkaban
          | Stdoutput(?:\x20|$)                                          # Oozie's ShellMain
        )+",
    )
});

/// A control sequence of ECMA-48: a colour, or the erasing that `grep --color` adds to it.
static SEQUENCE: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r"\x1b\[[0-?]*[ -/]*[@-~]"));

/// Where a line's own text starts, after any known prefix.
pub(crate) fn end(line: &[u8]) -> usize {
    may_have_prefix(line).then(|| PREFIX.regex().find(line)).flatten().map_or(0, |prefix| prefix.end())
}

/// A quick test that rules out most lines without a known prefix.
pub(crate) fn may_have_prefix(line: &[u8]) -> bool {
    matches!(line, [b'[' | b'>', ..] | [_, _, b'-', ..] | [b'S', b't', b'd', ..])
        || line.get("2025-12-31 03:12:07.120 INFO  ".len()..).is_some_and(|rest| rest.starts_with(b"-  ->"))
}

pub(crate) fn without_colour(text: &[u8]) -> Cow<'_, [u8]> {
    match memchr::memchr(ESCAPE, text) {
        Some(_) => SEQUENCE.regex().replace_all(text, b""),
        None => text.into(),
    }
}
