//! Where logs lie: this machine, HDFS or S3. A store is listed and read, and never written to.

mod address;
mod hdfs;
pub(crate) mod local;
mod s3;
mod stores;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;

pub use self::address::Address;
pub use self::stores::Stores;
use crate::source::Stream;
use crate::{Error, Result};

/// A file or a folder, which may not exist. It prints as its path or address.
#[derive(Clone)]
pub struct Place(Inner);

#[derive(Clone)]
enum Inner {
    Local(PathBuf),
    /// The path begins with a slash.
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
    /// Every file below a folder, and an error for each part that could not be listed.
    fn files(&self, path: &str) -> Vec<io::Result<Listed>>;
    fn open(&self, path: &str) -> io::Result<Stream>;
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

    pub(crate) fn join(&self, name: &str) -> Self {
        Self(match &self.0 {
            Inner::Local(path) => Inner::Local(path.join(name)),
            Inner::Remote(remote, path) => {
                Inner::Remote(remote.clone(), format!("{}/{name}", path.trim_end_matches('/')))
            }
        })
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.0, Inner::Local(_))
    }

    /// The same for all ways to one file or folder.
    pub(crate) fn identity(&self) -> PathBuf {
        let real = self.is_local().then(|| self.path().canonicalize().ok()).flatten();
        real.unwrap_or_else(|| self.to_string().into())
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
        let names = |file: &io::Result<Listed>| {
            let inner = file.as_ref().ok().and_then(|file| file.path.strip_prefix(folder.as_str()));
            inner.unwrap_or_default().split('/').map(in_order).collect::<Vec<_>>()
        };
        let mut files = remote.files(folder);
        files.retain(|file| !names(file).iter().any(|name| is_hidden(name.as_bytes())));
        files.sort_by_cached_key(names);
        files.into_iter().map(|file| Ok(file?.on(remote))).collect()
    }

    /// This file, or those below this folder whose names have the extension.
    pub(crate) fn files_of_kind(&self, extension: &str) -> Result<Vec<Self>> {
        let entries = self
            .entry()
            .and_then(|it| if it.is_folder { self.files().into_iter().collect() } else { Ok(vec![it]) });
        let places = entries.map_err(self.failed())?.into_iter().map(|entry| entry.place);
        Ok(places
            .filter(|it| it.path().extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)))
            .collect())
    }

    pub(crate) fn failed(&self) -> impl FnOnce(io::Error) -> Error {
        |source| Error::File { path: self.to_string().into(), source }
    }

    /// A pipe or a device is refused. One that is named as a log is opened by its [`Input`](crate::Input).
    pub(crate) fn open(&self) -> io::Result<Stream> {
        match &self.0 {
            Inner::Local(path) => Ok(Box::new(local::open_file(path)?)),
            Inner::Remote(remote, path) => remote.open(path),
        }
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        Self(Inner::Local(path.into()))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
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
