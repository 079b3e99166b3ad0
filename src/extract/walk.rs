//! Runs a reader on the pieces of the chosen logs, and gives its results back in order, each with its log.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::lines::LineRange;
use super::not_found::{AvailableLogs, no_such_line};
use super::scope::Scope;
use super::survey::Survey;
use crate::format::{NameKey, Section, Warning};
use crate::parse::{self, ParseOptions, PieceText, Weight};
use crate::privacy::secrets::{EchoMasker, KnownSecrets, LineMasker};
use crate::render::LogLabel;
use crate::source::cluster::REPORT;
use crate::text::words;
use crate::{Error, Input, Library, Result};

/// Two copies of a log are taken to begin alike if this much of their first lines is the same.
const COMPARED_BYTES: usize = 200;

/// One log, or one copy of it.
pub(super) struct Log {
    /// Its first section.
    pub section: Section,
    /// Its place in [`Walked::logs`].
    pub index: u32,
    /// How many newlines it has before the current piece.
    pub newlines: u64,
    bytes: u64,
    is_chosen: bool,
    chosen_lines: Option<RangeInclusive<u64>>,
    /// A hash of its first line, once that has been read.
    start: Option<u64>,
    /// The copy of it that came before.
    earlier_copy: Option<u32>,
    /// How many of its first whole lines an earlier copy had too, and how many of its first bytes.
    repeated: (u64, u64),
}

impl Log {
    pub fn label(&self, echoes: &EchoMasker) -> LogLabel {
        let (Section { name, origin, .. }, part) = (&self.section, self.section.part());
        LogLabel {
            container: name.container,
            node: name.node.as_deref().map(Into::into),
            log_type: name.log_type.as_deref().map(|name| echoes.masked_text(name)),
            input: name.container.is_none().then(|| echoes.masked_text(&origin.name)),
            part: (part > 1).then_some(part),
        }
    }

    /// Whether the line was asked for, and has not been seen in another copy of the log.
    pub fn wants(&self, line: u64) -> bool {
        line > self.repeated.0 && self.chosen_lines.as_ref().is_none_or(|lines| lines.contains(&line))
    }
}

/// Reads pieces on one thread.
pub(super) trait Reader {
    type Output: Weight + Send;

    /// Returns what it found in a piece, and the number of the piece's newlines.
    fn read(&mut self, piece: PieceText, secrets: &mut PieceSecrets) -> (Self::Output, u64);
}

/// Searches the current piece for secrets, once and only if that is needed.
pub(super) struct PieceSecrets<'m, 'a> {
    masker: &'m mut LineMasker<'a>,
    known: Option<KnownSecrets>,
}

impl<'a> PieceSecrets<'_, 'a> {
    /// Returns a masker for `text`, which is the piece or some of its records. It must be the same in every call.
    pub fn masker(&mut self, text: &[u8]) -> &mut LineMasker<'a> {
        self.known.get_or_insert_with(|| self.masker.begin(text));
        self.masker
    }
}

pub(super) struct Walk<'a> {
    pub library: &'a Library,
    pub scope: &'a Scope,
    /// It must be there if the selection chooses processes.
    pub survey: Option<&'a Survey>,
    /// Whether every piece is searched for secrets, also one that gives no output.
    pub collects_secrets: bool,
    pub options: ParseOptions,
}

pub(super) struct Walked {
    /// All logs of the input, chosen or not.
    pub logs: Vec<Log>,
    pub secrets: KnownSecrets,
    pub warnings: Vec<String>,
}

struct PieceResult<T> {
    /// The reader's output and the number of newlines, if the piece's log may be chosen.
    read: Option<(T, u64)>,
    bytes: u64,
    ends_inside_line: bool,
    start: Option<u64>,
    secrets: Option<KnownSecrets>,
}

impl<T: Weight> Weight for PieceResult<T> {
    fn items(&self) -> usize {
        self.read.as_ref().map_or(1, |(output, _)| output.items())
    }

    fn extra(&self) -> usize {
        self.read.as_ref().map_or(0, |(output, _)| output.extra())
    }
}

