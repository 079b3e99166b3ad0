//! Handles one application: decides whether it needs a new line, and diagnoses it if so.

use jiff::tz::Offset;

use super::Filter;
use super::files::ApplicationFiles;
use super::filter::FilterFields;
use super::filter_cache::FilterCache;
use super::line_update::LineUpdate;
use super::pool::{self, Permits};
use crate::diagnose::ScanFacts;
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, list, message};
use crate::parse::{self, ParseOptions, SerialParser};
use crate::privacy::Masked;
use crate::privacy::secrets::mask_sentence;
use crate::stored::scan_file::{IndexedLine, hash_line};
use crate::stored::{ScanDetails, ScanLine};
use crate::verdict::{Application, Outcome};
use crate::{Input, MAX_THREADS, Verdict, diagnose, mask_secrets, render};

/// From this size on, an application is read by several threads. Otherwise it would hold up the lines
/// that come after it.
const LARGE_BYTES: u64 = 32 << 20;

pub(super) struct Worker<'a> {
    pub filter: &'a Filter,
    /// The value for [`ScanDetails::version`].
    pub version: String,
    pub permits: Permits,
    pub cache: FilterCache,
}

impl Worker<'_> {
    pub fn process(
        &self,
        parser: &mut SerialParser,
        files: ApplicationFiles,
        stored: Option<&IndexedLine>,
    ) -> LineUpdate {
        let stamp = files.stamp();
        let (has_same_files, readable) =
            (stored.is_some_and(|line| line.stamp == stamp), stored.filter(|line| !line.is_unreadable));
        let is_current = stored.is_some_and(|line| line.version == self.version);
        // Logs that were unreadable or partial are always read again, since the fault may have been temporary.
        if has_same_files && is_current && readable.is_some_and(|line| !line.is_partial) {
            return LineUpdate::Kept { is_unreadable: false };
        }
        let key = format!("{} {stamp}", self.version);
        if readable.is_none() && self.cache.get(&key).is_some_and(|fields| !self.filter.admits(fields)) {
            return LineUpdate::Filtered;
        } else if self.filter.rules_out(&files) {
            return stored
                .map_or(LineUpdate::Filtered, |line| LineUpdate::Kept { is_unreadable: line.is_unreadable });
        }
        let (verdict, details) = self.read(parser, files, stamp);
        let (is_failure, is_unreadable) = (verdict.is_failure(), details.error.is_some());
        let fields = FilterFields { is_failure, user: verdict.application.user.clone(), time: details.time };
        let passes = if is_unreadable {
            stored.is_some() || self.filter.admits_unreadable(&fields)
        } else {
            self.filter.admits(&fields)
        };
        if readable.is_some_and(|readable| readable.is_better_than(&verdict, &details)) {
            return LineUpdate::Kept { is_unreadable: false };
        } else if readable.is_none() && !passes {
            if !verdict.partial {
                self.cache.add(&key, &fields);
            }
            return LineUpdate::Filtered;
        }
        let line = render::json_line(&Masked::already_masked(ScanLine { verdict, scan: Some(details) }));
        match stored.is_some_and(|stored| stored.hash == hash_line(line.as_bytes())) {
            true => LineUpdate::Kept { is_unreadable },
            false => LineUpdate::Read {
                line,
                is_failure,
                is_unreadable,
                is_for_new_version: has_same_files && !is_current,
            },
        }
    }

    fn read(
        &self,
        parser: &mut SerialParser,
        mut files: ApplicationFiles,
        stamp: String,
    ) -> (Verdict, ScanDetails) {
        let (id, modified, user) = (files.id, files.modified(), files.user_from_folder().map(str::to_owned));
        let (locations, version) = (std::mem::take(&mut files.locations), self.version.clone());
        let mut details = ScanDetails {
            locations,
            time: None,
            modified,
            files: 0,
            bytes: 0,
            error: None,
            survived: Vec::new(),
            stamp,
            version,
        };
        let read = pool::catch_panic(|| files.into_inputs()).and_then(|inputs| {
            (details.files, details.bytes) =
                (inputs.len() as u64, inputs.iter().map(|(_, bytes)| bytes).sum());
            let threads = if details.bytes < LARGE_BYTES { 1 } else { self.permits.total.min(MAX_THREADS) };
            let inputs = inputs.into_iter().map(|(input, _)| input).collect();
            let read =
                self.permits.with(threads, || pool::catch_panic(|| explain(parser, id, inputs, threads)));
            read.inspect_err(|_| *parser = SerialParser::new(parser.library, ParseOptions::default()))?
        });
        let (mut verdict, ScanFacts { time, survived }) = read.unwrap_or_else(|mut why| {
            mask_sentence(&mut why, &[]);
            details.error = Some(why.to_string());
            (unreadable(id, why), ScanFacts::default())
        });
        details.survived = survived;
        details.time = time.or(modified.map(|time| Offset::UTC.to_datetime(time)));
        verdict.application.user = verdict.application.user.or(user.as_deref().map(mask_secrets));
        details.locations.iter_mut().for_each(|location| *location = mask_secrets(location));
        (verdict, details)
    }
}

/// Returns the application's verdict and what else its line says of its logs. The error says why there is no verdict.
fn explain(
    parser: &mut SerialParser,
    id: ApplicationId,
    inputs: Vec<Input>,
    threads: usize,
) -> Result<(Verdict, ScanFacts), Text> {
    if inputs.is_empty() {
        return Err(message!(scan_empty_folder));
    }
    let library = parser.library;
    let thread_pool =
        (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok());
    let digests = match thread_pool.flatten() {
        Some(thread_pool) => thread_pool.install(|| parse::digest(inputs, library, ParseOptions::default())),
        None => parser.digest(inputs),
    };
    let digests = digests.map_err(|error| Text::from(error.to_string()))?;
    let (mut verdicts, id) = (diagnose::dated_verdicts(&digests, library), id.to_string());
    let position =
        |id: Option<&String>| verdicts.iter().position(|(verdict, _)| verdict.application.id.as_ref() == id);
    let found = position(Some(&id)).or_else(|| position(None)).map(|at| verdicts.remove(at));
    let others: Vec<_> =
        verdicts.into_iter().filter_map(|(other, _)| other.into_inner().application.id).collect();
    let listed = || list(others.iter().cloned().map(Argument::Code));
    let (verdict, facts) = found.ok_or_else(|| message!(scan_only_other_applications, others = listed()))?;
    let mut verdict = verdict.into_inner();
    if !others.is_empty() {
        verdict.warnings.push(message!(scan_also_other_applications, others = listed()));
    }
    verdict.application.id = Some(id);
    verdict.application.user = verdict.application.user.or(digests.user.as_deref().map(mask_secrets));
    Ok((verdict, facts))
}

/// The verdict for an application whose logs could not be read.
fn unreadable(id: ApplicationId, why: Text) -> Verdict {
    let application = Application { id: Some(id.to_string()), ..Default::default() };
    let summary = message!(scan_logs_unreadable, application = Argument::Code(id.to_string()));
    let verdict = Verdict::new(application, Outcome::Unknown, summary);
    Verdict { partial: true, warnings: vec![why], ..verdict }
}
