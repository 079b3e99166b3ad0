//! What the readers of tar and zip archives return for each file.

use std::io;

use super::opened::Opened;

/// A file's path in its archive, and its bytes.
pub(super) type ArchiveEntry = (String, io::Result<Opened>);
