//! Tests the kinds of text that people paste into bug reports, each with a short invented input.

use yarndiag::verdict::{Category, Confidence, Outcome};

use crate::common;
use crate::common::story::*;

const LIBRARY_FRAME: &str = "\n\tat org.apache.acme.Thing.run(Thing.java:9)";

#[test]
fn an_unknown_exception_of_a_library_gets_its_category_from_its_words() {
    use Category::*;
    for (message, category) in [
        ("java.lang.IllegalStateException: The option 'mode' must be set", Config),
        ("java.io.IOException: Unable to allocate 64 pages", Memory),
        ("java.lang.IllegalStateException: The sink table needs a key for each record", Query),
        ("java.lang.IllegalStateException: Decimal overflow in a row", Data),
        ("java.io.IOException: Failed to open hdfs://nn/table/config/part-0", Storage),
        ("java.io.IOException: The folder is owned by another user", Permission),
        ("org.apache.flink.table.api.ValidationException: There is no format in the classpath", Classpath),
        (
            "java.lang.ClassCastException: org.apache.acme.Request cannot be cast to org.apache.shaded.Message",
            Classpath,
        ),
        ("java.lang.IllegalArgumentException: requirement failed", UserCode),
        ("java.lang.NullPointerException", UserCode),
    ] {
        cause(&paste(&format!("{message}{LIBRARY_FRAME}")), category, message);
    }
    cause(
        &paste("java.lang.IllegalStateException: no such table\n\tat com.acme.Job.run(Job.java:3)"),
        UserCode,
        "table",
    );
}

#[test]
fn a_known_fault_is_known_without_its_class_and_in_quotes() {
    for (text, category) in [
        ("Caused by: org.apache.flink.util.SerializedThrowable: Java heap space", Category::Memory),
        ("Diagnostic Messages for this Task: Error: GC overhead limit exceeded FAILED:", Category::Memory),
        ("AnalysisException: u'path hdfs://nn/out already exists.;'", Category::Storage),
    ] {
        assert!(!cause(&paste(text), category, text).pattern.starts_with("unknown"));
    }
}

#[test]
fn a_message_that_goes_on_in_the_next_line_is_shown_whole() {
    let verdict = paste(&format!("java.io.IOException:\nThe keytab is unreadable{LIBRARY_FRAME}"));
    let found = cause(&verdict, Category::Auth, "IOException");
    assert_eq!(
        (&*found.title, &*found.evidence[1].text),
        ("IOException: The keytab is unreadable", "The keytab is unreadable")
    );
}

#[test]
fn an_exception_without_a_message_is_shown_with_the_one_around_it() {
    let verdict = paste(&format!(
        "a.WriteException: at day 7{LIBRARY_FRAME}\nCaused by: java.lang.NullPointerException{LIBRARY_FRAME}"
    ));
    assert!(verdict.root_cause.unwrap().evidence[1].text.contains("at day 7"));
}

#[test]
fn an_exit_code_a_bare_timeout_a_silent_peer_and_left_out_frames_are_no_causes() {
    for text in [
        "a.RpcTimeoutException: Futures timed out. This timeout is controlled by spark.rpc.askTimeout".into(),
        format!("java.lang.IllegalStateException: Shutdown in progress{LIBRARY_FRAME}"),
        format!("java.io.IOException: The loader exited with status=1{LIBRARY_FRAME}"),
        format!("java.util.concurrent.CompletionException: x\nCaused by: java.util.concurrent.TimeoutException{LIBRARY_FRAME}"),
        "java.io.IOException: Failed to connect to worker2:40101\n\tat org.apache.spark.network.client.Factory.create(Factory.java:2)".into(),
        format!("org.apache.spark.SparkException: Yarn application has already ended!{LIBRARY_FRAME}\n\t...{LIBRARY_FRAME}"),
    ] {
        let verdict = paste(&text);
        assert!(verdict.root_cause.is_none() && !verdict.next_steps.is_empty(), "{verdict:#?}");
    }
}

#[test]
fn a_warning_that_came_once_and_was_followed_by_ordinary_work_is_no_cause() {
    let warning = "WARN recovering\njava.io.IOException: No space left on device";
    no_cause(&paste(&records(&[(0, warning), (1, "INFO wrote the file")])), Outcome::Unknown);
    cause(
        &paste(&records(&[(0, warning), (1, warning), (2, "INFO retrying")])),
        Category::Storage,
        "No space",
    );
}

