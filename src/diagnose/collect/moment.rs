//! The order of two lines, which may be in different logs.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::parse::{Event, LinePosition, LogDigest};

/// Concurrent threads can write their lines out of the order of their timestamps, by up to this much.
const THREAD_SLACK: SignedDuration = SignedDuration::from_secs(1);

/// When a line was logged: its position in its log, and its time if it has one.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub(super) log: &'a LogDigest,
    position: LinePosition,
    pub time: Option<DateTime>,
}

impl<'a> Moment<'a> {
    pub fn new(log: &'a LogDigest, occurrence: &Event, position: LinePosition) -> Self {
        Self { log, position, time: occurrence.time }
    }

    /// Whether this moment is known to come before the other. It is false if the logs don't show the order.
    ///
    /// Within one log, timestamps overrule the order of the lines, because an input can be several logs
    /// joined together, or quote the last lines of another log.
    pub fn is_before(&self, other: &Self) -> bool {
        let lag = self.time.zip(other.time).map(|(earlier, other)| other.duration_since(earlier));
        match std::ptr::eq(self.log, other.log) {
            true => self.position < other.position && lag.is_none_or(|lag| lag > -THREAD_SLACK),
            false => lag.is_some_and(|lag| lag.is_positive()) || self.log.precedes(other.log),
        }
    }
}
