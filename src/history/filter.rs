//! `--since`, `--until`, `--user` and `--failed`: which applications get a line, and which can be ruled out
//! without reading their logs.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::files::ApplicationFiles;
use crate::ids::ApplicationId;
use crate::report::Criteria;

/// An application must meet every condition that is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    pub criteria: Criteria,
    /// Whether the application must be a [failure](crate::Verdict::is_failure).
    pub failed: bool,
}

/// The fields of a line that a filter looks at.
#[derive(Serialize, Deserialize)]
pub(super) struct FilterFields {
    /// This has no default. An earlier release cached the outcome instead, which does not show a restart
    /// loop, so its entries must not be read.
    pub is_failure: bool,
    pub user: Option<String>,
    pub time: Option<DateTime>,
}

impl Filter {
    /// If an application's logs can't be read, its user is the only thing that may be known.
    pub(super) fn admits_unreadable(&self, fields: &FilterFields) -> bool {
        fields.user.as_ref().is_none_or(|user| self.admits_user(user))
    }

    pub(super) fn admits(&self, FilterFields { is_failure, user, time }: &FilterFields) -> bool {
        (!self.failed || *is_failure)
            && self.criteria.admits_user(user.as_deref())
            && time.is_none_or(|time| self.criteria.admits_time(time))
    }

    fn admits_user(&self, user: &str) -> bool {
        self.criteria.admits_user(Some(user))
    }

    /// Whether `until` is earlier than the start of the application's ResourceManager, in every time zone.
    pub(super) fn is_before(&self, id: ApplicationId) -> bool {
        self.criteria
            .until
            .zip(id.cluster_start())
            .is_some_and(|(until, start)| until < Offset::MIN.to_datetime(start))
    }

    /// Whether listing an application's files could let [`Self::rules_out`] exclude it.
    pub(super) fn needs_files(&self) -> bool {
        self.criteria.since.is_some() || !self.criteria.users.is_empty()
    }

    /// Whether the files' times, folders and headers alone show that the application doesn't pass.
    pub(super) fn rules_out(&self, files: &ApplicationFiles) -> bool {
        // A file is never older than the logs in it, even if it was copied. The exception is a made-up time,
        // such as 1970, so a time before the ResourceManager's start is ignored.
        let written =
            files.modified().filter(|&time| files.is_all_listed() && Some(time) >= files.id.cluster_start());
        let is_old = self
            .criteria
            .since
            .zip(written)
            .is_some_and(|(since, time)| Offset::MAX.to_datetime(time) < since);
        // The folder alone is not proof, since logs may have been copied into another user's folder.
        let is_other_user = || {
            files.user_from_folder().is_none_or(|user| !self.admits_user(user))
                && files.user_from_header().is_some_and(|user| !self.admits_user(&user))
        };
        is_old || self.is_before(files.id) || (!self.criteria.users.is_empty() && is_other_user())
    }
}
