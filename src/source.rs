//! The source stage: paths and pipes become byte streams, decompressed.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use tempfile::TempPath;
use walkdir::WalkDir;

use crate::{Error, Result};

pub(crate) type Stream = Box<dyn Read + Send>;

/// How much of a stream's start is looked at to tell its format.
const HEAD_BYTES: u64 = 4096;
const MAX_GZIP_LAYERS: usize = 4;

/// One file or stream of logs.
pub struct Input {
    pub(crate) name: Arc<str>,
    /// Aggregated files and log trees keep the node and the container only in their paths.
    pub(crate) path: Option<PathBuf>,
    content: Content,
}

enum Content {
    File(PathBuf),
    Spooled(Arc<TempPath>),
    Stream(Stream),
    Unlisted(io::Error),
}

/// A decompressed stream and a copy of its first bytes.
pub(crate) struct Opened {
    pub head: Vec<u8>,
    pub stream: Stream,
    /// A second handle, if the stream is a regular file's own bytes.
    pub file: Option<File>,
}

impl Input {
    /// Logs from any reader, such as standard input. Messages call it `name`.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), path: None, content: Content::Stream(Box::new(reader)) }
    }

    /// The file at `path`, or every file below that folder, in the order of their names.
    pub fn from_path(path: &Path) -> Result<Vec<Self>> {
        let file = |path: &Path, content| Self {
            name: path.to_string_lossy().into(),
            path: Some(std::path::absolute(path).unwrap_or_else(|_| path.into())),
            content,
        };
        if !path.metadata().map_err(Error::at(path))?.is_dir() {
            return Ok(vec![file(path, Content::File(path.into()))]);
        }
        // `hdfs dfs -get` leaves a hidden checksum file beside each file.
        let visible = |name: &std::ffi::OsStr| !name.as_encoded_bytes().starts_with(b".");
        let files: Vec<_> = WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || visible(entry.file_name()))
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

    /// Two inputs with this one's content. A pipe is first copied to a temporary file.
    pub(crate) fn twice(self) -> Result<(Self, Self)> {
        let Self { name, path, content } = self;
        let (first, second) = match content {
            Content::File(file) if file.is_file() => (Content::File(file.clone()), Content::File(file)),
            Content::Unlisted(error) => {
                (Content::Unlisted(io::Error::other(error.to_string())), Content::Unlisted(error))
            }
            pipe => {
                let mut stream = pipe.open().map_err(Error::at(Path::new(&*name)))?;
                let copy = tempfile::NamedTempFile::new()
                    .and_then(|mut copy| io::copy(&mut stream, &mut copy).map(|_| copy))
                    .map_err(Error::at(&std::env::temp_dir()))?;
                let copy = Arc::new(copy.into_temp_path());
                (Content::Spooled(copy.clone()), Content::Spooled(copy))
            }
        };
        let again = Self { name: name.clone(), path: path.clone(), content: second };
        Ok((Self { name, path, content: first }, again))
    }

    pub(crate) fn open(self) -> io::Result<Opened> {
        let mut file = match &self.content {
            Content::File(path) if path.is_file() => File::open(path).ok(),
            _ => None,
        };
        let mut stream = self.content.open()?;
        for _ in 0..=MAX_GZIP_LAYERS {
            let opened = Opened::new(stream)?;
            if !opened.head.starts_with(&[0x1f, 0x8b]) {
                return Ok(Opened { file, ..opened });
            }
            (stream, file) = (Box::new(MultiGzDecoder::new(opened.stream)), None);
        }
        Err(io::Error::other(format!("gzipped more than {MAX_GZIP_LAYERS} times")))
    }
}

impl Content {
    fn open(self) -> io::Result<Stream> {
        match self {
            Self::File(path) => Ok(Box::new(File::open(path)?)),
            Self::Spooled(path) => Ok(Box::new(File::open(&*path)?)),
            Self::Stream(stream) => Ok(stream),
            Self::Unlisted(error) => Err(error),
        }
    }
}

impl Opened {
    pub fn new(mut stream: Stream) -> io::Result<Self> {
        let mut head = Vec::new();
        let rest: Stream = match stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
            Ok(_) => stream,
            Err(error) if head.is_empty() => return Err(error),
            // What came before the damage is still worth reading.
            Err(error) => Box::new(Failed(Some(error))),
        };
        Ok(Self { stream: Box::new(Cursor::new(head.clone()).chain(rest)), head, file: None })
    }
}

/// Reports an error at the place in the stream where it happened.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
