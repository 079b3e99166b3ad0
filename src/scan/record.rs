//! Divides a log into records: a line with a header, and the lines without one that follow.
//!
//! The division depends only on the log's bytes. Chunks are cut between records, so no chunk size
//! or thread count can change what is found.

use std::ops::Range;

use jiff::civil::DateTime;
use memchr::{memchr, memrchr, memrchr_iter};

use super::layout::{Header, line_header};

/// A longer record is divided, at a line's end if it has one.
const MAX_RECORD: usize = 256 << 10;
/// How much of a line decides whether it starts a record.
const MAX_HEADER: usize = 512;

fn header_at(text: &[u8], line: usize) -> Option<Header> {
    let head = &text[line..text.len().min(line + MAX_HEADER)];
    line_header(&head[..memchr(b'\n', head).unwrap_or(head.len())])
}

fn starts_record(text: &[u8], line: usize) -> bool {
    header_at(text, line).is_some()
}

/// The time of the last record that has one.
pub(super) fn last_time(text: &[u8]) -> Option<DateTime> {
    let lines = memrchr_iter(b'\n', text).map(|newline| newline + 1).chain([0]);
    lines.filter_map(|line| header_at(text, line)).find_map(|header| header.time)
}

/// The record that holds `position`. A record is known to start at `floor`.
pub(super) fn around(text: &[u8], floor: usize, position: usize) -> Range<usize> {
    let mut start = position;
    loop {
        start = memrchr(b'\n', &text[floor..start]).map_or(floor, |newline| floor + newline + 1);
        if start == floor || starts_record(text, start) {
            break;
        }
        start -= 1;
    }
    loop {
        let end = end_of(text, start);
        if end > position {
            return start..end;
        }
        start = end;
    }
}

fn end_of(text: &[u8], start: usize) -> usize {
    let limit = text.len().min(start + MAX_RECORD);
    let mut end = start;
    while let Some(newline) = memchr(b'\n', &text[end..limit]) {
        end += newline + 1;
        if starts_record(text, end) {
            return end;
        }
    }
    if end == start || text.len() < start + MAX_RECORD { limit } else { end }
}

/// How much of `text`, the start of a log that goes on, consists of whole records.
pub(super) fn complete(text: &[u8]) -> usize {
    // The last lines may be too incomplete to tell whether they start a record.
    text.len().checked_sub(MAX_HEADER).map_or(0, |position| around(text, 0, position).start)
}
