//! Reads the key and value records of a TFile (`org.apache.hadoop.io.file.tfile`) from the front.
//!
//! A TFile's index is at its end, but it isn't needed, because the blocks follow each other without gaps. So
//! a pipe, or a file that was never closed, can be read too. Nothing is allocated by a stored length.

use crate::format::window::Window;

/// The start of `TFile.meta`, which follows the last record: the API version, 1.0.
const META: [u8; 4] = [0, 1, 0, 0];
const MAX_KEY_BYTES: i64 = 256;

/// Why reading stopped early.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RecordError {
    Cut,
    Corrupt,
}

pub(super) struct Records {
    pub window: Window,
    /// How many records have been read. `TFile.meta` must give the same number.
    count: i64,
    /// A value is stored in chunks, and this many bytes are left of the current one.
    chunk_left: u64,
    more_chunks: bool,
}

impl Records {
    pub fn new(window: Window) -> Self {
        Self { window, count: 0, chunk_left: 0, more_chunks: false }
    }

    /// Skips the rest of the current value and returns the next key, or `None` after the last record.
    pub fn next_key(&mut self) -> Result<Option<String>, RecordError> {
        let mut scratch = [0; 4096];
        while self.read_value(&mut scratch)? > 0 {}
        if self.window.peek(META.len()) == META {
            self.window.consume(META.len());
            return if self.number()? == std::mem::take(&mut self.count) {
                Ok(None)
            } else {
                Err(RecordError::Corrupt)
            };
        }
        let length = self.number()?;
        if !(2..=MAX_KEY_BYTES).contains(&length) {
            return Err(if self.window.peek(META.len()).len() < META.len() {
                RecordError::Cut
            } else {
                RecordError::Corrupt
            });
        }
        // A key is Java's `writeUTF`, which repeats the length.
        let key = self.take(length as usize)?;
        if key[..2] != (length as u16 - 2).to_be_bytes() {
            return Err(RecordError::Corrupt);
        }
        self.count += 1;
        self.more_chunks = true;
        Ok(Some(String::from_utf8_lossy(&key[2..]).into_owned()))
    }

    /// Reads the next bytes of the current value. Returns 0 at its end.
    pub fn read_value(&mut self, out: &mut [u8]) -> Result<usize, RecordError> {
        while self.chunk_left == 0 {
            if !self.more_chunks {
                return Ok(0);
            }
            // `Chunk.ChunkEncoder` negates the length of every chunk but the last.
            let length = self.number()?;
            (self.chunk_left, self.more_chunks) = (length.unsigned_abs(), length < 0);
        }
        match self.window.copy_to(out, self.chunk_left) {
            0 => Err(RecordError::Cut),
            count => {
                self.chunk_left -= count as u64;
                Ok(count)
            }
        }
    }

    /// Reads a string that Java's `writeUTF` wrote into the current value. Returns `None` at the end of the
    /// value.
    pub fn read_string(&mut self) -> Result<Option<String>, RecordError> {
        let mut length = [0; 2];
        if self.read_value(&mut length[..1])? == 0 {
            return Ok(None);
        }
        self.fill(&mut length[1..])?;
        let mut text = vec![0; u16::from_be_bytes(length).into()];
        self.fill(&mut text)?;
        // Java's modified UTF-8 writes a character outside the basic plane as two surrogates.
        let text = cesu8::from_java_cesu8(&text).map_err(|_| RecordError::Corrupt)?;
        Ok(Some(text.into_owned()))
    }

    fn fill(&mut self, mut out: &mut [u8]) -> Result<(), RecordError> {
        while !out.is_empty() {
            match self.read_value(out)? {
                0 => return Err(RecordError::Corrupt),
                count => out = &mut out[count..],
            }
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<Vec<u8>, RecordError> {
        let bytes = self.window.peek(count).to_vec();
        self.window.consume(bytes.len());
        if bytes.len() == count { Ok(bytes) } else { Err(RecordError::Cut) }
    }

    fn number(&mut self) -> Result<i64, RecordError> {
        let (number, length) = variable_number(self.window.peek(9))?;
        self.window.consume(length);
        Ok(number)
    }
}

/// Decodes TFile's variable-length integer (`Utils.readVLong`, which differs from the one in
/// `WritableUtils`). Returns the number and how many bytes it takes.
fn variable_number(bytes: &[u8]) -> Result<(i64, usize), RecordError> {
    let signed = |at: usize| bytes.get(at).map(|&byte| i64::from(byte as i8)).ok_or(RecordError::Cut);
    let (high, from, length) = match signed(0)? {
        first @ -32.. => (first, 1, 1),
        first @ -72.. => (first + 52, 1, 2),
        first @ -104.. => (first + 88, 1, 3),
        first @ -120.. => (first + 112, 1, 4),
        first @ -125.. => (signed(1)?, 2, (first + 130) as usize),
        _ => return Err(RecordError::Corrupt),
    };
    let low = bytes.get(from..length).ok_or(RecordError::Cut)?;
    Ok((low.iter().fold(high, |number, &byte| number << 8 | i64::from(byte)), length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width() {
        let cases: [(&[u8], i64); 7] = [
            (&[0x7f], 127),
            (&[0xe0], -32),
            (&[0xd1, 0xb6], 1462),
            (&[0xa8, 0x16, 0x97], 5783),
            (&[0x98, 0, 0], -(1 << 20)),
            (&[0x90, 0x20, 0, 0], 1 << 21),
            (&[0x83, 0x7f, 0xff, 0xff, 0xff], i32::MAX.into()),
        ];
        for (bytes, number) in cases {
            assert!(variable_number(bytes) == Ok((number, bytes.len())), "{bytes:x?}");
        }
        assert!(variable_number(&[0x80]) == Err(RecordError::Corrupt));
        assert!(variable_number(&[0xa8, 0x16]) == Err(RecordError::Cut));
    }
}
