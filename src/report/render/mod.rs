//! Writes a report for a terminal (`text`), a spreadsheet (`csv`) or a browser (`html`).
//!
//! The terminal and the page show the same `summary` and `sections`, in the report's language. CSV has
//! columns of its own, whose names are the same in every language.

mod answers;
mod breakdown;
mod cells;
mod chart;
mod csv;
mod html;
mod labels;
mod sections;
mod summary;
mod text;

pub use self::csv::csv;
pub use self::html::html;
pub use self::text::text;
use crate::privacy::Masked;
use crate::report::Report;

/// One of a report's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Causes,
    Trends,
    Hosts,
    Jobs,
    Owners,
    NoPattern,
    Symptoms,
    Problems,
    Unreadable,
    OverTime,
    /// The applications of one cause. A report has this table only if it was asked for, and then shows no other.
    CauseApplications,
}

impl Table {
    /// The tables that every report has, in the order in which it shows them.
    pub const ALL: [Self; 10] = [
        Self::Causes,
        Self::Trends,
        Self::Hosts,
        Self::Jobs,
        Self::Owners,
        Self::NoPattern,
        Self::Symptoms,
        Self::Problems,
        Self::Unreadable,
        Self::OverTime,
    ];

    /// What `--table` calls it, which is also its id in the page.
    pub fn name(self) -> &'static str {
        match self {
            Self::Causes => "causes",
            Self::Trends => "trends",
            Self::Hosts => "hosts",
            Self::Jobs => "jobs",
            Self::Owners => "owners",
            Self::NoPattern => "no-pattern",
            Self::Symptoms => "symptoms",
            Self::Problems => "problems",
            Self::Unreadable => "unreadable",
            Self::OverTime => "over-time",
            Self::CauseApplications => "cause-applications",
        }
    }
}

/// The report's draft patterns, as one pattern file. Empty if it has none.
pub fn drafts(report: &Masked<Report>) -> String {
    let drafts = report.no_pattern.iter().filter_map(|failure| Some(failure.draft.as_ref()?.toml.as_str()));
    drafts.collect::<Vec<_>>().join("\n")
}
