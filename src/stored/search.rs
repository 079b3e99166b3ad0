//! Decides whether the inputs are logs to diagnose or stored verdicts to show.
//!
//! They are stored verdicts if at least one file holds verdicts and no file holds logs. The search looks at the
//! start of each file in turn and stops at the first that holds logs, which is nearly always the very first.
//! What it has opened it hands on still open, so a pipe loses nothing and no server is asked twice.

use crate::Error;
use crate::format::verdicts::holds_verdicts;
use crate::format::{self, Sections};
use crate::source::{Input, Member, Spool};

/// What the inputs hold.
pub(crate) enum Contents {
    /// All the inputs, to be parsed. The parser skips any file of verdicts among them, with a warning.
    Logs(Vec<Input>),
    Verdicts {
        /// The inputs that hold verdicts, for [`super::open`].
        inputs: Vec<Input>,
        /// Why each of the other files was not read.
        warnings: Vec<String>,
    },
}

pub(crate) fn search(inputs: Vec<Input>) -> Contents {
    let mut inputs = inputs.into_iter().map(Input::skipping_verdicts);
    let (mut search, mut searched) = (Search::default(), Vec::new());
    for input in inputs.by_ref() {
        searched.push(search.look_into(input));
        if search.has_found_logs {
            break;
        }
    }
    if search.has_found_logs || search.verdict_inputs.is_empty() {
        return Contents::Logs(searched.into_iter().chain(inputs).collect());
    }
    Contents::Verdicts { inputs: search.verdict_inputs, warnings: warnings_about_other_files(searched) }
}

#[derive(Default)]
struct Search {
    has_found_logs: bool,
    /// Unread inputs for the verdicts found so far. They are parsed only if no logs turn up.
    verdict_inputs: Vec<Input>,
    /// Holds copies of the verdicts in an archive that comes through a pipe.
    spool: Spool,
}

impl Search {
    /// Looks at the input's files, up to the first that holds logs. Returns an input with the same files.
    fn look_into(&mut self, input: Input) -> Input {
        let (input_name, wanted) = (input.name.clone(), input.wanted);
        let mut reopened = input.reopen();
        let is_pipe = reopened.is_none();
        input.peek(|files| {
            let mut seen = Vec::new();
            for file in files {
                if !holds_verdicts(&file) {
                    let (file, holds_logs) = format::screen(file, wanted);
                    seen.push(file);
                    self.has_found_logs = holds_logs;
                    if holds_logs {
                        break;
                    }
                    continue;
                }
                seen.push(file.head_only());
                if is_pipe {
                    let is_in_archive = file.name != input_name;
                    let kept = if is_in_archive { self.copy(file) } else { Input::from_member(file) };
                    self.verdict_inputs.push(wanted.into_iter().fold(kept, Input::only));
                } else {
                    // Opened again, an archive gives all its files of verdicts, so it is listed only once.
                    self.verdict_inputs.extend(reopened.take());
                }
            }
            seen
        })
    }

    /// Copies a file out of a piped archive, because the search has to read on past it.
    fn copy(&mut self, Member { name, path, opened }: Member) -> Input {
        let copied = opened.and_then(|mut opened| self.spool.add(&mut opened.stream));
        Input::from_copy(name, path, copied.map(|(bytes, _)| bytes))
    }
}

/// The warnings that the format stage gives for the searched files that hold neither logs nor verdicts.
fn warnings_about_other_files(searched: Vec<Input>) -> Vec<String> {
    let other_files = searched.into_iter().flat_map(|input| {
        let wanted = input.wanted;
        let files = input.open().filter(|file| !holds_verdicts(file));
        files.map(move |file| wanted.into_iter().fold(Input::from_member(file), Input::only))
    });
    let mut sections = Sections::new(other_files.collect());
    while sections.next_section().is_some() {}
    match sections.finish() {
        Err(Error::NothingRead(reasons)) => reasons,
        _ => Vec::new(),
    }
}
