//! A range of bytes in a regular file. Several threads can read ranges of one file at the same time.
//!
//! Files are read and not memory-mapped, because a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::FileExt;
#[cfg(windows)]
use std::os::windows::fs::FileExt;
use std::sync::Arc;

use super::meter::Meter;

#[derive(Clone)]
pub(crate) struct FileRange {
    file: Arc<(File, Meter)>,
    start: u64,
    end: u64,
}

impl FileRange {
    /// All of a file, however long it grows.
    pub(super) fn whole(file: File, meter: Meter) -> Self {
        Self { file: Arc::new((file, meter)), start: 0, end: u64::MAX }
    }

    pub fn len(&self) -> u64 {
        self.end - self.start
    }

    /// Shortens the range to the file's current length.
    pub fn as_it_is(&self) -> io::Result<Self> {
        Ok(self.part(0, self.file.0.metadata()?.len().saturating_sub(self.start)))
    }

    /// Returns the range of at most `length` bytes that starts at `offset` in this one.
    pub fn part(&self, offset: u64, length: u64) -> Self {
        let start = self.start + offset.min(self.len());
        Self { file: self.file.clone(), start, end: start + length.min(self.end - start) }
    }

    /// Removes at most `length` bytes from the front of this range, and returns their range.
    pub fn split_off(&mut self, length: u64) -> Self {
        let front = self.part(0, length);
        self.start = front.end;
        front
    }

    /// Reads the bytes from `offset` on without consuming them. It fills `out` except at the end of the range
    /// or at an error. The error is ignored, because a later read will meet it again.
    pub fn peek<'a>(&self, offset: u64, out: &'a mut [u8]) -> &'a [u8] {
        let mut filled = 0;
        while let Ok(count @ 1..) = self.read_at(offset.saturating_add(filled as u64), &mut out[filled..]) {
            filled += count;
        }
        &out[..filled]
    }

    pub(super) fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        let wanted = self.len().saturating_sub(offset).min(out.len() as u64) as usize;
        // The system refuses an offset that is negative as a signed number.
        if wanted == 0 || (self.start + offset).saturating_add(wanted as u64) > i64::MAX as u64 {
            return Ok(0);
        }
        #[cfg(unix)]
        let read = self.file.0.read_at(&mut out[..wanted], self.start + offset);
        #[cfg(windows)]
        let read = self.file.0.seek_read(&mut out[..wanted], self.start + offset);
        self.file.1.noting_failure(read)
    }
}

impl Read for FileRange {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.read_at(0, out)?;
        self.start += count as u64;
        self.file.1.reach(self.start);
        Ok(count)
    }
}
