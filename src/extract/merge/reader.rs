//! Finds the records of one piece that `merge` may want.

use std::ops::{Range, RangeInclusive};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::extract::survey::Survey;
use crate::extract::walk::{PieceSecrets, Reader};
use crate::parse::{Level, PieceText, Weight, record};
use crate::text::prefix;
use crate::text::search::count_newlines;

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// A record's time, on the master's clock, and its level. One that lacks either has that of the record before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub time: Option<DateTime>,
    pub level: Option<Level>,
}

impl Stamp {
    pub fn or(self, earlier: Self) -> Self {
        Self { time: self.time.or(earlier.time), level: self.level.or(earlier.level) }
    }
}

/// What a record's stamp must be.
pub(super) struct Condition {
    window: RangeInclusive<DateTime>,
    /// The window, and a minute on each side of it.
    near_window: RangeInclusive<DateTime>,
    level: Option<Level>,
}

impl Condition {
    pub fn new(window: RangeInclusive<DateTime>, level: Option<Level>) -> Self {
        let near_window = window.start().saturating_sub(MINUTE)..=window.end().saturating_add(MINUTE);
        Self { window, near_window, level }
    }

    /// Whether nothing that the stamp has speaks against its record.
    pub fn allows(&self, Stamp { time, level }: Stamp) -> bool {
        time.is_none_or(|time| self.window.contains(&time))
            && level.is_none_or(|level| Some(level) >= self.level)
    }
}

pub(super) struct KeptRecord {
    /// The number of its first line, counted from 1 in the piece.
    pub line: u64,
    /// It lacks what only an earlier piece can give.
    pub stamp: Stamp,
    /// Where it is in [`KeptRecords::text`].
    pub range: Range<usize>,
}

#[derive(Default)]
pub(super) struct KeptRecords {
    pub records: Vec<KeptRecord>,
    pub text: Vec<u8>,
    /// The stamp of the piece's last record, kept or not. It need not be exact if that is far outside the window.
    pub last: Stamp,
}

impl Weight for KeptRecords {
    fn items(&self) -> usize {
        1 + self.records.len() / 64
    }

    fn extra(&self) -> usize {
        self.text.len() >> 10
    }
}

pub(super) struct MergeReader<'a> {
    pub condition: &'a Condition,
    pub survey: &'a Survey,
}

impl Reader for MergeReader<'_> {
    type Output = KeptRecords;

    fn read(&mut self, piece: PieceText, secrets: &mut PieceSecrets) -> (KeptRecords, u64) {
        let (mut kept, mut start, mut newlines, mut counted_to) = (KeptRecords::default(), 0, 0, 0);
        let Some((_, lag)) = self.survey.rank_and_lag(piece.section) else {
            return (kept, count_newlines(piece.text));
        };
        let text = &*prefix::without_colour(piece.text);
        while start < text.len() {
            let header = record::header_at(text, start);
            let time = header.and_then(|header| header.time);
            let time = if lag.is_zero() { time } else { time.map(|time| time.saturating_add(lag)) };
            kept.last = Stamp { time, level: header.map(|header| header.level) }.or(kept.last);
            if time.is_some_and(|time| !self.condition.near_window.contains(&time))
                && let Some(next) = record::skip_minute(text, start)
            {
                start = next;
                continue;
            }
            let record = record::containing(text, start, start);
            start = record.end;
            if self.condition.allows(kept.last) && piece.relevance.admits(&text[record.clone()]) {
                (newlines, counted_to) =
                    (newlines + count_newlines(&text[counted_to..record.start]), record.start);
                kept.records.push(KeptRecord { line: newlines + 1, stamp: kept.last, range: record });
            }
        }
        // The survey has found the secrets in the rest of the piece.
        let start = kept.records.first().map_or(0, |first| first.range.start);
        let stretch = &text[start..kept.records.last().map_or(0, |last| last.range.end)];
        for KeptRecord { range, .. } in &mut kept.records {
            let length = kept.text.len();
            secrets.masker(stretch).append(stretch, range.start - start..range.end - start, &mut kept.text);
            *range = length..kept.text.len();
        }
        (kept, newlines + count_newlines(&text[counted_to..]))
    }
}
