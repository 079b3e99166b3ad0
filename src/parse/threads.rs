//! Makes the digests of some inputs, on all threads or on one.

use super::chunk::{Buffer, Chunker, Piece};
use super::merge::{Merger, PieceResult};
use super::parallel::{self, Weight, lanes};
use super::piece::PieceParser;
use super::{Digests, ParseOptions};
use crate::format::{self, Sections};
use crate::privacy::secrets::Sweep;
use crate::{Input, Library, Result};

/// Parses all inputs on the current thread pool. It fails if they hold no log.
pub(crate) fn digest(inputs: Vec<Input>, library: &Library, options: ParseOptions) -> Result<Digests> {
    let new_worker = || {
        let mut digester = PieceDigester::new(library, options);
        move |piece, buffer: &mut Buffer| digester.digest(piece, buffer)
    };
    let mut merger = Merger::new(library);
    let lanes = parallel::run(inputs, options, new_worker, |result| merger.add(result));
    finish(lanes, merger)
}

/// Parses on a single thread. It keeps its buffer and the shapes that it has learned from one application to
/// the next.
pub(crate) struct SerialParser<'a> {
    pub library: &'a Library,
    options: ParseOptions,
    digester: PieceDigester<'a>,
    buffer: Buffer,
}

impl<'a> SerialParser<'a> {
    pub fn new(library: &'a Library, options: ParseOptions) -> Self {
        Self { library, options, digester: PieceDigester::new(library, options), buffer: Buffer::default() }
    }

    /// The same as [`digest`], on this thread alone.
    pub fn digest(&mut self, inputs: Vec<Input>) -> Result<Digests> {
        let (mut lanes, mut merger) =
            (lanes(inputs, self.options).collect::<Vec<_>>(), Merger::new(self.library));
        for chunker in &mut lanes {
            while !chunker.is_done {
                let (_, pieces) = chunker.next_chunk(&mut self.buffer, self.options.chunk_bytes);
                pieces
                    .into_iter()
                    .for_each(|piece| merger.add(self.digester.digest(piece, &mut self.buffer)));
            }
        }
        finish(lanes, merger)
    }
}

/// What a thread keeps from one piece to the next.
struct PieceDigester<'a> {
    library: &'a Library,
    parser: PieceParser<'a>,
    sweep: Sweep,
}

impl<'a> PieceDigester<'a> {
    fn new(library: &'a Library, options: ParseOptions) -> Self {
        Self { library, parser: PieceParser::new(library, options), sweep: Sweep::default() }
    }

    fn digest(&mut self, mut piece: Piece, buffer: &mut Buffer) -> PieceResult {
        let (text, error) = piece.text(buffer);
        let inventory = piece.inventory_request.map(|request| request.collect(&self.library.patterns, text));
        let digest =
            self.parser.digest(text, piece.relevance, piece.margins.as_ref(), piece.activity_request);
        PieceResult {
            new_section: piece.is_first.then_some(piece.section),
            digest,
            inventory,
            secrets: self.sweep.secrets_in(text),
            error,
        }
    }
}

impl Weight for PieceResult {
    fn items(&self) -> usize {
        1 + self.digest.runs.len()
    }

    fn extra(&self) -> usize {
        self.digest.activity.as_ref().map_or(0, |activity| activity.weight())
    }
}

fn finish(lanes: Vec<Chunker>, merger: Merger) -> Result<Digests> {
    let skipped_other_applications = lanes.iter().any(|chunker| chunker.skipped_other_applications);
    let user = lanes.iter().find_map(|chunker| chunker.sections.user.clone());
    let warnings = Sections::finish_all(lanes.into_iter().map(|chunker| chunker.sections))?;
    let digests = Digests { user, ..merger.finish(warnings, skipped_other_applications) };
    if digests.logs.is_empty() { Err(format::nothing_read(digests.warnings)) } else { Ok(digests) }
}
