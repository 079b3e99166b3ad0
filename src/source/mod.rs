//! The source stage: it turns paths, pipes, addresses and application ids into byte streams, decompressed and
//! taken out of their archives. It knows nothing about the formats of logs.

// Some code here is called only by the clients. The default build still reports code that nothing calls.
#![cfg_attr(not(feature = "cluster"), allow(dead_code))]

mod archive_entry;
#[doc(hidden)]
pub mod cluster;
mod compression;
mod configuration;
mod copies;
mod file_range;
pub(crate) mod jars;
pub(crate) mod local_file;
mod members;
mod meter;
#[cfg(feature = "cluster")]
mod network;
mod opened;
mod peek;
pub(crate) mod reason;
mod spool;
#[doc(hidden)]
pub mod store;
mod tar;
#[cfg(feature = "cluster")]
mod tls;
mod zip;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub(crate) use self::compression::uncompressed_name;
pub use self::copies::InputCopies;
pub(crate) use self::file_range::FileRange;
use self::members::Members;
pub(crate) use self::members::{IN_ARCHIVE, Member, decompressed};
pub(crate) use self::meter::Meter;
use self::meter::Watcher;
pub(crate) use self::opened::Opened;
pub(crate) use self::peek::Files;
pub(crate) use self::reason::NoLog;
use self::reason::Reason;
pub(crate) use self::spool::Spool;
use crate::error::{Error, Result};
use crate::ids::ApplicationId;
use crate::source::store::har::Packed;
use crate::source::store::{FileInfo, StorePath};

/// Bytes that can be read once, from start to end.
pub(crate) type Stream = Box<dyn Read + Send>;

/// One file or stream of logs. Its format and its compression are recognised from its content.
pub struct Input {
    pub(crate) name: Arc<str>,
    pub(crate) wanted: Option<ApplicationId>,
    /// The absolute path, which may name a container or a node. It is empty for a stream.
    path: PathBuf,
    content: Content,
    watcher: Option<Watcher>,
    /// See [`Self::skipping_verdicts`].
    pub(crate) skips_verdicts: bool,
}

enum Content {
    File(PathBuf),
    /// A file on a server. It is not requested until it is read.
    Remote {
        open: Arc<dyn Fn() -> io::Result<Stream> + Send + Sync>,
        bytes: u64,
    },
    /// A file in a Hadoop archive, on this machine or on a server.
    Packed(Box<Packed>),
    /// A copy in a temporary file.
    Spooled(FileRange),
    Stream(Stream),
    /// It could not be listed or fetched. Opening it returns this error, which becomes a warning.
    Failed(io::Error),
    /// Already opened by [`Input::peek`]. `bytes` is the size that the input had before.
    Peeked {
        files: Box<Files>,
        bytes: Option<u64>,
    },
}

