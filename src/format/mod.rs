//! The format stage: it recognises the format of each file that the source stage opens, and splits the file
//! into named logs, byte for byte.
//!
//! [`Sections`] is the entry point. It asks `sniff` for the [`LogReader`] of each file: `dump` for the output
//! of `yarn logs` and other text, `tfile` and `ifile` for aggregated files, `tree` for a NodeManager's
//! folders, and `report` for YARN's application reports.

mod codec;
mod daemon;
mod dump;
mod escaped;
mod ifile;
mod name;
mod page;
mod quoting;
mod report;
mod rolling;
mod sections;
mod sniff;
mod tfile;
mod tfile_magic;
mod tree;
pub(crate) mod verdicts;
mod warning;
mod window;

use std::sync::Arc;

pub(crate) use self::name::{FileId, LogKey, LogName, LogOwner, NameKey, Section};
pub(crate) use self::rolling::Rolling;
pub(crate) use self::sections::{Sections, fill, nothing_read};
pub(crate) use self::sniff::screen;
use self::warning::Damage;
pub(crate) use self::warning::Warning;
pub(crate) use self::window::DIRECT_BYTES;
use crate::source::FileRange;

/// Reads the logs in one file. A reader never fails: it returns what it can, and reports the rest as
/// [`Damage`].
trait LogReader: Send {
    /// Opens the next log. The previous one must have been read to its end, or skipped.
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName>;
    /// Skips the log that was just opened and returns its range, if it is faster to read it straight from the
    /// file.
    fn skip_log(&mut self) -> Option<FileRange> {
        None
    }
    /// Reads the next bytes of a log that was not skipped. Returns 0 at its end. `out` must not be empty.
    fn read(&mut self, out: &mut [u8]) -> usize;
    /// Whether the file is the log of a daemon such as the ResourceManager.
    fn is_daemon_log(&self) -> bool {
        false
    }
    /// The application's user, if the file is an aggregated one that names it. It is known once a log is
    /// open.
    fn user(&self) -> Option<Arc<str>> {
        None
    }
}
