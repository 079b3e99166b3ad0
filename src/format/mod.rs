//! The format stage: byte streams become named logs, byte for byte.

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
mod tree;
pub(crate) mod verdicts;
mod warning;
mod window;

use std::sync::Arc;

pub(crate) use self::name::{FileId, LogKey, LogName, NameKey, Owner, Section};
pub(crate) use self::report::Report;
pub(crate) use self::rolling::Rolling;
pub(crate) use self::sections::{Sections, fill, nothing_read};
pub(crate) use self::sniff::screen;
use self::warning::Damage;
pub(crate) use self::warning::Warning;
pub(crate) use self::window::DIRECT_BYTES;
use crate::source::Span;

/// The logs in one stream. A reader does not fail: it gives what it can and reports the rest.
trait Reader: Send {
    /// The next log. The one before it must have been read to its end.
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName>;
    /// Passes over the log that was just opened, if its bytes are better read from this part of a file.
    fn skip_log(&mut self) -> Option<Span> {
        None
    }
    /// The next bytes of a log that was not skipped; 0 at its end. `out` is not empty.
    fn read(&mut self, out: &mut [u8]) -> usize;
    /// Whether it is the log of one of the cluster's own servers.
    fn is_daemons(&self) -> bool {
        false
    }
    /// The user whose application an aggregated file says it is of. It is known once a log is open.
    fn user(&self) -> Option<Arc<str>> {
        None
    }
}
