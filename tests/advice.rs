//! Fixes that depend on the job's own facts, each on a short invented input.

mod common;

use common::story::*;
use yarndiag::verdict::Category;

#[test]
fn a_memory_fix_names_the_right_process_and_its_own_size() {
    let setting = "INFO Loading configuration property: taskmanager.memory.process.size, 2g";
    let verdict =
        flink(&[(0, setting), (9, &job_failed("java.lang.OutOfMemoryError: Java heap space"))], &[]);
    let found = cause(&verdict, Category::Memory, "heap");
    assert_eq!(found.title, "The TaskManager ran out of heap");
    assert_eq!(found.fixes[0].settings["taskmanager.memory.process.size"], "4096m");
}

#[test]
fn a_part_of_the_memory_grows_from_its_present_size_and_the_whole_grows_with_it() {
    let setting = "INFO Loading configuration property: taskmanager.memory.process.size, 8g";
    let launch = "exec /bin/bash -c \"java -D taskmanager.memory.task.off-heap.size=1073741824b\"\n";
    let failed = job_failed("java.lang.OutOfMemoryError: Direct buffer memory");
    let verdict = flink(&[(0, setting), (9, &failed)], &[("launch_container.sh", launch)]);
    let settings = &cause(&verdict, Category::Memory, "Direct").fixes[0].settings;
    assert_eq!(settings["taskmanager.memory.task.off-heap.size"], "1280m");
    assert_eq!(settings["taskmanager.memory.process.size"], "8448m");

    let without_sizes = flink(&[(9, &failed)], &[]);
    let fix = &cause(&without_sizes, Category::Memory, "Direct").fixes[0];
    assert!(fix.settings.is_empty() && fix.text.contains("task.off-heap.size"));
}

#[test]
fn kinit_is_advised_only_where_its_ticket_would_be_seen() {
    let refused = "org.ietf.jgss.GSSException: No valid credentials provided";
    let in_task = flink(&[(0, &job_failed(refused))], &[]);
    assert!(cause(&in_task, Category::Auth, "No valid").fixes[0].text.starts_with("Submit with -Dsecurity"));
    let in_client = paste(&format!(" The program finished with the following exception:\n\n{refused}\n"));
    assert!(cause(&in_client, Category::Auth, "No valid").fixes[0].text.starts_with("Run kinit"));
}
