//! The `report` command: adds up the verdicts of many applications.
//!
//! A report is made in three steps:
//!
//! 1. `read` parses the stored verdicts, and each is reduced to a small `record` in the `dataset`.
//! 2. Each table is computed from the dataset by its module: `totals`, `causes`, `trends`, `hosts`, `jobs`,
//!    `draft`, `over_time` and `cause_applications`. Together they make a [`Report`], whose types are in `schema`.
//! 3. [`render`] writes the report as text, CSV or HTML.

mod anonymize;
mod cause_applications;
mod causes;
mod count;
mod criteria;
mod dataset;
mod draft;
mod hosts;
mod interner;
mod jobs;
mod message_table;
mod over_time;
mod read;
mod record;
pub mod render;
mod schema;
mod shared_words;
mod significance;
mod slim_line;
mod text_store;
mod texts;
mod title;
mod totals;
mod translator;
mod trends;
mod variants;

use std::num::NonZero;

use self::causes::group_by_fingerprint;
pub use self::criteria::Criteria;
use self::dataset::DatasetBuilder;
pub use self::schema::*;
use self::translator::Translator;
use crate::message::{Language, Text, message};
use crate::pattern::Pattern;
use crate::privacy::{Masked, secrets};
use crate::{Input, Result};

/// What a report covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options<'p> {
    /// Only applications that meet these are counted. If they set a time, those with no time are left out.
    pub criteria: Criteria,
    /// Only the applications of these jobs are counted. Dates and run ids in the names are ignored. An empty
    /// list allows any job.
    pub jobs: Vec<String>,
    /// The fingerprint or the pattern of a root cause whose applications are to be listed.
    pub cause: Option<String>,
    /// The length of the latest period, in which new and spiking causes are looked for. The default is 7
    /// days, or 1 day if the data spans less than two weeks.
    pub period_days: Option<NonZero<u16>>,
    /// How many of the causes that have no pattern are listed, each with a draft pattern.
    pub drafts: usize,
    /// The language of the report. With `None`, each title and fix stays in the language in which it was
    /// stored, and the rest is in the default language.
    pub language: Option<Language>,
    /// The patterns whose translations are used. The default is the built-in ones.
    pub patterns: Option<&'p [Pattern]>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            criteria: Criteria::default(),
            jobs: Vec::new(),
            cause: None,
            period_days: None,
            drafts: 20,
            language: None,
            patterns: None,
        }
    }
}

/// Adds up the verdicts in the inputs. If an application has several, only one counts, by the
/// same rule as in the other commands.
pub fn add_up(inputs: Vec<Input>, options: &Options) -> Result<Masked<Report>> {
    let mut builder = DatasetBuilder::new(Translator::new(options.language, options.patterns));
    let reader = read::each_line(inputs, |line| builder.add(line))?;
    let dataset = builder.finish(options);
    let causes = group_by_fingerprint(&dataset, &dataset.records, |record| record.cause.as_slice());
    let symptoms = group_by_fingerprint(&dataset, &dataset.records, |record| record.symptom.as_slice());
    let problems = group_by_fingerprint(&dataset, &dataset.records, |record| &record.problems);
    let listed = options.cause.as_ref().map(|cause| cause_applications::list(&dataset, cause)).transpose()?;
    let unknown_cause =
        listed.as_ref().is_some_and(Vec::is_empty).then(|| message!(report_warning_no_such_cause));
    // The dataset masks each text that it hands out, and `warnings` masks the rest.
    Ok(Masked::already_masked(Report {
        schema_version: SCHEMA_VERSION,
        language: dataset.translator.language(),
        anonymized: false,
        totals: totals::count_applications(&dataset, reader.skipped),
        owners: totals::failures_by_owner(&dataset),
        causes: causes::describe_all(&dataset, &causes)?,
        trends: trends::find(&dataset, &causes, options.period_days)?,
        hosts: hosts::rank(&dataset),
        jobs: jobs::find_failing(&dataset)?,
        no_pattern: draft::for_top_causes(&dataset, &causes, options.drafts)?,
        symptoms: causes::describe_all(&dataset, &symptoms)?,
        problems: causes::describe_all(&dataset, &problems)?,
        unreadable: totals::list_unreadable(&dataset)?,
        over_time: over_time::count_by_interval(&dataset, &causes),
        cause_applications: listed,
        // This comes last, because the other fields load the texts that are translated.
        warnings: warnings(reader.warnings.into_iter().chain(unknown_cause), &dataset.translator),
    }))
}

/// The given warnings and the translator's, masked and in the report's language.
fn warnings(given: impl Iterator<Item = Text>, translator: &Translator) -> Vec<Text> {
    let mut warnings: Vec<_> = given.chain(translator.warning()).collect();
    for warning in &mut warnings {
        secrets::mask_sentence(warning, &[]);
        translator.reword(warning, translator.language());
    }
    warnings
}
