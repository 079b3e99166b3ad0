//! Tests the timeline across containers, attempts and jobs, and which host a verdict suspects.

use yarndiag::Verdict;
use yarndiag::render::Verbosity;
use yarndiag::verdict::{Category, Entry, EntryKind, Outcome, Owner};

use crate::common;
use crate::common::story::*;
use crate::common::{Log, container, dump, explain, log};

const REFUSED: &str = "java.net.ConnectException: Connection refused";

fn entries(verdict: &Verdict, kind: EntryKind) -> Vec<&Entry> {
    verdict.timeline.iter().filter(|entry| entry.kind == kind).collect()
}

#[test]
fn a_restart_loop_is_told_once_with_its_count_its_period_and_its_first_fault() {
    let (outage, bug, restart) = (task_failed(REFUSED), task_failed(BUG), job("RUNNING", "RESTARTING"));
    let rounds = (0..50)
        .flat_map(|round| [(round * 30, if round < 2 { &*outage } else { &*bug }), (round * 30, &*restart)]);
    let failed = job_failed(BUG);
    let verdict = flink(&rounds.chain([(1500, &*failed)]).collect::<Vec<_>>(), &[]);

    cause(&verdict, Category::UserCode, "no rate");
    let [restarts] = entries(&verdict, EntryKind::Restarts)[..] else { panic!("{verdict:#?}") };
    assert_eq!((restarts.count, restarts.period_seconds), (50, Some(30.0)));
    assert_eq!(restarts.fingerprint.as_ref(), Some(&verdict.other_problems[0].fingerprint));
    let text = common::text(&verdict, Verbosity::Brief);
    assert!(text.matches("restarted").count() == 1 && text.contains("50 times, about every 30 s"), "{text}");
    assert!(verdict.timeline.is_sorted_by_key(|entry| &entry.time));
}

#[test]
fn a_session_gives_each_failed_job_with_its_own_cause() {
    let for_job = |number: u32, name: &str, text: String| {
        text.replace(JOB, &format!("{number:032}")).replace("rates (", &format!("{name} ("))
    };
    let heap = "java.lang.OutOfMemoryError: Java heap space";
    let master = [
        (0, "INFO Starting YarnSessionClusterEntrypoint (Version: 1.20.1)".to_owned()),
        (10, for_job(1, "first", task_failed(heap))),
        (10, for_job(1, "first", job_failed(heap))),
        (20, for_job(2, "second", job("RUNNING", "FINISHED"))),
        (30, for_job(3, "third", task_failed(BUG))),
        (30, for_job(3, "third", job_failed(BUG))),
    ];
    let verdict = flink(&master.each_ref().map(|(second, text)| (*second, text.as_str())), &[]);
    let jobs = verdict
        .failed_jobs
        .iter()
        .map(|job| (job.name.as_deref().unwrap(), job.cause.as_ref().unwrap().category));
    assert_eq!(Vec::from_iter(jobs), [("first", Category::Memory), ("third", Category::UserCode)]);
    assert_eq!(entries(&verdict, EntryKind::JobFailed).len(), 2);
}

#[test]
fn a_tez_master_gives_each_failed_dag() {
    let dag = |number: u32, end: &str| {
        let text = format!(
            "INFO [Event:DAG_FINISHED]: dagId=dag_1700000000000_0007_{number}, timeTaken=8, status={end}"
        );
        log(1, 1, &format!("syslog_dag_1700000000000_0007_{number}"), records(&[(number * 100, &text)]))
    };
    let failed = |fault| {
        format!("FAILED, diagnostics=Vertex failed, vertexName=Map 1, vertexId=v, diagnostics=[{fault}")
    };
    let logs = [
        dag(1, &failed("java.io.IOException: No space left on device")),
        dag(2, "SUCCEEDED"),
        dag(3, &failed(BUG)),
    ];
    let verdict = explain(&[&dump(&logs)]);
    let dags = verdict.failed_jobs.iter().map(|dag| (&dag.id[23..], dag.cause.as_ref().unwrap().category));
    assert_eq!(Vec::from_iter(dags), [("1", Category::Storage), ("3", Category::UserCode)]);
}

#[test]
fn a_master_that_vanished_is_told_with_its_host_though_the_next_attempt_succeeded() {
    let verdict = explain(&[&dump(&[
        log(1, 1, "jobmanager.log", records(&[(0, &job("CREATED", "RUNNING")), (50, "INFO busy")]))
            .on("worker7"),
        log(
            2,
            1,
            "jobmanager.log",
            records(&[(700, &job("CREATED", "RUNNING")), (800, &job("RUNNING", "FINISHED"))]),
        ),
    ])]);
    no_cause(&verdict, Outcome::Succeeded);
    assert_eq!(
        (verdict.other_problems[0].category, &verdict.other_problems[0].hosts[..]),
        (Category::Node, &["worker7".to_owned()][..])
    );
    let kinds: Vec<_> = verdict.timeline.iter().map(|entry| entry.kind).collect();
    assert_eq!(kinds, [EntryKind::AttemptStarted, EntryKind::AttemptEnded, EntryKind::AttemptStarted]);
}

