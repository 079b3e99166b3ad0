//! Adds up the pieces, in the input's order, to a digest of each log.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::crowd::{Crowd, Worker};
use super::digest::{Elsewhere, EventGroup, LogDigest};
use super::inventory::{Inventory, Source};
use super::piece::PieceDigest;
use super::pool::Pool;
use super::relevance::{self, Named};
use super::streak::Streak;
use super::surroundings::Stretch;
use super::tally::{ROOMY, TIGHT, Tally};
use super::{Digests, copies};
use crate::Library;
use crate::format::{FileId, LogName, Section, Warning};
use crate::privacy::secrets::Known;

/// Once the input has so many, workers get tight bounds and join the crowd, so that each costs little.
const MANY_EVENTS: usize = 10_000;

/// With fewer logs and events than this, keeping equal lines once would save too little to pay.
const WORTH_SHARING: usize = 500;

/// Once the surroundings in workers' logs take this many bytes, further ones keep only their own lines.
/// The crowd has its own bounds.
const WORKERS_SURROUNDINGS: usize = 6 << 20;

/// All that a thread made of one piece.
pub(super) struct Findings {
    /// The section, if it starts here. Otherwise the piece continues the one before it.
    pub opens: Option<Section>,
    pub digest: PieceDigest,
    pub inventory: Option<(Source, Inventory)>,
    pub secrets: Known,
    pub error: Option<io::Error>,
}

pub(super) struct Merger<'a> {
    library: &'a Library,
    logs: Vec<LogDigest>,
    /// For each name, the place in `logs` of its latest copy.
    by_key: HashTable<usize>,
    hasher: RandomState,
    names: Pool<str>,
    lines: Pool<[u8]>,
    /// The log that is being read, and its latest section.
    open: Option<(usize, Section, Tally<'a>)>,
    /// How many events the other logs have brought.
    events: usize,
    /// The bytes that count against `WORKERS_SURROUNDINGS`.
    surroundings: usize,
    crowd: Crowd,
    /// The one whose logs are being read, if it is to join the crowd.
    worker: Option<Worker>,
    inventories: BTreeMap<Source, Inventory>,
    secrets: Known,
    /// The first failed read of each file.
    errors: BTreeMap<FileId, Warning>,
    /// By places in `logs`.
    named: BTreeMap<usize, Named>,
}

impl<'a> Merger<'a> {
    pub fn new(library: &'a Library) -> Self {
        let (logs, by_key, hasher, names, lines, crowd, inventories, errors, named) = Default::default();
        Self {
            library,
            logs,
            by_key,
            hasher,
            names,
            lines,
            open: None,
            events: 0,
            surroundings: 0,
            crowd,
            worker: None,
            inventories,
            secrets: Known::default(),
            errors,
            named,
        }
    }

    pub fn add(&mut self, Findings { opens, digest: piece, inventory, secrets, error }: Findings) {
        self.secrets.join(secrets);
        if let Some(section) = opens {
            self.close();
            self.open(section);
        }
        if let Some((source, inventory)) = inventory {
            self.inventories.entry(source).or_default().add(inventory);
        }
        let (index, section, tally) = self.open.as_mut().expect("the first piece opens a section");
        if let Some(error) = error {
            let warning = || Warning::unreadable(&section.origin.name, section.name.application(), &error);
            self.errors.entry(section.origin.id).or_insert_with(warning);
        }
        if !piece.named.is_empty() {
            self.named.entry(*index).or_default().add(piece.named);
        }
        let log = &mut self.logs[*index];
        for mut streak in piece.streaks {
            streak.shift(log.bytes, log.newlines);
            tally.add(streak);
        }
        if let Some(mut line) = piece.last_line {
            if let Some(line) = &mut line {
                line.excerpt.place.line += log.newlines;
                line.stretch.iter_mut().for_each(|stretch| stretch.line += log.newlines);
            }
            log.last_line = line.map(Box::new);
        }
        log.first_time = log.first_time.or(piece.first_time);
        log.last_time = piece.last_time.or(log.last_time);
        log.bytes += piece.bytes;
        log.newlines += piece.newlines;
    }

