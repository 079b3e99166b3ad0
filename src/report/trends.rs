//! Finds the causes that are new or spiking in the latest period.
//!
//! Periods are counted back from the latest time in the data, not from today, so the same lines give the
//! same report on any day. The baseline is the few periods before the latest one.

use std::cmp::Reverse;
use std::num::NonZero;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::causes::FingerprintGroup;
use super::dataset::Dataset;
use super::record::Status;
use super::significance::{self, is_significant};
use super::variants::{MAX_VARIANTS, Variants};
use super::{Trend, TrendKind, Trends};
use crate::Result;

const SECONDS_IN_DAY: i64 = 24 * 60 * 60;
/// How many periods the baseline has at most.
const BASELINE_PERIODS: usize = 8;
/// How many applications must come before the latest period. They must also be a tenth as many as it
/// holds. Against fewer, nearly every cause would look new.
const MIN_EARLIER_APPLICATIONS: usize = 5;
/// A spike is at least this many times the expected count.
const SPIKE_FACTOR: f64 = 2.0;

/// Returns `None` if there is too little data before the latest period to compare it with.
pub(super) fn find(
    dataset: &Dataset,
    causes: &[FingerprintGroup],
    days: Option<NonZero<u16>>,
) -> Result<Option<Trends>> {
    let times = dataset.dated().map(|(time, _)| time);
    let Some((first, last)) = times.clone().next().zip(times.clone().next_back()) else { return Ok(None) };
    let span_seconds = last.duration_since(first).as_secs();
    let period_days = days.map_or(if span_seconds >= 14 * SECONDS_IN_DAY { 7 } else { 1 }, NonZero::get);
    let period_seconds = i64::from(period_days) * SECONDS_IN_DAY;
    // The latest period has the number 0, the one before it 1, and so on.
    let period_number = |time: DateTime| last.duration_since(time).as_secs() / period_seconds;

    let applications = times.clone().filter(|&time| period_number(time) == 0).count();
    let earlier_applications = times.clone().count() - applications;
    if earlier_applications < MIN_EARLIER_APPLICATIONS.max(applications / 10) {
        return Ok(None);
    }

    // A period with no applications is a gap in the data and not a quiet time, so it is skipped.
    let mut periods: Vec<_> = times.rev().map(period_number).collect();
    periods.dedup();
    periods.truncate(1 + BASELINE_PERIODS);
    let oldest = periods[periods.len() - 1];
    let count_recent_and_baseline = |times: &mut dyn Iterator<Item = DateTime>| {
        times.map(period_number).fold((0, 0), |(recent, baseline), period| {
            (recent + usize::from(period == 0), baseline + usize::from((1..=oldest).contains(&period)))
        })
    };

    // `recent_share` is the share of a steady cause's failures that would fall in the latest period. That
    // is its share of the time, where the data may begin in the middle of the oldest period. If more
    // applications ran than before, it is its share of the work instead. Successes measure the work,
    // because a spike adds none of them.
    let part_of_oldest = ((span_seconds - oldest * period_seconds) as f64 / period_seconds as f64).min(1.0);
    let share_of_time = 1.0 / ((periods.len() - 1) as f64 + part_of_oldest);
    let successes = dataset.dated().filter(|(_, record)| record.status == Status::Succeeded);
    let recent_share = match count_recent_and_baseline(&mut successes.map(|(time, _)| time)) {
        (_, 0) => share_of_time,
        (recent, baseline) => share_of_time.max(recent as f64 / (recent + baseline) as f64),
    };

    let counts = causes
        .iter()
        .map(|group| count_recent_and_baseline(&mut group.records().filter_map(|record| record.time)));
    let counts: Vec<_> = counts.collect();
    let tests = counts.iter().filter(|&&counts| counts != (0, 0)).count();
    let mut trends = Vec::new();
    for (group, &(recent, baseline)) in causes.iter().zip(&counts) {
        let occurrences = &group.occurrences;
        let expected =
            if baseline == 0 { 0.0 } else { baseline as f64 * recent_share / (1.0 - recent_share) };
        let change = if recent == occurrences.len() {
            TrendKind::New
        } else if recent as f64 >= SPIKE_FACTOR * expected
            && is_significant(recent, recent + baseline, recent_share, tests)
        {
            TrendKind::Spiking
        } else {
            continue;
        };
        let cause = group.describe(dataset, MAX_VARIANTS)?;
        let recent_variants = match change == TrendKind::New || cause.variants.is_empty() {
            true => cause.variants.clone(),
            false => Variants::new(dataset, &occurrences[occurrences.len() - recent..], MAX_VARIANTS)?
                .describe()?,
        };
        trends.push(Trend {
            change,
            recent,
            expected: significance::round_expected(expected),
            recent_variants,
            cause,
        });
    }
    trends.sort_by_key(|trend| Reverse(trend.recent));
    let start = last.saturating_sub(SignedDuration::from_secs(period_seconds));
    Ok(Some(Trends { period_days, start, applications, earlier_applications, causes: trends }))
}
