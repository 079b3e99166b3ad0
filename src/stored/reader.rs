//! Parses a file of stored verdicts, however it was saved: one a line, pretty-printed, in an array, or pasted
//! from a ticket. Whatever is not a whole verdict is left out, with a warning that names its line.

use std::io::BufReader;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::format::verdicts::{Documents, MAX_DOCUMENT_BYTES, trim_to_object};
use crate::ids::ApplicationId;
use crate::source::{self, Stream};
use crate::text::words::counted;
use crate::verdict::SCHEMA_VERSION;
use crate::{Error, Result};

/// How many of a file's bad lines get a warning of their own. The rest are only counted.
const MAX_WARNINGS_PER_FILE: usize = 5;
const LEFT_OUT: &str = "; it is left out";

/// A type that a stored verdict is parsed into. It needs only the fields that its user wants.
pub(crate) trait Versioned: DeserializeOwned {
    fn schema_version(&self) -> u32;
}

/// Reads any number of files, and collects what was wrong with them.
#[derive(Default)]
pub(crate) struct VerdictReader {
    /// The number of lines that were left out because they are not verdicts.
    pub skipped: usize,
    pub warnings: Vec<String>,
    verdict_count: usize,
}

impl VerdictReader {
    /// Hands each verdict in the file to `take`, in order. To save time, text that doesn't mention the `wanted`
    /// application is not parsed. A verdict of a newer schema is an error.
    pub fn read_file<T: Versioned>(
        &mut self,
        name: &str,
        stream: Stream,
        wanted: Option<ApplicationId>,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut documents = Documents::new(BufReader::with_capacity(64 << 10, source::as_utf8(stream)));
        let wanted_id = wanted.map(|id| id.to_string()).unwrap_or_default();
        let (mut good, mut bad, mut flaws) = (0, 0, Vec::new());
        let read_error = loop {
            let line = match documents.advance() {
                Ok(Some(line)) => line,
                end => break end.err(),
            };
            let too_new = |version| {
                Error::Refused(format!(
                    "{name}:{line}: schema_version {version} needs a newer yarndiag; this one reads {SCHEMA_VERSION}"
                ))
            };
            let is_too_long = documents.document.len() >= MAX_DOCUMENT_BYTES;
            let mut rest = trim_to_object(&documents.document);
            while !rest.is_empty() && (rest.contains_str(&wanted_id) || is_too_long) {
                match parse_first::<T>(rest) {
                    Ok((verdict, _)) if verdict.schema_version() > SCHEMA_VERSION => {
                        return Err(too_new(verdict.schema_version()));
                    }
                    Ok((verdict, after)) => {
                        (good, rest) = (good + 1, trim_to_object(after));
                        take(verdict)?;
                    }
                    Err(error) => {
                        if let Some(version) =
                            schema_version(rest).filter(|&version| version > SCHEMA_VERSION)
                        {
                            return Err(too_new(version));
                        }
                        bad += 1;
                        if flaws.len() < MAX_WARNINGS_PER_FILE {
                            flaws
                                .push(format!("{name}:{line}: {}", describe_flaw(rest, is_too_long, &error)));
                        }
                        break;
                    }
                }
            }
        };
        if good == 0 && bad > MAX_WARNINGS_PER_FILE {
            self.warnings.push(format!("{}; the file holds no verdicts", flaws[0]));
        } else {
            self.warnings.extend(flaws.iter().map(|flaw| format!("{flaw}{LEFT_OUT}")));
            if bad > flaws.len() {
                self.warnings.push(format!("{name}: {} left out", counted(bad - flaws.len(), "more line")));
            }
        }
        if let Some(error) = read_error {
            let line = documents.lines_read + 1;
            self.warnings.push(format!("{name}:{line}: {error}; all from here on is left out"));
        }
        self.verdict_count += good;
        self.skipped += bad;
        Ok(())
    }

    /// Says what was wrong, if the files held some text but not a single verdict.
    pub fn failure(&self) -> Option<String> {
        let first = self.warnings.iter().take(MAX_WARNINGS_PER_FILE);
        let first: Vec<_> = first.map(|warning| warning.trim_end_matches(LEFT_OUT)).collect();
        (self.verdict_count == 0 && !first.is_empty()).then(|| first.join("\n"))
    }
}

/// Parses the JSON value that `text` starts with, and also returns what follows it.
fn parse_first<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<(T, &[u8])> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    let value = values.next().expect("the text is not blank")?;
    Ok((value, &text[values.byte_offset()..]))
}

/// The `schema_version` of an object that could not be parsed as a verdict.
fn schema_version(text: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct VersionOnly {
        schema_version: u32,
    }
    let (object, _) = text.starts_with(b"{").then(|| parse_first::<VersionOnly>(text).ok())??;
    Some(object.schema_version)
}

/// Says why `text` could not be parsed as a verdict.
fn describe_flaw(text: &[u8], is_too_long: bool, error: &serde_json::Error) -> String {
    let reason = error.to_string();
    // Serde's line and column count from the start of the document, not of the file, so they are dropped.
    let reason: String =
        reason.rsplit_once(" at line ").map_or(&*reason, |parts| parts.0).chars().take(200).collect();
    if !text.starts_with(b"{") {
        "this is not a verdict".into()
    } else if is_too_long {
        format!("this is longer than {} MiB, which is the limit", MAX_DOCUMENT_BYTES >> 20)
    } else if error.is_data() {
        format!("this is not a verdict ({reason})")
    } else if error.is_eof() || !text.trim_ascii_end().ends_with(b"}") {
        "this verdict is cut short".into()
    } else if reason.starts_with("control character") {
        "this verdict has a line break or a tab in a string, as if its lines were wrapped".into()
    } else {
        format!("this verdict is damaged JSON ({reason})")
    }
}
