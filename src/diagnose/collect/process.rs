//! One process of an application, with its logs and their events.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::engine;
use super::pattern_match::PatternMatch;
use super::process_event::ProcessEvent;
use crate::Library;
use crate::format::LogOwner;
use crate::ids::{ContainerId, without_port};
use crate::parse::{Level, LineKind, LogDigest};
use crate::pattern::{Fact, Mark, Scope};
use crate::verdict::{self, Engine, Role};

/// The writer of a set of logs: a container, or whatever produced an input that names no container, such as a
/// client.
pub struct Process<'a> {
    pub container: Option<ContainerId>,
    pub role: Option<Role>,
    pub logs: Vec<&'a LogDigest>,
    /// The distinct events, ordered by log and then by line.
    pub events: Vec<ProcessEvent<'a>>,
    /// The time to add to this process's timestamps to get the master's time.
    lag: SignedDuration,
}

impl<'a> Process<'a> {
    /// Groups logs into processes. The containers come first, in the order of their ids, and then the other
    /// inputs in the order given.
    pub fn all(logs: &'a [LogDigest], library: &'a Library) -> Vec<Self> {
        let mut logs: Vec<_> = logs.iter().collect();
        logs.sort_by_key(|log| log.section.owner());
        let build = |logs: &mut [&'a LogDigest]| {
            logs.sort_by_cached_key(|&log| log.order());
            Self::new(logs, library)
        };
        let mut processes: Vec<_> =
            logs.chunk_by_mut(|a, b| a.section.owner() == b.section.owner()).map(build).collect();
        // If no log shows a container's role, the first container of an attempt is its master.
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
        let by_name = logs.iter().filter_map(|log| engine::by_log_name(log)).map(|(_, role)| role);
        let matches = logs.iter().flat_map(|log| &log.groups).flat_map(|group| &group.first.matches);
        let by_message = matches.filter_map(|found| library.patterns[found.pattern].logged_by);
        let claimed: Vec<_> = by_message.chain(by_name).collect();
        // A client prints its master's diagnostics, so evidence of a client wins. In a container they are
        // ignored, because a launcher there runs a client too.
        let mut roles =
            [Role::Client, Role::Master, Role::Worker].into_iter().skip(container.is_some().into());
        let role = roles.find(|role| claimed.contains(role));
        // A log that repeats another is used only if no other log reports on a job, as happens when they hold
        // only warnings.
        let reports_on_jobs = |log: &&LogDigest| {
            let mut matches = log.groups.iter().flat_map(|group| &group.first.matches);
            !engine::is_copy(log) && matches.any(|found| library.patterns[found.pattern].scope == Scope::Job)
        };
        let is_used = |log: &&LogDigest| !engine::is_copy(log) || !logs.iter().any(reports_on_jobs);
        let used_logs: Vec<_> = logs.iter().copied().filter(is_used).collect();
        let events = ProcessEvent::all(&used_logs, role, library);
        Self { container, role, logs: logs.to_vec(), events, lag: SignedDuration::ZERO }
    }

