//! Puts together the lines that were kept from a log's pieces, and drops those that turn out to be near no match.

use std::collections::VecDeque;

use jiff::civil::DateTime;

use super::reader::{KeptLines, Reason};
use super::search::Search;
use crate::extract::found;
use crate::extract::rows::{Row, Rows};
use crate::extract::walk::Log;

pub(super) struct ContextFilter<'a> {
    search: &'a Search,
    /// The index of the log that the other fields are about.
    log: Option<u32>,
    /// The time of the latest record in its earlier pieces.
    time: Option<DateTime>,
    /// The last line that is context after the latest match.
    context_end: u64,
    /// The latest lines, which a match may still want as context before it.
    waiting: VecDeque<(Row, Vec<u8>)>,
}

impl<'a> ContextFilter<'a> {
    pub fn new(search: &'a Search) -> Self {
        Self { search, log: None, time: None, context_end: 0, waiting: VecDeque::new() }
    }

    pub fn add(&mut self, log: &Log, kept: &KeptLines, rows: &mut Rows, counts: &mut Vec<u64>) {
        if self.log != Some(log.index) {
            *self = Self { log: Some(log.index), ..Self::new(self.search) };
        }
        let Search { before, after, only_counts, .. } = *self.search;
        for kept_line in kept.lines.iter().filter(|it| log.wants(log.newlines + it.number)) {
            let (line, text) = (log.newlines + kept_line.number, &kept.text[kept_line.range.clone()]);
            let (time, is_context) = (kept_line.time.or(self.time), kept_line.reason != Reason::Match);
            let row = Row { order: (0, 0), log: log.index, line, time, is_context };
            if !is_context {
                found::count(counts, log);
            }
            if kept_line.reason != Reason::Near {
                let near = self.waiting.drain(..).filter(|(row, _)| line - row.line <= before as u64);
                near.for_each(|(row, text)| rows.add(row, &text));
                self.context_end = line.saturating_add(after as u64);
            }
            if line > self.context_end {
                self.waiting.push_back((row, text.into()));
                self.waiting.drain(..self.waiting.len().saturating_sub(before));
            } else if !only_counts {
                rows.add(row, text);
            }
        }
        self.time = kept.last_time.or(self.time);
    }
}
