//! `grep`: the lines of all logs that match a regex.

mod context;
mod reader;
mod search;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};

use self::context::ContextFilter;
use self::reader::GrepReader;
pub use self::search::Search;
use super::found::Found;
use super::rows::Rows;
use super::scope::Scope;
use super::selection::Selection;
use super::survey::Survey;
use super::walk::Walk;
use crate::diagnose::Question;
use crate::parse::ParseOptions;
use crate::privacy::secrets::EchoMasker;
use crate::{Error, Input, Library, Result};

/// Searches the chosen logs. The input is read once, or twice if the selection needs that.
pub fn grep(inputs: Vec<Input>, library: &Library, selection: &Selection, search: &Search) -> Result<Found> {
    let matcher = matcher(search)?;
    let (scope, inputs) = Scope::new(selection, inputs)?;
    let (survey, inputs) = Survey::if_needed(
        selection.chooses_processes() || search.masks_first,
        inputs,
        library,
        Question::Nothing,
    )?;
    let echoes = survey.as_ref().filter(|_| search.masks_first).map(|it| EchoMasker::new(it.secrets.clone()));
    let walk = Walk {
        library,
        scope: &scope,
        survey: survey.as_ref(),
        collects_secrets: !search.only_counts,
        options: ParseOptions { whole_lines: true, ..ParseOptions::default() },
    };
    let (mut rows, mut counts) = (Rows::default(), Vec::new());
    let mut filter = ContextFilter::new(search);
    let new_reader = || GrepReader::new(search, matcher.clone(), echoes.as_ref());
    let walked =
        walk.run(inputs, new_reader, |log, lines| filter.add(log, &lines, &mut rows, &mut counts))?;
    Ok(Found::new(walked, selection, rows, &counts))
}

fn matcher(search: &Search) -> Result<RegexMatcher> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(search.ignores_case).fixed_strings(search.is_fixed).word(search.whole_words);
    builder
        .multi_line(true)
        .crlf(true)
        .build(&search.pattern)
        .map_err(|error| Error::Refused(format!("{error}\nto search for this text as it is, add -F")))
}
