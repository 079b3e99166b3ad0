//! One container, or one input of text that names no container.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::engine;
use super::reading::Hit;
use super::sighting::Sighting;
use crate::Library;
use crate::format::Owner;
use crate::ids::{ContainerId, without_port};
use crate::parse::{Level, LineKind, LogDigest};
use crate::pattern::{self, Mark, Scope};
use crate::verdict::{self, Role};

pub struct Process<'a> {
    pub container: Option<ContainerId>,
    pub role: Option<Role>,
    pub logs: Vec<&'a LogDigest>,
    pub sightings: Vec<Sighting<'a>>,
    lag: SignedDuration,
}

impl<'a> Process<'a> {
    /// The containers in the order of their ids, then the other inputs in the order given.
    pub fn all(logs: &'a [LogDigest], library: &'a Library) -> Vec<Self> {
        let mut logs: Vec<_> = logs.iter().collect();
        logs.sort_by_key(|log| log.section.owner());
        let of_one_owner = |logs: &mut [&'a LogDigest]| {
            logs.sort_by_cached_key(|&log| log.order());
            Self::new(logs, library)
        };
        let mut processes: Vec<_> =
            logs.chunk_by_mut(|a, b| a.section.owner() == b.section.owner()).map(of_one_owner).collect();
        let attempt = |process: &Self| process.container.map(|id| (id.application, id.attempt));
        for attempt in processes.chunk_by_mut(|a, b| attempt(a) == attempt(b)) {
            let has_master = attempt.iter().any(|process| process.role == Some(Role::Master));
            for process in attempt.iter_mut().filter(|process| process.role.is_none()) {
                process.role = process
                    .container
                    .map(|id| if id.is_first() && !has_master { Role::Master } else { Role::Worker });
            }
        }
        processes
    }

    fn new(logs: &[&'a LogDigest], library: &'a Library) -> Self {
        let container = logs[0].section.name.container;
        let by_name = logs.iter().filter_map(|log| engine::of_log(log)).map(|(_, role)| role);
        let matches = logs.iter().flat_map(|log| &log.seen).flat_map(|seen| &seen.first.matches);
        let by_message = matches.filter_map(|found| library.patterns[found.pattern].logged_by);
        let claimed: Vec<_> = by_message.chain(by_name).collect();
        // A client prints its master's diagnostics, and a launcher in a container is a client too.
        let mut roles =
            [Role::Client, Role::Master, Role::Worker].into_iter().skip(container.is_some().into());
        let role = roles.find(|role| claimed.contains(role));
        // A copy is heard only where the log that it repeats is too quiet to say how a job ended.
        let tells_of_jobs = |log: &&LogDigest| {
            let mut matches = log.seen.iter().flat_map(|seen| &seen.first.matches);
            !engine::is_copy(log) && matches.any(|found| library.patterns[found.pattern].scope == Scope::Job)
        };
        let is_heard = |log: &&LogDigest| !engine::is_copy(log) || !logs.iter().any(tells_of_jobs);
        let heard: Vec<_> = logs.iter().copied().filter(is_heard).collect();
        let sightings = Sighting::all(&heard, role, library);
        Self { container, role, logs: logs.to_vec(), sightings, lag: SignedDuration::ZERO }
    }

    pub fn hits(&self) -> impl DoubleEndedIterator<Item = &Hit<'a>> {
        self.sightings.iter().flat_map(|sighting| &sighting.hits)
    }

