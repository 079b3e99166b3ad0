//! Consecutive lines of a log, as they were logged. They come out only with secrets masked.

use std::sync::Arc;

use bstr::ByteSlice;
use memchr::{memchr_iter, memrchr_iter};

use super::margins::REACH;
use crate::parse::pool::Pool;
use crate::parse::signs;
use crate::privacy::secrets;
use crate::text::search::count_newlines;
use crate::text::words;

/// How many lines are shown before and after an event's own.
const BEFORE: usize = 5;
const AFTER: usize = 3;
/// Kept before those that are shown, because what marks a secret can stand some lines above it.
const UNSHOWN: usize = 3;
/// Not shown of a line whose end is missing, because what marks a secret can come after it.
const UNSURE_END: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stretch {
    /// The number of the first of its own lines.
    pub(in crate::parse) line: u64,
    /// How many there are.
    count: u32,
    /// Its own lines, but for the runs of frames. Those repeat, so they are shared, each with its place here.
    text: Arc<[u8]>,
    frames: Box<[(u32, Arc<[u8]>)]>,
    edges: Edges,
    neighbours: Option<Neighbours>,
}

#[derive(Clone, Debug, PartialEq)]
struct Neighbours {
    /// Those before, and from `after` on those after.
    text: Arc<[u8]>,
    after: u32,
    edges: Edges,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Edges {
    /// How many of the first lines only serve to mask the others. What marks their own secrets may be missing.
    hidden: u8,
    cuts_last: bool,
}

pub(crate) struct Line {
    pub number: u64,
    pub text: String,
    /// The line goes on beyond `text`.
    pub is_cut: bool,
}

impl Stretch {
    /// `leading` and `trailing` are the margins of `own`. `scratch` is any buffer.
    pub(super) fn new(
        line: u64,
        [leading, own, trailing]: [&[u8]; 3],
        pool: &mut Pool<[u8]>,
        scratch: &mut Vec<u8>,
    ) -> Self {
        let (mut frames, mut count, mut start, mut in_frames) = (Vec::new(), 1, 0, false);
        scratch.clear();
        for next in memchr_iter(b'\n', own).map(|newline| newline + 1).chain([own.len()]) {
            count += u32::from(next < own.len());
            if next < own.len() && matches!(own[next], b'\t' | b' ') == in_frames {
                continue;
            }
            match &own[start..next] {
                [] => {}
                run if in_frames => frames.push((scratch.len() as u32, pool.shared(run))),
                run => scratch.extend_from_slice(run),
            }
            (start, in_frames) = (next, !in_frames);
        }
        let edges = Edges {
            hidden: begins_in_line(leading).into(),
            cuts_last: !trailing.is_empty() && !own.ends_with(b"\n"),
        };
        let text = scratch.as_slice().into();
        let neighbours = Some(Neighbours::new(leading, trailing, scratch));
        Self { line, count, text, frames: frames.into(), edges, neighbours }
    }

    /// Whether that line is one of its own.
    pub fn holds(&self, line: u64) -> bool {
        (self.line..self.line + u64::from(self.count)).contains(&line)
    }

    /// The bytes that it shares with no other.
    pub(in crate::parse) fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.neighbours.as_ref().map_or(0, |near| near.text.len())
    }

    pub(in crate::parse) fn forget_neighbours(&mut self) {
        self.neighbours = None;
    }

    /// In the plain form that evidence has.
    pub fn lines(&self) -> Vec<Line> {
        let near = self.neighbours.as_ref();
        let (before, after) = near.map(|near| near.text.split_at(near.after as usize)).unwrap_or_default();
        let Edges { hidden, cuts_last } = near.map_or(self.edges, |near| near.edges);
        let (mut text, mut at) = (before.to_vec(), 0);
        for (place, frames) in &self.frames {
            text.extend_from_slice(&self.text[std::mem::replace(&mut at, *place as usize)..at]);
            text.extend_from_slice(frames);
        }
        text.extend_from_slice(&self.text[at..]);
        text.extend_from_slice(after);

        let plain: Vec<_> = text.lines().map(signs::plain).collect();
        let masked =
            secrets::masked_lines(&plain.iter().map(|line| line.trim_ascii_end()).collect::<Vec<_>>());
        let line = |(number, text): (u64, String)| {
            // Carriage returns part the lines of a record that was logged as JSON, and those of a progress bar.
            Line { number, text: text.trim_start_matches('\0').replace('\r', " "), is_cut: false }
        };
        let mut lines: Vec<_> = (self.line - count_newlines(before)..).zip(masked).map(line).collect();
        if cuts_last && let Some(last) = lines.last_mut() {
            // JSON that is cut can't be decoded, and its escapes could hide what marks a secret.
            let sure =
                if last.text.starts_with('{') { 0 } else { last.text.len().saturating_sub(UNSURE_END) };
            last.text.truncate(words::start(&last.text, sure).len());
            last.is_cut = true;
        }
        lines.drain(..lines.len().min(hidden.into()));
        lines
    }
}

impl Neighbours {
    fn new(leading: &[u8], trailing: &[u8], scratch: &mut Vec<u8>) -> Self {
        let start = memrchr_iter(b'\n', leading).nth(BEFORE + UNSHOWN).map(|newline| newline + 1);
        let start = start.unwrap_or(leading.len().saturating_sub(REACH));
        let reached = &trailing[..trailing.len().min(REACH)];
        let end = memchr_iter(b'\n', reached).nth(AFTER - 1).map_or(reached.len(), |newline| newline + 1);
        scratch.clear();
        scratch.extend_from_slice(&leading[start..]);
        scratch.extend_from_slice(&trailing[..end]);
        let before = count_newlines(&leading[start..]) as usize;
        let hidden = match start {
            0 => before.saturating_sub(BEFORE),
            _ => before.min(UNSHOWN).max(begins_in_line(leading).into()),
        };
        let edges =
            Edges { hidden: hidden as u8, cuts_last: end < trailing.len() && !scratch.ends_with(b"\n") };
        Self { text: scratch.as_slice().into(), after: (leading.len() - start) as u32, edges }
    }
}

/// Whether what follows this text is not the start of a line.
fn begins_in_line(leading: &[u8]) -> bool {
    leading.last().is_some_and(|&byte| byte != b'\n')
}
