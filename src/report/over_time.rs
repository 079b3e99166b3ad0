//! Counts by the hour, day, week, month or year, whichever a chart can show.

use jiff::ToSpan;
use jiff::civil::DateTime;

use super::causes::Group;
use super::ledger::{Ending, History};
use super::{Interval, OverTime, Unit};
use crate::verdict::Owner;

/// More colours than this are hard to tell apart.
const CHARTED_CAUSES: usize = 5;

pub(super) fn of(history: &History, causes: &[Group]) -> Option<OverTime> {
    let (first, last) = (history.dated().next()?.0, history.dated().next_back()?.0);
    let midnight = first.start_of_day();
    let monday = midnight.saturating_sub(first.weekday().to_monday_zero_offset().days());
    let (unit, start, step) = match last.duration_since(first).as_hours() / 24 {
        ..4 => (Unit::Hour, midnight.saturating_add(first.hour().hours()), 1.hour()),
        4..120 => (Unit::Day, midnight, 1.day()),
        120..840 => (Unit::Week, monday, 1.week()),
        840..5500 => (Unit::Month, midnight.first_of_month(), 1.month()),
        _ => (Unit::Year, midnight.first_of_year(), 1.year()),
    };
    let charted: Vec<_> =
        causes.iter().take(CHARTED_CAUSES).map(|group| group.latest().1.fingerprint).collect();
    let empty = |start: DateTime| Interval { start, causes: vec![0; charted.len()], ..Interval::default() };
    let mut intervals: Vec<_> = start.series(step).take_while(|start| *start <= last).map(empty).collect();
    for (time, record) in history.dated() {
        let index = intervals.partition_point(|interval| interval.start <= time) - 1;
        let interval = &mut intervals[index];
        interval.applications += 1;
        interval.succeeded += usize::from(record.ending == Ending::Succeeded);
        interval.failures += usize::from(record.is_failure());
        interval.user += usize::from(record.owner() == Some(Owner::User));
        interval.platform += usize::from(record.owner() == Some(Owner::Platform));
        if let Some(rank) =
            record.cause.and_then(|cause| charted.iter().position(|&own| own == cause.fingerprint))
        {
            interval.causes[rank] += 1;
        }
    }
    Some(OverTime { unit, intervals })
}
