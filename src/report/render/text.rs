//! A report for a terminal: the answers first, then a table for each question.

use anstyle::Style;

use super::cells::{Cell, Kind};
use super::sections::{self, Section};
use super::{Table, answers};
use crate::render::terminal::Page;
use crate::report::Report;
use crate::text::words::{message, shortened};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// The report for a terminal `width` columns wide, with ANSI colours: all of it or `only` one table,
/// with `top` rows in each.
pub fn text(report: &Report, only: Option<Table>, top: Option<usize>, width: usize) -> String {
    let mut page = Page::new(width);
    page.wrapped(BOLD, "", "", &answers::headline(&report.totals));
    let accounts = answers::accounts(report);
    if !accounts.is_empty() {
        page.wrapped(PLAIN, "", "", &accounts.join(" "));
    }
    if let Some(table) = only {
        write(&mut page, &Section::of(report, table, top.unwrap_or(20)));
        return page.text;
    }
    let highlights = answers::highlights(report);
    if !highlights.is_empty() {
        page.blank();
    }
    highlights.iter().for_each(|highlight| page.wrapped(PLAIN, "  - ", "    ", highlight));
    for table in sections::worth_showing(report) {
        let rows = top.unwrap_or(if table == Table::Causes { 10 } else { 5 });
        let mut section = Section::of(report, table, rows);
        if table != Table::Causes {
            section.rows.iter_mut().flatten().for_each(|cell| cell.quote = None);
        }
        write(&mut page, &section);
    }
    page.text
}

fn write(page: &mut Page, section: &Section) {
    page.blank();
    page.wrapped(BOLD, "", "", section.heading);
    page.wrapped(PLAIN, "", "", &section.answer);
    if !section.rows.is_empty() {
        let is_filled = |index: usize| section.rows.iter().any(|row| !row[index].text.is_empty());
        let shown = (0..section.columns.len())
            .filter(|&index| section.columns[index].1 != Kind::Aside && is_filled(index));
        let column = |index: usize| {
            (section.columns[index].0.to_uppercase(), section.columns[index].1 == Kind::Number)
        };
        let row = |row: &Vec<Cell>| shown.clone().map(|index| lines(section, row, index)).collect();
        page.grid(
            "  ",
            &shown.clone().map(column).collect::<Vec<_>>(),
            section.rows.iter().map(row).collect(),
        );
    }
    if section.more > 0 {
        page.line(FAINT, &format!("  and {} more (--top lists more)", section.more));
    }
}

fn lines(section: &Section, row: &[Cell], index: usize) -> Vec<String> {
    let cell = &row[index];
    let mut lines = vec![cell.text.clone()];
    if section.columns[index].1 == Kind::Subject {
        let asides = section
            .columns
            .iter()
            .zip(row)
            .filter(|((_, kind), own)| *kind == Kind::Aside && !own.text.is_empty());
        let asides: Vec<_> =
            asides.map(|((label, _), own)| format!("{}: {}", label.to_lowercase(), own.text)).collect();
        lines.extend((!asides.is_empty()).then(|| asides.join("; ")));
    }
    lines.extend(cell.notes.iter().cloned());
    lines.extend(cell.quote.as_ref().map(|quote| format!("> {}", shortened(message(quote)))));
    lines
}
