//! Chooses a verdict's *passages*: the whole stack trace around each finding's evidence, with the lines just
//! before and after it. Their total size is limited, so the most important findings are served first.

use std::collections::BTreeMap;

use super::evidence;
use crate::diagnose::collect::Application;
use crate::parse::{LogDigest, PassageLine, RawPassage};
use crate::text::words;
use crate::verdict::{Evidence, Finding, Passage, Verdict};

/// The limits for all of a verdict's passages together. The first passage is kept whatever its size.
const MAX_LINES: usize = 1500;
const MAX_BYTES: usize = 150_000;
/// If a whole trace would exceed the limits, only the lines within this distance of the evidence are kept.
const NEAR: u64 = 8;
/// The length at which a line is cut. A line of evidence may be longer, because it may hold a whole trace.
const LINE_BYTES: usize = 1000;
const EVIDENCE_BYTES: usize = 8000;
/// How much of a long line's start is kept, if the evidence lies further on in it.
const HEAD_BYTES: usize = 200;
const CUT: &str = "…";

/// The lines that were chosen from one log.
struct ChosenLines<'v> {
    /// A line of evidence that identifies the log.
    sample: &'v Evidence,
    lines: BTreeMap<u64, String>,
}

pub(super) fn select(verdict: &Verdict, application: &Application) -> Vec<Passage> {
    let details = verdict.root_cause.iter().flat_map(|root| &root.details);
    let quotes: Vec<&[Evidence]> = (verdict.problems().map(quote))
        .chain(details.map(|detail| detail.evidence.as_slice()))
        .chain(verdict.harmless.iter().map(quote))
        .collect();

    let (mut logs, mut capacity) = (Vec::<ChosenLines>::new(), (MAX_LINES, MAX_BYTES));
    for best in quotes.iter().filter_map(|quote| quote.first()) {
        let is_first = logs.is_empty();
        let at = logs.iter().position(|log| log.sample.log() == best.log()).unwrap_or_else(|| {
            logs.push(ChosenLines { sample: best, lines: BTreeMap::new() });
            logs.len() - 1
        });
        let quoted: Vec<_> =
            quotes.iter().copied().flatten().filter(|quoted_line| quoted_line.log() == best.log()).collect();
        let mut lines = lines_around(best, application, &quoted);
        lines.retain(|number, _| !logs[at].lines.contains_key(number));
        let remaining = |lines: &BTreeMap<u64, String>| {
            capacity
                .0
                .checked_sub(lines.len())
                .zip(capacity.1.checked_sub(lines.values().map(String::len).sum()))
        };
        if !is_first && remaining(&lines).is_none() {
            lines.retain(|number, _| number.abs_diff(best.line) <= NEAR);
        }
        let Some(remaining) = remaining(&lines).or(is_first.then_some((0, 0))) else { break };
        capacity = remaining;
        logs[at].lines.extend(lines);
    }
    logs.into_iter().flat_map(ChosenLines::passages).collect()
}

fn quote(finding: &Finding) -> &[Evidence] {
    &finding.evidence
}

/// Returns the lines around `best`, by line number. `quoted` is all the evidence in the same log, which must
/// stay visible when a long line is cut.
fn lines_around(best: &Evidence, application: &Application, quoted: &[&Evidence]) -> BTreeMap<u64, String> {
    let process = best.container.as_ref().and_then(|id| application.container(id.parse().ok()?));
    let mut logs = process.into_iter().chain(application.non_containers()).flat_map(|process| &process.logs);
    let log = logs.find(|log| evidence::is_in(best, log));
    let Some(passage) = log.and_then(|log| find_passage(log, best.line)) else {
        return [(best.line, best.text.clone())].into();
    };
    let shorten = |line: PassageLine| {
        let evidence = quoted.iter().find(|quoted_line| quoted_line.line == line.number);
        (line.number, shorten(line, evidence.map(|quoted_line| quoted_line.text.as_str())))
    };
    let is_shown = |line: &PassageLine| !(line.is_cut && line.text.is_empty()) || line.number == best.line;
    let mut lines: BTreeMap<_, _> = passage.lines().into_iter().filter(is_shown).map(shorten).collect();
    // A passage lacks the evidence's line only if that line began too far back to be kept.
    lines.entry(best.line).or_insert_with(|| format!("{CUT}{}{CUT}", best.text));
    lines
}

fn find_passage(log: &LogDigest, line: u64) -> Option<&RawPassage> {
    let in_events = log
        .groups
        .iter()
        .flat_map(|group| [&group.first, group.last()])
        .flat_map(|occurrence| &occurrence.passages);
    let last = log.last_line.as_ref().and_then(|last| last.passage.as_deref());
    in_events.chain(last).find(|passage| passage.holds(line))
}

/// Shortens a line so that its `evidence` stays visible, and puts a mark wherever it is cut.
fn shorten(PassageLine { text, is_cut, .. }: PassageLine, evidence: Option<&str>) -> String {
    let start = |text: &str, most: usize, is_cut: bool| {
        let mark = if is_cut || text.len() > most { CUT } else { "" };
        format!("{}{mark}", words::start(text, most))
    };
    let Some(evidence) = evidence else { return start(&text, LINE_BYTES, is_cut) };
    let head = || start(&text, HEAD_BYTES, true);
    match text.find(evidence) {
        Some(at) if at + evidence.len() + words::MAX_WORD > EVIDENCE_BYTES => {
            head() + &start(&text[at..], EVIDENCE_BYTES, is_cut)
        }
        None if is_cut || text.len() > EVIDENCE_BYTES => head() + evidence + CUT,
        _ => start(&text, EVIDENCE_BYTES, is_cut),
    }
}

impl ChosenLines<'_> {
    fn passages(self) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for (line, text) in self.lines {
            match passages.last_mut().filter(|last| last.line + last.lines.len() as u64 == line) {
                Some(last) => last.lines.push(text),
                None => {
                    let Evidence { container, log_type, input, part, .. } = self.sample.clone();
                    passages.push(Passage { container, log_type, input, part, line, lines: vec![text] });
                }
            }
        }
        passages
    }
}
