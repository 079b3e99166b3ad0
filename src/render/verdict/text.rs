//! Writes a verdict as text for a terminal.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::outline::{Answer, Heading, Outline, Quote, Row, Section, Tone};
use crate::render::terminal::Page;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
const QUOTE: Style = AnsiColor::Cyan.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default();

/// How many blank lines a verdict has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    Roomy,
    /// Blank lines only stand between sections.
    Tight,
}

impl Spacing {
    /// Writes a blank line that tight spacing does without.
    fn gap(self, page: &mut Page) {
        if self == Self::Roomy {
            page.blank();
        }
    }
}

pub(super) fn verdict_text(outline: &Outline, width: usize, spacing: Spacing) -> String {
    let mut page = Page::new(width);
    write_top(&mut page, outline);
    write_answer(&mut page, &outline.answer, spacing);
    if let Some((title, steps)) = &outline.next_steps {
        page.blank();
        page.line(BOLD, title);
        for step in *steps {
            page.wrapped(PLAIN, "  - ", "    ", &step.text);
            step.command.iter().for_each(|command| page.line(QUOTE, &format!("      {command}")));
        }
    }
    outline.sections.iter().for_each(|section| write_section(&mut page, section));
    if let Some(harmless) = &outline.harmless {
        spacing.gap(&mut page);
        page.wrapped(FAINT, "", "  ", harmless);
    }
    write_warnings(&mut page, outline);
    page.text
}

/// Writes the heading and the notices below it.
pub(super) fn write_top(page: &mut Page, outline: &Outline) {
    write_heading(page, &outline.heading);
    outline.notice.iter().chain(&outline.anonymized).for_each(|notice| page.wrapped(WARNING, "", "", notice));
}

pub(super) fn write_warnings(page: &mut Page, outline: &Outline) {
    if !outline.warnings.is_empty() {
        page.blank();
    }
    outline.warnings.iter().for_each(|warning| page.wrapped(WARNING, "", "  ", warning));
    outline.more_warnings.iter().for_each(|more| page.line(FAINT, &format!("  {more}")));
}

/// The style in which an outcome is written.
pub(super) fn outcome_style(tone: Tone) -> Style {
    let colour = match tone {
        Tone::Good => AnsiColor::Green,
        Tone::Doubtful => AnsiColor::Yellow,
        Tone::Bad => AnsiColor::Red,
    };
    colour.on_default().bold()
}

fn write_heading(page: &mut Page, heading: &Heading) {
    let parts = [std::slice::from_ref(&heading.outcome), &heading.names].concat();
    page.joined(outcome_style(heading.tone), ["", "  "], "  ", "", &parts);
    if !heading.basics.is_empty() {
        page.joined(FAINT, ["", "  "], "  ", "", &heading.basics);
    }
}

fn write_answer(page: &mut Page, answer: &Answer, spacing: Spacing) {
    let pattern = answer.pattern.map(|id| format!("  [{id}]")).unwrap_or_default();
    page.blank();
    page.with_aside(BOLD, [&answer.label, "  "], answer.title, &pattern);
    if let Some(quote) = &answer.quote {
        spacing.gap(page);
        page.joined(FAINT, ["  "; 2], "  ", "", &quote.place);
        write_quote(page, "  ", quote);
        spacing.gap(page);
    }
    answer.explanation.iter().for_each(|text| page.wrapped(PLAIN, "  ", "  ", text));
    answer.details.iter().for_each(|detail| write_row(page, "  - ", detail));
    if !answer.fixes.is_empty() {
        spacing.gap(page);
    }
    let indent = blanks(&answer.fix_label);
    let bullet = if answer.fixes.len() > 1 { "- " } else { "" };
    for (nth, fix) in answer.fixes.iter().enumerate() {
        let (style, lead) = if nth == 0 { (BOLD, &answer.fix_label) } else { (PLAIN, &indent) };
        let first = format!("{lead}{bullet}");
        page.wrapped(style, &first, &blanks(&first), fix);
    }
    answer.advice.iter().for_each(|advice| page.wrapped(FAINT, &indent, &indent, advice));
}

fn write_quote(page: &mut Page, indent: &str, quote: &Quote) {
    for ([first, later], line) in quote.numbered(indent) {
        page.quoted(if line.is_evidence { QUOTE } else { PLAIN }, &first, &later, &line.shown());
    }
    quote.command.iter().for_each(|command| write_command(page, indent, command));
}

fn write_command(page: &mut Page, indent: &str, parts: &[String]) {
    page.joined(FAINT, [&format!("{indent}$ "), &format!("{indent}    ")], " ", " \\", parts);
}

fn write_section(page: &mut Page, section: &Section) {
    page.blank();
    page.wrapped(BOLD, "", "", &section.title);
    section.earlier.iter().for_each(|earlier| page.line(FAINT, &format!("  {earlier}")));
    write_rows(page, &section.rows);
    section.more.iter().for_each(|more| page.wrapped(FAINT, "  ", "  ", more));
}

pub(super) fn write_rows(page: &mut Page, rows: &[Row]) {
    let widest = rows.iter().map(|row| display_width(&row.lead)).max().unwrap_or(0);
    for row in rows {
        let padding = " ".repeat(widest - display_width(&row.lead));
        write_row(page, &if widest == 0 { "  - ".into() } else { format!("  {}{padding}  ", row.lead) }, row);
    }
}

fn write_row(page: &mut Page, lead: &str, row: &Row) {
    let indent = blanks(lead);
    page.with_aside(PLAIN, [lead, &indent], &row.text, &row.aside());
    row.cited_line.iter().for_each(|cited_line| {
        page.quoted(QUOTE, &format!("{indent}> "), &format!("{indent}  "), cited_line)
    });
    row.facts.iter().for_each(|fact| page.wrapped(PLAIN, &indent, &indent, fact));
    row.link.iter().for_each(|link| page.line(PLAIN, &format!("{indent}{link}")));
    row.command.iter().for_each(|command| write_command(page, &indent, command));
    row.explanation.iter().for_each(|text| page.wrapped(FAINT, &indent, &indent, text));
    row.fixes.iter().for_each(|fix| page.wrapped(FAINT, &format!("{indent}- "), &format!("{indent}  "), fix));
    row.quote.iter().for_each(|quote| write_quote(page, &indent, quote));
}

/// Returns as many spaces as the text is wide.
fn blanks(like: &str) -> String {
    " ".repeat(display_width(like))
}
