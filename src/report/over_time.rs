//! Counts applications by the hour, day, week, month or year. The unit is the smallest one with which
//! a chart can still show the whole span of the data.

use jiff::ToSpan;
use jiff::civil::DateTime;

use super::causes::FingerprintGroup;
use super::dataset::Dataset;
use super::record::Status;
use super::{Interval, OverTime, TimeUnit};
use crate::verdict::Owner;

/// How many causes are counted separately. In a chart, more colours than this are hard to tell apart.
const CHARTED_CAUSES: usize = 5;

pub(super) fn count_by_interval(dataset: &Dataset, causes: &[FingerprintGroup]) -> Option<OverTime> {
    let (first, last) = (dataset.dated().next()?.0, dataset.dated().next_back()?.0);
    let midnight = first.start_of_day();
    let monday = midnight.saturating_sub(first.weekday().to_monday_zero_offset().days());
    let (unit, start, step) = match last.duration_since(first).as_hours() / 24 {
        ..4 => (TimeUnit::Hour, midnight.saturating_add(first.hour().hours()), 1.hour()),
        4..120 => (TimeUnit::Day, midnight, 1.day()),
        120..840 => (TimeUnit::Week, monday, 1.week()),
        840..5500 => (TimeUnit::Month, midnight.first_of_month(), 1.month()),
        _ => (TimeUnit::Year, midnight.first_of_year(), 1.year()),
    };
    let charted: Vec<_> =
        causes.iter().take(CHARTED_CAUSES).map(|group| group.latest().finding.fingerprint).collect();
    let empty = |start: DateTime| Interval { start, causes: vec![0; charted.len()], ..Interval::default() };
    let mut intervals: Vec<_> = start.series(step).take_while(|start| *start <= last).map(empty).collect();
    for (time, record) in dataset.dated() {
        let index = intervals.partition_point(|interval| interval.start <= time) - 1;
        let interval = &mut intervals[index];
        interval.applications += 1;
        interval.succeeded += usize::from(record.status == Status::Succeeded);
        interval.failures += usize::from(record.is_failure());
        interval.user += usize::from(record.owner() == Some(Owner::User));
        interval.platform += usize::from(record.owner() == Some(Owner::Platform));
        if let Some(rank) = record
            .cause
            .and_then(|cause| charted.iter().position(|&fingerprint| fingerprint == cause.fingerprint))
        {
            interval.causes[rank] += 1;
        }
    }
    Some(OverTime { unit, intervals })
}
