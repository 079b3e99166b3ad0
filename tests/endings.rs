//! Tests the rules for telling how a job ended, each with a short invented input.

use yarndiag::Verdict;
use yarndiag::verdict::{Category, Outcome};

use crate::common::story::*;
use crate::common::{Dialect, LIBRARY, container, dump, dump_in, explain, input, log};

const SIGNAL: &str = "INFO RECEIVED SIGNAL 15: SIGTERM. Shutting down as requested.";

#[test]
fn a_cancelled_job_has_no_cause() {
    let thrown = "INFO Application CANCELED:\njava.util.concurrent.CompletionException: x\n\
                  Caused by: org.apache.flink.runtime.client.JobCancellationException: Job was cancelled.";
    let verdict =
        flink(&[(0, &job("CREATED", "RUNNING")), (60, &job("CANCELLING", "CANCELED")), (61, thrown)], &[]);
    no_cause(&verdict, Outcome::Killed);
}

#[test]
fn a_session_that_yarn_calls_a_success_had_a_job_that_failed() {
    let master = [
        (0, "INFO Starting YarnSessionClusterEntrypoint (Version: 1.20.1, Scala: 2.12)"),
        (9, &job_failed(BUG)),
        (20, &job("RUNNING", "FINISHED").replace("0123", "9999")),
        (30, "INFO Shutting YarnSessionClusterEntrypoint down with application status SUCCEEDED."),
    ];
    let verdict =
        explain(&[&dump(&[log(1, 1, "jobmanager.log", records(&master))]), b"\tFinal-State : SUCCEEDED\n"]);
    assert_eq!(verdict.outcome, Outcome::Failed);
    cause(&verdict, Category::UserCode, "no rate");
}

#[test]
fn in_client_mode_only_the_client_knows_the_outcome() {
    let master = "25/12/31 03:00:00 INFO ApplicationMaster: Driver terminated or disconnected! Shutting down.\n\
                  25/12/31 03:00:00 INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0\n";
    let logs = dump(&[log(1, 1, "stderr", master)]);
    let client =
        "25/12/31 02:59:00 INFO YarnClientImpl: Submitted application application_1700000000000_0007\n";
    let alone = explain(&[&logs]);
    no_cause(&alone, Outcome::Unknown);
    assert!(alone.next_steps[0].text.contains("spark-submit"));
    no_cause(&explain(&[&logs, client.as_bytes()]), Outcome::Succeeded);
    let with_workers = |count| {
        let died =
            (0..count).map(|n| log(1, 2 + n, "stdout", "# java.lang.OutOfMemoryError: Java heap space\n"));
        explain(&[&logs, &dump(&died.collect::<Vec<_>>())])
    };
    no_cause(&with_workers(1), Outcome::Unknown);
    cause(&with_workers(4), Category::Memory, "heap");
    let failed = explain(&[&logs, format!("{client}Exception in thread \"main\" {BUG}\n").as_bytes()]);
    assert_eq!(failed.outcome, Outcome::Failed);
}

#[test]
fn a_second_attempt_that_succeeds_leaves_the_first_as_another_problem() {
    let verdict = explain(&[&dump(&[
        log(
            1,
            1,
            "stderr",
            format!("25/12/31 03:00:00 ERROR ApplicationMaster: User class threw exception:\n{BUG}\n"),
        ),
        log(
            2,
            1,
            "stderr",
            "25/12/31 03:01:00 INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0\n",
        ),
    ])]);
    no_cause(&verdict, Outcome::Succeeded);
    assert!(verdict.other_problems[0].title.contains("no rate"));
}

#[test]
fn a_slow_deployment_is_harmless_only_if_one_follows() {
    let slow = (60, "INFO Deployment took more than 60 seconds. Please check");
    no_cause(&paste(&records(&[slow])), Outcome::Stuck);
    let deployed = paste(&records(&[slow, (70, "INFO YARN application has been deployed successfully.")]));
    no_cause(&deployed, Outcome::Running);
    assert_eq!(deployed.harmless[0].pattern, "flink.slow-deployment");
}

#[test]
fn text_that_says_nothing_is_not_called_healthy() {
    for text in [
        "hello\n",
        "Container: container_1700000000000_0007_01_000002 on worker1_8041 LogType:stdout LogLength:2 hi",
    ] {
        let verdict = paste(text);
        no_cause(&verdict, Outcome::Unknown);
        assert!(!verdict.next_steps.is_empty());
    }
}

