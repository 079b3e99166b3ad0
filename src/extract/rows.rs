//! Keeps what `grep` and `merge` have found until it can be printed. A *row* is a line or a record.
//!
//! Rows are collected in memory. Whenever that is full, they are sorted and written to a temporary file as a *run*.
//! At the end the runs are merged, so the memory stays the same however many rows there are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::source::{FileRange, Spool};

/// How many bytes of rows are held in memory. Sorting them takes as many again.
const RUN_BYTES: usize = 4 << 20;
/// Each run is read back through a buffer of its share of [`RUN_BYTES`], within these bounds.
const BUFFER_BYTES: (usize, usize) = (4 << 10, 256 << 10);

/// All of a row but its text. Rows are sorted by `order`, and keep the order in which they were added if that is
/// the same.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub order: (i64, u32),
    /// The index of its log.
    pub log: u32,
    pub line: u64,
    pub time: Option<DateTime>,
    /// Whether it is only there because it is near a match.
    pub is_context: bool,
}

const ORIGIN: DateTime = DateTime::ZERO;
const HEADER_BYTES: usize = 6 * 8;

pub(super) fn milliseconds(time: DateTime) -> i64 {
    time.duration_since(ORIGIN).as_millis() as i64
}

impl Row {
    fn header(&self, length: usize) -> [u64; 6] {
        let (time, place) =
            (self.time.map_or(-1, milliseconds), u64::from(self.log) << 32 | u64::from(self.order.1));
        [length as u64, self.order.0 as u64, place, self.line, time as u64, self.is_context.into()]
    }

    /// Returns the row and the length of its text.
    fn from_header(header: &[u8; HEADER_BYTES]) -> (Self, usize) {
        let [length, order, place, line, time, is_context] =
            std::array::from_fn(|at| u64::from_ne_bytes(header.as_chunks().0[at]));
        let time =
            (time as i64 >= 0).then(|| ORIGIN.saturating_add(SignedDuration::from_millis(time as i64)));
        let (order, log) = ((order as i64, place as u32), (place >> 32) as u32);
        (Self { order, log, line, time, is_context: is_context != 0 }, length as usize)
    }
}

pub(super) struct Rows {
    run_bytes: usize,
    /// The rows that are in memory, each as its header and its text.
    bytes: Vec<u8>,
    /// Each of these rows' order, and its range in `bytes`.
    index: Vec<((i64, u32), usize, usize)>,
    spool: Spool,
    runs: Vec<FileRange>,
    /// The first failure to write a run. No more rows are taken after it.
    error: Option<io::Error>,
}

impl Default for Rows {
    fn default() -> Self {
        let (bytes, index, spool, runs, error) = Default::default();
        Self { run_bytes: RUN_BYTES, bytes, index, spool, runs, error }
    }
}

impl Rows {
    pub fn add(&mut self, row: Row, text: &[u8]) {
        if self.bytes.len() >= self.run_bytes {
            let run = self.take_sorted();
            if self.error.is_none() {
                match self.spool.add(&mut &run[..]) {
                    Ok((range, _)) => self.runs.push(range),
                    Err(error) => self.error = Some(error),
                }
            }
        }
        let start = self.bytes.len();
        self.bytes.extend_from_slice(row.header(text.len()).map(u64::to_ne_bytes).as_flattened());
        self.bytes.extend_from_slice(text);
        self.index.push((row.order, start, self.bytes.len()));
    }

    fn take_sorted(&mut self) -> Vec<u8> {
        self.index.sort_by_key(|&(order, ..)| order);
        let mut run = Vec::with_capacity(self.bytes.len());
        self.index.drain(..).for_each(|(_, start, end)| run.extend_from_slice(&self.bytes[start..end]));
        self.bytes.clear();
        run
    }

    /// Calls `visit` with each row and its text in order.
    pub fn each(mut self, mut visit: impl FnMut(Row, &[u8]) -> io::Result<()>) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let (last, capacity) = (Cursor::new(self.take_sorted()), self.run_bytes / self.runs.len().max(1));
        self.bytes = Vec::new();
        let open = |run| {
            Box::new(BufReader::with_capacity(capacity.clamp(BUFFER_BYTES.0, BUFFER_BYTES.1), run)) as _
        };
        let mut runs: Vec<Box<dyn BufRead>> =
            self.runs.into_iter().map(open).chain([Box::new(last) as _]).collect();
        let mut next: Vec<_> = runs.iter_mut().map(read_header).collect::<io::Result<_>>()?;
        let key = |run: usize, next: &Option<(Row, usize)>| Some(Reverse((next.as_ref()?.0.order, run)));
        let mut heap: BinaryHeap<_> =
            next.iter().enumerate().filter_map(|(run, next)| key(run, next)).collect();
        let mut text = Vec::new();
        while let Some(mut top) = heap.peek_mut()
            && let Reverse((_, run)) = *top
            && let Some((row, length)) = next[run]
        {
            text.resize(length, 0);
            runs[run].read_exact(&mut text)?;
            visit(row, &text)?;
            next[run] = read_header(&mut runs[run])?;
            match key(run, &next[run]) {
                Some(key) => *top = key,
                None => drop(PeekMut::pop(top)),
            }
        }
        Ok(())
    }
}

fn read_header(run: &mut impl BufRead) -> io::Result<Option<(Row, usize)>> {
    if run.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut header = [0; HEADER_BYTES];
    run.read_exact(&mut header)?;
    Ok(Some(Row::from_header(&header)))
}

#[test]
fn rows_come_back_as_from_a_stable_sort_however_many_runs_there_are() {
    let time =
        |line: u64| (line % 3 == 1).then(|| jiff::civil::datetime(2025, 12, 31, 3, 12, 7, 120_000_000));
    let row = |line: u64| Row {
        order: ((line * 7919 % 13) as i64, (line % 2) as u32),
        log: line as u32 + 1,
        line,
        time: time(line),
        is_context: line % 5 == 1,
    };
    let fields =
        |row: Row, text: &[u8]| (row.order, row.log, row.line, row.time, row.is_context, text.to_vec());
    let text = |line: u64| "x".repeat(line as usize % 40).into_bytes();
    let mut expected: Vec<_> = (0..500).map(|line| fields(row(line), &text(line))).collect();
    expected.sort_by_key(|fields| fields.0);
    for run_bytes in [1, 700, RUN_BYTES] {
        let (mut rows, mut found) = (Rows { run_bytes, ..Rows::default() }, Vec::new());
        (0..500).for_each(|line| rows.add(row(line), &text(line)));
        rows.each(|row, text| {
            found.push(fields(row, text));
            Ok(())
        })
        .unwrap();
        assert_eq!(found, expected);
    }
}
