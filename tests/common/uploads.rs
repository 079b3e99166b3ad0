//! Extracts the logs from aggregated files, and compares them with the logs that were uploaded.

use std::path::{Path, PathBuf};

use yarndiag::Input;

use super::files::{self, Files, under};
use super::piped;

pub const APPLICATION: &str = "application_1700000000000_0007";

/// Joins the parts of each log across several uploads.
pub fn joined(uploads: impl IntoIterator<Item = Files>) -> Files {
    let mut logs = Files::new();
    for (name, bytes) in uploads.into_iter().flatten() {
        logs.entry(name).or_default().extend(bytes);
    }
    logs
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    Path,
    /// Each file is piped into a separate run, so its name is unknown. A node's oldest file goes first.
    Pipe,
}

/// The logs that `split` finds at `path`, and its warnings.
pub fn split(path: &Path, way: Way) -> (Files, Vec<String>) {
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
        let (logs, more) =
            files::split(inputs).unwrap_or_else(|error| (Files::new(), vec![error.to_string()]));
        warnings.extend(more);
        logs
    }));
    (logs, warnings)
}

/// Describes each log that is missing, unexpected or different.
pub fn differences(found: &Files, expected: &Files) -> Vec<String> {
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
