//! Tests the rules for finding the cause, each with a short invented input.

use yarndiag::verdict::{Category, Confidence, Outcome};

use crate::common::story::*;
use crate::common::{Dialect, container, dump, dump_in, explain, log};

#[test]
fn a_trace_is_one_event_however_it_was_passed_on() {
    let trace = "Exception in thread \"main\" java.lang.RuntimeException: setup\n\tat com.acme.Main.run(Main.java:9)\n\
                 Caused by: com.acme.Refusal: day 0\n\tat com.acme.Days.of(Days.java:3)\n\t... 1 more";
    let prefixed = |prefix: &str| trace.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let expected = cause(&paste(trace), Category::UserCode, "day 0").clone();
    for form in [
        trace.replace(['\n', '\t'], " "),
        trace.replace('\n', "\\n").replace('\t', "\\t"),
        trace.replace('\n', "\r\n").replace('\t', "    "),
        prefixed("[2025-12-31, 03:00:00 UTC] {subprocess.py:93} INFO - "),
        trace.replace(' ', "\u{a0}").replace('"', "”"),
        trace.replace('\n', "\r"),
        prefixed("> "),
        trace.replace('(', " ("),
    ] {
        let verdict = paste(&form);
        let found = cause(&verdict, Category::UserCode, "day 0");
        assert_eq!((&found.title, &found.fingerprint), (&expected.title, &expected.fingerprint), "{form}");
    }
}

#[test]
fn a_python_traceback_under_a_label_is_still_fatal() {
    let verdict = paste(
        "stdout:\nTraceback (most recent call last):\n  File \"job.py\", line 4, in <module>\n    rates[day]\nKeyError: 'day'\n",
    );
    assert_eq!(verdict.outcome, Outcome::Failed);
    assert!(cause(&verdict, Category::UserCode, "KeyError").fixes[0].text.contains("job.py:4"));
}

#[test]
fn a_suppressed_exception_is_not_the_cause() {
    let trace = format!(
        "{BUG}\n\tSuppressed: java.io.IOException: close\n\tCaused by: java.net.UnknownHostException: db\n"
    );
    cause(&paste(&trace), Category::UserCode, "no rate");
}

#[test]
fn evidence_from_a_long_line_is_cut_around_the_match() {
    let verdict = paste(&format!(
        "{} java.lang.OutOfMemoryError: Java heap space {}",
        "é word ".repeat(900),
        "more ".repeat(900)
    ));
    assert!(cause(&verdict, Category::Memory, "Java heap space").evidence[0].text.chars().count() <= 500);
}

#[test]
fn a_later_attempt_may_fail_only_because_of_the_first() {
    let threw = |trace: &str| {
        format!("25/12/31 03:00:00 ERROR ApplicationMaster: User class threw exception:\n{trace}\n")
    };
    let second =
        |trace| explain(&[&dump(&[log(1, 1, "stderr", threw(BUG)), log(2, 1, "stderr", threw(trace))])]);
    cause(
        &second("org.apache.hadoop.mapred.FileAlreadyExistsException: Output directory /out already exists"),
        Category::UserCode,
        "no rate",
    );
    cause(&second("java.net.UnknownHostException: db"), Category::Network, "db");
}

#[test]
fn a_restart_loop_has_a_cause_and_restarts_long_ago_have_none() {
    let (failed, restart) = (task_failed(BUG), job("RUNNING", "RESTARTING"));
    let running = |until| {
        let rounds = (1..5).flat_map(|round| [(round * 2, failed.as_str()), (round * 2, restart.as_str())]);
        let master = records(&rounds.chain([(until, "INFO still here")]).collect::<Vec<_>>());
        explain(&[&dump_in(Dialect::Running, &[log(1, 1, "jobmanager.log", master)], usize::MAX)])
    };
    let looping = running(9);
    assert_eq!(looping.outcome, Outcome::Running);
    assert_eq!(cause(&looping, Category::UserCode, "no rate").count, 4);
    assert_eq!(looping.consequences[0].title, "The job restarted 4 times");
    no_cause(&running(300), Outcome::Running);
}

#[test]
fn a_lost_worker_is_explained_by_its_last_words_and_not_by_an_old_error() {
    let lost = format!(
        "java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id {} timed out.",
        container(1, 2)
    );
    let (failed, restart, gave_up) = (task_failed(BUG), job("RUNNING", "RESTARTING"), job_failed(&lost));
    let master = [(0, failed.as_str()), (0, &restart), (3600, &gave_up)];
    let old = records(&[(0, &failed)]);
    let crash = "#\n# A fatal error has been detected by the Java Runtime Environment:\n";
    cause(
        &flink(&master, &[("taskmanager.log", &old), ("taskmanager.out", crash)]),
        Category::Crash,
        "fatal error",
    );

    let silent = flink(&master, &[("taskmanager.log", &old)]);
    no_cause(&silent, Outcome::Failed);
    assert!(
        silent
            .next_steps
            .iter()
            .any(|step| step.command.as_ref().is_some_and(|command| command.contains(&container(1, 2))))
    );
}

