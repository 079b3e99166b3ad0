//! A verdict for a terminal.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::Options;
use super::outline::{Answer, Heading, Outline, Quote, Row, Section, Tone};
use crate::Verdict;
use crate::privacy::ToMasked;
use crate::render::terminal::Page;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const QUOTE: Style = AnsiColor::Cyan.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default();

/// The verdicts for a terminal, with ANSI colours.
pub fn text(verdicts: &[impl ToMasked<Value = Verdict>], options: &Options) -> String {
    let sheets =
        verdicts.iter().map(|verdict| sheet(&Outline::of(&verdict.to_masked(), options), options.width));
    sheets.collect::<Vec<_>>().join("\n\n")
}

fn sheet(outline: &Outline, width: usize) -> String {
    let mut page = Page::new(width);
    heading(&mut page, &outline.heading);
    outline.notice.iter().chain(&outline.anonymized).for_each(|notice| page.wrapped(WARNING, "", "", notice));
    answer(&mut page, &outline.answer);
    if let Some((title, steps)) = &outline.next_steps {
        page.blank();
        page.line(BOLD, title);
        for step in *steps {
            page.wrapped(PLAIN, "  - ", "    ", &step.text);
            step.command.iter().for_each(|command| page.line(QUOTE, &format!("      {command}")));
        }
    }
    outline.sections.iter().for_each(|own| section(&mut page, own));
    if let Some(harmless) = &outline.harmless {
        page.blank();
        page.wrapped(FAINT, "", "  ", harmless);
    }
    if !outline.warnings.is_empty() {
        page.blank();
    }
    outline.warnings.iter().for_each(|warning| page.wrapped(WARNING, "", "  ", warning));
    outline.more_warnings.iter().for_each(|more| page.line(FAINT, &format!("  {more}")));
    page.text
}

fn heading(page: &mut Page, heading: &Heading) {
    let colour = match heading.tone {
        Tone::Good => AnsiColor::Green,
        Tone::Doubtful => AnsiColor::Yellow,
        Tone::Bad => AnsiColor::Red,
    };
    let parts = [std::slice::from_ref(&heading.outcome), &heading.names].concat();
    page.joined(colour.on_default().bold(), ["", "  "], "  ", "", &parts);
}

fn answer(page: &mut Page, answer: &Answer) {
    let pattern = answer.pattern.map(|id| format!("  [{id}]")).unwrap_or_default();
    page.blank();
    page.with_aside(BOLD, [&answer.label, "  "], answer.title, &pattern);
    if let Some(own) = &answer.quote {
        page.blank();
        page.joined(FAINT, ["  "; 2], "  ", "", &own.place);
        quote(page, "  ", own);
        page.blank();
    }
    answer.explanation.iter().for_each(|text| page.wrapped(PLAIN, "  ", "  ", text));
    answer.details.iter().for_each(|detail| row(page, "  - ", detail));
    if !answer.fixes.is_empty() {
        page.blank();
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

fn quote(page: &mut Page, indent: &str, quote: &Quote) {
    for ([first, later], line) in quote.numbered(indent) {
        page.quoted(if line.is_evidence { QUOTE } else { PLAIN }, &first, &later, &line.shown());
    }
    if let Some(command) = &quote.command {
        page.joined(FAINT, [&format!("{indent}$ "), &format!("{indent}    ")], " ", " \\", command);
    }
}

fn section(page: &mut Page, section: &Section) {
    page.blank();
    page.wrapped(BOLD, "", "", &section.title);
    section.earlier.iter().for_each(|earlier| page.line(FAINT, &format!("  {earlier}")));
    let widest = section.rows.iter().map(|row| display_width(&row.lead)).max().unwrap_or(0);
    for own in &section.rows {
        let padding = " ".repeat(widest - display_width(&own.lead));
        row(page, &if widest == 0 { "  - ".into() } else { format!("  {}{padding}  ", own.lead) }, own);
    }
    section.more.iter().for_each(|more| page.line(FAINT, &format!("  {more}")));
}

fn row(page: &mut Page, lead: &str, row: &Row) {
    let indent = blanks(lead);
    page.with_aside(PLAIN, [lead, &indent], &row.text, &row.aside());
    row.said.iter().for_each(|said| page.quoted(QUOTE, &format!("{indent}> "), &format!("{indent}  "), said));
    row.explanation.iter().for_each(|text| page.wrapped(FAINT, &indent, &indent, text));
    row.fixes.iter().for_each(|fix| page.wrapped(FAINT, &format!("{indent}- "), &format!("{indent}  "), fix));
    row.quote.iter().for_each(|own| quote(page, &indent, own));
}

fn blanks(like: &str) -> String {
    " ".repeat(display_width(like))
}
