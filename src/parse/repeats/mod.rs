//! Recognises a record that was logged before with other numbers, without parsing it.
//!
//! Parsing a trace takes ten microseconds, and a restart loop logs a few of them a million times.
//! A record that keeps coming gets a shape, and whatever fits the shape is only counted. Each thread
//! learns on its own; that changes no result, because a shape admits only what would parse alike.

mod learn;
mod model;
mod shape;

use std::hash::BuildHasher;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::fast::FixedState;

pub(super) use self::model::Model;
use self::shape::Shape;
use super::event::Event;
use super::identity::Identity;
use super::matching::{Candidates, Unobserved};
use super::{segment, threads, trace};
use crate::Library;

/// How much of a record's start says where its shape is looked for.
const KEY_BYTES: usize = 512;
/// Records that start alike can still differ later, or in a digit that matters.
const MAX_SHAPES_OF_KEY: usize = 8;
/// What the shapes of all threads may take together.
const MAX_BYTES: usize = 24 << 20;
/// With no room left, all is forgotten once there were this many misses for each shape. So where
/// shapes can't all be kept, learning them again costs little beside the parsing.
const MISSES_WHEN_FULL: usize = 200;
/// Past this many keys, those without a shape are forgotten.
const MAX_UNLEARNED: usize = 20_000;

/// The text with every hexadecimal digit as `0`: equal for all records that fit one shape.
pub(super) fn folded(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&byte| if byte.is_ascii_digit() | matches!(byte, b'a'..=b'f') { b'0' } else { byte })
}

pub(super) struct Repeats {
    by_key: HashMap<u64, Known>,
    shapes: usize,
    /// How many more bytes the shapes may take.
    room: usize,
    misses_when_full: usize,
    /// How often a record is parsed before its shape is learned.
    patience: u32,
}

#[derive(Default)]
struct Known {
    shapes: Vec<Shape>,
    misses: u32,
}

impl Repeats {
    pub fn new(patience: u32) -> Self {
        let room = MAX_BYTES / threads::count();
        Self { by_key: HashMap::default(), shapes: 0, room, misses_when_full: 0, patience }
    }

    /// A model for each of the record's events, if it need not be parsed.
    pub fn recognise(&mut self, record: &[u8], library: &Library) -> Option<&[Rc<Model>]> {
        if self.misses_when_full > self.shapes * MISSES_WHEN_FULL {
            *self = Self::new(self.patience);
        } else if self.by_key.len() > self.shapes + MAX_UNLEARNED {
            self.by_key.retain(|_, known| !known.shapes.is_empty());
        }
        let known = self.by_key.entry(key(record)).or_default();
        let fitting = known.shapes.iter().position(|shape| shape.fits(record));
        if fitting.is_none() {
            known.misses = known.misses.saturating_add(1);
            self.misses_when_full += usize::from(self.room == 0);
            // Each further shape takes twice the patience, in case shapes never pay here.
            let is_due = known.misses > self.patience << known.shapes.len();
            if !is_due || known.shapes.len() == MAX_SHAPES_OF_KEY || self.room == 0 {
                return None;
            }
            let shape = learn::shape(record, library);
            (self.shapes, self.room) = (self.shapes + 1, self.room.saturating_sub(shape.size()));
            known.shapes.push(shape);
        }
        let shape = &known.shapes[fitting.unwrap_or(known.shapes.len() - 1)];
        if cfg!(debug_assertions) {
            assert_same_as_parsed(shape, record, library);
        }
        Some(&shape.models)
    }
}

/// Panics unless the events that `shape` builds for `record` are those that the parser finds in it.
///
/// Debug builds call this for every record that is recognised, so every test and fuzz target also tests the
/// learner. A failure usually means that some parser code tells one digit from another, and that
/// [`learn`] has no regex for it.
fn assert_same_as_parsed(shape: &Shape, record: &[u8], library: &Library) {
    // Any number but zero shows that both ways add the record's position to their line numbers.
    const FIRST_LINE: u64 = 5;
    let segments = segment::segments(record, FIRST_LINE);
    let parse = |part| Event::parse(part, library, Candidates::Prefiltered, &mut Unobserved);
    let events = trace::events(&segments).into_iter().filter_map(parse);
    let parsed: Vec<_> = events.map(|event| (Identity::of(&event, library), event)).collect();
    let built: Vec<_> =
        shape.models.iter().map(|model| (model.identity(record), model.event(record, FIRST_LINE))).collect();
    assert_eq!(built, parsed, "the shape and the parser disagree on {:?}", record.as_bstr());
}

