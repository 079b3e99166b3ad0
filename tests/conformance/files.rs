//! Sets of logs on disk, and what yarndiag makes of them. `tests/aggregated.rs` uses it too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use yarndiag::{Input, extract};

use crate::common::piped;

/// Logs by `<container>/<log type>`.
pub type Logs = BTreeMap<String, Vec<u8>>;

pub const APPLICATION: &str = "application_1700000000000_0007";

/// The files at or under `path`, in the order of their names.
pub fn under(path: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn read(folder: &Path) -> Logs {
    let name = |file: &Path| file.strip_prefix(folder).unwrap().display().to_string();
    under(folder).map(|file| (name(&file), std::fs::read(file).unwrap())).collect()
}

/// The whole logs that several uploads make.
pub fn joined(uploads: impl IntoIterator<Item = Logs>) -> Logs {
    let mut logs = Logs::new();
    for (name, bytes) in uploads.into_iter().flatten() {
        logs.entry(name).or_default().extend(bytes);
    }
    logs
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    Path,
    /// A run for each file, which comes without its name. A node's oldest file goes first.
    Pipe,
}

/// The logs that `split` finds at `path`, and its warnings.
pub fn split(path: &Path, way: Way) -> (Logs, Vec<String>) {
    let runs = match way {
        Way::Path => vec![Input::from_path(path).unwrap()],
        Way::Pipe => {
            let ends_with = |file: &PathBuf, end| file.to_string_lossy().ends_with(end);
            let mut files: Vec<_> = under(path).filter(|file| !ends_with(file, "-checksum")).collect();
            files.sort_by_key(|file| ends_with(file, ".tmp"));
            files.iter().map(|file| vec![piped(std::fs::read(file).unwrap(), 4093)]).collect()
        }
    };
    let mut warnings = Vec::new();
    let logs = joined(runs.into_iter().map(|inputs| {
        let folder = tempfile::tempdir().unwrap();
        match extract::split(inputs, folder.path()) {
            Ok((_, more)) => warnings.extend(more),
            Err(error) => warnings.push(error.to_string()),
        }
        read(folder.path())
    }));
    (logs, warnings)
}

/// A line for each log that is not the same in both.
pub fn differences(found: &Logs, expected: &Logs) -> Vec<String> {
    let wrong = expected.iter().filter_map(|(name, bytes)| match found.get(name) {
        None => Some(format!("{name:?} of {} bytes is missing", bytes.len())),
        Some(other) if other == bytes => None,
        Some(other) => {
            let same = bytes.iter().zip(other).take_while(|(a, b)| a == b).count();
            Some(format!(
                "{name:?} has {} bytes for {}, and differs from {same} on",
                other.len(),
                bytes.len()
            ))
        }
    });
    let extra = found.iter().filter(|(name, _)| !expected.contains_key(*name));
    wrong.chain(extra.map(|(name, bytes)| format!("{name:?} of {} bytes is made up", bytes.len()))).collect()
}
