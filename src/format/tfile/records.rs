//! The key and value records of a TFile (`org.apache.hadoop.io.file.tfile`), read from the front.
//!
//! The index is at the end, but the blocks follow each other from the start. So a pipe and a
//! file that was never closed can be read too, and nothing is allocated by a stored length.

use crate::format::window::Window;

/// The start of `TFile.meta`, which follows the last record: the API version, 1.0.
const META: [u8; 4] = [0, 1, 0, 0];
const MAX_KEY_BYTES: i64 = 256;

/// Why reading stopped early.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    Cut,
    Corrupt,
}

pub(super) struct Records {
    pub window: Window,
    count: i64,
    chunk_left: u64,
    more_chunks: bool,
}

impl Records {
    pub fn new(window: Window) -> Self {
        Self { window, count: 0, chunk_left: 0, more_chunks: false }
    }

    /// Skips what is left of the current value and gives the next key; `None` after the last.
    pub fn next_key(&mut self) -> Result<Option<String>, Fault> {
        let mut scratch = [0; 4096];
        while self.read_value(&mut scratch)? > 0 {}
        if self.window.peek(META.len()) == META {
            self.window.consume(META.len());
            return if self.number()? == std::mem::take(&mut self.count) {
                Ok(None)
            } else {
                Err(Fault::Corrupt)
            };
        }
        let length = self.number()?;
        if !(2..=MAX_KEY_BYTES).contains(&length) {
            return Err(if self.window.peek(META.len()).len() < META.len() {
                Fault::Cut
            } else {
                Fault::Corrupt
            });
        }
        // A key is Java's `writeUTF`, which repeats the length.
        let key = self.take(length as usize)?;
        if key[..2] != (length as u16 - 2).to_be_bytes() {
            return Err(Fault::Corrupt);
        }
        self.count += 1;
        self.more_chunks = true;
        Ok(Some(String::from_utf8_lossy(&key[2..]).into_owned()))
    }

    /// Reads on in the current value; 0 at its end.
    pub fn read_value(&mut self, out: &mut [u8]) -> Result<usize, Fault> {
        while self.chunk_left == 0 {
            if !self.more_chunks {
                return Ok(0);
            }
            // `Chunk.ChunkEncoder` negates the length of every chunk but the last.
            let length = self.number()?;
            (self.chunk_left, self.more_chunks) = (length.unsigned_abs(), length < 0);
        }
        match self.window.copy_to(out, self.chunk_left) {
            0 => Err(Fault::Cut),
            count => {
                self.chunk_left -= count as u64;
                Ok(count)
            }
        }
    }

    /// A `writeUTF` string from the current value; `None` at the value's end.
    pub fn read_string(&mut self) -> Result<Option<String>, Fault> {
        let mut length = [0; 2];
        if self.read_value(&mut length[..1])? == 0 {
            return Ok(None);
        }
        self.fill(&mut length[1..])?;
        let mut text = vec![0; u16::from_be_bytes(length).into()];
        self.fill(&mut text)?;
        // Java's modified UTF-8 writes a character outside the basic plane as two surrogates.
        let text = cesu8::from_java_cesu8(&text).map_err(|_| Fault::Corrupt)?;
        Ok(Some(text.into_owned()))
    }

    fn fill(&mut self, mut out: &mut [u8]) -> Result<(), Fault> {
        while !out.is_empty() {
            match self.read_value(out)? {
                0 => return Err(Fault::Corrupt),
                count => out = &mut out[count..],
            }
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<Vec<u8>, Fault> {
        let bytes = self.window.peek(count).to_vec();
        self.window.consume(bytes.len());
        if bytes.len() == count { Ok(bytes) } else { Err(Fault::Cut) }
    }

    fn number(&mut self) -> Result<i64, Fault> {
        let (number, length) = variable_number(self.window.peek(9))?;
        self.window.consume(length);
        Ok(number)
    }
}

/// TFile's own variable-length integer (`Utils.readVLong`, not the one in `WritableUtils`),
/// and how many bytes it takes.
fn variable_number(bytes: &[u8]) -> Result<(i64, usize), Fault> {
    let signed = |at: usize| bytes.get(at).map(|&byte| i64::from(byte as i8)).ok_or(Fault::Cut);
    let (high, from, length) = match signed(0)? {
        first @ -32.. => (first, 1, 1),
        first @ -72.. => (first + 52, 1, 2),
        first @ -104.. => (first + 88, 1, 3),
        first @ -120.. => (first + 112, 1, 4),
        first @ -125.. => (signed(1)?, 2, (first + 130) as usize),
        _ => return Err(Fault::Corrupt),
    };
    let low = bytes.get(from..length).ok_or(Fault::Cut)?;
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
        assert!(variable_number(&[0x80]) == Err(Fault::Corrupt));
        assert!(variable_number(&[0xa8, 0x16]) == Err(Fault::Cut));
    }
}
