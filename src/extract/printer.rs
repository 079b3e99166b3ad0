//! Writes the sections that `cat` has chosen.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use super::lines::{LineCursor, LineRange};
use super::not_found::no_such_line;
use super::scope::Scope;
use crate::format::{LogKey, Section};
use crate::{Result, render};

pub(super) struct Printer<'a, W> {
    out: W,
    headings: bool,
    scope: &'a Scope,
    positions: HashMap<LogKey, LineCursor>,
    has_printed: bool,
}

impl<'a, W: Write> Printer<'a, W> {
    pub fn new(out: W, headings: bool, scope: &'a Scope) -> Self {
        Self { out, headings, scope, positions: HashMap::new(), has_printed: false }
    }

    pub fn print(&mut self, section: &Section, mut bytes: impl BufRead) -> io::Result<()> {
        let mut range = self
            .scope
            .lines_of(section)
            .map(|lines| (lines, self.positions.entry(section.key()).or_default()));
        if let Some((lines, position)) = &mut range
            && !position.skip_to(lines, &mut bytes)?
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
            Some((lines, position)) => position.copy(&lines, &mut bytes, &mut self.out),
            None => io::copy(&mut bytes, &mut self.out).map(drop),
        }
    }

    /// Flushes the output. It fails if every log ended before the first line that was asked for.
    pub fn finish(mut self) -> Result<()> {
        self.out.flush()?;
        let longest = self.positions.values().map(LineCursor::lines).max();
        match self.scope.selection.lines.zip(longest).filter(|_| !self.has_printed) {
            Some((LineRange::Between(first, _), count)) => {
                Err(no_such_line(first, count, self.positions.len()))
            }
            _ => Ok(()),
        }
    }
}
