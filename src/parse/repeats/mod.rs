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

use foldhash::HashMap;
use foldhash::fast::FixedState;

pub(super) use self::model::Model;
use self::shape::Shape;
use super::threads;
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
        Some(&known.shapes[fitting.unwrap_or(known.shapes.len() - 1)].models)
    }
}

fn key(record: &[u8]) -> u64 {
    let mut start = [0; KEY_BYTES];
    start.iter_mut().zip(folded(record)).for_each(|(place, byte)| *place = byte);
    FixedState::with_seed(record.len() as u64).hash_one(&start[..record.len().min(KEY_BYTES)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::event::Event;
    use crate::parse::identity::Identity;
    use crate::parse::tests::{LIBRARY, LINES, renumbered};
    use crate::parse::{segment, trace};

    const FRAMES: &str = "\n\tat okhttp3.Call.run(Call.java:7) ~[okhttp-4.9.jar:4.9]\n\tat a.Job$$Lambda$65/0x7f9c.apply(Job.java:9)";

    /// Whether `variant` fits the shape. If so, it must be read as the parser reads it.
    fn fits(shape: &Shape, variant: &[u8]) -> bool {
        if !shape.fits(variant) {
            return false;
        }
        let (library, segments) = (&*LIBRARY, segment::segments(variant, 5));
        let parse = |part| Event::parse(part, library, &|line| library.matcher.candidates(line));
        let events = trace::events(&segments).into_iter().filter_map(parse);
        let parsed: Vec<_> = events.map(|event| (Identity::of(&event, library), event)).collect();
        let built: Vec<_> =
            shape.models.iter().map(|model| (model.identity(variant), model.event(variant, 5))).collect();
        assert_eq!(built, parsed, "{}", String::from_utf8_lossy(variant));
        true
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
}
