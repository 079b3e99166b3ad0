//! The scan stage: sections become bounded digests of events, in parallel.

mod chunk;
mod copies;
mod crowd;
mod digest;
mod event;
mod excerpt;
mod identity;
mod inventory;
mod json;
mod layout;
mod library;
mod matching;
mod merge;
mod piece;
mod pool;
mod record;
mod relevance;
mod repeats;
mod search;
mod segment;
mod signs;
mod stack;
mod streak;
mod surroundings;
mod tally;
#[cfg(test)]
mod tests;
mod threads;
mod time;
mod trace;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::digest::{EventGroup, LastLine, LineKind, LogDigest, OUTPUT_LOGS};
pub(crate) use self::event::{Event, Link};
pub(crate) use self::excerpt::{Excerpt, LinePosition};
pub(crate) use self::identity::stable_words;
pub(crate) use self::inventory::{Inventory, MAX_VALUES, Source, Value};
pub(crate) use self::layout::Level;
pub use self::library::Library;
pub(crate) use self::matching::Match;
use self::piece::Scanner;
use self::search::Matcher;
pub(crate) use self::stack::{Thread, engine_of};
pub(crate) use self::surroundings::{Line, Stretch};
pub use self::threads::MAX_THREADS;
pub(crate) use self::threads::{SerialParser, digest};
pub(crate) use self::trace::tagged_jar;
pub(crate) use self::turns::lock;
use crate::format::Warning;
use crate::privacy::secrets::Known;

/// Choices that change how fast the scan is and never which events it finds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub chunk_bytes: usize,
    pub prefilter: bool,
    /// How often a record is parsed before its shape is learned, which costs about as much.
    pub patience: u32,
    /// Whether the inventory takes settings, which costs another pass.
    pub settings: bool,
    /// Whether events keep their text and the lines around it.
    pub surroundings: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        // Smaller chunks make the threads wait for each other; larger ones leave the cache.
        Self { chunk_bytes: 1 << 20, prefilter: true, patience: 8, settings: false, surroundings: false }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Digests {
    pub logs: Vec<LogDigest>,
    pub inventories: BTreeMap<Source, Inventory>,
    /// The secrets that any line marks.
    pub secrets: Known,
    pub warnings: Vec<Warning>,
    /// The user that the first aggregated file names.
    pub user: Option<Arc<str>>,
}

/// The events of a short text.
fn events_in(library: &Library, text: &[u8]) -> Vec<Event> {
    let streaks = Scanner::new(library, Tuning::default()).digest(text, Default::default(), None).streaks;
    streaks.into_iter().map(|streak| *streak.first).collect()
}
