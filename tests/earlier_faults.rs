//! Tests causes that are hidden by the last or the most frequent error, each with a short invented input.

use yarndiag::Verdict;
use yarndiag::verdict::{Category, Confidence, Outcome};

use crate::common::story::*;
use crate::common::{Log, container, dump, explain, log};

const FAILED: &str = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 15";
const HEAP: &str = "java.lang.OutOfMemoryError: Java heap space";
const POOL: &str = "\tat java.util.concurrent.ThreadPoolExecutor.runWorker(ThreadPoolExecutor.java:1136)\n\
                    \tat java.lang.Thread.run(Thread.java:840)";

fn threw(exception: &str) -> String {
    format!(
        "ERROR ApplicationMaster: User class threw exception:\n{exception}\n\tat com.acme.Main.main(Main.java:40)"
    )
}

/// A Spark application in cluster mode that failed after these records of its driver.
fn spark(driver: &[(u32, &str)], workers: &[Log]) -> Verdict {
    let end = [(driver.last().unwrap().0, FAILED)];
    explain(&[&dump(&[&[log(1, 1, "stderr", records(&[driver, &end].concat()))], workers].concat())])
}

fn on_side_thread(exception: &str) -> String {
    format!(
        "ERROR com.acme.Quotes: Lookup went wrong\n{exception}\n\tat com.acme.Quotes.poll(Quotes.java:8)\n{POOL}"
    )
}

#[test]
fn a_dead_thread_is_why_its_result_is_missing() {
    let died = |thread: &str| {
        format!(
            "INFO Main: Loading\nException in thread \"{thread}\" java.net.UnknownHostException: db\n{POOL}"
        )
    };
    let missing = threw("org.apache.spark.sql.AnalysisException: Table or view not found: tariffs");
    let verdict = spark(&[(0, &died("tariff-loader")), (30, &missing)], &[]);
    assert_eq!(cause(&verdict, Category::Network, "db").confidence, Confidence::Medium);
    cause(&spark(&[(0, &died("metrics-reporter")), (30, &missing)], &[]), Category::Query, "tariffs");
}

#[test]
fn an_error_just_before_an_exit_is_the_cause() {
    let exited = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 16, \
                  (reason: Shutdown hook called before final status was reported.)";
    let refusal = "ERROR com.acme.Checks: The ledger for 2025-12-30 has 12 open entries";
    cause(&spark(&[(0, refusal), (1, exited)], &[]), Category::UserCode, "12 open entries");
    no_cause(&spark(&[(0, refusal), (900, exited)], &[]), Outcome::Failed);
}

#[test]
fn a_failed_step_stands_behind_a_bland_last_error() {
    let step = format!("ERROR com.acme.Pipeline: Step enrich failed\n{BUG}");
    let last = |message: &str| threw(&format!("java.lang.RuntimeException: {message}"));
    cause(&spark(&[(0, &step), (120, &last("Pipeline failed"))], &[]), Category::UserCode, "no rate");
    let message = "Totals differ between ledger and bank by 40 cents";
    cause(&spark(&[(0, &step), (120, &last(message))], &[]), Category::UserCode, message);
}

#[test]
fn a_failed_download_stands_behind_a_missing_file() {
    let missing = threw("org.apache.spark.sql.AnalysisException: Path does not exist: hdfs://nn/in/2025");
    let logged = |words: &str| {
        format!(
            "WARN com.acme.Fetch: {words}\njava.net.UnknownHostException: files\n\tat com.acme.Main.main(Main.java:9)"
        )
    };
    cause(&spark(&[(0, &logged("Download broke off")), (5, &missing)], &[]), Category::Network, "files");
    cause(&spark(&[(0, &logged("No greeting today")), (5, &missing)], &[]), Category::Storage, "/in/2025");
}

#[test]
fn executors_that_could_never_start_are_why_the_driver_gave_up() {
    let waited = threw("java.lang.IllegalStateException: Only 0 of 4 executors are ready after 60 s");
    let printed =
        "Unrecognized VM option 'UseConcMarkSweepGC'\nError: Could not create the Java Virtual Machine.\n";
    let workers = [2, 3].map(|number| log(1, number, "stderr", printed));
    cause(&spark(&[(60, &waited)], &workers), Category::Config, "UseConcMarkSweepGC");
}

#[test]
fn the_original_beats_its_restatement() {
    let failed = format!("WARN Map (1/1)#0 switched from RUNNING to FAILED with failure cause:\n{BUG}");
    let verdict = flink(
        &[(10, &task_failed(BUG)), (11, &job_failed(BUG))],
        &[("taskmanager.log", &records(&[(9, &failed)]))],
    );
    let line = &cause(&verdict, Category::UserCode, "no rate").evidence[0];
    assert_eq!(line.container, Some(container(1, 2)));
}

