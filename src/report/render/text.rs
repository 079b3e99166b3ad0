//! A report for a terminal: the summary first, and then the tables.

use anstyle::Style;

use super::cells::{Cell, ColumnKind};
use super::sections::{self, Section};
use super::{Table, summary};
use crate::message::{Argument, Language, message};
use crate::privacy::Masked;
use crate::render::terminal::Page;
use crate::report::Report;
use crate::text::words;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// How many rows are shown without `--top`: of a table that was asked for alone, of the causes in a whole
/// report, and of its other tables.
const ROWS_OF_SINGLE_TABLE: usize = 20;
const ROWS_OF_CAUSES: usize = 10;
const ROWS_OF_OTHER_TABLES: usize = 5;

/// The report for a terminal that is `width` columns wide, with ANSI colours. It has every table that has
/// something to say, or `only` one. Each table has at most `top` rows.
pub fn text(report: &Masked<Report>, only: Option<Table>, top: Option<usize>, width: usize) -> String {
    let mut page = Page::new(width);
    page.wrapped(BOLD, "", "", &summary::headline(report));
    let details = summary::details(report);
    if !details.is_empty() {
        page.wrapped(PLAIN, "", "", &details);
    }
    if let Some(table) = only {
        write_section(
            &mut page,
            &Section::new(report, table, top.unwrap_or(ROWS_OF_SINGLE_TABLE)),
            report.language,
        );
        return page.text;
    }
    let highlights = summary::highlights(report);
    if !highlights.is_empty() {
        page.blank();
    }
    highlights.iter().for_each(|highlight| page.wrapped(PLAIN, "  - ", "    ", highlight));
    for table in sections::worth_showing(report) {
        let rows = top.unwrap_or(if table == Table::Causes { ROWS_OF_CAUSES } else { ROWS_OF_OTHER_TABLES });
        let mut section = Section::new(report, table, rows);
        // To keep the whole report short, only the causes quote a log line.
        if table != Table::Causes {
            section.rows.iter_mut().flatten().for_each(|cell| cell.quote = None);
        }
        write_section(&mut page, &section, report.language);
    }
    page.text
}

fn write_section(page: &mut Page, section: &Section, language: Language) {
    page.blank();
    page.wrapped(BOLD, "", "", &section.heading);
    page.wrapped(PLAIN, "", "", &section.answer);
    if !section.rows.is_empty() {
        let is_filled = |index: usize| section.rows.iter().any(|row| !row[index].text.is_empty());
        let shown = (0..section.columns.len())
            .filter(|&index| section.columns[index].1 != ColumnKind::Detail && is_filled(index));
        let column = |index: usize| {
            let (label, kind) = &section.columns[index];
            (label.to_uppercase(), *kind == ColumnKind::Number)
        };
        let row =
            |row: &Vec<Cell>| shown.clone().map(|index| cell_lines(section, row, index, language)).collect();
        page.grid(
            "  ",
            &shown.clone().map(column).collect::<Vec<_>>(),
            section.rows.iter().map(row).collect(),
        );
    }
    if let Some(more) = &section.more {
        page.line(FAINT, &format!("  {more}"));
    }
}

/// The lines of the cell at `index`. The subject's cell also holds the row's details.
fn cell_lines(section: &Section, row: &[Cell], index: usize, language: Language) -> Vec<String> {
    let cell = &row[index];
    let mut lines = vec![cell.text.clone()];
    if section.columns[index].1 == ColumnKind::Subject {
        let details = section.columns.iter().zip(row);
        let details =
            details.filter(|((_, kind), cell)| *kind == ColumnKind::Detail && !cell.text.is_empty());
        let details = details.map(|((label, _), cell)| {
            message!(
                report_detail,
                label = Argument::Code(label.to_lowercase()),
                value = Argument::Quote(cell.text.clone())
            )
        });
        let line = details.reduce(|first, next| message!(report_detail_list, first = first, next = next));
        lines.extend(line.map(|line| language.say(line)));
    }
    lines.extend(cell.notes.iter().cloned());
    lines.extend(cell.quote.as_ref().map(|quote| format!("> {}", words::shortened(words::message(quote)))));
    lines
}
