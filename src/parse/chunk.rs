//! Cuts the sections into chunks of whole records. A chunk may hold many small logs or a part of
//! a giant one, so the threads share the work evenly whatever the input's shape.
//!
//! Only one thread cuts at a time. Where a log is a range of a file it just picks the places, and
//! each thread then reads its own chunk.

use std::io;
use std::ops::Range;

use super::inventory::{Order, Stocktaker};
use super::record;
use super::relevance::Relevance;
use super::surroundings::{MARGIN, Margins};
use crate::format::{self, DIRECT_BYTES, Section, Sections};
use crate::source::Span;

/// Bounds the work in a chunk of very short logs.
const MAX_PIECES: usize = 1024;
/// How far past a chunk's size the start of a record is looked for: first nearby, then beyond a trace.
const PROBES: [usize; 2] = [1 << 10, 32 << 10];

/// Room for a chunk, in the middle of a page.
///
/// The kernel copies from the start of pages. Some AMD processors take five times as long if the
/// copy goes to just after the start of another, which is where a large allocation begins.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
}

impl Buffer {
    const MARGIN: usize = 2048;

    fn at_least(&mut self, length: usize) -> &mut [u8] {
        if self.bytes.is_empty() {
            // Unlike growing, this touches no page that a short input doesn't need.
            self.bytes = vec![0; Self::MARGIN + length];
        }
        self.bytes.resize(self.bytes.len().max(Self::MARGIN + length), 0);
        &mut self.bytes[Self::MARGIN..]
    }
}

/// One section's part of a chunk.
pub(super) struct Piece {
    /// The section, if it starts here. Otherwise the piece continues the one before it.
    pub opens: Option<Section>,
    pub order: Option<Order>,
    pub relevance: Relevance,
    /// If its events are to keep their surroundings.
    pub margins: Option<Margins>,
    range: Range<usize>,
    /// The end of the range, which is not in the buffer yet.
    unread: Option<Span>,
}

impl Piece {
    /// Its bytes in the chunk's buffer, and why some are missing.
    pub fn text<'a>(&mut self, buffer: &'a mut Buffer) -> (&'a [u8], Option<io::Error>) {
        let text = &mut buffer.at_least(self.range.end)[self.range.clone()];
        let Some(mut unread) = self.unread.take() else { return (text, None) };
        let held = text.len() - unread.len() as usize;
        let (count, error) = format::fill(&mut unread, &mut text[held..]);
        (&text[..held + count], error)
    }
}

pub(super) struct Chunker {
    pub sections: Sections,
    pub is_done: bool,
    /// Whether it has left out another application's logs.
    pub met_others: bool,
    chunks: usize,
    in_section: bool,
    /// The start of a record that the last chunk could not complete.
    carried: Vec<u8>,
    stocktaker: Stocktaker,
    /// What the inventory takes from the current section.
    order: Option<Order>,
    relevance: Relevance,
    with_margins: bool,
    /// Those of the section's next piece, as far as they are known.
    margins: Option<Margins>,
}

impl Chunker {
    pub fn new(sections: Sections, stocktaker: Stocktaker, with_margins: bool) -> Self {
        Self {
            sections,
            is_done: false,
            met_others: false,
            chunks: 0,
            in_section: false,
            carried: Vec::new(),
            stocktaker,
            order: None,
            relevance: Relevance::default(),
            with_margins,
            margins: None,
        }
    }

    /// Lays out in `buffer` the next chunk, of about `bytes`. Gives its number and its pieces, of
    /// which the last chunk has none.
    pub fn next_chunk(&mut self, buffer: &mut Buffer, bytes: usize) -> (usize, Vec<Piece>) {
        // Reading at least as much as was carried keeps a long record linear.
        let mut filled = self.carried.len();
        let limit = filled + bytes.max(filled);
        // Room beyond a full chunk, so that even its last read is large enough to need no copy.
        let room = limit + bytes.min(DIRECT_BYTES);
        let buffer = buffer.at_least(limit + PROBES[1]);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();

        let (mut pieces, mut start) = (Vec::new(), 0);
        while pieces.len() < MAX_PIECES && filled < limit {
            let mut opens = None;
            if !self.in_section {
                opens = self.sections.next_section();
                let Some(section) = &opens else { break };
                if !section.is_wanted() {
                    self.met_others = true;
                    continue;
                }
                self.sections.decompress(section);
                (self.order, self.relevance) = (self.stocktaker.order(section), Relevance::of(section));
                self.margins = self.with_margins.then(|| Margins::of(section)).flatten();
            }
            let (mut margins, held) = (self.margins.take(), filled);
            let unread = self.whole_records(limit - filled, &mut buffer[limit..]);
            let end = if let Some(unread) = &unread {
                filled += unread.len() as usize;
                filled
            } else {
                while filled < limit
                    && let count @ 1.. = self.sections.read(&mut buffer[filled..room])
                {
                    filled += count;
                }
                self.in_section = filled >= limit;
                // What is carried over is also this piece's margin.
                let sure = start.max(filled.saturating_sub(if margins.is_some() { MARGIN } else { 0 }));
                if self.in_section { start + record::complete(&buffer[start..sure]) } else { filled }
            };
            self.carried.extend_from_slice(&buffer[end..filled]);
            if let Some(margins) = margins.as_mut().filter(|_| self.in_section) {
                let text = (&buffer[start..if unread.is_some() { held } else { end }], unread.as_ref());
                let rest = self.sections.span().filter(|_| unread.is_some());
                self.margins = Some(margins.pass(text, &self.carried, rest.as_deref()));
            }
            let (order, relevance) = (self.order.clone(), self.relevance);
            pieces.push(Piece { opens, order, relevance, margins, range: start..end, unread });
            start = filled;
        }
        (self.chunks, self.is_done) = (self.chunks + 1, pieces.is_empty());
        if self.is_done {
            self.carried = Vec::new();
        }
        (self.chunks - 1, pieces)
    }

    /// The rest of a section that is a range of a file, or else its next `wanted` bytes and as
    /// many more as come before a record's start.
    fn whole_records(&mut self, wanted: usize, scratch: &mut [u8]) -> Option<Span> {
        let span = self.sections.span()?;
        let mut length = span.len();
        if length > (wanted + PROBES[0]) as u64 {
            let mut starts = PROBES
                .into_iter()
                .map(|probe| record::first_start(span.peek(wanted as u64, &mut scratch[..probe])));
            length = (wanted + starts.find_map(|start| start)?) as u64;
        }
        self.in_section = length < span.len();
        Some(span.split_off(length))
    }
}
