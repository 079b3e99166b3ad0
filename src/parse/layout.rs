//! Reads a record's header, which is its time and level, in the common log4j and logback layouts.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::DateTime;

use super::time::{date_time, starts_like, year_digits};
use crate::text::LazyRegex;
use crate::text::prefix;

/// How severe a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// DEBUG or TRACE.
    Debug,
    /// INFO.
    Info,
    /// WARN or WARNING.
    Warn,
    /// ERROR, FATAL, SEVERE or CRITICAL.
    Error,
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        level(text.to_ascii_uppercase().as_bytes()).ok_or("expected debug, info, warn or error")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Header {
    pub time: Option<DateTime>,
    pub level: Level,
}

/// The level must be within this many bytes of the line's start, which leaves space for a long thread name.
const LEVEL_WITHIN: usize = 140;

/// How many bytes of a line decide whether it starts a record.
pub(super) const MAX_HEADER: usize = 512;
/// The longest thread name. Flink names a thread after all the operators that it runs.
const MAX_THREAD_NAME: usize = 16 << 10;

/// The rarer layouts: a thread or the time since the start comes first, or the date has another form.
pub(super) static RARE_LAYOUTS: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?x) ^(?:
            (?:\d+\x20+)? \[[^\]]+\]\x20+ (?:(?<time>\d+[-/]\d\d[-/]\d\d[\x20T]\d\d:\d\d:\d\d\S*)\x20+)?
          | \[? (?<time_2>(?:\d\d[\x20-][A-Z][a-z][a-z][\x20-]\d{4}|\d{8}|\d\d[/.]\d\d[/.]\d{4})[\x20T]\d\d:\d\d:\d\d\S*)
            \x20+ (?:\[[^\]]+\]\x20+)?
        ) \[?(?<level>TRACE|DEBUG|INFO|WARNING|WARN|ERROR|FATAL|SEVERE|CRITICAL)[\x20\]:]",
    )
});

/// What follows a line's prefix and its indentation.
pub(super) fn payload(line: &[u8]) -> &[u8] {
    line[prefix::end(line)..].trim_ascii_start()
}

/// A quick test on a line's first bytes, which rules out most lines without a header.
pub(super) fn may_have_header(line: &[u8]) -> bool {
    prefix::may_have_prefix(line)
        || !matches!(line, [b'a'..=b'z' | b'|' | b'+' | b'-' | b'\n', ..] | [b'A'..=b'Z', b'a'..=b'z', ..])
}

pub(super) fn header(text: &[u8]) -> Option<Header> {
    let (level, time) = level_and_time(text)?;
    Some(Header { time: date_time(time), level })
}

/// If `text` starts with a header, returns its level and the text from where its time would begin.
///
/// A header is a level, or a time that a level follows. A time alone is not enough, because lines of YARN's
/// diagnostics and of a job's data also start with one.
pub(super) fn level_and_time(text: &[u8]) -> Option<(Level, &[u8])> {
    in_usual_layout(text).or_else(|| {
        let found = may_be_rare_layout(text).then(|| RARE_LAYOUTS.regex().captures(text))??;
        let time = found.name("time").or(found.name("time_2")).map_or(&b""[..], |time| time.as_bytes());
        Some((level(&found["level"])?, time))
    })
}

/// A quick test that rules out most lines that are not in one of the [`RARE_LAYOUTS`].
fn may_be_rare_layout(text: &[u8]) -> bool {
    let start = &text[..text.len().min(LEVEL_WITHIN)];
    matches!(text, [b'[' | b'0'..=b'9', ..])
        && start.windows(3).any(|three| three.iter().all(u8::is_ascii_uppercase))
}

fn in_word(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || *byte == b'_'
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !in_word(byte)).unwrap_or(text.len()))
}

fn in_usual_layout(text: &[u8]) -> Option<(Level, &[u8])> {
    let text = text.strip_prefix(b"[").unwrap_or(text);
    match text.first()? {
        b'A'..=b'Z' => {
            let (word, rest) = Some(first_word(text)).filter(|(_, rest)| !rest.is_empty())?;
            let level = level(word)?;
            let after = |text: &[u8]| text.iter().position(|byte| !b" []:-|".contains(byte)).unwrap_or(0);
            let (gap, mut rest) = rest.split_at(after(rest));
            if gap.ends_with(b"[") && year_digits(rest).is_none() {
                rest = &rest[memchr::memchr(b']', &rest[..rest.len().min(LEVEL_WITHIN)]).unwrap_or(0)..];
                rest = &rest[after(rest)..];
            }
            Some((level, rest))
        }
        b'0'..=b'9' => {
            let past_time = match year_digits(text) {
                Some(digits) => digits + "-12-31 03:12:07".len(),
                None if starts_like(text, b"00:00:00") || starts_like(text, b"00-00 00:00:00") => {
                    "03:12:07".len()
                }
                None => return None,
            };
            let mut rest = &text[past_time..text.len().min(LEVEL_WITHIN)];
            let mut is_first = true;
            loop {
                let (gap, from_word) = rest.split_at(rest.iter().position(in_word)?);
                let (word, after) = first_word(from_word);
                if let Some(level) = level(word) {
                    return Some((level, text));
                }
                if std::mem::take(&mut is_first)
                    && gap.ends_with(b" [")
                    && let Some(level) = level_after_thread(text)
                {
                    return Some((level, text));
                }
                rest = after;
            }
        }
        _ => None,
    }
}

