//! Recognises a record that was logged before with other numbers, without parsing it.
//!
//! Parsing a stack trace takes ten microseconds, and a job in a restart loop logs the same few traces a
//! million times. So a record that keeps coming gets a *shape*: a description of all the records that differ
//! from it only in digits that don't affect parsing. A record that fits a shape is only counted.
//!
//! Each thread learns its own shapes. That changes no result, because a shape admits only records that parse
//! the same way.

mod learn;
mod prototype;
mod shape;

use std::hash::BuildHasher;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::fast::FixedState;

pub(super) use self::prototype::EventPrototype;
use self::shape::Shape;
use super::event::Event;
use super::identity::Identity;
use super::matching::{Candidates, Unobserved};
use super::thread_count::thread_count;
use super::{segment, trace};
use crate::Library;
use crate::text::fold_digits;

/// How many bytes at a record's start go into the key under which its shapes are stored.
const KEY_BYTES: usize = 512;
/// One key can need several shapes, because records that start alike can differ further on, or in a digit
/// that matters.
const MAX_SHAPES_PER_KEY: usize = 8;
/// The memory limit for the shapes of all threads together.
const MAX_BYTES: usize = 24 << 20;
/// A full cache is cleared after this many misses per shape. If a log has more shapes than fit, the time
/// spent on learning them again then stays small compared with the time spent on parsing.
const MISSES_WHEN_FULL: usize = 200;
/// Past this many keys, those without a shape are forgotten.
const MAX_UNLEARNED: usize = 20_000;

/// The shapes that one thread has learned.
pub(super) struct ShapeCache {
    by_key: HashMap<u64, Bucket>,
    shape_count: usize,
    /// How many more bytes the shapes may take.
    free_bytes: usize,
    misses_when_full: usize,
    /// See [`super::ParseOptions::parses_before_learning`].
    parses_before_learning: u32,
}

/// What is known about the records that have one key.
#[derive(Default)]
struct Bucket {
    shapes: Vec<Shape>,
    /// How many records fitted none of the shapes.
    misses: u32,
}

impl ShapeCache {
    pub fn new(parses_before_learning: u32) -> Self {
        let free_bytes = MAX_BYTES / thread_count();
        Self {
            by_key: HashMap::default(),
            shape_count: 0,
            free_bytes,
            misses_when_full: 0,
            parses_before_learning,
        }
    }

    /// Returns a prototype for each of the record's events if the record fits a shape, which may be one that
    /// is learned in this call. Returns `None` if the caller has to parse the record.
    pub fn recognise(&mut self, record: &[u8], library: &Library) -> Option<&[Rc<EventPrototype>]> {
        if self.misses_when_full > self.shape_count * MISSES_WHEN_FULL {
            *self = Self::new(self.parses_before_learning);
        } else if self.by_key.len() > self.shape_count + MAX_UNLEARNED {
            self.by_key.retain(|_, bucket| !bucket.shapes.is_empty());
        }
        let bucket = self.by_key.entry(key(record)).or_default();
        let fitting = bucket.shapes.iter().position(|shape| shape.fits(record));
        if fitting.is_none() {
            bucket.misses = bucket.misses.saturating_add(1);
            self.misses_when_full += usize::from(self.free_bytes == 0);
            // Each further shape of a key needs twice as many misses, in case shapes never pay off for it.
            let is_due = bucket.misses > self.parses_before_learning << bucket.shapes.len();
            if !is_due || bucket.shapes.len() == MAX_SHAPES_PER_KEY || self.free_bytes == 0 {
                return None;
            }
            let shape = learn::learn_shape(record, library);
            (self.shape_count, self.free_bytes) =
                (self.shape_count + 1, self.free_bytes.saturating_sub(shape.size()));
            bucket.shapes.push(shape);
        }
        let shape = &bucket.shapes[fitting.unwrap_or(bucket.shapes.len() - 1)];
        if cfg!(debug_assertions) {
            assert_same_as_parsed(shape, record, library);
        }
        Some(&shape.prototypes)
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
    let events = trace::split_into_events(&segments).into_iter().filter_map(parse);
    let parsed: Vec<_> = events.map(|event| (Identity::new(&event, library), event)).collect();
    let built: Vec<_> = shape
        .prototypes
        .iter()
        .map(|prototype| (prototype.identity(record), prototype.event(record, FIRST_LINE)))
        .collect();
    assert_eq!(built, parsed, "the shape and the parser disagree on {:?}", record.as_bstr());
}

fn key(record: &[u8]) -> u64 {
    let mut start = [0; KEY_BYTES];
    start.iter_mut().zip(fold_digits(record)).for_each(|(slot, byte)| *slot = byte);
    FixedState::with_seed(record.len() as u64).hash_one(&start[..record.len().min(KEY_BYTES)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::tests::{LIBRARY, LINES, renumbered};

    const FRAMES: &str = "\n\tat okhttp3.Call.run(Call.java:7) ~[okhttp-4.9.jar:4.9]\n\tat a.Job$$Lambda$65/0x7f9c.apply(Job.java:9)";

    /// Whether `variant` fits the shape. If it does, this also checks the shape's events against the
    /// parser's.
    fn fits(shape: &Shape, variant: &[u8]) -> bool {
        let is_fitting = shape.fits(variant);
        if is_fitting {
            assert_same_as_parsed(shape, variant, &LIBRARY);
        }
        is_fitting
    }

    #[test]
    fn a_record_that_fits_a_shape_parses_like_its_prototypes() {
        let (mut tried, mut fitted) = (0, 0);
        for (number, line) in LINES.iter().enumerate() {
            let start =
                ["2025-12-31 03:12:07,120 ERROR Task 5f0c9d2e - ", "a.OddException: 7a3f\nCaused by: "]
                    [number % 2];
            let record = format!("{start}{line}{FRAMES}\n").into_bytes();
            let shape = learn::learn_shape(&record, &LIBRARY);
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
            let shape = learn::learn_shape(record.as_bytes(), &LIBRARY);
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
        let shape = learn::learn_shape(record.as_bytes(), &library);
        for (old, new, is_free) in
            [("77", "88", true), ("423", "424", false), ("attempt 2", "attempt 1", false)]
        {
            assert_eq!(shape.fits(record.replace(old, new).as_bytes()), is_free, "{new}");
        }
    }

    #[test]
    #[should_panic(expected = "the shape and the parser disagree")]
    fn the_check_catches_a_shape_that_is_used_for_the_wrong_record() {
        let shape = learn::learn_shape(b"ERROR ApplicationMaster: RECEIVED SIGNAL 15: SIGTERM", &LIBRARY);
        assert_same_as_parsed(&shape, b"ERROR ApplicationMaster: RECEIVED SIGNAL 16: SIGTERM", &LIBRARY);
    }
}
