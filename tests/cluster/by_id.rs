//! Tests for finding an application by its id, and for explaining why one is waiting.

use serde_json::{Value, json};
use yarndiag::verdict::{Category, Outcome};

use super::gateway::{APP, Gateway, HEAP, ID, attempts, manager, report};
use super::server::{Server, not_found, ok, reply};
use crate::common::story::{cause, details};
use crate::common::{container, dump, log};

#[test]
fn the_report_and_the_aggregated_files_make_one_verdict() {
    let node = Server::new(|_, _| not_found());
    let manager =
        manager(vec![(ID, report("FAILED", "SUCCEEDED", "")), ("appattempts", attempts(&node.address))]);
    let by_day = ["etl/20251231/logs", "etl/20231114/bucket-logs-tfile/0007"];
    let parents = ["etl/logs", "etl/logs-ifile", "etl/bucket-logs-tfile/0007", "etl/bucket-own/0007", "etl"];
    for parent in parents.into_iter().chain(by_day) {
        let gateway = Gateway::new(&[&manager]).with_logs(parent, &[log(1, 1, "stderr", HEAP)]);
        let verdict = gateway.verdict();
        cause(&verdict, Category::Memory, "Java heap space");
        assert_eq!(
            verdict.application.name.zip(verdict.application.user),
            Some(("orders".into(), "etl".into()))
        );
        assert_eq!((verdict.partial, verdict.warnings), (false, vec![]), "{parent}");
        assert_eq!(
            gateway.run(&["cat", "job_1700000000000_0007"]).unwrap().lines().last(),
            HEAP.lines().next()
        );
    }
    assert!(manager.requests().iter().all(|it| it.starts_with("GET ") && it.contains("?user.name=analyst ")));
    assert!(node.requests().is_empty());
}

#[test]
fn a_forgotten_application_is_found_among_any_users_logs() {
    let manager = manager(vec![]);
    let gateway = Gateway::new(&[&manager]);
    let refusal = gateway.refusal();
    assert!(refusal.contains(&manager.address) && refusal.contains("logs holds no logs of it"), "{refusal}");

    let verdict = gateway.with_logs("billing/logs", &[log(1, 1, "stderr", HEAP)]).verdict();
    cause(&verdict, Category::Memory, "Java heap space");
    assert!(!verdict.partial && verdict.warnings[0].contains("does not know the application"));
}

#[test]
fn the_status_of_a_forgotten_application_is_not_suggested() {
    let manager = manager(vec![]);
    let logs = [log(1, 1, "syslog", "2025-12-31 03:12:07,120 INFO a.Main - Starting\n")];
    let verdict = Gateway::new(&[&manager]).with_logs("billing/logs", &logs).verdict();
    let commands: String = verdict.next_steps.into_iter().filter_map(|step| step.command).collect();
    assert!(commands.contains("resourcemanager") && !commands.contains("-status"), "{commands}");
}

#[test]
fn the_report_is_printed_if_it_is_named() {
    let manager = manager(vec![(ID, report("FAILED", "DISABLED", HEAP)), ("appattempts", attempts(""))]);
    let gateway = Gateway::new(&[&manager]);
    let evidence = gateway.verdict().root_cause.unwrap().evidence.remove(0);
    let (input, line) = (evidence.input.unwrap(), evidence.line.to_string());
    assert_eq!(gateway.run(&["cat", ID, "--input", &input, "--lines", &line]).unwrap().trim(), evidence.text);
}

#[test]
fn uploads_are_waited_for_after_an_end_and_are_reported_if_they_fail() {
    let ended = |statuses: [&'static str; 2]| {
        let manager = Server::new(move |path, before| {
            let mut report = report("FAILED", statuses[before.min(1)], "");
            report["app"]["finishedTime"] = jiff::Timestamp::now().as_millisecond().into();
            if path == APP { ok(report) } else { ok(attempts("127.0.0.1:1")) }
        });
        Gateway::new(&[&manager]).with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]).verdict()
    };
    assert!(!ended(["RUNNING", "SUCCEEDED"]).partial);
    let failed = ended(["RUNNING", "FAILED"]);
    assert!(failed.partial && failed.warnings[0].contains("their aggregation is FAILED"));
}

#[test]
fn a_master_whose_node_uploaded_nothing_is_missed() {
    let mut attempts = attempts("127.0.0.1:1");
    attempts["appAttempts"]["appAttempt"][0]["nodeId"] = "worker2.example.com:8041".into();
    let manager = manager(vec![(ID, report("FAILED", "TIME_OUT", "")), ("appattempts", attempts)]);
    let verdict = Gateway::new(&[&manager]).with_logs("etl/logs", &[log(1, 2, "stderr", "done")]).verdict();
    assert!(verdict.partial && verdict.warnings[0].contains("worker2.example.com, where it ran"));
}

#[test]
fn logs_that_the_cluster_lacks_are_not_recommended() {
    let node = Server::new(|_, _| not_found());
    let manager =
        manager(vec![(ID, report("FAILED", "SUCCEEDED", "")), ("appattempts", attempts(&node.address))]);
    let verdict = Gateway::new(&[&manager]).verdict();
    assert!(verdict.warnings[0].ends_with("logs holds no logs of it"), "{:?}", verdict.warnings);
    assert!(verdict.next_steps.iter().flat_map(|step| &step.command).all(|it| !it.contains("yarn logs")));
}

fn waiting(diagnostics: &str, scheduler: Value, nodes: Value) -> Gateway {
    let unplaced =
        json!({"appAttempts": {"appAttempt": [{"id": 1, "containerId": "", "nodeHttpAddress": ""}]}});
    let report = report("ACCEPTED", "NOT_START", diagnostics);
    let replies = vec![(ID, report), ("appattempts", unplaced), ("scheduler", scheduler), ("nodes", nodes)];
    Gateway::new(&[&manager(replies)])
}

