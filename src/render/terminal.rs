//! Lays out text for a terminal.
//!
//! Everything that is written here is first made *inert*: each *active* character, which a terminal would
//! interpret and not show, is replaced with an escape sequence that is plain text.

use anstyle::Style;
use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table};
use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::text::words::is_wide;

/// Prose is harder to read in longer lines, however wide the terminal is.
const MAX_PROSE_WIDTH: usize = 120;

/// A command in backticks stays on one line up to this length, so that it can be copied.
const MAX_WHOLE_COMMAND: usize = 56;

/// Whether this is a control character, or one that reorders the text around it.
pub(super) fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns the text with every character that a terminal would interpret escaped. A tab becomes a space.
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

/// Like [`inert`], but tabs stay, and a text that needs no change is not copied.
pub(super) fn inert_with_tabs(text: &str) -> std::borrow::Cow<'_, str> {
    // Without an early exit, the compiler tests many bytes at a time.
    match text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\t')) {
        true => text.into(),
        false => text.split('\t').map(inert).collect::<Vec<_>>().join("\t").into(),
    }
}

/// Wraps text between words. `first` and `later` are the prefixes of the first line and of the others.
pub(super) fn wrap(width: usize, [first, later]: [&str; 2], text: &str) -> Vec<String> {
    let options = Options::new(width)
        .initial_indent(first)
        .subsequent_indent(later)
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::wrap(&inert(text), options).into_iter().map(String::from).collect()
}

/// Splits a line at the places where it may be wrapped. These are after a space, and next to a Chinese
/// character unless that would separate it from its punctuation. Unicode's own rules are not used, because
/// they would also divide a path or an option.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let may_break = |before: char, after: char| {
        let is_attached = after == ' '
            || (before != ' ' && "，。；：、！？）」”,.;:)".contains(after))
            || "（「“(".contains(before);
        !is_attached && (before == ' ' || is_wide(before) || is_wide(after))
    };
    let pairs = line.chars().zip(line.char_indices().skip(1));
    let ticks: Vec<_> = line.match_indices('`').map(|(at, _)| at).collect();
    let is_in_command = move |at: &usize| {
        let next = ticks.partition_point(|tick| tick < at);
        next % 2 == 1 && ticks.get(next).is_some_and(|end| end - ticks[next - 1] <= MAX_WHOLE_COMMAND)
    };
    let ends = pairs.filter(move |&(before, (_, after))| may_break(before, after)).map(|(_, (at, _))| at);
    let ends = ends.filter(move |at| !is_in_command(at));
    Box::new(
        ends.chain([line.len()])
            .scan(0, |start, end| Some(Word::from(&line[std::mem::replace(start, end)..end]))),
    )
}

/// Returns how many rows the text takes on a terminal of this width, which wraps longer lines itself.
pub(super) fn rows_on_screen(text: &str, width: usize) -> usize {
    text.lines().map(|line| display_width(line).div_ceil(width.max(1)).max(1)).sum()
}

/// Builds terminal output of a given width, line by line.
pub(crate) struct Page {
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

    /// Writes a line that is never wrapped, so that it can be copied.
    pub fn line(&mut self, style: Style, text: &str) {
        self.text.push_str(&format!("{style}{}{style:#}\n", inert(text)));
    }

    /// Writes a paragraph. It is wrapped only between words, so that names and settings stay whole.
    pub fn wrapped(&mut self, style: Style, first: &str, later: &str, text: &str) {
        self.with_aside(style, [first, later], text, "");
    }

    /// Like [`Self::wrapped`], followed by an `aside` such as a note in brackets. If the aside doesn't fit on
    /// the last line, it starts a new one.
    pub fn with_aside(&mut self, style: Style, indents: [&str; 2], text: &str, aside: &str) {
        let width = self.width.min(MAX_PROSE_WIDTH);
        let (mut lines, aside) = (wrap(width, indents, text), inert(aside));
        match lines.last_mut() {
            Some(last) if aside.is_empty() || display_width(last) + display_width(&aside) <= width => {
                *last += &aside;
            }
            _ => lines.extend(wrap(width, [indents[1]; 2], aside.trim_start())),
        }
        lines.iter().for_each(|line| self.line(style, line));
    }

    /// Writes a line of a log. Unlike prose, it may take the whole width.
    pub fn quoted(&mut self, style: Style, first: &str, later: &str, text: &str) {
        wrap(self.width, [first, later], text).iter().for_each(|line| self.line(style, line));
    }

    /// Writes parts with `gap` between them, on as few lines as possible and without dividing any. `ending`
    /// is added to each line but the last.
    pub fn joined(&mut self, style: Style, indents: [&str; 2], gap: &str, ending: &str, parts: &[String]) {
        let mut line = indents[0].to_owned();
        for (nth, part) in parts.iter().enumerate() {
            let closing = if nth + 1 < parts.len() { ending } else { "" };
            if nth > 0 && display_width(&[&line, gap, &inert(part), closing].concat()) > self.width {
                self.line(style, &(line + ending));
                line = indents[1].to_owned();
            } else if nth > 0 {
                line += gap;
            }
            line += part;
        }
        self.line(style, &line);
    }

    /// Writes a table without borders, fitted to the width. Its last column is the first to wrap.
    pub fn table(&mut self, indent: &str, header: &[&str], rows: Vec<Vec<String>>) {
        let mut table = self.empty_table(indent, header);
        table.add_rows(rows.iter().map(|row| row.iter().map(|cell| inert(cell))));
        if let Some(first) = table.column_mut(0) {
            first.set_constraint(ColumnConstraint::ContentWidth);
        }
        self.write_table(indent, table);
    }

    /// Like [`Self::table`], with several lines in a cell. Each column has a label and a flag that says
    /// whether it holds numbers, which are aligned to the right. If no column has a label, there is no header.
    pub fn grid(&mut self, indent: &str, columns: &[(String, bool)], rows: Vec<Vec<Vec<String>>>) {
        let header: Vec<_> = columns.iter().map(|(label, _)| label.as_str()).collect();
        let header = if header.concat().is_empty() { Vec::new() } else { header };
        let mut table = self.empty_table(indent, &header);
        let cell = |lines: &Vec<String>| lines.iter().map(|line| inert(line)).collect::<Vec<_>>().join("\n");
        table.add_rows(rows.iter().map(|row| row.iter().map(cell)));
        for (column, _) in table.column_iter_mut().zip(columns).filter(|(_, (_, is_number))| *is_number) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        self.write_table(indent, table);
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

    fn write_table(&mut self, indent: &str, mut table: Table) {
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        for line in table.lines() {
            self.line(Style::new(), format!("{indent}{line}").trim_end());
        }
    }
}
