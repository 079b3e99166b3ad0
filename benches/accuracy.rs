//! Scores the verdicts on the recorded runs beside two rules of thumb, and lists the misses.
//! `docs/accuracy.md` has the method.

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
    score("All inputs", &cases);
    score("The dump alone", &cases.iter().filter_map(Case::dump_alone).collect::<Vec<_>>());
}

fn score(title: &str, cases: &[Case]) {
    println!("\n{title}");
    let verdicts: Vec<_> = cases.iter().map(Case::verdict).collect();
    let judged = || cases.iter().zip(&verdicts);
    let ours: Vec<_> = judged().map(|(case, verdict)| case.label.accepts(verdict)).collect();
    row("yarndiag", cases, &ours);
    let last_caused_by = |lines: &[&str]| lines.iter().rposition(|line| line.contains("Caused by"));
    row("last Caused by", cases, &cases.iter().map(|case| by_rule(case, last_caused_by)).collect::<Vec<_>>());
    let first_error = |lines: &[&str]| lines.iter().position(|line| line.contains("ERROR"));
    row("first ERROR", cases, &cases.iter().map(|case| by_rule(case, first_error)).collect::<Vec<_>>());

    let is_sure = verdicts.iter().map(|verdict| verdict.root_cause.as_ref().map(|cause| cause.confidence));
    let sure = is_sure.zip(&ours).filter(|(confidence, _)| *confidence == Some(Confidence::High));
    println!("  wrong with high confidence {}", share(sure.map(|(_, right)| !right)));
    println!(
        "  outcome right {}",
        share(judged().map(|(case, verdict)| verdict.outcome == case.label.outcome))
    );
    for ((case, verdict), right) in judged().zip(&ours) {
        if !right || verdict.outcome != case.label.outcome {
            println!("  {} ({:?}): {}", case.name(), case.label.outcome, verdict.summary);
        }
    }
}

/// A rule is right if the line that it picks, or the next, states the cause. It needs no category.
/// Where there is no cause to find, it is right if it picks no line.
fn by_rule(case: &Case, pick: impl Fn(&[&str]) -> Option<usize>) -> bool {
    let texts: Vec<_> = case.inputs.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
    let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    match pick(&lines) {
        Some(at) => lines[at..].iter().take(2).any(|line| case.label.is_stated_by(line)),
        None => case.label.cause_contains.is_empty(),
    }
}

fn row(name: &str, cases: &[Case], right: &[bool]) {
    let healthy = cases.iter().zip(right).filter(|(case, _)| case.label.category == Expected::Healthy);
    let alarms = share(healthy.map(|(_, right)| !right));
    println!("  {name:15} right {:15} false alarms {alarms}", share(right.iter().copied()));
}

fn share(answers: impl Iterator<Item = bool>) -> String {
    let (yes, all) = answers.fold((0, 0), |(yes, all), answer| (yes + u32::from(answer), all + 1));
    format!("{yes}/{all} ({:.0}%)", 100.0 * f64::from(yes) / f64::from(all))
}
