//! Cuts the sections into chunks of whole records. A chunk may hold many small logs or a part of a giant one,
//! so the threads share the work evenly however the input is divided into logs.
//!
//! Only one thread cuts a lane at a time, so cutting has to be quick. Where a log is a plain range of a file,
//! the cutting thread only picks the offsets, and the bytes are read after the lane has been released.

use std::io;
use std::ops::Range;

use super::activity::ActivityRequest;
use super::inventory::{InventoryPlanner, InventoryRequest};
use super::passages::{MARGIN, Margins};
use super::relevance::Relevance;
use super::{ParseOptions, record};
use crate::format::{self, DIRECT_BYTES, Section, Sections};
use crate::source::FileRange;

/// Bounds the work in a chunk of very short logs.
const MAX_PIECES: usize = 1024;
/// How many bytes past a chunk's nominal end are searched for the start of a record. The first try looks
/// nearby, and the second far enough to get past a stack trace.
const PROBES: [usize; 2] = [1 << 10, 32 << 10];
/// With [`ParseOptions::whole_lines`], only a line that is longer than this is divided among pieces.
const MAX_WHOLE_LINE: usize = 4 << 20;

/// The memory for a chunk, which starts in the middle of a page.
///
/// The kernel copies file data from the start of its pages. Some AMD processors take five times as long if
/// the destination is just after the start of another page, which is where a large allocation begins.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
}

impl Buffer {
    const OFFSET: usize = 2048;

    fn at_least(&mut self, length: usize) -> &mut [u8] {
        if self.bytes.is_empty() {
            // A zeroed allocation, unlike `resize`, touches no page that a short input doesn't need.
            self.bytes = vec![0; Self::OFFSET + length];
        }
        self.bytes.resize(self.bytes.len().max(Self::OFFSET + length), 0);
        &mut self.bytes[Self::OFFSET..]
    }
}

/// One section's part of a chunk.
pub(super) struct Piece {
    pub section: Section,
    /// Whether the section starts here. Otherwise the piece continues the one before it.
    pub is_first: bool,
    /// What the inventory collects from it, if anything.
    pub inventory_request: Option<InventoryRequest>,
    pub relevance: Relevance,
    pub activity_request: Option<ActivityRequest>,
    /// The bytes just before and after it, if its events are to keep their passages.
    pub margins: Option<Margins>,
    /// Where it is in the chunk's buffer.
    range: Range<usize>,
    /// The last part of `range`, if that still has to be read from the file.
    unread: Option<FileRange>,
}

impl Piece {
    /// Reads what is still unread. Returns the piece's bytes, and the error if some could not be read.
    pub fn text<'a>(&mut self, buffer: &'a mut Buffer) -> (&'a [u8], Option<io::Error>) {
        let text = &mut buffer.at_least(self.range.end)[self.range.clone()];
        let Some(mut unread) = self.unread.take() else { return (text, None) };
        let buffered = text.len() - unread.len() as usize;
        let (count, error) = format::fill(&mut unread, &mut text[buffered..]);
        (&text[..buffered + count], error)
    }
}

/// Cuts one lane of inputs into chunks.
pub(super) struct Chunker {
    pub sections: Sections,
    pub is_done: bool,
    /// Whether it has skipped logs that belong to another application than the one that was asked for.
    pub skipped_other_applications: bool,
    chunk_count: usize,
    /// The section that is being cut, if some of it is left.
    section: Option<Section>,
    /// The start of a record that the last chunk could not complete.
    carried: Vec<u8>,
    inventory_planner: InventoryPlanner,
    /// What the inventory collects from the current section.
    inventory_request: Option<InventoryRequest>,
    relevance: Relevance,
    activity_request: Option<ActivityRequest>,
    options: ParseOptions,
    /// The margins of the section's next piece, as far as they are known.
    margins: Option<Margins>,
}

impl Chunker {
    pub fn new(sections: Sections, options: ParseOptions) -> Self {
        Self {
            sections,
            is_done: false,
            skipped_other_applications: false,
            chunk_count: 0,
            section: None,
            carried: Vec::new(),
            inventory_planner: InventoryPlanner::new(options.settings),
            inventory_request: None,
            relevance: Relevance::default(),
            activity_request: None,
            options,
            margins: None,
        }
    }

