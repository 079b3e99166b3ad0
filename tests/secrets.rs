//! Tests that secrets are masked wherever a log or an argument can reach the output.

use yarndiag::render;

use crate::common;
use crate::common::cached::{self, CachedCase};
use crate::common::files::folder_of;
use crate::common::printed::{every_form, printed};
use crate::common::story::{JOB, job_failed, records};
use crate::common::{dump, explain, log, tfile};

const UNCAUGHT: &str = "Exception in thread \"main\"";
const FRAME: &str = "\tat com.acme.Db.open(Db.java:7)";
const KEY_LINE: &str = "x7Kq2LmZ9pRt4WvB8nYc1HdF6sJgA3eU5oIu0TyXwQzNbVkMl+hunter2/GfDaSr";

#[track_caller]
fn assert_masked(output: &str) {
    let leak = output.lines().find(|line| line.contains("hunt"));
    assert!(leak.is_none() && output.contains("******"), "{}", leak.unwrap_or(output));
}

fn assert_masked_in_every_form(files: &[(&str, &[u8])], arguments: &[&str]) {
    let folder = folder_of(files.iter().copied());
    every_form(folder.path(), arguments).iter().for_each(|output| assert_masked(output));
}

/// A Flink run with a secret in its names, its settings, its cause and the lines around that.
fn flink_run(secret: &str) -> Vec<common::Log> {
    let name = format!("copy-from-mysql://etl:{secret}@db/shop");
    let state = |from, to| format!("INFO Job {name} ({JOB}) switched from state {from} to {to}.");
    let cause =
        format!("java.io.FileNotFoundException: File does not exist: s3a://key:{secret}@bucket/in\n{FRAME}");
    let master = records(&[
        (0, "INFO Starting YarnApplicationClusterEntryPoint (Version: 1.17.2, Scala: 2.12)"),
        (0, &format!("INFO Loading configuration property: yarn.application.name, {name}")),
        (0, &format!("INFO Loading configuration property: db.password, my {secret}")),
        (0, &format!("INFO Loading configuration property: env.java.opts, -Dapi.token={secret}")),
        (1, &state("CREATED", "RUNNING")),
        (
            2,
            &format!(
                "WARN Alert not sent\ncom.acme.AlertException: https://h/send?access_token={secret}\n{FRAME}"
            ),
        ),
        (3, &format!("INFO CREATE TABLE t WITH (\n  'password' =\n    'my {secret}'\n)")),
        (4, &job_failed(&cause).replace("orders", &name)),
        (5, &format!("INFO <name>db.password</name>\n<value>{secret}</value>")),
    ]);
    let launch = format!("export SHOP=\"{secret}\"\nexec /bin/bash -c \"java -Ddb.pwd={secret} Main\"\n");
    vec![
        log(1, 1, "jobmanager.log", master),
        log(1, 1, "launch_container.sh", launch),
        log(1, 1, &format!("token={secret}"), "started\n"),
    ]
}

#[test]
fn secrets_are_masked_in_names_findings_the_timeline_and_a_comparison() {
    let (run, good) = (dump(&flink_run("hunter2")), dump(&flink_run("hunter1")));
    assert_masked_in_every_form(&[("run", &run), ("good", &good)], &["run", "--baseline", "good"]);
}

#[test]
fn secrets_are_masked_in_every_kind_of_line_around_a_cause() {
    let message = [
        "jdbc:sqlserver://db;user=etl;password={my hunter2};encrypt=true".into(),
        "PlainLoginModule required\n  username=\"etl\"\n  password=\"my hunter3\";".into(),
        "db:\n  password: |\n    my hunter4\n  user: etl".into(),
        "export AWS_SECRET_ACCESS_KEY='my hunter5'".into(),
        format!("-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\nhunter6=\n-----END PRIVATE KEY-----"),
    ];
    let text = format!("{KEY_LINE}\n{UNCAUGHT} com.acme.DbException: {}\n{FRAME}\n", message.join("\n"));
    assert_masked_in_every_form(&[("log", text.as_bytes())], &["log"]);
}

