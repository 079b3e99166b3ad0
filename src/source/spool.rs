//! A temporary file without a name, for bytes that are needed out of order.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::meter::Meter;
use super::span::Span;

#[derive(Default)]
pub(crate) struct Spool {
    file: Option<(File, Span)>,
}

impl Spool {
    /// Appends a stream. Gives its place, and the error that ended it early. It fails if it can't write.
    pub fn add(&mut self, stream: &mut impl Read) -> io::Result<(Span, Option<io::Error>)> {
        self.append(stream).map_err(|error| {
            let folder = std::env::temp_dir();
            io::Error::other(format!("it needs a temporary file in {} (TMPDIR): {error}", folder.display()))
        })
    }

    fn append(&mut self, stream: &mut impl Read) -> io::Result<(Span, Option<io::Error>)> {
        let (file, whole) = match &mut self.file {
            Some(file) => file,
            none => {
                let file = tempfile::tempfile()?;
                none.insert((file.try_clone()?, Span::whole(file, Meter::new(None))))
            }
        };
        let (start, mut buffer) = (file.seek(io::SeekFrom::End(0))?, vec![0; 64 << 10]);
        let error = loop {
            match stream.read(&mut buffer) {
                Ok(0) => break None,
                Ok(count) => file.write_all(&buffer[..count])?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Some(error),
            }
        };
        Ok((whole.part(start, file.stream_position()? - start), error))
    }
}
