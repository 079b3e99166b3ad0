//! Causes that are new or spiking in the data's latest period. The wall clock plays no part.

use std::cmp::Reverse;
use std::num::NonZero;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::causes::Group;
use super::ledger::{Ending, History};
use super::variants::{MOST_TITLES, Variants};
use super::{Change, Trend, Trends, chance};
use crate::Result;

const DAY: i64 = 24 * 60 * 60;
/// How many periods before the latest say what is usual.
const USUAL_PERIODS: usize = 8;
/// Against fewer applications, or a tenth of the latest period's, nearly every cause would be new.
const FEWEST_EARLIER: usize = 5;
/// A spike is at least this many times the usual.
const SPIKE: f64 = 2.0;

pub(super) fn of(history: &History, causes: &[Group], days: Option<NonZero<u16>>) -> Result<Option<Trends>> {
    let times = history.dated().map(|(time, _)| time);
    let Some((first, last)) = times.clone().next().zip(times.clone().next_back()) else { return Ok(None) };
    let span = last.duration_since(first).as_secs();
    let period_days = days.map_or(if span >= 14 * DAY { 7 } else { 1 }, NonZero::get);
    let length = i64::from(period_days) * DAY;
    // 0 is the latest period.
    let period_of = |time: DateTime| last.duration_since(time).as_secs() / length;

    let applications = times.clone().filter(|&time| period_of(time) == 0).count();
    let earlier_applications = times.clone().count() - applications;
    if earlier_applications < FEWEST_EARLIER.max(applications / 10) {
        return Ok(None);
    }

    // A period with no applications is a gap in the data, not a quiet time.
    let mut periods: Vec<_> = times.rev().map(period_of).collect();
    periods.dedup();
    periods.truncate(1 + USUAL_PERIODS);
    let oldest = periods[periods.len() - 1];
    let split = |times: &mut dyn Iterator<Item = DateTime>| {
        times.map(period_of).fold((0, 0), |(recent, usual), period| {
            (recent + usize::from(period == 0), usual + usize::from((1..=oldest).contains(&period)))
        })
    };
    // The data may begin in the middle of the oldest period.
    let of_time =
        1.0 / ((periods.len() - 1) as f64 + ((span - oldest * length) as f64 / length as f64).min(1.0));
    // More work brings more failures. Successes measure it, since a spike adds none.
    let successes = history.dated().filter(|(_, record)| record.ending == Ending::Succeeded);
    let (now, before) = split(&mut successes.map(|(time, _)| time));
    let share = if before == 0 { of_time } else { of_time.max(now as f64 / (now + before) as f64) };

    let counts = causes.iter().map(|group| split(&mut group.0.iter().filter_map(|(record, _)| record.time)));
    let counts: Vec<_> = counts.collect();
    let tests = counts.iter().filter(|&&counts| counts != (0, 0)).count();
    let mut trends = Vec::new();
    for (group, &(recent, usual)) in causes.iter().zip(&counts) {
        let expected = if usual == 0 { 0.0 } else { usual as f64 * share / (1.0 - share) };
        let change = if recent == group.0.len() {
            Change::New
        } else if recent as f64 >= SPIKE * expected && chance::is_beyond(recent, recent + usual, share, tests)
        {
            Change::Spiking
        } else {
            continue;
        };
        let cause = group.describe(history)?;
        let recent_variants = match change == Change::New || cause.variants.is_empty() {
            true => cause.variants.clone(),
            false => Variants::new(history, &group.0[group.0.len() - recent..], MOST_TITLES)?.describe()?,
        };
        trends.push(Trend { change, recent, expected: chance::rounded(expected), recent_variants, cause });
    }
    trends.sort_by_key(|trend| Reverse(trend.recent));
    let start = last.saturating_sub(SignedDuration::from_secs(length));
    Ok(Some(Trends { period_days, start, applications, earlier_applications, causes: trends }))
}
