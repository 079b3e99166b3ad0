//! Keeps each application's titles, fixes and evidence in a temporary file instead of in memory.
//!
//! A report shows few of these texts, but it knows which ones only after the last line, since any line may
//! be replaced by a later one.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use super::texts::RecordTexts;
use crate::{Error, Result};

/// The texts stay in memory up to this size, so that a small report needs no file.
const IN_MEMORY_BYTES: usize = 4 << 20;

/// Where an application's texts are in the store.
#[derive(Clone, Copy)]
pub(super) struct TextsHandle {
    start: u64,
    length: usize,
    /// The hash of their bytes.
    pub hash: u64,
}

/// A hash that is the same in every run, so that sorting by it gives the same order each time.
pub(super) fn stable_hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

pub(super) struct TextStore {
    file: RefCell<SpooledTempFile>,
    length: u64,
}

impl Default for TextStore {
    fn default() -> Self {
        Self { file: tempfile::spooled_tempfile(IN_MEMORY_BYTES).into(), length: 0 }
    }
}

impl TextStore {
    /// Appends the texts. All calls must come before the first [`get`](Self::get), which moves the cursor.
    pub fn put(&mut self, texts: &RecordTexts) -> Result<TextsHandle> {
        let bytes = serde_json::to_vec(texts).expect("texts can always be written as JSON");
        self.file.get_mut().write_all(&bytes).map_err(temporary_file_error)?;
        let handle = TextsHandle { start: self.length, length: bytes.len(), hash: stable_hash(&bytes) };
        self.length += bytes.len() as u64;
        Ok(handle)
    }

    /// Returns the texts as they were put, neither masked nor translated.
    pub fn get(&self, handle: TextsHandle) -> Result<RecordTexts> {
        let (mut file, mut bytes) = (self.file.borrow_mut(), vec![0; handle.length]);
        file.seek(SeekFrom::Start(handle.start))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(temporary_file_error)?;
        serde_json::from_slice(&bytes).map_err(|error| temporary_file_error(error.into()))
    }
}

fn temporary_file_error(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Refused(format!(
        "cannot use a temporary file in {}: {error}; set TMPDIR to another folder",
        folder.display()
    ))
}
