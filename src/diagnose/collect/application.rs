//! The processes of one application, and what they say about it together.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use super::process::Process;
use super::sighting::Sighting;
use super::{clocks, engine};
use crate::ids::{ApplicationId, ContainerId};
use crate::parse::{Digests, Inventory, LogDigest, Source};
use crate::verdict::{self, Engine, Role};
use crate::{Library, pattern};

/// The names under which an engine refers to a container: Spark's executor and MapReduce's attempt.
const ALIASES: [&str; 2] = ["executor", "task"];

type Facts = HashMap<(Option<Role>, String), Option<String>>;

pub struct Application<'a> {
    pub id: Option<ApplicationId>,
    pub engine: Option<Engine>,
    /// Containers first, in the order of their ids.
    pub processes: Vec<Process<'a>>,
    /// The masters' places among them. Rules ask for these often, and there can be 100,000 workers.
    masters: Vec<usize>,
    /// By attempt, kind of name and name.
    aliases: BTreeMap<(u32, &'static str, String), ContainerId>,
    /// Where each container ran, by its header or by what a master says.
    hosts: BTreeMap<ContainerId, String>,
    /// The place of a worker that runs a client, as Oozie's launcher does, and whose master knows nothing of it.
    launcher: Option<usize>,
    status_ignores_job: bool,
    /// The events that can add a detail to a finding: the places of their process and their own.
    detailed: Vec<(usize, usize)>,
    /// The facts that were asked for, by role and name. One that is absent costs a pass over all events.
    facts: RefCell<Facts>,
    pub inventory: Inventory,
}

impl<'a> Application<'a> {
    /// Text that names no application joins the only one there is.
    pub fn all(digests: &'a Digests, library: &'a Library) -> Vec<Self> {
        let mut groups: BTreeMap<Option<ApplicationId>, Vec<Process>> = BTreeMap::new();
        for process in Process::all(&digests.logs, library) {
            let named = process.applications();
            let known = named.iter().rfind(|id| groups.contains_key(&Some(**id)));
            groups.entry(known.or(named.last()).copied()).or_default().push(process);
        }
        if groups.len() == 2
            && let Some(nameless) = groups.remove(&None)
            && let Some(only) = groups.values_mut().next()
        {
            only.extend(nameless);
        }
        // Beside several, the lines of the client that printed them are no further application.
        let is_idle = |text: &Process| text.sightings.iter().all(|sighting| sighting.reading.rank() == 0);
        if groups.len() > 1 && groups.get(&None).is_some_and(|nameless| nameless.iter().all(is_idle)) {
            groups.remove(&None);
        }
        groups.into_iter().map(|(id, processes)| Self::new(id, processes, &digests.inventories)).collect()
    }

