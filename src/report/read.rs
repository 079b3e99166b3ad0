//! Reads verdicts, one a line or pretty-printed, and says where something else stands.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bstr::ByteSlice;
use serde::Deserialize;

use super::entry::Entry;
use crate::source::{self, Member};
use crate::text::words::counted;
use crate::verdict::SCHEMA_VERSION;
use crate::{Error, Input, Result};

/// A verdict of this size would have 200,000 containers.
const MAX_VERDICT_BYTES: usize = 64 << 20;
/// How many of a file's bad lines get a warning of their own.
const WARNINGS_OF_FILE: usize = 5;

#[derive(Default)]
pub(super) struct Reading {
    /// The lines that are no verdict.
    pub skipped: usize,
    pub warnings: Vec<String>,
    verdicts: usize,
}

/// Hands each verdict to `take`, in order.
pub(super) fn all(inputs: Vec<Input>, mut take: impl FnMut(Entry) -> Result<()>) -> Result<Reading> {
    let mut reading = Reading::default();
    for Member { name, path, opened } in inputs.into_iter().flat_map(Input::open) {
        // Spark leaves it empty on HDFS, and fills it with statistics on S3.
        if !path.ends_with("_SUCCESS") {
            let stream = opened.map_err(Error::at(Path::new(&*name)))?.stream;
            reading.file(&name, BufReader::with_capacity(64 << 10, source::as_utf8(stream)), &mut take)?;
        }
    }
    if reading.verdicts == 0 && !reading.warnings.is_empty() {
        let advice = "`report` reads what `yarndiag scan` or `yarndiag --json` wrote";
        reading.warnings.truncate(WARNINGS_OF_FILE);
        return Err(Error::Refused(format!("{}\n{advice}", reading.warnings.join("\n"))));
    }
    Ok(reading)
}

impl Reading {
    fn file(
        &mut self,
        name: &str,
        text: impl BufRead,
        take: &mut impl FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        let mut documents = Documents { text, document: Vec::new(), held: Vec::new(), lines: 0 };
        let (mut good, mut bad, mut flaws) = (0, 0, Vec::new());
        let damage = loop {
            let line = match documents.advance() {
                Ok(Some(line)) => line,
                end => break end.err(),
            };
            let document = documents.document.as_slice();
            let newer = |version| {
                Error::Refused(format!(
                    "{name}:{line}: schema_version {version} needs a newer yarndiag; this one reads {SCHEMA_VERSION}"
                ))
            };
            for entry in serde_json::Deserializer::from_slice(document).into_iter::<Entry>() {
                match entry {
                    Ok(entry) if entry.schema_version > SCHEMA_VERSION => {
                        return Err(newer(entry.schema_version));
                    }
                    Ok(entry) => {
                        good += 1;
                        take(entry)?;
                    }
                    Err(error) => {
                        if let Some(version) = version_of(document).filter(|&own| own > SCHEMA_VERSION) {
                            return Err(newer(version));
                        }
                        bad += 1;
                        if flaws.len() < WARNINGS_OF_FILE {
                            flaws.push(format!("{name}:{line}: {}", flaw(document, &error)));
                        }
                        break;
                    }
                }
            }
        };
        if good == 0 && bad > 1 {
            self.warnings.push(format!("{}; the file holds no verdicts", flaws[0]));
        } else {
            self.warnings.extend(flaws.iter().map(|flaw| format!("{flaw}; it is not counted")));
            if bad > flaws.len() {
                self.warnings.push(format!("{name}: {} left out", counted(bad - flaws.len(), "more line")));
            }
        }
        self.warnings.extend(damage.map(|error| {
            format!("{name}:{}: {error}; nothing from here on is counted", documents.lines + 1)
        }));
        self.verdicts += good;
        self.skipped += bad;
        Ok(())
    }
}

fn version_of(document: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        schema_version: u32,
    }
    let is_object = document.trim_ascii_start().starts_with(b"{");
    is_object.then(|| serde_json::from_slice::<Versioned>(document).ok())?.map(|own| own.schema_version)
}

fn flaw(document: &[u8], error: &serde_json::Error) -> String {
    let text = document.trim_ascii();
    let reason = error.to_string();
    // Its line and column count from the document's start, not the file's.
    let reason: String =
        reason.rsplit_once(" at line ").map_or(&*reason, |parts| parts.0).chars().take(200).collect();
    match text.first() {
        Some(b'{') if document.len() >= MAX_VERDICT_BYTES => {
            format!("this is longer than {} MiB, which is the limit", MAX_VERDICT_BYTES >> 20)
        }
        Some(b'{') if error.is_data() => format!("this is not a verdict ({reason})"),
        Some(b'{') if error.is_eof() || !text.ends_with(b"}") => {
            "this verdict is cut short, as by a scan that was interrupted".into()
        }
        Some(b'{') => format!("this is not JSON ({reason})"),
        _ if text == b"[" || text.starts_with(b"[{") => {
            "this is a JSON array, which `jq -c '.[]'` turns into lines".into()
        }
        _ => "this is not a verdict".into(),
    }
}

/// Divides text into lines, but keeps those of a pretty-printed object together.
struct Documents<R> {
    text: R,
    document: Vec<u8>,
    /// A line that was read too early: it began a document before the last one had ended.
    held: Vec<u8>,
    lines: usize,
}

impl<R: BufRead> Documents<R> {
    /// Reads the next document, and gives the number of its first line.
    fn advance(&mut self) -> io::Result<Option<usize>> {
        self.document.clear();
        self.document.append(&mut self.held);
        if self.document.is_empty() && !self.add_line()? {
            return Ok(None);
        }
        let first = self.lines;
        if self.document.trim_ascii() == b"{" {
            let indent = self.document.find_byte(b'{').unwrap_or(0);
            let mut start = self.document.len();
            while start < MAX_VERDICT_BYTES && self.add_line()? {
                let line = &self.document[start..];
                let text = line.trim_ascii_start();
                match text.first().filter(|_| line.len() - text.len() <= indent) {
                    Some(b'}') => break,
                    Some(b'{') => {
                        self.held = self.document.split_off(start);
                        break;
                    }
                    _ => start = self.document.len(),
                }
            }
        }
        Ok(Some(first))
    }

    fn add_line(&mut self) -> io::Result<bool> {
        let length =
            self.text.by_ref().take(MAX_VERDICT_BYTES as u64).read_until(b'\n', &mut self.document)?;
        if length == MAX_VERDICT_BYTES && !self.document.ends_with(b"\n") {
            self.text.skip_until(b'\n')?;
        }
        self.lines += usize::from(length > 0);
        Ok(length > 0)
    }
}
