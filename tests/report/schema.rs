//! The JSON Schema of a report.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::fixtures::{filled_with, printed, report, succeeded, yarndiag};
use crate::common::schema::Schema;
use crate::common::testdata;

/// The schema is read when the test runs, so that rewriting it needs no new build.
fn in_docs(name: &str) -> String {
    fs::read_to_string(format!("{}/docs/{name}.schema.json", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::new(&in_docs("report")));

#[test]
fn the_command_prints_the_schemas_in_the_docs() {
    let printed = |arguments| yarndiag(arguments, "").printed();
    assert!(
        printed(&["schema", "report"]) == in_docs("report"),
        "run: cargo run -- schema report > docs/report.schema.json"
    );
    assert!(
        printed(&["schema"]) == in_docs("verdict"),
        "run: cargo run -- schema > docs/verdict.schema.json"
    );
}

#[test]
fn todays_reports_fit() {
    let full = filled_with("orders");
    let tables = report(&full);
    for table in [
        "/causes",
        "/trends/causes",
        "/hosts",
        "/jobs",
        "/no_pattern",
        "/symptoms",
        "/problems",
        "/unreadable",
    ] {
        assert!(tables.pointer(&format!("{table}/0")).is_some(), "{table} is empty");
    }
    for option in ["--top=5", "--anonymize", "--lang=zh", "--cause=orders", "--user=nobody"] {
        assert_eq!(SCHEMA.check(&printed(&["--json", option], &full).parse().unwrap()), Ok(()), "{option}");
    }
    assert_eq!(SCHEMA.check(&report(&[succeeded(1, 0).with("/scan", ())])), Ok(()));
}

#[test]
fn the_report_of_an_earlier_release_fits() {
    let stored: Value = fs::read_to_string(testdata("stored/report-0.7.0.json")).unwrap().parse().unwrap();
    assert_eq!(SCHEMA.check(&stored), Ok(()));
}

#[test]
fn what_no_release_writes_does_not_fit() {
    let right = report(&filled_with("orders"));
    for (field, value) in
        [("/totals", json!({})), ("/causes/0/count", json!("3")), ("/causes/0/last", json!("today"))]
    {
        let mut wrong = right.clone();
        *wrong.pointer_mut(field).unwrap() = value;
        assert!(SCHEMA.check(&wrong).unwrap_err().contains(field), "{field}");
    }
}
