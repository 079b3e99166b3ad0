//! Evidence as it is shown: its place, its lines and the way to more.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Writer;
use crate::render::verdict::command;
use crate::render::{Verbosity, inert};
use crate::verdict::Evidence;

/// A container's working folder fills a line and says nothing.
static CONTAINER_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)/[[:alnum:]/._-]*/appcache/application_\w+/container_\w+/").expect("a valid regex")
});

pub(in crate::render::verdict) struct Quote<'v> {
    /// Whose log it is and on which host, if that is known, and the log with its line and time.
    pub place: Vec<String>,
    /// The evidence, in the log's order.
    pub lines: Vec<Line<'v>>,
    /// The same within its whole trace and the lines around it. Empty unless traces are asked for and were kept.
    pub passage: Vec<Line<'v>>,
    /// Parts that are quoted for a shell, to be joined with spaces.
    pub command: Option<Vec<String>>,
}

pub(in crate::render::verdict) struct Line<'v> {
    pub number: u64,
    pub text: Cow<'v, str>,
    pub is_evidence: bool,
    pub is_best: bool,
}

impl<'v> Quote<'v> {
    /// The passage, and the evidence that lies outside it.
    pub fn all_lines(&self) -> Vec<&Line<'v>> {
        let kept =
            self.passage.first().zip(self.passage.last()).map(|(first, last)| first.number..=last.number);
        let is_outside = |line: &&Line| kept.as_ref().is_none_or(|kept| !kept.contains(&line.number));
        let mut lines: Vec<_> = self.lines.iter().filter(is_outside).chain(&self.passage).collect();
        lines.sort_by_key(|line| line.number);
        lines
    }

    /// The same, each with what stands before its first row and before those that it is wrapped to.
    /// Only the first has a number, so that a wrapped line can be told from the next.
    pub fn numbered(&self, indent: &str) -> impl Iterator<Item = ([String; 2], &Line<'v>)> {
        let lines = self.all_lines();
        let digits = lines.last().map_or(0, |last| last.number.to_string().len());
        lines.into_iter().map(move |line| {
            let first = format!("{indent}{:>digits$} {} ", line.number, if line.is_best { '>' } else { '|' });
            ([first, format!("{indent}{:digits$} |       ", "")], line)
        })
    }
}

impl Line<'_> {
    /// The text with a frame's tab as wide as it is usually shown.
    pub fn shown(&self) -> String {
        inert(&self.text.replace('\t', "    "))
    }
}

impl<'v> Writer<'v, '_> {
    pub(super) fn quote(&self, evidence: &'v [Evidence]) -> Option<Quote<'v>> {
        let best = evidence.first()?;
        let line = |(nth, own): (usize, &'v Evidence)| Line {
            number: own.line,
            text: tidied(&own.text).into(),
            is_evidence: true,
            is_best: nth == 0,
        };
        let mut lines: Vec<_> = evidence.iter().enumerate().map(line).collect();
        lines.sort_by_key(|line| line.number);
        let passage = self.verdict.passage(best).filter(|_| self.options.verbosity == Verbosity::Traces);
        let passage = passage.iter().flat_map(|passage| passage.numbered()).map(|(number, text)| Line {
            number,
            text: text.into(),
            is_evidence: evidence.iter().any(|own| own.line == number),
            is_best: number == best.line,
        });
        Some(Quote {
            place: self.place(best),
            lines,
            passage: passage.collect(),
            command: command::surroundings(self.verdict, evidence, &self.options.inputs),
        })
    }
}

/// A frame is indented, without the jar that log4j adds. A line that was cut says so.
fn tidied(line: &str) -> String {
    let text = CONTAINER_FOLDER.replace_all(line, "…/");
    match text.starts_with("at ") {
        true => format!("    {}", text.rsplit_once(" ~[").map_or(&*text, |(frame, _)| frame)),
        false if line.chars().count() == Evidence::MAX_CHARACTERS => format!("{text}…"),
        false => text.into(),
    }
}
