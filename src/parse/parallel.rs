//! Shares the reading of the inputs among the threads, and gives the results back in the order of the input.
//!
//! Each thread cuts a chunk from the earliest lane that no other thread is cutting, and then works on it while
//! the bytes are still in its cache. Cutting a compressed file is slow, because it includes decompression, so
//! several such files are read at the same time.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard};

use super::ParseOptions;
use super::chunk::{Buffer, Chunker, Piece};
use super::relevance::Relevance;
use super::reorder::ReorderBuffer;
use super::thread_count::thread_count;
use crate::format::{Section, Sections, Warning};
use crate::lock::lock;
use crate::{Input, Result};

/// After a chunk with more items than this, a thread takes a smaller one, because an item such as an event takes
/// many times as much memory as its text.
const DENSE: usize = 1000;

/// Says how much memory the result of a piece takes while it waits for its turn, in units of about a kilobyte.
pub(crate) trait Weight {
    /// The part that a smaller chunk would reduce much. It is at least 1.
    fn items(&self) -> usize;
    /// The rest.
    fn extra(&self) -> usize;
}

/// A piece, as [`read_pieces`] gives it to a reader.
#[derive(Clone, Copy)]
pub(crate) struct PieceText<'a> {
    pub section: &'a Section,
    pub relevance: Relevance,
    pub text: &'a [u8],
}

/// What [`read_pieces`] keeps of a piece until its turn comes.
struct ReadPiece<T> {
    section: Section,
    is_first: bool,
    result: T,
    error: Option<io::Error>,
}

impl<T: Weight> Weight for ReadPiece<T> {
    fn items(&self) -> usize {
        self.result.items()
    }

    fn extra(&self) -> usize {
        self.result.extra()
    }
}

/// Has each piece read by one of the readers, of which each thread makes its own. `add` gets the results in the
/// order of the input, each with its section if that starts there. Returns the warnings about the input.
pub(crate) fn read_pieces<T: Weight + Send, R: FnMut(PieceText) -> T>(
    inputs: Vec<Input>,
    options: ParseOptions,
    new_reader: impl Fn() -> R + Sync,
    mut add: impl FnMut(Option<Section>, T) + Send,
) -> Result<Vec<Warning>> {
    let new_worker = || {
        let mut read = new_reader();
        move |mut piece: Piece, buffer: &mut Buffer| {
            let (text, error) = piece.text(buffer);
            let result = read(PieceText { section: &piece.section, relevance: piece.relevance, text });
            ReadPiece { section: piece.section, is_first: piece.is_first, result, error }
        }
    };
    let mut errors = BTreeMap::new();
    let lanes = run(inputs, options, new_worker, |ReadPiece { section, is_first, result, error }| {
        if let Some(error) = error {
            errors.entry(section.origin.id).or_insert_with(|| Warning::unreadable_section(&section, &error));
        }
        add(is_first.then_some(section), result);
    });
    let mut warnings = Sections::finish_all(lanes.into_iter().map(|chunker| chunker.sections))?;
    Warning::add_new(&mut warnings, errors.into_values());
    Ok(warnings)
}

/// Like [`read_pieces`], for workers that need all that the chunker knows. Returns the lanes, which have ended.
pub(super) fn run<T: Weight + Send, W: FnMut(Piece, &mut Buffer) -> T>(
    inputs: Vec<Input>,
    options: ParseOptions,
    new_worker: impl Fn() -> W + Sync,
    add: impl FnMut(T) + Send,
) -> Vec<Chunker> {
    let lanes: Vec<_> = lanes(inputs, options).map(Mutex::new).collect();
    let reorder_buffer = ReorderBuffer::new(add, lanes.len());
    let thread = || {
        let work = || work(&lanes, &reorder_buffer, new_worker(), options.chunk_bytes);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            reorder_buffer.abandon();
            resume_unwind(panic);
        }
    };
    rayon::scope(|scope| {
        for _ in 0..thread_count() {
            scope.spawn(|_| thread());
        }
    });
    lanes.into_iter().filter_map(|lane| lane.into_inner().ok()).collect()
}

pub(super) fn lanes(inputs: Vec<Input>, options: ParseOptions) -> impl Iterator<Item = Chunker> {
    Sections::in_lanes(inputs).into_iter().map(move |lane| Chunker::new(lane, options))
}

/// One thread's loop: cut a chunk, work on its pieces, and submit the results.
fn work<T: Weight>(
    lanes: &[Mutex<Chunker>],
    reorder_buffer: &ReorderBuffer<Vec<T>, impl FnMut(T)>,
    mut worker: impl FnMut(Piece, &mut Buffer) -> T,
    chunk_bytes: usize,
) {
    let (mut buffer, mut from, mut is_dense) = (Buffer::default(), 0, true);
    while let Some(open) = reorder_buffer.open_lanes(from) {
        let Some((lane, mut chunker)) = choose_lane(lanes, open.clone()) else {
            from = open.start + 1;
            continue;
        };
        let (number, pieces) =
            chunker.next_chunk(&mut buffer, chunk_bytes.div_ceil(if is_dense { 8 } else { 1 }));
        drop(chunker);
        let chunk: Vec<_> = pieces.into_iter().map(|piece| worker(piece, &mut buffer)).collect();
        let items: usize = chunk.iter().map(T::items).sum();
        is_dense = items > DENSE;
        let weight = items + chunk.iter().map(T::extra).sum::<usize>();
        let item = (!chunk.is_empty()).then_some((chunk, weight));
        reorder_buffer.submit((lane, number), item, |add, chunk| chunk.into_iter().for_each(add));
    }
}

/// Locks the first unfinished lane that is free. If all are busy, it waits for the first unfinished one.
fn choose_lane(lanes: &[Mutex<Chunker>], open: Range<usize>) -> Option<(usize, MutexGuard<'_, Chunker>)> {
    let free = open.clone().filter_map(|lane| Some((lane, lanes[lane].try_lock().ok()?)));
    free.chain(open.map(|lane| (lane, lock(&lanes[lane])))).find(|(_, chunker)| !chunker.is_done)
}