fn fair_scheduler() -> Value {
    let queue = |name, used: u32| {
        json!({"queueName": name, "numActiveApps": 3, "numPendingApps": 2,
               "usedResources": {"memory": used}, "maxResources": {"memory": 8192}})
    };
    json!({"scheduler": {"schedulerInfo": {"rootQueue": {"childQueues": {"queue": [queue("adhoc", 1), queue("reports", 7168)]}}}}})
}

fn node(state: &str, free: u32) -> Value {
    json!({"state": state, "nodeHostName": "worker1", "usedMemoryMB": 8192 - free, "availMemoryMB": free})
}

#[test]
fn a_wait_is_explained_with_the_queues_numbers() {
    let nodes =
        json!({"nodes": {"node": [node("RUNNING", 512), node("RUNNING", 1024), node("UNHEALTHY", 8192)]}});
    let numbers = [
        "Applications in the queue reports now: 3 active and 2 waiting. They hold 7168 MB.",
        "The queue may hold 8192 MB.",
        "Nodes now: 2 healthy and 1 unhealthy. 1536 MB of 16384 MB are free, at most 1024 MB on one node.",
    ];
    let limit = r#"The queue "reports" has reached the maximum limit of runnable applications."#;
    let gateway = waiting(limit, fair_scheduler(), nodes.clone());
    let verdict = gateway.verdict();
    assert_eq!((verdict.outcome, verdict.partial), (Outcome::Stuck, false));
    assert_eq!(details(cause(&verdict, Category::Resources, "runnable applications")), numbers);
    assert!(gateway.run(&["ls", ID]).unwrap_err().contains("YARN shows no container"));

    let gateway = waiting("", fair_scheduler(), nodes);
    let silent = gateway.verdict();
    assert_eq!((silent.outcome, &silent.root_cause), (Outcome::Stuck, &None));
    assert_eq!(details(&silent.consequences[0]), numbers);
    assert!(gateway.run(&[ID]).unwrap().contains("7168 MB"));
}

#[test]
fn an_application_that_was_just_submitted_is_not_called_stuck() {
    let manager = Server::new(|path, before| {
        let mut report = report(["ACCEPTED", "RUNNING"][before.min(1)], "NOT_START", "");
        report["app"]["elapsedTime"] = 900.into();
        if path == APP { ok(report) } else { ok("{}") }
    });
    assert_eq!(Gateway::new(&[&manager]).verdict().outcome, Outcome::Running);
}

#[test]
fn empty_lists_are_a_cluster_without_nodes() {
    for nodes in
        [json!({"nodes": null}), json!({"nodes": {}}), json!({"nodes": {"node": node("UNHEALTHY", 1)}})]
    {
        let verdict = waiting("", json!({"scheduler": null}), nodes).verdict();
        assert_eq!(verdict.root_cause.unwrap().pattern, "yarn.no-nodes");
    }
}

#[test]
fn nothing_is_asked_without_an_id_or_an_address() {
    let manager = manager(vec![]);
    let gateway = Gateway::new(&[&manager]);
    std::fs::write(gateway.path(ID), dump(&[log(1, 1, "stderr", HEAP)])).unwrap();
    cause(&gateway.verdict(), Category::Memory, "Java heap space");
    gateway.run(&[ID, "--app", ID]).unwrap();
    for mistyped in ["dump_1700000000000_0007", "application_1700000000000_0007_old"] {
        assert!(gateway.run(&[mistyped]).unwrap_err().contains("No such file"));
    }
    assert!(manager.requests().is_empty());
}

#[test]
fn an_id_needs_a_configuration() {
    let gateway = Gateway::new(&[]);
    std::fs::remove_file(gateway.path("yarn-site.xml")).unwrap();
    assert!(gateway.refusal().contains("set HADOOP_CONF_DIR"));
}

/// Hadoop 3.3's Router relays an application's report, but not the lists of its attempts and containers.
#[test]
fn a_federations_router_is_asked_for_what_the_manager_does_not_know() {
    let node = super::nodes::node(vec![log(1, 1, "stderr", HEAP)], |it| it);
    let mut running = report("RUNNING", "NOT_START", "");
    running["app"]["amHostHttpAddress"] = node.address.clone().into();
    running["app"]["amContainerLogs"] =
        format!("http://{}/node/containerlogs/{}/etl", node.address, container(1, 1)).into();
    let router = Server::new(move |path, _| match path {
        APP => ok(&running),
        _ if path.ends_with("_0008") => reply(204, "", ""),
        _ => reply(500, "", r#"{"RemoteException":{"message":"Code is not implemented"}}"#),
    });
    let (manager, port) = (manager(vec![]), router.address.rsplit(':').next().unwrap());
    let as_client = [
        ("yarn.resourcemanager.address", "127.0.0.1:8050"),
        ("yarn.federation.enabled", "true"),
        ("yarn.router.webapp.address", &format!("0.0.0.0:{port}")),
    ];
    for settings in [&[("yarn.router.webapp.address", router.address.as_str())][..], &as_client] {
        let gateway = Gateway::new(&[&manager]);
        gateway.configure("core-site.xml", settings.iter().map(|&(key, value)| (key.into(), value.into())));
        let verdict = gateway.verdict();
        assert_eq!(verdict.application.name.as_deref(), Some("orders"));
        assert_eq!(verdict.containers[0].container, Some(container(1, 1)));
        assert!(verdict.partial, "the other containers are not known");
        assert!(gateway.run(&["application_1700000000000_0008"]).unwrap_err().contains("does not know"));
    }
}
