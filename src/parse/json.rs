//! Recovers the plain text of a record that was logged as a line of JSON, or of a log that was embedded in
//! JSON.
//!
//! The keys are those of Spark's `SparkLayout.json`, log4j's `JsonLayout` and its templates for Logstash and
//! ECS, and logstash-logback-encoder.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use bstr::ByteSlice;
use fearless_simd::mask8x32;
use fearless_simd::prelude::*;
use jiff::Timestamp;
use regex::bytes::Captures;
use serde_json::Value;

use super::layout::MAX_HEADER;
use crate::text::LazyRegex;
use crate::text::search::{self, PositionTest, View};

const TIME: [&str; 6] = ["ts", "@timestamp", "timestamp", "time", "timeMillis", "instant"];
const LEVEL: [&str; 3] = ["level", "log.level", "severity"];
const LOGGER: [&str; 4] = ["logger", "logger_name", "loggerName", "log.logger"];
const MESSAGE: [&str; 2] = ["msg", "message"];
const TRACE: [&str; 6] =
    ["exception", "thrown", "stack_trace", "stackTrace", "error.stack_trace", "throwable"];

/// Matches the start of a record. A job's data can be JSON too, so the first key must be one that a known
/// layout begins with.
static START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?x) ^\{\x20?"(?:
            (?:level|log\.level|severity)":\x20?"(?i:trace|debug|info|warn|error|fatal)
          | (?:ts|@timestamp|timestamp|time|timeMillis|instant|@version|mdc|exception|line_number)":.*
            "(?:msg|message|exception_class|loggerName)":
        )"#,
    )
});

/// Matches a line in which a JSON string holds several lines of a log, but not one that only mentions `\n`.
pub(super) static ESCAPED_LOG: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r#"\\n(?:\\tat |Caused by: |  File \\?"|[\[\d][\d/-]+ \d\d:\d\d:\d\d)"#));
/// Matches a line that holds a log as a JSON list of its lines, as Livy and Ansible print it.
static LISTED_LOG: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r#"", ?"(?:\\tat |\d[\d/-]+ \d\d:\d\d:\d\d\S* \[?[A-Z]{4})"#));
/// Matches what comes between the lines of such a list, before the first line, and after the last one if that
/// is a stack frame.
static SEPARATOR: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r#"", ?"|": ?\["|(\))"\]"#));
/// Matches the JSON escapes that are undone. Newlines and tabs are not among them.
static ESCAPE: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r#"\\(?:["/\\]|u[[:xdigit:]]{4})"#));

/// Finds where [`LISTED_LOG`] may start: a quote, a comma, and within three bytes a quote before an escape or
/// a date.
struct MayBeListed;

impl PositionTest for MayBeListed {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let mut opens = mask8x32::splat(simd, false);
        for at in [2, 3] {
            let (first, third) = (search::bytes(simd, view, at + 1), search::bytes(simd, view, at + 3));
            let is_date = (first - b'0').simd_le(9) & (third - b' ').simd_le(b'9' - b' ');
            opens |= search::bytes(simd, view, at).simd_eq(b'"') & (first.simd_eq(b'\\') | is_date);
        }
        search::bytes(simd, view, 0).simd_eq(b'"') & search::bytes(simd, view, 1).simd_eq(b',') & opens
    }
}

/// Whether a line that begins with `head` is a record in JSON.
pub(super) fn starts_record(head: &[u8]) -> bool {
    // The level may come after a message that is longer than the head.
    head.starts_with(b"{") && (has_level(head) || head.len() >= MAX_HEADER) && START.regex().is_match(head)
}

fn has_level(text: &[u8]) -> bool {
    text.contains_str("level\":") || text.contains_str("\"severity\":")
}

/// Rewrites each JSON record in `text` in a plain layout. The lines of its message and stack trace are
/// separated by carriage returns, so that it stays one line and the line numbers don't change.
pub(super) fn expand_records(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.starts_with(b"{") && !text.contains_str("\n{\"") {
        return text.into();
    }
    let mut out = Vec::with_capacity(text.len());
    for line in text.lines_with_terminator() {
        let content = line.trim_ascii_end();
        match content.starts_with(b"{").then(|| format_record(content)).flatten() {
            Some(plain) => out.extend(
                plain.trim_end().replace('\n', "\r").bytes().chain(line[content.len()..].iter().copied()),
            ),
            None => out.extend(line),
        }
    }
    out.into()
}

