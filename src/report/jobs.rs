//! Jobs that fail again and again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::ledger::{Ending, History, Record};
use super::{Job, causes};
use crate::Result;

/// Two are a failure and its retry.
const AGAIN_AND_AGAIN: usize = 3;
/// How many titles a job's cause lists. There can be thousands of jobs.
const MOST_TITLES: usize = 3;

pub(super) fn of(history: &History) -> Result<Vec<Job>> {
    let named = || history.readable().filter_map(|record| Some((record.job?, record)));
    // Not every log names its user. Such a run is the job's only user's, if it has just one.
    let mut only_user = HashMap::new();
    for (job, record) in named().filter(|(_, record)| record.user.is_some()) {
        let user = only_user.entry(job).or_insert(record.user);
        *user = user.filter(|_| *user == record.user);
    }
    let mut runs: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    for (job, record) in named() {
        let user = record.user.or_else(|| *only_user.get(&job)?).map(|user| &history.names[user]);
        runs.entry((&history.names[job], user)).or_default().push(record);
    }
    let (has_successes, mut jobs) = (history.has_successes(), Vec::new());
    for ((name, user), runs) in runs {
        let failures: Vec<_> = runs.iter().copied().filter(|run| run.is_failure()).collect();
        let Some(latest) = failures.last().filter(|_| failures.len() >= AGAIN_AND_AGAIN) else { continue };
        let since_success = runs.iter().rev().take_while(|run| run.ending != Ending::Succeeded);
        let causes = causes::gather(history, failures.iter().copied(), |record| record.cause.as_slice());
        let others = causes.iter().skip(1).flat_map(|group| &group.0);
        jobs.push(Job {
            name: name.into(),
            user: user.map(Into::into),
            failures: failures.len(),
            runs: has_successes.then_some(runs.len()),
            streak: has_successes.then(|| since_success.filter(|run| run.is_failure()).count()),
            first_failure: failures.iter().find_map(|failure| failure.time),
            last_failure: latest.time,
            application: latest.id.as_deref().map(Into::into),
            cause: causes.first().map(|group| group.describe_with(history, MOST_TITLES)).transpose()?,
            other_patterns: history.names.counts(others.map(|(_, fault)| fault.pattern)),
        });
    }
    // A job that still fails matters more than one that failed more often and was mended.
    jobs.sort_by_key(|job| Reverse((job.is_still_failing(), job.failures)));
    Ok(jobs)
}

impl Job {
    /// Whether it has failed again and again since it last succeeded.
    pub fn is_still_failing(&self) -> bool {
        self.streak.is_some_and(|streak| streak >= AGAIN_AND_AGAIN)
    }
}