#[test]
fn masters_that_yarn_killed_for_their_size_are_no_fault_of_their_hosts() {
    let master =
        |attempt| log(attempt, 1, "jobmanager.log", records(&[(attempt * 60, &job("CREATED", "RUNNING"))]));
    let status = "Final-State : FAILED\nDiagnostics : Container is running beyond physical memory limits.";
    let verdict = explain(&[&dump(&[master(1), master(2)]), status.as_bytes()]);
    cause(&verdict, Category::Memory, "beyond physical");
    assert_eq!(verdict.other_problems, []);
}

/// A MapReduce job whose task attempts ran on these hosts, each with or without a fault.
fn attempts(attempts: &[(&str, Option<&str>)], end: &str) -> Verdict {
    let (mut master, mut logs) = (Vec::new(), Vec::<Log>::new());
    for (number, (host, fault)) in (2..).zip(attempts) {
        let task = format!("attempt_1700000000000_0007_m_00000{number}_0");
        master.push(format!("INFO Assigned container {} to {task}", container(1, number)));
        master.extend(fault.map(|fault| format!("ERROR Task: {task} - exited : {fault}")));
        master.extend(fault.map(|fault| format!("INFO Diagnostics report from {task}: Error: {fault}")));
        let record =
            fault.map_or("INFO done".into(), |fault| format!("WARN Exception running child : {fault}"));
        logs.push(log(1, number, "syslog", records(&[(5, &record)])).on(host));
    }
    master.push(format!("INFO job_1700000000000_0007Job Transitioned from RUNNING to {end}"));
    logs.push(
        log(1, 1, "syslog", records(&master.iter().map(|text| (9, text.as_str())).collect::<Vec<_>>()))
            .on("master"),
    );
    explain(&[&dump(&logs)])
}

#[test]
fn failures_on_one_host_only_name_it() {
    let fault = Some("java.lang.UnsatisfiedLinkError: no gdal in java.library.path");
    let verdict =
        attempts(&[("bad", fault), ("a", None), ("bad", fault), ("b", None), ("bad", fault)], "FAILED");
    let found = cause(&verdict, Category::Classpath, "gdal");
    assert_eq!(
        (&found.hosts[..], found.owner, found.retryable),
        (&["bad".to_owned()][..], Some(Owner::Platform), Some(true))
    );
    assert!(found.fixes[0].text.contains("bad"));

    let everywhere =
        attempts(&[("bad", fault), ("a", fault), ("bad", fault), ("b", None), ("c", None)], "FAILED");
    let found = cause(&everywhere, Category::Classpath, "gdal");
    assert_eq!((found.hosts.len(), found.owner, found.retryable), (0, Some(Owner::User), Some(false)));
}

#[test]
fn a_bug_that_stayed_on_one_host_names_it_only_if_the_work_succeeded_elsewhere() {
    let runs = [("bad", Some(BUG)), ("a", None), ("bad", Some(BUG)), ("b", None), ("bad", Some(BUG))];
    assert_eq!(attempts(&runs, "FAILED").root_cause.unwrap().hosts, [""; 0]);
    assert_eq!(attempts(&runs, "SUCCEEDED").other_problems[0].hosts, ["bad"]);
}

#[test]
fn a_full_disk_is_its_own_hosts_and_not_the_masters_that_reports_it() {
    let verdict =
        attempts(&[("full", Some("java.io.IOException: No space left on device")), ("a", None)], "SUCCEEDED");
    no_cause(&verdict, Outcome::Succeeded);
    assert_eq!(verdict.other_problems[0].hosts, ["full"]);
}

#[test]
fn a_spark_drivers_log_alone_names_the_host() {
    let launched = |number: u32, host| {
        format!(
            "INFO YarnAllocator: Launching container {} on host {host} for executor with ID {number}",
            container(1, number + 1)
        )
    };
    let lost = |task| {
        format!(
            "WARN TaskSetManager: Lost task {task}.0 in stage 1.0 (TID {task}) (bad executor 1): {REFUSED}"
        )
    };
    let lines = [
        launched(1, "bad"),
        launched(2, "good"),
        lost(1),
        lost(2),
        lost(3),
        "INFO Final app status: SUCCEEDED".into(),
    ];
    let verdict =
        explain(&[&dump(&[log(1, 1, "stderr", records(&lines.each_ref().map(|text| (0, text.as_str()))))])]);
    assert_eq!(verdict.other_problems[0].hosts, ["bad"]);
}
