//! Detects a restart loop, and finds the fault that keeps failing the job.

use jiff::SignedDuration;

use super::cause::{CausalLink, Cause};
use super::cause_search::CauseSearch;
use crate::diagnose::collect::{Application, Process, ProcessEvent};
use crate::pattern::{Fact, Mark};

/// The fewest restarts that count as a loop.
const LOOP_RESTARTS: u64 = 3;
/// A job that has run this long since its last restart has recovered.
const LOOP_QUIET: SignedDuration = SignedDuration::from_mins(10);

pub fn cause<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let search = CauseSearch::new(application);
    if let Some(master) = application.job_reporters().find(|master| keeps_restarting(master)) {
        return search.latest_failure(master, None, true);
    }
    // A quiet master logs no restart, but its workers log each failed run of a task.
    if application.job_reporters().any(|master| master.marked(Mark::Restart).next().is_some()) {
        return None;
    }
    let worker = application.last_workers().find(|worker| keeps_failing(worker))?;
    // If the worker was stopped, the next run may have finished the job.
    let link = if worker.shutdown().is_some() { CausalLink::Near } else { CausalLink::Likely };
    search.without_hops().latest_failure(worker, None, true).map(|cause| cause.at_most(link))
}

fn keeps_restarting(master: &Process) -> bool {
    let Some(last) = master.marked(Mark::Restart).next_back() else { return false };
    let same_job =
        master.marked(Mark::Restart).filter(|restart| restart.value(Fact::Job) == last.value(Fact::Job));
    is_loop(master, &same_job.collect::<Vec<_>>())
}

fn keeps_failing(worker: &Process) -> bool {
    let failures: Vec<_> = worker.marked(Mark::Failure).filter(|failure| !failure.after_shutdown).collect();
    // Tasks that run in parallel fail together, so a count of failures is not enough. Only a task's own
    // attempt number shows that it ran a third time.
    failures.last().is_some_and(|last| last.value(Fact::Restarted).is_some()) && is_loop(worker, &failures)
}

/// Whether these restarts or failures were still recurring when the process's log ends.
fn is_loop(process: &Process, rounds: &[&ProcessEvent]) -> bool {
    let count: u64 = rounds.iter().map(|round| round.group.count).sum();
    let Some(last) = rounds.last().filter(|_| count >= LOOP_RESTARTS) else { return false };
    let first = rounds.iter().filter_map(|round| round.first_time()).min();
    let (Some(first), Some(latest), Some(end)) = (first, last.time(), process.end_time()) else {
        return !last.survived;
    };
    let period = latest.duration_since(first) / i32::try_from(count - 1).unwrap_or(i32::MAX);
    // A job can complete a checkpoint in every round before it meets the same bad record again. After
    // progress, it is a loop only until the next round is due.
    let expected = if last.survived { period } else { (period * 3).max(SignedDuration::from_secs(10)) };
    let is_vouched_for = last.is_marked(Mark::Restart) && !last.survived;
    end.duration_since(latest) <= expected.min(LOOP_QUIET) && (is_vouched_for || period <= LOOP_QUIET)
}
