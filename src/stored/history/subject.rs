//! The application that a history is asked about.

use jiff::civil::DateTime;

use super::run::{Run, job_of, local_time};
use crate::ids::ApplicationId;
use crate::verdict::Application;

pub(super) struct Subject<'v> {
    id: Option<ApplicationId>,
    started: Option<DateTime>,
    /// The name of its job.
    pub job: Option<String>,
    pub user: Option<&'v str>,
    /// The fingerprint of its root cause.
    pub cause: Option<&'v str>,
}

impl<'v> Subject<'v> {
    pub fn new(application: &'v Application, cause: Option<&'v str>) -> Self {
        Self {
            id: application.id.as_ref().and_then(|id| id.parse().ok()),
            started: application.started.as_deref().and_then(local_time),
            job: application.name.as_deref().map(job_of),
            user: application.user.as_deref(),
            cause,
        }
    }

    /// Whether an application with this name may be a run of the same job. It is much quicker than working out the
    /// job's name, and is never wrongly false, since that name only has stars in place of some parts.
    pub fn may_share_job_with(&self, name: &str) -> bool {
        self.job.as_ref().is_some_and(|job| job.split('*').all(|part| name.contains(part)))
    }

    pub fn is(&self, id: Option<ApplicationId>) -> bool {
        self.id.is_some() && self.id == id
    }

    /// Whether the run is the subject itself, has its job's name or had its cause.
    pub fn is_related_to(&self, run: &Run) -> bool {
        self.is(run.id)
            || (run.job.is_some() && run.job == self.job)
            || (run.cause.is_some() && run.cause.as_deref() == self.cause)
    }

    /// Whether `run` came first. The ids of one ResourceManager show that best, since they have no time zone. An
    /// input that has neither an id nor a time, such as a paste, is taken to be of the latest run.
    pub fn follows(&self, run: &Run) -> bool {
        match (self.id.zip(run.id), self.started.zip(run.time)) {
            (Some((id, other)), _) if id.is_in_sequence_with(other) => other < id,
            (_, Some((started, ended))) => ended <= started,
            (Some((id, other)), None) => other < id,
            (None, None) => true,
        }
    }
}