#[test]
fn in_client_mode_a_fault_ends_the_job_only_if_the_driver_left_right_after_it() {
    let killed = "WARN YarnAllocator: Container killed by YARN for exceeding physical memory limits.";
    let verdict = |kills: &[u32], executor: &[(u32, &str)], end| {
        let left = [
            (end, "INFO ApplicationMaster: Driver terminated or disconnected! Shutting down."),
            (end, "INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0"),
        ];
        let master: Vec<_> = kills.iter().map(|&second| (second, killed)).chain(left).collect();
        explain(&[&dump(&[log(1, 1, "stderr", records(&master)), log(1, 2, "stderr", records(executor))])])
    };
    let fourth = format!("ERROR Executor: Exception in task 2.3 in stage 1.0 (TID 9)\n{BUG}");
    let gave_up = verdict(&[], &[(100, &fourth)], 101);
    assert_eq!(gave_up.outcome, Outcome::Failed);
    cause(&gave_up, Category::UserCode, "no rate");
    no_cause(&verdict(&[], &[(100, &fourth)], 200), Outcome::Unknown);

    let starved = verdict(&[40, 60, 80, 100], &[], 101);
    assert_eq!(starved.outcome, Outcome::Failed);
    assert!(cause(&starved, Category::Memory, "killed by YARN").title.contains("the executor"));
    no_cause(&verdict(&[100], &[], 101), Outcome::Unknown);
    no_cause(&verdict(&[40, 60, 80, 100], &[], 200), Outcome::Unknown);
}

#[test]
fn masters_that_end_alike_in_silence_have_failed() {
    let attempts = |first: u32, second: u32| {
        [(1, 0, first), (2, 2000, 2000 + second)].map(|(attempt, start, end)| {
            log(attempt, 1, "jobmanager.log", records(&[(start, STARTED), (end, SIGNAL)]))
        })
    };
    let twice = explain(&[&dump(&attempts(300, 340))]);
    no_cause(&twice, Outcome::Failed);
    assert!(twice.next_steps[0].command.as_ref().unwrap().contains("-status"));
    // Someone may have killed an attempt that was doing well, whether it was the first or the second.
    no_cause(&explain(&[&dump(&attempts(300, 9000))]), Outcome::Unknown);
    no_cause(&explain(&[&dump(&attempts(300, 340)[..1])]), Outcome::Unknown);
    // Logs that are truncated to the same size look alike too.
    no_cause(&explain(&[&dump_in(Dialect::Hadoop3, &attempts(300, 340), 110)]), Outcome::Unknown);
}

#[test]
fn a_worker_signalled_before_its_master_shows_a_kill() {
    let worker_at =
        |second| flink(&[(0, STARTED), (60, SIGNAL)], &[("taskmanager.log", &records(&[(second, SIGNAL)]))]);
    no_cause(&worker_at(59), Outcome::Killed);
    no_cause(&worker_at(61), Outcome::Unknown);
    no_cause(&worker_at(30), Outcome::Unknown);
}

#[test]
fn a_program_that_runs_on_after_a_traceback_has_caught_it() {
    let printed = |function: &str| {
        let traceback = format!(
            "Traceback (most recent call last):\n  File \"feed.py\", line 7, in {function}\nKeyError: 'day'\n"
        );
        let master =
            records(&[(0, "INFO ApplicationMaster: Starting the user application in a separate Thread")]);
        dump(&[log(1, 1, "stderr", master), log(1, 1, "stdout", traceback)])
    };
    for function in ["poll", "<module>"] {
        no_cause(
            &explain(&[&printed(function), b"\tState : RUNNING\n\tFinal-State : UNDEFINED\n"]),
            Outcome::Running,
        );
        assert_eq!(explain(&[&printed(function)]).outcome, Outcome::Unknown);
    }
}

#[test]
fn a_failed_job_counts_when_the_line_that_names_the_session_has_rolled_away() {
    let master = records(&[(9, &job_failed(BUG))]);
    let verdict = explain(&[&dump(&[log(1, 1, "jobmanager.log", master)]), b"\tFinal-State : SUCCEEDED\n"]);
    assert_eq!(verdict.outcome, Outcome::Failed);
    cause(&verdict, Category::UserCode, "no rate");
}

