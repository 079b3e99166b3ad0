//! Tests for an application whose attempts name no container, although it ran: the caller may not view it, or
//! its master is unmanaged.

use serde_json::{Value, json};
use yarndiag::verdict::{Category, Outcome};

use super::gateway::{Gateway, HEAP, ID, manager, report};
use super::server::Server;
use crate::common::log;
use crate::common::story::cause;

/// As `AppInfo` is for a caller without access.
fn restricted(state: &str) -> Value {
    let mut report = report(state, "", "");
    report["app"].as_object_mut().unwrap().remove("logAggregationStatus");
    report["app"]["startedTime"] = 0.into();
    report
}

fn unmanaged(state: &str) -> Value {
    let mut report = report(state, "SUCCEEDED", "");
    report["app"]["unmanagedApplication"] = true.into();
    report
}

fn without_containers(report: Value) -> Server {
    let blank = json!({"id": 1, "containerId": "", "nodeHttpAddress": "", "nodeId": ""});
    let attempts = json!({"appAttempts": {"appAttempt": [blank]}});
    manager(vec![(ID, report), ("appattempts", attempts), ("scheduler", json!({})), ("nodes", json!({}))])
}

#[test]
fn the_folder_of_an_ended_application_is_searched_whatever_its_attempts_say() {
    for report in [restricted("FAILED"), unmanaged("FAILED"), report("FAILED", "DISABLED", "")] {
        let gateway = Gateway::new(&[&without_containers(report)]);
        let verdict = gateway.with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]).verdict();
        cause(&verdict, Category::Memory, "Java heap space");
        assert_eq!((verdict.partial, verdict.warnings), (false, vec![]));
    }
}

#[test]
fn without_logs_the_verdict_says_where_it_looked_and_who_refused() {
    for (state, outcome) in [("FAILED", Outcome::Failed), ("RUNNING", Outcome::Running)] {
        let manager = without_containers(restricted(state));
        let gateway = Gateway::new(&[&manager]);
        let verdict = gateway.verdict();
        assert_eq!((verdict.outcome, verdict.partial), (outcome, true));
        let warnings: String = verdict.warnings.iter().map(|it| it.as_str()).collect();
        let refusal = format!("{} does not let this caller view the application", manager.address);
        for said in [warnings, gateway.run(&["ls", ID]).unwrap_err()] {
            assert!(said.contains(&refusal) && said.contains("logs holds no logs of it"), "{said}");
        }
    }
    let verdict = Gateway::new(&[&without_containers(unmanaged("KILLED"))]).verdict();
    assert!(!verdict.partial && verdict.warnings[0].contains("logs holds no logs of it"));
}

#[test]
fn an_upload_is_waited_for_although_the_report_hides_it() {
    let manager = without_containers(restricted("FAILED"));
    let gateway = Gateway::new(&[&manager]).with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]);
    let (uploaded, waiting) =
        (gateway.path(&format!("logs/etl/logs/{ID}/worker1.example.com_8041")), gateway.path("file"));
    std::fs::rename(&uploaded, &waiting).unwrap();
    let verdict = std::thread::scope(|scope| {
        let verdict = scope.spawn(|| gateway.verdict());
        while manager.requests().len() < 2 && !verdict.is_finished() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(300));
        std::fs::rename(waiting, uploaded).unwrap();
        verdict.join().unwrap()
    });
    cause(&verdict, Category::Memory, "Java heap space");
}