#[test]
fn the_first_process_to_run_out_of_heap_is_named() {
    let in_task = format!("ERROR Executor: Exception in task 1.3 in stage 0.0 (TID 7)\n{HEAP}");
    let aborted = threw(&format!(
        "org.apache.spark.SparkException: Job aborted due to stage failure: Task 1 in stage 0.0 failed 4 times, \
         most recent failure: Lost task 1.3 in stage 0.0 (TID 7) (worker1 executor 1): {HEAP}"
    ));
    let uncaught = format!("ERROR Utils: Uncaught exception in thread task-result-getter-1\n{HEAP}\n{POOL}");
    let named = |driver: &[(u32, &str)]| {
        let verdict = spark(driver, &[log(1, 2, "stderr", records(&[(100, &in_task)]))]);
        cause(&verdict, Category::Memory, "heap").evidence[0].container.clone()
    };
    assert_eq!(named(&[(20, &uncaught), (101, &aborted)]), Some(container(1, 1)));
    assert_eq!(named(&[(101, &aborted)]), Some(container(1, 2)));
}

#[test]
fn a_tasks_error_needs_no_class() {
    let verdict = paste(&records(&[
        (
            0,
            "INFO mapreduce.Job: Task Id : attempt_1700000000000_0007_m_000000_2, Status : FAILED\nError: nesting too deep",
        ),
        (
            9,
            "INFO mapreduce.Job: Job job_1700000000000_0007 failed with state FAILED due to: Task failed task_1700000000000_0007_m_000000",
        ),
    ]));
    cause(&verdict, Category::UserCode, "nesting too deep");
}

#[test]
fn a_loaders_message_needs_no_class() {
    let printed = "java: symbol lookup error: /tmp/libnetlib.so: undefined symbol: cblas_daxpy\n";
    let lost = format!(
        "WARN YarnAllocator: Container marked as failed: {} on host: worker1. Exit status: 127.",
        container(1, 2)
    );
    let gave_up = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 11, (reason: Max number of executor failures (3) reached)";
    cause(
        &spark(&[(5, &lost), (6, gave_up)], &[log(1, 2, "stderr", printed)]),
        Category::Classpath,
        "cblas_daxpy",
    );
}

#[test]
fn a_side_threads_error_does_not_fill_the_gap_that_symptoms_leave() {
    let stopped =
        threw("org.apache.spark.SparkException: Job 0 cancelled because SparkContext was shut down");
    let caught = on_side_thread("java.net.UnknownHostException: quotes");
    let verdict = spark(&[(9, &caught), (10, &stopped)], &[]);
    no_cause(&verdict, Outcome::Failed);
    assert!(verdict.other_problems[0].ruled_out.as_ref().unwrap().contains("background thread"));
}

#[test]
fn a_side_threads_error_loses_to_a_plainer_one_on_the_jobs_thread() {
    let caught = on_side_thread("java.lang.ClassNotFoundException: com.acme.Hook");
    cause(&spark(&[(9, &caught), (10, &threw(BUG))], &[]), Category::UserCode, "no rate");
}

#[test]
fn a_thread_that_dies_after_the_driver_gave_up_is_no_cause() {
    let stopped =
        threw("org.apache.spark.SparkException: Job 0 cancelled because SparkContext was shut down");
    let late = format!(
        "WARN Main: Leaving\nException in thread \"sender\" java.net.UnknownHostException: db\n{POOL}"
    );
    let driver = records(&[(10, &stopped), (10, &late)]);
    no_cause(&explain(&[&dump(&[log(1, 1, "stderr", driver)])]), Outcome::Failed);
}

#[test]
fn a_blocked_task_is_why_checkpoints_expired() {
    let expired = job_failed(
        "org.apache.flink.runtime.checkpoint.CheckpointException: Checkpoint expired before completing.",
    );
    let stuck = "WARN Task 'Sink (1/1)#0' did not react to cancelling signal - interrupting; it is stuck for 30 seconds in method:";
    cause(
        &flink(&[(90, &expired)], &[("taskmanager.log", &records(&[(80, stuck)]))]),
        Category::UserCode,
        "Sink",
    );
    cause(&flink(&[(90, &expired)], &[]), Category::State, "expired");
}

