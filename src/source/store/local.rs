//! This machine's files.

use std::fs::{DirEntry, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Entry, Inner, Place, in_order, is_hidden};

pub(super) fn entry(path: PathBuf) -> io::Result<Entry> {
    Ok(described(&path.metadata()?, path))
}

/// Whether it is a pipe, a socket or a device, or a link to one. Opening or reading it may never end.
pub(crate) fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|own| !own.is_file() && !own.is_dir())
}

pub(crate) fn special_error() -> io::Error {
    io::Error::other("it is a pipe or a device, not a file")
}

/// Opens what must be an ordinary file, and never waits for a pipe's writer.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    if is_special(path) { Err(special_error()) } else { File::open(path) }
}

/// Leaves out what is gone by the time it is looked at, and links to nothing. Any other link that can't be
/// followed is listed as a file, and says why when it is opened.
pub(super) fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let listed = |found: DirEntry| match entry(found.path()) {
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

pub(super) fn files(folder: &Path) -> Vec<io::Result<Entry>> {
    let walk = |follows| -> Vec<_> {
        WalkDir::new(folder)
            .follow_links(follows)
            .sort_by_key(|entry| in_order(&entry.file_name().to_string_lossy()))
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name().as_encoded_bytes()))
            .collect()
    };
    // To know a loop, a walk that follows links first opens every folder above its own.
    let plain = walk(false);
    let all = if plain.iter().flatten().any(|found| found.path_is_symlink()) { walk(true) } else { plain };
    let files = all.into_iter().filter_map(|found| match found {
        Ok(found) => found.file_type().is_file().then(|| entry(found.into_path())),
        Err(error) => Some(Err(with_reason(error))),
    });
    files.collect()
}

/// walkdir's own message leaves out what the system said.
fn with_reason(error: walkdir::Error) -> io::Error {
    match error.path().zip(error.io_error()) {
        Some((path, reason)) => io::Error::new(reason.kind(), format!("{}: {reason}", path.display())),
        None => error.into(),
    }
}

fn described(metadata: &Metadata, path: PathBuf) -> Entry {
    Entry {
        place: Place(Inner::Local(path)),
        is_folder: metadata.is_dir(),
        bytes: metadata.len(),
        modified: metadata.modified().ok().and_then(|time| time.try_into().ok()),
    }
}
