//! ViewFS, which joins folders of other stores into one tree. No server knows that tree: it is defined by a
//! mount table in the client's configuration.

mod mount_table;

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) use self::mount_table::MountTable;
use super::{FileInfo, RemoteEntry, RemoteStore, StorePath, child_path, files_by_listing};
use crate::error::{Error, Result};
use crate::message::{Argument, message};
use crate::source::Stream;
use crate::source::reason::{Reason, io_error, reason_text};

/// Resolves the address that a link leads to.
type Resolver = Box<dyn Fn(&str) -> Result<StorePath> + Send + Sync>;

pub(super) struct ViewFs {
    pub address: String,
    pub table: Arc<MountTable>,
    /// It is called only for the links that are used, so the others may lead to stores that can't be read.
    pub resolve: Resolver,
}

impl ViewFs {
    /// Returns the location in another store that `path` stands for.
    fn target(&self, path: &str) -> io::Result<StorePath> {
        let climbs = path.split('/').any(|name| name == "..");
        let Some(address) = self.table.target(path)?.filter(|_| !climbs) else {
            return Err(io::Error::new(ErrorKind::NotFound, Reason::new(message!(viewfs_no_link))));
        };
        let reason = match (self.resolve)(&address) {
            // Such a link could lead back to itself.
            Ok(target) if target.to_string().starts_with("viewfs:") => message!(viewfs_link_to_view),
            Ok(target) => return Ok(target),
            Err(Error::File { source, .. }) => reason_text(&source),
            Err(other) => other.to_string().into(),
        };
        Err(io_error(message!(viewfs_bad_target, address = Argument::Path(address), reason = reason)))
    }

    /// Whether `path` is one of the table's own folders, which lie above its links.
    fn is_above_links(&self, path: &str) -> bool {
        !self.table.names_in(path).is_empty()
    }
}

impl RemoteStore for ViewFs {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<RemoteEntry> {
        match self.is_above_links(path) {
            true => Ok(folder(path.into())),
            false => Ok(seen_at(path.into(), &self.target(path)?.info()?)),
        }
    }

    /// One of the table's own folders also holds what the fallback link has at that path.
    fn list(&self, path: &str) -> io::Result<Vec<RemoteEntry>> {
        let links = self.table.names_in(path);
        let stored = match self.target(path).and_then(|target| target.list()) {
            Err(error) if error.kind() == ErrorKind::NotFound && !links.is_empty() => Vec::new(),
            listed => listed?,
        };
        let stored = stored.iter().filter(|file| !links.contains(&*file.path.name()));
        let stored = stored.map(|file| seen_at(child_path(path, &file.path.name()), file));
        // A link that can't be followed is listed as a folder, so that listing it reports the reason.
        let link = |path: String| self.entry(&path).unwrap_or_else(|_| folder(path));
        Ok(stored.chain(links.iter().map(|name| link(child_path(path, name)))).collect())
    }

    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>> {
        if self.is_above_links(path) {
            return files_by_listing(self, path);
        }
        let target = match self.target(path) {
            Ok(target) => target,
            Err(error) => return vec![Err(error)],
        };
        let in_view = |file: FileInfo| {
            let inner = file.path.as_path().strip_prefix(target.as_path()).map(Path::to_string_lossy);
            seen_at(child_path(path, &inner.unwrap_or_default()), &file)
        };
        target.stored_files().into_iter().map(|file| file.map(in_view)).collect()
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        self.target(path)?.open()
    }

    fn open_range(&self, path: &str, range: Range<u64>) -> io::Result<Stream> {
        self.target(path)?.open_range(range)
    }
}

fn folder(path: String) -> RemoteEntry {
    RemoteEntry { path, is_folder: true, bytes: 0, modified: None }
}

/// Describes a file of another store under its `path` in the view.
fn seen_at(path: String, file: &FileInfo) -> RemoteEntry {
    RemoteEntry { path, is_folder: file.is_folder, bytes: file.bytes, modified: file.modified }
}