    /// Lays out the next chunk in `buffer`, with a size of about `bytes`. Returns the chunk's number and its
    /// pieces. A chunk without pieces marks the end of the lane.
    pub fn next_chunk(&mut self, buffer: &mut Buffer, bytes: usize) -> (usize, Vec<Piece>) {
        // Reading at least as much as was carried over keeps the time for a long record linear.
        let mut filled = self.carried.len();
        let limit = filled + bytes.max(filled);
        // Reads may go beyond the limit, so that even the last one is large enough to need no extra copy.
        let capacity = limit + bytes.min(DIRECT_BYTES);
        let buffer = buffer.at_least(limit + PROBES[1]);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();

        let (mut pieces, mut start) = (Vec::new(), 0);
        while pieces.len() < MAX_PIECES && filled < limit {
            let is_first = self.section.is_none();
            let Some(section) = self.section.take().or_else(|| self.open_section()) else { break };
            let (mut margins, buffered) = (self.margins.take(), filled);
            let unread = self.split_off_records(limit - filled, &mut buffer[limit..]);
            let (end, continues) = if let Some(unread) = &unread {
                filled += unread.len() as usize;
                (filled, self.sections.file_range().is_some_and(|rest| rest.len() > 0))
            } else {
                while filled < limit
                    && let count @ 1.. = self.sections.read(&mut buffer[filled..capacity])
                {
                    filled += count;
                }
                // What is carried over also serves as this piece's trailing margin, so it must be long
                // enough.
                let usable_end = start.max(filled.saturating_sub(if margins.is_some() { MARGIN } else { 0 }));
                match filled >= limit {
                    true => (start + self.complete_length(&buffer[start..usable_end]), true),
                    false => (filled, false),
                }
            };
            self.section = continues.then(|| section.clone());
            self.carried.extend_from_slice(&buffer[end..filled]);
            if let Some(margins) = margins.as_mut().filter(|_| continues) {
                let text = (&buffer[start..if unread.is_some() { buffered } else { end }], unread.as_ref());
                let rest = self.sections.file_range().filter(|_| unread.is_some());
                self.margins = Some(margins.advance(text, &self.carried, rest.as_deref()));
            }
            let (inventory_request, relevance) = (self.inventory_request.clone(), self.relevance);
            pieces.push(Piece {
                section,
                is_first,
                inventory_request,
                relevance,
                activity_request: self.activity_request,
                margins,
                range: start..end,
                unread,
            });
            start = filled;
        }
        (self.chunk_count, self.is_done) = (self.chunk_count + 1, pieces.is_empty());
        if self.is_done {
            self.carried = Vec::new();
        }
        (self.chunk_count - 1, pieces)
    }

    /// Moves on to the next section that is wanted, and notes what is to be collected from it.
    fn open_section(&mut self) -> Option<Section> {
        let mut sections = std::iter::from_fn(|| self.sections.next_section());
        let section = sections.find(|section| {
            self.skipped_other_applications |= !section.is_wanted();
            section.is_wanted()
        })?;
        self.sections.decompress(&section);
        (self.inventory_request, self.relevance) =
            (self.inventory_planner.plan(&section), Relevance::for_section(&section));
        self.activity_request = ActivityRequest::for_section(&section, self.options.for_profile);
        self.margins = self.options.passages.then(|| Margins::for_section(&section)).flatten();
        Some(section)
    }

    /// How many bytes of `text` can become a piece, if its section continues after it.
    fn complete_length(&self, text: &[u8]) -> usize {
        let length = record::complete_length(text);
        let line_start = || memchr::memrchr(b'\n', &text[..length]).map_or(0, |newline| newline + 1);
        let whole_lines = self.options.whole_lines.then(line_start);
        whole_lines.filter(|start| length - start <= MAX_WHOLE_LINE).unwrap_or(length)
    }

    /// If the section is a plain range of a file, splits off its next `wanted` bytes and as many more as
    /// reach the start of a record, or all of it if little is left. Returns `None` if the section has to be
    /// read as a stream, or if no record starts nearby.
    fn split_off_records(&mut self, wanted: usize, scratch: &mut [u8]) -> Option<FileRange> {
        let range = self.sections.file_range()?;
        let mut length = range.len();
        if length > (wanted + PROBES[0]) as u64 {
            let mut starts = PROBES
                .into_iter()
                .map(|probe| record::first_start(range.peek(wanted as u64, &mut scratch[..probe])));
            length = (wanted + starts.find_map(|start| start)?) as u64;
        }
        Some(range.split_off(length))
    }
}
