//! A report as one page that needs no network. What came from a log stands only in escaped
//! markup: the script and the style sheet are constants, and the page's policy allows no others.

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::answers;
use super::cells::Kind;
use super::chart::{self, Chart};
use super::sections::{self, Section};
use crate::render::page::{inert, is_active};
use crate::report::Report;

#[derive(Template)]
#[template(path = "page.html")]
struct Document<'a> {
    headline: String,
    accounts: Vec<String>,
    highlights: Vec<String>,
    warnings: &'a [String],
    charts: Vec<Chart>,
    sections: Vec<Section>,
    style: String,
    script: String,
}

/// The page, with `top` rows in each table.
pub fn html(report: &Report, top: usize) -> String {
    // A browser turns CRLF into LF before it hashes, and a checkout may have either.
    let asset = |text: &str| text.replace('\r', "");
    let document = Document {
        headline: answers::headline(&report.totals),
        accounts: answers::accounts(&report.totals),
        highlights: answers::highlights(report),
        warnings: &report.warnings,
        charts: chart::all(report),
        sections: sections::worth_showing(report).map(|table| Section::of(report, table, top)).collect(),
        style: asset(include_str!("page.css")),
        script: asset(include_str!("page.js")),
    };
    let page = document.render().expect("memory can be written to");
    // It may be printed to a terminal, and a browser too obeys what reorders text.
    page.lines().map(|line| if line.contains(is_active) { inert(line) } else { line.into() } + "\n").collect()
}

fn hash(text: &str) -> String {
    STANDARD.encode(Sha256::digest(text))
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