    fn open(&mut self, mut section: Section) {
        let LogName { node, log_type, .. } = &mut section.name;
        node.iter_mut().chain(log_type).for_each(|name| self.names.share(name));
        let (key, key_at) = (section.name_key(), |&index: &usize| self.logs[index].section.name_key());
        let hash_at = |index: &usize| self.hasher.hash_one(key_at(index));
        let entry = self.by_key.entry(self.hasher.hash_one(&key), |index| key_at(index) == key, hash_at);
        let latest = entry.or_insert(self.logs.len()).into_mut();
        if self.logs.get(*latest).is_some_and(|log| !section.follow(&log.section)) {
            *latest = self.logs.len();
        }
        let index = *latest;
        let is_crowded = section.name.is_workers() && self.events >= MANY_EVENTS;
        if let Some(worker) = self.worker.take_if(|worker| Some(worker.id) != section.name.container) {
            self.crowd.add(worker, &mut self.logs);
        }
        if index < self.logs.len() {
            // The rest of its container stays too, if it is still at hand.
            self.worker = None;
            self.crowd.spare(index);
        } else {
            let is_next =
                self.logs.last().is_none_or(|last| last.section.name.container != section.name.container);
            if let Some(id) = section.name.container.filter(|_| is_crowded && is_next) {
                self.worker = Some(Worker { id, logs: Vec::new() });
            }
            self.logs.push(LogDigest::new(section.clone()));
        }
        let earlier = std::mem::take(&mut self.logs[index].seen);
        self.events -= earlier.len();
        self.open =
            Some((index, section, Tally::new(self.library, earlier, if is_crowded { TIGHT } else { ROOMY })));
    }

    fn close(&mut self) {
        let Some((index, _, tally)) = self.open.take() else { return };
        let (log, (mut streaks, dropped)) = (&mut self.logs[index], tally.finish());
        if let Some(worker) = &mut self.worker {
            worker.logs.push((index, streaks.iter().map(|streak| streak.identity.kind).collect()));
        }
        if log.section.name.is_workers() {
            let mut is_too_much = |stretch: &Stretch| {
                self.surroundings += stretch.size();
                self.surroundings > WORKERS_SURROUNDINGS
            };
            let lasting =
                streaks.iter_mut().filter(|_| self.worker.is_none()).flat_map(Streak::stretches_mut);
            lasting.filter(|stretch| is_too_much(stretch)).for_each(Stretch::forget_neighbours);
            log.last_line.iter_mut().for_each(|line| drop(line.stretch.take_if(|own| is_too_much(own))));
        }
        self.events += streaks.len();
        log.dropped += dropped;
        let shares = index + self.events >= WORTH_SHARING;
        let seen = |mut streak: Streak| {
            streak.excerpts_mut().take_while(|_| shares).for_each(|excerpt| excerpt.share(&mut self.lines));
            let Streak { first, last, count, .. } = streak;
            EventGroup { first: *first, repeat: last, count, elsewhere: Elsewhere::default() }
        };
        log.seen = streaks.into_iter().map(seen).collect();
        log.last_line.iter_mut().filter(|_| shares).for_each(|line| line.excerpt.share(&mut self.lines));
    }

    /// `warnings` are those of the format stage. `met_others` says that other applications' logs were left out.
    pub fn finish(mut self, mut warnings: Vec<Warning>, met_others: bool) -> Digests {
        self.close();
        self.crowd.finish(&mut self.logs);
        // The thread that cuts chunks may have met the same error.
        self.errors.retain(|_, error| warnings.iter().all(|known| known.text != error.text));
        warnings.extend(self.errors.into_values());
        number_parts(&mut self.logs, met_others);
        relevance::settle(&mut self.logs, &self.named, met_others, &mut warnings);
        copies::remove(&mut self.logs);
        Digests {
            logs: self.logs,
            inventories: self.inventories,
            secrets: self.secrets,
            warnings,
            user: None,
        }
    }
}

/// Numbers the logs that their names don't tell apart: later copies, and texts that aren't alone in their files.
fn number_parts(logs: &mut [LogDigest], met_others: bool) {
    let texts = logs.iter().filter(|log| log.section.name.container.is_none());
    let mut counts: BTreeMap<_, _> = texts.map(|text| (text.section.origin.id, 0_usize)).collect();
    for log in logs.iter() {
        counts.entry(log.section.origin.id).and_modify(|count| *count += 1);
    }
    for LogDigest { section, part, .. } in logs {
        let has_company = section.name.container.is_none() && (met_others || counts[&section.origin.id] > 1);
        *part = Some(section.part()).filter(|&part| part > 1 || has_company);
    }
}
