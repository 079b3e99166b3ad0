//! Accounts for every application, and says whose the failures are.

use super::ledger::{Ending, History, Record};
use super::{Share, Totals, Unreadable, names};
use crate::Result;
use crate::text::words::word;
use crate::verdict::{Outcome, Owner};

pub(super) fn of(history: &History, skipped_lines: usize) -> Totals {
    let ended = |ending| history.records.iter().filter(|record| record.ending == ending).count();
    let count = |test: fn(&Record) -> bool| history.readable().filter(|record| test(record)).count();
    Totals {
        applications: history.records.len(),
        failures: ended(Ending::Failure),
        succeeded: ended(Ending::Succeeded),
        killed: ended(Ending::Killed),
        running: ended(Ending::Running),
        outcome_unknown: ended(Ending::Unknown),
        unreadable: ended(Ending::Unreadable),
        other_failures: count(|record| record.is_failure() && record.outcome != Outcome::Failed),
        no_root_cause: count(|record| record.is_failure() && record.cause.is_none()),
        no_pattern: count(|record| record.cause.is_some_and(|cause| !cause.has_pattern)),
        unnamed: count(|record| record.is_failure() && record.job.is_none()),
        partial: count(|record| record.partial),
        undated: count(|record| record.time.is_none()),
        placed: count(|record| !record.hosts.is_empty()),
        superseded: history.superseded,
        filtered_out: history.filtered_out,
        skipped_lines,
        first: history.dated().next().map(|(time, _)| time),
        last: history.dated().next_back().map(|(time, _)| time),
    }
}

pub(super) fn owners(history: &History) -> Vec<Share> {
    let share = |owner| {
        let failures = history.records.iter().filter(|record| record.is_failure() && record.owner() == owner);
        let causes = failures.clone().filter_map(|record| record.cause);
        Share {
            owner,
            failures: failures.count(),
            guessed: causes.clone().filter(|cause| !cause.has_pattern).count(),
            categories: names::counts(causes.map(|cause| word(cause.category))),
        }
    };
    [Some(Owner::User), Some(Owner::Platform), None].map(share).into()
}

pub(super) fn unreadable(history: &History) -> Result<Vec<Unreadable>> {
    let describe = |record: &Record| {
        let note = history.note(record)?;
        let application = record.id.as_deref().map(Into::into);
        Ok(Unreadable { application, locations: note.locations, error: note.error.unwrap_or_default() })
    };
    history.records.iter().rev().filter(|record| record.ending == Ending::Unreadable).map(describe).collect()
}
