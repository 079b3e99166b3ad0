//! Counts times in buckets, which are as narrow as the span of all the times allows.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;

const MAX_BUCKETS: i64 = 24;
/// The widths of buckets in seconds. Each is a multiple of the one before, so that narrow buckets can be added up
/// to wide ones exactly. After the last, the width doubles.
const WIDTHS: [i64; 13] = [1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600];

fn seconds(time: DateTime) -> i64 {
    time.duration_since(DateTime::ZERO).as_secs()
}

/// The narrowest width at which this span needs no more than [`MAX_BUCKETS`].
fn width_for(first: i64, last: i64) -> i64 {
    let doubled = (1..).map(|doublings| WIDTHS[WIDTHS.len() - 1] << doublings);
    let mut widths = WIDTHS.into_iter().chain(doubled);
    widths.find(|width| last / width - first / width < MAX_BUCKETS).expect("the widths go on for ever")
}

#[derive(Default)]
pub(super) struct Histogram {
    /// The first and the last time.
    pub span: Option<(DateTime, DateTime)>,
    width: i64,
    /// The counts, by the second at which their bucket starts.
    counts: BTreeMap<i64, u64>,
}

impl Histogram {
    pub fn add(&mut self, time: DateTime) {
        self.widen((time, time));
        *self.counts.entry(seconds(time) / self.width * self.width).or_default() += 1;
    }

    pub fn join(&mut self, other: Self) {
        other.span.into_iter().for_each(|span| self.widen(span));
        self.pour(other.counts);
    }

    /// Makes the span include this one, and the buckets wide enough for it.
    pub fn widen(&mut self, (first, last): (DateTime, DateTime)) {
        let span = self.span.map_or((first, last), |span| (span.0.min(first), span.1.max(last)));
        if self.span.replace(span) != Some(span) {
            let width = width_for(seconds(span.0), seconds(span.1));
            if std::mem::replace(&mut self.width, width) != width {
                let narrow = std::mem::take(&mut self.counts);
                self.pour(narrow);
            }
        }
    }

    fn pour(&mut self, counts: BTreeMap<i64, u64>) {
        for (start, count) in counts {
            *self.counts.entry(start / self.width * self.width).or_default() += count;
        }
    }

    /// Returns when the first bucket starts, the width in seconds, and the count of each bucket in the span.
    pub fn buckets(&self) -> Option<(DateTime, u64, Vec<u64>)> {
        let [first, last] = <[_; 2]>::from(self.span?).map(|time| seconds(time) / self.width);
        let counts =
            (first..=last).map(|bucket| self.counts.get(&(bucket * self.width)).copied().unwrap_or(0));
        let start = DateTime::ZERO.saturating_add(SignedDuration::from_secs(first * self.width));
        Some((start, self.width as u64, counts.collect()))
    }
}
