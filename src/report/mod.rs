//! `report`: what the verdicts of a scan add up to.
//!
//! `read` hands each verdict to the `ledger`, which keeps a small record of each application. Each
//! question is then a function of those records, in a module of its own.

mod anonymize;
mod causes;
mod chance;
mod draft;
mod entry;
mod hosts;
mod job_name;
mod jobs;
mod ledger;
mod names;
mod notes;
mod over_time;
mod read;
pub mod render;
mod shared_words;
mod title;
mod totals;
mod trends;
mod variants;
mod wire;

use std::num::NonZero;

use jiff::civil::Date;

use self::ledger::Ledger;
pub use self::wire::*;
use crate::{Input, Result};

/// What a report covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The first day on which an application may have ended.
    pub since: Option<Date>,
    /// The last such day.
    pub until: Option<Date>,
    /// The days of the latest period, in which causes are new or spike. By default 7, or 1 if the
    /// data spans less than two weeks.
    pub period_days: Option<NonZero<u16>>,
    /// How many of the failures with no pattern are listed, with their drafts.
    pub drafts: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { since: None, until: None, period_days: None, drafts: 20 }
    }
}

/// Adds up the verdicts in the inputs. Of two for one application, the later one counts.
pub fn add_up(inputs: Vec<Input>, options: &Options) -> Result<Report> {
    let mut ledger = Ledger::default();
    let reading = read::all(inputs, |entry| ledger.add(entry))?;
    let history = ledger.close(options);
    let causes = causes::gather(&history, &history.records, |record| record.cause.as_slice());
    let symptoms = causes::gather(&history, &history.records, |record| record.symptom.as_slice());
    let problems = causes::gather(&history, &history.records, |record| &record.problems);
    Ok(Report {
        schema_version: SCHEMA_VERSION,
        anonymized: false,
        totals: totals::of(&history, reading.skipped),
        owners: totals::owners(&history),
        causes: causes::describe(&history, &causes)?,
        trends: trends::of(&history, &causes, options.period_days)?,
        hosts: hosts::of(&history),
        jobs: jobs::of(&history)?,
        no_pattern: draft::for_commonest(&history, &causes, options.drafts)?,
        symptoms: causes::describe(&history, &symptoms)?,
        problems: causes::describe(&history, &problems)?,
        unreadable: totals::unreadable(&history)?,
        over_time: over_time::of(&history, &causes),
        warnings: reading.warnings,
    })
}
