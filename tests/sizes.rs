//! Tests the sizes that memory fixes suggest. `conformance/flink_memory.rs` also checks those for Flink with
//! Flink's own classes.

use yarndiag::verdict::{Finding, Fix};

use crate::common::story::*;
use crate::common::{dump, explain, log};

const HEAP: &str = "java.lang.OutOfMemoryError: Java heap space";

fn largest(size: u32) -> String {
    format!(
        "INFO Client: Verifying our application has not requested more than the maximum memory capability of the cluster ({size} MB per container)"
    )
}

/// An executor with a heap of 4g dies of `fault`.
fn executor(most: u32, fault: &str) -> Fix {
    let asked =
        "INFO YarnAllocator: Will request 2 executor container(s), each with 1 core(s) and 4505 MB memory";
    let threw = format!(
        "ERROR ApplicationMaster: User class threw exception: org.apache.spark.SparkException: Task 0 failed 4 times, \
         most recent failure: Lost task 0.3 in stage 1.0 (TID 7) (w executor 1): {fault}"
    );
    let logs = [
        log(1, 1, "stderr", records(&[(0, &largest(most)), (0, asked), (9, &threw)])),
        log(1, 2, "launch_container.sh", "exec /bin/bash -c \"java -Xmx4096m Worker\"\n"),
    ];
    explain(&[&dump(&logs)]).root_cause.unwrap().fixes.remove(0)
}

#[test]
fn no_container_grows_past_what_yarn_gives() {
    assert_eq!(executor(16384, HEAP).settings["spark.executor.memory"], "8192m");
    // With a tenth more outside the heap, this is just under 8192.
    assert_eq!(executor(8192, HEAP).settings["spark.executor.memory"], "7440m");
    let killed =
        "Container killed by YARN for exceeding memory limits. 4.5 GB of 4.5 GB physical memory used.";
    assert_eq!(executor(6144, killed).settings["spark.executor.memoryOverhead"], "2048m");
    for fault in [HEAP, killed] {
        let fix = executor(5120, fault);
        assert!(fix.settings.is_empty() && fix.text.contains("near YARN's largest, 5120m"), "{fix:?}");
    }
}

#[test]
fn flink_too_stays_within_it() {
    let first = |most, fault| {
        let setting = "INFO Loading configuration property: taskmanager.memory.process.size, 4g";
        flink(&[(0, setting), (0, &largest(most)), (9, &job_failed(fault))], &[])
            .root_cause
            .unwrap()
            .fixes
            .remove(0)
    };
    assert_eq!(first(6144, HEAP).settings["taskmanager.memory.process.size"], "6144m");
    let fix = first(4096, "java.lang.OutOfMemoryError: Direct buffer memory");
    assert!(fix.settings.is_empty() && fix.text.contains("near YARN's largest"), "{fix:?}");
}

#[test]
fn a_small_heap_in_a_large_container_gets_the_room_that_is_there() {
    let launch = "exec /bin/bash -c \"java -Xmx200m org.apache.hadoop.mapred.YarnChild 192.0.2.1 36287 \
                  attempt_1700000000000_0007_m_000000_0 2\"\n";
    let died = format!("FATAL [main] org.apache.hadoop.mapred.YarnChild: Error running child : {HEAP}");
    let logs = [
        log(1, 1, "syslog", records(&[(0, "INFO mapResourceRequest:<memory:4096, vCores:1>")])),
        log(1, 2, "launch_container.sh", launch),
        log(1, 2, "syslog", records(&[(0, &died)])),
    ];
    let fix = explain(&[&dump(&logs)]).root_cause.unwrap().fixes.remove(0);
    assert!(fix.settings["mapreduce.map.memory.mb"] == "4096" && fix.text.contains("-Xmx3264m"), "{fix:?}");
}

#[test]
fn the_frames_tell_which_process_it_was() {
    let found = |frame: &str| -> Finding {
        paste(&format!("{HEAP}\n\tat {frame}(Some.java:1)\n")).root_cause.unwrap()
    };
    for (frame, process, key, other) in [
        ("org.apache.flink.runtime.taskmanager.Task.run", "TaskManager", "taskmanager.memory", "jobmanager"),
        ("org.apache.spark.executor.Executor$TaskRunner.run", "executor", "executor-memory", "driver"),
        ("org.apache.spark.deploy.yarn.ApplicationMaster$$anon$2.run", "driver", "driver-memory", "executor"),
    ] {
        let Finding { title, fixes, .. } = found(frame);
        assert_eq!(title, format!("The {process} ran out of heap"));
        assert!(
            fixes.len() == 1 && fixes[0].text.contains(key) && !fixes[0].text.contains(other),
            "{fixes:?}"
        );
    }
}

#[test]
fn two_settings_with_one_value_are_both_read() {
    let setting = |name| format!("INFO Loading configuration property: {name}.memory.process.size, 2g");
    let verdict =
        flink(&[(0, &setting("taskmanager")), (0, &setting("jobmanager")), (9, &job_failed(HEAP))], &[]);
    assert_eq!(verdict.root_cause.unwrap().fixes[0].settings["taskmanager.memory.process.size"], "4096m");
}