impl Input {
    /// Reads logs from any reader, such as standard input. Messages call the input `name`.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self::named(name, Content::Stream(Box::new(reader)))
    }

    /// Returns an input for the file at `path`, or for every file below that folder in the order of their
    /// names.
    pub fn from_path(path: &Path) -> Result<Vec<Self>> {
        Self::from_store_path(&path.into())
    }

    /// The same as [`Self::from_path`], for files on this machine, HDFS or an object store.
    #[doc(hidden)]
    pub fn from_store_path(path: &StorePath) -> Result<Vec<Self>> {
        let entry = path.info().map_err(path.failed())?;
        if !entry.is_folder {
            return Ok(vec![Self::from_info(entry)]);
        }
        let files = Self::from_listing(path, path.files());
        if files.is_empty() {
            return Err(Error::NothingRead(vec![format!("{path} holds no files")]));
        }
        Ok(files)
    }

    /// Makes inputs from the result of [`StorePath::files`].
    pub(crate) fn from_listing(folder: &StorePath, files: Vec<io::Result<FileInfo>>) -> Vec<Self> {
        let unlisted = |error| Self::at(folder, Content::Failed(error));
        files.into_iter().map(|file| file.map_or_else(unlisted, Self::from_info)).collect()
    }

    pub(crate) fn from_info(FileInfo { path, bytes, packed, .. }: FileInfo) -> Self {
        if let Some(packed) = packed {
            let name = format!("{}{IN_ARCHIVE}{}", packed.archive, packed.name).into();
            return Self { name, ..Self::at(&path, Content::Packed(packed)) };
        } else if path.is_local() {
            return Self::at(&path, Content::File(path.as_path().into()));
        }
        let remote = path.clone();
        Self::at(&path, Content::Remote { open: Arc::new(move || remote.open()), bytes })
    }

    /// Makes an input of about `bytes` bytes, which `open` fetches from a server when it is read.
    pub(crate) fn fetched(
        name: &str,
        bytes: u64,
        open: impl Fn() -> io::Result<Stream> + Send + Sync + 'static,
    ) -> Self {
        Self::named(name, Content::Remote { open: Arc::new(open), bytes })
    }

    /// Makes an input that stands for something that could not be fetched. Reading it gives a warning.
    pub(crate) fn unread(name: &str, error: io::Error) -> Self {
        Self::named(name, Content::Failed(error))
    }

    fn named(name: &str, content: Content) -> Self {
        Self {
            name: name.into(),
            wanted: None,
            path: PathBuf::new(),
            content,
            watcher: None,
            skips_verdicts: false,
        }
    }

    fn at(path: &StorePath, content: Content) -> Self {
        let absolute = std::path::absolute(path.as_path()).unwrap_or_else(|_| path.as_path().into());
        Self { path: absolute, ..Self::named(&path.to_string(), content) }
    }

    /// Limits the input to one application: its containers' logs, its report, and the records that mention it
    /// in the log of a ResourceManager or a NodeManager.
    pub fn only(self, application: ApplicationId) -> Self {
        Self { wanted: Some(application), ..self }
    }

    /// Has a file of stored verdicts skipped even in a container's folder, where any file is otherwise a log.
    /// A diagnosis needs this because a verdict quotes errors, while `cat` and `split` must keep the file.
    pub(crate) fn skipping_verdicts(self) -> Self {
        Self { skips_verdicts: true, ..self }
    }

    /// Its size in bytes before any decompression, if that is known.
    pub fn size(&self) -> Option<u64> {
        match &self.content {
            Content::File(path) => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
            Content::Remote { bytes, .. } => Some(*bytes),
            Content::Packed(packed) => Some(packed.len()),
            Content::Failed(_) => Some(0),
            Content::Spooled(copy) => Some(copy.len()),
            Content::Stream(_) => None,
            Content::Peeked { bytes, .. } => *bytes,
        }
    }

    /// The path of the file that holds it, if that is on this machine.
    #[doc(hidden)]
    pub fn local_path(&self) -> Option<&Path> {
        match &self.content {
            Content::File(path) => Some(path),
            Content::Packed(packed) if packed.part.is_local() => Some(packed.part.as_path()),
            _ => None,
        }
    }

    /// Reports progress. As the input is read, `watcher` is called with the number of further bytes, counted
    /// as by [`Self::size`]. It may be called from any thread.
    pub fn watched(self, watcher: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Returns a second input with the same content, unless the content can be read only once.
    pub(crate) fn reopen(&self) -> Option<Self> {
        let content = match &self.content {
            Content::File(file) if file.is_file() => Content::File(file.clone()),
            Content::Remote { open, bytes } => Content::Remote { open: open.clone(), bytes: *bytes },
            Content::Packed(packed) => Content::Packed(packed.clone()),
            Content::Spooled(copy) => Content::Spooled(copy.clone()),
            Content::Failed(error) => Content::Failed(Reason::from_io(error).into()),
            Content::File(_) | Content::Stream(_) | Content::Peeked { .. } => return None,
        };
        let (path, watcher) = (self.path.clone(), self.watcher.clone());
        Some(Self { wanted: self.wanted, path, watcher, ..Self::named(&self.name, content) })
    }

    /// Returns two lists of inputs with the content of these. A pipe is first copied to a temporary file.
    pub(crate) fn all_twice(inputs: Vec<Self>) -> Result<(Vec<Self>, Vec<Self>)> {
        inputs.into_iter().map(Self::twice).collect()
    }

    /// Like [`Self::all_twice`], for one input.
    pub(crate) fn twice(mut self) -> Result<(Self, Self)> {
        if let Some(reopened) = self.reopen() {
            return Ok((self, Self { watcher: None, ..reopened }));
        }
        let copy = self.content.open(&Meter::new(self.watcher.take())).and_then(Opened::into_file);
        let copy = copy.and_then(|(copy, error)| error.map_or(Ok(copy), Err));
        self.content = Content::Spooled(copy.map_err(Error::at(Path::new(&*self.name)))?);
        self.twice()
    }

    pub(crate) fn open(self) -> Files {
        if let Content::Peeked { files, .. } = self.content {
            return *files;
        }
        let meter = Meter::new(self.watcher);
        let whole = Member { name: self.name, path: self.path, opened: self.content.open(&meter) };
        Files::new(Members::new(whole, meter))
    }
}

impl Content {
    fn open(self, meter: &Meter) -> io::Result<Opened> {
        match self {
            Self::File(path) => {
                let file = File::open(path)?;
                match file.metadata()?.is_file() {
                    true => Opened::from_file(FileRange::whole(file, meter.clone()), meter),
                    false => Opened::new(meter.stored(file), meter),
                }
            }
            Self::Remote { open, .. } => Opened::new(meter.stored(open()?), meter),
            Self::Packed(packed) => Opened::new(meter.stored(packed.open()?), meter),
            Self::Spooled(copy) => {
                meter.reach(copy.len());
                Opened::from_file(copy, meter)
            }
            Self::Stream(stream) => Opened::new(meter.stored(stream), meter),
            Self::Failed(error) => Err(error),
            Self::Peeked { .. } => Err(io::Error::other("it is already open")),
        }
    }
}

/// Converts a stream to UTF-8 according to its byte-order mark. A stream without one is passed on unchanged.
pub(crate) fn as_utf8<R: Read>(stream: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}