#[test]
fn without_the_masters_log_the_fault_that_a_task_died_of_leads() {
    let failed = format!("WARN Map (1/1)#0 switched from RUNNING to FAILED with failure cause:\n{BUG}");
    let worker = records(&[(9, &failed), (10, &on_side_thread("java.net.UnknownHostException: quotes"))]);
    let verdict = explain(&[&dump(&[log(1, 2, "taskmanager.log", worker)])]);
    assert_eq!(verdict.outcome, Outcome::Unknown);
    assert!(cause(&verdict, Category::UserCode, "no rate").confidence < Confidence::High);
}

#[test]
fn a_workers_clock_may_be_hours_behind() {
    let launched = format!(
        "INFO YarnAllocator: Launching container {} on host worker1.example.com for executor with ID 1",
        container(1, 2)
    );
    let lost = format!(
        "WARN YarnAllocator: Container from a bad node: {} on host: worker1.example.com. Exit status: 52.",
        container(1, 2)
    );
    let gave_up = "INFO ApplicationMaster: Final app status: FAILED, exitCode: 11, (reason: Max number of executor failures (3) reached)";
    let died = format!(
        "ERROR SparkUncaughtExceptionHandler: Uncaught exception in thread Thread[task,5,main]\n{HEAP}"
    );
    let worker = log(1, 2, "stderr", records(&[(2, "INFO Executor: Starting executor ID 1"), (50, &died)]));
    let verdict = spark(&[(7200, &launched), (7251, &lost), (7252, gave_up)], &[worker]);
    cause(&verdict, Category::Memory, "heap");
    assert!(verdict.warnings.iter().any(|warning| warning.contains("clock")), "{:?}", verdict.warnings);
}

#[test]
fn the_last_try_stands_behind_giving_up() {
    let frame = "\tat com.acme.Refunds.write(Refunds.java:29)";
    let tried = format!(
        "ERROR com.acme.Refunds: Batch not written\njava.sql.SQLException: no rights on refunds\n{frame}"
    );
    let gave_up = format!("java.io.IOException: Writing refunds failed after 9 tries\n{frame}");
    let failed = format!("WARN Map (1/1)#0 switched from RUNNING to FAILED with failure cause:\n{gave_up}");
    let worker: Vec<_> =
        (1..10).map(|second| (second, tried.as_str())).chain([(10, failed.as_str())]).collect();
    let verdict = flink(&[(11, &job_failed(&gave_up))], &[("taskmanager.log", &records(&worker))]);
    cause(&verdict, Category::External, "no rights");
}

#[test]
fn a_failed_close_follows_from_the_failure_before_it() {
    let failed = format!("WARN Map (1/1)#0 switched from INITIALIZING to FAILED with failure cause:\n{BUG}");
    let tripped = "java.lang.NullPointerException: client is null\n\tat com.acme.Rates.close(Rates.java:70)";
    let fatal =
        format!("ERROR Fatal error occurred while executing the TaskManager. Shutting it down...\n{tripped}");
    let verdict = |first| {
        flink(
            &[(61, &job_failed(tripped))],
            &[("taskmanager.log", &records(&[(first, &failed), (60, &fatal)]))],
        )
    };
    cause(&verdict(60), Category::UserCode, "no rate");
    cause(&verdict(5), Category::UserCode, "client is null");
}

#[test]
fn a_known_fault_of_the_engine_may_be_why_a_worker_went_silent() {
    let silent = format!(
        "java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id {} timed out.",
        container(1, 2)
    );
    let dropped = "ERROR org.apache.pekko.remote.EndpointWriter [] - Transient association error\n\
                   org.apache.pekko.remote.OversizedPayloadException: Discarding oversized payload sent to Actor";
    let verdict = |second| {
        flink(&[(900, &job_failed(&silent))], &[("taskmanager.log", &records(&[(second, dropped)]))])
    };
    assert_eq!(cause(&verdict(880), Category::Config, "oversized").confidence, Confidence::Low);
    no_cause(&verdict(100), Outcome::Failed);
}

#[test]
fn a_librarys_retries_that_lead_up_to_the_cause_are_not_ruled_out() {
    let refused = "WARN DFSClient: Failed to connect\njava.net.ConnectException: Connection refused";
    let lost = threw("org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block: blk_1");
    let ruled_out = |end| {
        let driver: Vec<_> = (0..10).map(|second| (second, refused)).chain([(end, lost.as_str())]).collect();
        spark(&driver, &[]).other_problems.remove(0).ruled_out
    };
    assert_eq!(ruled_out(10), None);
    assert!(ruled_out(900).unwrap().contains("kept recurring"));
}
