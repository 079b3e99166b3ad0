//! A report for a terminal, a spreadsheet or a browser.

mod answers;
mod cells;
mod chart;
mod csv;
mod differences;
mod html;
mod sections;
mod text;

pub use self::csv::csv;
pub use self::html::html;
pub use self::text::text;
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
}

impl Table {
    /// In the order in which they are shown.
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
        }
    }
}

/// The report's draft patterns, as one pattern file. Empty if it has none.
pub fn drafts(report: &Report) -> String {
    let drafts = report.no_pattern.iter().filter_map(|failure| Some(failure.draft.as_ref()?.toml.as_str()));
    drafts.collect::<Vec<_>>().join("\n")
}
