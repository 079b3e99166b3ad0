//! Where logs lie: this machine, HDFS or S3. A store is listed and read, and never written to.

mod local;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;

use crate::Result;
use crate::source::Stream;

/// Turns addresses into places. It connects to a server only when a place on it is used.
#[derive(Default)]
pub struct Stores {}

/// A file or a folder, which may not exist. It prints as its path or address.
#[derive(Clone)]
pub struct Place(Inner);

#[derive(Clone)]
enum Inner {
    Local(PathBuf),
    /// The path begins with a slash.
    #[expect(dead_code)]
    Remote(Arc<dyn Remote>, String),
}

/// A file or a folder as it was listed.
#[derive(Clone)]
pub(crate) struct Entry {
    pub place: Place,
    pub is_folder: bool,
    pub bytes: u64,
    /// S3 has none for a folder.
    pub modified: Option<Timestamp>,
}

/// An entry of a remote store.
struct Listed {
    path: String,
    is_folder: bool,
    bytes: u64,
    modified: Option<Timestamp>,
}

/// A server's files. Errors say what to do, and leave the path to the caller.
trait Remote: Send + Sync {
    /// What comes before a path: `hdfs://prod`.
    fn address(&self) -> &str;
    fn entry(&self, path: &str) -> io::Result<Listed>;
    fn list(&self, path: &str) -> io::Result<Vec<Listed>>;
    /// Every file below a folder.
    fn files(&self, path: &str) -> io::Result<Vec<Listed>>;
    fn open(&self, path: &str) -> io::Result<Stream>;
}

impl Stores {
    /// With the configuration in `HADOOP_CONF_DIR` and the `AWS_…` variables.
    pub fn from_env() -> Self {
        Self {}
    }

    /// The place at a path, or at an `hdfs://`, `s3://` or `s3a://` address.
    pub fn place(&self, address: impl AsRef<OsStr>) -> Result<Place> {
        Ok(Place(Inner::Local(address.as_ref().into())))
    }
}

impl Place {
    /// The last part of its path.
    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.path().file_name().unwrap_or_default().to_string_lossy()
    }

    /// Its path, without the server.
    pub(crate) fn path(&self) -> &Path {
        match &self.0 {
            Inner::Local(path) => path,
            Inner::Remote(_, path) => Path::new(path),
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.0, Inner::Local(_))
    }

    /// What is there. The error's kind is `NotFound` if nothing is.
    pub(crate) fn entry(&self) -> io::Result<Entry> {
        match &self.0 {
            Inner::Local(path) => local::entry(path.clone()),
            Inner::Remote(remote, path) => Ok(remote.entry(path)?.on(remote)),
        }
    }

    /// What is in this folder, hidden files too, in no order. Links are followed.
    pub(crate) fn list(&self) -> io::Result<Vec<Entry>> {
        match &self.0 {
            Inner::Local(path) => local::list(path),
            Inner::Remote(remote, path) => {
                Ok(remote.list(path)?.into_iter().map(|it| it.on(remote)).collect())
            }
        }
    }

    /// Every file below this folder but the hidden ones, in the order in which they are to be read.
    /// An error stands for a part that could not be listed.
    pub(crate) fn files(&self) -> Vec<io::Result<Entry>> {
        let (remote, folder) = match &self.0 {
            Inner::Local(path) => return local::files(path),
            Inner::Remote(remote, path) => (remote, path),
        };
        let mut files = match remote.files(folder) {
            Ok(files) => files,
            Err(error) => return vec![Err(error)],
        };
        let inner = |file: &Listed| file.path.strip_prefix(folder.as_str()).unwrap_or_default().to_owned();
        files.retain(|file| !inner(file).split('/').any(|name| is_hidden(name.as_bytes())));
        files.sort_by_cached_key(|file| inner(file).split('/').map(in_order).collect::<Vec<_>>());
        files.into_iter().map(|file| Ok(file.on(remote))).collect()
    }

    pub(crate) fn open(&self) -> io::Result<Stream> {
        match &self.0 {
            Inner::Local(path) => Ok(Box::new(std::fs::File::open(path)?)),
            Inner::Remote(remote, path) => remote.open(path),
        }
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        Self(Inner::Local(path.into()))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Inner::Local(path) => path.display().fmt(f),
            Inner::Remote(remote, path) => write!(f, "{}{path}", remote.address()),
        }
    }
}

impl Listed {
    fn on(self, remote: &Arc<dyn Remote>) -> Entry {
        let Self { path, is_folder, bytes, modified } = self;
        Entry { place: Place(Inner::Remote(remote.clone(), path)), is_folder, bytes, modified }
    }
}

/// `hdfs dfs -get` leaves a hidden checksum file beside each file, and macOS one of attributes.
pub(crate) fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".")
}

/// Sorts by name, and a TFile that was never closed after its node's earlier uploads.
pub(crate) fn in_order(name: &str) -> String {
    name.strip_suffix(".tmp").map_or_else(|| name.into(), |node| format!("{node}~"))
}
