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
use super::{Scanned, Tuning};
use crate::format::{self, Sections};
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

pub(crate) fn scan(inputs: Vec<Input>, library: &Library, tuning: Tuning) -> Result<Scanned> {
    let lane = |sections| Mutex::new(Chunker::new(sections, Stocktaker::new(tuning.settings)));
    let lanes: Vec<_> = Sections::in_lanes(inputs).into_iter().map(lane).collect();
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
    let chunkers: Vec<_> = lanes.into_iter().filter_map(|lane| lane.into_inner().ok()).collect();
    let met_others = chunkers.iter().any(|chunker| chunker.met_others);
    let warnings = Sections::finish_all(chunkers.into_iter().map(|chunker| chunker.sections))?;
    let scanned = turns.into_sink().finish(warnings, met_others);
    if scanned.logs.is_empty() { Err(format::nothing_read(scanned.warnings)) } else { Ok(scanned) }
}

fn work(lanes: &[Mutex<Chunker>], turns: &Turns<Vec<Findings>, Merger>, library: &Library, tuning: Tuning) {
    let (mut scanner, mut buffer, mut from) = (Scanner::new(library, tuning), Buffer::default(), 0);
    let mut is_dense = true;
    while let Some(open) = turns.open_lanes(from) {
        let Some((lane, mut chunker)) = choose(lanes, open.clone()) else {
            from = open.start + 1;
            continue;
        };
        let (number, pieces) =
            chunker.next_chunk(&mut buffer, tuning.chunk_bytes.div_ceil(if is_dense { 8 } else { 1 }));
        drop(chunker);
        let findings = |mut piece: Piece| {
            let (text, error) = piece.text(&mut buffer);
            let inventory = piece.order.map(|order| order.take(library, text));
            Findings { opens: piece.opens, digest: scanner.digest(text, piece.relevance), inventory, error }
        };
        let chunk: Vec<_> = pieces.into_iter().map(findings).collect();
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
