//! `split`: writes each log to a file of its own.

mod log_file;
mod staging;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use self::log_file::LogFile;
use self::staging::Staging;
use super::sections::NumberedSections;
use super::stray::{stray_text_test, stray_text_warning};
use crate::format::{self, Section, Warning};
use crate::text::words::list;
use crate::{Error, Input, Result};

/// The folder for logs that name no container.
const NO_CONTAINER: &str = "no-container";
/// File systems allow names of 255 bytes. The rest is left for the number that a repeated name gets.
const MAX_NAME_BYTES: usize = 240;

/// Writes each log to `folder/<container>/<log type>`. Returns the number of files, and the warnings.
///
/// The sections of one log are joined, as in `cat`. Any input may hold another section, so the files get
/// their names only after the last input is read. A file that is already there is never changed. It
/// counts as written if it is equal to its log, and otherwise it is an error once the others are written.
pub fn split(inputs: Vec<Input>, folder: &Path) -> Result<(usize, Vec<String>)> {
    let (mut numbered, mut staging) = (NumberedSections::new(inputs), Staging::new(folder));
    let (mut logs, mut taken, mut last_of_file) = (BTreeMap::new(), HashMap::new(), HashMap::new());
    while let Some(section) = numbered.next(|_| true) {
        last_of_file.insert(section.origin.id, section.key());
        let (file, _) = match logs.entry(section.key()) {
            Entry::Occupied(log) => log.into_mut(),
            Entry::Vacant(log) => {
                log.insert((LogFile::new(path_for(folder, &section, &mut taken), &mut staging)?, section))
            }
        };
        file.append(numbered.sections.stream())?;
    }
    let cut: HashSet<_> =
        numbered.sections.interrupted.iter().filter_map(|id| last_of_file.get(id)).collect();
    let mut warnings = Warning::texts(numbered.sections.finish()?);
    let is_stray = stray_text_test(logs.values().map(|(_, section)| section));
    let stray = logs.extract_if(.., |_, (_, section)| is_stray(section));
    warnings.extend(stray.map(|(_, (file, section))| stray_text_warning(&section, file.bytes)));
    if logs.is_empty() {
        return Err(format::nothing_read(Vec::new()));
    }
    // A log whose input failed is incomplete. If it were written, a retry could not replace it.
    warnings.extend(logs.extract_if(.., |key, _| cut.contains(key)).map(|(_, (file, _))| {
        format!("{} was not written, because reading its input failed; run split again", file.path.display())
    }));
    if logs.is_empty() {
        return Err(Error::NothingRead(warnings));
    }
    let count = logs.len();
    finish(logs.into_values().map(|(file, _)| file)).map(|()| (count, warnings))
}

/// Gives each file its final name, and fails at the end if any name was taken by different content.
fn finish(files: impl Iterator<Item = LogFile>) -> Result<()> {
    let mut different = Vec::new();
    for file in files {
        let name = file.path.display().to_string();
        if !file.finish()? {
            different.push(name);
        }
    }
    let (state, them) = match different.len() {
        0 => return Ok(()),
        1 => ("already exists and differs from its log", "it"),
        _ => ("already exist and differ from their logs", "them"),
    };
    Err(Error::Refused(format!(
        "{} {state}, and split never overwrites a file; delete {them} and run split again, or choose another --out",
        list(different)
    )))
}

/// A log's name comes from the input and can't be trusted, so anything that could make it a path is replaced.
fn file_name(section: &Section) -> String {
    let name = section.name.log_type.as_deref().unwrap_or("text");
    let mut name =
        name.replace(|c: char| c == '/' || c == '\\' || (cfg!(windows) && c == ':') || c.is_control(), "_");
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    if name.trim_matches('.').is_empty() {
        name.insert(0, '_');
    }
    name
}

/// Returns a path that no other log has. `taken` holds the paths in use, and how often each was asked for.
fn path_for(out: &Path, section: &Section, taken: &mut HashMap<PathBuf, usize>) -> PathBuf {
    let folder = out.join(section.name.container.map_or(NO_CONTAINER.into(), |id| id.to_string()));
    let name = file_name(section);
    let mut path = folder.join(&name);
    while taken.contains_key(&path) {
        let count = taken.entry(folder.join(&name)).or_default();
        *count += 1;
        path = folder.join(format!("{name}~{count}"));
    }
    taken.insert(path.clone(), 1);
    path
}
