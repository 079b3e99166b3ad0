//! A job that succeeded without some of its data.

use std::collections::BTreeSet;

use crate::diagnose::collect::fingerprint;
use crate::diagnose::explain::evidence;
use crate::diagnose::explain::writer::{FindingWriter, blank};
use crate::pattern::Fact;
use crate::verdict::{Category, Confidence, Finding, Fix, Owner};

pub const PATTERN: &str = "unknown.data-dropped";

/// Quotes the first line that says so.
pub(super) fn finding(writer: &FindingWriter) -> Option<Finding> {
    let events = writer.succeeded.then(|| writer.application.events())?;
    let told: Vec<_> = events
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
    let (first, matched) = told.first()?;
    let containers: BTreeSet<_> = told.iter().filter_map(|(event, _)| event.container()).collect();
    Some(Finding {
        title: "Some data was skipped, so the output may be incomplete".into(),
        explanation: "The job is set to go on without input that it can't read, or without tasks that fail."
            .into(),
        confidence: Confidence::High,
        fingerprint: fingerprint::hash(&[PATTERN.into()]),
        evidence: vec![evidence::line_of(first.log, &matched.found.excerpt, first.occurrence.time)],
        fixes: vec![Fix::plain(
            "Check what was skipped before you use the output. If it matters, mend it and rerun.",
        )],
        owner: Some(Owner::User),
        count: told.iter().map(|(event, _)| event.group.count + event.group.elsewhere.count).sum(),
        container_count: containers.len(),
        ..blank(PATTERN, Category::Data)
    })
}
