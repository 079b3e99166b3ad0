//! The small record that a report keeps in memory for each application.
//!
//! A record holds only what is counted. Names are interned, and longer texts wait in the
//! [`TextStore`](super::text_store::TextStore), so that memory grows slowly with the size of a scan.

use jiff::civil::DateTime;

use super::interner::{Interner, Symbol};
use super::message_table::MessageTable;
use super::slim_line::{SlimFinding, SlimLine};
use super::text_store::{TextStore, TextsHandle, stable_hash};
use super::texts::{FindingTexts, RecordTexts};
use super::translator::{StoredAs, Translator};
use crate::ids::without_port;
use crate::message::{Language, Text};
use crate::stored::job_name;
use crate::verdict::{Category, Outcome, Owner};
use crate::{Result, mask_secrets};

/// Which of the report's totals an application counts in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    /// It failed, is stuck, or has a root cause whatever its outcome.
    Failure,
    Succeeded,
    Killed,
    Running,
    Unknown,
    /// The scan could not read its logs.
    Unreadable,
}

pub(super) struct Record {
    pub id: Option<Box<str>>,
    pub user: Option<Symbol>,
    /// The application's name without its dates and run ids.
    pub job: Option<Symbol>,
    /// When the application ended.
    pub time: Option<DateTime>,
    /// Whether `time` is the modification time of a file, because the logs have no timestamps.
    pub is_dated_by_file: bool,
    pub status: Status,
    pub outcome: Outcome,
    pub partial: bool,
    pub cause: Option<FindingRecord>,
    /// The first symptom. It is kept only for a failure that has no root cause.
    pub symptom: Option<FindingRecord>,
    pub problems: Box<[FindingRecord]>,
    /// The hosts on which the application's containers ran.
    pub hosts: Box<[Symbol]>,
    pub blames: Box<[Blame]>,
    /// `None` if the application has neither a finding nor an error, so that no text of it is ever shown.
    pub texts: Option<TextsHandle>,
}

/// A host that a finding names as a suspect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Blame {
    pub host: Symbol,
    pub pattern: Symbol,
    pub fingerprint: Symbol,
}

/// What is counted of one finding.
#[derive(Clone, Copy)]
pub(super) struct FindingRecord {
    pub fingerprint: Symbol,
    pub pattern: Symbol,
    pub category: Category,
    pub owner: Option<Owner>,
    pub retryable: Option<bool>,
    /// Whether a pattern matched. If none did, the category and the owner are guesses.
    pub has_pattern: bool,
    /// The two hashes show which findings have equal texts, without the texts being in memory.
    pub title_hash: u64,
    pub fix_hash: u64,
    /// The finding's index in [`RecordTexts::findings`].
    pub texts_index: u32,
}

/// One finding in one application.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'d> {
    pub record: &'d Record,
    pub finding: &'d FindingRecord,
}

impl Record {
    /// Reduces a line to its record. Its names go to `names`, and its texts to `store`.
    pub fn new(
        line: SlimLine,
        names: &mut Interner,
        store: &mut TextStore,
        translator: &Translator,
    ) -> Result<Self> {
        let (time, is_dated_by_file, status) = (line.time(), line.is_dated_by_file(), status(&line));
        let nodes = line.containers.iter().filter_map(|container| container.node.as_deref());
        let hosts = distinct(nodes.map(|node| intern_host(names, without_port(node))));
        let findings = line.root_cause.iter().chain(&line.other_problems);
        let suspects = findings.flat_map(|finding| finding.hosts.iter().map(move |host| (host, finding)));
        let blames = distinct(suspects.map(|(host, finding)| Blame {
            host: intern_host(names, host),
            pattern: names.intern(&finding.pattern),
            fingerprint: names.intern(&finding.fingerprint),
        }));

        let scan = line.scan.unwrap_or_default();
        let stored_as = StoredAs { language: line.language, has_messages: !line.messages.is_empty() };
        let mut texts =
            RecordTexts { locations: scan.locations, error: scan.error, stored_as, ..RecordTexts::default() };
        let hash = |text: &Text| hash_in_default_language(text, line.language, &line.messages, translator);
        let mut reduce = |mut finding: SlimFinding, evidence_lines: usize| {
            let finding_texts = FindingTexts::take(&mut finding, evidence_lines);
            let record = FindingRecord {
                fingerprint: names.intern(&finding.fingerprint),
                pattern: names.intern(&finding.pattern),
                category: finding.category,
                owner: finding.owner,
                retryable: finding.retryable,
                has_pattern: !finding.pattern.starts_with("unknown."),
                title_hash: hash(&finding_texts.title),
                fix_hash: stable_hash(
                    [&finding_texts.fix, &finding_texts.risk].map(|text| text.as_ref().map(hash)),
                ),
                texts_index: texts.findings.len() as u32,
            };
            texts.findings.push(finding_texts);
            record
        };
        // A root cause keeps all its evidence, because a draft pattern needs the stack frame at its end.
        let cause = line.root_cause.map(|finding| reduce(finding, usize::MAX));
        let symptom =
            line.consequences.into_iter().next().filter(|_| status == Status::Failure && cause.is_none());
        let symptom = symptom.map(|finding| reduce(finding, 1));
        let problems = line.other_problems.into_iter().map(|finding| reduce(finding, 1)).collect();
        texts.messages = line.messages.only_for(texts.sentences().map(|sentence| &*sentence));
        let may_be_shown = !texts.findings.is_empty() || texts.error.is_some();
        Ok(Self {
            id: line.application.id.map(Into::into),
            user: line.application.user.map(|user| names.intern(&user)),
            job: line.application.name.map(|name| names.intern(&job_name::normalize(&mask_secrets(&name)))),
            time,
            is_dated_by_file,
            status,
            outcome: line.outcome,
            partial: line.partial,
            cause,
            symptom,
            problems,
            hosts,
            blames,
            texts: may_be_shown.then(|| store.put(&texts)).transpose()?,
        })
    }

    pub fn application_id(&self) -> Option<String> {
        self.id.as_deref().map(Into::into)
    }

    pub fn is_failure(&self) -> bool {
        self.status == Status::Failure
    }

    /// The owner of the root cause.
    pub fn owner(&self) -> Option<Owner> {
        self.cause?.owner
    }
}

/// Hashes the words that a text has in the default language. So it has the same hash in whichever language it
/// was stored, and also in an older line that has those words but no messages.
fn hash_in_default_language(
    text: &Text,
    language: Language,
    messages: &MessageTable,
    translator: &Translator,
) -> u64 {
    if language == Language::default() {
        return stable_hash(text.as_str());
    }
    let mut text = text.clone();
    messages.attach(&mut text);
    translator.reword(&mut text, Language::default());
    stable_hash(text.as_str())
}

fn status(line: &SlimLine) -> Status {
    match line.outcome {
        outcome if outcome.is_failure(line.root_cause.is_some()) => Status::Failure,
        _ if line.is_unreadable() => Status::Unreadable,
        Outcome::Succeeded => Status::Succeeded,
        Outcome::Killed => Status::Killed,
        Outcome::Running => Status::Running,
        _ => Status::Unknown,
    }
}

/// Host names are compared without regard to case or to a trailing dot.
fn intern_host(names: &mut Interner, host: &str) -> Symbol {
    names.intern(&host.trim_end_matches('.').to_ascii_lowercase())
}

/// The items in order and without duplicates, in an allocation of exactly their size.
pub(super) fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Box<[T]> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.drain(..).collect()
}