/// Finds the level after the thread's name, as in logback's usual layout. The name can contain brackets and
/// any word.
fn level_after_thread(text: &[u8]) -> Option<Level> {
    let start = &text[..text.len().min(MAX_THREAD_NAME)];
    let mut ends = memchr::memchr_iter(b']', start).filter_map(|end| start[end + 1..].strip_prefix(b" "));
    // If `text` is only the start of a line, the level may be beyond it. The caller then asks only whether a
    // record starts here, so any level will do.
    let is_cut = (MAX_HEADER - 1..=MAX_HEADER).contains(&text.len());
    ends.find_map(|rest| level(first_word(rest).0)).or(is_cut.then_some(Level::Info))
}

/// If `text`, which is everything before a level, ends with a time, returns the offset of that time.
pub(super) fn time_before(text: &[u8]) -> Option<usize> {
    let text = text.strip_suffix(b"[").unwrap_or(text).trim_ascii_end();
    let examples =
        ["2025-12-31 03:12:07,120", "25/12/31 03:12:07.120", "2025-12-31 03:12:07", "25/12/31 03:12:07"];
    let mut starts = examples.into_iter().filter_map(|example| text.len().checked_sub(example.len()));
    starts.find(|&start| year_digits(&text[start..]).is_some())
}

fn level(word: &[u8]) -> Option<Level> {
    match word {
        b"DEBUG" | b"TRACE" => Some(Level::Debug),
        b"INFO" => Some(Level::Info),
        b"WARN" | b"WARNING" => Some(Level::Warn),
        b"ERROR" | b"FATAL" | b"SEVERE" | b"CRITICAL" => Some(Level::Error),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<(Option<String>, Level)> {
        header(payload(line.as_bytes()))
            .map(|header| (header.time.map(|time| time.to_string()), header.level))
    }

    #[test]
    fn layouts() {
        for line in [
            "2025-12-31 03:12:07,000 WARN  org.apache.flink.Task [] - x",
            "25/12/31 03:12:07 WARN Executor: x",
            "2025-12-31 03:12:07,000 [WARN] [main] |app.DAGAppMaster|: x",
            "2025-12-31T03:12:07.000 [Map -> Sink (1/2)#0] WARN x",
            "[WARN] 2025-12-31 03:12:07 x",
            "2025-12-31_03:12:07 [main] WARN x",
            "2025-12-31 03:12:07,000 | WARN  | [main] | x | org.apache.flink.Task (Task.java:7)",
            "2025-12-31 03:12:07.000 [Source: ERROR topic -> Calc(select=[a]) (1/2)#0] WARN x",
            "WARN  [main] 2025-12-31 03:12:07,000 x",
            "[main] 2025-12-31 03:12:07,000 WARN x",
            "31 Dec 2025 03:12:07,000 [main] WARN x",
            "31-Dec-2025 03:12:07.000 WARNING [main] x",
            "20251231 03:12:07 WARN x",
            "[2026-01-01, 00:00:00 UTC] {subprocess.py:93} INFO - 25/12/31 03:12:07 WARN Executor: x",
        ] {
            assert_eq!(read(line), Some((Some("2025-12-31T03:12:07".into()), Level::Warn)), "{line}");
        }
        assert_eq!(read("ERROR : Vertex failed"), Some((None, Level::Error)));
        assert_eq!(read("03:12:07.120 [main] INFO x"), Some((None, Level::Info)));
        for line in
            ["5210 [main] ERROR a.B - x", "[main] ERROR a.B - x", "SEVERE: x", "12/31/2025 03:12:07 ERROR x"]
        {
            assert_eq!(read(line), Some((None, Level::Error)), "{line}");
        }
    }

    #[test]
    fn lines_that_continue_a_record() {
        for line in [
            "[2025-12-31 03:11:05.747]Exception from container-launch.",
            "2025-12-31 03:12:07,order-17,9.99",
            "[2026-01-01, 00:00:00 UTC] {subprocess.py:93} INFO - \tat a.B.c(B.java:1)",
            "ERROR_CODE=7",
            "Caused by: java.io.IOException",
        ] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
