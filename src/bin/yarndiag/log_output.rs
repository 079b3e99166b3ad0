//! Prints what `grep` and `merge` have found.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use yarndiag::Result;
use yarndiag::extract::Found;
use yarndiag::render::LineWriter;

use crate::options::TextOrJson;
use crate::terminal::warn;

/// What is printed of the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Lines,
    /// Lines, with `--` between those that are not neighbours.
    Groups,
    Counts,
    Names,
}

/// The warnings come last, where they don't scroll away.
pub fn print(mut found: Found, shown: Shown, format: TextOrJson) -> Result<()> {
    let (warnings, stdout) = (std::mem::take(&mut found.warnings), io::stdout());
    let mut writer = LineWriter::default();
    writer.short_ids = stdout.is_terminal() && found.is_of_one_application();
    (writer.colour, writer.separators) =
        (AutoStream::choice(&stdout) != ColorChoice::Never, shown == Shown::Groups);
    let out = &mut BufWriter::with_capacity(64 << 10, stdout.lock());
    let written = match (shown, format) {
        (Shown::Lines | Shown::Groups, TextOrJson::Text) => found.each(|line| writer.text(line, out)),
        (Shown::Lines | Shown::Groups, TextOrJson::Json) => found.each(|line| LineWriter::json(line, out)),
        (_, TextOrJson::Text) => (found.counts.iter()).try_for_each(|(log, count)| {
            writer.count(log, Some(*count).filter(|_| shown == Shown::Counts), out)
        }),
        (_, TextOrJson::Json) => {
            found.counts.iter().try_for_each(|(log, count)| LineWriter::json_count(log, *count, out))
        }
    };
    let written = written.and_then(|()| out.flush());
    warn(&warnings);
    Ok(written?)
}