#[test]
fn a_secret_whose_mark_is_far_away_or_on_another_line_is_masked() {
    let (words, key) = ("word ".repeat(150), format!("{KEY_LINE} ").repeat(20));
    for message in [
        format!("{words} password='{words} hunter2'"),
        format!("private_key=\"{key}\" Caused by: java.lang.OutOfMemoryError: Java heap space"),
        format!("bad key:\n{KEY_LINE}"),
        "no login with this password:\n  hunter2\n  at password=hunter3".replace("hunter2", "hunterx"),
        format!("{} ftp://etl:hunter2{}@files", "word ".repeat(86), "2".repeat(100)),
        format!("{} password=hunter2 Caused by: com.acme.OddException: pwd=hunter3", "word ".repeat(52_420)),
    ] {
        let folder =
            folder_of([("log", format!("{UNCAUGHT} com.acme.DbException: {message}\n{FRAME}\n").as_bytes())]);
        assert_masked(&printed(folder.path(), &["log", "--json"]));
    }
}

#[test]
fn a_secret_that_another_record_echoes_is_masked() {
    let cause = format!(
        "java.lang.NumberFormatException: For input string: \"{}hunter2&a-long-tail\"",
        " ".repeat(112)
    );
    let text = format!(
        "com.acme.DbException: no login with password=hunter2&a-long-tail\n{FRAME}\n{UNCAUGHT} {cause}\n{FRAME}\n"
    );
    assert_masked_in_every_form(&[("log", text.as_bytes())], &["log"]);
}

#[test]
fn a_secret_that_a_users_pattern_captures_is_masked() {
    let pattern = r#"
        [[pattern]]
        id = "acme.login"
        role = "cause"
        category = "auth"
        regex = 'LoginException: refused (?<password>\w+) with token=(?<given>\w+)'
        title = "{password} and {given} were refused"
        explanation = "Neither {password} nor {given} is valid."
        matches = ['LoginException: refused a with token=b']
        near_misses = ['accepted']
        [[pattern.fix]]
        text = "Replace {password} and {given}."
        settings = { "old.{given}" = "{password}" }
    "#;
    let text = format!("{UNCAUGHT} com.acme.LoginException: refused huntress with token=huntsman\n{FRAME}\n");
    let files = [("log", text.as_bytes()), ("own/acme.toml", pattern.as_bytes())];
    assert_masked_in_every_form(&files, &["log", "--patterns", "own"]);
}

#[test]
fn secrets_are_masked_in_the_names_of_inputs_and_logs() {
    let (text, run) =
        (format!("{UNCAUGHT} com.acme.DbException: no\n{FRAME}\n"), dump(&flink_run("hunter2")));
    let files =
        [("app?token=hunter3", text.as_bytes()), ("cut?sig=hunter4", &run[..run.len() / 3]), ("run", &run)];
    assert_masked_in_every_form(&files, &["app?token=hunter3", "cut?sig=hunter4"]);

    let folder = folder_of(files);
    for arguments in [
        &["ls", "run", "cut?sig=hunter4"][..],
        &["ls", "--json", "run"],
        &["missing?password=hunter2"],
        &["ftp://etl:hunter2@files/log"],
        &["scan", "missing?password=hunter2", "--out", "out"],
        &["report", "app?token=hunter3"],
        &["--format", "ftp://etl:hunter2@files/log"],
    ] {
        assert_masked(&printed(folder.path(), arguments));
    }
    assert!(printed(folder.path(), &["cat", "run"]).contains("db.password, my hunter2"));
}

#[test]
fn secrets_are_masked_in_a_scan_and_its_location() {
    let file = tfile(&flink_run("hunter2"), false, 4096);
    let folder = folder_of([
        ("logs/token=hunter3/application_1700000000000_0007/worker1_8041", &*file),
        ("logs/token=hunter3/application_1700000000000_0008/worker1_8041", &[]),
    ]);
    assert!(!printed(folder.path(), &["scan", "logs", "--out", "out", "-v"]).contains("hunt"));
    let lines = std::fs::read_to_string(folder.path().join("out")).unwrap();
    assert_eq!(lines.lines().count(), 2);
    assert_masked(&lines);
}

