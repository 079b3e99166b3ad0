//! Tells yarndiag's own JSON from a log by a file's first bytes. It quotes logs, and so would pass for one.

use std::fmt;
use std::io::BufReader;
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::documents::{Documents, unbracketed};
use crate::Verdict;
use crate::source::as_utf8;

/// So many lines may come first, such as a prompt, a fence or a greeting.
const MAX_PREAMBLE: usize = 12;
/// A line with one of these, or with a time, is a log's. What follows it is then that log's too.
const SIGNS_OF_LOG: [&str; 8] =
    ["Exception", "Error", "ERROR", "WARN", "INFO", "DEBUG", "Traceback", "Container"];
/// Fields that hardly a log in JSON has beside others of a verdict.
const PECULIAR: [&str; 6] =
    ["schema_version", "root_cause", "consequences", "next_steps", "harmless", "passages"];
/// A report has one of these early on, as it is written and with its keys sorted.
const OF_REPORT: [&str; 2] = ["totals", "causes"];

static FIELDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema = Verdict::schema();
    let fields = schema.get("properties").and_then(|all| all.as_object());
    fields.into_iter().flat_map(|all| all.keys().cloned()).chain(["scan".into()]).collect()
});

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Own {
    Verdicts,
    Report,
    /// Such as the end of a verdict, copied from a terminal.
    Part,
}

impl Own {
    pub fn of(head: &[u8]) -> Option<Self> {
        let mut documents = Documents::new(BufReader::new(as_utf8(head)));
        let mut before = Vec::new();
        while let Ok(Some(line)) = documents.advance() {
            let text = unbracketed(&documents.document);
            if text.starts_with(b"{")
                && let Some(own) = Self::of_object(text)
            {
                return (line <= MAX_PREAMBLE).then_some(own);
            }
            if line == 1 && is_compact_part(text) {
                return Some(Self::Part);
            }
            let is_json = text.starts_with(b"\"") || text.starts_with(b"}") || text.starts_with(b"{\n");
            if is_json || text.starts_with(b"{\r") {
                before.extend_from_slice(text);
            } else if text.starts_with(b"{") || is_of_log(text) || (line > MAX_PREAMBLE && !text.is_empty()) {
                return None;
            }
        }
        let has = |key: &str| before.lines().any(|line| line.starts_with(format!("\"{key}\": ").as_bytes()));
        let has_lines = has("container") && has("log_type") && (has("line") || has("bytes"));
        (has_lines || has("container_count") || has("anonymized")).then_some(Self::Part)
    }

    fn of_object(text: &[u8]) -> Option<Self> {
        let mut keys = Keys(Vec::new());
        let is_unfinished = serde_json::Deserializer::from_slice(text).deserialize_map(&mut keys).is_err();
        let has = |names: &[&str]| keys.0.iter().any(|key| names.contains(&key.as_str()));
        if has(&OF_REPORT) {
            let is_ours = text.contains_str("\"no_root_cause\"") || text.contains_str("\"fingerprint\"");
            return is_ours.then_some(Self::Report);
        } else if !is_unfinished && !has(&PECULIAR) {
            return None;
        }
        // A later release may add fields, and the head may end within the first.
        let known = keys.0.iter().filter(|key| FIELDS.contains(key)).count();
        let is_in_text =
            keys.0.len() == 1 && text.split_str(":").nth(1).is_some_and(|own| own.trim().starts_with(b"\""));
        let fits =
            || !is_in_text && !serde_json::from_slice::<Verdict>(text).is_err_and(|error| error.is_data());
        let is_verdict = match keys.0.len() {
            0 => false,
            all if all == known => has(&PECULIAR) || fits(),
            all => has(&PECULIAR) && known >= 3 && 2 * known > all,
        };
        is_verdict.then_some(Self::Verdicts)
    }

    /// Why it is not read as a log.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Verdicts => "it holds verdicts, not logs",
            Self::Report => {
                "it is a report's JSON, not logs or verdicts; give the scan's own file to `yarndiag report`"
            }
            Self::Part => "it is JSON that yarndiag wrote, but no whole verdict; is its start missing?",
        }
    }
}

/// Whether it holds evidence as a scan's line does, with neither a verdict's start nor a log record's.
fn is_compact_part(line: &[u8]) -> bool {
    let has = |key: &str| line.contains_str(format!(",\"{key}\":"));
    line.contains(&b'"')
        && ["log_type", "line", "input"].into_iter().all(has)
        && !line.contains_str("schema_version")
        && !is_of_log(line.split_str("\"").next().unwrap_or_default())
}

fn is_of_log(line: &[u8]) -> bool {
    line.windows(7).any(|part| matches!(part, [b'0'..=b'9', b':', b'0'..=b'9', _, b':', b'0'..=b'9', _]))
        || SIGNS_OF_LOG.iter().any(|sign| line.contains_str(sign))
}

/// An object's keys, as far as it can be read.
struct Keys(Vec<String>);

impl<'de> Visitor<'de> for &mut Keys {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            self.0.push(key);
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
