//! The options of `merge` that choose records, and the window of time that they mean in the logs at hand.

use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, ToSpan};

use crate::diagnose::Overview;
use crate::parse::{self, Level};
use crate::{Error, Result};

/// A record must meet every condition that is set. Both ends of each span are included.
#[derive(Clone, Debug, Default)]
pub struct RecordFilter {
    pub since: Option<WrittenTime>,
    pub until: Option<WrittenTime>,
    /// How long before the cause the records begin. Unless `after_cause` is set too, they end with the cause.
    pub before_cause: Option<SignedDuration>,
    /// How long after the cause they end. Unless `before_cause` is set too, they begin with the cause.
    pub after_cause: Option<SignedDuration>,
    /// The lowest level.
    pub level: Option<Level>,
}

/// A time as a user copies it from a log or a verdict. It may lack its date, and it stands for the whole of its
/// last unit: `03:12` lasts a minute.
#[derive(Clone, Copy, Debug)]
pub struct WrittenTime {
    date: Option<Date>,
    clock: Time,
    length: SignedDuration,
}

impl FromStr for WrittenTime {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let in_log_layout =
            || parse::date_time(text.as_bytes()).map(|time| (Some(time.date()), Some(time.time())));
        // Logs don't give their time zone, so one that is written here can't be used.
        let in_iso_layout = || Pieces::parse(text).ok().map(|pieces| (Some(pieces.date()), pieces.time()));
        let clock_alone = || format!("{}{text}", if text.find(':')? == 1 { "0" } else { "" }).parse().ok();
        let (date, clock) =
            (in_log_layout().or_else(in_iso_layout).or_else(|| Some((None, Some(clock_alone()?)))))
                .ok_or("expected a time like 03:12, 03:12:07 or 2025-12-31T03:12:07")?;
        let written_clock =
            text.split_once(':').map_or("", |(_, rest)| rest.split(['+', '-']).next().unwrap_or(rest));
        let length = match clock {
            None => SignedDuration::from_hours(24),
            Some(_) if written_clock.contains(['.', ',']) => SignedDuration::from_millis(1),
            Some(_) => SignedDuration::from_secs(if written_clock.contains(':') { 1 } else { 60 }),
        };
        Ok(Self { date, clock: clock.unwrap_or(Time::MIN), length })
    }
}

impl WrittenTime {
    /// Returns its first moment. Without a date, it is the latest such time within the logs' span, or else the
    /// nearest to it.
    fn start(self, (first, last): (DateTime, DateTime)) -> DateTime {
        let dates = [1, 0, -1].map(|days| self.date.unwrap_or(last.date().saturating_add(days.days())));
        let distance = |time: &DateTime| time.duration_since((*time).clamp(first.min(last), last)).abs();
        dates
            .map(|date| date.to_datetime(self.clock))
            .into_iter()
            .min_by_key(distance)
            .expect("there are three")
    }

    fn end(self, span: (DateTime, DateTime)) -> DateTime {
        self.start(span).saturating_add(self.length - SignedDuration::from_millis(1))
    }
}

/// Parses a duration such as `30s`, `2m` or `1h 30m`. A bare number is seconds.
pub fn parse_duration(text: &str) -> std::result::Result<SignedDuration, &'static str> {
    let duration = text.parse().map(SignedDuration::from_secs).ok().or_else(|| text.parse().ok());
    duration.filter(|duration| !duration.is_negative()).ok_or("expected a duration like 30s, 5m or 1h")
}

impl RecordFilter {
    pub fn needs_cause(&self) -> bool {
        self.before_cause.is_some() || self.after_cause.is_some()
    }

    /// The times that pass, on the master's clock. `span` is that of the logs.
    pub(super) fn window(
        &self,
        overview: &Overview,
        span: (DateTime, DateTime),
    ) -> Result<RangeInclusive<DateTime>> {
        let mut first = self.since.map_or(DateTime::MIN, |time| time.start(span));
        let mut last = self.until.map_or(DateTime::MAX, |time| time.end(span));
        if first > last {
            return Err(Error::Refused(format!("--since is {first}, which is after --until")));
        }
        if self.needs_cause() {
            let cause = match overview.causes[..] {
                [cause] => cause,
                [] => {
                    let advice =
                        format!("use --since and --until: the logs go from {} to {}", span.0, span.1);
                    return Err(Error::NotFound(format!("the logs show no cause of a failure; {advice}")));
                }
                _ => {
                    return Err(Error::Refused(
                        "several applications have a cause; choose one with --app".into(),
                    ));
                }
            };
            first = first.max(cause.saturating_sub(self.before_cause.unwrap_or_default()));
            last = last.min(cause.saturating_add(self.after_cause.unwrap_or_default()));
        }
        Ok(first..=last)
    }
}
