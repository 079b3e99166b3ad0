//! The records of all the applications that a report covers. Every table is computed from them.

use std::collections::{HashMap, HashSet};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Options;
use super::interner::{Interner, Symbol};
use super::record::{Blame, Occurrence, Record, Status, distinct};
use super::slim_line::SlimLine;
use super::text_store::TextStore;
use super::texts::{FindingTexts, RecordTexts};
use super::translator::Translator;
use crate::Result;
use crate::message::Text;
use crate::stored::Latest;
use crate::stored::job_name;

/// A file that was modified this long after the last timestamp in any log is taken for a copy. Its
/// modification time says when it was copied, not when its application ended.
const COPIED_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(super) struct Dataset<'p> {
    /// One record for each application, from the earliest to the latest. Those with no time come first.
    pub records: Vec<Record>,
    pub names: Interner,
    texts: TextStore,
    /// How many lines don't count, because another line for the same application does.
    pub superseded: usize,
    /// How many applications the options leave out.
    pub filtered_out: usize,
    pub translator: Translator<'p>,
}

/// Collects the records while the lines are being read.
pub(super) struct DatasetBuilder<'p> {
    records: Latest<Record>,
    names: Interner,
    texts: TextStore,
    translator: Translator<'p>,
    line_count: usize,
}

impl<'p> DatasetBuilder<'p> {
    pub fn new(translator: Translator<'p>) -> Self {
        let (records, names, texts) = Default::default();
        Self { records, names, texts, translator, line_count: 0 }
    }

    pub fn add(&mut self, line: SlimLine) -> Result<()> {
        self.records.add(line.key(), Record::new(line, &mut self.names, &mut self.texts, &self.translator)?);
        self.line_count += 1;
        Ok(())
    }

    /// Keeps the records that `options` asks for, and sorts them by time.
    pub fn finish(self, options: &Options) -> Dataset<'p> {
        let records = self.records.into_items();
        let mut dataset = Dataset {
            superseded: self.line_count - records.len(),
            filtered_out: 0,
            records,
            names: self.names,
            texts: self.texts,
            translator: self.translator,
        };
        dataset.forget_times_of_copies();
        dataset.keep_chosen(options);
        // Verdicts can lack both a time and an id. Even then, the report must not depend on the order
        // of the lines.
        let tie_breaker = |record: &Record| (record.status, record.texts.map(|texts| texts.hash));
        dataset
            .records
            .sort_unstable_by(|a, b| (a.time, &a.id, tie_breaker(a)).cmp(&(b.time, &b.id, tie_breaker(b))));
        dataset.use_full_host_names();
        dataset
    }
}

impl Dataset<'_> {
    fn forget_times_of_copies(&mut self) {
        let dated_by_logs = self.records.iter().filter(|record| !record.is_dated_by_file);
        let Some(last_logged) = dated_by_logs.filter_map(|record| record.time).max() else { return };
        for record in &mut self.records {
            record.time.take_if(|time| time.duration_since(last_logged) >= COPIED_AFTER);
        }
    }

    fn keep_chosen(&mut self, Options { criteria, jobs, .. }: &Options) {
        let (before, names) = (self.records.len(), &self.names);
        let jobs: Vec<_> = jobs.iter().map(|name| job_name::normalize(name)).collect();
        let is_any_time = criteria.since.is_none() && criteria.until.is_none();
        let is_wanted = |job: Symbol| jobs.iter().any(|wanted| *wanted == names[job]);
        self.records.retain(|record| {
            record.time.map_or(is_any_time, |time| criteria.admits_time(time))
                && criteria.admits_user(record.user.map(|user| &names[user]))
                && (jobs.is_empty() || record.job.is_some_and(is_wanted))
        });
        self.filtered_out = before - self.records.len();
    }

    /// Replaces `worker3` with `worker3.example.com`, unless another domain has a `worker3` too.
    fn use_full_host_names(&mut self) {
        let names = &self.names;
        let hosts = self.records.iter().flat_map(|record| {
            record.hosts.iter().copied().chain(record.blames.iter().map(|blame| blame.host))
        });
        let mut by_first_label: HashMap<&str, Vec<Symbol>> = HashMap::new();
        for host in hosts.collect::<HashSet<_>>() {
            by_first_label.entry(names[host].split('.').next().unwrap_or_default()).or_default().push(host);
        }
        let short_and_full = |(label, hosts): (&str, Vec<Symbol>)| match hosts[..] {
            [short, full] | [full, short] if &names[short] == label => Some((short, full)),
            _ => None,
        };
        let full_names: HashMap<_, _> = by_first_label.into_iter().filter_map(short_and_full).collect();
        if full_names.is_empty() {
            return;
        }
        let full = |host: Symbol| full_names.get(&host).copied().unwrap_or(host);
        for record in &mut self.records {
            record.hosts = distinct(record.hosts.iter().map(|&host| full(host)));
            record.blames =
                distinct(record.blames.iter().map(|&blame| Blame { host: full(blame.host), ..blame }));
        }
    }

    /// Loads an application's texts, masks their secrets and translates them. Only the texts that are shown
    /// are loaded, so the others cost no time.
    pub fn record_texts(&self, record: &Record) -> Result<RecordTexts> {
        let mut texts = self.unmasked_texts(record)?;
        // Masking comes first, because what marks a secret may be a word that a translation lacks.
        texts.mask_secrets();
        let stored_as = texts.stored_as;
        texts.sentences().for_each(|text| self.translator.translate(text, stored_as));
        Ok(texts)
    }

    /// The same as [`record_texts`](Self::record_texts), for one finding.
    pub fn finding_texts(&self, Occurrence { record, finding }: Occurrence) -> Result<FindingTexts> {
        Ok(self.record_texts(record)?.findings.swap_remove(finding.texts_index as usize))
    }

    /// Loads a finding's title without masking it, which is much cheaper. The result may be compared
    /// with other titles, but must never be shown.
    pub fn unmasked_title(&self, Occurrence { record, finding }: Occurrence) -> Result<Text> {
        let mut texts = self.unmasked_texts(record)?;
        let mut title = texts.findings.swap_remove(finding.texts_index as usize).title;
        self.translator.translate(&mut title, texts.stored_as);
        Ok(title)
    }

    fn unmasked_texts(&self, record: &Record) -> Result<RecordTexts> {
        let Some(handle) = record.texts else { return Ok(RecordTexts::default()) };
        let mut texts = self.texts.get(handle)?;
        texts.assemble();
        Ok(texts)
    }

    /// The records of the applications whose logs the scan could read.
    pub fn readable(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.records.iter().filter(|record| record.status != Status::Unreadable)
    }

    /// The readable records that have a time.
    pub fn dated(&self) -> impl DoubleEndedIterator<Item = (DateTime, &Record)> + Clone {
        self.readable().filter_map(|record| Some((record.time?, record)))
    }

    /// Whether any application succeeded. After `scan --failed` none did, and failure rates mean nothing.
    pub fn has_successes(&self) -> bool {
        self.records.iter().any(|record| record.status == Status::Succeeded)
    }
}
