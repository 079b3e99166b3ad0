//! Detects and removes *wrapping*: a change to every line of a text that is more than a prefix, such as JSON
//! around each line or unusual line endings.

use std::io::Read;
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserialize;

use super::filters::{ReturnsToNewlines, by_line};
use crate::source::Stream;
use crate::text::LazyRegex;

/// A line as Airflow 3's pages show it, with the record's other fields after the message.
static AIRFLOW_LINE: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?mx) ^\[\d{4}-[\d,:.TZ+\x20-]+\]\x20[A-Z]+\x20-\x20?(?<message>.*?)
           (?::\x20(?:chan="\w+":\x20)?source="[\w.]+" | \x20source=[\w.]+(?:\x20loc=\S+)?) \r?$"#,
    )
});

/// A JSON array with one string on each line. A Markdown fence or a few words may come before it.
static JSON_LIST: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"\A(?:.*\n){0,3}?\s*(?:\[\s*|\{\s*"(?s:.*?)":\s*\[\s*)"(?:[^"\\\n]|\\.)*",\x20*\r?\n\s*""#,
    )
});

/// A line as Docker's `json-file` driver stores it, or Airflow 3.
#[derive(Deserialize)]
#[serde(untagged)]
enum JsonLine {
    Docker {
        log: String,
        #[serde(rename = "stream")]
        _stream: String,
    },
    Airflow {
        event: String,
        #[serde(rename = "logger")]
        _logger: String,
    },
}

#[derive(Clone, Copy)]
pub(in crate::format) enum Wrapping {
    /// Each line is a [`JsonLine`].
    Json,
    /// Each line is a string in a JSON array.
    List,
    /// Each line is as [`AIRFLOW_LINE`] describes.
    Airflow,
    /// Lines end in a carriage return alone.
    Returns,
    /// Lines end in CR CR LF, because a text with CRLF was converted a second time.
    DoubleReturns,
}

impl Wrapping {
    pub fn detect(head: &[u8]) -> Option<Self> {
        if !head.contains(&b'\n') {
            head.trim_ascii_end().contains(&b'\r').then_some(Self::Returns)
        } else if head.starts_with(b"{") && head.lines().next().and_then(from_json_line).is_some() {
            Some(Self::Json)
        } else if head.lines().take(4).any(|line| matches!(line.trim_ascii_start(), [b'{' | b'[', ..]))
            && JSON_LIST.regex().is_match(head)
        {
            Some(Self::List)
        } else if head.contains_str(" source=") && AIRFLOW_LINE.regex().is_match(head) {
            Some(Self::Airflow)
        } else {
            head.lines_with_terminator().next()?.ends_with(b"\r\r\n").then_some(Self::DoubleReturns)
        }
    }

    pub fn undo(self, stream: impl Read + Send + 'static) -> Stream {
        let unwrapped: fn(&[u8]) -> Option<Vec<u8>> = match self {
            Self::Json => from_json_line,
            Self::List => from_list_item,
            Self::Airflow => |line| Some([&AIRFLOW_LINE.regex().captures(line)?["message"], b"\n"].concat()),
            Self::DoubleReturns => |line| Some([line.strip_suffix(b"\r\r\n")?, b"\n"].concat()),
            Self::Returns => return Box::new(ReturnsToNewlines(stream)),
        };
        by_line(stream, move |line, _| {
            if let Some(content) = unwrapped(line) {
                *line = content;
            }
        })
    }
}

fn from_json_line(line: &[u8]) -> Option<Vec<u8>> {
    Some(match serde_json::from_slice(line).ok()? {
        JsonLine::Docker { log, .. } => log.into(),
        JsonLine::Airflow { event, .. } => (event + "\n").into(),
    })
}

/// Returns the string on one line of a JSON array. A line that has only brackets becomes blank, so that the
/// other lines keep their numbers.
fn from_list_item(line: &[u8]) -> Option<Vec<u8>> {
    let item = line.trim_with(|c| c.is_ascii_whitespace() || "[]{},".contains(c));
    let text: String = if item.is_empty() { String::new() } else { serde_json::from_slice(item).ok()? };
    Some([text.strip_suffix('\n').unwrap_or(&text).as_bytes(), b"\n"].concat())
}
