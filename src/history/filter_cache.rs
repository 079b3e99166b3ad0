//! Remembers the applications that were read and then filtered out. They have no line in the output, so
//! without this cache each `scan --failed` would read every successful application again.
//!
//! The cache is a hidden file beside the output. It only saves time, so errors in using it are ignored.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::filter::FilterFields;
use super::output;

#[derive(Default)]
pub(super) struct FilterCache {
    /// The key is the scan's version and the application's stamp, so any change to either is a miss.
    known: HashMap<String, FilterFields>,
    /// The paths of the cache and of the output. There is no cache if the output is a stream.
    paths: Option<(PathBuf, PathBuf)>,
    /// Created only once there is something to remember.
    file: OnceLock<Option<File>>,
}

impl FilterCache {
    pub fn beside(out: Option<&Path>) -> Self {
        let paths = out.map(|out| (output::beside(out, "filtered"), out.into()));
        let is_usable =
            |(path, _): &(PathBuf, _)| !path.symlink_metadata().is_ok_and(|found| !found.is_file());
        let Some(paths) = paths.filter(is_usable) else { return Self::default() };
        let lines = File::open(&paths.0).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        let known =
            lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()).collect();
        Self { known, paths: Some(paths), file: OnceLock::new() }
    }

    pub fn get(&self, key: &str) -> Option<&FilterFields> {
        self.known.get(key)
    }

    pub fn add(&self, key: &str, fields: &FilterFields) {
        let open = || {
            let (path, out) = self.paths.as_ref()?;
            let file = File::options().create(true).append(true).open(path).ok()?;
            let _ = fs::metadata(out).and_then(|out| file.set_permissions(out.permissions()));
            Some(file)
        };
        if let (Some(mut file), Ok(line)) =
            (self.file.get_or_init(open).as_ref(), serde_json::to_string(&(key, fields)))
        {
            // The newline comes first, so that a half line from an interrupted scan can't spoil this one.
            let _ = file.write_all(format!("\n{line}").as_bytes());
        }
    }
}
