//! Tests that a fix states its risks, and that a verdict warns when a retry or a success is not what it
//! seems.

use regex::Regex;
use yarndiag::render::{self};
use yarndiag::verdict::{Language, Outcome};

use crate::common::story::*;
use crate::common::{LIBRARY, dump, explain, log};

#[test]
fn a_risk_is_shown_beside_its_fix_in_every_format_and_language() {
    let mut verdict = paste(
        "org.apache.kafka.clients.consumer.OffsetOutOfRangeException: Fetch position is out of range\n",
    );
    for language in [Language::English, Language::Chinese] {
        verdict.translate(language, &LIBRARY);
        let risk = verdict
            .root_cause
            .iter()
            .flat_map(|cause| &cause.fixes)
            .find_map(|fix| fix.risk.clone())
            .unwrap();
        assert_eq!(risk.is_ascii(), language == Language::English);
        let start: String = risk.chars().take(6).collect();
        let label = if language == Language::English { "Risk: " } else { "风险：" };
        let (verdicts, options) =
            (std::slice::from_ref(&verdict), crate::common::options(2000, render::Verbosity::Brief, &[]));
        for printed in [render::text, render::markdown, render::html].map(|write| write(verdicts, &options)) {
            // The terminal may wrap the line anywhere.
            let unwrapped =
                |text: &str| anstream::adapter::strip_str(text).to_string().replace([' ', '\n'], "");
            assert!(unwrapped(&printed).contains(&unwrapped(&format!("{label}{start}"))), "{printed}");
        }
    }
}

#[test]
fn every_fix_that_names_a_lossy_step_has_a_risk() {
    let lossy = Regex::new(concat!(
        r"(?i)allowNonRestoredState|ignore-unclaimed-state|ignore(?:Corrupt|Missing)Files|ignore-parse-errors|",
        r"failOnDataLoss|DROPMALFORMED|-skipTrash|dfs -rm|-setfacl|chmod [^+]|(?-i:\bGRANT [A-Z])|fsck .*-delete|auto\.offset\.reset",
    ))
    .unwrap();
    let catalog = render::catalog(LIBRARY.patterns()).replace('\\', "");
    let named: Vec<_> =
        catalog.lines().filter(|line| line.starts_with("- ") && lossy.is_match(line)).collect();
    let silent: Vec<_> = named.iter().filter(|line| !line.contains(" Risk: ")).collect();
    assert!(named.len() > 10 && silent.is_empty(), "{silent:#?}");
}

#[test]
fn a_success_without_some_data_says_so() {
    let skipped =
        "WARN FileScanRDD: Skipped the rest of the content in the corrupted file: path: hdfs:///in/a.parquet";
    let ended = "INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0";
    let started = "INFO ApplicationMaster: Starting the user application in a separate Thread";
    let master = log(1, 1, "stderr", records(&[(0, started), (9, ended)]));
    let verdict = explain(&[&dump(&[master, log(1, 2, "stderr", records(&[(5, skipped)]))])]);
    no_cause(&verdict, Outcome::Succeeded);
    assert!(verdict.summary.ends_with("its output may be incomplete."), "{}", verdict.summary);
    assert!(verdict.other_problems[0].evidence[0].text.contains("a.parquet"));
}

#[test]
fn no_rerun_is_advised_onto_what_the_first_attempt_left_behind() {
    let attempt = |number, fault: &str| {
        let threw = format!("ERROR ApplicationMaster: User class threw exception: {fault}");
        let ended = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 15";
        log(number, 1, "stderr", records(&[(number * 20, &threw), (number * 20, ended)]))
    };
    let first = || attempt(1, "a.SafeModeException: Name node is in safe mode.");
    assert_eq!(explain(&[&dump(&[first()])]).root_cause.unwrap().retryable, Some(true));
    let exists =
        "org.apache.hadoop.mapred.FileAlreadyExistsException: Output directory hdfs:///out already exists";
    let cause = explain(&[&dump(&[first(), attempt(2, exists)])]).root_cause.unwrap();
    assert!(cause.evidence[0].text.contains("safe mode") && cause.retryable == Some(false), "{cause:#?}");
    assert!(cause.fixes.last().unwrap().text.contains("left behind"), "{cause:#?}");
}

#[test]
fn a_cap_on_slots_does_not_heal() {
    let retryable = |settings: &str| {
        let wanted = format!(
            "INFO Received resource requirements from job {JOB}: \
             [ResourceRequirement{{resourceProfile=ResourceProfile{{UNKNOWN}}, numberOfRequiredSlots=4}}]"
        );
        let failed =
            job_failed("a.NoResourceAvailableException: Could not acquire the minimum required resources.");
        flink(&[(0, settings), (1, &wanted), (9, &failed)], &[]).root_cause.unwrap().retryable
    };
    assert_eq!(
        retryable("INFO Loading configuration property: slotmanager.number-of-slots.max, 2"),
        Some(false)
    );
    assert_eq!(retryable(STARTED), None);
}

#[test]
fn a_symptom_alone_gets_its_usual_remedy_after_the_place_to_look() {
    let verdict = paste(
        "org.apache.spark.shuffle.MetadataFetchFailedException: Missing an output location for shuffle 0\n",
    );
    let [look, remedy, ..] = &verdict.next_steps[..] else { panic!("{verdict:#?}") };
    assert!(verdict.root_cause.is_none() && look.command.as_ref().unwrap().starts_with("yarn logs"));
    assert_eq!(remedy.text, verdict.consequences[0].fixes[0].text);
}

#[test]
fn the_kernel_is_suspected_only_of_a_kill() {
    let steps = |code: u8| {
        let report = format!(
            "Application application_1700000000000_0007 failed 1 times due to AM Container for \
             appattempt_1700000000000_0007_000001 exited with  exitCode: {code}\n"
        );
        let logs = dump(&[log(1, 1, "jobmanager.log", records(&[(0, STARTED)]))]);
        let verdict = explain(&[&logs, report.as_bytes()]);
        verdict.next_steps.into_iter().map(|step| step.text.to_string()).collect::<String>()
    };
    assert!(steps(3).contains("exited by itself") && !steps(3).contains("dmesg"), "{}", steps(3));
    assert!(steps(143).contains("dmesg"), "{}", steps(143));
}
