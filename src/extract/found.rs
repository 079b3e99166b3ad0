//! The result of `grep` or `merge`.

use std::io;

use bstr::ByteSlice;

use super::rows::Rows;
use super::selection::Selection;
use super::stray::stray_text_test;
use super::walk::{Log, Walked};
use crate::privacy::Masked;
use crate::privacy::secrets::EchoMasker;
use crate::render::{LogLabel, LogLine};
use crate::text::words;

/// Lines or records, with their secrets masked.
pub struct Found {
    pub warnings: Vec<String>,
    /// Each log that has a match or a record, in the order of the input, with their number.
    pub counts: Vec<(Masked<LogLabel>, u64)>,
    /// For each log, its place in `counts` if it has one.
    places: Vec<Option<usize>>,
    rows: Rows,
    echoes: EchoMasker,
}

impl Found {
    /// `counts` has each log's number of matches or records. It may end early.
    pub(super) fn new(walked: Walked, selection: &Selection, rows: Rows, counts: &[u64]) -> Self {
        let (Walked { logs, secrets, warnings }, mut kept) = (walked, Vec::new());
        let (echoes, is_stray) =
            (EchoMasker::new(secrets), stray_text_test(logs.iter().map(|log| &log.section)));
        let mut warnings: Vec<_> = warnings.iter().map(|warning| echoes.masked_text(warning)).collect();
        let mut place = |(log, &count): (&Log, &u64)| {
            if count > 0 && is_stray(&log.section) && selection.part.is_none() {
                let (input, part) = (echoes.masked_text(&log.section.origin.name), log.section.part());
                let lines = words::counted(count as usize, "line");
                warnings.push(format!(
                    "{input}: left out {lines} outside any log; use --part {part} for that text"
                ));
                return None;
            }
            kept.extend((count > 0).then(|| (Masked::already_masked(log.label(&echoes)), count)));
            (count > 0).then(|| kept.len() - 1)
        };
        let places = logs.iter().zip(counts).map(&mut place).collect();
        Self { warnings, counts: kept, places, rows, echoes }
    }

    /// Whether the end of a container's id is enough to say which container it is.
    pub fn is_of_one_application(&self) -> bool {
        LogLabel::are_of_one_application(self.counts.iter().map(|(label, _)| &**label))
    }

    /// Calls `visit` with each line or record in order.
    pub fn each(self, mut visit: impl FnMut(&Masked<LogLine>) -> io::Result<()>) -> io::Result<()> {
        self.rows.each(|row, text| {
            let Some(&Some(place)) = self.places.get(row.log as usize) else { return Ok(()) };
            let (log, text) = (&*self.counts[place].0, self.echoes.mask(text));
            let (line, time, is_context) = (row.line, row.time, row.is_context);
            visit(&Masked::already_masked(LogLine { log, line, time, text: text.to_str_lossy(), is_context }))
        })
    }
}

/// Adds 1 to a log's count.
pub(super) fn count(counts: &mut Vec<u64>, log: &Log) {
    let index = log.index as usize;
    counts.resize(counts.len().max(index + 1), 0);
    counts[index] += 1;
}
