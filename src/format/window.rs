//! A stream with look-ahead.

use std::io::{self, Read};

use crate::source::{Span, Stream};

/// Small enough that the bytes are still in the processor's cache when they are used.
const READ_BYTES: usize = 64 << 10;
/// The least room for which reading past the window is worthwhile.
pub(crate) const DIRECT_BYTES: usize = 8 << 10;

/// What `peek` shows depends only on the stream's bytes, never on how reads happened to divide
/// them, so a file and a pipe parse alike. A read error ends the stream and is kept.
pub(super) struct Window {
    stream: Stream,
    /// The stream's bytes from its start, if they can be read at any position.
    file: Option<Span>,
    /// Small after a skip, since another is likely to follow.
    read_bytes: usize,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    position: u64,
    ended: bool,
    error: Option<io::Error>,
}

impl Window {
    pub fn new(stream: Stream) -> Self {
        let (buffer, read_bytes) = (Vec::new(), READ_BYTES);
        Self {
            stream,
            file: None,
            read_bytes,
            buffer,
            start: 0,
            end: 0,
            position: 0,
            ended: false,
            error: None,
        }
    }

    pub fn of_file(file: Span) -> Self {
        Self { file: Some(file.clone()), ..Self::new(Box::new(file)) }
    }

    /// Passes over the next `length` bytes of a file without reading them, if `judge` makes
    /// something of the `following` bytes after them.
    pub fn skip_if<T>(
        &mut self,
        length: u64,
        following: usize,
        judge: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<(Span, T)> {
        let file = self.file.as_ref().filter(|_| length > 0)?;
        let end = self.position.checked_add(length)?;
        // One byte early, to tell a file that ends there from one that ends before.
        let mut buffer = vec![0; 1 + following.max(DIRECT_BYTES)];
        let filled = file.peek(end - 1, &mut buffer).len();
        let judged = judge(buffer[..filled.min(1 + following)].split_first()?.1)?;

        let skipped = file.part(self.position, length);
        self.stream = Box::new(file.part(end - 1 + filled as u64, u64::MAX));
        (self.buffer, self.start, self.end) = (buffer, 1, filled);
        (self.position, self.read_bytes, self.ended) = (end, DIRECT_BYTES, false);
        Some((skipped, judged))
    }

    /// The next `wanted` bytes; fewer only at the end of the stream.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.held() < wanted && !self.ended {
            self.fill();
        }
        &self.buffer[self.start..self.end.min(self.start + wanted)]
    }

    /// All that is at hand: `wanted` bytes or more, and fewer only at the end of the stream. How
    /// many more does depend on the reads.
    pub fn at_least(&mut self, wanted: usize) -> &[u8] {
        self.peek(wanted);
        &self.buffer[self.start..self.end]
    }

    /// Reads past the window, straight into `out`, which saves a copy of nearly every byte. `keep`
    /// says how many of the bytes there are consumed; the rest return to the window.
    ///
    /// It does nothing unless the window is nearly empty and `out` is large.
    pub fn read_through(&mut self, out: &mut [u8], keep: impl FnOnce(&[u8]) -> usize) -> usize {
        let held = self.held();
        if self.ended || out.len() < DIRECT_BYTES || held > DIRECT_BYTES / 2 || self.read_bytes < READ_BYTES {
            return 0;
        }
        out[..held].copy_from_slice(&self.buffer[self.start..self.end]);
        let room = out.len().min(held + 2 * READ_BYTES);
        let read = self.stream.read(&mut out[held..room]);
        let filled = held + self.note(read);
        let kept = keep(&out[..filled]);
        self.buffer.resize(self.buffer.len().max(filled - kept), 0);
        self.buffer[..filled - kept].copy_from_slice(&out[kept..filled]);
        (self.start, self.end) = (0, filled - kept);
        self.position += kept as u64;
        kept
    }

    /// Passes over bytes that `peek` has shown.
    pub fn consume(&mut self, count: usize) {
        debug_assert!(count <= self.held());
        self.start += count;
        self.position += count as u64;
    }

    /// Moves up to `limit` bytes to `out`; none only at the end of the stream.
    pub fn copy_to(&mut self, out: &mut [u8], limit: u64) -> usize {
        let wanted = limit.min(out.len() as u64) as usize;
        if self.held() == 0
            && let count @ 1.. = self.read_through(&mut out[..wanted], <[u8]>::len)
        {
            return count;
        }
        let bytes = self.at_least(wanted.min(1));
        let count = bytes.len().min(wanted);
        out[..count].copy_from_slice(&bytes[..count]);
        self.consume(count);
        count
    }

    /// Passes what is left of the stream through a filter. Positions go on.
    pub fn filter(&mut self, filter: impl FnOnce(Self) -> Stream) {
        let rest = std::mem::replace(self, Self::new(Box::new(io::empty())));
        (self.position, self.stream) = (rest.position, filter(rest));
    }

    /// How many bytes can be seen without a read.
    pub fn held(&self) -> usize {
        self.end - self.start
    }

    /// How many bytes have been consumed.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }

    fn fill(&mut self) {
        // Moving no more than was consumed keeps a long look-ahead linear.
        if self.start >= self.held() {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        let room = self.end + self.read_bytes;
        self.read_bytes = READ_BYTES.min(2 * self.read_bytes);
        if self.buffer.len() < room {
            self.buffer.resize(room, 0);
        }
        let read = self.stream.read(&mut self.buffer[self.end..room]);
        self.end += self.note(read);
    }

    /// Notes the end of the stream, and gives the number of bytes read.
    fn note(&mut self, read: io::Result<usize>) -> usize {
        match read {
            Ok(0) => self.ended = true,
            Ok(count) => return count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => (self.ended, self.error) = (true, Some(error)),
        }
        0
    }
}

impl Read for Window {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.copy_to(out, u64::MAX) {
            0 if !out.is_empty() => self.take_error().map_or(Ok(0), Err),
            count => Ok(count),
        }
    }
}
