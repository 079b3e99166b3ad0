//! `merge`: the records of all logs in the order of their times.
//!
//! The input is read twice. The first pass is a diagnosis, which finds the hosts whose clocks are off, so that
//! their records can be put where they belong. The second collects the records.

mod reader;
mod window;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use self::reader::{Condition, KeptRecord, MergeReader, Stamp};
pub use self::window::{RecordFilter, WrittenTime, parse_duration};
use super::found::{self, Found};
use super::rows::{self, Row, Rows};
use super::scope::Scope;
use super::selection::Selection;
use super::survey::Survey;
use super::walk::Walk;
use crate::diagnose::Question;
use crate::parse::ParseOptions;
use crate::text::words;
use crate::{Error, Extras, Input, Library, Result};

/// Collects the records that pass. Records of the same time are in the order of their containers, logs and lines.
/// `extras` are for finding the cause.
pub fn merge(
    inputs: Vec<Input>,
    library: &Library,
    selection: &Selection,
    filter: &RecordFilter,
    extras: &Extras,
) -> Result<Found> {
    let (scope, inputs) = Scope::new(selection, inputs)?;
    let question = if filter.needs_cause() { Question::Causes(extras) } else { Question::Nothing };
    let (survey, inputs) = Survey::new(inputs, library, question)?;
    let no_times =
        "no line of the logs begins with a date and a time; `yarndiag cat` prints them as they are";
    let span = survey.overview.span.ok_or_else(|| Error::NotFound(no_times.into()))?;
    let condition = &Condition::new(filter.window(&survey.overview, span)?, filter.level);

    let options = ParseOptions::default();
    let walk = Walk { library, scope: &scope, survey: Some(&survey), collects_secrets: false, options };
    let (mut rows, mut counts, mut stamps) = (Rows::default(), Vec::new(), HashMap::<u32, Stamp>::default());
    let mut timeless = BTreeSet::<String>::new();
    let new_reader = || MergeReader { condition, survey: &survey };
    let mut walked = walk.run(inputs, new_reader, |log, kept| {
        let Some((rank, _)) = survey.rank_and_lag(&log.section) else {
            let name = log
                .section
                .name
                .log_type
                .as_deref()
                .filter(|_| survey.timeless.contains(&log.section.name_key()));
            return timeless.extend(name.map(Into::into));
        };
        let earlier = stamps.entry(log.index).or_default();
        for KeptRecord { line, stamp, range } in kept.records {
            let (line, stamp) = (log.newlines + line, stamp.or(*earlier));
            if let Some(time) = stamp.time.filter(|_| condition.allows(stamp) && log.wants(line)) {
                let order = (rows::milliseconds(time), rank);
                rows.add(
                    Row { order, log: log.index, line, time: Some(time), is_context: false },
                    &kept.text[range],
                );
                found::count(&mut counts, log);
            }
        }
        *earlier = kept.last.or(*earlier);
    })?;

    walked.warnings.extend(clock_warnings(&survey));
    if !timeless.is_empty() {
        let names = words::list(timeless);
        walked.warnings.push(format!("logs without times are left out: {names}; `grep` and `cat` read them"));
    }
    if counts.is_empty() {
        walked.warnings.push(format!("no record passes; the logs go from {} to {}", span.0, span.1));
    }
    Ok(Found::new(walked, selection, rows, &counts))
}

/// Names the hosts whose times were corrected.
fn clock_warnings(survey: &Survey) -> Vec<String> {
    let mut hosts = BTreeMap::<_, BTreeSet<_>>::new();
    for process in survey.overview.processes.values().filter(|process| !process.lag.is_zero()) {
        let side = if process.lag.is_positive() { "behind" } else { "ahead of" };
        let lag = format!("{} {side}", words::duration(process.lag.abs().as_secs_f64()));
        hosts.entry(lag).or_default().insert(process.host.as_deref().unwrap_or("an unknown host"));
    }
    let warning = |(lag, hosts): (String, BTreeSet<&str>)| {
        format!(
            "the workers on {} log {lag} the master; their records are put on its clock",
            words::list(hosts)
        )
    };
    hosts.into_iter().map(warning).collect()
}