    fn new(
        id: Option<ApplicationId>,
        mut processes: Vec<Process<'a>>,
        inventories: &BTreeMap<Source, Inventory>,
    ) -> Self {
        let has_containers = processes.iter().any(|process| process.container.is_some());
        for (text, id) in
            processes.iter_mut().filter(|own| own.container.is_none()).filter_map(|own| Some((own, id?)))
        {
            text.keep_to(id, has_containers);
        }

        // A launcher runs one engine inside another. The order of `Engine` puts the inner one first.
        let by_message = processes.iter().flat_map(Process::hits).filter_map(|hit| hit.pattern.engine);
        let by_name =
            processes.iter().flat_map(|process| &process.logs).filter_map(|log| engine::of_log(log));
        let engine = by_message.chain(by_name.map(|(engine, _)| engine)).min();
        let engine = engine.or_else(|| processes.iter().filter_map(engine::of_classes).min());

        let (mut aliases, mut hosts) = (BTreeMap::new(), BTreeMap::new());
        for process in &processes {
            for hit in process.hits().filter(|hit| hit.pattern.role == pattern::Role::Fact) {
                let own = process.container.filter(|_| process.role == Some(Role::Worker));
                let Some(container) = hit.value("container").and_then(|id| id.parse().ok()).or(own) else {
                    continue;
                };
                hosts.extend(hit.value("node").map(|host| (container, host)));
                for (kind, name) in ALIASES.into_iter().filter_map(|kind| Some((kind, hit.value(kind)?))) {
                    aliases.insert((container.attempt, kind, name), container);
                }
            }
        }
        hosts.extend(processes.iter().filter_map(|process| process.container.zip(process.host())));

        let texts = processes.iter().filter(|process| process.container.is_none());
        let sources = id.map(Ok).into_iter().chain(texts.map(|text| Err(text.owner())));
        let mut inventory = Inventory::default();
        sources.filter_map(|source| inventories.get(&source)).for_each(|part| inventory.add(part.clone()));

        let mut detailed = Vec::new();
        for (index, process) in processes.iter().enumerate() {
            let adds =
                |at: &usize| process.sightings[*at].hits.iter().any(|hit| !hit.pattern.details.is_empty());
            detailed.extend((0..process.sightings.len()).filter(adds).map(|at| (index, at)));
        }
        let launcher = processes.iter().rposition(|process| {
            let is_worker = process.container.is_some() && process.role == Some(Role::Worker);
            is_worker && process.hits().any(|hit| hit.pattern.status_ignores_job)
        });
        let is_master = |process: &Process| process.container.is_some() && process.role == Some(Role::Master);
        let masters = (0..processes.len()).filter(|&at| is_master(&processes[at])).collect();
        let speaks = |process: &&Process| process.container.is_none() || is_master(process);
        let status_ignores_job = launcher.is_some()
            || processes
                .iter()
                .filter(speaks)
                .flat_map(Process::hits)
                .any(|hit| hit.pattern.status_ignores_job);
        let facts = RefCell::default();
        let mut application = Self {
            id,
            engine,
            processes,
            masters,
            aliases,
            hosts,
            launcher,
            status_ignores_job,
            detailed,
            facts,
            inventory,
        };
        application.correct_clocks();
        application
    }

    fn correct_clocks(&mut self) {
        let lags = clocks::corrections(self);
        log::debug!("corrections to the workers' clocks, by host: {lags:?}");
        let is_worker = |process: &&mut Process| process.role == Some(Role::Worker) && !lags.is_empty();
        for worker in self.processes.iter_mut().filter(is_worker) {
            let lag = worker.container.and_then(|id| lags.get(&self.hosts.get(&id).cloned()));
            lag.into_iter().for_each(|&lag| worker.correct_clock(lag));
        }
    }

    pub fn host_of(&self, id: ContainerId) -> Option<&str> {
        self.hosts.get(&id).map(String::as_str)
    }

    /// The host of each worker whose host is known.
    pub fn worker_hosts(&self) -> impl Iterator<Item = &str> {
        let is_worker = |id: &ContainerId| {
            self.container(*id).map_or(!id.is_first(), |own| own.role == Some(Role::Worker))
        };
        self.hosts.iter().filter(move |(id, _)| is_worker(id)).map(|(_, host)| host.as_str())
    }

