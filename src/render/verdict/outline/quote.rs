//! Prepares evidence for display: where it was logged, its lines, and the command that shows more of the log.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::OutlineWriter;
use crate::render::verdict::command;
use crate::render::{Verbosity, inert};
use crate::verdict::Evidence;

/// Matches a container's working folder, which is left out because it fills a line and says nothing useful.
static CONTAINER_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)/[[:alnum:]/._-]*/appcache/application_\w+/container_\w+/").expect("a valid regex")
});

pub(in crate::render::verdict) struct Quote<'v> {
    /// Where the best line was logged: the container and its host if they are known, and the log with the
    /// line's number and time.
    pub place: Vec<String>,
    /// The same in a few words, such as `stderr:12 in …_01_000002`.
    pub short_place: String,
    /// The evidence, in the log's order.
    pub lines: Vec<QuotedLine<'v>>,
    /// The evidence within its whole stack trace and the lines around it. Empty unless traces were asked for
    /// and the verdict has them.
    pub passage: Vec<QuotedLine<'v>>,
    /// The command that shows more of the log. Its parts are quoted for a shell, and are to be joined with
    /// spaces.
    pub command: Option<Vec<String>>,
}

pub(in crate::render::verdict) struct QuotedLine<'v> {
    pub number: u64,
    pub text: Cow<'v, str>,
    pub is_evidence: bool,
    pub is_best: bool,
}

impl<'v> Quote<'v> {
    /// Returns the passage's lines and any evidence outside it, in the log's order.
    pub fn all_lines(&self) -> Vec<&QuotedLine<'v>> {
        let kept =
            self.passage.first().zip(self.passage.last()).map(|(first, last)| first.number..=last.number);
        let is_outside = |line: &&QuotedLine| kept.as_ref().is_none_or(|kept| !kept.contains(&line.number));
        let mut lines: Vec<_> = self.lines.iter().filter(is_outside).chain(&self.passage).collect();
        lines.sort_by_key(|line| line.number);
        lines
    }

    /// Like [`Self::all_lines`], with two prefixes for each line: one for its first row, and one for the rows
    /// that it wraps onto. Only the first has the line number, so that a wrapped row can be told from the
    /// next line.
    pub fn numbered(&self, indent: &str) -> impl Iterator<Item = ([String; 2], &QuotedLine<'v>)> {
        let lines = self.all_lines();
        let digits = lines.last().map_or(0, |last| last.number.to_string().len());
        lines.into_iter().map(move |line| {
            let first = format!("{indent}{:>digits$} {} ", line.number, if line.is_best { '>' } else { '|' });
            ([first, format!("{indent}{:digits$} |       ", "")], line)
        })
    }
}

impl QuotedLine<'_> {
    /// Returns the text made inert, with each tab as four spaces.
    pub fn shown(&self) -> String {
        inert(&self.text.replace('\t', "    "))
    }
}

impl<'v> OutlineWriter<'v, '_> {
    pub(super) fn quote(&self, evidence: &'v [Evidence]) -> Option<Quote<'v>> {
        let best = evidence.first()?;
        let line = |(nth, evidence): (usize, &'v Evidence)| QuotedLine {
            number: evidence.line,
            text: tidied(&evidence.text).into(),
            is_evidence: true,
            is_best: nth == 0,
        };
        let mut lines: Vec<_> = evidence.iter().enumerate().map(line).collect();
        lines.sort_by_key(|line| line.number);
        let passage = self.verdict.passage(best).filter(|_| self.options.verbosity == Verbosity::Traces);
        let passage =
            passage.iter().flat_map(|passage| passage.numbered()).map(|(number, text)| QuotedLine {
                number,
                text: text.into(),
                is_evidence: evidence.iter().any(|line| line.line == number),
                is_best: number == best.line,
            });
        Some(Quote {
            place: self.place(best),
            short_place: self.short_place(best),
            lines,
            passage: passage.collect(),
            command: command::cat_command(self.verdict, evidence, &self.options.inputs),
        })
    }
}

/// Prepares a line for display. A stack frame is indented and loses the jar that log4j appends, and a line
/// that was cut gets a `…`.
fn tidied(line: &str) -> String {
    let text = CONTAINER_FOLDER.replace_all(line, "…/");
    match text.starts_with("at ") {
        true => format!("    {}", text.rsplit_once(" ~[").map_or(&*text, |(frame, _)| frame)),
        false if line.chars().count() == Evidence::MAX_CHARACTERS => format!("{text}…"),
        false => text.into(),
    }
}
