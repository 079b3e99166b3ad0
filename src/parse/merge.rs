//! Adds up the results of the pieces, in input order, to one digest for each log.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::io;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::activity::Activity;
use super::digest::{CountedOnly, EventGroup, LogDigest};
use super::event_counter::EventCounter;
use super::event_run::EventRun;
use super::family_limits::{NORMAL_LIMITS, TIGHT_LIMITS};
use super::interner::Interner;
use super::inventory::{Inventory, InventoryOwner};
use super::piece::PieceDigest;
use super::raw_passage::RawPassage;
use super::relevance::{self, Mentions};
use super::worker_sampler::{WorkerLogs, WorkerSampler};
use super::{Digests, copies};
use crate::Library;
use crate::format::{FileId, LogName, Section, Warning};
use crate::privacy::secrets::KnownSecrets;

/// Once the input has this many events, further workers get tight limits and go through the
/// [`WorkerSampler`], so that each of them takes little memory.
const MANY_EVENTS: usize = 10_000;

/// With fewer logs and events than this, interning their lines would cost more time than the memory is worth.
const WORTH_INTERNING: usize = 500;

/// Once the passages in workers' logs take this many bytes, further ones are kept without their neighbouring
/// lines. Sampled workers are not counted here, since the sampler limits them.
const MAX_WORKER_PASSAGE_BYTES: usize = 6 << 20;

/// Everything that a thread found in one piece.
pub(super) struct PieceResult {
    /// The section, if it starts here. Otherwise the piece continues the one before it.
    pub new_section: Option<Section>,
    pub digest: PieceDigest,
    pub inventory: Option<(InventoryOwner, Inventory)>,
    pub secrets: KnownSecrets,
    pub error: Option<io::Error>,
}

pub(super) struct Merger<'a> {
    library: &'a Library,
    logs: Vec<LogDigest>,
    /// For each log name, the index in `logs` of its latest copy.
    by_key: HashTable<usize>,
    hasher: RandomState,
    names: Interner<str>,
    lines: Interner<[u8]>,
    /// The log that is being read: its index in `logs`, its latest section and its events so far.
    open: Option<(usize, Section, EventCounter<'a>)>,
    /// How many distinct events the other logs had.
    events: usize,
    /// The bytes that count against [`MAX_WORKER_PASSAGE_BYTES`].
    passage_bytes: usize,
    sampler: WorkerSampler,
    /// The worker whose logs are being read, if it is going to be sampled.
    worker: Option<WorkerLogs>,
    inventories: BTreeMap<InventoryOwner, Inventory>,
    secrets: KnownSecrets,
    /// The first failed read of each file.
    errors: BTreeMap<FileId, Warning>,
    /// The applications that each log mentions, by the log's index in `logs`.
    mentions: BTreeMap<usize, Mentions>,
}

impl<'a> Merger<'a> {
    pub fn new(library: &'a Library) -> Self {
        let (logs, by_key, hasher, names, lines, sampler, inventories, errors, mentions) = Default::default();
        Self {
            library,
            logs,
            by_key,
            hasher,
            names,
            lines,
            open: None,
            events: 0,
            passage_bytes: 0,
            sampler,
            worker: None,
            inventories,
            secrets: KnownSecrets::default(),
            errors,
            mentions,
        }
    }

    pub fn add(&mut self, result: PieceResult) {
        let PieceResult { new_section, digest: piece, inventory, secrets, error } = result;
        self.secrets.join(secrets);
        if let Some(section) = new_section {
            self.close();
            self.open(section);
        }
        if let Some((owner, inventory)) = inventory {
            self.inventories.entry(owner).or_default().add(inventory);
        }
        let (index, section, counter) = self.open.as_mut().expect("the first piece opens a section");
        if let Some(error) = error {
            self.errors
                .entry(section.origin.id)
                .or_insert_with(|| Warning::unreadable_section(section, &error));
        }
        if !piece.mentions.is_empty() {
            self.mentions.entry(*index).or_default().add(piece.mentions);
        }
        let log = &mut self.logs[*index];
        for mut run in piece.runs {
            run.shift(log.bytes, log.newlines);
            counter.add(run);
        }
        if let Some(mut line) = piece.last_line {
            if let Some(line) = &mut line {
                line.excerpt.position.line += log.newlines;
                line.passage.iter_mut().for_each(|passage| passage.line += log.newlines);
            }
            log.last_line = line.map(Box::new);
        }
        if let Some(activity) = piece.activity {
            log.activity.get_or_insert_default().add(*activity, log.bytes, log.newlines);
        }
        log.first_time = log.first_time.or(piece.first_time);
        log.last_time = piece.last_time.or(log.last_time);
        log.bytes += piece.bytes;
        log.newlines += piece.newlines;
    }

