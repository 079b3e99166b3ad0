//! An opened file or stream, with a copy of its first bytes, by which its format is recognised.

use std::io::{self, Cursor, Read};

use super::Stream;
use super::file_range::FileRange;
use super::meter::Meter;
use super::spool::Spool;

/// How many of a stream's first bytes are used to recognise its format.
const HEAD_BYTES: u64 = 4096;

pub(crate) struct Opened {
    /// A copy of the first bytes.
    pub head: Vec<u8>,
    /// All the bytes, including those in `head`.
    pub stream: Stream,
    /// The same bytes as a range of a file, if they are stored unchanged in a regular file.
    pub file: Option<FileRange>,
    pub meter: Meter,
}

impl Opened {
    pub fn new(mut stream: Stream, meter: &Meter) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let rest: Stream = match stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
            Ok(_) => stream,
            Err(error) if head.is_empty() => return Err(error),
            // What came before the damage is still worth reading.
            Err(error) => Box::new(Failed::new(error)),
        };
        let stream = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(Self { stream, head, file: None, meter: meter.clone() })
    }

    pub fn from_file(file: FileRange, meter: &Meter) -> io::Result<Self> {
        Ok(Self { file: Some(file.clone()), ..Self::new(Box::new(file), meter)? })
    }

    /// Reopens the result of [`Self::into_file`]. The error, if there was one, is returned again at the end.
    pub fn from_copy(file: FileRange, error: Option<io::Error>, meter: &Meter) -> io::Result<Self> {
        match error {
            Some(error) => Self::new(Box::new(file.chain(Failed::new(error))), meter),
            None => Self::from_file(file, meter),
        }
    }

    /// Gives random access to all the bytes, which a format with its index at the end needs. A stream is
    /// first copied to a temporary file. If an error ended it early, that error is returned too.
    pub fn into_file(mut self) -> io::Result<(FileRange, Option<io::Error>)> {
        match self.file {
            Some(file) => Ok((file.as_it_is()?, None)),
            None => Spool::default().add(&mut self.stream),
        }
    }
}

/// A reader that fails once. Chained after the good bytes, it reports an error at the position where it
/// happened.
pub(super) struct Failed(Option<io::Error>);

impl Failed {
    pub fn new(error: io::Error) -> Self {
        Self(Some(error))
    }
}

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
