//! Shows lines of a log, with long runs of stack frames folded.

use askama::Template;

use crate::message::message;
use crate::render::verdict::outline::QuotedLine;
use crate::verdict::Language;

/// How many frames of a run stay visible. They are those nearest to where the exception was thrown.
const KEPT: usize = 2;

/// The fewest lines that are folded. Fewer are not worth a click.
const LEAST_FOLDED: usize = 3;

#[derive(Template)]
#[template(path = "verdict/html/log.html")]
pub(super) struct Log<'a> {
    runs: Vec<Run<'a>>,
    /// How many digits the largest line number has, within the range that the style sheet has classes for.
    digits: usize,
}

struct Run<'a> {
    lines: Vec<&'a QuotedLine<'a>>,
    /// The text that is shown in place of the lines, if they are folded.
    summary: Option<String>,
    follows_gap: bool,
}

impl<'a> Log<'a> {
    pub fn new(lines: impl IntoIterator<Item = &'a QuotedLine<'a>>, language: &Language) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        let mut runs = Vec::new();
        for consecutive in lines.chunk_by(|line, next| next.number - line.number <= 1) {
            let first = runs.len();
            for (lines, is_folded) in parts(consecutive).filter(|(lines, _)| !lines.is_empty()) {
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

/// Divides consecutive lines into runs, and says for each whether it is folded. Evidence is never folded.
fn parts<'s, 'a>(lines: &'s [&'a QuotedLine<'a>]) -> impl Iterator<Item = (&'s [&'a QuotedLine<'a>], bool)> {
    let may_fold = |line: &QuotedLine| !line.is_evidence && is_inside_trace(&line.text);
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
    let starts_exception = ["Caused by:", "Suppressed:"].iter().any(|start| text.starts_with(start));
    text.starts_with("at ") || (text.len() < line.len() && !starts_exception)
}
