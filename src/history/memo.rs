//! Remembers the applications that were read and then filtered out. They have no line, so without this
//! each `scan --failed` would read all that succeeded again.
//!
//! It only saves time. Whatever is lost of it, or can't be written, is read again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::filter::Facts;
use super::output;

#[derive(Default)]
pub(super) struct Memo {
    known: HashMap<String, Facts>,
    /// Its own and the output's. A stream has none.
    paths: Option<(PathBuf, PathBuf)>,
    /// Made only once there is something to remember.
    file: OnceLock<Option<File>>,
}

impl Memo {
    pub fn beside(out: Option<&Path>) -> Self {
        let paths = out.map(|out| (output::beside(out, "filtered"), out.into()));
        let is_usable = |(path, _): &(PathBuf, _)| !path.symlink_metadata().is_ok_and(|own| !own.is_file());
        let Some(paths) = paths.filter(is_usable) else { return Self::default() };
        let lines = File::open(&paths.0).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        let known =
            lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()).collect();
        Self { known, paths: Some(paths), file: OnceLock::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Facts> {
        self.known.get(key)
    }

    pub fn add(&self, key: &str, facts: &Facts) {
        let open = || {
            let (path, out) = self.paths.as_ref()?;
            let file = File::options().create(true).append(true).open(path).ok()?;
            let _ = fs::metadata(out).and_then(|out| file.set_permissions(out.permissions()));
            Some(file)
        };
        if let (Some(mut file), Ok(line)) =
            (self.file.get_or_init(open).as_ref(), serde_json::to_string(&(key, facts)))
        {
            // The newline comes first, so that what a stopped scan left can't spoil this line.
            let _ = file.write_all(format!("\n{line}").as_bytes());
        }
    }
}
