//! Tests for logs that are still on the NodeManagers.

use serde_json::{Value, json};
use yarndiag::verdict::{Outcome, Verdict};

use super::gateway::{Gateway, HEAP, ID, attempts, manager, report};
use super::server::{Server, cut, ok, reply};
use crate::common::{Dialect, Log, container, dump_in, log};

/// A NodeManager with these logs. Like the real one, it lists a single log without an array around it.
/// `spoil` may change the reply that holds a log.
pub fn node(logs: Vec<Log>, spoil: fn(Vec<u8>) -> Vec<u8>) -> Server {
    Server::new(move |path, _| {
        let (container, name) =
            path.trim_start_matches("/ws/v1/node/containers/").split_once("/logs").unwrap();
        let container_logs: Vec<_> = logs.iter().filter(|log| log.container == container).cloned().collect();
        let files: Vec<_> = container_logs
            .iter()
            .map(|it| json!({"fileName": it.name, "fileSize": it.bytes.len().to_string()}))
            .collect();
        let list = |files: Value| {
            ok(json!({"containerLogsInfo": {"logAggregationType": "LOCAL", "containerLogInfo": files}}))
        };
        match container_logs.iter().position(|log| name.replace("%20", " ") == format!("/{}", log.name)) {
            Some(at) => {
                spoil(reply(200, "", dump_in(Dialect::Running, &container_logs[at..=at], usize::MAX)))
            }
            None if files.is_empty() => {
                reply(500, "", r#"{"RemoteException":{"message":"yarn.webapp.NotFoundException: Unknown"}}"#)
            }
            None if files.len() == 1 => list(files[0].clone()),
            None => list(files.into()),
        }
    })
}

/// Containers 2 and 4 are alive on `workers`, the node that the cluster calls `worker2`.
fn verdict(report: Value, master: &Server, workers: &str) -> Verdict {
    let alive = [2, 4]
        .map(|it| json!({"containerId": container(1, it), "nodeHttpAddress": format!("http://{workers}")}));
    let nodes = json!({"nodes": {"node": [{"state": "RUNNING", "nodeHostName": "worker2", "nodeHTTPAddress": workers}]}});
    let replies = vec![
        (ID, report),
        ("appattempts", attempts(&master.address)),
        ("appattempt_1700000000000_0007_000001/containers", json!({"container": alive})),
        ("nodes", nodes),
        ("scheduler", json!({})),
    ];
    Gateway::new(&[&manager(replies)]).verdict()
}

fn logs_in(verdict: &Verdict) -> Vec<String> {
    let by_container = verdict.containers.iter().filter_map(|it| Some((it.container.as_ref()?, &it.logs)));
    let named =
        by_container.flat_map(|(id, logs)| logs.iter().map(move |log| (id, log.log_type.as_ref().unwrap())));
    named.map(|(id, name)| format!("{} {name}", &id[id.len() - 1..])).collect()
}

#[test]
fn containers_that_ended_are_found_by_the_masters_log_on_the_clusters_own_nodes() {
    let workers = node(
        vec![log(1, 2, "gc 1.log", "-\n"), log(1, 2, "stderr", "-\n"), log(1, 3, "stderr", HEAP)],
        |it| it,
    );
    let stranger = node(vec![log(1, 5, "stderr", "-\n")], |it| it);
    let launches = format!(
        "Launching container {} on host worker2.\nLaunching container {} on host {}\n",
        container(1, 3),
        container(1, 5),
        stranger.address
    );
    let master = node(vec![log(1, 1, "stderr", launches)], |it| it);

    let running = verdict(report("RUNNING", "NOT_START", ""), &master, &workers.address);
    assert_eq!(logs_in(&running), ["1 stderr", "2 gc 1.log", "2 stderr", "3 stderr"]);
    assert_eq!((running.outcome, running.partial, running.warnings), (Outcome::Running, false, vec![]));

    let unaggregated = verdict(report("FAILED", "DISABLED", ""), &master, &workers.address);
    assert_eq!(
        (logs_in(&unaggregated), unaggregated.outcome),
        (vec!["1 stderr".into(), "3 stderr".into()], Outcome::Failed)
    );
    assert!(stranger.requests().is_empty());
}

#[test]
fn a_cut_log_or_a_failing_node_makes_the_verdict_partial() {
    let master = node(vec![log(1, 1, "stderr", "started\n")], |it| it);
    let cutting = node(vec![log(1, 2, "stderr", "working\n".repeat(100))], |it| cut(it, 400));
    let failing = Server::new(|_, _| Vec::new());
    for workers in [&cutting, &failing] {
        let verdict = verdict(report("RUNNING", "NOT_START", ""), &master, &workers.address);
        assert!(verdict.partial && verdict.warnings[0].contains(&workers.address), "{:?}", verdict.warnings);
    }
    assert_eq!(failing.requests().len(), 3, "its second container is not asked for");
}

#[test]
fn one_containers_failure_leaves_the_nodes_other_containers() {
    let master = node(vec![log(1, 1, "stderr", "started\n")], |it| it);
    let log_server = Server::new(|_, _| ok(""));
    let redirect =
        reply(307, &format!("Location: http://{}/ws/v1/applicationhistory", log_server.address), "");
    for (answer, is_loss) in [(redirect, false), (reply(500, "", "disk failed"), true)] {
        let workers = Server::new(move |path, _| match path {
            _ if path.contains(&container(1, 2)) => answer.clone(),
            _ if path.ends_with("/logs") => ok(json!({"containerLogsInfo": {
                "logAggregationType": "LOCAL", "containerLogInfo": {"fileName": "stderr", "fileSize": "2"},
            }})),
            _ => reply(200, "", dump_in(Dialect::Running, &[log(1, 4, "stderr", "-\n")], usize::MAX)),
        });
        let verdict = verdict(report("RUNNING", "NOT_START", ""), &master, &workers.address);
        assert_eq!(
            (logs_in(&verdict), verdict.partial),
            (vec!["1 stderr".into(), "4 stderr".into()], is_loss)
        );
        assert_eq!(workers.requests().len(), 3, "nothing is asked for twice");
    }
    assert!(log_server.requests().is_empty());
}

#[test]
fn a_running_application_without_logs_names_the_nodes_that_were_asked() {
    let (master, workers) = (node(vec![], |it| it), node(vec![], |it| it));
    let verdict = verdict(report("RUNNING", "NOT_START", ""), &master, &workers.address);
    let warning = &verdict.warnings[0];
    assert!(
        verdict.partial && warning.contains(&master.address) && warning.contains(&workers.address),
        "{warning}"
    );
}
