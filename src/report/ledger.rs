//! A small record of each application: the latest verdict's, where there are several.

use std::collections::{HashMap, HashSet};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::entry::{Entry, Finding};
use super::names::{Name, Names};
use super::notes::{Note, Notes, Quote, Slot, hash};
use super::{Options, job_name};
use crate::ids::without_port;
use crate::verdict::{Category, Outcome, Owner};
use crate::{Result, mask_secrets};

/// A file that is this much younger than every time in the logs has the time of a copy.
const COPIED_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ending {
    Failure,
    Succeeded,
    Killed,
    Running,
    Unknown,
    Unreadable,
}

pub(super) struct Record {
    pub id: Option<Box<str>>,
    pub user: Option<Name>,
    pub job: Option<Name>,
    pub time: Option<DateTime>,
    is_dated_by_file: bool,
    pub ending: Ending,
    pub outcome: Outcome,
    pub partial: bool,
    pub cause: Option<Fault>,
    /// The first, of a failure with no root cause.
    pub symptom: Option<Fault>,
    pub problems: Box<[Fault]>,
    /// Where its containers ran.
    pub hosts: Box<[Name]>,
    pub blames: Box<[Blame]>,
    note: Option<Slot>,
}

/// A host that a finding names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Blame {
    pub host: Name,
    pub pattern: Name,
    pub fingerprint: Name,
}

/// An application in a row, with the finding that puts it there.
pub(super) type Member<'h> = (&'h Record, &'h Fault);

#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub fingerprint: Name,
    pub pattern: Name,
    pub category: Category,
    pub owner: Option<Owner>,
    pub retryable: Option<bool>,
    pub has_pattern: bool,
    /// These tell equal texts without keeping them in memory.
    pub title_hash: u64,
    pub fix_hash: u64,
    /// Its place in the record's note.
    pub quote: u32,
}

#[derive(Default)]
pub(super) struct Ledger {
    history: History,
    /// By an application's id, or else its locations.
    places: HashMap<Box<str>, usize>,
}

/// The records, from the earliest to the latest. Those with no time come first.
#[derive(Default)]
pub(super) struct History {
    pub records: Vec<Record>,
    pub names: Names,
    notes: Notes,
    pub superseded: usize,
    pub filtered_out: usize,
}

impl Ledger {
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let locations = || Some(entry.scan.as_ref()?.locations.join("\n")).filter(|all| !all.is_empty());
        let key = entry.application.id.clone().or_else(locations);
        let record = self.history.record(entry)?;
        let records = &mut self.history.records;
        let place = key.map_or(records.len(), |key| *self.places.entry(key.into()).or_insert(records.len()));
        match records.get_mut(place) {
            Some(earlier) => {
                *earlier = record;
                self.history.superseded += 1;
            }
            None => records.push(record),
        }
        Ok(())
    }

    pub fn close(self, options: &Options) -> History {
        let mut history = self.history;
        let records = &mut history.records;
        let logged =
            records.iter().filter(|record| !record.is_dated_by_file).filter_map(|record| record.time).max();
        for record in records.iter_mut() {
            record.time =
                record.time.filter(|time| logged.is_none_or(|last| time.duration_since(last) < COPIED_AFTER));
        }
        let all = records.len();
        records.retain(|record| {
            let day = record.time.map(DateTime::date);
            options.since.is_none_or(|since| day.is_some_and(|day| day >= since))
                && options.until.is_none_or(|until| day.is_some_and(|day| day <= until))
        });
        history.filtered_out = all - records.len();
        // Verdicts can lack both a time and an id, and even then the order of the lines must not show.
        let rest = |record: &Record| (record.ending, record.note.map(|slot| slot.hash));
        records.sort_unstable_by(|a, b| (a.time, &a.id, rest(a)).cmp(&(b.time, &b.id, rest(b))));
        history.use_full_host_names();
        history
    }
}

