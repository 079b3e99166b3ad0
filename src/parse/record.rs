//! Divides a log into records. A record is a line with a header, and the lines without one that follow it.
//!
//! The division depends only on the log's bytes. Chunks are cut between records, so no chunk size or thread
//! count can change what is found.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::mask8x32;
use fearless_simd::prelude::*;
use jiff::civil::DateTime;
use memchr::{memchr, memchr_iter, memchr2, memrchr_iter};

use super::layout::{self, Header, MAX_HEADER};
use super::segment::TRACEBACK;
use super::{error_markers, json, time};
use crate::text::prefix;
use crate::text::search::{self, PositionTest, View};

/// A record that is longer than this is split into several.
const MAX_RECORD: usize = 256 << 10;
/// When a line has to be split, the cut keeps this many bytes away from any error marker, if it can.
const CLEARANCE: usize = 2048;

/// The start of the line at offset `line`, without colour codes: as much as decides whether it starts a
/// record. Returns `None` if the first bytes already rule out a header.
fn head_at(text: &[u8], line: usize) -> Option<Cow<'_, [u8]>> {
    let head =
        Some(&text[line..text.len().min(line + MAX_HEADER)]).filter(|head| layout::may_have_header(head))?;
    let end = memchr2(b'\n', prefix::ESCAPE, head).unwrap_or(head.len());
    Some(match head.get(end) {
        Some(&prefix::ESCAPE) => prefix::without_colour(&head[..memchr(b'\n', head).unwrap_or(head.len())]),
        _ => head[..end].into(),
    })
}

fn starts_record(text: &[u8], line: usize) -> bool {
    head_at(text, line).is_some_and(|head| {
        layout::level_and_time(layout::payload(&head)).is_some() || json::starts_record(&head)
    })
}

/// The time of the last record that has one.
pub(crate) fn last_time(text: &[u8]) -> Option<DateTime> {
    let mut lines = memrchr_iter(b'\n', text).map(|newline| newline + 1).chain([0]);
    lines.find_map(|line| time_at(text, line))
}

/// The time of the first record that has one.
pub(crate) fn first_time(text: &[u8]) -> Option<DateTime> {
    let mut lines = [0].into_iter().chain(memchr_iter(b'\n', text).map(|newline| newline + 1));
    lines.find_map(|line| time_at(text, line))
}

/// The time of the line at offset `line`, if it starts a record.
pub(super) fn time_at(text: &[u8], line: usize) -> Option<DateTime> {
    header_at(text, line)?.time
}

/// The level and the time of the line at offset `line`, if it starts a record.
pub(crate) fn header_at(text: &[u8], line: usize) -> Option<Header> {
    let mut head = head_at(text, line)?;
    if json::starts_record(&head) {
        // A longer line may have been split, so reading further would make the result depend on the chunks.
        let window = &text[line..text.len().min(line + MAX_RECORD / 4)];
        head = json::expand_records(&window[..memchr(b'\n', window).unwrap_or(window.len())]);
    }
    layout::header(layout::payload(&head))
}

/// Skips the line at offset `line` and the following ones that begin with the same date, hour and minute, which
/// is much quicker than reading their headers. Returns `None` if the line doesn't begin with its own time.
pub(crate) fn skip_minute(text: &[u8], line: usize) -> Option<usize> {
    let rest = Some(&text[line..]).filter(|rest| !prefix::may_have_prefix(rest))?;
    let unused_bits = 8 * (size_of::<u128>() - time::year_digits(rest)? - "-12-31 03:12".len());
    // As a number, the date and the minute are compared without a call.
    let minute = |at: usize| Some(u128::from_be_bytes(*rest[at..].first_chunk()?) >> unused_bits);
    let mut lines = memchr_iter(b'\n', rest).map(|newline| newline + 1);
    Some(line + lines.find(|&next| minute(next) != minute(0)).unwrap_or(rest.len()))
}

