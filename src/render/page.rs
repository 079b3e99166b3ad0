//! Text laid out for a terminal. All that is written here is made inert first.

use anstyle::Style;
use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table};
use textwrap::{Options, WordSplitter};

/// Prose is harder to read in longer lines, however wide the terminal is.
const MAX_PROSE_WIDTH: usize = 120;

/// Control characters, and those that reorder the text around them.
pub(super) fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with everything that a terminal would obey spelled out.
pub fn inert(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => out.push(' '),
            _ if is_active(character) => out.extend(character.escape_default()),
            _ => out.push(character),
        }
    }
    out
}

pub(super) struct Page {
    pub text: String,
    width: usize,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { text: String::new(), width: width.max(40) }
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// A line that is never wrapped, so that it can be copied.
    pub fn line(&mut self, style: Style, text: &str) {
        self.text.push_str(&format!("{style}{}{style:#}\n", inert(text)));
    }

    /// Wraps between words only, so that names and settings stay whole.
    pub fn wrapped(&mut self, style: Style, first: &str, later: &str, text: &str) {
        let options = Options::new(self.width.min(MAX_PROSE_WIDTH))
            .initial_indent(first)
            .subsequent_indent(later)
            .word_splitter(WordSplitter::NoHyphenation)
            .break_words(false);
        for line in textwrap::wrap(&inert(text), options) {
            self.line(style, &line);
        }
    }

    /// A table without rules, fitted to the width. Its last column is the first to wrap.
    pub fn table(&mut self, indent: &str, header: &[&str], rows: Vec<Vec<String>>) {
        let mut table = self.empty_table(indent, header);
        table.add_rows(rows.iter().map(|row| row.iter().map(|cell| inert(cell))));
        if let Some(first) = table.column_mut(0) {
            first.set_constraint(ColumnConstraint::ContentWidth);
        }
        self.put(indent, table);
    }

    /// The same with several lines in a cell. A column that is marked holds numbers.
    pub fn grid(&mut self, indent: &str, columns: &[(String, bool)], rows: Vec<Vec<Vec<String>>>) {
        let header: Vec<_> = columns.iter().map(|(label, _)| label.as_str()).collect();
        let mut table = self.empty_table(indent, &header);
        let cell = |lines: &Vec<String>| lines.iter().map(|line| inert(line)).collect::<Vec<_>>().join("\n");
        table.add_rows(rows.iter().map(|row| row.iter().map(cell)));
        for (column, _) in table.column_iter_mut().zip(columns).filter(|(_, (_, is_number))| *is_number) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        self.put(indent, table);
    }

    fn empty_table(&self, indent: &str, header: &[&str]) -> Table {
        let mut table = Table::new();
        let width = u16::try_from(self.width - indent.len()).unwrap_or(u16::MAX);
        table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        if !header.is_empty() {
            table.set_header(header);
        }
        table
    }

    fn put(&mut self, indent: &str, mut table: Table) {
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        for line in table.lines() {
            self.line(Style::new(), format!("{indent}{line}").trim_end());
        }
    }
}
