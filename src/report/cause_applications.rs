//! `--cause`: the applications that have one root cause.

use super::CauseApplication;
use super::dataset::Dataset;
use super::record::Occurrence;
use crate::Result;

/// Lists the applications whose root cause has `wanted` as its fingerprint or its pattern, the latest first.
pub(super) fn list(dataset: &Dataset, wanted: &str) -> Result<Vec<CauseApplication>> {
    let names = &dataset.names;
    let records = dataset.records.iter().rev();
    let causes = records.filter_map(|record| Some(Occurrence { record, finding: record.cause.as_ref()? }));
    let describe = |Occurrence { record, finding }| {
        let mut texts = dataset.record_texts(record)?;
        Ok(CauseApplication {
            application: record.application_id(),
            job: record.job.map(|job| names[job].into()),
            user: record.user.map(|user| names[user].into()),
            time: record.time,
            outcome: record.outcome,
            fingerprint: names[finding.fingerprint].into(),
            pattern: names[finding.pattern].into(),
            title: texts.findings.swap_remove(finding.texts_index as usize).title,
            locations: texts.locations,
        })
    };
    causes
        .filter(|cause| [&names[cause.finding.fingerprint], &names[cause.finding.pattern]].contains(&wanted))
        .map(describe)
        .collect()
}
