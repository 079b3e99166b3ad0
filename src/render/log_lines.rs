//! Writes the lines of `grep` and the records of `merge`, each tagged with where it is from.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use jiff::civil::DateTime;
use serde::Serialize;

use super::terminal::{inert, inert_with_tabs};
use crate::ids::{ContainerId, short_id};
use crate::privacy::Masked;

/// Says which log a line is in. Its fields are those of a verdict's evidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LogLabel {
    pub container: Option<ContainerId>,
    pub node: Option<String>,
    pub log_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
}

impl LogLabel {
    pub(crate) fn are_of_one_application<'a>(labels: impl Iterator<Item = &'a Self>) -> bool {
        let mut applications = labels.filter_map(|label| Some(label.container?.application));
        applications.next().is_none_or(|first| applications.all(|other| other == first))
    }

    /// Returns `container/log`, which is the log's path below the folder of `split`. `is_short` leaves out all but
    /// the end of the container's id.
    pub(super) fn tag(&self, is_short: bool) -> String {
        let id = self.container.map(|id| if is_short { short_id(&id.to_string()) } else { id.to_string() });
        let path = match id {
            Some(id) => format!("{id}/{}", self.log_type.as_deref().unwrap_or_default()),
            None => self.input.iter().chain(&self.log_type).cloned().collect::<Vec<_>>().join("/"),
        };
        inert(&path) + &self.part.map(|part| format!(" (part {part})")).unwrap_or_default()
    }
}

/// A line or a whole record.
#[derive(Clone, Serialize)]
pub struct LogLine<'a> {
    #[serde(flatten)]
    pub log: &'a LogLabel,
    /// The number of its first line.
    pub line: u64,
    pub time: Option<DateTime>,
    pub text: Cow<'a, str>,
    #[serde(rename = "context", skip_serializing_if = "std::ops::Not::not")]
    pub is_context: bool,
}

/// Writes lines as grep does: `log:number:text`, with `-` for `:` in a line of context and in the later lines of a
/// record.
#[derive(Default)]
pub struct LineWriter {
    /// Whether only the end of a container's id is written.
    pub short_ids: bool,
    pub colour: bool,
    /// Whether `--` is written between lines that are not neighbours.
    pub separators: bool,
    /// The latest line's log, its tag, and the number of the line after it.
    latest: Option<(LogLabel, String, u64)>,
}

impl LineWriter {
    pub fn text(&mut self, found: &Masked<LogLine>, out: &mut impl Write) -> io::Result<()> {
        let is_same_log = self.latest.as_ref().is_some_and(|(log, ..)| log == found.log);
        if self.separators
            && self.latest.as_ref().is_some_and(|(.., next)| !is_same_log || *next != found.line)
        {
            out.write_all(b"--\n")?;
        }
        if !is_same_log {
            self.latest = Some((found.log.clone(), self.styled_tag(found.log), 0));
        }
        let (_, tag, next) = self.latest.as_mut().expect("it was just set");
        for (number, line) in (found.line..).zip(found.text.split('\n')) {
            let gap = if found.is_context || number > found.line { "-" } else { ":" };
            for part in [tag, gap, itoa::Buffer::new().format(number), gap, &inert_with_tabs(line), "\n"] {
                out.write_all(part.as_bytes())?;
            }
            *next = number + 1;
        }
        Ok(())
    }

    pub fn json(found: &Masked<LogLine>, out: &mut impl Write) -> io::Result<()> {
        out.write_all(super::json_line(found).as_bytes())
    }

    /// Writes a log's name, and its number of matches if that is given.
    pub fn count(&self, log: &Masked<LogLabel>, count: Option<u64>, out: &mut impl Write) -> io::Result<()> {
        writeln!(
            out,
            "{}{}",
            self.styled_tag(log),
            count.map(|count| format!(":{count}")).unwrap_or_default()
        )
    }

    pub fn json_count(log: &Masked<LogLabel>, count: u64, out: &mut impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Count<'a> {
            #[serde(flatten)]
            log: &'a LogLabel,
            count: u64,
        }
        out.write_all(super::json_line(&Masked::already_masked(Count { log, count })).as_bytes())
    }

    /// Neighbouring containers get different colours, so that each can be followed among the others.
    fn styled_tag(&self, log: &LogLabel) -> String {
        use AnsiColor::{Blue, Cyan, Green, Magenta, Yellow};
        let colours = [Blue, Magenta, Cyan, Green, Yellow];
        let colour = colours[log.container.map_or(0, |id| id.number as usize % colours.len())];
        let style = if self.colour { colour.on_default() } else { Style::new() };
        format!("{style}{}{style:#}", log.tag(self.short_ids))
    }
}
