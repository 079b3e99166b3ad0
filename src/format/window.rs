//! A buffered stream in which the readers of all formats can look ahead.

use std::io::{self, Read};

use crate::source::{FileRange, Stream};

/// The size of a read. It is small enough that the bytes are still in the processor's cache when they are
/// used.
const READ_BYTES: usize = 64 << 10;
/// The smallest output buffer for which it pays to read straight into it, bypassing the window's buffer.
pub(crate) const DIRECT_BYTES: usize = 8 << 10;

/// A stream with look-ahead.
///
/// What `peek` shows depends only on the stream's bytes, never on how reads happened to divide them, so a
/// file and a pipe are parsed alike. A read error ends the stream, and is kept for [`Self::take_error`].
pub(super) struct Window {
    stream: Stream,
    /// The same bytes as a range of a file, if the stream is one. This allows skipping without reading.
    file: Option<FileRange>,
    /// The size of the next read. It is small after a skip, since another skip is likely to follow.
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

    pub fn from_file(file: FileRange) -> Self {
        Self { file: Some(file.clone()), ..Self::new(Box::new(file)) }
    }

    /// Skips the next `length` bytes of a file without reading them, if `check` accepts the `following` bytes
    /// after them. Returns the skipped range and the result of `check`.
    pub fn skip_if<T>(
        &mut self,
        length: u64,
        following: usize,
        check: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<(FileRange, T)> {
        let file = self.file.as_ref().filter(|_| length > 0)?;
        let end = self.position.checked_add(length)?;
        // The read starts one byte early, to tell a file that ends exactly there from one that ends sooner.
        let mut buffer = vec![0; 1 + following.max(DIRECT_BYTES)];
        let filled = file.peek(end - 1, &mut buffer).len();
        let checked = check(buffer[..filled.min(1 + following)].split_first()?.1)?;

        let skipped = file.part(self.position, length);
        self.stream = Box::new(file.part(end - 1 + filled as u64, u64::MAX));
        (self.buffer, self.start, self.end) = (buffer, 1, filled);
        (self.position, self.read_bytes, self.ended) = (end, DIRECT_BYTES, false);
        Some((skipped, checked))
    }

    /// Returns the next `wanted` bytes without consuming them. There are fewer only at the end of the stream.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.held() < wanted && !self.ended {
            self.fill();
        }
        &self.buffer[self.start..self.end.min(self.start + wanted)]
    }

    /// Returns all buffered bytes, after buffering at least `wanted` unless the stream ends first. Unlike
    /// with `peek`, the length of the result depends on how reads divided the stream.
    pub fn at_least(&mut self, wanted: usize) -> &[u8] {
        self.peek(wanted);
        &self.buffer[self.start..self.end]
    }

    /// Reads straight into `out`, which saves copying nearly every byte. `keep` looks at the bytes and says
    /// how many of them are consumed. The rest go back into the window.
    ///
    /// It reads nothing and returns 0 unless the window is nearly empty and `out` is large.
    pub fn read_through(&mut self, out: &mut [u8], keep: impl FnOnce(&[u8]) -> usize) -> usize {
        let held = self.held();
        if self.ended || out.len() < DIRECT_BYTES || held > DIRECT_BYTES / 2 || self.read_bytes < READ_BYTES {
            return 0;
        }
        out[..held].copy_from_slice(&self.buffer[self.start..self.end]);
        let limit = out.len().min(held + 2 * READ_BYTES);
        let read = self.stream.read(&mut out[held..limit]);
        let filled = held + self.record_read(read);
        let kept = keep(&out[..filled]);
        self.buffer.resize(self.buffer.len().max(filled - kept), 0);
        self.buffer[..filled - kept].copy_from_slice(&out[kept..filled]);
        (self.start, self.end) = (0, filled - kept);
        self.position += kept as u64;
        kept
    }

    /// Consumes bytes that `peek` has shown.
    pub fn consume(&mut self, count: usize) {
        debug_assert!(count <= self.held());
        self.start += count;
        self.position += count as u64;
    }

    /// Moves up to `limit` bytes to `out`. Returns 0 only at the end of the stream.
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

    /// Sends the rest of the stream through a filter. The position keeps counting from where it is.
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
        // The buffer is compacted only when that moves no more bytes than were consumed, so that a long
        // look-ahead takes linear time.
        if self.start >= self.held() {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        let limit = self.end + self.read_bytes;
        self.read_bytes = READ_BYTES.min(2 * self.read_bytes);
        if self.buffer.len() < limit {
            self.buffer.resize(limit, 0);
        }
        let read = self.stream.read(&mut self.buffer[self.end..limit]);
        self.end += self.record_read(read);
    }

    /// Records whether a read ended the stream, and returns how many bytes it got.
    fn record_read(&mut self, read: io::Result<usize>) -> usize {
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
