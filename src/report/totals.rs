//! The counts that account for every application, the failures by owner, and the unreadable applications.

use super::dataset::Dataset;
use super::record::{Record, Status};
use super::{Count, OwnerShare, Totals, Unreadable};
use crate::Result;
use crate::text::words::word;
use crate::verdict::{Outcome, Owner};

pub(super) fn count_applications(dataset: &Dataset, skipped_lines: usize) -> Totals {
    let with_status = |status| dataset.records.iter().filter(|record| record.status == status).count();
    let count = |test: fn(&Record) -> bool| dataset.readable().filter(|record| test(record)).count();
    Totals {
        applications: dataset.records.len(),
        failures: with_status(Status::Failure),
        succeeded: with_status(Status::Succeeded),
        killed: with_status(Status::Killed),
        running: with_status(Status::Running),
        outcome_unknown: with_status(Status::Unknown),
        unreadable: with_status(Status::Unreadable),
        other_failures: count(|record| record.is_failure() && record.outcome != Outcome::Failed),
        no_root_cause: count(|record| record.is_failure() && record.cause.is_none()),
        no_pattern: count(|record| record.cause.is_some_and(|cause| !cause.has_pattern)),
        unnamed: count(|record| record.is_failure() && record.job.is_none()),
        partial: count(|record| record.partial),
        undated: count(|record| record.time.is_none()),
        placed: count(|record| !record.hosts.is_empty()),
        superseded: dataset.superseded,
        filtered_out: dataset.filtered_out,
        skipped_lines,
        first: dataset.dated().next().map(|(time, _)| time),
        last: dataset.dated().next_back().map(|(time, _)| time),
    }
}

pub(super) fn failures_by_owner(dataset: &Dataset) -> Vec<OwnerShare> {
    let share = |owner| {
        let failures = dataset.records.iter().filter(|record| record.is_failure() && record.owner() == owner);
        let causes = failures.clone().filter_map(|record| record.cause);
        OwnerShare {
            owner,
            failures: failures.count(),
            guessed: causes.clone().filter(|cause| !cause.has_pattern).count(),
            categories: Count::tally(causes.map(|cause| word(cause.category))),
        }
    };
    [Some(Owner::User), Some(Owner::Platform), None].map(share).into()
}

/// The applications that the scan could not read, the latest first.
pub(super) fn list_unreadable(dataset: &Dataset) -> Result<Vec<Unreadable>> {
    let describe = |record: &Record| {
        let texts = dataset.record_texts(record)?;
        let error = texts.error.unwrap_or_default();
        Ok(Unreadable { application: record.application_id(), locations: texts.locations, error })
    };
    dataset.records.iter().rev().filter(|record| record.status == Status::Unreadable).map(describe).collect()
}