/// Joins each JSON list of log lines in `text` into one string with escaped newlines.
pub(super) fn join_line_lists(text: &[u8]) -> Cow<'_, [u8]> {
    // The regex would stop at every `","` in a line of JSON.
    if search::find::<MayBeListed>(text, text.len(), |_| true).is_none() {
        return text.into();
    }
    change_matching_lines(&LISTED_LOG, text, |line| SEPARATOR.regex().replace_all(line, &b"${1}\\n"[..]))
}

/// Applies `change` to the lines that `selector` matches.
fn change_matching_lines<'a>(
    selector: &LazyRegex,
    text: &'a [u8],
    change: impl Fn(&'a [u8]) -> Cow<'a, [u8]>,
) -> Cow<'a, [u8]> {
    if !selector.regex().is_match(text) {
        return text.into();
    }
    let lines = text
        .lines_with_terminator()
        .map(|line| if selector.regex().is_match(line) { change(line) } else { line.into() });
    lines.collect::<Vec<_>>().concat().into()
}

/// Undoes the escapes in each line that holds a log inside a JSON string. Newlines and tabs stay escaped, so
/// that it stays one line.
pub(super) fn unescape_logs(text: &[u8]) -> Cow<'_, [u8]> {
    let restore =
        |escape: &Captures| match serde_json::from_slice::<char>(&[b"\"", &escape[0], b"\""].concat()) {
            Ok(character) if character != '\\' && !character.is_control() => {
                character.to_string().into_bytes()
            }
            _ => escape[0].to_vec(),
        };
    change_matching_lines(&ESCAPED_LOG, text, |line| ESCAPE.regex().replace_all(line, restore))
}

fn field<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| object.get(key).filter(|value| !value.is_null()))
}

fn text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    field(object, keys)?.as_str()
}

/// Formats one JSON record as a plain layout would. Returns `None` if the line is not a record.
fn format_record(line: &[u8]) -> Option<String> {
    // Tez logs its whole configuration as one line of JSON, which has levels but no message.
    let may_be_record = has_level(line) && MESSAGE.iter().any(|key| line.contains_str(format!("\"{key}\"")));
    let record: Value = may_be_record.then(|| serde_json::from_str(&line.to_str_lossy()).ok())??;
    let message = text(&record, &MESSAGE)?;
    let level = text(&record, &LEVEL)?.to_ascii_uppercase();
    let mut out = field(&record, &TIME).and_then(time).map_or(String::new(), |time| time + " ");
    let _ = write!(out, "{level} {} - {message}", text(&record, &LOGGER).unwrap_or("-"));
    let (mut thrown, mut lead) = (field(&record, &TRACE), "\n");
    while let Some(exception) = thrown {
        out.push_str(lead);
        write_exception(&mut out, exception);
        (thrown, lead) = (field(exception, &["cause"]), "\nCaused by: ");
    }
    Some(out)
}

fn time(value: &Value) -> Option<String> {
    let from_instant = || {
        let part = |key| value.get(key)?.as_i64();
        part("epochSecond")?.checked_mul(1000)?.checked_add(part("nanoOfSecond")? / 1_000_000)
    };
    let milliseconds = value.as_i64().or_else(from_instant).or_else(|| value.as_str()?.parse().ok());
    match milliseconds {
        Some(milliseconds) => Some(format!("{:.3}", Timestamp::from_millisecond(milliseconds).ok()?)),
        None => value.as_str().map(Into::into),
    }
}

fn write_exception(out: &mut String, exception: &Value) {
    let frames = field(exception, &["stacktrace", "extendedStackTrace"]);
    let printed = exception.as_str().or(frames.and_then(Value::as_str));
    let class = text(exception, &["class", "name", "exception_class"]).unwrap_or_default();
    if !printed.is_some_and(|printed| printed.starts_with(class)) {
        out.push_str(class);
        text(exception, &["msg", "message", "exception_message"])
            .inspect(|message| out.extend([": ", message]));
        out.push_str(if printed.is_some() { "\n" } else { "" });
    }
    out.push_str(printed.unwrap_or_default());
    for frame in frames.and_then(Value::as_array).into_iter().flatten() {
        let [class, method, file] =
            ["class", "method", "file"].map(|key| text(frame, &[key]).unwrap_or("Unknown Source"));
        let line = frame["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        let _ = write!(out, "\n\tat {class}.{method}({file}{line})");
    }
}
