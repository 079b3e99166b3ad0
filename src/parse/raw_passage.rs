//! The raw text of a passage: consecutive lines of a log, as they were logged. They can be read only with
//! secrets masked.
//!
//! A passage's *main* lines are those of its event. Its *neighbours* are a few lines before and after them.

use std::sync::Arc;

use bstr::ByteSlice;
use memchr::{memchr_iter, memrchr_iter};

use super::interner::Interner;
use super::plain_text;
use crate::privacy::secrets;
use crate::text::search::count_newlines;
use crate::text::words;

/// How many bytes before and after an event its neighbours may lie.
pub(super) const REACH: usize = 4 << 10;
/// How many neighbours are shown before and after the main lines.
const BEFORE: usize = 5;
const AFTER: usize = 3;
/// This many more lines are kept before those that are shown, because the text that marks a secret can be
/// some lines above it.
const HIDDEN_BEFORE: usize = 3;
/// If a line was cut, this many bytes before the cut are hidden, because the text that marks a secret can
/// come after it.
const HIDDEN_BEFORE_CUT: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RawPassage {
    /// The number of the first main line.
    pub(super) line: u64,
    /// How many main lines there are.
    count: u32,
    /// The main lines, without the runs of stack frames.
    text: Arc<[u8]>,
    /// Each run of frames, with the offset in `text` at which it belongs. Many events have the same frames,
    /// so these are shared.
    frames: Box<[(u32, Arc<[u8]>)]>,
    /// The edges of the main lines, which apply once the neighbours have been dropped.
    edges: Edges,
    neighbours: Option<Neighbours>,
}

#[derive(Clone, Debug, PartialEq)]
struct Neighbours {
    /// The lines before the main ones and then, from the offset `after`, the lines after them.
    text: Arc<[u8]>,
    after: u32,
    edges: Edges,
}

/// What has to be hidden at a passage's two ends, so that no secret is shown without the text that marks it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Edges {
    /// How many of the first lines are not shown. They are kept only to find secrets in the other lines, and
    /// what marks their own secrets may be missing.
    hidden: u8,
    /// Whether the end of the last line is missing.
    cuts_last: bool,
}

/// A line of a passage, with secrets masked.
pub(crate) struct PassageLine {
    pub number: u64,
    pub text: String,
    /// Whether the line continues beyond `text`.
    pub is_cut: bool,
}

impl RawPassage {
    /// `main` is the text of the main lines, and `leading` and `trailing` are the text before and after it.
    /// `scratch` is a buffer to reuse.
    pub(super) fn new(
        line: u64,
        [leading, main, trailing]: [&[u8]; 3],
        interner: &mut Interner<[u8]>,
        scratch: &mut Vec<u8>,
    ) -> Self {
        let (mut frames, mut count, mut start, mut in_frames) = (Vec::new(), 1, 0, false);
        scratch.clear();
        for next in memchr_iter(b'\n', main).map(|newline| newline + 1).chain([main.len()]) {
            count += u32::from(next < main.len());
            if next < main.len() && matches!(main[next], b'\t' | b' ') == in_frames {
                continue;
            }
            match &main[start..next] {
                [] => {}
                run if in_frames => frames.push((scratch.len() as u32, interner.intern_slice(run))),
                run => scratch.extend_from_slice(run),
            }
            (start, in_frames) = (next, !in_frames);
        }
        let edges = Edges {
            hidden: ends_mid_line(leading).into(),
            cuts_last: !trailing.is_empty() && !main.ends_with(b"\n"),
        };
        let text = scratch.as_slice().into();
        let neighbours = Some(Neighbours::new(leading, trailing, scratch));
        Self { line, count, text, frames: frames.into(), edges, neighbours }
    }

    /// Whether the line with that number is one of the main lines.
    pub fn holds(&self, line: u64) -> bool {
        (self.line..self.line + u64::from(self.count)).contains(&line)
    }

    /// The bytes of memory that it takes, without the shared frames.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + self.text.len()
            + self.neighbours.as_ref().map_or(0, |neighbours| neighbours.text.len())
    }

    pub(super) fn drop_neighbours(&mut self) {
        self.neighbours = None;
    }

    /// The lines to show: converted to plain text like evidence, and with secrets masked.
    pub fn lines(&self) -> Vec<PassageLine> {
        let neighbours = self.neighbours.as_ref();
        let (before, after) = neighbours
            .map(|neighbours| neighbours.text.split_at(neighbours.after as usize))
            .unwrap_or_default();
        let Edges { hidden, cuts_last } = neighbours.map_or(self.edges, |neighbours| neighbours.edges);
        let (mut text, mut at) = (before.to_vec(), 0);
        for (offset, frames) in &self.frames {
            text.extend_from_slice(&self.text[std::mem::replace(&mut at, *offset as usize)..at]);
            text.extend_from_slice(frames);
        }
        text.extend_from_slice(&self.text[at..]);
        text.extend_from_slice(after);

        let plain: Vec<_> = text.lines().map(plain_text::restore).collect();
        let masked =
            secrets::masked_lines(&plain.iter().map(|line| line.trim_ascii_end()).collect::<Vec<_>>());
        let line = |(number, text): (u64, String)| {
            // Carriage returns separate the lines of a record that was logged as JSON, and those of a
            // progress bar.
            PassageLine { number, text: text.trim_start_matches('\0').replace('\r', " "), is_cut: false }
        };
        let mut lines: Vec<_> = (self.line - count_newlines(before)..).zip(masked).map(line).collect();
        if cuts_last && let Some(last) = lines.last_mut() {
            // JSON that is cut can't be decoded, and its escapes could hide what marks a secret.
            let safe_length = if last.text.starts_with('{') {
                0
            } else {
                last.text.len().saturating_sub(HIDDEN_BEFORE_CUT)
            };
            last.text.truncate(words::start(&last.text, safe_length).len());
            last.is_cut = true;
        }
        lines.drain(..lines.len().min(hidden.into()));
        lines
    }
}

impl Neighbours {
    fn new(leading: &[u8], trailing: &[u8], scratch: &mut Vec<u8>) -> Self {
        let start = memrchr_iter(b'\n', leading).nth(BEFORE + HIDDEN_BEFORE).map(|newline| newline + 1);
        let start = start.unwrap_or(leading.len().saturating_sub(REACH));
        let reached = &trailing[..trailing.len().min(REACH)];
        let end = memchr_iter(b'\n', reached).nth(AFTER - 1).map_or(reached.len(), |newline| newline + 1);
        scratch.clear();
        scratch.extend_from_slice(&leading[start..]);
        scratch.extend_from_slice(&trailing[..end]);
        let before = count_newlines(&leading[start..]) as usize;
        let hidden = match start {
            0 => before.saturating_sub(BEFORE),
            _ => before.min(HIDDEN_BEFORE).max(ends_mid_line(leading).into()),
        };
        let edges =
            Edges { hidden: hidden as u8, cuts_last: end < trailing.len() && !scratch.ends_with(b"\n") };
        Self { text: scratch.as_slice().into(), after: (leading.len() - start) as u32, edges }
    }
}

/// Whether the text after `leading` starts in the middle of a line.
fn ends_mid_line(leading: &[u8]) -> bool {
    leading.last().is_some_and(|&byte| byte != b'\n')
}
