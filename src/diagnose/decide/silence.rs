//! Infers how an application ended when its last master is gone and did not log why.
//!
//! YARN sends a master the same signal whether a user killed the application or the NodeManager killed the
//! container for exceeding its memory. Only the surrounding events tell these cases apart.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::last_errors;
use crate::diagnose::collect::{Application, Process, fingerprint};
use crate::verdict::Outcome;

/// Every NodeManager hears of a killed application at its next heartbeat, by default within a second.
const HEARTBEATS: SignedDuration = SignedDuration::from_secs(2);
/// The NodeManager measures containers every three seconds, and a JVM's start varies too.
const LIFETIME_SLACK: SignedDuration = SignedDuration::from_secs(10);

/// Returns when a process was signalled, if nothing had told it to stop before.
fn signal_time(process: &Process) -> Option<DateTime> {
    // A clock that had to be corrected is too inexact to order events within a second.
    (process.was_signalled() && process.lag().is_zero()).then(|| process.end_time())?
}

/// Whether a worker was signalled just before its master, which means that the ResourceManager killed the
/// application. If only the master had died, its workers would have been stopped later.
pub fn was_killed_with_workers(application: &Application, master: &Process) -> bool {
    signal_time(master).is_some_and(|end| {
        let mut leads =
            application.workers_beside(master).filter_map(signal_time).map(|time| end.duration_since(time));
        leads.any(|lead| !lead.is_negative() && lead <= HEARTBEATS)
    })
}

/// Whether the last two attempts ended in the same way after about the same time.
///
/// A killed application gets no further attempt, so the earlier attempt must have failed. If the last one
/// ended alike, it failed for the same reason.
pub fn ended_alike(application: &Application) -> bool {
    let mut masters = application.masters();
    let (Some(last), Some(before)) = (masters.next(), masters.next()) else { return false };
    let last_error = |master| {
        let cause = last_errors::before_exit(master).or_else(|| last_errors::last_printed_error(master))?;
        Some(fingerprint::without_numbers(&cause.classification().excerpt()?.statement()))
    };
    // A quiet master is also silent when it succeeds, so two silent endings are alike only with more
    // evidence.
    let is_alike = match (last.shutdown().is_some(), before.shutdown().is_some()) {
        (true, true) => last.was_signalled() || last.logs_at_info(),
        (false, false) => {
            last.logs_at_info() || last_error(last).is_some_and(|error| Some(error) == last_error(before))
        }
        _ => false,
    };
    let is_as_long = match (last.lifetime(), before.lifetime()) {
        (Some(last), Some(before)) => last.max(before) <= last.min(before) * 2 + LIFETIME_SLACK,
        _ => !last.logs_at_info(),
    };
    is_alike
        && is_as_long
        && before.final_status(false).is_none_or(|report| report.outcome != Outcome::Failed)
}
