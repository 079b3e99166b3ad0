//! Divides a log into records: a line with a header, and the lines without one that follow.
//!
//! The division depends only on the log's bytes. Chunks are cut between records, so no chunk size
//! or thread count can change what is found.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::mask8x32;
use fearless_simd::prelude::*;
use jiff::civil::DateTime;
use memchr::{memchr, memchr_iter, memchr2, memrchr_iter};

use super::layout::{self, MAX_HEADER};
use super::segment::TRACEBACK;
use super::{json, signs};
use crate::text::prefix;
use crate::text::search::{self, Test, View};

/// A longer record is divided.
const MAX_RECORD: usize = 256 << 10;
/// How far from a sign a line is cut, if it can be.
const CLEARANCE: usize = 2048;

/// As much of the line as decides, unless it surely has no header.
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
pub(super) fn last_time(text: &[u8]) -> Option<DateTime> {
    let mut lines = memrchr_iter(b'\n', text).map(|newline| newline + 1).chain([0]);
    lines.find_map(|line| time_at(text, line))
}

/// The time of the first record that has one.
pub(super) fn first_time(text: &[u8]) -> Option<DateTime> {
    let mut lines = [0].into_iter().chain(memchr_iter(b'\n', text).map(|newline| newline + 1));
    lines.find_map(|line| time_at(text, line))
}

fn time_at(text: &[u8], line: usize) -> Option<DateTime> {
    let mut head = head_at(text, line)?;
    if json::starts_record(&head) {
        // A longer line may have been divided.
        let most = &text[line..text.len().min(line + MAX_RECORD / 4)];
        head = json::written_out(&most[..memchr(b'\n', most).unwrap_or(most.len())]);
    }
    layout::header(layout::payload(&head))?.time
}

/// The first place where a record surely starts, in `text` from anywhere in a log that goes on.
pub(super) fn first_start(text: &[u8]) -> Option<usize> {
    let sure = text.len().checked_sub(MAX_HEADER)?;
    memchr_iter(b'\n', &text[..sure]).map(|newline| newline + 1).find(|&line| starts_record(text, line))
}

/// The record that holds `position`. A record is known to start at `floor`.
pub(super) fn around(text: &[u8], floor: usize, position: usize) -> Range<usize> {
    let mut start = header_before(text, floor, position);
    loop {
        let end = end_of(text, start);
        if end > position {
            return start..end;
        }
        start = end;
    }
}

/// The last line with a header that starts no later than `position`, or else `floor`.
fn header_before(text: &[u8], floor: usize, position: usize) -> usize {
    let mut lines = memrchr_iter(b'\n', &text[floor..position]).map(|newline| floor + newline + 1);
    lines.find(|&line| starts_record(text, line)).unwrap_or(floor)
}

fn end_of(text: &[u8], start: usize) -> usize {
    let most = &text[start..text.len().min(start + MAX_RECORD)];
    match search::find::<MayEndRecord>(&text[start..], most.len(), |newline| {
        starts_record(text, start + newline + 1)
    }) {
        Some(newline) => start + newline + 1,
        None if start + most.len() == text.len() => text.len(),
        None => start + least_harmful_cut(most),
    }
}

/// A newline that neither a frame nor an empty line follows.
struct MayEndRecord;

impl Test for MayEndRecord {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let next = search::bytes(simd, view, 1);
        let is_frame = next.simd_eq(b'\t') & search::bytes(simd, view, 2).simd_eq(b'a');
        search::bytes(simd, view, 0).simd_eq(b'\n') & !(is_frame | next.simd_eq(b'\n'))
    }
}

/// Where to divide a record that goes on beyond `text`, in its second half: between traces, or else
/// between lines, or else away from any sign.
fn least_harmful_cut(text: &[u8]) -> usize {
    let half = text.len() / 2;
    let mut lines = memrchr_iter(b'\n', &text[half..]).map(|newline| half + newline + 1).peekable();
    let Some(&last_line) = lines.peek() else {
        let last = text.len() - CLEARANCE;
        let mut places = (half + 1..=last).rev().step_by(CLEARANCE);
        return places
            .find(|at| signs::find(&text[at - CLEARANCE..at + CLEARANCE]).is_none())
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
                || !(is_indented(before) || signs::find(before).is_some() || before.starts_with(TRACEBACK)))
    });
    between_traces.map_or(last_line, |(line, _)| line)
}

/// Whether a record may have been divided at its end.
pub(super) fn may_go_on(record: &[u8]) -> bool {
    record.len() >= MAX_RECORD / 2
}

/// How much of `text`, the start of a log that goes on, consists of whole records.
pub(super) fn complete(text: &[u8]) -> usize {
    // The last lines may be too incomplete to tell whether they start a record.
    let mut start = header_before(text, 0, text.len().saturating_sub(MAX_HEADER));
    while text.len() > start + MAX_RECORD + MAX_HEADER {
        start = end_of(text, start);
    }
    start
}
