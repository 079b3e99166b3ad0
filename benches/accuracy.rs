//! Scores yarndiag's verdicts on the recorded runs and lists its misses. For comparison it scores two
//! heuristics: the last `Caused by` and the first ERROR. `docs/accuracy.md` has the method.

#[path = "../tests/common/mod.rs"]
mod common;

use common::case::{Case, Expected};
use yarndiag::verdict::Confidence;

fn main() {
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let cases = Case::all("recorded");
    print_scores("All inputs", &cases);
    print_scores("The dump alone", &cases.iter().filter_map(Case::dump_alone).collect::<Vec<_>>());
}

fn print_scores(title: &str, cases: &[Case]) {
    println!("\n{title}");
    let verdicts: Vec<_> = cases.iter().map(Case::verdict).collect();
    let cases_with_verdicts = || cases.iter().zip(&verdicts);
    let is_right: Vec<_> = cases_with_verdicts().map(|(case, verdict)| case.label.accepts(verdict)).collect();
    print_row("yarndiag", cases, &is_right);
    let last_caused_by = |lines: &[&str]| lines.iter().rposition(|line| line.contains("Caused by"));
    print_row(
        "last Caused by",
        cases,
        &cases.iter().map(|case| heuristic_is_right(case, last_caused_by)).collect::<Vec<_>>(),
    );
    let first_error = |lines: &[&str]| lines.iter().position(|line| line.contains("ERROR"));
    print_row(
        "first ERROR",
        cases,
        &cases.iter().map(|case| heuristic_is_right(case, first_error)).collect::<Vec<_>>(),
    );

    let confidences =
        verdicts.iter().map(|verdict| verdict.root_cause.as_ref().map(|cause| cause.confidence));
    let high_confidence =
        confidences.zip(&is_right).filter(|(confidence, _)| *confidence == Some(Confidence::High));
    println!("  wrong with high confidence {}", format_share(high_confidence.map(|(_, right)| !right)));
    println!(
        "  outcome right {}",
        format_share(cases_with_verdicts().map(|(case, verdict)| verdict.outcome == case.label.outcome))
    );
    for ((case, verdict), right) in cases_with_verdicts().zip(&is_right) {
        if !right || verdict.outcome != case.label.outcome {
            println!("  {} ({:?}): {}", case.name(), case.label.outcome, verdict.summary);
        }
    }
}

/// Scores a heuristic that picks one line of the inputs. It is right if that line or the next states the
/// cause, and needs no category. If the case has no cause to find, it is right if it picks no line.
fn heuristic_is_right(case: &Case, pick: impl Fn(&[&str]) -> Option<usize>) -> bool {
    let texts: Vec<_> = case.inputs.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
    let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    match pick(&lines) {
        Some(at) => lines[at..].iter().take(2).any(|line| case.label.is_stated_by(line)),
        None => case.label.cause_contains.is_empty(),
    }
}

fn print_row(name: &str, cases: &[Case], right: &[bool]) {
    let healthy = cases.iter().zip(right).filter(|(case, _)| case.label.category == Expected::Healthy);
    let alarms = format_share(healthy.map(|(_, right)| !right));
    println!("  {name:15} right {:15} false alarms {alarms}", format_share(right.iter().copied()));
}

fn format_share(answers: impl Iterator<Item = bool>) -> String {
    let (yes, all) = answers.fold((0, 0), |(yes, all), answer| (yes + u32::from(answer), all + 1));
    format!("{yes}/{all} ({:.0}%)", 100.0 * f64::from(yes) / f64::from(all))
}
