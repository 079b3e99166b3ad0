//! Parses a file of stored verdicts, however it was saved: one a line, pretty-printed, in an array, or pasted
//! from a ticket. Whatever is not a whole verdict is left out, with a warning that names its line.

use std::io::BufReader;
use std::path::Path;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::format::verdicts::{Documents, MAX_DOCUMENT_BYTES, trim_to_object};
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, message};
use crate::source::{self, Input, Member, Stream};
use crate::verdict::SCHEMA_VERSION;
use crate::{Error, Result};

/// How many of a file's bad lines get a warning of their own. The rest are only counted.
const MAX_WARNINGS_PER_FILE: usize = 5;

/// A type that a stored verdict is parsed into. It needs only the fields that its user wants.
pub(crate) trait Versioned: DeserializeOwned {
    fn schema_version(&self) -> u32;
}

/// Reads any number of files, and collects what was wrong with them.
#[derive(Default)]
pub(crate) struct VerdictReader {
    /// The number of lines that were left out because they are not verdicts.
    pub skipped: usize,
    pub warnings: Vec<Text>,
    /// The first few warnings, without saying that a line is left out. They become the error if nothing is left.
    reasons: Vec<String>,
    pub verdict_count: usize,
}

/// Says whether a text is a single verdict that can't matter to the caller, and so need not be parsed.
pub(crate) type CanSkip<'f> = &'f dyn Fn(&[u8]) -> bool;

impl VerdictReader {
    /// Like [`Self::read_file`], for inputs in which every file is expected to hold verdicts.
    pub fn read_inputs<T: Versioned>(
        &mut self,
        inputs: Vec<Input>,
        can_skip: CanSkip,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for Member { name, path, opened } in inputs.into_iter().flat_map(Input::open) {
            // Spark writes this marker beside its output. It is empty on HDFS, and holds statistics on S3.
            if !path.ends_with("_SUCCESS") {
                let stream = opened.map_err(Error::at(Path::new(&*name)))?.stream;
                self.read_file(&name, stream, None, can_skip, take)?;
            }
        }
        Ok(())
    }

    /// Hands each verdict in the file to `take`, in order. To save time, text that doesn't mention the `wanted`
    /// application is not parsed. A verdict of a newer schema is an error.
    pub fn read_file<T: Versioned>(
        &mut self,
        name: &str,
        stream: Stream,
        wanted: Option<ApplicationId>,
        can_skip: CanSkip,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut documents = Documents::new(BufReader::with_capacity(64 << 10, source::as_utf8(stream)));
        let wanted_id = wanted.map(|id| id.to_string()).unwrap_or_default();
        let file = || Argument::Input(name.into());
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
                if can_skip(rest) {
                    good += 1;
                    break;
                }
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
                            let flaw = describe_flaw(rest, is_too_long, &error);
                            flaws.push(message!(stored_flaw_at, file = file(), line = line, flaw = flaw));
                        }
                        break;
                    }
                }
            }
        };
        if good == 0 && bad > MAX_WARNINGS_PER_FILE {
            self.warn(message!(stored_file_has_no_verdicts, flaw = flaws.remove(0)), None);
        } else {
            let unnamed = bad - flaws.len();
            for flaw in flaws {
                self.warn(message!(stored_line_left_out, flaw = flaw.clone()), Some(flaw));
            }
            if unnamed > 0 {
                self.warn(message!(stored_more_lines_left_out, file = file(), count = unnamed), None);
            }
        }
        if let Some(error) = read_error {
            let (line, error) = (documents.lines_read + 1, Argument::Quote(error.to_string()));
            self.warn(message!(stored_rest_left_out, file = file(), line = line, error = error), None);
        }
        self.verdict_count += good;
        self.skipped += bad;
        Ok(())
    }

    /// Says what was wrong, if the files held some text but not a single verdict.
    pub fn failure(&self) -> Option<String> {
        (self.verdict_count == 0 && !self.reasons.is_empty()).then(|| self.reasons.join("\n"))
    }

    /// `reason` is how [`Self::failure`] puts it, if that differs from the warning.
    fn warn(&mut self, warning: Text, reason: Option<Text>) {
        if self.reasons.len() < MAX_WARNINGS_PER_FILE {
            self.reasons.push(reason.as_ref().unwrap_or(&warning).to_string());
        }
        self.warnings.push(warning);
    }
}

/// Parses the JSON value that `text` starts with, and also returns what follows it.
pub(super) fn parse_first<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<(T, &[u8])> {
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
fn describe_flaw(text: &[u8], is_too_long: bool, error: &serde_json::Error) -> Text {
    let reason = error.to_string();
    // Serde's line and column count from the start of the document, not of the file, so they are dropped.
    let reason: String =
        reason.rsplit_once(" at line ").map_or(&*reason, |parts| parts.0).chars().take(200).collect();
    if !text.starts_with(b"{") {
        message!(stored_not_a_verdict)
    } else if is_too_long {
        message!(stored_too_long, limit = Argument::Size(format!("{} MiB", MAX_DOCUMENT_BYTES >> 20)))
    } else if error.is_data() {
        message!(stored_wrong_fields, reason = Argument::Quote(reason))
    } else if error.is_eof() || !text.trim_ascii_end().ends_with(b"}") {
        message!(stored_cut_short)
    } else if reason.starts_with("control character") {
        message!(stored_wrapped)
    } else {
        message!(stored_damaged_json, reason = Argument::Quote(reason))
    }
}
