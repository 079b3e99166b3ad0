//! Finds workers whose clocks differ from their master's, and corrects their times.
//!
//! A host's clock can be wrong, and a JVM can log in another time zone. Two things reveal this: a failure
//! that both a worker and its master logged, and a worker's log that begins before the master launched the
//! worker. The *lag* of a host is the time to add to its workers' timestamps to get the master's time.

use std::collections::{BTreeMap, HashMap};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::application::Application;
use super::process::Process;
use super::process_event::ProcessEvent;
use crate::ids::ContainerId;
use crate::pattern::{self, Fact, Mark, Scope};
use crate::verdict::Role;

/// A smaller lag is ignored, since it may be only the time that a report or a launch took.
const NOTICEABLE: SignedDuration = SignedDuration::from_secs(30);
/// The most failures of one host that are compared with the master's reports.
const SAMPLE: usize = 16;

/// The evidence about one host's clock.
#[derive(Default)]
struct Host<'p, 'a> {
    /// The failures on this host that a master or a client reports.
    reports: Vec<&'p ProcessEvent<'a>>,
    /// The failures that this host's workers logged themselves.
    failures: Vec<&'p ProcessEvent<'a>>,
    /// The greatest time from a worker's first line to its launch. On a correct clock it is negative.
    at_launch: Option<SignedDuration>,
    /// The latest time in the logs of this host's workers.
    last_line: Option<DateTime>,
}

/// Puts the times of all workers on the master's clock.
pub(super) fn correct(application: &mut Application) {
    let lags = corrections(application);
    log::debug!("corrections to the workers' clocks, by host: {lags:?}");
    if lags.is_empty() {
        return;
    }
    for at in 0..application.processes.len() {
        let process = &application.processes[at];
        let worker = process.container.filter(|_| process.role == Some(Role::Worker));
        if let Some(&lag) = worker.and_then(|id| lags.get(&application.host_of(id).map(str::to_owned))) {
            application.processes[at].correct_clock(lag);
        }
    }
}

/// Returns the lag of each host whose clock is off. The key `None` stands for all workers whose host is
/// unknown.
fn corrections<'p>(application: &'p Application) -> BTreeMap<Option<String>, SignedDuration> {
    let mut hosts: BTreeMap<Option<&'p str>, Host> = BTreeMap::new();
    let is_failure =
        |event: &&ProcessEvent| event.is_marked(Mark::Failure) && event.classification.is_fault();
    let mut launches: HashMap<ContainerId, DateTime> = HashMap::new();
    for event in application.masters().flat_map(|master| &master.events) {
        let is_fact = event
            .matches
            .iter()
            .all(|matched| matched.pattern.role == pattern::Role::Fact && !matched.is_failure());
        let launch = || Some((event.value(Fact::Container)?.parse().ok()?, event.first_time()?));
        if let Some((container, time)) = is_fact.then(launch).flatten() {
            launches.entry(container).or_insert(time);
        }
    }
    for worker in application.containers().filter(|process| process.role == Some(Role::Worker)) {
        let Some((id, first)) = worker.container.zip(worker.first_line_time()) else { continue };
        let host = hosts.entry(application.host_of(id)).or_default();
        host.at_launch = host.at_launch.max(launches.get(&id).map(|launch| launch.duration_since(first)));
        host.last_line = host.last_line.max(worker.last_time());
        host.failures.extend(worker.events.iter().filter(is_failure).take(SAMPLE - host.failures.len()));
    }
    let reporters = application.masters().chain(application.non_containers());
    for report in reporters.flat_map(|process| &process.events).filter(is_failure) {
        let node = report.value(Fact::Node);
        let name = application.named_by(report).and_then(|id| application.host_of(id)).or(node.as_deref());
        let host = hosts.iter_mut().find(|(known, _)| known.is_some() && **known == name);
        host.into_iter().for_each(|(_, host)| host.reports.push(report));
    }
    let has_ended = |master: &&Process| master.last_status(Scope::Application).is_some();
    let end = application.masters().next().filter(has_ended).and_then(Process::last_time);
    let lags = hosts.into_iter().filter_map(|(name, host)| Some((name.map(str::to_owned), host.lag(end)?)));
    lags.filter(|(_, lag)| lag.abs() > NOTICEABLE).collect()
}

impl Host<'_, '_> {
    fn lag(&self, masters_end: Option<DateTime>) -> Option<SignedDuration> {
        self.lag_of_failures().or_else(|| {
            let at_launch = self.at_launch?;
            if at_launch.is_positive() {
                return Some(at_launch);
            }
            // A log that begins long after the launch may only have lost its start to log rotation. The clock
            // is ahead only as far as the log also ends after the master's.
            Some(at_launch.max(masters_end?.duration_since(self.last_line?)).min(SignedDuration::ZERO))
        })
    }

    /// Returns the smallest time between a worker's failure and a report of it in the same words.
    fn lag_of_failures(&self) -> Option<SignedDuration> {
        let statement = |event: &ProcessEvent| event.classification.excerpt().map(|line| line.statement());
        let times = |event: &ProcessEvent| [event.first_time(), event.time()].into_iter().flatten();
        let failures: Vec<_> = self.failures.iter().map(|failure| (statement(failure), failure)).collect();
        let mut lags = Vec::new();
        for report in self.reports.iter().filter(|_| !failures.is_empty()) {
            let words = statement(report);
            for time in
                failures.iter().filter(|(text, _)| *text == words).flat_map(|(_, failure)| times(failure))
            {
                lags.extend(times(report).map(|reported| reported.duration_since(time)));
            }
        }
        lags.into_iter().min_by_key(|lag| lag.abs())
    }
}
