//! Lists and opens files in a *store*, which is this machine's file system, HDFS or an S3 bucket. Nothing
//! here writes to a store.

mod address;
#[cfg(feature = "cluster")]
mod clients;
mod local;
mod stores;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;

pub use self::address::Address;
pub use self::stores::Stores;
use crate::error::{Error, Result};
use crate::source::{Stream, local_file};

/// The location of a file or a folder in any store. It may not exist. It is displayed as its path or address.
#[derive(Clone)]
pub struct StorePath(Storage);

#[derive(Clone)]
enum Storage {
    Local(PathBuf),
    /// A store and a path in it, which begins with a slash.
    Remote(Arc<dyn RemoteStore>, String),
}

/// A file or a folder, with what a listing says about it.
#[derive(Clone)]
pub(crate) struct FileInfo {
    pub path: StorePath,
    pub is_folder: bool,
    pub bytes: u64,
    /// S3 has no such time for a folder.
    pub modified: Option<Timestamp>,
}

/// An entry of a remote store.
struct RemoteEntry {
    path: String,
    is_folder: bool,
    bytes: u64,
    modified: Option<Timestamp>,
}

/// A store on a server. Its errors say what went wrong and what to do, and the caller adds the path.
trait RemoteStore: Send + Sync {
    /// The part of an address before the path, such as `hdfs://prod`.
    fn address(&self) -> &str;
    fn entry(&self, path: &str) -> io::Result<RemoteEntry>;
    fn list(&self, path: &str) -> io::Result<Vec<RemoteEntry>>;
    /// Every file below a folder, and an error for each part that could not be listed.
    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>>;
    fn open(&self, path: &str) -> io::Result<Stream>;
}

impl StorePath {
    /// The last part of its path.
    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.as_path().file_name().unwrap_or_default().to_string_lossy()
    }

    /// Its path, without the server.
    pub(crate) fn as_path(&self) -> &Path {
        match &self.0 {
            Storage::Local(path) => path,
            Storage::Remote(_, path) => Path::new(path),
        }
    }

    pub(crate) fn join(&self, name: &str) -> Self {
        Self(match &self.0 {
            Storage::Local(path) => Storage::Local(path.join(name)),
            Storage::Remote(remote, path) => {
                Storage::Remote(remote.clone(), format!("{}/{name}", path.trim_end_matches('/')))
            }
        })
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.0, Storage::Local(_))
    }

    /// A key that is the same for all paths and links that lead to one file or folder.
    pub(crate) fn identity(&self) -> PathBuf {
        let real = self.is_local().then(|| self.as_path().canonicalize().ok()).flatten();
        real.unwrap_or_else(|| self.to_string().into())
    }

    /// Looks up the file or folder. The error's kind is `NotFound` if it doesn't exist.
    pub(crate) fn info(&self) -> io::Result<FileInfo> {
        match &self.0 {
            Storage::Local(path) => local::info(path.clone()),
            Storage::Remote(remote, path) => Ok(remote.entry(path)?.into_info(remote)),
        }
    }

    /// Lists this folder, including hidden files, in no particular order. Links are followed.
    pub(crate) fn list(&self) -> io::Result<Vec<FileInfo>> {
        match &self.0 {
            Storage::Local(path) => local::list(path),
            Storage::Remote(remote, path) => {
                Ok(remote.list(path)?.into_iter().map(|it| it.into_info(remote)).collect())
            }
        }
    }

    /// Lists every file below this folder except hidden ones, in the order in which they should be read. Each
    /// part that could not be listed is an error in the list.
    pub(crate) fn files(&self) -> Vec<io::Result<FileInfo>> {
        let (remote, folder) = match &self.0 {
            Storage::Local(path) => return local::files(path),
            Storage::Remote(remote, path) => (remote, path),
        };
        let names = |file: &io::Result<RemoteEntry>| {
            let inner = file.as_ref().ok().and_then(|file| file.path.strip_prefix(folder.as_str()));
            inner.unwrap_or_default().split('/').map(reading_order).collect::<Vec<_>>()
        };
        let mut files = remote.files(folder);
        files.retain(|file| !names(file).iter().any(|name| is_hidden(name.as_bytes())));
        files.sort_by_cached_key(names);
        files.into_iter().map(|file| Ok(file?.into_info(remote))).collect()
    }

    /// Lists the files that have the extension: those below this folder, or this file itself.
    pub(crate) fn files_with_extension(&self, extension: &str) -> Result<Vec<Self>> {
        let entries = self
            .info()
            .and_then(|it| if it.is_folder { self.files().into_iter().collect() } else { Ok(vec![it]) });
        let paths = entries.map_err(self.failed())?.into_iter().map(|entry| entry.path);
        Ok(paths
            .filter(|it| {
                it.as_path().extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
            })
            .collect())
    }

    /// Returns a function that adds this location to an error.
    pub(crate) fn failed(&self) -> impl FnOnce(io::Error) -> Error {
        |source| Error::File { path: self.to_string().into(), source }
    }

    /// Opens the file. A pipe or a device is refused. Logs can still be read from one, because
    /// [`Input`](super::Input) opens local files itself.
    pub(crate) fn open(&self) -> io::Result<Stream> {
        match &self.0 {
            Storage::Local(path) => Ok(Box::new(local_file::open_file(path)?)),
            Storage::Remote(remote, path) => remote.open(path),
        }
    }
}

impl From<&Path> for StorePath {
    fn from(path: &Path) -> Self {
        Self(Storage::Local(path.into()))
    }
}

impl fmt::Debug for StorePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl fmt::Display for StorePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Storage::Local(path) => path.display().fmt(f),
            Storage::Remote(remote, path) => write!(f, "{}{path}", remote.address()),
        }
    }
}

impl RemoteEntry {
    fn into_info(self, remote: &Arc<dyn RemoteStore>) -> FileInfo {
        let Self { path, is_folder, bytes, modified } = self;
        FileInfo { path: StorePath(Storage::Remote(remote.clone(), path)), is_folder, bytes, modified }
    }
}

/// Whether a file should be skipped as hidden. `hdfs dfs -get` leaves a hidden checksum file next to each
/// file, and macOS leaves one with its attributes.
pub(crate) fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".")
}

/// A key that sorts files by name, except that a TFile that was never closed (`.tmp`) comes after its node's
/// earlier uploads.
pub(crate) fn reading_order(name: &str) -> String {
    name.strip_suffix(".tmp").map_or_else(|| name.into(), |node| format!("{node}~"))
}
