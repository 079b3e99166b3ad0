//! Writes each log to a file of its own.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::{Numbered, left_out, strays, texts};
use crate::format::{self, Section};
use crate::{Error, Input, Result};

/// The folder for logs that name no container.
const NO_CONTAINER: &str = "no-container";
/// File systems take 255 bytes, and a name that repeats gets a number.
const MAX_NAME: usize = 240;

/// Writes each log to `folder/<container>/<log type>`. Gives the number of files, and the warnings.
///
/// The sections of one log are joined, as in `cat`. No file that exists is touched.
pub fn split(inputs: Vec<Input>, folder: &Path) -> Result<(usize, Vec<String>)> {
    let (mut numbered, mut written, mut taken) = (Numbered::new(inputs), BTreeMap::new(), HashMap::new());
    while let Some(section) = numbered.next(|_| true) {
        let key = section.key();
        if !written.contains_key(&key) {
            written.insert(key.clone(), (create(folder, &section, &mut taken)?, section, 0));
        }
        let (path, _, bytes) = written.get_mut(&key).expect("it was just put there");
        let file = OpenOptions::new().append(true).open(&path);
        let copied = file.and_then(|mut file| io::copy(&mut numbered.sections.stream(), &mut file));
        *bytes += copied.map_err(Error::at(path))?;
    }
    let mut warnings = texts(numbered.sections.finish()?);
    let is_stray = strays(written.values().map(|(_, section, _)| section));
    for (_, (path, section, bytes)) in written.extract_if(.., |_, (_, section, _)| is_stray(section)) {
        fs::remove_file(&path).map_err(Error::at(&path))?;
        // This fails, rightly, if the folder holds other text.
        let _ = fs::remove_dir(folder.join(NO_CONTAINER));
        warnings.push(left_out(&section, bytes));
    }
    if written.is_empty() { Err(format::nothing_read(Vec::new())) } else { Ok((written.len(), warnings)) }
}

/// A log's name comes from the input, so it is kept from being a path, on Windows too.
fn file_name(section: &Section) -> String {
    let name = section.name.log_type.as_deref().unwrap_or("text");
    let mut name =
        name.replace(|c: char| c == '/' || c == '\\' || (cfg!(windows) && c == ':') || c.is_control(), "_");
    name.truncate(name.floor_char_boundary(MAX_NAME));
    if name.trim_matches('.').is_empty() {
        name.insert(0, '_');
    }
    name
}

/// Makes a new, empty file for a log. `taken` has the paths that were made, and how often each was asked for.
fn create(out: &Path, section: &Section, taken: &mut HashMap<PathBuf, usize>) -> Result<PathBuf> {
    let folder = out.join(section.name.container.map_or(NO_CONTAINER.into(), |id| id.to_string()));
    fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
    if folder.is_symlink() {
        return Err(Error::at(&folder)(io::Error::other("is a link, which may lead outside --out")));
    }
    let name = file_name(section);
    let mut path = folder.join(&name);
    while taken.contains_key(&path) {
        let count = taken.entry(folder.join(&name)).or_default();
        *count += 1;
        path = folder.join(format!("{name}~{count}"));
    }
    taken.insert(path.clone(), 1);
    File::create_new(&path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::at(&path)(io::Error::other(
            "exists already, and split overwrites nothing; name another --out",
        )),
        _ => Error::at(&path)(error),
    })?;
    Ok(path)
}
