//! Gives the findings' evidence its surroundings, the most important first and within bounds.

use std::collections::BTreeMap;

use super::evidence;
use crate::diagnose::collect::Application;
use crate::parse::{LogDigest, PassageLine, RawPassage};
use crate::text::words;
use crate::verdict::{Evidence, Finding, Passage, Verdict};

/// What a verdict's passages may take together. The first is kept whatever its size.
const MAX_LINES: usize = 1500;
const MAX_BYTES: usize = 150_000;
/// Where a whole trace has no room, the lines this near to the evidence may still have.
const NEAR: u64 = 8;
/// Where a line is cut. One that is evidence may hold a whole trace.
const LINE_BYTES: usize = 1000;
const EVIDENCE_BYTES: usize = 8000;
/// What is kept of a line's start, if its evidence lies further on.
const HEAD_BYTES: usize = 200;
const CUT: &str = "…";

/// The lines that were chosen of one log, which `named` is evidence in.
struct Chosen<'v> {
    named: &'v Evidence,
    lines: BTreeMap<u64, String>,
}

pub(super) fn select(verdict: &Verdict, application: &Application) -> Vec<Passage> {
    let failed_jobs = verdict.failed_jobs.iter().filter_map(|job| job.cause.as_ref());
    let problems = verdict
        .root_cause
        .iter()
        .chain(failed_jobs)
        .chain(&verdict.consequences)
        .chain(&verdict.other_problems);
    let details = verdict.root_cause.iter().flat_map(|root| &root.details);
    let quotes: Vec<&[Evidence]> = (problems.map(quote))
        .chain(details.map(|detail| detail.evidence.as_slice()))
        .chain(verdict.harmless.iter().map(quote))
        .collect();

    let (mut logs, mut capacity) = (Vec::<Chosen>::new(), (MAX_LINES, MAX_BYTES));
    for best in quotes.iter().filter_map(|quote| quote.first()) {
        let is_first = logs.is_empty();
        let at = logs.iter().position(|log| log.named.log() == best.log()).unwrap_or_else(|| {
            logs.push(Chosen { named: best, lines: BTreeMap::new() });
            logs.len() - 1
        });
        let quoted: Vec<_> =
            quotes.iter().copied().flatten().filter(|quoted_line| quoted_line.log() == best.log()).collect();
        let mut lines = surroundings(best, application, &quoted);
        lines.retain(|number, _| !logs[at].lines.contains_key(number));
        let left = |lines: &BTreeMap<u64, String>| {
            capacity
                .0
                .checked_sub(lines.len())
                .zip(capacity.1.checked_sub(lines.values().map(String::len).sum()))
        };
        if !is_first && left(&lines).is_none() {
            lines.retain(|number, _| number.abs_diff(best.line) <= NEAR);
        }
        let Some(left) = left(&lines).or(is_first.then_some((0, 0))) else { break };
        capacity = left;
        logs[at].lines.extend(lines);
    }
    logs.into_iter().flat_map(Chosen::passages).collect()
}

fn quote(finding: &Finding) -> &[Evidence] {
    &finding.evidence
}

/// By their numbers. `quoted` is all the evidence in that log, which no cut may hide.
fn surroundings(best: &Evidence, application: &Application, quoted: &[&Evidence]) -> BTreeMap<u64, String> {
    let process = best.container.as_ref().and_then(|id| application.container(id.parse().ok()?));
    let mut logs = process.into_iter().chain(application.non_containers()).flat_map(|process| &process.logs);
    let log = logs.find(|log| evidence::is_in(best, log));
    let Some(passage) = log.and_then(|log| passage(log, best.line)) else {
        return [(best.line, best.text.clone())].into();
    };
    let fitted = |line: PassageLine| {
        let evidence = quoted.iter().find(|quoted_line| quoted_line.line == line.number);
        (line.number, fitted(line, evidence.map(|quoted_line| quoted_line.text.as_str())))
    };
    let is_said = |line: &PassageLine| !(line.is_cut && line.text.is_empty()) || line.number == best.line;
    let mut lines: BTreeMap<_, _> = passage.lines().into_iter().filter(is_said).map(fitted).collect();
    // A passage lacks its first line only if that began long before.
    lines.entry(best.line).or_insert_with(|| format!("{CUT}{}{CUT}", best.text));
    lines
}

fn passage(log: &LogDigest, line: u64) -> Option<&RawPassage> {
    let of_events = log
        .groups
        .iter()
        .flat_map(|group| [&group.first, group.last()])
        .flat_map(|occurrence| &occurrence.passages);
    let last = log.last_line.as_ref().and_then(|last| last.passage.as_deref());
    of_events.chain(last).find(|passage| passage.holds(line))
}

/// The line with a mark wherever it is cut.
fn fitted(PassageLine { text, is_cut, .. }: PassageLine, evidence: Option<&str>) -> String {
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

impl Chosen<'_> {
    fn passages(self) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for (line, text) in self.lines {
            match passages.last_mut().filter(|last| last.line + last.lines.len() as u64 == line) {
                Some(last) => last.lines.push(text),
                None => {
                    let Evidence { container, log_type, input, part, .. } = self.named.clone();
                    passages.push(Passage { container, log_type, input, part, line, lines: vec![text] });
                }
            }
        }
        passages
    }
}
