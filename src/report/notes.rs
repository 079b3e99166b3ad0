//! The texts of each application, set aside in a temporary file. Few are ever shown, but which is
//! known only at the end, since any line may yet be superseded.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::entry::Finding;
use crate::privacy::secrets;
use crate::verdict::Evidence;
use crate::{Error, Result};

/// A small report needs no file.
const IN_MEMORY_BYTES: usize = 4 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Note {
    pub locations: Vec<String>,
    pub error: Option<String>,
    pub quotes: Vec<Quote>,
}

impl Note {
    /// An earlier release masked less. Only the notes that are shown pay for this.
    pub fn masked(mut self) -> Self {
        let of_quotes = self.quotes.iter_mut().flat_map(|Quote { title, evidence, fix }| {
            let lines = evidence.iter_mut().flat_map(|line| line.input.iter_mut().chain([&mut line.text]));
            lines.chain([title]).chain(fix)
        });
        secrets::mask_together(of_quotes.chain(&mut self.locations).chain(&mut self.error).collect());
        self
    }
}

/// A finding's texts.
#[derive(Serialize, Deserialize)]
pub(super) struct Quote {
    pub title: String,
    pub evidence: Vec<Evidence>,
    pub fix: Option<String>,
}

impl Quote {
    /// Takes them out of the finding, with at most `lines` of its evidence.
    pub fn take(finding: &mut Finding, lines: usize) -> Self {
        let (title, evidence) =
            (std::mem::take(&mut finding.title), finding.evidence.drain(..).take(lines).collect());
        let fix = finding.fixes.drain(..).next().map(|fix| match fix.risk {
            Some(risk) => format!("{} Risk: {risk}", fix.text),
            None => fix.text,
        });
        Self { title, evidence, fix }
    }
}

/// Where a note lies.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    start: u64,
    length: usize,
    /// Of its bytes.
    pub hash: u64,
}

/// The same in every run, so that an order by it is too.
pub(super) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

pub(super) struct Notes {
    file: RefCell<SpooledTempFile>,
    length: u64,
}

impl Default for Notes {
    fn default() -> Self {
        Self { file: tempfile::spooled_tempfile(IN_MEMORY_BYTES).into(), length: 0 }
    }
}

impl Notes {
    /// All are put before any is got.
    pub fn put(&mut self, note: &Note) -> Result<Slot> {
        let bytes = serde_json::to_vec(note).expect("notes hold only what JSON can");
        self.file.get_mut().write_all(&bytes).map_err(failed)?;
        let slot = Slot { start: self.length, length: bytes.len(), hash: hash(&bytes) };
        self.length += bytes.len() as u64;
        Ok(slot)
    }

    /// As it was put, and not yet [masked](Note::masked).
    pub fn get(&self, slot: Slot) -> Result<Note> {
        let (mut file, mut bytes) = (self.file.borrow_mut(), vec![0; slot.length]);
        file.seek(SeekFrom::Start(slot.start)).and_then(|_| file.read_exact(&mut bytes)).map_err(failed)?;
        serde_json::from_slice(&bytes).map_err(|error| failed(error.into()))
    }
}

fn failed(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Refused(format!(
        "cannot use a temporary file in {}: {error}; set TMPDIR to another folder",
        folder.display()
    ))
}