#[test]
fn a_quiet_flink_master_may_be_a_sessions() {
    let master =
        records(&[(9, "WARN org.apache.flink.runtime.security.SecurityUtils [] - No Kerberos here")]);
    let verdict = explain(&[&dump(&[log(1, 1, "jobmanager.log", master)]), b"\tFinal-State : SUCCEEDED\n"]);
    no_cause(&verdict, Outcome::Unknown);
}

#[test]
fn a_clients_last_job_does_not_inherit_the_success_of_the_one_before() {
    let client = [
        (0, "INFO mapreduce.Job: Running job: job_1700000000000_0006"),
        (50, "INFO mapreduce.Job: Job job_1700000000000_0006 completed successfully"),
        (51, "INFO mapreduce.Job: Running job: job_1700000000000_0007"),
        (60, "INFO mapreduce.Job:  map 40% reduce 0%"),
    ];
    no_cause(&paste(&records(&client[..2])), Outcome::Succeeded);
    no_cause(&paste(&records(&client)), Outcome::Running);
}

#[test]
fn a_driver_that_has_stopped_is_not_running() {
    let driver = [
        (0, "INFO Client: Application report for application_1700000000000_0007 (state: RUNNING)"),
        (9, "INFO DAGScheduler: Job 0 finished: count at Rates.scala:12, took 8.1 s"),
        (10, "INFO SparkContext: Successfully stopped SparkContext"),
    ];
    no_cause(&paste(&records(&driver[..2])), Outcome::Running);
    no_cause(&paste(&records(&driver)), Outcome::Succeeded);
}

#[test]
fn pigs_last_words_give_the_outcome() {
    let launcher = "org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.MapReduceLauncher";
    no_cause(&paste(&records(&[(0, &format!("[main] INFO  {launcher} - Success!"))])), Outcome::Succeeded);
    let refused = "[main] ERROR org.apache.pig.tools.grunt.Grunt - ERROR 1025: Invalid field projection: day";
    let verdict = paste(&records(&[(0, refused)]));
    assert_eq!(verdict.outcome, Outcome::Failed);
    assert!(verdict.root_cause.unwrap().title.contains("Invalid field projection"));
}

#[test]
fn oozies_last_words_give_the_outcome() {
    let failed =
        "Failing Oozie Launcher, Main class [org.apache.oozie.action.hadoop.ShellMain], exit code [1]\n";
    let launcher =
        |words: &str| explain(&[&dump(&[log(1, 1, "stdout", format!("{words}\nOozie Launcher ends\n"))])]);
    assert_eq!(launcher(failed).outcome, Outcome::Failed);
    no_cause(&launcher(""), Outcome::Succeeded);
}

#[test]
fn the_resourcemanager_alone_cannot_tell_that_a_spark_job_succeeded() {
    let summary = |kind: &str| {
        let line = format!(
            "INFO org.apache.hadoop.yarn.server.resourcemanager.RMAppManager$ApplicationSummary: \
             appId=application_1700000000000_0007,name=rates,user=etl,queue=default,state=FINISHED,finishTime=1,\
             finalStatus=SUCCEEDED,memorySeconds=9,applicationType={kind},diagnostics=,totalAllocatedContainers=3"
        );
        of_daemon(&line)
    };
    no_cause(&summary("SPARK"), Outcome::Unknown);
    no_cause(&summary("MAPREDUCE"), Outcome::Succeeded);
}

#[test]
fn a_nodemanager_alone_cannot_tell_that_a_kill_ended_the_job() {
    let verdict = of_daemon(&format!(
        "WARN org.apache.hadoop.yarn.server.nodemanager.containermanager.monitor.ContainersMonitorImpl: \
         Container [pid=7,containerID={}] is running beyond physical memory limits. \
         Current usage: 1.3 GB of 1 GB physical memory used; 2 GB of 2.1 GB virtual memory used. Killing container.",
        container(1, 2)
    ));
    no_cause(&verdict, Outcome::Unknown);
    assert_eq!(verdict.other_problems[0].pattern, "yarn.physical-memory");
}

fn of_daemon(record: &str) -> Verdict {
    let log = input(records(&[(0, record)])).only("application_1700000000000_0007".parse().unwrap());
    yarndiag::explain(vec![log], &LIBRARY).unwrap().remove(0)
}
