//! Lays out stacked bars over time, in the units of an SVG `viewBox`.

use crate::report::{Interval, OverTime, Report, Unit};
use crate::text::words::word;

pub(super) const WIDTH: f64 = 1000.0;
pub(super) const HEIGHT: f64 = 210.0;
/// The edges of the plot, around which the labels stand.
pub(super) const LEFT: f64 = 56.0;
pub(super) const RIGHT: f64 = 960.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 182.0;
const MOST_DATES: usize = 8;
const WIDEST_BAR: f64 = 60.0;

pub(super) struct Chart {
    pub title: String,
    /// From the bottom up: each one's colour, as a class of the style sheet, and its name.
    pub series: Vec<(&'static str, String)>,
    pub bars: Vec<Bar>,
    /// The height of each rule, and its count.
    pub rules: Vec<(f64, usize)>,
    pub bar_width: f64,
}

pub(super) struct Bar {
    pub left: f64,
    pub date: String,
    /// Where its date stands on the axis, if there is room for it.
    pub label_at: Option<f64>,
    /// One for each series.
    pub parts: Vec<Part>,
}

pub(super) struct Part {
    pub count: usize,
    pub top: f64,
    pub height: f64,
}

/// Those that have something to show.
pub(super) fn all(report: &Report) -> Vec<Chart> {
    let Some(over_time) = &report.over_time else { return Vec::new() };
    let named =
        |series: [(&'static str, &str); 3]| series.map(|(class, name)| (class, name.to_owned())).into();
    let charted = over_time.intervals.first().map_or(0, |interval| interval.causes.len());
    let causes = ["c1", "c2", "c3", "c4", "c5"].into_iter().zip(report.causes.iter().take(charted));
    let causes =
        causes.map(|(class, cause)| (class, cause.title.clone())).chain([("rest", "Other failures".into())]);
    let charts = [
        chart("Failures by cause", over_time, causes.collect(), |own| {
            [&own.causes[..], &[own.failures - own.causes.iter().sum::<usize>()]].concat()
        }),
        chart(
            "Failures by owner",
            over_time,
            named([("c1", "User"), ("c2", "Platform"), ("rest", "Unknown")]),
            |own| vec![own.user, own.platform, own.failures - own.user - own.platform],
        ),
        chart(
            "Applications",
            over_time,
            named([("bad", "Failed"), ("c1", "Succeeded"), ("rest", "Other")]),
            |own| vec![own.failures, own.succeeded, own.applications - own.failures - own.succeeded],
        ),
    ];
    charts.into_iter().flatten().collect()
}

fn chart(
    title: &str,
    OverTime { unit, intervals }: &OverTime,
    series: Vec<(&'static str, String)>,
    counts: fn(&Interval) -> Vec<usize>,
) -> Option<Chart> {
    let tallest =
        intervals.iter().map(|own| counts(own).iter().sum::<usize>()).max().filter(|&most| most > 0)?;
    let step = round_step(tallest);
    let ceiling = tallest.next_multiple_of(step);
    let level = |count: usize| tidy(BOTTOM - (BOTTOM - TOP) * count as f64 / ceiling as f64);
    let pitch = (RIGHT - LEFT) / intervals.len() as f64;
    let bar_width = tidy((pitch * 0.8).min(WIDEST_BAR));
    let bar = |(index, interval): (usize, &Interval)| {
        let middle = LEFT + pitch * (index as f64 + 0.5);
        let parts = counts(interval).into_iter().scan(0, |below, count| {
            let foot = level(*below);
            *below += count;
            Some(Part { count, top: level(*below), height: tidy(foot - level(*below)) })
        });
        Bar {
            left: tidy(middle - bar_width / 2.0),
            date: interval.start.strftime(date_format(*unit)).to_string(),
            label_at: index.is_multiple_of(intervals.len().div_ceil(MOST_DATES)).then(|| tidy(middle)),
            parts: parts.collect(),
        }
    };
    Some(Chart {
        title: format!("{title}, per {}", word(unit)),
        series,
        bars: intervals.iter().enumerate().map(bar).collect(),
        rules: (0..=ceiling).step_by(step).map(|count| (level(count), count)).collect(),
        bar_width,
    })
}

/// 1, 2 or 5 times a power of ten, of which at most four reach `tallest`.
fn round_step(tallest: usize) -> usize {
    let steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps.into_iter().find(|step| step * 4 >= tallest).expect("the steps have no end")
}

fn date_format(unit: Unit) -> &'static str {
    match unit {
        Unit::Hour => "%Y-%m-%d %H:00",
        Unit::Day | Unit::Week => "%Y-%m-%d",
        Unit::Month => "%Y-%m",
        Unit::Year => "%Y",
    }
}

fn tidy(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
