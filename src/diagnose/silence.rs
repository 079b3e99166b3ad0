//! How an application ended whose last master is gone and did not say why.
//!
//! YARN stops a master with the same signal whether a person killed the application or the
//! NodeManager killed the container for its size. Only what happened around it tells them apart.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::application::Application;
use super::ending;
use super::process::Process;
use crate::verdict::Outcome;

/// Every NodeManager hears of a killed application at its next heartbeat, by default within a second.
const HEARTBEATS: SignedDuration = SignedDuration::from_secs(2);
/// The NodeManager measures containers every three seconds, and a JVM's start varies too.
const LIFETIME_SLACK: SignedDuration = SignedDuration::from_secs(10);

/// `partial` says that some of the input could not be read, so a log may merely be cut.
pub(super) fn outcome(application: &Application, partial: bool) -> Outcome {
    let masters: Vec<_> = application.masters().take(2).collect();
    match masters[..] {
        [last, ..] if went_with_its_workers(application, last) => Outcome::Killed,
        [last, before] if !partial && ended_alike(last, before) => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}

/// When a process was signalled, if nothing had told it to stop before.
fn signal_time(process: &Process) -> Option<DateTime> {
    process.shutdown().filter(|stop| stop.value("signal").is_some())?.seen.first.time
}

/// A master's death reaches its workers later. If one was signalled first, the ResourceManager
/// ended them all.
fn went_with_its_workers(application: &Application, master: &Process) -> bool {
    signal_time(master).is_some_and(|end| {
        let mut leads =
            application.workers_beside(master).filter_map(signal_time).map(|time| end.duration_since(time));
        leads.any(|lead| !lead.is_negative() && lead <= HEARTBEATS)
    })
}

/// A killed application gets no further attempt. So something else ended the one before, and
/// the last met it too if it ended in the same way after about as long.
fn ended_alike(last: &Process, before: &Process) -> bool {
    let said_nothing = !matches!(ending::of_process(before, false), Some(Outcome::Failed));
    let lifetimes = last.lifetime().zip(before.lifetime());
    said_nothing
        && last.shutdown().is_some() == before.shutdown().is_some()
        && lifetimes.is_some_and(|(last, before)| last.max(before) <= last.min(before) * 2 + LIFETIME_SLACK)
}
