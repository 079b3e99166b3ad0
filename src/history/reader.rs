//! Decides what becomes of one application, and reads it if need be.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::Filter;
use super::filter::Facts;
use super::logs::Logs;
use super::memo::Memo;
use super::pool::{self, Permits};
use crate::ids::ApplicationId;
use crate::parse::{self, SerialParser, Tuning};
use crate::stored::scan_file::{IndexedLine, hash_line};
use crate::stored::{Line, ScanDetails};
use crate::text::words;
use crate::verdict::{Application, Outcome};
use crate::{Input, MAX_THREADS, Verdict, diagnose, mask_secrets, render};

/// From this size on, an application is read by several threads. The lines after it wait for it.
const LARGE_BYTES: u64 = 32 << 20;

pub(super) enum Step {
    /// Its stored line stays.
    Kept {
        is_unreadable: bool,
    },
    /// It has no line, and loses one that only says that it was unreadable.
    Filtered,
    Read {
        line: String,
        outcome: Outcome,
        is_unreadable: bool,
        is_for_new_version: bool,
    },
}

pub(super) struct Reader<'a> {
    pub filter: &'a Filter,
    pub version: String,
    pub permits: Permits,
    pub memo: Memo,
}

impl Reader<'_> {
    pub fn step(&self, solo: &mut SerialParser, logs: Logs, stored: Option<&IndexedLine>) -> Step {
        let stamp = logs.stamp();
        let (is_same, good) =
            (stored.is_some_and(|own| own.stamp == stamp), stored.filter(|own| !own.is_unreadable));
        let is_current = stored.is_some_and(|own| own.version == self.version);
        // What could not be read, or only in part, may have been a server's bad minute.
        if is_same && is_current && good.is_some_and(|own| !own.is_partial) {
            return Step::Kept { is_unreadable: false };
        }
        let key = format!("{} {stamp}", self.version);
        if good.is_none() && self.memo.get(&key).is_some_and(|facts| !self.filter.admits(facts)) {
            return Step::Filtered;
        } else if self.filter.rules_out(&logs) {
            return stored.map_or(Step::Filtered, |own| Step::Kept { is_unreadable: own.is_unreadable });
        }
        let (verdict, details) = self.read(solo, logs, stamp);
        let (outcome, is_unreadable) = (verdict.outcome, details.error.is_some());
        let facts = Facts { outcome, user: verdict.application.user.clone(), time: details.time };
        let passes = if is_unreadable {
            stored.is_some() || self.filter.admits_unreadable(&facts)
        } else {
            self.filter.admits(&facts)
        };
        if good.is_some_and(|good| good.is_better_than(&verdict, &details)) {
            return Step::Kept { is_unreadable: false };
        } else if good.is_none() && !passes {
            if !verdict.partial {
                self.memo.add(&key, &facts);
            }
            return Step::Filtered;
        }
        let line = render::json_line(&Line { verdict, scan: Some(details) });
        match stored.is_some_and(|own| own.hash == hash_line(line.as_bytes())) {
            true => Step::Kept { is_unreadable },
            false => Step::Read { line, outcome, is_unreadable, is_for_new_version: is_same && !is_current },
        }
    }

    fn read(&self, solo: &mut SerialParser, mut logs: Logs, stamp: String) -> (Verdict, ScanDetails) {
        let (id, modified, user) = (logs.id, logs.modified(), logs.folders_user().map(str::to_owned));
        let (locations, version) = (std::mem::take(&mut logs.locations), self.version.clone());
        let mut details =
            ScanDetails { locations, time: None, modified, files: 0, bytes: 0, error: None, stamp, version };
        let read = pool::guarded(|| logs.into_inputs()).and_then(|inputs| {
            (details.files, details.bytes) =
                (inputs.len() as u64, inputs.iter().map(|(_, bytes)| bytes).sum());
            let threads = if details.bytes < LARGE_BYTES { 1 } else { self.permits.total.min(MAX_THREADS) };
            let inputs = inputs.into_iter().map(|(input, _)| input).collect();
            let read = self.permits.with(threads, || pool::guarded(|| explain(solo, id, inputs, threads)));
            read.inspect_err(|_| *solo = SerialParser::new(solo.library, Tuning::default()))?
        });
        let (mut verdict, time) =
            read.unwrap_or_else(|why| (unreadable(id, details.error.insert(mask_secrets(&why))), None));
        details.time = time.or(modified.map(|time| Offset::UTC.to_datetime(time)));
        verdict.application.user = verdict.application.user.or(user);
        details.locations.iter_mut().for_each(|location| *location = mask_secrets(location));
        (verdict, details)
    }
}

/// The application's verdict and the latest time in its logs, or why there is none.
fn explain(
    solo: &mut SerialParser,
    id: ApplicationId,
    inputs: Vec<Input>,
    threads: usize,
) -> Result<(Verdict, Option<DateTime>), String> {
    if inputs.is_empty() {
        return Err("its folder holds no files".into());
    }
    let library = solo.library;
    let team = (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok());
    let scanned = match team.flatten() {
        Some(team) => team.install(|| parse::digest(inputs, library, Tuning::default())),
        None => solo.digest(inputs),
    };
    let scanned = scanned.map_err(|error| error.to_string())?;
    let (mut verdicts, id) = (diagnose::dated_verdicts(&scanned, library), id.to_string());
    let place = |id: Option<&String>| verdicts.iter().position(|(own, _)| own.application.id.as_ref() == id);
    let own = place(Some(&id)).or_else(|| place(None)).map(|at| verdicts.remove(at));
    let others = words::list(verdicts.iter().filter_map(|(other, _)| other.application.id.as_ref()));
    let (mut verdict, time) =
        own.ok_or_else(|| format!("what is named after it holds only logs of {others}"))?;
    if !others.is_empty() {
        verdict
            .warnings
            .push(format!("what is named after it also holds logs of {others}, which were left out"));
    }
    verdict.application.id = Some(id);
    verdict.application.user = verdict.application.user.or(scanned.user.as_deref().map(Into::into));
    Ok((verdict, time))
}

fn unreadable(id: ApplicationId, why: &str) -> Verdict {
    let application = Application { id: Some(id.to_string()), ..Default::default() };
    let bare = Verdict::bare(application, Outcome::Unknown, format!("The logs of {id} could not be read."));
    Verdict { partial: true, warnings: vec![why.into()], ..bare }
}
