//! Recognises yarndiag's own JSON by a file's head, its first few kilobytes. That JSON quotes errors from logs,
//! so it would otherwise be diagnosed as a log. The module `stored` does the parsing.
//!
//! A file holds verdicts if it starts with a JSON object that is one. A few lines of other text, such as a
//! prompt, may come first. An object is a verdict in either of two cases:
//!
//! 1. Its `application` is an object, and it has all the fields of one of the [`SIGNATURES`]. It may have any
//!    other fields, since a later release or a user may add some.
//! 2. It has only fields that a verdict has, and one of them is among the [`DISTINCTIVE_FIELDS`]. If the object
//!    is cut off before such a field, it is enough that its values so far have the right types.

mod documents;

use std::fmt;
use std::io::{self, BufReader};
use std::sync::LazyLock;

use bstr::ByteSlice;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

pub(crate) use self::documents::{Documents, MAX_DOCUMENT_BYTES, trim_to_object};
use crate::message::message;
use crate::source::{Member, NoLog, as_utf8};
use crate::verdict::Verdict;

/// The JSON must start within this many lines. A prompt, a code fence or a greeting may come before it.
const MAX_START_LINE: usize = 12;
/// A line with one of these words, or with a time of day, belongs to a log. So does any JSON that follows it.
const LOG_WORDS: [&str; 8] =
    ["Exception", "Error", "ERROR", "WARN", "INFO", "DEBUG", "Traceback", "Container"];
/// Fields near the start of a verdict: as yarndiag writes it, and with its keys sorted, as by `jq -S`.
const SIGNATURES: [&[&str]; 2] =
    [&["schema_version", "application", "outcome"], &["application", "consequences"]];
/// The fields of a verdict whose names are too unusual for a log record to consist of them by chance.
const DISTINCTIVE_FIELDS: [&str; 6] =
    ["schema_version", "root_cause", "consequences", "next_steps", "harmless", "passages"];
/// The JSON of `yarndiag report` has one of these fields near its start, whether or not its keys are sorted.
const REPORT_FIELDS: [&str; 2] = ["totals", "causes"];

/// Every top-level field of a verdict or of a scan's line.
static VERDICT_FIELDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema = Verdict::schema();
    let fields = schema.get("properties").and_then(|all| all.as_object());
    fields.into_iter().flat_map(|all| all.keys().cloned()).chain(["scan".into()]).collect()
});

/// A kind of JSON that yarndiag itself writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ToolJson {
    Verdicts,
    Report,
    /// A part of a verdict that lacks its start, such as the last screenful copied from a terminal.
    Fragment,
}

/// Whether a file starts with a stored verdict.
pub(crate) fn holds_verdicts(file: &Member) -> bool {
    file.opened.as_ref().is_ok_and(|opened| ToolJson::recognize(&opened.head) == Some(ToolJson::Verdicts))
}

impl ToolJson {
    pub fn recognize(head: &[u8]) -> Option<Self> {
        let mut documents = Documents::new(BufReader::new(as_utf8(head)));
        // Lines of pretty-printed JSON that belong to no recognised object.
        let mut loose_json = Vec::new();
        while let Ok(Some(line)) = documents.advance() {
            let text = trim_to_object(&documents.document);
            if text.starts_with(b"{")
                && let Some(kind) = Self::recognize_object(text)
            {
                return (line <= MAX_START_LINE).then_some(kind);
            }
            if line == 1 && is_end_of_scan_line(text) {
                return Some(Self::Fragment);
            }
            if ["\"", "}", "{\n", "{\r"].iter().any(|start| text.starts_with_str(start)) {
                loose_json.extend_from_slice(text);
            } else if text.starts_with(b"{")
                || is_log_line(text)
                || (line > MAX_START_LINE && !text.is_empty())
            {
                return None;
            }
        }
        let has = |key: &str| loose_json.lines().any(|line| line.starts_with_str(format!("\"{key}\": ")));
        let names_a_log = has("container") && has("log_type") && (has("line") || has("bytes"));
        (names_a_log || has("container_count") || has("anonymized")).then_some(Self::Fragment)
    }

    fn recognize_object(text: &[u8]) -> Option<Self> {
        let object = ObjectOutline::read(text);
        if REPORT_FIELDS.iter().any(|field| object.has(field)) {
            let is_ours = text.contains_str("\"no_root_cause\"") || text.contains_str("\"fingerprint\"");
            return is_ours.then_some(Self::Report);
        }
        (object.has_signature() || object.has_only_verdict_fields(text)).then_some(Self::Verdicts)
    }

    /// The reason for not reading such a file as a log.
    pub fn not_a_log(self) -> io::Error {
        NoLog::because(match self {
            Self::Verdicts => message!(json_holds_verdicts),
            Self::Report => message!(json_is_report),
            Self::Fragment => message!(json_is_fragment),
        })
    }
}

/// Whether `line` has the fields of a verdict's evidence, but starts like neither a verdict nor a log record.
fn is_end_of_scan_line(line: &[u8]) -> bool {
    let has = |key: &str| line.contains_str(format!(",\"{key}\":"));
    line.contains(&b'"')
        && ["log_type", "line", "input"].into_iter().all(has)
        && !line.contains_str("schema_version")
        && !is_log_line(line.split_str("\"").next().unwrap_or_default())
}

fn is_log_line(line: &[u8]) -> bool {
    line.windows(7).any(|part| matches!(part, [b'0'..=b'9', b':', b'0'..=b'9', _, b':', b'0'..=b'9', _]))
        || LOG_WORDS.iter().any(|word| line.contains_str(word))
}

/// The top level of a JSON object, as far as it can be read.
#[derive(Default)]
struct ObjectOutline {
    keys: Vec<String>,
    has_application_object: bool,
    /// Whether the text ends, or stops being JSON, before the object does.
    is_cut_off: bool,
}

impl ObjectOutline {
    fn read(text: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.is_cut_off =
            serde_json::Deserializer::from_slice(text).deserialize_map(&mut outline).is_err();
        outline
    }

    fn has(&self, field: &str) -> bool {
        self.keys.iter().any(|key| key == field)
    }

    /// The first case of the module's rule.
    fn has_signature(&self) -> bool {
        self.has_application_object
            && SIGNATURES.iter().any(|fields| fields.iter().all(|field| self.has(field)))
    }

    /// The second case of the module's rule. `text` is the object's JSON.
    fn has_only_verdict_fields(&self, text: &[u8]) -> bool {
        let is_distinctive = DISTINCTIVE_FIELDS.iter().any(|field| self.has(field));
        // Serde can't check the type of a string that is cut off, and a log record may start with a long one.
        let is_one_string = self.keys.len() == 1
            && text.split_str(":").nth(1).is_some_and(|value| value.trim().starts_with(b"\""));
        let has_right_types =
            || !is_one_string && !serde_json::from_slice::<Verdict>(text).is_err_and(|error| error.is_data());
        (is_distinctive || (self.is_cut_off && !self.keys.is_empty()))
            && self.keys.iter().all(|key| VERDICT_FIELDS.contains(key))
            && (is_distinctive || has_right_types())
    }
}

impl<'de> Visitor<'de> for &mut ObjectOutline {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let is_application = key == "application";
            self.keys.push(key);
            if is_application {
                self.has_application_object = map.next_value::<serde_json::Value>()?.is_object();
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
