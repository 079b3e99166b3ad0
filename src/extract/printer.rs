//! Writes the sections that `cat` has chosen.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use super::lines::{LineCursor, LineRange};
use crate::format::{LogKey, Section};
use crate::{Error, Result, render};

pub(super) struct Printer<W> {
    out: W,
    headings: bool,
    lines: Option<LineRange>,
    positions: HashMap<LogKey, LineCursor>,
    has_printed: bool,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, headings: bool, lines: Option<LineRange>) -> Self {
        Self { out, headings, lines, positions: HashMap::new(), has_printed: false }
    }

    pub fn print(&mut self, section: &Section, mut bytes: impl BufRead) -> io::Result<()> {
        let mut range = self.lines.map(|lines| (lines, self.positions.entry(section.key()).or_default()));
        if let Some((lines, position)) = &mut range
            && !position.skip_to(*lines, &mut bytes)?
        {
            return Ok(());
        }
        if self.headings {
            let Section { name, origin, .. } = section;
            let name = if name.is_bare_text() { origin.name.to_string() } else { name.to_string() };
            let gap = if self.has_printed { "\n" } else { "" };
            writeln!(self.out, "{gap}==> {} <==", render::inert(&name))?;
        }
        self.has_printed = true;
        match range {
            Some((lines, position)) => position.copy(lines, &mut bytes, &mut self.out),
            None => io::copy(&mut bytes, &mut self.out).map(drop),
        }
    }

    /// Flushes the output. It fails if every log ended before the first line that was asked for.
    pub fn finish(mut self) -> Result<()> {
        self.out.flush()?;
        let longest = self.positions.values().map(LineCursor::lines).max();
        let Some((lines, count)) = self.lines.zip(longest).filter(|_| !self.has_printed) else {
            return Ok(());
        };
        let log = if self.positions.len() > 1 { "longest log" } else { "log" };
        let end = if count == 0 { "is empty".into() } else { format!("ends with line {count}") };
        Err(Error::NotFound(format!("there is no line {}: the {log} {end}", lines.first)))
    }
}