    pub fn matches(&self) -> impl DoubleEndedIterator<Item = &PatternMatch<'a>> {
        self.events.iter().flat_map(|event| &event.matches)
    }

    pub fn marked(&self, mark: Mark) -> impl DoubleEndedIterator<Item = &ProcessEvent<'a>> {
        self.events.iter().filter(move |event| event.is_marked(mark))
    }

    /// Returns the event in which the process was told to stop.
    pub fn shutdown(&self) -> Option<&ProcessEvent<'a>> {
        self.events.iter().find(|stop| stop.matches.iter().any(|matched| matched.pattern.stops(self.role)))
    }

    /// Returns the latest value of a fact. Only patterns in the roles `fact` and `outcome` give facts about a
    /// process.
    pub fn fact(&self, fact: Fact) -> Option<String> {
        self.fact_named(fact.name())
    }

    /// Like [`Self::fact`], for a name that a pattern chose.
    pub fn fact_named(&self, name: &str) -> Option<String> {
        let gives_facts = |matched: &&PatternMatch| matched.pattern.role.gives_facts();
        self.matches().rev().filter(gives_facts).find_map(|matched| matched.value_named(name))
    }

    pub fn job_name(&self, id: &str) -> Option<String> {
        self.matches().find_map(|matched| {
            matched.value(Fact::JobName).filter(|_| matched.value(Fact::Job).is_some_and(|job| job == id))
        })
    }

    /// Returns the engine whose classes the process's frames, exceptions or loggers name.
    pub fn engine_by_classes(&self) -> Option<Engine> {
        let occurrences = || self.events.iter().map(|event| event.occurrence);
        Engine::by_precedence(occurrences().filter_map(|occurrence| occurrence.engine)).or_else(|| {
            let lines = occurrences().flat_map(|occurrence| {
                occurrence.exceptions.iter().map(|exception| &exception.excerpt).chain([&occurrence.headline])
            });
            let last_lines = self.logs.iter().filter_map(|log| Some(&log.last_line.as_ref()?.excerpt));
            lines.chain(last_lines).find_map(|line| engine::named_in(&line.text()))
        })
    }

    pub fn owner(&self) -> LogOwner {
        self.logs[0].section.owner()
    }

    /// Whether the log is a fragment of some container's log, where the input doesn't say which container.
    pub fn is_stray(&self) -> bool {
        self.logs.iter().any(|log| log.section.name.is_stray)
    }

    /// Whether it is a ResourceManager's or a NodeManager's log.
    pub fn is_daemon(&self) -> bool {
        self.container.is_none() && self.logs[0].section.origin.is_daemon_log
    }

    /// Returns the node as the logs' header names it, with its port.
    pub fn node(&self) -> Option<&'a str> {
        self.logs.iter().find_map(|log| log.section.name.node.as_deref())
    }

    pub fn host(&self) -> Option<String> {
        let by_header = self.node().map(without_port);
        by_header.map(str::to_owned).or_else(|| self.fact(Fact::ProcessNode))
    }

    /// Returns when the process logged its first event. Like all times of a process, it is on the master's
    /// clock.
    pub fn first_time(&self) -> Option<DateTime> {
        self.events.iter().filter_map(ProcessEvent::first_time).min()
    }

    /// Returns when the process logged its first line, which need not be an event.
    pub fn first_line_time(&self) -> Option<DateTime> {
        let log_times = self.logs.iter().filter_map(|log| log.first_time);
        log_times.map(|time| time.saturating_add(self.lag)).chain(self.first_time()).min()
    }

    pub fn last_time(&self) -> Option<DateTime> {
        let event_times = self.events.iter().map(|event| event.group.last().time);
        let last = self.logs.iter().map(|log| log.last_time).chain(event_times).max().flatten();
        last.map(|time| time.saturating_add(self.lag))
    }

    /// Returns when the process was told to stop, or else when it logged its last line.
    pub fn end_time(&self) -> Option<DateTime> {
        self.shutdown().and_then(ProcessEvent::first_time).or_else(|| self.last_time())
    }

    /// Whether the engine still logs at INFO where the log ends. Only then would it surely have logged how it
    /// ended.
    pub fn logs_at_info(&self) -> bool {
        let ends_at_info = |log: &&LogDigest| {
            let kind = log.last_line.as_ref().map(|last| &last.kind);
            log.last_time.is_some() && kind == Some(&LineKind::Logged(Level::Info))
        };
        // Libraries often stay at INFO when the engine's level is raised, so only the engine's own lines
        // count.
        let mut at_info = self.events.iter().filter(|event| event.occurrence.level == Some(Level::Info));
        at_info.any(|event| {
            let is_engines = event
                .matches
                .iter()
                .any(|matched| matched.pattern.engine.is_some() || matched.pattern.mark.is_some());
            event.is_marked(Mark::Progress) || (is_engines && self.logs.iter().any(ends_at_info))
        })
    }

    /// Whether the process's shutdown began with a signal.
    pub fn was_signalled(&self) -> bool {
        self.shutdown().is_some_and(|stop| stop.value(Fact::Signal).is_some())
    }

    /// Returns the time to add to the timestamps in the logs to get the master's time.
    pub fn lag(&self) -> SignedDuration {
        self.lag
    }

    pub(super) fn correct_clock(&mut self, lag: SignedDuration) {
        self.lag = lag;
        self.events.iter_mut().for_each(|event| event.lag = lag);
    }

    /// Returns the time from the first event to the last line.
    pub fn lifetime(&self) -> Option<SignedDuration> {
        Some(self.last_time()?.duration_since(self.first_time()?))
    }

    /// Whether the logs were fetched from a container that was still running.
    pub fn is_live(&self) -> bool {
        self.logs.iter().any(|log| log.section.name.live)
    }

    /// Returns the container as a verdict lists it.
    pub fn describe(&self) -> verdict::Container {
        let as_logged = |time: Option<DateTime>| Some(time?.saturating_sub(self.lag).to_string());
        let [first_time, last_time] = [self.first_line_time(), self.last_time()].map(as_logged);
        verdict::Container { first_time, last_time, ..self.list() }
    }

    /// Returns the container as the command `ls` lists it, without times.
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
