//! The chart's time axis, which maps a time to a horizontal position.
//!
//! A job may run for a month and fail within seconds. So long periods in which nothing is drawn are *cut*:
//! they are shown at a fixed, small width. Otherwise everything that matters would fall on one spot.

use jiff::SignedDuration;
use jiff::civil::DateTime;

const EPOCH: DateTime = DateTime::constant(2000, 1, 1, 0, 0, 0, 0);
const MAX_CUTS: usize = 3;
/// The width of a cut, in percent of the whole axis.
const CUT_WIDTH: f64 = 10.0;
/// How many seconds are kept to scale on either side of a cut.
const MARGIN: f64 = 5.0;
/// A period is cut if it lasts at least this many seconds, and this many times as long as all the time that
/// is not cut.
const LEAST_CUT: (f64, f64) = (300.0, 4.0);

/// Converts a verdict's time to seconds since [`EPOCH`]. Such a time has no zone.
pub(super) fn seconds(time: Option<&str>) -> Option<f64> {
    Some(time?.parse::<DateTime>().ok()?.duration_since(EPOCH).as_secs_f64())
}

pub(super) struct Axis {
    /// Pairs of a time in seconds and its position in percent. There is one for the start, one for each side
    /// of each cut, and one for the end. The axis is linear between them.
    knots: Vec<[f64; 2]>,
}

pub(super) struct Cut {
    pub left: f64,
    pub width: f64,
    pub seconds: f64,
}

pub(super) struct Tick {
    pub at: f64,
    pub clock: String,
    /// The date. If all ticks lie within one day, only the first has it.
    pub date: String,
}

impl Axis {
    /// Returns an axis that shows all these times, or `None` if there are none.
    pub fn new(mut times: Vec<f64>) -> Option<Self> {
        times.sort_by(f64::total_cmp);
        let (start, end) = (*times.first()?, times.last()?.max(times[0] + 1.0));
        let length = |[from, to]: &[f64; 2]| to - from;
        let rest = |cuts: &[[f64; 2]]| end - start - cuts.iter().map(length).sum::<f64>();
        let mut cuts: Vec<_> = times.windows(2).map(|pair| [pair[0] + MARGIN, pair[1] - MARGIN]).collect();
        cuts.retain(|cut| length(cut) >= LEAST_CUT.0);
        cuts.sort_by(|a, b| length(b).total_cmp(&length(a)));
        cuts.truncate(MAX_CUTS);
        while cuts.last().is_some_and(|shortest| length(shortest) < LEAST_CUT.1 * rest(&cuts)) {
            cuts.pop();
        }
        cuts.sort_by(|a, b| a[0].total_cmp(&b[0]));

        let scale = (100.0 - CUT_WIDTH * cuts.len() as f64) / rest(&cuts);
        let mut knots = vec![[start, 0.0]];
        for [from, to] in cuts {
            let [time, position] = knots[knots.len() - 1];
            let left = position + (from - time) * scale;
            knots.extend([[from, left], [to, left + CUT_WIDTH]]);
        }
        knots.push([end, 100.0]);
        Some(Self { knots })
    }

    /// Returns a time's position in percent. A time beyond either end is put at that end.
    pub fn position(&self, seconds: f64) -> f64 {
        (self.convert(seconds, 0, 1).clamp(0.0, 100.0) * 100.0).round() / 100.0
    }

    /// Interpolates between the knots. `from` and `to` are indexes into a knot, so 0 means seconds and 1
    /// means percent.
    fn convert(&self, value: f64, from: usize, to: usize) -> f64 {
        let next = self.knots.partition_point(|knot| knot[from] < value).clamp(1, self.knots.len() - 1);
        let (low, high) = (self.knots[next - 1], self.knots[next]);
        low[to] + (high[to] - low[to]) * (value - low[from]) / (high[from] - low[from])
    }

    pub fn cuts(&self) -> Vec<Cut> {
        let cut = |sides: &[[f64; 2]]| Cut {
            left: self.position(sides[0][0]),
            width: CUT_WIDTH,
            seconds: sides[1][0] - sides[0][0],
        };
        self.knots[1..].chunks_exact(2).map(cut).collect()
    }

    /// Returns the ticks. They are at fixed positions, so that their labels never collide.
    pub fn ticks(&self) -> Vec<Tick> {
        let cuts = self.cuts();
        let is_uncut = |at: &f64| !cuts.iter().any(|cut| cut.left < *at && *at < cut.left + cut.width);
        let tick = |at| {
            let since = SignedDuration::from_millis((self.convert(at, 1, 0) * 1000.0).round() as i64);
            let time = EPOCH.saturating_add(since);
            Tick { at, clock: format!("{:.0}", time.time()), date: time.date().to_string() }
        };
        let mut ticks: Vec<_> =
            [0.0, 25.0, 50.0, 75.0, 100.0].into_iter().filter(is_uncut).map(tick).collect();
        ticks.dedup_by(|tick, before| (&tick.date, &tick.clock) == (&before.date, &before.clock));
        if ticks.iter().all(|tick| tick.date == ticks[0].date) {
            ticks.iter_mut().skip(1).for_each(|tick| tick.date.clear());
        }
        ticks
    }
}
