//! The labelled cases under `testdata/`, the patterns' own lines, and the generated schema.

mod common;

use std::path::Path;

use common::{LIBRARY, explain};
use serde::Deserialize;
use yarndiag::verdict::{Category, Engine, Outcome};
use yarndiag::{Verdict, render};

#[derive(Deserialize)]
struct Label {
    engine: Engine,
    outcome: Outcome,
    category: Option<serde_json::Value>,
    also_accept: Vec<Category>,
    cause_contains: Vec<String>,
}

fn check(case: &Path) {
    let label: Label = serde_json::from_slice(&std::fs::read(case.join("label.json")).unwrap()).unwrap();
    let inputs = ["yarn-logs.txt", "client.log", "status.txt", "paste.txt"]
        .map(|name| std::fs::read(case.join(name)).ok());
    let verdict = explain(&inputs.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>());
    let case = format!("{}\n{}", case.display(), render::json(&verdict));

    assert_eq!(verdict.outcome, label.outcome, "{case}");
    assert!(verdict.application.engine.is_none_or(|engine| engine == label.engine), "{case}");
    assert_eq!(serde_json::from_str::<Verdict>(&render::json(&verdict)).unwrap(), verdict);
    match (label.category, &verdict.root_cause) {
        (None, cause) => assert!(cause.is_none(), "{case}"),
        (Some(word), cause) if word == "undetermined" => {
            assert!(cause.is_none() && !verdict.next_steps.is_empty(), "{case}")
        }
        (Some(_), None) => panic!("no cause: {case}"),
        (Some(word), Some(cause)) => {
            let category = serde_json::from_value(word).unwrap();
            assert!(cause.category == category || label.also_accept.contains(&cause.category), "{case}");
            assert!(label.cause_contains.iter().any(|text| cause.evidence[0].text.contains(text)), "{case}");
            assert!(!cause.fixes.is_empty(), "{case}");
        }
    }
}

#[test]
fn every_labelled_case() {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata")).into_iter().flatten();
    let labels: Vec<_> = files.filter(|file| file.file_name() == "label.json").collect();
    assert!(!labels.is_empty());
    labels.iter().for_each(|label| check(label.path().parent().unwrap()));
}

#[test]
fn every_pattern_does_what_its_lines_say() {
    assert_eq!(LIBRARY.test(), [""; 0]);
}

#[test]
fn the_schema_in_the_docs_is_current() {
    let stored = include_str!("../docs/verdict.schema.json");
    assert!(
        stored == render::json(&Verdict::schema()),
        "run: cargo run -- schema > docs/verdict.schema.json"
    );
}
