//! Writes the finding for a job that succeeded but skipped some of its data.

use std::collections::BTreeSet;

use crate::diagnose::collect::fingerprint;
use crate::diagnose::explain::evidence;
use crate::diagnose::explain::writer::{FindingWriter, blank};
use crate::message::message;
use crate::pattern::Fact;
use crate::verdict::{Category, Confidence, Finding, Fix, Owner};

pub const PATTERN: &str = "unknown.data-dropped";

/// Returns the finding, if the job succeeded and some line says that data was skipped. The first such line is
/// the evidence.
pub(super) fn finding(writer: &FindingWriter) -> Option<Finding> {
    let events = writer.succeeded.then(|| writer.application.events())?;
    let reports: Vec<_> = events
        .filter_map(|event| {
            Some((
                event,
                event
                    .matches
                    .iter()
                    .find(|matched| matched.pattern.facts.contains_key(Fact::Dropped.name()))?,
            ))
        })
        .collect();
    let (first, matched) = reports.first()?;
    let containers: BTreeSet<_> = reports.iter().filter_map(|(event, _)| event.container()).collect();
    Some(Finding {
        title: message!(title_data_skipped),
        explanation: message!(explain_data_skipped),
        confidence: Confidence::High,
        fingerprint: fingerprint::hash(&[PATTERN.into()]),
        evidence: vec![evidence::line_of(first.log, &matched.found.excerpt, first.occurrence.time)],
        fixes: vec![Fix::plain(message!(fix_data_skipped))],
        owner: Some(Owner::User),
        count: reports.iter().map(|(event, _)| event.group.count + event.group.counted_only.count).sum(),
        container_count: containers.len(),
        ..blank(PATTERN, Category::Data)
    })
}
