//! Reads stored verdicts, one a line, pretty-printed or in an array, and says where something else stands.

mod aside;
mod documents;
mod head;

use std::io::{BufRead, BufReader};

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use self::aside::Aside;
use self::documents::{Documents, MAX_BYTES, unbracketed};
pub(crate) use self::head::Own;
use crate::ids::ApplicationId;
use crate::source::{self, Stream};
use crate::text::words::counted;
use crate::verdict::SCHEMA_VERSION;
use crate::{Error, Result};

/// How many of a file's bad lines get a warning of their own.
const WARNINGS_OF_FILE: usize = 5;
const LEFT_OUT: &str = "; it is left out";

/// As much of a verdict as a caller needs.
pub(crate) trait Document: DeserializeOwned {
    fn schema_version(&self) -> u32;
}

#[derive(Default)]
pub(crate) struct Reading {
    /// The lines that are no verdict.
    pub skipped: usize,
    pub warnings: Vec<String>,
    verdicts: usize,
}

impl Reading {
    /// Hands each verdict to `take`, in order. Those that don't mention `wanted` are not even parsed.
    pub fn file<T: Document>(
        &mut self,
        name: &str,
        stream: Stream,
        wanted: Option<ApplicationId>,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let documents = Documents::new(BufReader::with_capacity(64 << 10, source::as_utf8(stream)));
        self.documents(name, documents, &wanted.map(|id| id.to_string()).unwrap_or_default(), take)
    }

    fn documents<T: Document>(
        &mut self,
        name: &str,
        mut documents: Documents<impl BufRead>,
        mention: &str,
        take: &mut impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (mut good, mut bad, mut flaws) = (0, 0, Vec::new());
        let damage = loop {
            let line = match documents.advance() {
                Ok(Some(line)) => line,
                end => break end.err(),
            };
            let newer = |version| {
                Error::Refused(format!(
                    "{name}:{line}: schema_version {version} needs a newer yarndiag; this one reads {SCHEMA_VERSION}"
                ))
            };
            let mut rest = unbracketed(&documents.document);
            while !rest.is_empty() && (rest.contains_str(mention) || documents.document.len() >= MAX_BYTES) {
                match first::<T>(rest) {
                    Ok((own, _)) if own.schema_version() > SCHEMA_VERSION => {
                        return Err(newer(own.schema_version()));
                    }
                    Ok((own, after)) => {
                        (good, rest) = (good + 1, unbracketed(after));
                        take(own)?;
                    }
                    Err(error) => {
                        if let Some(version) = version_of(rest).filter(|&own| own > SCHEMA_VERSION) {
                            return Err(newer(version));
                        }
                        bad += 1;
                        if flaws.len() < WARNINGS_OF_FILE {
                            flaws.push(format!(
                                "{name}:{line}: {}",
                                flaw(rest, documents.document.len(), &error)
                            ));
                        }
                        break;
                    }
                }
            }
        };
        if good == 0 && bad > WARNINGS_OF_FILE {
            self.warnings.push(format!("{}; the file holds no verdicts", flaws[0]));
        } else {
            self.warnings.extend(flaws.iter().map(|flaw| format!("{flaw}{LEFT_OUT}")));
            if bad > flaws.len() {
                self.warnings.push(format!("{name}: {} left out", counted(bad - flaws.len(), "more line")));
            }
        }
        self.warnings.extend(
            damage.map(|error| {
                format!("{name}:{}: {error}; all from here on is left out", documents.lines + 1)
            }),
        );
        self.verdicts += good;
        self.skipped += bad;
        Ok(())
    }

    /// Why there is no verdict, if all that was read was something else.
    pub fn failure(&self) -> Option<String> {
        let first = self.warnings.iter().take(WARNINGS_OF_FILE);
        let first: Vec<_> = first.map(|warning| warning.trim_end_matches(LEFT_OUT)).collect();
        (self.verdicts == 0 && !first.is_empty()).then(|| first.join("\n"))
    }
}

/// The value that `text` starts with, and what follows it.
fn first<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<(T, &[u8])> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    let value = values.next().expect("the text is not blank")?;
    Ok((value, &text[values.byte_offset()..]))
}

fn version_of(text: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        schema_version: u32,
    }
    text.starts_with(b"{").then(|| first::<Versioned>(text).ok())?.map(|(own, _)| own.schema_version)
}

/// `text` is the end of a document of `length` bytes.
fn flaw(text: &[u8], length: usize, error: &serde_json::Error) -> String {
    let reason = error.to_string();
    // Its line and column count from the document's start, not the file's.
    let reason: String =
        reason.rsplit_once(" at line ").map_or(&*reason, |parts| parts.0).chars().take(200).collect();
    if !text.starts_with(b"{") {
        "this is not a verdict".into()
    } else if length >= MAX_BYTES {
        format!("this is longer than {} MiB, which is the limit", MAX_BYTES >> 20)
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