impl History {
    fn record(&mut self, entry: Entry) -> Result<Record> {
        let (time, is_dated_by_file, ending) = (entry.time(), entry.is_dated_by_file(), ending(&entry));
        let names = &mut self.names;
        let nodes = entry.containers.iter().filter_map(|container| container.node.as_deref());
        let hosts = distinct(nodes.map(|node| host(names, without_port(node))));
        let findings = entry.root_cause.iter().chain(&entry.other_problems);
        let blames = findings.flat_map(|finding| finding.hosts.iter().map(move |own| (own, finding)));
        let blames = distinct(blames.map(|(own, finding)| Blame {
            host: host(names, own),
            pattern: names.of(&finding.pattern),
            fingerprint: names.of(&finding.fingerprint),
        }));

        let scan = entry.scan.unwrap_or_default();
        let mut note = Note { locations: scan.locations, error: scan.error, quotes: Vec::new() };
        let mut fault = |mut finding: Finding, lines: usize| {
            let quote = Quote::take(&mut finding, lines);
            let fault = Fault {
                fingerprint: names.of(&finding.fingerprint),
                pattern: names.of(&finding.pattern),
                category: finding.category,
                owner: finding.owner,
                retryable: finding.retryable,
                has_pattern: !finding.pattern.starts_with("unknown."),
                title_hash: hash(&quote.title),
                fix_hash: hash(&quote.fix),
                quote: note.quotes.len() as u32,
            };
            note.quotes.push(quote);
            fault
        };
        // A draft needs the frame, which comes last.
        let cause = entry.root_cause.map(|finding| fault(finding, usize::MAX));
        let symptom =
            entry.consequences.into_iter().next().filter(|_| ending == Ending::Failure && cause.is_none());
        let symptom = symptom.map(|finding| fault(finding, 1));
        let problems = entry.other_problems.into_iter().map(|finding| fault(finding, 1)).collect();
        let is_needed = !note.quotes.is_empty() || note.error.is_some();
        Ok(Record {
            id: entry.application.id.map(Into::into),
            user: entry.application.user.map(|user| names.of(&user)),
            job: entry.application.name.map(|name| names.of(&job_name::of(&mask_secrets(&name)))),
            time,
            is_dated_by_file,
            ending,
            outcome: entry.outcome,
            partial: entry.partial,
            cause,
            symptom,
            problems,
            hosts,
            blames,
            note: is_needed.then(|| self.notes.put(&note)).transpose()?,
        })
    }

    /// Replaces `worker3` with `worker3.example.com`, unless another domain has a `worker3` too.
    fn use_full_host_names(&mut self) {
        let names = &self.names;
        let hosts = self.records.iter().flat_map(|record| {
            record.hosts.iter().copied().chain(record.blames.iter().map(|blame| blame.host))
        });
        let mut by_label: HashMap<&str, Vec<Name>> = HashMap::new();
        for host in hosts.collect::<HashSet<_>>() {
            by_label.entry(names[host].split('.').next().unwrap_or_default()).or_default().push(host);
        }
        let pair = |(label, hosts): (&str, Vec<Name>)| match hosts[..] {
            [short, full] | [full, short] if &names[short] == label => Some((short, full)),
            _ => None,
        };
        let full_names: HashMap<_, _> = by_label.into_iter().filter_map(pair).collect();
        let full = |host: Name| full_names.get(&host).copied().unwrap_or(host);
        for record in self.records.iter_mut().filter(|_| !full_names.is_empty()) {
            record.hosts = distinct(record.hosts.iter().map(|&host| full(host)));
            record.blames =
                distinct(record.blames.iter().map(|&blame| Blame { host: full(blame.host), ..blame }));
        }
    }

    pub fn note(&self, record: &Record) -> Result<Note> {
        self.unmasked_note(record).map(Note::masked)
    }

    pub fn quote(&self, (record, fault): Member) -> Result<Quote> {
        Ok(self.note(record)?.quotes.swap_remove(fault.quote as usize))
    }

    /// Only to compare with, and never to show. It is much cheaper than a masked one.
    pub fn unmasked_title(&self, (record, fault): Member) -> Result<String> {
        Ok(self.unmasked_note(record)?.quotes.swap_remove(fault.quote as usize).title)
    }

    fn unmasked_note(&self, record: &Record) -> Result<Note> {
        record.note.map_or_else(|| Ok(Note::default()), |slot| self.notes.get(slot))
    }

    pub fn readable(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.records.iter().filter(|record| record.ending != Ending::Unreadable)
    }

    /// The readable records that have a time.
    pub fn dated(&self) -> impl DoubleEndedIterator<Item = (DateTime, &Record)> + Clone {
        self.readable().filter_map(|record| Some((record.time?, record)))
    }

    /// Whether failures can be set against runs. After `scan --failed` they can't.
    pub fn has_successes(&self) -> bool {
        self.records.iter().any(|record| record.ending == Ending::Succeeded)
    }
}

impl Record {
    pub fn is_failure(&self) -> bool {
        self.ending == Ending::Failure
    }

    pub fn owner(&self) -> Option<Owner> {
        self.cause?.owner
    }
}

fn ending(entry: &Entry) -> Ending {
    match entry.outcome {
        _ if entry.root_cause.is_some() => Ending::Failure,
        _ if entry.scan.as_ref().is_some_and(|scan| scan.error.is_some()) => Ending::Unreadable,
        Outcome::Failed | Outcome::Stuck => Ending::Failure,
        Outcome::Succeeded => Ending::Succeeded,
        Outcome::Killed => Ending::Killed,
        Outcome::Running => Ending::Running,
        Outcome::Unknown => Ending::Unknown,
    }
}

fn host(names: &mut Names, name: &str) -> Name {
    names.of(&name.trim_end_matches('.').to_ascii_lowercase())
}

pub(super) fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Box<[T]> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.drain(..).collect()
}
