//! Tests that the outcome and the cause are on the screen when the prompt returns.

use std::io::Read;
use std::process::Command;

use anstream::adapter::strip_str;
use rustix::termios::{Winsize, tcsetwinsize};
use textwrap::core::display_width;
use yarndiag::Verdict;
use yarndiag::render::{self, Verbosity};
use yarndiag::verdict::{Language, Outcome};

use crate::common::command::{BINARY, terminal};
use crate::common::{LIBRARY, cached, changed, example, options};

fn printed(verdicts: &[Verdict], height: usize) -> String {
    let mut options = options(80, Verbosity::Brief, &["yarn-logs.txt".into()]);
    options.height = height;
    strip_str(&render::text(verdicts, &options)).to_string()
}

/// The lines that are whole in the last 23 rows of a terminal with 80 columns.
fn in_view(text: &str) -> String {
    let mut rows = 0;
    let fits = |line: &&str| {
        rows += display_width(line).div_ceil(80).max(1);
        rows <= 23
    };
    let lines: Vec<_> = text.lines().rev().take_while(fits).collect();
    lines.into_iter().rev().collect::<Vec<_>>().join("\n")
}

/// The text without its spaces and line breaks, so that it doesn't matter where it was wrapped.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn the_last_23_rows_of_each_case_hold_the_outcome_and_the_cause() {
    for case in cached::all() {
        let chinese =
            changed(case.verdict(), |verdict| assert!(verdict.translate(Language::Chinese, &LIBRARY)));
        for verdict in [case.verdict(), &chinese] {
            let [text, unlimited] =
                [24, usize::MAX].map(|height| printed(std::slice::from_ref(verdict), height));
            let (screen, outcome) =
                (in_view(&text), unlimited.lines().next().unwrap().split("  ").next().unwrap());
            let context = format!("{}:\n{screen}", case.name());
            assert!(screen.lines().any(|line| line.trim_start().starts_with(outcome)), "{context}");
            let cause = verdict.root_cause.as_ref();
            let title = cause.map_or(&verdict.summary, |cause| &cause.title);
            assert!(unwrapped(&screen).contains(&unwrapped(title)), "{context}");
            if let Some(line) = cause.and_then(|cause| cause.evidence.first()) {
                assert!(screen.contains(&format!(":{}", line.line)), "{context}");
            }
            assert!(
                unwrapped(&text).starts_with(&unwrapped(&unlimited)),
                "something is left out of {context}"
            );
        }
    }
}

#[test]
fn blank_lines_go_before_a_recap_comes() {
    let verdict = [cached::recorded("spark-python-udf-throws").verdict().clone()];
    let roomy = printed(&verdict, usize::MAX);
    let rows = roomy.lines().count();
    assert_eq!(printed(&verdict, rows + 1), roomy);
    let tight = printed(&verdict, rows);
    assert!(tight.lines().count() < rows && unwrapped(&tight) == unwrapped(&roomy), "{tight}");
    for height in [0, 1, 10] {
        assert!(
            printed(&verdict, height).strip_prefix(&roomy).unwrap().starts_with("\nIn short\n  FAILED  ")
        );
    }
}

#[test]
fn several_applications_end_with_one_recap_that_puts_failures_first() {
    let numbered = |number: usize| {
        let case = if number % 3 == 2 { "mapreduce-heap-full" } else { "flink-task-recovers" };
        changed(cached::recorded(case).verdict(), |verdict| {
            verdict.application.id = Some(format!("application_1700000000000_{number:04}"))
        })
    };
    let verdicts: Vec<_> = (0..60).map(numbered).collect();
    assert_eq!([verdicts[1].outcome, verdicts[2].outcome], [Outcome::Succeeded, Outcome::Failed]);
    let recap =
        |count| in_view(&printed(&verdicts[..count], 24)).split_once("In short: ").unwrap().1.to_owned();
    let numbers = |recap: &str| -> Vec<usize> {
        recap.split("application_1700000000000_").skip(1).map(|rest| rest[..4].parse().unwrap()).collect()
    };
    assert_eq!(numbers(&recap(4)), [2, 0, 1, 3]);
    assert_eq!(printed(&verdicts[..4], 24).matches("In short").count(), 1);

    let (long, shown) = (recap(60), numbers(&recap(60)));
    assert!(shown.len() > 4 && shown.iter().all(|number| number % 3 == 2), "{long}");
    let rest = format!("and {} more above, of which {} failed", 60 - shown.len(), 20 - shown.len());
    assert!(long.ends_with(&rest), "{long}");
}

#[test]
fn the_terminals_own_height_counts() {
    let has_recap = |rows| {
        let (mut screen, terminal) = terminal();
        tcsetwinsize(&terminal, Winsize { ws_row: rows, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let mut child = Command::new(BINARY).arg(example("yarn-logs.txt")).stdout(terminal).spawn().unwrap();
        let mut shown = Vec::new();
        // On Linux, reading ends with an error once the other end is closed.
        let _ = screen.read_to_end(&mut shown);
        assert!(child.wait().unwrap().success());
        String::from_utf8(shown).unwrap().contains("In short")
    };
    assert_eq!([12, 100].map(has_recap), [true, false]);
}
