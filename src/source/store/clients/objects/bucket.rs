//! Lists and opens the objects in a bucket, which Azure calls a container, as if they were files in folders.
//!
//! A bucket has no folders, only keys with a common prefix. Hadoop's clients add an empty object, the
//! *marker*, so that a folder can exist with nothing in it. It is called `NAME/` or `NAME_$folder$` on S3
//! and Google Cloud Storage. On Azure it is called `NAME`, and its metadata says that it is a folder.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::ops::Range;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use object_store::path::Path;
use object_store::{Attribute, GetOptions, ObjectMeta, ObjectStore};

use super::errors::ErrorContext;
use crate::source::Stream;
use crate::source::network::{self, wait};
use crate::source::store::{RemoteEntry, RemoteStore};

/// The names of the metadata that marks a folder on Azure, in today's and in early clients.
const FOLDER_METADATA: [&str; 2] = ["hdi_isfolder", "asv_isfolder"];
const LOOKUPS_AT_ONCE: usize = 16;

pub(super) struct Bucket {
    pub address: String,
    pub objects: Box<dyn ObjectStore>,
    pub errors: ErrorContext,
}

impl Bucket {
    fn download(&self, path: &str, options: GetOptions) -> io::Result<Stream> {
        let (object, errors) =
            (self.request(self.objects.get_opts(&key(path)?, options))?, self.errors.clone());
        Ok(network::reader(object.into_stream().map_err(move |error| errors.describe(&error)).boxed()))
    }

    fn request<T>(&self, call: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        wait(async { call.await.map_err(|error| self.errors.describe(&error)) })
    }

    async fn look_up(&self, key: &Path) -> object_store::Result<RemoteEntry> {
        let found = self.objects.get_opts(key, GetOptions::new().with_head(true)).await?;
        let has = |name: &'static str| found.attributes.get(&Attribute::Metadata(name.into())).is_some();
        Ok(if FOLDER_METADATA.into_iter().any(has) { folder(key) } else { file(found.meta) })
    }

    /// Turns listed objects into entries. The markers of `known_folders` and of the objects' own folders are
    /// left out, and the marker of an empty folder becomes that folder.
    fn entries(&self, objects: Vec<ObjectMeta>, known_folders: &[Path]) -> io::Result<Vec<RemoteEntry>> {
        let parents = |object: &ObjectMeta| std::iter::successors(object.location.parent(), Path::parent);
        let folders: HashSet<_> = objects.iter().flat_map(parents).chain(known_folders.to_vec()).collect();
        let is_marker = |key: &Path| folders.contains(key) || key.as_ref().ends_with("_$folder$");
        let (mut empty, full): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| object.size == 0);
        empty.retain(|object| !is_marker(&object.location));
        let lookups = stream::iter(empty).map(|object| self.empty_file_or_folder(object));
        let looked_up: Vec<_> = wait(async { Ok(lookups.buffered(LOOKUPS_AT_ONCE).collect().await) })?;
        Ok(full.into_iter().map(file).chain(looked_up).collect())
    }

    /// In a listing, the marker of an empty folder looks like an empty file, because listings have no
    /// metadata and the library removes the slash from `NAME/`.
    async fn empty_file_or_folder(&self, object: ObjectMeta) -> RemoteEntry {
        match self.look_up(&object.location).await {
            Ok(entry) => entry,
            Err(object_store::Error::NotFound { .. }) => folder(&object.location),
            // The failure is reported if the file is opened.
            Err(_) => file(object),
        }
    }
}

impl RemoteStore for Bucket {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<RemoteEntry> {
        let key = key(path)?;
        // A listing is tried first, since a folder may have no marker. A refused listing also says why,
        // which the reply to a HEAD request can't.
        let below = self.request(async { self.objects.list(Some(&key)).try_next().await });
        match below {
            Ok(first) if first.is_some() || key.is_root() => Ok(folder(&key)),
            Ok(_) => self.request(self.look_up(&key)),
            // A policy can allow reading and not listing.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && !key.is_root() => {
                self.request(self.look_up(&key)).ok().filter(|entry| !entry.is_folder).ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<RemoteEntry>> {
        let key = key(path)?;
        let found = self.request(self.objects.list_with_delimiter(Some(&key)))?;
        let others = self.entries(found.objects, &[found.common_prefixes.as_slice(), &[key]].concat())?;
        Ok(found.common_prefixes.iter().map(folder).chain(others).collect())
    }

    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>> {
        let all = |key| self.entries(self.request(self.objects.list(Some(&key)).try_collect())?, &[key]);
        match key(path).and_then(all) {
            Ok(entries) => entries.into_iter().filter(|entry| !entry.is_folder).map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        self.download(path, GetOptions::new())
    }

    fn open_range(&self, path: &str, range: Range<u64>) -> io::Result<Stream> {
        // HTTP can't ask for an empty range.
        if range.is_empty() {
            return Ok(Box::new(io::empty()));
        }
        self.download(path, GetOptions::new().with_range(Some(range)))
    }
}

fn key(path: &str) -> io::Result<Path> {
    Path::parse(path).map_err(io::Error::other)
}

fn folder(key: &Path) -> RemoteEntry {
    RemoteEntry { path: format!("/{key}"), is_folder: true, bytes: 0, modified: None }
}

fn file(object: ObjectMeta) -> RemoteEntry {
    let modified = Timestamp::from_second(object.last_modified.timestamp()).ok();
    RemoteEntry { path: format!("/{}", object.location), is_folder: false, bytes: object.size, modified }
}
