//! `--since`, `--until` and `--user`, which `scan` and `report` share.

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use yarndiag::report::Criteria;
use yarndiag::{Error, Result};

#[derive(clap::Args)]
pub struct CriteriaOptions {
    /// Only applications whose logs end at or after TIME: 2025-12-31, 2025-12-31T03:00, or 7d for 7 days ago
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, Time::MIN))]
    since: Option<DateTime>,
    /// Only applications whose logs end at or before TIME. A date includes its whole day
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, Time::MAX))]
    until: Option<DateTime>,
    /// Only this user's applications. Repeat it for several users
    #[arg(long, value_name = "NAME")]
    user: Vec<String>,
}

impl CriteriaOptions {
    pub fn criteria(&self) -> Result<Criteria> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            return Err(Error::Refused("--since is later than --until".into()));
        }
        let mut criteria = Criteria::default();
        (criteria.since, criteria.until, criteria.users) = (self.since, self.until, self.user.clone());
        Ok(criteria)
    }
}

/// Parses a time, or a span before now. Logs name no time zone, so one in `text` is ignored. A date without a
/// time of day gets `clock`.
fn parse_time(text: &str, clock: Time) -> std::result::Result<DateTime, &'static str> {
    let ago = || Offset::UTC.to_datetime(Timestamp::now()).checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let written =
        Pieces::parse(text).ok().map(|pieces| pieces.date().to_datetime(pieces.time().unwrap_or(clock)));
    written.or_else(ago).ok_or("expected a time like 2025-12-31, 2025-12-31T03:00, 12h or 7d")
}
