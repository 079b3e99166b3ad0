//! What a scan covers: everything under some roots, or the applications that `scan --list` has listed.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ids::ApplicationId;
use crate::source::local_file;
use crate::source::store::{FileInfo, StorePath, Stores};
use crate::{Error, Result, source};

/// The logs to scan.
pub struct Scope {
    pub(super) roots: Vec<FileInfo>,
    pub(super) listed: Vec<(ApplicationId, StorePath)>,
}

/// A line of `--list`.
#[derive(Serialize, Deserialize)]
pub(super) struct ListLine {
    pub application: ApplicationId,
    pub locations: Vec<String>,
}

impl Scope {
    /// Everything at or under these paths, which must exist.
    pub fn roots(paths: &[StorePath]) -> Result<Self> {
        let root = |path: &StorePath| {
            let entry = absolute(path).and_then(|path| path.info());
            match entry.map_err(path.failed())? {
                entry if is_special(&entry) => {
                    Err(Error::Refused(format!("{path} is a pipe or a device; scan reads folders and files")))
                }
                entry => Ok(entry),
            }
        };
        Ok(Self { roots: paths.iter().map(root).collect::<Result<_>>()?, listed: Vec::new() })
    }

    /// The applications in lines that [`super::Scan::list`] wrote. Error messages refer to the lines as `name`.
    pub fn listed(name: &str, lines: impl Read, stores: &Stores) -> Result<Self> {
        let mut listed = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(source::as_utf8(lines)).lines()) {
            let line = line.map_err(Error::at(Path::new(name)))?;
            if line.trim().is_empty() {
                continue;
            }
            let wrong =
                |why| Error::Refused(format!("{name}:{number} is not a line of `scan --list`: {why}"));
            let ListLine { application, locations } =
                serde_json::from_str(&line).map_err(|error| wrong(error.to_string()))?;
            if locations.is_empty() {
                return Err(wrong("it has no locations".into()));
            }
            for location in locations {
                listed.push((application, stores.resolve(location)?));
            }
        }
        Ok(Self { roots: Vec::new(), listed })
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &StorePath> {
        self.roots.iter().map(|root| &root.path).chain(self.listed.iter().map(|(_, path)| path))
    }
}

/// Makes a local path absolute, because it is stored and may be used from another folder or machine. Links are
/// resolved only if the path has a `..`, since a link's name may say which application it is.
fn absolute(path: &StorePath) -> std::io::Result<StorePath> {
    if !path.is_local() {
        return Ok(path.clone());
    }
    let path: PathBuf = std::path::absolute(path.as_path())?.components().collect();
    let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
    Ok(if climbs { path.canonicalize()? } else { path }.as_path().into())
}

/// Whether the entry is a pipe, a socket or a device. Reading one may never end.
pub(super) fn is_special(entry: &FileInfo) -> bool {
    !entry.is_folder
        && entry.bytes == 0
        && entry.path.is_local()
        && local_file::is_special(entry.path.as_path())
}

/// Whether the entry is the scan's output file. `out` must be a canonical path.
pub(super) fn is_output(entry: &FileInfo, out: Option<&Path>) -> bool {
    out.is_some_and(|out| out.file_name() == entry.path.as_path().file_name() && entry.path.identity() == out)
}
