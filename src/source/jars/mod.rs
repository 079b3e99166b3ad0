//! Finds the jar that holds a class. [`Jars`] searches the user's own jar files, and [`names`] knows which
//! artifact usually holds it.

mod archive;
pub(crate) mod names;

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

pub(crate) use self::archive::{JarContent, JarMatch, WantedClass};
use crate::error::{Error, Result};
use crate::source::local_file;
use crate::source::reason::reason_text;
use crate::source::store::StorePath;

/// Jar files to look into when the cause is about a class.
#[derive(Debug, Default)]
pub struct Jars(Vec<StorePath>);

impl Jars {
    /// Collects the given jar files, and all `.jar` files below the given folders.
    pub fn below(paths: &[PathBuf]) -> Result<Self> {
        Self::at(&paths.iter().map(|path| path.as_path().into()).collect::<Vec<_>>())
    }

    /// The same as [`Self::below`], for files on this machine, HDFS or an object store.
    #[doc(hidden)]
    pub fn at(paths: &[StorePath]) -> Result<Self> {
        let mut jars = Vec::new();
        for path in paths {
            let found =
                if path.is_local() { local_jars(path.as_path())? } else { path.files_with_extension("jar")? };
            if found.is_empty() {
                return Err(Error::NotFound(format!("{path} holds no .jar files")));
            }
            jars.extend(found);
        }
        let mut seen = std::collections::HashSet::new();
        jars.retain(|jar| seen.insert(jar.identity()));
        Ok(Self(jars))
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// Searches each jar, and each jar directly inside one. Jars that have nothing to do with the class are
    /// left out of the result.
    pub(crate) fn search(&self, wanted: &WantedClass) -> Vec<JarMatch> {
        let search = |path: &StorePath| {
            let jar = path.to_string();
            match open(path) {
                Ok(file) => archive::search(BufReader::new(file), jar, wanted, true),
                Err(error) => vec![JarMatch { jar, content: JarContent::Unreadable(reason_text(&error)) }],
            }
        };
        self.0.par_iter().flat_map_iter(search).collect()
    }
}

fn local_jars(path: &Path) -> Result<Vec<StorePath>> {
    path.metadata().map_err(Error::at(path))?;
    let mut jars = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let (depth, file) = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => (entry.depth(), entry.into_path()),
            // A broken link to a jar is kept, so that it is reported with the other jars that can't be read.
            Err(error) => (error.depth(), error.path().unwrap_or(path).to_owned()),
        };
        if file.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar")) {
            jars.push(file.as_path().into());
        } else if depth == 0 {
            let file = file.display();
            return Err(Error::NotFound(format!(
                "{file} is no .jar file or folder; name logs before --jars"
            )));
        }
    }
    Ok(jars)
}

/// Opens a jar for random access, which its index at the end requires. A jar on a server is first copied to a
/// temporary file.
fn open(jar: &StorePath) -> io::Result<File> {
    if jar.is_local() {
        return local_file::open_file(jar.as_path());
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut jar.open()?, &mut copy).map(|_| copy)
}
