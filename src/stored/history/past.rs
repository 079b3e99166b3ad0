//! Adds up what the runs in a history say about one subject.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::noise::UsualNoise;
use super::run::Run;
use super::subject::Subject;
use crate::stored::job_users::JobUsers;
use crate::verdict::{AffectedJob, CauseHistory, GoodRun, HistorySummary, JobHistory};

/// How many of the jobs that had a cause are named.
const MAX_JOBS: usize = 10;

/// A job's name and its user.
type Job<'r> = (&'r str, Option<&'r str>);

/// What a history knows about one application.
pub(crate) struct Past {
    /// Its list of usual noise is empty, since that list is of a verdict's findings.
    pub summary: HistorySummary,
    pub noise: UsualNoise,
}

impl Past {
    /// `runs` go from the earliest to the latest.
    pub(super) fn new(subject: &Subject, runs: &[Run]) -> Self {
        let (own, others): (Vec<_>, Vec<_>) = runs.iter().partition(|run| subject.is(run.id));
        // A scan can also tell the user from the folder that it found the logs in.
        let user = subject.user.or_else(|| own.first()?.user.as_deref());
        let named_job = subject.job.as_deref().map(|name| (name, user));
        let users = JobUsers::new(others.iter().filter_map(|run| named(run)).chain(named_job));
        let with_user = |(name, user)| (name, users.user_of(&name, user));
        let this_job = named_job.map(with_user);
        let others: Vec<_> = others.into_iter().map(|run| (run, named(run).map(with_user))).collect();

        let cause = subject.cause.map(|cause| {
            let same = others.iter().copied().filter(|(run, _)| run.cause.as_deref() == Some(cause));
            cause_history(&same.collect::<Vec<_>>(), this_job)
        });
        let job_runs: Vec<_> =
            others.iter().filter(|(_, job)| job.is_some() && *job == this_job).map(|(run, _)| *run).collect();
        let noise = UsualNoise::new(job_runs.iter().rev().filter_map(|run| run.success.as_deref()));
        let job = this_job.map(|(name, user)| JobHistory {
            name: name.into(),
            user: user.map(Into::into),
            runs: job_runs.len(),
            failures: job_runs.iter().filter(|run| run.is_failure).count(),
            last_good_run: job_runs
                .iter()
                .rev()
                .filter(|run| subject.follows(run))
                .find_map(|run| good_run(run)),
            good_runs_compared: noise.good_runs,
            usual_noise: Vec::new(),
        });
        Self { summary: HistorySummary { cause, job }, noise }
    }
}

/// Returns the run's job, with the user that its own line names.
fn named(run: &Run) -> Option<Job<'_>> {
    Some((run.job.as_deref()?, run.user.as_deref()))
}

fn cause_history(runs: &[(&Run, Option<Job>)], this_job: Option<Job>) -> CauseHistory {
    let mut counts = BTreeMap::<Job, usize>::new();
    runs.iter().filter_map(|(_, job)| *job).for_each(|job| *counts.entry(job).or_default() += 1);
    let mut jobs: Vec<_> = counts.iter().collect();
    jobs.sort_by_key(|(_, count)| Reverse(**count));
    let affected = |(&(name, user), &count): (&Job, &usize)| AffectedJob {
        name: name.into(),
        user: user.map(Into::into),
        count,
    };
    CauseHistory {
        count: runs.len(),
        in_this_job: this_job.and_then(|job| counts.get(&job).copied()).unwrap_or(0),
        first_seen: runs.iter().find_map(|(run, _)| time_of(run)),
        last_seen: runs.last().and_then(|(run, _)| time_of(run)),
        last_application: runs.last().and_then(|(run, _)| Some(run.id?.to_string())),
        job_count: counts.len(),
        jobs: jobs.into_iter().take(MAX_JOBS).map(affected).collect(),
    }
}

fn good_run(run: &Run) -> Option<GoodRun> {
    let locations = run.success.as_ref()?.locations.clone();
    Some(GoodRun { application: run.id.map(|id| id.to_string()), time: time_of(run), locations })
}

fn time_of(run: &Run) -> Option<String> {
    run.time.map(|time| format!("{time:.0}"))
}
