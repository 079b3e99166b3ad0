//! A spool is a temporary file without a name. It holds bytes from a stream that are needed again, or out of
//! order.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::file_range::FileRange;
use super::meter::Meter;
use super::reason::{io_error, reason_text};
use crate::message::{Argument, message};

#[derive(Default)]
pub(crate) struct Spool {
    file: Option<(File, FileRange)>,
}

impl Spool {
    /// Appends a stream. Returns its range in the spool, and the read error that ended it early, if there was
    /// one. Only a failure to write the spool is an `Err`.
    pub fn add(&mut self, stream: &mut impl Read) -> io::Result<(FileRange, Option<io::Error>)> {
        self.append(stream).map_err(|error| {
            let folder = Argument::Path(std::env::temp_dir().display().to_string());
            io_error(message!(input_needs_temporary_file, folder = folder, reason = reason_text(&error)))
        })
    }

    fn append(&mut self, stream: &mut impl Read) -> io::Result<(FileRange, Option<io::Error>)> {
        let (file, whole) = match &mut self.file {
            Some(file) => file,
            none => {
                let file = tempfile::tempfile()?;
                none.insert((file.try_clone()?, FileRange::whole(file, Meter::new(None))))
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