#[test]
fn a_slot_shortage_gives_way_to_workers_that_could_not_start() {
    let lost = format!(
        "WARN Worker {} is terminated. Diagnostics: Exception from container-launch.",
        container(1, 2)
    );
    let shortage =
        job_failed("org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: none");
    let with = |stderr| flink(&[(0, &lost), (30, &shortage)], &[("taskmanager.err", stderr)]);
    let refused = "Invalid direct memory size: 2mb\nError: Could not create the Java Virtual Machine.\n";
    cause(&with(refused), Category::Config, "Invalid direct memory size");
    cause(&paste(&(records(&[(30, &shortage)]) + refused)), Category::Config, "Invalid direct memory size");
    cause(&with("wrapper.sh: no licence\n"), Category::Config, "no licence");
    assert_eq!(cause(&with(""), Category::Resources, "NoResourceAvailable").confidence, Confidence::Low);
}

#[test]
fn a_signal_quoted_from_an_executor_does_not_end_the_masters_story() {
    let master = format!(
        "25/12/31 03:00:00 INFO ApplicationMaster: Starting the user application in a separate Thread\n\
         25/12/31 03:00:05 WARN YarnAllocator: Last 4096 bytes of stderr :\n\
         25/12/31 03:00:04 ERROR CoarseGrainedExecutorBackend: RECEIVED SIGNAL TERM\n\
         25/12/31 03:09:00 ERROR ApplicationMaster: User class threw exception:\n{BUG}\n"
    );
    cause(&explain(&[&dump(&[log(1, 1, "stderr", master)])]), Category::UserCode, "no rate");
}

#[test]
fn logs_that_were_joined_without_headers_are_ordered_by_their_times() {
    let worker = records(&[(50, "INFO RECEIVED SIGNAL 15: SIGTERM. Shutting down as requested.")]);
    let master = records(&[(0, &job("CREATED", "RUNNING")), (40, &job_failed(BUG))]);
    let verdict = paste(&(worker + &master));
    assert_eq!(verdict.outcome, Outcome::Failed);
    cause(&verdict, Category::UserCode, "no rate");
}

#[test]
fn a_scripts_last_line_is_the_cause_when_it_threw_nothing() {
    let attempt = "attempt_1700000000000_0007_m_000000_3";
    let master = records(&[
        (0, &format!("INFO Assigned container {} to {attempt}", container(1, 5))),
        (
            5,
            &format!(
                "INFO Diagnostics report from {attempt}: Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 2"
            ),
        ),
        (6, "INFO Job failed as tasks failed. failedMaps:1 failedReduces:0"),
    ]);
    let logs = [
        log(1, 1, "syslog", master),
        log(1, 5, "syslog", records(&[(1, "INFO started")])),
        log(1, 5, "stderr", "awk: field 9 is not a number\n"),
    ];
    assert_eq!(cause(&explain(&[&dump(&logs)]), Category::UserCode, "field 9").confidence, Confidence::Low);
}

#[test]
fn a_clients_complaint_that_the_job_failed_is_no_cause() {
    let verdict = paste(&records(&[
        (5, "INFO Job job_1700000000000_0007 failed with state FAILED due to: x"),
        (5, "ERROR StreamJob: Job not successful!"),
    ]));
    no_cause(&verdict, Outcome::Failed);
}

#[test]
fn a_failed_initializer_is_traced_to_its_first_failure() {
    let first = task_failed(&format!("java.lang.ExceptionInInitializerError\nCaused by: {BUG}"));
    let echo = job_failed("java.lang.NoClassDefFoundError: Could not initialize class com.acme.Rates");
    cause(
        &flink(&[(0, &first), (0, &job("RUNNING", "RESTARTING")), (2, &echo)], &[]),
        Category::UserCode,
        "no rate",
    );
}

#[test]
fn an_unknown_exception_gets_a_category_from_its_class_or_its_frames() {
    for (trace, category) in [
        (BUG, Category::UserCode),
        (
            "org.apache.kafka.common.errors.RecordTooLargeException: big\n\tat com.acme.Out.send(Out.java:1)",
            Category::External,
        ),
        (
            "java.lang.RuntimeException: bad page\n\tat org.apache.parquet.Reader.read(Reader.java:1)",
            Category::Data,
        ),
        (
            "java.lang.IllegalArgumentException: bad day\n\tat com.acme.Days.of(Days.java:3)",
            Category::UserCode,
        ),
    ] {
        let verdict = flink(&[(0, &job_failed(trace))], &[]);
        let found = cause(&verdict, category, trace.lines().next().unwrap());
        assert_eq!((found.pattern.as_str(), found.confidence), ("unknown.exception", Confidence::Medium));
    }
}

