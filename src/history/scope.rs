//! What a scan goes through: roots, or the applications that an earlier step has listed.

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
pub(super) struct Listed {
    pub application: ApplicationId,
    pub locations: Vec<String>,
}

impl Scope {
    /// All that lies at or below these places, which must exist.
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

    /// The applications in some of the lines that [`super::Scan::list`] wrote. Messages call them `name`.
    pub fn listed(name: &str, lines: impl Read, stores: &Stores) -> Result<Self> {
        let mut listed = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(source::as_utf8(lines)).lines()) {
            let line = line.map_err(Error::at(Path::new(name)))?;
            if line.trim().is_empty() {
                continue;
            }
            let wrong =
                |why| Error::Refused(format!("{name}:{number} is not a line of `scan --list`: {why}"));
            let Listed { application, locations } =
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

/// Lines are read again from other folders and on other machines. Links stay, since their names may tell.
fn absolute(place: &Place) -> std::io::Result<Place> {
    if !place.is_local() {
        return Ok(place.clone());
    }
    let path: PathBuf = std::path::absolute(place.path())?.components().collect();
    let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
    Ok(if climbs { path.canonicalize()? } else { path }.as_path().into())
}

/// Whether it is a pipe, a socket or a device, which may never end.
pub(super) fn is_special(entry: &Entry) -> bool {
    !entry.is_folder && entry.bytes == 0 && entry.place.is_local() && local::is_special(entry.place.path())
}

/// Whether it is the file that the scan writes, whose path is canonical.
pub(super) fn is_output(entry: &Entry, out: Option<&Path>) -> bool {
    out.is_some_and(|out| out.file_name() == entry.place.path().file_name() && entry.place.identity() == out)
}
