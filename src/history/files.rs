//! One application's files, and what is known about them before they are read.

use std::io;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::bundle::Bundle;
use super::location::Location;
use super::scope::is_output;
use super::{names, pool, short_hash};
use crate::Input;
use crate::format::Sections;
use crate::ids::ApplicationId;
use crate::source::store::{FileInfo, StorePath};

pub(super) struct ApplicationFiles {
    pub id: ApplicationId,
    pub locations: Vec<String>,
    parts: Vec<Part>,
}

enum Part {
    File(FileInfo),
    Shared(Arc<Bundle>),
    /// A path whose files could not be listed.
    Unlisted(StorePath, io::Error),
}

impl ApplicationFiles {
    /// Lists the files at the locations. The scan's output file `out` is left out, even if it is among them.
    pub fn list(id: ApplicationId, locations: Vec<Location>, out: Option<&Path>) -> Self {
        let (names, mut parts) = (locations.iter().map(ToString::to_string).collect(), Vec::new());
        for location in locations {
            match location {
                Location::Exclusive(FileInfo { path, is_folder: true, .. }) => {
                    let unlisted = |error| Part::Unlisted(path.clone(), error);
                    parts.extend(path.files().into_iter().map(|file| file.map_or_else(unlisted, Part::File)));
                }
                Location::Exclusive(file) => parts.push(Part::File(file)),
                Location::Shared(bundle) => parts.push(Part::Shared(bundle)),
                Location::Lost(path, error) => parts.push(Part::Unlisted(path, error)),
            }
        }
        parts.retain(|part| !matches!(part, Part::File(file) if is_output(file, out)));
        Self { id, locations: names, parts }
    }

    fn entries(&self) -> impl Iterator<Item = &FileInfo> {
        self.parts.iter().filter_map(|part| match part {
            Part::File(file) => Some(file),
            Part::Shared(bundle) => Some(&bundle.entry),
            Part::Unlisted(..) => None,
        })
    }

    pub fn is_all_listed(&self) -> bool {
        self.entries().count() == self.parts.len()
    }

    /// When the newest file was written.
    pub fn modified(&self) -> Option<Timestamp> {
        self.entries().filter_map(|file| file.modified).max()
    }

    /// A hash of the files' paths, sizes and times, by which a later scan sees whether they have changed.
    pub fn stamp(&self) -> String {
        let mut hasher = Sha256::new();
        for FileInfo { path, bytes, modified, .. } in self.entries() {
            hasher.update(path.to_string());
            hasher.update(bytes.to_be_bytes());
            hasher.update(modified.map_or(0, Timestamp::as_nanosecond).to_be_bytes());
        }
        // A later scan skips the survey of a file if the stamp shows that it holds only this application, so a
        // shared file must get a different stamp.
        hasher.update([u8::from(self.parts.iter().any(|part| matches!(part, Part::Shared(_))))]);
        short_hash(hasher)
    }

    /// The user in whose folder YARN aggregated the files.
    pub fn user_from_folder(&self) -> Option<&str> {
        self.parts.iter().find_map(|part| match part {
            Part::File(file) => names::user(file.path.as_path()),
            Part::Unlisted(folder, _) => names::user_above(folder.as_path()),
            Part::Shared(_) => None,
        })
    }

    /// The user recorded in the first file, if that is an aggregated file. Only its start or its index is read.
    pub fn user_from_header(&self) -> Option<Arc<str>> {
        let Some(Part::File(file)) = self.parts.first() else { return None };
        let mut sections = Sections::new(vec![Input::from_info(file.clone())]);
        pool::catch_panic(|| sections.next_section()).ok()?;
        sections.user
    }

    /// An input for each file, with its size in bytes.
    pub fn into_inputs(self) -> Vec<(Input, u64)> {
        let mut inputs = Vec::new();
        for part in self.parts {
            match part {
                Part::File(file @ FileInfo { bytes, .. }) => inputs.push((Input::from_info(file), bytes)),
                Part::Shared(bundle) => inputs.extend(bundle.inputs(self.id)),
                Part::Unlisted(path, error) => inputs.push((Input::unread(&path.to_string(), error), 0)),
            }
        }
        inputs
    }
}
