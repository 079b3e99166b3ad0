//! A stream whose first bytes can be looked at.

use std::io::{self, Cursor, Read};

use super::meter::Meter;
use super::span::Span;
use super::spool::Spool;

pub(crate) type Stream = Box<dyn Read + Send>;

/// How much of a stream's start is looked at to tell its format.
const HEAD_BYTES: u64 = 4096;

pub(crate) struct Opened {
    /// A copy of the first bytes.
    pub head: Vec<u8>,
    pub stream: Stream,
    /// The same bytes, if they are a regular file's own.
    pub file: Option<Span>,
    pub meter: Meter,
}

impl Opened {
    pub fn new(mut stream: Stream, meter: &Meter) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let rest: Stream = match stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
            Ok(_) => stream,
            Err(error) if head.is_empty() => return Err(error),
            // What came before the damage is still worth reading.
            Err(error) => Box::new(Failed(Some(error))),
        };
        let stream = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(Self { stream, head, file: None, meter: meter.clone() })
    }

    pub fn of_file(file: Span, meter: &Meter) -> io::Result<Self> {
        Ok(Self { file: Some(file.clone()), ..Self::new(Box::new(file), meter)? })
    }

    /// Opens again what [`Self::into_file`] gave.
    pub fn of_copy(file: Span, error: Option<io::Error>, meter: &Meter) -> io::Result<Self> {
        match error {
            Some(error) => Self::new(Box::new(file.chain(Failed(Some(error)))), meter),
            None => Self::of_file(file, meter),
        }
    }

    /// All its bytes, for a format whose index is at the end, and the error at which they end.
    /// A stream is first copied to a temporary file.
    pub fn into_file(mut self) -> io::Result<(Span, Option<io::Error>)> {
        match self.file {
            Some(file) => Ok((file.as_it_is()?, None)),
            None => Spool::default().add(&mut self.stream),
        }
    }
}

/// Reports an error at the place in the stream where it happened.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
