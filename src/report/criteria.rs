//! `--since`, `--until` and `--user`, which choose the same applications for `scan` and for `report`.

use jiff::civil::DateTime;

use crate::ids::short_user;

/// Chooses applications by their end and their user. An application must meet every condition that is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Criteria {
    /// The earliest `scan.time`.
    pub since: Option<DateTime>,
    /// The latest `scan.time`.
    pub until: Option<DateTime>,
    /// The application's user must be one of these. An empty list allows any user.
    pub users: Vec<String>,
}

impl Criteria {
    pub(crate) fn admits_time(&self, time: DateTime) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
    }

    /// An application with no known user passes only if no user was asked for.
    pub(crate) fn admits_user(&self, user: Option<&str>) -> bool {
        let is_wanted = |user| self.users.iter().any(|wanted| short_user(wanted) == short_user(user));
        self.users.is_empty() || user.is_some_and(is_wanted)
    }
}
