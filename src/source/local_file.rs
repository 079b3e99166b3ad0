//! Opens regular files on this machine, and refuses pipes, sockets and devices.

use std::fs::File;
use std::io;
use std::path::Path;

use super::reason::io_error;
use crate::message::message;

/// Whether it is a pipe, a socket or a device, or a link to one. Opening or reading it may never end.
pub(crate) fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

pub(crate) fn special_error() -> io::Error {
    io_error(message!(input_is_special_file))
}

/// Opens a file that must be a regular one, and so never blocks waiting for a pipe's writer.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    if is_special(path) { Err(special_error()) } else { File::open(path) }
}
