//! What yarndiag's own clients got of an application, and what they didn't.

use crate::message::{Text, message};
use crate::source::Input;
use crate::source::reason::{Impact, Reason};

/// A *gap* is something that could not be fetched. It becomes a warning.
pub(super) type Gap = Reason;

pub(super) fn gap(subject: Text, reason: Text, impact: Impact) -> Gap {
    Reason::new(reason).about(subject).with_impact(impact)
}

/// Whether no ResourceManager answered. One that says that it doesn't know the application did.
pub(super) fn is_unanswered<T>(report: &Result<T, Gap>) -> bool {
    report.as_ref().is_err_and(|gap| !matches!(gap.impact, Impact::Forgotten(_)))
}

/// Joins reasons with semicolons.
pub(super) fn joined(reasons: impl IntoIterator<Item = Text>) -> Text {
    let join = |first, next| message!(cluster_reasons, first = first, next = next);
    reasons.into_iter().reduce(join).unwrap_or_default()
}

pub(super) struct Fetched {
    /// The report, in the layout of `yarn application -status`.
    pub report: Result<String, Gap>,
    pub report_gaps: Vec<Gap>,
    pub logs: Logs,
}

#[derive(Default)]
pub(super) struct Logs {
    pub inputs: Vec<Input>,
    /// Whether there are inputs, and they can be opened.
    pub are_readable: bool,
    /// If the logs are not readable, these say where they were looked for and what refused.
    pub gaps: Vec<Gap>,
    /// Whether YARN never started a container of the application, so that no logs are to be expected.
    pub never_started: bool,
}
