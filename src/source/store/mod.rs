//! Lists and opens files in a *store*, which is this machine's file system, HDFS, ViewFS or an object store.
//! Nothing here writes to a store.

mod address;
#[cfg(feature = "cluster")]
mod clients;
pub(crate) mod har;
mod local;
mod stores;
mod viewfs;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    /// On HDFS, a file that is still open may hold more than this, even if this is 0.
    pub bytes: u64,
    /// S3 has no such time for a folder.
    pub modified: Option<Timestamp>,
    /// Where its bytes are, if it is in a Hadoop archive. `path` then only names it, and can't be opened.
    pub packed: Option<Box<har::Packed>>,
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
    /// Reads as much of `range` as a closed file has.
    fn open_range(&self, path: &str, range: Range<u64>) -> io::Result<Stream>;
}

/// Does the work of [`RemoteStore::files`] folder by folder. If the user may not list one, the others are still
/// read.
fn files_by_listing(store: &impl RemoteStore, path: &str) -> Vec<io::Result<RemoteEntry>> {
    let below = |entry: RemoteEntry| if entry.is_folder { store.files(&entry.path) } else { vec![Ok(entry)] };
    match store.list(path) {
        Ok(entries) => entries.into_iter().flat_map(below).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// The path of `name` in a folder of a remote store.
fn child_path(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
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
            Storage::Remote(remote, path) => Storage::Remote(remote.clone(), child_path(path, name)),
        })
    }

    /// The folder that it is in. The root is its own parent.
    fn parent(&self) -> Self {
        let parent = self.as_path().parent().unwrap_or(self.as_path());
        Self(match &self.0 {
            Storage::Local(_) => Storage::Local(parent.into()),
            Storage::Remote(remote, _) => Storage::Remote(remote.clone(), parent.to_string_lossy().into()),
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
    /// part that could not be listed is an error in the list. A Hadoop archive is listed as the files in it.
    pub(crate) fn files(&self) -> Vec<io::Result<FileInfo>> {
        har::unpack(self.stored_files())
    }

    /// The same as [`Self::files`], but it doesn't look inside Hadoop archives.
    fn stored_files(&self) -> Vec<io::Result<FileInfo>> {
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
        let entries = self.info().and_then(|it| {
            if it.is_folder { self.stored_files().into_iter().collect() } else { Ok(vec![it]) }
        });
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

    /// Reads as much of `range` as the file has.
    fn open_range(&self, range: Range<u64>) -> io::Result<Stream> {
        match &self.0 {
            Storage::Local(path) => {
                let mut file = local_file::open_file(path)?;
                file.seek(SeekFrom::Start(range.start))?;
                Ok(Box::new(file.take(range.end - range.start)))
            }
            Storage::Remote(remote, path) => remote.open_range(path, range),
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
        let path = StorePath(Storage::Remote(remote.clone(), path));
        FileInfo { path, is_folder, bytes, modified, packed: None }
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
