//! Finds the jobs that fail repeatedly. A job is the applications of one user whose names differ only in
//! dates and run ids.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Job;
use super::causes::{FingerprintGroup, group_by_fingerprint};
use super::dataset::Dataset;
use super::record::{Record, Status};
use crate::Result;
use crate::stored::JobUsers;

/// A job is listed from this many failures on. Two may be just one failure and its retry.
pub(super) const MIN_FAILURES: usize = 3;
/// How many variants a job's cause lists. They are few, because there can be thousands of jobs.
const MAX_VARIANTS: usize = 3;

pub(super) fn find_failing(dataset: &Dataset) -> Result<Vec<Job>> {
    let (has_successes, mut jobs) = (dataset.has_successes(), Vec::new());
    for ((name, user), runs) in runs_by_job(dataset) {
        let failures: Vec<_> = runs.iter().copied().filter(|run| run.is_failure()).collect();
        let Some(latest) = failures.last().filter(|_| failures.len() >= MIN_FAILURES) else { continue };
        let since_success = runs.iter().rev().take_while(|run| run.status != Status::Succeeded);
        let causes =
            group_by_fingerprint(dataset, failures.iter().copied(), |record| record.cause.as_slice());
        let other_causes = causes.iter().skip(1).flat_map(FingerprintGroup::findings);
        jobs.push(Job {
            name: name.into(),
            user: user.map(Into::into),
            failures: failures.len(),
            runs: has_successes.then_some(runs.len()),
            streak: has_successes.then(|| since_success.filter(|run| run.is_failure()).count()),
            first_failure: failures.iter().find_map(|failure| failure.time),
            last_failure: latest.time,
            application: latest.application_id(),
            cause: causes.first().map(|group| group.describe(dataset, MAX_VARIANTS)).transpose()?,
            other_patterns: dataset.names.tally(other_causes.map(|finding| finding.pattern)),
        });
    }
    // A job that still fails matters more than one that failed more often and has been fixed.
    jobs.sort_by_key(|job| Reverse((job.is_still_failing(), job.failures)));
    Ok(jobs)
}

/// The runs of each job from the earliest to the latest, by the job's name and user.
fn runs_by_job<'d>(dataset: &'d Dataset) -> BTreeMap<(&'d str, Option<&'d str>), Vec<&'d Record>> {
    let named = || dataset.readable().filter_map(|record| Some((record.job?, record)));
    let users = JobUsers::new(named().map(|(job, record)| (job, record.user)));
    let mut runs: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    for (job, record) in named() {
        let user = users.user_of(&job, record.user).map(|user| &dataset.names[user]);
        runs.entry((&dataset.names[job], user)).or_default().push(record);
    }
    runs
}

impl Job {
    /// Whether the job has failed repeatedly since it last succeeded.
    pub fn is_still_failing(&self) -> bool {
        self.streak.is_some_and(|streak| streak >= MIN_FAILURES)
    }
}