    /// Starts a section, which either continues an earlier log of the same name or begins a new one.
    fn open(&mut self, mut section: Section) {
        let LogName { node, log_type, .. } = &mut section.name;
        node.iter_mut().chain(log_type).for_each(|name| self.names.intern(name));
        let (key, key_at) = (section.name_key(), |&index: &usize| self.logs[index].section.name_key());
        let hash_at = |index: &usize| self.hasher.hash_one(key_at(index));
        let entry = self.by_key.entry(self.hasher.hash_one(&key), |index| key_at(index) == key, hash_at);
        let latest = entry.or_insert(self.logs.len()).into_mut();
        if self.logs.get(*latest).is_some_and(|log| !section.follow(&log.section)) {
            *latest = self.logs.len();
        }
        let index = *latest;
        let is_sampled = section.name.is_worker_log() && self.events >= MANY_EVENTS;
        if let Some(worker) = self.worker.take_if(|worker| Some(worker.id) != section.name.container) {
            self.sampler.add(worker, &mut self.logs);
        }
        if index < self.logs.len() {
            // A continued log is exempt from sampling. So are its container's other logs, if they haven't
            // been handed to the sampler yet.
            self.worker = None;
            self.sampler.exempt(index);
        } else {
            let starts_container =
                self.logs.last().is_none_or(|last| last.section.name.container != section.name.container);
            if let Some(id) = section.name.container.filter(|_| is_sampled && starts_container) {
                self.worker = Some(WorkerLogs { id, logs: Vec::new() });
            }
            self.logs.push(LogDigest::new(section.clone()));
        }
        let earlier = std::mem::take(&mut self.logs[index].groups);
        self.events -= earlier.len();
        let limits = if is_sampled { TIGHT_LIMITS } else { NORMAL_LIMITS };
        self.open = Some((index, section, EventCounter::new(self.library, earlier, limits)));
    }

    /// Ends the open section, and stores its events in its log's digest.
    fn close(&mut self) {
        let Some((index, _, counter)) = self.open.take() else { return };
        let (log, (mut runs, dropped)) = (&mut self.logs[index], counter.finish());
        if let Some(worker) = &mut self.worker {
            worker.logs.push((index, runs.iter().map(|run| run.identity.kind).collect()));
        }
        log.activity
            .iter_mut()
            .for_each(|activity| activity.end_log(log.bytes, log.section.name.is_worker_log()));
        if log.section.name.is_worker_log() {
            let mut exceeds_budget = |passage: &RawPassage| {
                self.passage_bytes += passage.size();
                self.passage_bytes > MAX_WORKER_PASSAGE_BYTES
            };
            let unsampled =
                runs.iter_mut().filter(|_| self.worker.is_none()).flat_map(EventRun::passages_mut);
            unsampled.filter(|passage| exceeds_budget(passage)).for_each(RawPassage::drop_neighbours);
            log.last_line
                .iter_mut()
                .for_each(|line| drop(line.passage.take_if(|passage| exceeds_budget(passage))));
        }
        self.events += runs.len();
        log.dropped += dropped;
        let should_intern = index + self.events >= WORTH_INTERNING;
        let into_group = |mut run: EventRun| {
            run.excerpts_mut()
                .take_while(|_| should_intern)
                .for_each(|excerpt| excerpt.intern(&mut self.lines));
            let EventRun { first, last, count, .. } = run;
            EventGroup { first: *first, repeat: last, count, counted_only: CountedOnly::default() }
        };
        log.groups = runs.into_iter().map(into_group).collect();
        log.last_line
            .iter_mut()
            .filter(|_| should_intern)
            .for_each(|line| line.excerpt.intern(&mut self.lines));
    }

    /// `warnings` are those of the format stage. `skipped_other_applications` says that the input also had
    /// logs of other applications than the one that was asked for.
    pub fn finish(mut self, mut warnings: Vec<Warning>, skipped_other_applications: bool) -> Digests {
        self.close();
        self.sampler.finish(&mut self.logs);
        Warning::add_new(&mut warnings, self.errors.into_values());
        number_parts(&mut self.logs, skipped_other_applications);
        relevance::assign_applications(
            &mut self.logs,
            &self.mentions,
            skipped_other_applications,
            &mut warnings,
        );
        copies::remove(&mut self.logs);
        drop_workers_tasks(&mut self.logs);
        Digests {
            logs: self.logs,
            inventories: self.inventories,
            secrets: self.secrets,
            warnings,
            user: None,
        }
    }
}

/// Drops what workers logged about their own tasks, in the applications whose masters list the tasks too.
fn drop_workers_tasks(logs: &mut [LogDigest]) {
    let lists_tasks = |log: &&LogDigest| {
        let tasks = log.activity.as_ref().and_then(|activity| activity.tasks.as_ref());
        !log.section.name.is_worker_log() && tasks.is_some_and(|tasks| tasks.has_finished_tasks())
    };
    let listed: BTreeSet<_> =
        logs.iter().filter(lists_tasks).filter_map(|log| log.section.name.application()).collect();
    let repeats_master = |log: &&mut LogDigest| {
        log.section.name.is_worker_log()
            && log.section.name.application().is_some_and(|id| listed.contains(&id))
    };
    for log in logs.iter_mut().filter(repeats_master) {
        log.activity.iter_mut().for_each(|activity| activity.tasks = None);
        log.activity.take_if(|activity| **activity == Activity::default());
    }
}

/// Numbers the logs that can't be told apart by name: later copies of a log, and texts outside any container
/// that share their file with other logs.
fn number_parts(logs: &mut [LogDigest], skipped_other_applications: bool) {
    let texts = logs.iter().filter(|log| log.section.name.container.is_none());
    let mut counts: BTreeMap<_, _> = texts.map(|text| (text.section.origin.id, 0_usize)).collect();
    for log in logs.iter() {
        counts.entry(log.section.origin.id).and_modify(|count| *count += 1);
    }
    for LogDigest { section, part, .. } in logs {
        let shares_file = section.name.container.is_none()
            && (skipped_other_applications || counts[&section.origin.id] > 1);
        *part = Some(section.part()).filter(|&part| part > 1 || shares_file);
    }
}
