//! A draft is a pattern file that passes its tests and matches the failures that it was made from.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use tempfile::TempDir;
use yarndiag::report::render::drafts;
use yarndiag::report::{Options, add_up};
use yarndiag::verdict::Finding;
use yarndiag::{Input, Library, Verdict, render};

use super::fixtures::{HOSTILE, filled_with, printed, yarndiag};
use crate::common::{LIBRARY, dump, input, log, testdata};

fn folder_with(drafts: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("drafts.toml"), drafts).unwrap();
    folder
}

/// Drafts patterns from the failures' verdicts, and checks that each failure then gets its own draft.
fn drafted<T>(failures: &[T], inputs: impl Fn(&T) -> Vec<Input>) -> Library {
    let explain = |failure, library| yarndiag::explain(inputs(failure), library).unwrap().remove(0);
    let is_unknown = |verdict: &Verdict| {
        verdict.root_cause.as_ref().is_some_and(|cause| cause.pattern.starts_with("unknown."))
    };
    let mut verdicts: Vec<_> = failures.iter().map(|failure| explain(failure, &LIBRARY)).collect();
    verdicts.iter_mut().for_each(|verdict| verdict.application.id = None);
    assert!(verdicts.iter().all(is_unknown), "{verdicts:#?}");

    let lines =
        Input::from_reader("lines", Cursor::new(verdicts.iter().map(render::json).collect::<String>()));
    let mut options = Options::default();
    options.drafts = failures.len();
    let drafts = drafts(&add_up(vec![lines], &options).unwrap());
    let library = Library::with_folders(&[folder_with(&drafts).path().into()]).unwrap();
    assert_eq!(library.test(), [""; 0], "{drafts}");
    for (failure, before) in failures.iter().zip(verdicts) {
        let after = yarndiag::explain(inputs(failure), &library).unwrap().remove(0);
        let Finding { fingerprint, title, .. } = before.root_cause.unwrap();
        let expected = (Some(format!("draft.{fingerprint}")), before.outcome);
        assert_eq!(
            (after.root_cause.map(|cause| cause.pattern), after.outcome),
            expected,
            "{title}\n{drafts}"
        );
    }
    library
}

fn uncaught(statement: &str, frame: &str) -> Vec<u8> {
    format!("Exception in thread \"main\" {statement}\n\tat {frame}\n").into()
}

fn pattern_of(log: Vec<u8>, library: &Library) -> String {
    yarndiag::explain(vec![input(log)], library).unwrap().remove(0).root_cause.unwrap().pattern
}

#[test]
fn a_draft_matches_its_failures_and_similar_ones_but_no_others() {
    let rates = |message: &str| {
        uncaught(&format!("com.acme.RateException{message}"), "com.acme.Rates.get(Rates.java:5)")
    };
    let audit = |message: &str| {
        uncaught(&format!("com.acme.AuditException{message}"), "com.acme.Audit.run(Audit.java:5)")
    };
    let printed_last = |line: &str| {
        let exit = "2025-12-31 03:12:07,120 INFO  org.apache.spark.deploy.yarn.ApplicationMaster - Final app status: FAILED, exitCode: 1\n";
        dump(&[log(1, 1, "stderr", exit), log(1, 1, "stdout", format!("{line}\n"))])
    };
    let failures = [
        rates(": no rate for francs on 2025-01-03 in /data/rates"),
        rates(": no rate for Swiss crowns on 2025-02-01 in /data/old"),
        audit(": the books don't balance"),
        audit(""),
        uncaught("java.lang.NullPointerException", "com.acme.Orders.lambda$main$0(Orders.java:7) ~[orders.jar:?]"),
        uncaught("java.lang.NullPointerException", "app//com.acme.Stock.count(Stock.java:9)"),
        uncaught("java.lang.UnsupportedOperationException", "org.apache.hadoop.io.Text.set(Text.java:9)"),
        uncaught(r#"com.acme.OddException: [a-z]+ (x|y) {name} 'it''s' ''' \d "b" password=hunter2 end"#, "com.acme.A.b(A.java:1)"),
        uncaught("com.acme.OrderException: 订单不存在 für Käufer 17", "com.acme.A.c(A.java:1)"),
        uncaught(&format!("com.acme.LongException: {}", "unabridged-wording ".repeat(60)), "com.acme.A.d(A.java:1)"),
        uncaught("com.acme.ListException: these are wrong:\nthe first and the second", "com.acme.A.e(A.java:1)"),
        "Traceback (most recent call last):\n  File \"/srv/job.py\", line 3, in main\n    f()\nKeyError: 'bronze'\n".into(),
        printed_last("the manifest lists 5 files, but 4 arrived"),
        printed_last("the manifest lists 12 files, but 9 arrived"),
    ];
    let library = drafted(&failures, |failure| vec![input(failure.clone())]);
    assert!(pattern_of(rates(": no rate for yen on 2026-05-05 in /tmp/x"), &library).starts_with("draft."));
    let elsewhere = uncaught("java.lang.NullPointerException", "com.acme.Other.run(Other.java:1)");
    assert_eq!(pattern_of(elsewhere, &library), "unknown.exception");
}

#[test]
fn the_command_prints_a_file_that_passes_patterns_test() {
    let folder = folder_with(&printed(&["--drafts"], &filled_with(HOSTILE)));
    let run = yarndiag(&["patterns", "test", folder.path().to_str().unwrap()], "");
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
}

mod slow {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn drafts_match_the_recorded_failures_that_no_pattern_does() {
        let open = |path: &PathBuf| Input::from_path(path).unwrap();
        let cases = fs::read_dir(testdata("recorded"))
            .unwrap()
            .map(|case| case.unwrap().path().join("yarn-logs.txt.xz"));
        let is_unknown = |path: &PathBuf| {
            let cause = yarndiag::explain(open(path), &LIBRARY)
                .ok()
                .and_then(|mut verdicts| verdicts.remove(0).root_cause);
            cause.is_some_and(|cause| cause.pattern.starts_with("unknown."))
        };
        let failures: Vec<_> = cases.filter(|path| path.exists()).filter(is_unknown).collect();
        assert!(failures.len() >= 5);
        drafted(&failures, open);
    }
}