    pub fn marked(&self, mark: Mark) -> impl DoubleEndedIterator<Item = &Sighting<'a>> {
        self.sightings.iter().filter(move |sighting| sighting.is_marked(mark))
    }

    /// The event in which it was told to stop.
    pub fn shutdown(&self) -> Option<&Sighting<'a>> {
        self.sightings.iter().find(|stop| stop.hits.iter().any(|hit| hit.pattern.stops(self.role)))
    }

    /// The latest value that a fact or an outcome gives to `name`.
    pub fn fact(&self, name: &str) -> Option<String> {
        let informs = |hit: &&Hit| matches!(hit.pattern.role, pattern::Role::Fact | pattern::Role::Outcome);
        self.hits().rev().filter(informs).find_map(|hit| hit.value(name))
    }

    pub fn job_name(&self, id: &str) -> Option<String> {
        self.hits()
            .find_map(|hit| hit.value("job_name").filter(|_| hit.value("job").is_some_and(|own| own == id)))
    }

    pub fn owner(&self) -> Owner {
        self.logs[0].section.owner()
    }

    /// Whether it is what is left of some container, which may be any.
    pub fn is_stray(&self) -> bool {
        self.logs.iter().any(|log| log.section.name.is_stray)
    }

    /// Whether it is a ResourceManager's or a NodeManager's log.
    pub fn is_daemon(&self) -> bool {
        self.container.is_none() && self.logs[0].section.origin.is_daemons
    }

    pub fn node(&self) -> Option<&'a str> {
        self.logs.iter().find_map(|log| log.section.name.node.as_deref())
    }

    pub fn host(&self) -> Option<String> {
        let by_header = self.node().map(without_port);
        by_header.map(str::to_owned).or_else(|| self.fact("process_node"))
    }

    /// When it logged its first event. These times are on the master's clock.
    pub fn first_time(&self) -> Option<DateTime> {
        self.sightings.iter().filter_map(Sighting::first_time).min()
    }

    pub fn first_line_time(&self) -> Option<DateTime> {
        let of_logs = self.logs.iter().filter_map(|log| log.first_time);
        of_logs.map(|time| time.saturating_add(self.lag)).chain(self.first_time()).min()
    }

    pub fn last_time(&self) -> Option<DateTime> {
        let of_events = self.sightings.iter().map(|sighting| sighting.seen.last().time);
        let last = self.logs.iter().map(|log| log.last_time).chain(of_events).max().flatten();
        last.map(|time| time.saturating_add(self.lag))
    }

    /// When it was told to stop, or else when it logged its last line.
    pub fn end_time(&self) -> Option<DateTime> {
        self.shutdown().and_then(Sighting::first_time).or_else(|| self.last_time())
    }

    /// Whether its engine still logs at INFO where its log ends, and so would have said how it ended.
    pub fn logs_at_info(&self) -> bool {
        let ends_at_info = |log: &&LogDigest| {
            let kind = log.last_line.as_ref().map(|last| &last.kind);
            log.last_time.is_some() && kind == Some(&LineKind::Logged(Level::Info))
        };
        // Libraries often stay at INFO where the engine is turned down, so only the engine's lines count.
        let mut at_info = self.sightings.iter().filter(|own| own.event.level == Some(Level::Info));
        at_info.any(|own| {
            let is_engines =
                own.hits.iter().any(|hit| hit.pattern.engine.is_some() || hit.pattern.mark.is_some());
            own.is_marked(Mark::Progress) || (is_engines && self.logs.iter().any(ends_at_info))
        })
    }

    /// Whether a signal is what began its shutdown.
    pub fn was_signalled(&self) -> bool {
        self.shutdown().is_some_and(|stop| stop.value("signal").is_some())
    }

    /// What must be added to the times in its logs to give the master's.
    pub fn lag(&self) -> SignedDuration {
        self.lag
    }

    pub(super) fn correct_clock(&mut self, lag: SignedDuration) {
        self.lag = lag;
        self.sightings.iter_mut().for_each(|sighting| sighting.lag = lag);
    }

    /// From its first event to its last line.
    pub fn lifetime(&self) -> Option<SignedDuration> {
        Some(self.last_time()?.duration_since(self.first_time()?))
    }

    pub fn is_live(&self) -> bool {
        self.logs.iter().any(|log| log.section.name.live)
    }

    /// As a verdict lists it.
    pub fn describe(&self) -> verdict::Container {
        let as_logged = |time: Option<DateTime>| Some(time?.saturating_sub(self.lag).to_string());
        let [first_time, last_time] = [self.first_line_time(), self.last_time()].map(as_logged);
        verdict::Container { first_time, last_time, ..self.list() }
    }

    /// As `ls` lists it.
    pub fn list(&self) -> verdict::Container {
        let log = |log: &&LogDigest| verdict::Log {
            log_type: log.section.name.log_type.as_deref().map(str::to_owned),
            bytes: log.bytes,
        };
        verdict::Container {
            container: self.container.map(|id| id.to_string()),
            node: self.node().map(str::to_owned),
            role: self.role,
            logs: self.logs.iter().map(log).collect(),
            first_time: None,
            last_time: None,
        }
    }
}
