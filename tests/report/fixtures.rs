//! Builds scan lines for the tests, and runs `report` on them.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::date;
use serde_json::{Value, json};
use yarndiag::history::ScanLine;
use yarndiag::verdict::Language;

use crate::common::command::{Run, command};
use crate::common::{LIBRARY, explain};

/// Log text with HTML markup, a terminal escape code and a right-to-left override.
pub const HOSTILE: &str = "it met </script></title></pre>\"'><img src=x onerror=\"window.ran=1\">\
                           <script>window.ran=1</script><!--\u{1b}[2J\u{202e}";

/// A real verdict as a scan line. All the test lines start from it, so that they keep up with the format.
static FAILED: LazyLock<Value> = LazyLock::new(|| {
    let log = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";
    json!(ScanLine { verdict: explain(&[log.as_bytes()]), scan: None })
});

#[derive(Clone)]
pub struct JsonLine(pub Value);

pub fn id(number: usize) -> String {
    format!("application_1700000000000_{number:04}")
}

fn finding(fingerprint: &str) -> Value {
    let mut finding = FAILED["root_cause"].clone();
    (finding["fingerprint"], finding["title"]) =
        (json!(fingerprint), json!(format!("Title of {fingerprint}")));
    finding
}

/// An application that ended at noon, `day` days after the first of January 2025.
pub fn succeeded(number: usize, day: usize) -> JsonLine {
    let time = date(2025, 1, 1).at(12, 0, 0, 0) + (day as i64).days();
    let scan = json!({"locations": [format!("logs/{}", id(number))], "time": time, "files": 1, "bytes": 1});
    let line = JsonLine(FAILED.clone()).with("/scan", scan).with("/application/id", id(number));
    line.with("/outcome", "succeeded").with("/root_cause", ()).with("/application/user", "etl")
}

pub fn failed(number: usize, day: usize, fingerprint: &str) -> JsonLine {
    succeeded(number, day).with("/outcome", "failed").with("/root_cause", finding(fingerprint))
}

/// A failure with the real verdict of this log, stored in `language`.
pub fn diagnosed(number: usize, log: &str, language: Language) -> JsonLine {
    let mut verdict = explain(&[format!("{log}\n").as_bytes()]);
    assert!(verdict.translate(language, &LIBRARY));
    let mut line = JsonLine(json!(verdict)).with("/application/id", id(number));
    line.0["scan"] = succeeded(number, number).0["scan"].take();
    line
}

pub fn unreadable(number: usize, day: usize, error: &str) -> JsonLine {
    let mut line = succeeded(number, day).with("/outcome", "unknown");
    line.0["scan"]["error"] = json!(error);
    line
}

impl JsonLine {
    /// Replaces the field at a JSON pointer.
    pub fn with(mut self, pointer: &str, value: impl serde::Serialize) -> Self {
        *self.0.pointer_mut(pointer).unwrap() = json!(value);
        self
    }

    /// As a release stored it that had no messages.
    pub fn without_messages(mut self) -> Self {
        self.0.as_object_mut().unwrap().remove("messages").unwrap();
        self
    }

    /// Puts one container on each of the workers with these numbers.
    pub fn on(self, hosts: impl IntoIterator<Item = usize>) -> Self {
        let container = |host| json!({"node": format!("worker{host}.example.com_8041"), "logs": []});
        self.with("/containers", hosts.into_iter().map(container).collect::<Vec<_>>())
    }

    /// Adds a problem that the application survived, and that blames this host.
    pub fn blaming(self, host: &str) -> Self {
        self.with("/other_problems", [finding("disk")]).with("/other_problems/0/hosts", [host])
    }
}

/// Enough failures for every table, with `text` in each field that a log can fill.
pub fn filled_with(text: &str) -> Vec<JsonLine> {
    let failure = |number| {
        let line = failed(number, 30, text).blaming(text).with("/scan/locations/0", text);
        let fields = [
            "/application/name",
            "/application/user",
            "/root_cause/title",
            "/root_cause/evidence/0/text",
            "/root_cause/fixes/0/text",
        ];
        fields.into_iter().fold(line, |line, field| line.with(field, text))
    };
    let unknown =
        failure(3).with("/root_cause/pattern", "unknown.message").with("/root_cause/fingerprint", "unknown");
    let mut lines = vec![
        failure(0),
        // This one differs from the others with its fingerprint, so that their row has variants.
        failure(1)
            .with("/root_cause/title", format!("{text} again"))
            .with("/root_cause/fixes/0/text", format!("{text} again")),
        failure(2).with("/application/id", text),
        unknown,
        unreadable(4, 0, text),
    ];
    lines.push(
        succeeded(5, 30).with("/outcome", "failed").with("/consequences", [&failure(5).0["root_cause"]]),
    );
    lines.extend((6..12).map(|number| succeeded(number, number)));
    lines
}

pub fn jsonl(scan: &[JsonLine]) -> String {
    scan.iter().map(|line| format!("{}\n", line.0)).collect()
}

pub fn yarndiag(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Run {
    command(arguments, stdin).env("COLUMNS", "80").output().unwrap().into()
}

/// What `report` prints with these arguments. It must succeed without a warning.
pub fn printed(arguments: &[&str], scan: &[JsonLine]) -> String {
    yarndiag(&[&["report"], arguments].concat(), jsonl(scan)).printed()
}

pub fn report(scan: &[JsonLine]) -> Value {
    serde_json::from_str(&printed(&["--json"], scan)).unwrap()
}

/// The fields at these JSON pointers, for each row of a table.
pub fn picked(rows: &Value, pointers: &[&str]) -> Value {
    let pick =
        |row: &Value| pointers.iter().map(|pointer| row.pointer(pointer).unwrap().clone()).collect::<Value>();
    rows.as_array().unwrap().iter().map(pick).collect()
}

/// Parses CSV, including its header.
pub fn cells(text: &str) -> Vec<Vec<String>> {
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    rows.map(|row| row.unwrap().iter().map(Into::into).collect()).collect()
}
