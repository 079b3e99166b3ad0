//! Lays out stacked bars over time, in the units of an SVG `viewBox`.

use super::labels;
use crate::message::{Text, message};
use crate::report::{Interval, OverTime, Report, TimeUnit};

pub(super) const WIDTH: f64 = 1000.0;
pub(super) const HEIGHT: f64 = 210.0;
/// The edges of the plot, around which the labels stand.
pub(super) const LEFT: f64 = 56.0;
pub(super) const RIGHT: f64 = 960.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 182.0;
const MAX_DATE_LABELS: usize = 8;
const MAX_BAR_WIDTH: f64 = 60.0;

pub(super) struct Chart {
    pub title: String,
    /// Each series' colour, as a class of the style sheet, and its name. The first is at the bottom of a bar.
    pub series: Vec<(&'static str, String)>,
    pub bars: Vec<Bar>,
    /// Each horizontal line's y coordinate, and the count that it marks.
    pub grid_lines: Vec<(f64, usize)>,
    pub bar_width: f64,
}

pub(super) struct Bar {
    pub left: f64,
    pub date: String,
    /// The x coordinate of the date's label, if the axis has room for it.
    pub label_at: Option<f64>,
    /// One for each series.
    pub segments: Vec<Segment>,
}

pub(super) struct Segment {
    pub count: usize,
    pub top: f64,
    pub height: f64,
}

/// The charts that have something to show.
pub(super) fn all(report: &Report) -> Vec<Chart> {
    let Some(over_time) = &report.over_time else { return Vec::new() };
    let (language, unit) = (report.language, || labels::time_unit(over_time.unit));
    let named =
        |series: [(&'static str, Text); 3]| series.map(|(class, name)| (class, language.say(name))).into();

    let charted = over_time.intervals.first().map_or(0, |interval| interval.causes.len());
    let causes = ["c1", "c2", "c3", "c4", "c5"].into_iter().zip(report.causes.iter().take(charted));
    let causes = causes.map(|(class, cause)| (class, cause.title.to_string()));
    let causes = causes.chain([("rest", language.say(message!(report_series_other_failures)))]).collect();
    let by_cause =
        lay_out(language.say(message!(report_chart_causes, unit = unit())), over_time, causes, |interval| {
            [&interval.causes[..], &[interval.failures - interval.causes.iter().sum::<usize>()]].concat()
        });

    let owners = named([
        ("c1", message!(report_series_user)),
        ("c2", message!(report_series_platform)),
        ("rest", message!(report_series_unknown_owner)),
    ]);
    let by_owner =
        lay_out(language.say(message!(report_chart_owners, unit = unit())), over_time, owners, |interval| {
            vec![interval.user, interval.platform, interval.failures - interval.user - interval.platform]
        });

    let outcomes = named([
        ("bad", message!(report_column_failed)),
        ("c1", message!(report_column_succeeded)),
        ("rest", message!(report_series_other_outcomes)),
    ]);
    let by_outcome = lay_out(
        language.say(message!(report_chart_outcomes, unit = unit())),
        over_time,
        outcomes,
        |interval| {
            vec![
                interval.failures,
                interval.succeeded,
                interval.applications - interval.failures - interval.succeeded,
            ]
        },
    );
    [by_cause, by_owner, by_outcome].into_iter().flatten().collect()
}

/// `counts` gives an interval's count for each series. Returns `None` if all counts are zero.
fn lay_out(
    title: String,
    OverTime { unit, intervals }: &OverTime,
    series: Vec<(&'static str, String)>,
    counts: fn(&Interval) -> Vec<usize>,
) -> Option<Chart> {
    let tallest = intervals
        .iter()
        .map(|interval| counts(interval).iter().sum::<usize>())
        .max()
        .filter(|&count| count > 0)?;
    let step = grid_step(tallest);
    let ceiling = tallest.next_multiple_of(step);
    let level = |count: usize| rounded(BOTTOM - (BOTTOM - TOP) * count as f64 / ceiling as f64);
    let pitch = (RIGHT - LEFT) / intervals.len() as f64;
    let bar_width = rounded((pitch * 0.8).min(MAX_BAR_WIDTH));
    let bar = |(index, interval): (usize, &Interval)| {
        let middle = LEFT + pitch * (index as f64 + 0.5);
        let segments = counts(interval).into_iter().scan(0, |below, count| {
            let bottom = level(*below);
            *below += count;
            Some(Segment { count, top: level(*below), height: rounded(bottom - level(*below)) })
        });
        Bar {
            left: rounded(middle - bar_width / 2.0),
            date: interval.start.strftime(date_format(*unit)).to_string(),
            label_at: index
                .is_multiple_of(intervals.len().div_ceil(MAX_DATE_LABELS))
                .then(|| rounded(middle)),
            segments: segments.collect(),
        }
    };
    Some(Chart {
        title,
        series,
        bars: intervals.iter().enumerate().map(bar).collect(),
        grid_lines: (0..=ceiling).step_by(step).map(|count| (level(count), count)).collect(),
        bar_width,
    })
}

/// The distance between grid lines: 1, 2 or 5 times a power of ten, such that four steps reach `tallest`.
fn grid_step(tallest: usize) -> usize {
    let steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps.into_iter().find(|step| step * 4 >= tallest).expect("the steps have no end")
}

fn date_format(unit: TimeUnit) -> &'static str {
    match unit {
        TimeUnit::Hour => "%Y-%m-%d %H:00",
        TimeUnit::Day | TimeUnit::Week => "%Y-%m-%d",
        TimeUnit::Month => "%Y-%m",
        TimeUnit::Year => "%Y",
    }
}

/// Rounds to two decimals, to keep the page small.
fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
