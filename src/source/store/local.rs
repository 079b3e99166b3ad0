//! Lists files on this machine.

use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{FileInfo, Storage, StorePath, is_hidden, reading_order};
use crate::message::{Argument, message};
use crate::source::reason::{Reason, reason_text};

pub(super) fn info(path: PathBuf) -> io::Result<FileInfo> {
    Ok(described(&path.metadata()?, path))
}

/// Lists a folder. Broken links are left out, and so are entries that are deleted during the listing. Any
/// other link that can't be followed is listed as a file, so that opening it reports the reason.
pub(super) fn list(folder: &Path) -> io::Result<Vec<FileInfo>> {
    let listed = |found: DirEntry| match info(found.path()) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Ok(described(&found.metadata()?, found.path()))
        }
        entry => entry,
    };
    let entries = folder.read_dir()?.map(|found| listed(found?));
    entries
        .filter(|entry| !entry.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound))
        .collect()
}

pub(super) fn files(folder: &Path) -> Vec<io::Result<FileInfo>> {
    let walk = |follows| -> Vec<_> {
        WalkDir::new(folder)
            .follow_links(follows)
            .sort_by_key(|entry| reading_order(&entry.file_name().to_string_lossy()))
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name().as_encoded_bytes()))
            .collect()
    };
    // To detect loops, a walk that follows links first opens every folder above the one it starts in. So
    // links are followed only if there are any.
    let plain = walk(false);
    let all = if plain.iter().flatten().any(|found| found.path_is_symlink()) { walk(true) } else { plain };
    let files = all.into_iter().filter_map(|found| match found {
        Ok(found) => found.file_type().is_file().then(|| info(found.into_path())),
        Err(error) => Some(Err(with_reason(error))),
    });
    files.collect()
}

/// Adds the system's reason to an error, since walkdir's own message leaves it out.
fn with_reason(error: walkdir::Error) -> io::Error {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => {
            let file = Argument::Input(path.display().to_string());
            let text = message!(input_file_and_reason, file = file, reason = reason_text(cause));
            io::Error::new(cause.kind(), Reason::new(text))
        }
        None => error.into(),
    }
}

fn described(metadata: &Metadata, path: PathBuf) -> FileInfo {
    FileInfo {
        path: StorePath(Storage::Local(path)),
        is_folder: metadata.is_dir(),
        bytes: metadata.len(),
        modified: metadata.modified().ok().and_then(|time| time.try_into().ok()),
        packed: None,
    }
}
