//! Leaves out the lines that merely stand near a finding. They are about other things, such as the records
//! that the job was working on.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;
use crate::verdict::{Passage, Verdict};

/// An exception's message may go on for this many lines before its first frame.
const MAX_MESSAGE_LINES: usize = 50;

/// Keeps, of each passage, the lines that are evidence and the traces that they belong to.
pub(super) fn leave_out(verdict: &mut Verdict) {
    let passages = std::mem::take(&mut verdict.passages);
    let findings = verdict.problems().chain(&verdict.harmless);
    let evidence: Vec<_> = findings
        .flat_map(|finding| {
            finding.evidence.iter().chain(finding.details.iter().flat_map(|detail| &detail.evidence))
        })
        .collect();
    let mut kept = Vec::new();
    for mut passage in passages {
        let is_evidence =
            |line| evidence.iter().any(|quoted| quoted.line == line && passage.is_in_log_of(quoted));
        let mut is_kept: Vec<_> = passage.numbered().map(|(line, _)| is_evidence(line)).collect();
        for trace in traces(&passage.lines) {
            // A logger writes its message on the line before the trace.
            if is_kept[trace.start.saturating_sub(1)..trace.end].contains(&true) {
                is_kept[trace].fill(true);
            }
        }
        let numbered: Vec<_> =
            passage.numbered().map(|(line, text)| (line, text.to_owned())).zip(is_kept).collect();
        // Each run of kept lines becomes a passage of its own, in the same log.
        passage.lines.clear();
        for run in numbered.chunk_by(|line, next| line.1 == next.1).filter(|run| run[0].1) {
            let lines = run.iter().map(|((_, text), _)| text.clone()).collect();
            kept.push(Passage { line: run[0].0.0, lines, ..passage.clone() });
        }
    }
    verdict.passages = kept;
}

/// The lines of each stack trace: from its first exception to its last frame, or in Python to the exception below that.
fn traces(lines: &[String]) -> Vec<std::ops::Range<usize>> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"^\W*(?:at \S+\(.*\)|\.\.\. [0-9]+ (?:more|common)|File ".*", line [0-9]|Traceback \(most recent)"#,
        )
    });
    static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?:^\W*|: |\x22 )(?:Caused by: |Suppressed: |[\w.$]*(?:Exception|Error|Throwable)(?::|$))")
    });
    static RECORD: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^.{0,40}(?:[0-9]{2}:[0-9]{2}:[0-9]{2}|\b(?:DEBUG|INFO|WARN|ERROR)\b)"));

    let mut traces: Vec<std::ops::Range<usize>> = Vec::new();
    let mut exception = None;
    for (nth, line) in lines.iter().enumerate() {
        let is_python = |back: usize| nth.checked_sub(back).is_some_and(|at| lines[at].contains("File \""));
        let follows_trace = traces.last().is_some_and(|last| last.end == nth);
        // Python prints a frame's code below it, then perhaps a line of carets, and the exception last.
        let is_code = line.starts_with(' ') && (is_python(1) || is_python(2));
        let (is_frame, is_exception) = (FRAME.is_match(line), EXCEPTION.is_match(line));
        let is_last = is_exception && (1..=3).any(is_python);
        if is_frame || (follows_trace && (is_code || is_last || line.trim_start().starts_with("Caused by: ")))
        {
            let start = exception.take().filter(|start| nth - start <= MAX_MESSAGE_LINES).unwrap_or(nth);
            match traces.last_mut().filter(|last| last.end >= start) {
                Some(last) => last.end = nth + 1,
                None => traces.push(start..nth + 1),
            }
            exception = (!is_frame && !is_code).then_some(nth);
        } else if is_exception {
            exception = exception.filter(|_| !RECORD.is_match(line)).or(Some(nth));
        } else if RECORD.is_match(line) {
            exception = None;
        }
    }
    traces
}
