//! The parse stage: it reads the logs in parallel and reduces each to a digest of bounded size.
//!
//! These terms are used throughout, from the largest to the smallest:
//!
//! - A *lane* is a list of inputs that are read one after another. Different lanes can be read at the same
//!   time.
//! - A *section* is a run of one log's bytes, as the format stage delivers it. A log can have several.
//! - A *chunk* is what a thread parses at a time, about 1 MiB. A *piece* is one section's part of a chunk.
//! - A *record* is a line with a header (a level, and usually a time) and the lines without one that follow.
//! - A *segment* is a line of a record or, where newlines were lost, what would have been a line.
//! - An *event* is a message with its stack trace and the patterns that it matches.
//! - A *digest* holds the first and the last occurrence of each distinct event in a log, with a count. It also
//!   holds the log's [`activity`].
//!
//! To follow the data, start at [`threads::digest`]. It cuts chunks with [`chunk`], finds each piece's events
//! with [`piece`], and adds up the results in input order with [`merge`]. The commands that need every line or every
//! occurrence of an error, and not a digest, get the same pieces from [`read_pieces`].

pub(crate) mod activity;
mod chunk;
mod copies;
mod digest;
mod error_markers;
mod event;
mod event_counter;
mod event_run;
mod exception;
mod excerpt;
mod family_limits;
mod identity;
mod interner;
mod inventory;
mod json;
mod layout;
mod library;
mod matching;
mod merge;
mod occurrences;
mod parallel;
mod passages;
mod piece;
mod plain_text;
mod prefilter;
mod raw_passage;
pub(crate) mod record;
mod relevance;
mod reorder;
mod repeats;
mod segment;
mod stack;
#[cfg(test)]
mod tests;
mod thread_count;
mod threads;
mod time;
mod trace;
mod worker_sampler;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::digest::{EventGroup, LastLine, LineKind, LogDigest, OUTPUT_LOGS};
pub(crate) use self::event::Event;
pub(crate) use self::exception::ChainedException;
pub(crate) use self::excerpt::{Excerpt, LinePosition};
pub(crate) use self::identity::stable_words;
pub(crate) use self::inventory::{Inventory, InventoryOwner, MAX_VALUES, SettingValue};
pub use self::layout::Level;
pub use self::library::Library;
pub(crate) use self::matching::RegexMatch;
pub(crate) use self::occurrences::{Occurrences, ProblemFinder};
pub(crate) use self::parallel::{PieceText, Weight, read_pieces};
use self::piece::PieceParser;
use self::prefilter::Prefilter;
pub(crate) use self::raw_passage::{PassageLine, RawPassage};
pub(crate) use self::relevance::Relevance;
pub(crate) use self::stack::{Thread, engine_for_class};
pub use self::thread_count::MAX_THREADS;
pub(crate) use self::threads::{SerialParser, digest};
pub(crate) use self::time::date_time;
pub(crate) use self::trace::tagged_jar;
use crate::format::Warning;
use crate::privacy::secrets::KnownSecrets;

/// Options for parsing. They change its speed and which extras it keeps, but never which events it finds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParseOptions {
    /// About how many bytes a thread parses at a time.
    pub chunk_bytes: usize,
    /// If false, every record is parsed and every regex is tried. Tests compare the two ways.
    pub prefilter: bool,
    /// How many times a repeated record is parsed before its shape is learned (see [`repeats`]). Learning
    /// costs about as much as that many parses.
    pub parses_before_learning: u32,
    /// Whether the inventory collects settings, which costs another pass over the text.
    pub settings: bool,
    /// Whether events keep their text and the lines around it.
    pub passages: bool,
    /// Whether all activity is read, and not only what a verdict needs.
    pub for_profile: bool,
    /// Whether pieces end only between lines, even in a record that is too long and has to be split. It is for
    /// readers that search lines, and must be off for a digest.
    pub whole_lines: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        // Smaller chunks make the threads wait for each other, and larger ones don't fit in the CPU's cache.
        Self {
            chunk_bytes: 1 << 20,
            prefilter: true,
            parses_before_learning: 8,
            settings: false,
            passages: false,
            for_profile: false,
            whole_lines: false,
        }
    }
}

/// The result of the parse stage.
#[derive(Debug, PartialEq)]
pub(crate) struct Digests {
    pub logs: Vec<LogDigest>,
    /// The jars and settings of each application.
    pub inventories: BTreeMap<InventoryOwner, Inventory>,
    /// The values that any line marks as secret, so that they can be masked wherever else they appear.
    pub secrets: KnownSecrets,
    pub warnings: Vec<Warning>,
    /// The user that the first aggregated file names.
    pub user: Option<Arc<str>>,
}

/// Parses a short text, such as a pattern's example, and returns its events.
fn events_in(library: &Library, text: &[u8]) -> Vec<Event> {
    let runs =
        PieceParser::new(library, ParseOptions::default()).digest(text, Default::default(), None, None).runs;
    runs.into_iter().map(|run| *run.first).collect()
}