impl Walk<'_> {
    /// Calls `visit` for each piece of a chosen log. It fails if the selection chooses nothing.
    pub fn run<R: Reader>(
        &self,
        inputs: Vec<Input>,
        new_reader: impl Fn() -> R + Sync,
        mut visit: impl FnMut(&Log, R::Output) + Send,
    ) -> Result<Walked> {
        let captures = LineMasker::secret_captures(&self.library.patterns);
        let new_worker = || {
            let (mut reader, mut masker) = (new_reader(), LineMasker::new(&captures));
            move |piece: PieceText| self.read(piece, &mut reader, &mut masker)
        };
        let (mut logs, mut latest, mut current) = (Vec::new(), HashMap::default(), 0);
        let mut secrets = self.survey.map(|survey| survey.secrets.clone()).unwrap_or_default();
        let warnings = parse::read_pieces(inputs, self.options, new_worker, |section, result| {
            secrets.join(result.secrets.unwrap_or_default());
            current = section.map_or(current, |section| self.open(section, &mut logs, &mut latest));
            let Some((output, newlines)) = result.read.filter(|_| logs[current].is_chosen) else { return };
            if logs[current].start.is_none() && result.start.is_some() {
                (logs[current].start, logs[current].repeated) =
                    (result.start, repeated(&logs, current, result.start));
            }
            let log = &mut logs[current];
            log.bytes += result.bytes;
            // Both copies may end in the same line without a newline.
            log.repeated.0 +=
                u64::from(result.bytes > 0 && log.bytes == log.repeated.1 && result.ends_inside_line);
            visit(log, output);
            log.newlines += newlines;
        })?;
        self.check(&logs)?;
        // A survey has met the same damage, and also says which texts it has left out.
        let warnings = self.survey.map_or_else(|| Warning::texts(warnings), |survey| survey.warnings.clone());
        Ok(Walked { logs, secrets, warnings })
    }

    fn read<R: Reader>(
        &self,
        piece: PieceText,
        reader: &mut R,
        masker: &mut LineMasker,
    ) -> PieceResult<R::Output> {
        let mut secrets = PieceSecrets { masker, known: None };
        let read = self.may_choose(piece.section).then(|| reader.read(piece, &mut secrets));
        if self.collects_secrets {
            secrets.masker(piece.text);
        }
        let first_line = piece.text[..piece.text.len().min(COMPARED_BYTES)].lines().next();
        let start = first_line.map(|line| FixedState::default().hash_one(line));
        let (bytes, ends_inside_line) = (piece.text.len() as u64, !piece.text.ends_with(b"\n"));
        PieceResult { read, bytes, ends_inside_line, start, secrets: secrets.known }
    }

    /// Checks all that doesn't depend on which copy of its log the section is.
    fn may_choose(&self, section: &Section) -> bool {
        let selection = &self.scope.selection;
        // The ResourceManager's report may have been read for the survey, but it is not a log.
        let is_log = &*section.origin.name != REPORT || selection.input.is_some();
        is_log
            && selection.matches_name(section)
            && self.survey.filter(|_| selection.chooses_processes()).is_none_or(|survey| {
                let process = survey.overview.processes.get(&section.owner());
                process
                    .is_some_and(|process| selection.matches_process(process.role, process.host.as_deref()))
            })
    }

    /// Returns the index of the log that a section continues or begins.
    fn open(&self, mut section: Section, logs: &mut Vec<Log>, latest: &mut HashMap<NameKey, u32>) -> usize {
        let earlier_copy = latest.get(&section.name_key()).copied();
        if let Some(index) = earlier_copy.filter(|&index| section.follow(&logs[index as usize].section)) {
            return index as usize;
        }
        let index = logs.len() as u32;
        latest.insert(section.name_key(), index);
        logs.push(Log {
            is_chosen: self.may_choose(&section) && self.scope.selection.matches_origin(&section),
            chosen_lines: self.scope.lines_of(&section),
            section,
            index,
            newlines: 0,
            bytes: 0,
            start: None,
            earlier_copy,
            repeated: (0, 0),
        });
        index as usize
    }

    /// Fails if no log is chosen, or none has the lines that were asked for.
    fn check(&self, logs: &[Log]) -> Result<()> {
        let (selection, chosen) = (&self.scope.selection, logs.iter().filter(|log| log.is_chosen));
        match (chosen.clone().map(|log| log.newlines).max(), selection.lines) {
            (None, _) => Err(self.unknown_host().unwrap_or_else(|| {
                let mut available = AvailableLogs::new(selection);
                logs.iter().for_each(|log| available.add(&log.section));
                available.not_found()
            })),
            // The last line may lack its newline.
            (Some(longest), Some(LineRange::Between(first, _))) if first > longest + 1 => {
                Err(no_such_line(first, longest, chosen.count()))
            }
            _ => Ok(()),
        }
    }

    fn unknown_host(&self) -> Option<Error> {
        let (selection, processes) = (&self.scope.selection, self.survey?.overview.processes.values());
        let hosts: BTreeSet<_> = processes.filter_map(|it| it.host.as_deref()).collect();
        let is_known = hosts.iter().any(|host| selection.matches_process(selection.role, Some(host)));
        let wanted = selection.host.as_ref().filter(|_| !is_known)?;
        let known = if hosts.is_empty() { "no host".into() } else { words::list(hosts) };
        Some(Error::NotFound(format!("no log is from {wanted}; the input names {known}")))
    }
}

/// If an earlier copy of a log begins with the same line, both are taken to be the same log at different times, as
/// when a bundle holds a dump and the files that it was printed from. Returns the lines and the bytes of the longest.
fn repeated(logs: &[Log], index: usize, start: Option<u64>) -> (u64, u64) {
    let earlier = |log: &Log| log.earlier_copy.map(|index| &logs[index as usize]);
    let same =
        std::iter::successors(earlier(&logs[index]), |log| earlier(log)).find(|log| log.start == start);
    same.map_or(
        (0, 0),
        |log| if log.bytes >= log.repeated.1 { (log.newlines, log.bytes) } else { log.repeated },
    )
}