/// The first offset at which a record certainly starts. `text` may begin anywhere in a log, and the log
/// continues after it.
pub(super) fn first_start(text: &[u8]) -> Option<usize> {
    let decidable = text.len().checked_sub(MAX_HEADER)?;
    memchr_iter(b'\n', &text[..decidable]).map(|newline| newline + 1).find(|&line| starts_record(text, line))
}

/// The range of the record that contains `position`. The caller knows that a record starts at `floor`.
pub(crate) fn containing(text: &[u8], floor: usize, position: usize) -> Range<usize> {
    let mut start = header_before(text, floor, position);
    loop {
        let end = record_end(text, start);
        if end > position {
            return start..end;
        }
        start = end;
    }
}

/// The offset of the last line with a header that starts no later than `position`, or `floor` if there is
/// none.
fn header_before(text: &[u8], floor: usize, position: usize) -> usize {
    let mut lines = memrchr_iter(b'\n', &text[floor..position]).map(|newline| floor + newline + 1);
    lines.find(|&line| starts_record(text, line)).unwrap_or(floor)
}

fn record_end(text: &[u8], start: usize) -> usize {
    let window = &text[start..text.len().min(start + MAX_RECORD)];
    match search::find::<MayEndRecord>(&text[start..], window.len(), |newline| {
        starts_record(text, start + newline + 1)
    }) {
        Some(newline) => start + newline + 1,
        None if start + window.len() == text.len() => text.len(),
        None => start + least_harmful_cut(window),
    }
}

/// Finds a newline that is followed by neither a stack frame nor an empty line.
struct MayEndRecord;

impl PositionTest for MayEndRecord {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let next = search::bytes(simd, view, 1);
        let is_frame = next.simd_eq(b'\t') & search::bytes(simd, view, 2).simd_eq(b'a');
        search::bytes(simd, view, 0).simd_eq(b'\n') & !(is_frame | next.simd_eq(b'\n'))
    }
}

/// Chooses where to split a record that continues beyond `text`. The cut is in the second half of `text`:
/// between two stack traces if possible, otherwise between two lines, otherwise away from any error marker.
fn least_harmful_cut(text: &[u8]) -> usize {
    let half = text.len() / 2;
    let mut lines = memrchr_iter(b'\n', &text[half..]).map(|newline| half + newline + 1).peekable();
    let Some(&last_line) = lines.peek() else {
        let last = text.len() - CLEARANCE;
        let mut cuts = (half + 1..=last).rev().step_by(CLEARANCE);
        return cuts
            .find(|at| error_markers::find(&text[at - CLEARANCE..at + CLEARANCE]).is_none())
            .unwrap_or(last);
    };
    let is_indented = |line: &[u8]| matches!(line, [b' ' | b'\t', ..]);
    let between_traces = lines.clone().zip(lines.skip(1)).find(|&(line, before)| {
        let (next, before) = (&text[line..], &text[before..line]);
        let is_after_trace = before.starts_with(b"\tat ") || before.starts_with(b"\t... ");
        next.len() > MAX_HEADER
            && !is_indented(next)
            && !next.starts_with(b"Caused by")
            && (is_after_trace
                || !(is_indented(before)
                    || error_markers::find(before).is_some()
                    || before.starts_with(TRACEBACK)))
    });
    between_traces.map_or(last_line, |(line, _)| line)
}

/// Whether the record is so long that it may be the first part of one that was split.
pub(super) fn may_continue(record: &[u8]) -> bool {
    record.len() >= MAX_RECORD / 2
}

/// How many bytes of `text` are whole records. `text` starts with a record, and the log continues after it.
pub(super) fn complete_length(text: &[u8]) -> usize {
    // The last lines may be too incomplete to tell whether they start a record.
    let mut start = header_before(text, 0, text.len().saturating_sub(MAX_HEADER));
    while text.len() > start + MAX_RECORD + MAX_HEADER {
        start = record_end(text, start);
    }
    start
}
