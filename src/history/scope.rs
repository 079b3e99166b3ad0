//! What a scan covers: everything under some roots, or the applications that `scan --list` has listed.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ids::ApplicationId;
use crate::source::store::{Entry, Place, Stores, local};
use crate::{Error, Result, source};

/// The logs to scan.
pub struct Scope {
    pub(super) roots: Vec<Entry>,
    pub(super) listed: Vec<(ApplicationId, Place)>,
}

/// A line of `--list`.
#[derive(Serialize, Deserialize)]
pub(super) struct ListLine {
    pub application: ApplicationId,
    pub locations: Vec<String>,
}

impl Scope {
    /// Everything at or under these places, which must exist.
    pub fn roots(places: &[Place]) -> Result<Self> {
        let root = |place: &Place| {
            let entry = absolute(place).and_then(|place| place.entry());
            match entry.map_err(place.failed())? {
                entry if is_special(&entry) => Err(Error::Refused(format!(
                    "{place} is a pipe or a device; scan reads folders and files"
                ))),
                entry => Ok(entry),
            }
        };
        Ok(Self { roots: places.iter().map(root).collect::<Result<_>>()?, listed: Vec::new() })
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
                listed.push((application, stores.place(location)?));
            }
        }
        Ok(Self { roots: Vec::new(), listed })
    }

    pub(super) fn places(&self) -> impl Iterator<Item = &Place> {
        self.roots.iter().map(|root| &root.place).chain(self.listed.iter().map(|(_, place)| place))
    }
}

/// Makes a local path absolute, because it is stored and may be used from another folder or machine. Links are
/// resolved only if the path has a `..`, since a link's name may say which application it is.
fn absolute(place: &Place) -> std::io::Result<Place> {
    if !place.is_local() {
        return Ok(place.clone());
    }
    let path: PathBuf = std::path::absolute(place.path())?.components().collect();
    let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
    Ok(if climbs { path.canonicalize()? } else { path }.as_path().into())
}

/// Whether the entry is a pipe, a socket or a device. Reading one may never end.
pub(super) fn is_special(entry: &Entry) -> bool {
    !entry.is_folder && entry.bytes == 0 && entry.place.is_local() && local::is_special(entry.place.path())
}

/// Whether the entry is the scan's output file. `out` must be a canonical path.
pub(super) fn is_output(entry: &Entry, out: Option<&Path>) -> bool {
    out.is_some_and(|out| out.file_name() == entry.place.path().file_name() && entry.place.identity() == out)
}
