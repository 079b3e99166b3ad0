//! Which applications get a line, and which of the others need not even be read.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::logs::Logs;
use crate::ids::{ApplicationId, short_user};
use crate::verdict::Outcome;

/// An application must pass all that is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// The earliest `scan.time`.
    pub since: Option<DateTime>,
    /// The latest `scan.time`.
    pub until: Option<DateTime>,
    /// Any of these, unless it is empty.
    pub users: Vec<String>,
    pub failed: bool,
}

/// What a filter asks of a line.
#[derive(Serialize, Deserialize)]
pub(super) struct Facts {
    pub outcome: Outcome,
    pub user: Option<String>,
    pub time: Option<DateTime>,
}

impl Filter {
    /// Of an application that can't be read, only the user may be known.
    pub(super) fn admits_unreadable(&self, facts: &Facts) -> bool {
        facts.user.as_ref().is_none_or(|user| self.admits_user(user))
    }

    pub(super) fn admits(&self, Facts { outcome, user, time }: &Facts) -> bool {
        let is_in_time = |time| {
            self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
        };
        (!self.failed || *outcome == Outcome::Failed)
            && user.as_ref().map_or(self.users.is_empty(), |user| self.admits_user(user))
            && time.is_none_or(is_in_time)
    }

    fn admits_user(&self, user: &str) -> bool {
        self.users.is_empty() || self.users.iter().any(|own| short_user(own) == short_user(user))
    }

    /// Whether the time of interest ends before the application can have begun, in any time zone.
    pub(super) fn is_before(&self, id: ApplicationId) -> bool {
        self.until
            .zip(id.cluster_start())
            .is_some_and(|(until, start)| until < Offset::MIN.to_datetime(start))
    }

    pub(super) fn needs_files(&self) -> bool {
        self.since.is_some() || !self.users.is_empty()
    }

    /// Whether it is sure without reading them that these logs don't pass.
    pub(super) fn rules_out(&self, logs: &Logs) -> bool {
        // A copy is later than its logs, or else has a time that was made up, before the cluster's start.
        let written =
            logs.modified().filter(|&time| logs.is_all_listed() && Some(time) >= logs.id.cluster_start());
        let is_old =
            self.since.zip(written).is_some_and(|(since, time)| Offset::MAX.to_datetime(time) < since);
        // A folder alone doesn't tell, since a copy may have been put into any.
        let is_anothers = || {
            logs.folders_user().is_none_or(|user| !self.admits_user(user))
                && logs.files_user().is_some_and(|user| !self.admits_user(&user))
        };
        is_old || self.is_before(logs.id) || (!self.users.is_empty() && is_anothers())
    }
}