/// A verdict as it would have been stored by a release that masked no secrets.
fn unmasked() -> String {
    let text = format!("{UNCAUGHT} com.acme.DbException: no login to db?password=hunter2\n{FRAME}\n");
    let mut verdict = explain(&[text.as_bytes()]);
    verdict.application.name = Some("copy --password hunterx".into());
    yarndiag::render::json(&verdict).replace("******", "hunter2")
}

#[test]
fn secrets_are_masked_in_a_report_of_an_earlier_releases_verdicts() {
    let folder = folder_of([("old", unmasked().as_bytes())]);
    for form in ["--format=text", "--format=json", "--format=csv", "--format=html", "--drafts"] {
        assert_masked(&printed(folder.path(), &["report", "old", form]));
    }
}

#[test]
fn secrets_are_masked_in_an_earlier_releases_verdict() {
    assert_masked_in_every_form(&[("old", unmasked().as_bytes())], &["old"]);
}

fn check_masking_again(cases: &[&CachedCase]) {
    let planted = explain(&[&dump(&flink_run("hunter2"))]);
    for verdict in cases.iter().map(|case| case.verdict_with_passages()).chain([&planted]) {
        let mut again = verdict.clone();
        again.mask_secrets();
        assert_eq!(&again, verdict);
    }
}

#[test]
fn masking_again_changes_no_verdict_of_a_sample() {
    check_masking_again(&cached::sample());
}

#[test]
fn a_secret_that_only_the_launch_script_marks_is_masked() {
    let run = |secret: &str| {
        let cause = format!("java.lang.NumberFormatException: For input string: \"{secret}\"\n{FRAME}");
        let launch = format!("exec /bin/bash -c \"java -Dpassword.mysql={secret} -Dshop={secret} Main\"\n");
        dump(&[
            log(1, 1, "jobmanager.log", records(&[(0, &job_failed(&cause))])),
            log(1, 1, "launch_container.sh", launch),
        ])
    };
    let (run, good) = (run("huntress"), run("huntsman"));
    assert_masked_in_every_form(&[("run", &run), ("good", &good)], &["run", "--baseline", "good"]);

    // This is the verdict as stored by a release that didn't know this key.
    let folder = folder_of([("run", &*run), ("good", &good)]);
    let stored =
        printed(folder.path(), &["run", "--baseline", "good", "--json"]).replace("******", "huntress");
    assert_masked_in_every_form(&[("old", stored.as_bytes())], &["old"]);
}

fn check_that_nothing_is_masked(cases: &[&CachedCase]) {
    for case in cases {
        let json = yarndiag::render::json(case.verdict_with_passages());
        assert_eq!(json.lines().find(|line| line.contains("******")), None, "{}", case.name());
    }
}

#[test]
fn nothing_is_masked_in_a_sample_of_runs_that_have_no_secret() {
    check_that_nothing_is_masked(&cached::sample());
}

#[test]
fn a_writer_masks_a_verdict_that_its_caller_read_or_changed() {
    let mut verdict = crate::common::explain(&[b"Exception in thread \"main\" a.OddException\n"]);
    verdict.root_cause.as_mut().unwrap().evidence[0].text = "jdbc:mysql://db/shop?password=hunter2".into();
    let (verdicts, options) = ([verdict], render::Options::default());
    let written = [render::text, render::markdown, render::html].map(|write| write(&verdicts, &options));
    for text in written.into_iter().chain([render::json(&verdicts[0])]) {
        assert!(text.contains("******") && !text.contains("hunter2"), "{text}");
    }
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn masking_again_changes_no_verdict() {
        super::check_masking_again(&super::cached::all());
    }

    #[test]
    #[ignore = "slow"]
    fn nothing_is_masked_in_a_recorded_run_that_has_no_secret() {
        super::check_that_nothing_is_masked(&super::cached::under("recorded"));
    }
}
