//! A report as one HTML page, with charts and with tables that can be sorted and filtered.

use askama::Template;

use super::cells::ColumnKind;
use super::chart::{self, Chart};
use super::sections::{self, Section};
use super::{Table, answers, summary};
use crate::message::{Argument, Language, message};
use crate::privacy::Masked;
use crate::render::frame::Frame;
use crate::report::Report;

#[derive(Template)]
#[template(path = "render/page.html")]
struct ReportPage {
    headline: String,
    details: String,
    highlights: Vec<String>,
    warnings: Vec<String>,
    charts: Vec<Chart>,
    sections: Vec<Section>,
    labels: PageLabels,
}

/// The words of the page's controls.
struct PageLabels {
    navigation: String,
    over_time: String,
    chart_description: String,
    chart_numbers: String,
    interval_start: String,
    filter: String,
    /// The script replaces `{shown}` and `{total}` in it.
    filter_result: String,
    draft: String,
    warning: String,
}

impl PageLabels {
    fn new(language: Language) -> Self {
        let [shown, total] = ["{shown}", "{total}"].map(|placeholder| Argument::Code(placeholder.into()));
        Self {
            navigation: language.say(message!(report_page_navigation)),
            over_time: language.say(answers::heading(Table::OverTime)),
            chart_description: language.say(message!(report_page_chart_description)),
            chart_numbers: language.say(message!(report_page_chart_numbers)),
            interval_start: language.say(message!(report_column_start)),
            filter: language.say(message!(report_page_filter)),
            filter_result: language.say(message!(report_page_filter_result, shown = shown, total = total)),
            draft: language.say(message!(report_page_draft)),
            warning: language.say(message!(label_warning)),
        }
    }
}

/// The page, with at most `top` rows in each table. If the report lists the applications of one cause, the page
/// has only that list.
pub fn html(report: &Masked<Report>, top: usize) -> String {
    let (highlights, charts, tables) = match report.cause_applications {
        Some(_) => (Vec::new(), Vec::new(), vec![Table::CauseApplications]),
        None => (summary::highlights(report), chart::all(report), sections::worth_showing(report).collect()),
    };
    let page = ReportPage {
        headline: summary::headline(report),
        details: summary::details(report),
        highlights,
        warnings: report.warnings.iter().map(ToString::to_string).collect(),
        charts,
        sections: tables.into_iter().map(|table| Section::new(report, table, top)).collect(),
        labels: PageLabels::new(report.language),
    };
    let (style, script) = (include_str!("page.css"), Some(include_str!("page.js")));
    Frame { language: report.language, title: &page.headline, style, script }.around(&page)
}

impl ColumnKind {
    /// The class by which the style sheet and the script know the column.
    fn class(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Word => "word",
            Self::Subject => "subject",
            Self::Detail => "detail",
        }
    }
}
