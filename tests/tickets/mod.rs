//! Tests a verdict's Markdown and HTML by parsing them. `tests/browser` tests the HTML in a browser.

mod markdown;
mod page;

use std::sync::LazyLock;

use serde_json::{Value, json};
use yarndiag::Verdict;
use yarndiag::render::{self, Options, Verbosity};
use yarndiag::verdict::Language;

use crate::common::cached::CachedCase;
use crate::common::{LIBRARY, samples};

static WHOLE: LazyLock<Verdict> = LazyLock::new(|| samples::whole(60));

/// The verdicts of these cases and one that an old release stored, each in Chinese and in English.
fn in_both_languages(cases: &[&CachedCase]) -> Vec<Verdict> {
    let verdicts = cases.iter().map(|case| case.verdict_with_passages().clone());
    verdicts.chain([old()]).flat_map(|verdict| [in_chinese(&verdict), verdict]).collect()
}

fn old() -> Verdict {
    serde_json::from_str(include_str!("../../testdata/stored/verdict-0.2.0.json")).unwrap()
}

fn in_chinese(verdict: &Verdict) -> Verdict {
    let mut verdict = verdict.clone();
    verdict.translate(Language::Chinese, &LIBRARY);
    verdict
}

fn both(verdicts: &[Verdict], options: &Options) -> [String; 2] {
    [render::markdown(verdicts, options), render::html(verdicts, options)]
}

#[test]
fn neither_depends_on_the_writers_paths_or_terminal() {
    let options = crate::common::options(40, render::Verbosity::Brief, &["/home/etl/dump.txt".into()]);
    let verdicts = [WHOLE.clone()];
    assert_eq!(both(&verdicts, &options), both(&verdicts, &Options::default()));
}

#[test]
fn both_say_that_a_verdict_is_anonymized() {
    for anonymized in [false, true] {
        let mut verdict = WHOLE.clone();
        verdict.anonymized = anonymized;
        for (verdict, notice) in [(in_chinese(&verdict), "已脱敏"), (verdict, "Anonymized")] {
            assert_eq!(
                both(&[verdict], &Options::default()).map(|output| output.contains(notice)),
                [anonymized; 2]
            );
        }
    }
}

#[test]
fn absurd_values_in_a_stored_verdict_are_shown_as_they_can_be() {
    let times =
        ["", "é", "2025-12-31é03:12:07", "-009999-01-01T00:00:00", "9999-12-31T23:59:59.999999999", "```"];
    let numbers = [0, 1, u64::MAX];
    let periods = [-1.0, 0.0, f64::MAX];
    for round in 0..times.len() * numbers.len() {
        let seen = std::cell::Cell::new(round);
        let mut verdict = samples::changed(&WHOLE, &|key, value| {
            // Half of the rounds give each field another value.
            let nth = seen.replace(seen.get() + round % 2);
            match value {
                _ if key == "period_seconds" => *value = json!(periods[nth % periods.len()]),
                Value::Number(_) => *value = json!(numbers[round / times.len()]),
                Value::String(_) if key.ends_with("time") || round % 5 == 0 => {
                    *value = json!(times[nth % times.len()])
                }
                _ => {}
            }
        });
        if round % 4 == 3 {
            verdict.root_cause = None;
        }
        for verdict in [in_chinese(&verdict), verdict] {
            markdown::Parsed::from_verdict(&verdict, Verbosity::Traces).is_only_text();
            page::Parsed::from_verdicts(&[verdict]).is_sound();
        }
    }
}