#[test]
fn a_trace_that_the_text_ends_in_counts_whatever_came_before_it() {
    let trace = format!("java.lang.NoClassDefFoundError: com/acme/Gone{LIBRARY_FRAME}");
    let after_info = paste(&records(&[(0, &format!("INFO Registered\n{trace}"))]));
    assert_eq!(cause(&after_info, Category::Classpath, "Gone").confidence, Confidence::Low);
    let after_running =
        paste(&records(&[(0, &job("CREATED", "RUNNING")), (1, &format!("ERROR failed\n{trace}"))]));
    assert_eq!((after_running.outcome, after_running.root_cause.is_some()), (Outcome::Unknown, true));
}

#[test]
fn of_a_burst_of_unknown_errors_the_first_is_the_cause() {
    let error = |message| format!("ERROR failed\ncom.acme.StepException: {message}");
    let text = records(&[(0, &error("long ago")), (30, &error("first")), (30, &error("second"))]);
    cause(&paste(&text), Category::UserCode, "first");
}

#[test]
fn too_many_failed_checkpoints_lead_to_why_they_failed() {
    let expired = format!("INFO Checkpoint 3 of job {JOB} expired before completing.");
    let too_many = "a.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold.";
    let recovering = format!("INFO Trying to recover from a global failure.\n{too_many}");
    cause(
        &flink(&[(0, &expired), (0, &recovering), (1, &job_failed(too_many))], &[]),
        Category::State,
        "expired",
    );
}

#[test]
fn a_job_that_its_own_master_kills_has_a_cause() {
    let verdict = paste(
        "INFO Job job_1700000000000_0007 failed with state KILLED due to: MAP capability required is more than \
         the supported max container capability in the cluster.",
    );
    assert_eq!(verdict.outcome, Outcome::Killed);
    cause(&verdict, Category::Resources, "MAP capability");
}

#[test]
fn what_a_shell_or_hive_says_without_a_trace_is_a_cause() {
    let diagnostics = "Application application_1700000000000_0007 failed 2 times due to AM Container for a exited with \
                       exitCode: 127\nException from container-launch.\nLast 4096 bytes of stderr :\n";
    cause(
        &paste(&format!("{diagnostics}/bin/bash: /opt/my: No such file or directory")),
        Category::Config,
        "/opt/my",
    );
    cause(
        &paste("FAILED: SemanticException [Error 19999]: Nothing knows this"),
        Category::Query,
        "Nothing knows",
    );
}

#[test]
fn a_wait_that_the_programs_output_follows_has_ended() {
    let waiting = "25/12/31 03:00:00 WARN YarnScheduler: Initial job has not accepted any resources\n";
    assert_eq!(paste(&format!("{waiting}^C\n$")).outcome, Outcome::Stuck);
    no_cause(&paste(&format!("{waiting}{}", "| 1 | XTS |\n".repeat(9))), Outcome::Unknown);
}

#[test]
fn a_thread_dump_holds_no_exception() {
    let verdict = paste(
        "\"main\" #1 prio=5 os_prio=0 tid=0x1 nid=0xb19 runnable\n   java.lang.Thread.State: RUNNABLE\n\
         \tat com.acme.ErrorLog.read(ErrorLog.java:7)\n\tat com.acme.Main.main(Main.java:3)\n",
    );
    assert_eq!((verdict.root_cause, verdict.other_problems), (None, vec![]));
}

#[test]
fn a_status_that_yarn_refused_is_not_asked_for_again() {
    for reply in [
        "Application with id 'application_1700000000000_0007' doesn't exist in RM or Timeline Server.\n",
        "Can not find the appOwner. Please specify the correct appOwner\n",
    ] {
        let steps = common::explain(&[reply.as_bytes()]).next_steps;
        let commands: String = steps.into_iter().filter_map(|step| step.command).collect();
        assert!(commands.contains("resourcemanager") && !commands.contains("-status"), "{commands}");
    }
}

#[test]
fn the_end_of_a_cut_frame_is_no_exception() {
    let tail =
        "Rates.java:57)\n\tat com.acme.Job.main(Job.java:3)\nCaused by: com.acme.RateException: no rate\n";
    let verdict = paste(tail);
    cause(&verdict, Category::UserCode, "no rate");
    assert_eq!(verdict.other_problems, []);
}
