//! The ways in which more than a prefix is added to every line of a text.

use std::io::Read;
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserialize;

use super::filters::{Returns, by_line};
use crate::source::Stream;
use crate::text::LazyRegex;

/// A line as Airflow 3's pages show it, with the record's other fields after the message.
static SHOWN: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?mx) ^\[\d{4}-[\d,:.TZ+\x20-]+\]\x20[A-Z]+\x20-\x20?(?<own>.*?)
           (?::\x20(?:chan="\w+":\x20)?source="[\w.]+" | \x20source=[\w.]+(?:\x20loc=\S+)?) \r?$"#,
    )
});

/// JSON with a list of strings that has each on a line of its own. A fence or a few words may come before it.
static LISTED: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"\A(?:.*\n){0,3}?\s*(?:\[\s*|\{\s*"(?s:.*?)":\s*\[\s*)"(?:[^"\\\n]|\\.)*",\x20*\r?\n\s*""#,
    )
});

/// A line as Docker's `json-file` driver stores it, or Airflow 3.
#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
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
    Json,
    /// Each line is a string in a JSON array.
    List,
    Airflow,
    /// Lines end in a carriage return alone.
    Returns,
    /// A text that had CRLF was converted once more.
    DoubleReturns,
}

impl Wrapping {
    pub fn of(head: &[u8]) -> Option<Self> {
        if !head.contains(&b'\n') {
            head.trim_ascii_end().contains(&b'\r').then_some(Self::Returns)
        } else if head.starts_with(b"{") && head.lines().next().and_then(stored).is_some() {
            Some(Self::Json)
        } else if head.lines().take(4).any(|line| matches!(line.trim_ascii_start(), [b'{' | b'[', ..]))
            && LISTED.regex().is_match(head)
        {
            Some(Self::List)
        } else if head.contains_str(" source=") && SHOWN.regex().is_match(head) {
            Some(Self::Airflow)
        } else {
            head.lines_with_terminator().next()?.ends_with(b"\r\r\n").then_some(Self::DoubleReturns)
        }
    }

    pub fn undo(self, stream: impl Read + Send + 'static) -> Stream {
        let unwrapped: fn(&[u8]) -> Option<Vec<u8>> = match self {
            Self::Json => stored,
            Self::List => listed,
            Self::Airflow => |line| Some([&SHOWN.regex().captures(line)?["own"], b"\n"].concat()),
            Self::DoubleReturns => |line| Some([line.strip_suffix(b"\r\r\n")?, b"\n"].concat()),
            Self::Returns => return Box::new(Returns(stream)),
        };
        by_line(stream, move |line, _| {
            if let Some(own) = unwrapped(line) {
                *line = own;
            }
        })
    }
}

fn stored(line: &[u8]) -> Option<Vec<u8>> {
    Some(match serde_json::from_slice(line).ok()? {
        Stored::Docker { log, .. } => log.into(),
        Stored::Airflow { event, .. } => (event + "\n").into(),
    })
}

/// The string on a line of a JSON array. A line of brackets becomes blank, so that the others keep their numbers.
fn listed(line: &[u8]) -> Option<Vec<u8>> {
    let item = line.trim_with(|c| c.is_ascii_whitespace() || "[]{},".contains(c));
    let text: String = if item.is_empty() { String::new() } else { serde_json::from_slice(item).ok()? };
    Some([text.strip_suffix('\n').unwrap_or(&text).as_bytes(), b"\n"].concat())
}
