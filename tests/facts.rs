//! Tests the facts that a verdict takes from the log text when headers and launch scripts are missing.

use yarndiag::verdict::{Category, Engine};

use crate::common::command::run;
use crate::common::story::*;
use crate::common::{container, dump, explain, gzip, log};

#[test]
fn frames_and_loggers_show_the_engine() {
    let engine = |text: &str| paste(text).application.engine;
    assert_eq!(engine(BUG), None);
    let frame = "\tat org.apache.flink.streaming.api.operators.StreamMap.processElement(StreamMap.java:38)";
    assert_eq!(engine(&format!("{BUG}\n{frame}\n")), Some(Engine::Flink));
    let logged = format!("ERROR org.apache.spark.storage.BlockManager: No luck\n{BUG}");
    assert_eq!(engine(&records(&[(0, &logged)])), Some(Engine::Spark));
}

#[test]
fn the_masters_log_gives_the_id_the_hosts_and_the_sizes() {
    let placed = format!(
        "INFO TaskExecutor {}(worker7:8041) will be started on worker7 with TaskExecutorProcessSpec {{cpuCores=1.0, \
         frameworkHeapSize=128.000mb (134217728 bytes), frameworkOffHeapSize=128.000mb (134217728 bytes), \
         taskHeapSize=384.000mb (402653184 bytes), taskOffHeapSize=0 bytes, networkMemSize=128.000mb (134217730 bytes), \
         managedMemorySize=512.000mb (536870920 bytes), jvmMetaspaceSize=256.000mb (268435456 bytes), \
         jvmOverheadSize=192.000mb (201326592 bytes)}}.",
        container(1, 2)
    );
    let heap = "java.lang.OutOfMemoryError: Java heap space";
    let verdict = paste(&records(&[
        (
            0,
            "INFO Loading configuration property: high-availability.cluster-id, application_1700000000000_0007",
        ),
        (1, &placed),
        (9, &task_failed(heap).replace(" @ worker1", "")),
        (9, &job_failed(heap)),
    ]));
    assert_eq!(verdict.application.id.as_deref(), Some("application_1700000000000_0007"));
    let found = cause(&verdict, Category::Memory, "heap");
    assert!(found.explanation.contains("512m"), "{found:#?}");

    let folder = tempfile::tempdir().unwrap();
    for (number, name, text) in [(1, "jobmanager.log", placed.as_str()), (2, "taskmanager.log", "INFO Up")] {
        let container_folder = folder.path().join(container(1, number));
        std::fs::create_dir(&container_folder).unwrap();
        std::fs::write(container_folder.join(name), records(&[(1, text)])).unwrap();
    }
    let printed = run(&["--json", folder.path().to_str().unwrap()], "").out;
    let verdict: yarndiag::Verdict = serde_json::from_str(&printed).unwrap();
    assert_eq!(verdict.containers[1].node.as_deref(), Some("worker7"));
}

#[test]
fn the_jobmanagers_arguments_give_its_own_heap() {
    let verdict = paste(&records(&[
        (0, STARTED),
        (0, "INFO ClusterEntrypoint [] -     jobmanager.memory.heap.size=469762048b"),
        (
            9,
            "ERROR Fatal error occurred in the cluster entrypoint.\njava.lang.OutOfMemoryError: Java heap space",
        ),
    ]));
    let found = cause(&verdict, Category::Memory, "heap");
    assert!(found.explanation.contains("448m"), "{found:#?}");
}

#[test]
fn a_json_array_of_lines_reads_like_the_plain_text() {
    let plain = records(&[(0, &job("CREATED", "RUNNING")), (9, &job_failed(BUG))]);
    let lines: Vec<_> = plain.lines().collect();
    for array in [serde_json::to_string(&lines), serde_json::to_string_pretty(&lines)].map(Result::unwrap) {
        assert_eq!(gist(&paste(&array)), gist(&paste(&plain)));
        assert_eq!(gist(&paste(&format!("It fails so:\n\n```json\n{array}\n```\n"))), gist(&paste(&plain)));
    }
}

#[test]
fn a_rolled_file_that_was_compressed_is_searched_and_shown() {
    let rolled = records(&[(0, &job("CREATED", "RUNNING")), (9, &job_failed(BUG))]);
    let logs = dump(&[
        log(1, 1, "jobmanager.log", records(&[(10, "INFO Stopping")])),
        log(1, 1, "jobmanager.log.1.gz", gzip(rolled.as_bytes())),
    ]);
    let verdict = explain(&[&logs]);
    let line = &cause(&verdict, Category::UserCode, "no rate").evidence[0];
    let range = format!("{0}-{0}", line.line);
    let shown = run(&["cat", "--log-type", "jobmanager.log.1.gz", "--lines", &range], logs).printed();
    assert!(shown.contains(&line.text), "{shown}");
}
