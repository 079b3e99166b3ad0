//! Shares the scan among the threads.
//!
//! Each takes its turn to cut a chunk from the earliest lane of inputs that is free, then scans it
//! while the bytes are in its cache. So compressed files, which are slow to cut, are inflated side by side.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard};

use super::chunk::{Buffer, Chunker, Piece};
use super::inventory::Stocktaker;
use super::merge::{Findings, Merger};
use super::piece::Scanner;
use super::turns::{Turns, lock};
use super::{Digests, Tuning};
use crate::format::{self, Sections};
use crate::privacy::secrets::Sweep;
use crate::{Input, Library, Result};

/// More threads than this would mostly wait for memory or for their turn, and each holds buffers.
pub const MAX_THREADS: usize = 8;
/// After a chunk with more logs and events than this, a thread takes a small one. An event needs
/// many times the room of its text.
const DENSE: usize = 1000;

/// How many threads scan.
pub(super) fn count() -> usize {
    rayon::current_num_threads().min(MAX_THREADS)
}

pub(crate) fn digest(inputs: Vec<Input>, library: &Library, tuning: Tuning) -> Result<Digests> {
    let lanes: Vec<_> = lanes(inputs, tuning).map(Mutex::new).collect();
    let turns = Turns::new(Merger::new(library), lanes.len());
    let worker = || {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&lanes, &turns, library, tuning))) {
            turns.abandon();
            resume_unwind(panic);
        }
    };
    rayon::scope(|scope| {
        for _ in 0..count() {
            scope.spawn(|_| worker());
        }
    });
    finish(lanes.into_iter().filter_map(|lane| lane.into_inner().ok()).collect(), turns.into_sink())
}

/// One thread's means to scan. From one application to the next, it keeps its buffer and what it has learned.
pub(crate) struct SerialParser<'a> {
    pub library: &'a Library,
    tuning: Tuning,
    scanner: Scanner<'a>,
    sweep: Sweep,
    buffer: Buffer,
}

impl<'a> SerialParser<'a> {
    pub fn new(library: &'a Library, tuning: Tuning) -> Self {
        let scanner = Scanner::new(library, tuning);
        Self { library, tuning, scanner, sweep: Sweep::default(), buffer: Buffer::default() }
    }

    /// The same as [`scan`], on this thread alone.
    pub fn digest(&mut self, inputs: Vec<Input>) -> Result<Digests> {
        let (mut lanes, mut merger) =
            (lanes(inputs, self.tuning).collect::<Vec<_>>(), Merger::new(self.library));
        for chunker in &mut lanes {
            while !chunker.is_done {
                let (_, pieces) = chunker.next_chunk(&mut self.buffer, self.tuning.chunk_bytes);
                pieces.into_iter().for_each(|piece| merger.add(self.findings(piece)));
            }
        }
        finish(lanes, merger)
    }

    fn findings(&mut self, mut piece: Piece) -> Findings {
        let (text, error) = piece.text(&mut self.buffer);
        let inventory = piece.order.map(|order| order.take(self.library, text));
        let digest = self.scanner.digest(text, piece.relevance, piece.margins.as_ref());
        Findings { opens: piece.opens, digest, inventory, secrets: self.sweep.secrets_in(text), error }
    }
}

fn lanes(inputs: Vec<Input>, tuning: Tuning) -> impl Iterator<Item = Chunker> {
    Sections::in_lanes(inputs)
        .into_iter()
        .map(move |lane| Chunker::new(lane, Stocktaker::new(tuning.settings), tuning.surroundings))
}

fn finish(lanes: Vec<Chunker>, merger: Merger) -> Result<Digests> {
    let met_others = lanes.iter().any(|chunker| chunker.met_others);
    let user = lanes.iter().find_map(|chunker| chunker.sections.user.clone());
    let warnings = Sections::finish_all(lanes.into_iter().map(|chunker| chunker.sections))?;
    let scanned = Digests { user, ..merger.finish(warnings, met_others) };
    if scanned.logs.is_empty() { Err(format::nothing_read(scanned.warnings)) } else { Ok(scanned) }
}

fn work(lanes: &[Mutex<Chunker>], turns: &Turns<Vec<Findings>, Merger>, library: &Library, tuning: Tuning) {
    let (mut own, mut from, mut is_dense) = (SerialParser::new(library, tuning), 0, true);
    while let Some(open) = turns.open_lanes(from) {
        let Some((lane, mut chunker)) = choose(lanes, open.clone()) else {
            from = open.start + 1;
            continue;
        };
        let (number, pieces) =
            chunker.next_chunk(&mut own.buffer, tuning.chunk_bytes.div_ceil(if is_dense { 8 } else { 1 }));
        drop(chunker);
        let chunk: Vec<_> = pieces.into_iter().map(|piece| own.findings(piece)).collect();
        let weight = chunk.iter().map(|piece| 1 + piece.digest.streaks.len()).sum();
        is_dense = weight > DENSE;
        turns.bring((lane, number), (!chunk.is_empty()).then_some((chunk, weight)), |merger, chunk| {
            chunk.into_iter().for_each(|piece| merger.add(piece));
        });
    }
}

/// The first lane with chunks left that is free, or else the first with chunks left.
fn choose(lanes: &[Mutex<Chunker>], open: Range<usize>) -> Option<(usize, MutexGuard<'_, Chunker>)> {
    let free = open.clone().filter_map(|lane| Some((lane, lanes[lane].try_lock().ok()?)));
    free.chain(open.map(|lane| (lane, lock(&lanes[lane])))).find(|(_, chunker)| !chunker.is_done)
}
