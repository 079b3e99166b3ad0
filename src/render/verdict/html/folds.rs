//! Lines of a log, with the long runs of stack frames folded.

use askama::Template;

use crate::message::message;
use crate::render::verdict::outline::Line;
use crate::verdict::Language;

/// The lines of a run that stay open: those nearest to where it was thrown.
const KEPT: usize = 2;

/// Fewer are not worth a click.
const LEAST_FOLDED: usize = 3;

#[derive(Template)]
#[template(path = "verdict/html/log.html")]
pub(super) struct Log<'a> {
    runs: Vec<Run<'a>>,
    /// Of the largest line number, as far as the style sheet has classes for them.
    digits: usize,
}

struct Run<'a> {
    lines: Vec<&'a Line<'a>>,
    /// What stands for the lines, if they are folded.
    summary: Option<String>,
    follows_gap: bool,
}

impl<'a> Log<'a> {
    pub fn of(lines: impl IntoIterator<Item = &'a Line<'a>>, language: &Language) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        let mut runs = Vec::new();
        for stretch in lines.chunk_by(|line, next| next.number - line.number <= 1) {
            let first = runs.len();
            for (lines, is_folded) in parts(stretch).filter(|(lines, _)| !lines.is_empty()) {
                let summary = is_folded.then(|| language.say(message!(folded_lines, count = lines.len())));
                runs.push(Run {
                    lines: lines.to_vec(),
                    summary,
                    follows_gap: first > 0 && runs.len() == first,
                });
            }
        }
        Self { runs, digits: lines.last().map_or(0, |last| last.number.to_string().len()).clamp(3, 9) }
    }
}

/// Consecutive lines in runs, each with whether it is folded. Evidence never is.
fn parts<'s, 'a>(lines: &'s [&'a Line<'a>]) -> impl Iterator<Item = (&'s [&'a Line<'a>], bool)> {
    let may_fold = |line: &Line| !line.is_evidence && is_inside_trace(&line.text);
    lines.chunk_by(move |line, next| may_fold(line) && may_fold(next)).flat_map(|run| {
        let starts = |start| run.iter().filter(|line| line.text.trim_start().starts_with(start)).count();
        let (java, python) = (starts("at "), starts("File \""));
        // Indented lines may also be a query's plan or a message, which stay open.
        if run.len() < KEPT + LEAST_FOLDED || (java + python) * 4 < run.len() {
            return [(run, false), (&[], false)];
        }
        // Python prints the innermost call last.
        let (first, last) = run.split_at(if python > java { run.len() - KEPT } else { KEPT });
        [(first, python > java), (last, python <= java)]
    })
}

fn is_inside_trace(line: &str) -> bool {
    let text = line.trim_start();
    let is_link = ["Caused by:", "Suppressed:"].iter().any(|start| text.starts_with(start));
    text.starts_with("at ") || (text.len() < line.len() && !is_link)
}
