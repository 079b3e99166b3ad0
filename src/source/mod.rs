//! The source stage: paths and pipes become byte streams, decompressed and taken out of their archives.

mod compression;
mod members;
mod meter;
mod opened;
mod span;
mod spool;
mod tar;
mod zip;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use walkdir::WalkDir;

pub(crate) use self::members::{Member, Members};
pub(crate) use self::meter::Meter;
use self::meter::Watcher;
pub(crate) use self::opened::{Opened, Stream};
pub(crate) use self::span::Span;
pub(crate) use self::spool::Spool;
use crate::ids::ApplicationId;
use crate::{Error, Result};

/// One file or stream of logs.
pub struct Input {
    pub(crate) name: Arc<str>,
    pub(crate) wanted: Option<ApplicationId>,
    /// Empty for a stream.
    path: PathBuf,
    content: Content,
    watcher: Option<Watcher>,
}

enum Content {
    File(PathBuf),
    Spooled(Span),
    Stream(Stream),
    Unlisted(io::Error),
}

/// Why a file is passed over that surely holds no logs, such as the screenshot in a support bundle.
#[derive(Debug, thiserror::Error)]
#[error("it is {0}, not a log")]
pub(crate) struct NoLog(&'static str);

impl NoLog {
    pub fn error(what: &'static str) -> io::Error {
        io::Error::other(Self(what))
    }

    pub fn is_in(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|inner| inner.is::<Self>())
    }
}

impl Input {
    /// Logs from any reader, such as standard input. Messages call it `name`.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        let content = Content::Stream(Box::new(reader));
        Self { name: name.into(), wanted: None, path: PathBuf::new(), content, watcher: None }
    }

    /// The file at `path`, or every file below that folder, in the order of their names.
    pub fn from_path(path: &Path) -> Result<Vec<Self>> {
        let file = |path: &Path, content| Self {
            name: path.to_string_lossy().into(),
            wanted: None,
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            content,
            watcher: None,
        };
        if !path.metadata().map_err(Error::at(path))?.is_dir() {
            return Ok(vec![file(path, Content::File(path.into()))]);
        }
        let files: Vec<_> = WalkDir::new(path)
            .follow_links(true)
            .sort_by_key(|entry| in_order(&entry.file_name().to_string_lossy()))
            .into_iter()
            .filter_entry(|entry| {
                entry.depth() == 0 || !members::is_hidden(entry.file_name().as_encoded_bytes())
            })
            .filter_map(|entry| match entry {
                Ok(entry) if !entry.file_type().is_file() => None,
                Ok(entry) => Some(file(entry.path(), Content::File(entry.path().into()))),
                Err(error) => Some(file(path, Content::Unlisted(error.into()))),
            })
            .collect();
        if files.is_empty() {
            return Err(Error::NothingRead(vec![format!("{} holds no files", path.display())]));
        }
        Ok(files)
    }

    /// Only what it holds about one application: its containers, its report, and the records that name it
    /// in the log of a ResourceManager or a NodeManager.
    pub fn only(self, application: ApplicationId) -> Self {
        Self { wanted: Some(application), ..self }
    }

    /// Its length in bytes as stored, if it is a regular file.
    pub fn size(&self) -> Option<u64> {
        let Content::File(path) = &self.content else { return None };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    /// Has `watcher` called, from any thread, with the number of stored bytes that each read gets on by.
    pub fn watched(self, watcher: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Two inputs with this one's content. A pipe is first copied to a temporary file.
    pub(crate) fn twice(self) -> Result<(Self, Self)> {
        let Self { name, wanted, path, content, mut watcher } = self;
        let (first, second) = match content {
            Content::File(file) if file.is_file() => (Content::File(file.clone()), Content::File(file)),
            Content::Unlisted(error) => {
                (Content::Unlisted(io::Error::other(error.to_string())), Content::Unlisted(error))
            }
            pipe => {
                let copy = pipe.open(&Meter::new(watcher.take())).and_then(Opened::into_file);
                let copy = copy.and_then(|(copy, error)| error.map_or(Ok(copy), Err));
                let copy = copy.map_err(Error::at(Path::new(&*name)))?;
                (Content::Spooled(copy.clone()), Content::Spooled(copy))
            }
        };
        let again = Self { name: name.clone(), wanted, path: path.clone(), content: second, watcher: None };
        Ok((Self { name, wanted, path, content: first, watcher }, again))
    }

    pub(crate) fn open(self) -> Members {
        let meter = Meter::new(self.watcher);
        Members::new(Member { name: self.name, path: self.path, opened: self.content.open(&meter) }, meter)
    }
}

impl Content {
    fn open(self, meter: &Meter) -> io::Result<Opened> {
        match self {
            Self::File(path) => {
                let file = File::open(path)?;
                match file.metadata()?.is_file() {
                    true => Opened::of_file(Span::whole(file, meter.clone()), meter),
                    false => Opened::new(meter.stored(file), meter),
                }
            }
            Self::Spooled(copy) => {
                meter.reach(copy.len());
                Opened::of_file(copy, meter)
            }
            Self::Stream(stream) => Opened::new(meter.stored(stream), meter),
            Self::Unlisted(error) => Err(error),
        }
    }
}

/// Sorts paths by name, and a TFile that was never closed after its node's earlier uploads.
fn in_order(path: &str) -> String {
    path.strip_suffix(".tmp").map_or_else(|| path.into(), |node| format!("{node}~"))
}

/// Follows a byte-order mark. Bytes without one pass as they are.
pub(crate) fn as_utf8<R: Read>(stream: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}