fn key(record: &[u8]) -> u64 {
    let mut start = [0; KEY_BYTES];
    start.iter_mut().zip(folded(record)).for_each(|(place, byte)| *place = byte);
    FixedState::with_seed(record.len() as u64).hash_one(&start[..record.len().min(KEY_BYTES)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::tests::{LIBRARY, LINES, renumbered};

    const FRAMES: &str = "\n\tat okhttp3.Call.run(Call.java:7) ~[okhttp-4.9.jar:4.9]\n\tat a.Job$$Lambda$65/0x7f9c.apply(Job.java:9)";

    /// Whether `variant` fits the shape. If so, it must be read as the parser reads it.
    fn fits(shape: &Shape, variant: &[u8]) -> bool {
        let is_fitting = shape.fits(variant);
        if is_fitting {
            assert_same_as_parsed(shape, variant, &LIBRARY);
        }
        is_fitting
    }

    #[test]
    fn what_fits_a_shape_parses_like_its_models() {
        let (mut tried, mut fitted) = (0, 0);
        for (number, line) in LINES.iter().enumerate() {
            let start =
                ["2025-12-31 03:12:07,120 ERROR Task 5f0c9d2e - ", "a.OddException: 7a3f\nCaused by: "]
                    [number % 2];
            let record = format!("{start}{line}{FRAMES}\n").into_bytes();
            let shape = learn::shape(&record, &LIBRARY);
            assert!(fits(&shape, &record));
            for seed in 0..12 {
                tried += 1;
                fitted += usize::from(fits(&shape, &renumbered(&record, (number * 12 + seed) as u64, 12)));
            }
        }
        assert!(fitted > tried / 4 && fitted < tried, "{fitted} of {tried}");
    }

    #[test]
    fn a_digit_is_free_unless_it_decides_something() {
        for (record, [old, new], is_free) in [
            ("2025-12-31 03:12:07,120 ERROR Trip 7a3f9e01 is late", ["07,120", "59,999"], true),
            ("2025-12-31 03:12:07,120 ERROR Trip 7a3f9e01 is late", ["7a3f9e01", "c0ffee99"], true),
            ("2025-12-31 03:12:07,120 ERROR Trip 7a3f9e01 is late", ["7a3f9e01", "deadbeef"], false),
            ("20a5-12-31 03:12:07 ERROR a.OddException: late", ["20a5", "2025"], false),
            ("a.OddException: late\nCaused by: 1abc.Odd: x", ["1abc", "a1bc"], false),
            ("a.OddException: late\n\tat okhttp3.Call.run(Call.java:7)", ["okhttp3", "okhttp4"], false),
            ("a.OddException: late\n\tat okhttp3.Call.run(Call.java:7)", ["java:7", "java:8"], true),
            ("ERROR ApplicationMaster: RECEIVED SIGNAL 15: SIGTERM", ["15", "16"], false),
            ("java.lang.ClassCastException: a.Row1 cannot be cast to a.Row2", ["Row2", "Row1"], false),
        ] {
            let shape = learn::shape(record.as_bytes(), &LIBRARY);
            assert_eq!(fits(&shape, record.replace(old, new).as_bytes()), is_free, "{record}: {new}");
        }
    }

    #[test]
    fn a_digit_that_decides_a_condition_on_the_whole_event_is_fixed() {
        let folder = tempfile::tempdir().unwrap();
        let patterns = r#"
            [[pattern]]
            id = "site.ledger-closed"
            role = "symptom"
            category = "external"
            title = "The ledger is closed"
            explanation = "The ledger takes no entries."
            regex = 'the ledger refused the entry'
            context = 'status 423'
            unless = 'attempt 1'
            matches = ["the ledger refused the entry with status 423"]
            near_misses = ["the ledger refused the entry with status 500"]
        "#;
        std::fs::write(folder.path().join("site.toml"), patterns).unwrap();
        let library = Library::with_folders(&[folder.path().into()]).unwrap();
        let record = "ERROR the ledger refused the entry 77\nstatus 423 in attempt 2\n";
        let shape = learn::shape(record.as_bytes(), &library);
        for (old, new, is_free) in
            [("77", "88", true), ("423", "424", false), ("attempt 2", "attempt 1", false)]
        {
            assert_eq!(shape.fits(record.replace(old, new).as_bytes()), is_free, "{new}");
        }
    }

    #[test]
    #[should_panic(expected = "the shape and the parser disagree")]
    fn the_check_catches_a_shape_that_is_used_for_the_wrong_record() {
        let shape = learn::shape(b"ERROR ApplicationMaster: RECEIVED SIGNAL 15: SIGTERM", &LIBRARY);
        assert_same_as_parsed(&shape, b"ERROR ApplicationMaster: RECEIVED SIGNAL 16: SIGTERM", &LIBRARY);
    }
}
