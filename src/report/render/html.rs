//! A report as a page.

use askama::Template;

use super::answers;
use super::cells::Kind;
use super::chart::{self, Chart};
use super::sections::{self, Section};
use crate::render::frame::Frame;
use crate::report::Report;
use crate::verdict::Language;

#[derive(Template)]
#[template(path = "render/page.html")]
struct Document<'a> {
    headline: String,
    accounts: Vec<String>,
    highlights: Vec<String>,
    warnings: &'a [String],
    charts: Vec<Chart>,
    sections: Vec<Section>,
}

/// The page, with `top` rows in each table.
pub fn html(report: &Report, top: usize) -> String {
    let document = Document {
        headline: answers::headline(&report.totals),
        accounts: answers::accounts(report),
        highlights: answers::highlights(report),
        warnings: &report.warnings,
        charts: chart::all(report),
        sections: sections::worth_showing(report).map(|table| Section::of(report, table, top)).collect(),
    };
    let (style, script) = (include_str!("page.css"), Some(include_str!("page.js")));
    Frame { language: Language::English, title: &document.headline, style, script }.around(&document)
}

impl Kind {
    fn class(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Word => "word",
            Self::Subject => "subject",
            Self::Aside => "aside",
        }
    }
}