    pub fn containers(&self) -> impl DoubleEndedIterator<Item = &Process<'a>> {
        self.processes[..self.processes.partition_point(|process| process.container.is_some())].iter()
    }

    /// Each attempt's master, the latest first.
    pub fn masters(&self) -> impl Iterator<Item = &Process<'a>> {
        self.masters.iter().rev().map(|&at| &self.processes[at])
    }

    /// The workers of the attempt that `process` belongs to; of the last attempt for other text.
    pub fn workers_beside(&self, process: &Process) -> impl Iterator<Item = &Process<'a>> {
        let attempt = self.attempt_of(process.container);
        let beside = move |other: &&Process| {
            other.role == Some(Role::Worker) && other.container.map(|id| id.attempt) == attempt
        };
        self.containers().filter(beside)
    }

    /// The workers of the last attempt.
    pub fn last_workers(&self) -> impl Iterator<Item = &Process<'a>> {
        self.processes.last().into_iter().flat_map(|last| self.workers_beside(last))
    }

    /// Those that speak for the whole job: the last master, the texts, and a worker that is a launcher.
    pub fn witnesses(&self) -> impl Iterator<Item = &Process<'a>> {
        self.masters().take(1).chain(self.texts()).chain(self.launcher.map(|at| &self.processes[at]))
    }

    /// A client's output, a status, a paste.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &Process<'a>> {
        self.processes[self.processes.partition_point(|process| process.container.is_some())..].iter()
    }

    pub fn sightings(&self) -> impl Iterator<Item = &Sighting<'a>> {
        self.processes.iter().flat_map(|process| &process.sightings)
    }

    pub fn sightings_with_details(&self) -> impl Iterator<Item = (&Process<'a>, &Sighting<'a>)> {
        self.detailed
            .iter()
            .map(|&(process, at)| (&self.processes[process], &self.processes[process].sightings[at]))
    }

    pub fn container(&self, id: ContainerId) -> Option<&Process<'a>> {
        let key = |id: Option<ContainerId>| (id.is_none(), id);
        let at = self.processes.binary_search_by_key(&key(Some(id)), |process| key(process.container));
        at.ok().map(|at| &self.processes[at])
    }

    pub fn process_of(&self, sighting: &Sighting) -> Option<&Process<'a>> {
        self.process_with(sighting.log)
    }

    pub fn process_with(&self, log: &LogDigest) -> Option<&Process<'a>> {
        match log.section.name.container {
            Some(id) => self.container(id),
            None => self.texts().find(|text| text.owner() == log.section.owner()),
        }
    }

    pub fn has_client(&self) -> bool {
        self.texts().any(|text| text.role == Some(Role::Client))
    }

    /// The container that an event speaks of.
    pub fn named_by(&self, sighting: &Sighting) -> Option<ContainerId> {
        let by_alias = |kind| {
            let key = (self.attempt_of(sighting.container())?, kind, sighting.value(kind)?);
            self.aliases.get(&key).copied()
        };
        sighting
            .value("container")
            .and_then(|id| id.parse().ok())
            .or_else(|| ALIASES.into_iter().find_map(by_alias))
    }

    fn attempt_of(&self, container: Option<ContainerId>) -> Option<u32> {
        container.or_else(|| self.containers().next_back()?.container).map(|id| id.attempt)
    }

    /// A fact about the whole application. The master knows best.
    pub fn fact(&self, name: &str) -> Option<String> {
        let find = || {
            self.masters().chain(self.texts()).chain(self.containers()).find_map(|process| process.fact(name))
        };
        self.facts.borrow_mut().entry((None, name.into())).or_insert_with(find).clone()
    }

    /// A fact on which all processes in this role agree that give it. Map and reduce tasks often don't.
    pub fn fact_of(&self, role: Role, name: &str) -> Option<String> {
        let find = || {
            let peers = self.processes.iter().filter(|peer| peer.role == Some(role));
            let mut values = peers.filter_map(|peer| peer.fact(name));
            values.next().filter(|first| values.all(|other| other == *first))
        };
        self.facts.borrow_mut().entry((Some(role), name.into())).or_insert_with(find).clone()
    }

    /// The engine's version, as it logs it or else as the names of its jars in stack traces show it.
    pub fn version(&self) -> Option<String> {
        let by_jars = || self.sightings().find_map(|own| engine::version_in_frames(own.event, self.engine?));
        self.fact("version").or_else(|| {
            self.facts.borrow_mut().entry((None, "version by jars".into())).or_insert_with(by_jars).clone()
        })
    }

    /// What the engine's users call a process in this role.
    pub fn name_of(&self, role: Role) -> &'static str {
        role.name_in_mode(self.engine, self.fact("mode").as_deref())
    }

    /// Whether YARN and the master say SUCCEEDED whatever became of the job.
    pub fn status_ignores_job(&self) -> bool {
        self.status_ignores_job
    }

    /// The containers as a verdict lists them. Where a log has no header, the master may have named its host.
    pub fn describe_containers(&self) -> Vec<verdict::Container> {
        let describe = |process: &Process| {
            let mut own = process.describe();
            own.node = own.node.or_else(|| Some(self.host_of(process.container?)?.to_owned()));
            own
        };
        self.processes.iter().map(describe).collect()
    }

    pub fn describe(&self) -> verdict::Application {
        verdict::Application {
            id: self.id.map(|id| id.to_string()),
            name: self.fact("name").or_else(|| self.fact("job_name").filter(|_| !self.status_ignores_job())),
            user: self.fact("user"),
            engine: self.engine,
            engine_version: self.version(),
            mode: self.fact("mode"),
        }
    }
}