#[test]
fn the_fingerprint_is_the_same_in_another_run_and_differs_for_another_fault() {
    let print = |trace: &str| flink(&[(0, &job_failed(trace))], &[]).root_cause.unwrap().fingerprint;
    assert_eq!(print(BUG), print(&BUG.replace("XTS", "EUR").replace("58", "61")));
    assert_ne!(print(BUG), print(&BUG.replace("Rates.map", "Fees.map")));
    assert_eq!(print("java.lang.NoClassDefFoundError: a/B"), print("java.lang.ClassNotFoundException: a.B"));
    assert_ne!(
        print("java.lang.ClassNotFoundException: a.B"),
        print("java.lang.ClassNotFoundException: a.C")
    );
    assert_eq!(print("java.net.UnknownHostException: db1"), print("java.net.UnknownHostException: cache"));
}

#[test]
fn bounds_keep_the_cause_among_thousands_of_different_errors() {
    let noise: Vec<_> =
        (0..3000).map(|n| task_failed(&format!("com.acme.OddException: {}", word(n)))).collect();
    let gave_up = job_failed(BUG);
    let master: Vec<_> = noise.iter().map(|text| (0, text.as_str())).chain([(9, gave_up.as_str())]).collect();
    let verdict = flink(&master, &[]);
    cause(&verdict, Category::UserCode, "no rate");
    assert!(verdict.warnings[0].contains("earliest and the latest"));
}

#[test]
fn no_number_of_wrappers_passes_for_a_cause() {
    let lost = format!("Heartbeat of TaskManager with id {} timed out.", container(1, 2));
    for count in [1, 5, 40] {
        let wrappers = "java.util.concurrent.CompletionException: x\nCaused by: ".repeat(count);
        let gave_up = job_failed(&format!("{wrappers}java.util.concurrent.TimeoutException: {lost}"));
        no_cause(&flink(&[(0, &gave_up)], &[]), Outcome::Failed);
    }
}

#[test]
fn a_failure_that_states_no_fault_is_explained_by_the_container_that_it_names() {
    let attempt = "attempt_1700000000000_0007_r_000000_3";
    let master = records(&[
        (0, &format!("INFO Assigned container {} to {attempt}", container(1, 5))),
        (5, &format!("INFO Diagnostics report from {attempt}: Error: too deep")),
        (6, "INFO Job failed as tasks failed. failedMaps:0 failedReduces:1"),
    ]);
    let task =
        records(&[(5, "ERROR YarnChild: Error running child : java.lang.StackOverflowError: too deep")]);
    let verdict = explain(&[&dump(&[log(1, 1, "syslog", master), log(1, 5, "syslog", task)])]);
    cause(&verdict, Category::UserCode, "StackOverflowError");
}

#[test]
fn what_began_before_the_cause_did_not_follow_from_it() {
    let (refused, restart) =
        (task_failed("java.net.ConnectException: refused"), job("RUNNING", "RESTARTING"));
    let verdict = flink(&[(0, &refused), (0, &restart), (1, &task_failed(BUG)), (1, &job_failed(BUG))], &[]);
    cause(&verdict, Category::UserCode, "no rate");
    let others: Vec<_> = verdict.other_problems.iter().map(|finding| finding.pattern.as_str()).collect();
    assert_eq!(others, ["jvm.connection-failed", "flink.job-restarted"]);
}

#[test]
fn the_jobs_own_frame_is_found_among_generated_and_compiled_ones() {
    let java = "com.acme.RefusalException: no\n\tat java.base/java.lang.Thread$$Lambda$6/0x00007f9c.run(Unknown Source)\n\
                \tat com.acme.Days.of(Days.java:3)";
    let python = "Traceback (most recent call last):\n  File \"apache_beam/ops.py\", line 5, in apache_beam.ops.Op.output\n  \
                  File \"/jobs/days.py\", line 9, in weigh\nKeyError: 'day'\n";
    for (trace, line, place) in [(java, "Refusal", "Days.java:3"), (python, "KeyError", "days.py:9")] {
        assert!(cause(&paste(trace), Category::UserCode, line).fixes[0].text.contains(place));
    }
}

#[test]
fn a_client_that_only_waits_is_explained_by_what_it_said_first() {
    let report = "INFO Client: Application report for application_1700000000000_0007 (state: ACCEPTED)";
    let why = "INFO Client:\n\t diagnostics: Queue's AM resource limit exceeded.";
    let verdict = paste(&records(&[(0, report), (0, why), (30, report)]));
    assert_eq!(verdict.outcome, Outcome::Stuck);
    cause(&verdict, Category::Resources, "AM resource limit");
}
