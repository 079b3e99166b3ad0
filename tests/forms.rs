//! Tests for YARN's other sources of information on an application: statuses, JSON, web pages and the
//! daemons' logs. A real cluster wrote them, as `testdata/forms/README.md` describes.

use std::io::Read;

use yarndiag::verdict::{Confidence, Outcome};
use yarndiag::{Input, Verdict};

use crate::common::files::{folder_of, split, under};
use crate::common::story::gist;
use crate::common::{LIBRARY, explain, input, testdata};

/// The recorded applications in the order of their ids, each with the cause that YARN itself knows.
const APPLICATIONS: [(&str, Outcome, Option<&str>); 11] = [
    ("succeeded", Outcome::Succeeded, None),
    ("master-memory", Outcome::Failed, Some("yarn.physical-memory")),
    ("exception", Outcome::Failed, Some("unknown.exception")),
    ("killed", Outcome::Killed, Some("yarn.killed-by-user")),
    ("localization", Outcome::Failed, Some("hadoop.file-missing")),
    ("worker-memory", Outcome::Succeeded, None),
    ("task-exception", Outcome::Failed, None),
    ("task-memory", Outcome::Failed, None),
    ("master-exit", Outcome::Failed, Some("jvm.main-class-missing")),
    ("node-lost", Outcome::Failed, Some("yarn.node-lost")),
    ("never-started", Outcome::Killed, Some("yarn.killed-by-user")),
];

fn id(number: usize) -> String {
    format!("application_1798787817585_{number:04}")
}

fn open(path: &str) -> Vec<Input> {
    let packed = testdata(&format!("forms/{path}.xz"));
    Input::from_path(&if packed.exists() { packed } else { testdata(&format!("forms/{path}")) }).unwrap()
}

fn text(path: &str) -> Vec<u8> {
    let Ok(packed) = std::fs::File::open(testdata(&format!("forms/{path}.xz"))) else {
        return std::fs::read(testdata(&format!("forms/{path}"))).unwrap();
    };
    let mut text = Vec::new();
    lzma_rust2::XzReader::new(std::io::BufReader::new(packed), false).read_to_end(&mut text).unwrap();
    text
}

fn verdicts(paths: &[&str], number: Option<usize>) -> yarndiag::Result<Vec<Verdict>> {
    let only = |input: Input| {
        number.into_iter().fold(input, |input, number| input.only(id(number).parse().unwrap()))
    };
    yarndiag::explain(paths.iter().flat_map(|path| open(path)).map(only).collect(), &LIBRARY)
}

#[track_caller]
fn one(paths: &[&str], number: Option<usize>) -> Verdict {
    let mut verdicts = verdicts(paths, number).unwrap();
    assert_eq!(verdicts.len(), 1, "{paths:?}");
    verdicts.remove(0)
}

fn outcome_and_cause(verdict: &Verdict) -> (Outcome, Option<&str>) {
    (verdict.outcome, verdict.root_cause.as_ref().map(|cause| cause.pattern.as_str()))
}

#[test]
fn the_resourcemanagers_json_says_what_the_status_says() {
    let all = verdicts(&["apps.json"], None).unwrap();
    assert_eq!(all.len(), APPLICATIONS.len());
    for ((number, (folder, outcome, cause)), listed) in (1..).zip(APPLICATIONS).zip(all) {
        let status = one(&[&format!("{folder}/status.txt")], None);
        assert_eq!(outcome_and_cause(&status), (outcome, cause), "{folder}");
        for verdict in
            [listed, one(&[&format!("{folder}/app.json")], None), one(&["apps.json"], Some(number))]
        {
            assert_eq!(
                (gist(&verdict), &verdict.application),
                (gist(&status), &status.application),
                "{folder}"
            );
        }
    }
    assert_eq!(one(&["killed/running-app.json"], None).outcome, Outcome::Running);
}

#[test]
fn the_json_as_curl_and_jq_leave_it() {
    let reply = text("master-memory/app.json");
    let value: serde_json::Value = serde_json::from_slice(&reply).unwrap();
    for form in [
        serde_json::to_vec_pretty(&value).unwrap(),
        [b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n", &reply[..]].concat(),
        reply[r#"{"app":"#.len()..reply.trim_ascii_end().len() - 1].to_vec(),
        [&reply[..], &text("master-memory/yarn-logs.txt")].concat(),
    ] {
        let verdict = explain(&[&form]);
        assert!(
            outcome_and_cause(&verdict) == (Outcome::Failed, Some("yarn.physical-memory"))
                && !verdict.partial,
            "{verdict:#?}"
        );
    }
    assert!(explain(&[&reply[..reply.len() - 300]]).partial);
    assert!(explain(&[br#"{"apps":{"app":[{}]}}"#]).warnings[0].contains("missing field `id`"));
}

#[test]
fn the_daemons_logs_tell_each_applications_own_end() {
    for (number, (folder, outcome, cause)) in (1..).zip(APPLICATIONS) {
        let verdict = one(&["daemons"], Some(number));
        // The NodeManager also knows of a worker that it killed.
        let cause = if folder == "task-memory" { Some("yarn.physical-memory") } else { cause };
        // They don't show Spark's mode, and in client mode YARN says SUCCEEDED whatever became of the job.
        let outcome = if folder == "worker-memory" { Outcome::Unknown } else { outcome };
        assert_eq!(
            (outcome_and_cause(&verdict), &verdict.application.id),
            ((outcome, cause), &Some(id(number))),
            "{folder}"
        );
    }
    let line = one(&["daemons/resourcemanager.log"], Some(2)).root_cause.unwrap().evidence.remove(0);
    let log = String::from_utf8(text("daemons/resourcemanager.log")).unwrap();
    assert!(log.lines().nth(line.line as usize - 1).unwrap().contains(&line.text));
}

#[test]
fn the_daemons_logs_add_what_a_dump_lacks_but_only_for_a_named_application() {
    let inputs = ["master-memory/yarn-logs.txt", "daemons"];
    assert_eq!(outcome_and_cause(&one(&inputs, Some(2))), (Outcome::Failed, Some("yarn.physical-memory")));
    let unfiltered = one(&inputs, None);
    assert_eq!(gist(&unfiltered), gist(&one(&inputs[..1], None)));
    assert!(!unfiltered.partial && unfiltered.warnings[0].contains("--app"));
    assert!(verdicts(&["daemons"], None).unwrap_err().to_string().contains("--app"));
    assert!(
        verdicts(&["daemons", "apps.json", "killed"], Some(77)).unwrap_err().to_string().contains("no logs")
    );
}

#[test]
fn a_worker_that_one_node_killed_is_not_why_a_master_elsewhere_stopped() {
    let kill = "2027-01-01 07:17:55,000 WARN org.apache.hadoop.yarn.server.nodemanager.containermanager.monitor.ContainersMonitorImpl: \
        Container [pid=7,containerID=container_1798787817585_0002_02_000002] is running beyond physical memory limits. \
        Current usage: 1.3 GB of 1 GB physical memory used; 2 GB of 2.1 GB virtual memory used. Killing container.\n";
    assert_eq!(explain(&[&text("master-memory/yarn-logs.txt"), kill.as_bytes()]).root_cause, None);
}

#[test]
fn one_application_is_picked_from_all_that_is_there() {
    for (number, (folder, outcome, _)) in (1..).zip(APPLICATIONS) {
        let verdict = one(&["."], Some(number));
        assert_eq!((verdict.outcome, verdict.application.id), (outcome, Some(id(number))), "{folder}");
    }
}

#[test]
fn several_applications_in_one_stream_keep_their_own_statuses() {
    let folders = ["succeeded", "master-memory", "killed"];
    let client = b"2027-01-01 07:20:00,000 INFO client.RMProxy: Connecting to ResourceManager\n".to_vec();
    let part =
        |folder| [text(&format!("{folder}/status.txt")), text(&format!("{folder}/yarn-logs.txt"))].concat();
    let found =
        yarndiag::explain(vec![input([folders.map(part).concat(), client].concat())], &LIBRARY).unwrap();
    let expected = folders.map(|folder| gist(&explain(&[&part(folder)])));
    assert_eq!(found.iter().map(gist).collect::<Vec<_>>(), expected);
}

#[test]
fn the_options_of_yarn_logs() {
    let clean = one(&["exception/yarn-logs.txt"], None);
    for path in ["exception/yarn-logs-am-1.txt", "exception/yarn-logs-merged.txt", "exception/out"] {
        let verdict = one(&[path], None);
        assert!(gist(&verdict) == gist(&clean) && !verdict.partial, "{path}");
    }
    assert_eq!(split(open("exception/out")).unwrap(), split(open("exception/yarn-logs.txt")).unwrap());
    for path in ["exception/yarn-logs-head.txt", "exception/yarn-logs-tail.txt"] {
        let verdict = one(&[path], None);
        assert!(verdict.partial && verdict.containers.len() == clean.containers.len(), "{path}");
    }
    for path in ["killed/running-yarn-logs-am-1.txt", "killed/running-yarn-logs-tail.txt"] {
        assert_eq!(one(&[path], None).outcome, Outcome::Running, "{path}");
    }
}

#[test]
fn the_history_servers_pages() {
    let (logs, _) = split(open("exception/yarn-logs.txt")).unwrap();
    let (tails, warnings) = split(open("exception/history.html")).unwrap();
    assert!(
        tails.len() == 6 && tails.iter().all(|(path, tail)| logs[path].ends_with(tail)),
        "{:?}",
        tails.keys()
    );
    assert!(warnings[1].contains("holds 4096 of the 40748 bytes of stderr"), "{warnings:?}");
    let whole = split(open("exception/history-stderr.html")).unwrap().0;
    assert!(whole["no-container/stderr"] == logs["container_1798787817585_0003_02_000001/stderr"]);

    for (page, is_whole) in
        [("history.html", false), ("history.copied.txt", false), ("history-stderr.html", true)]
    {
        let verdict = one(&[&format!("exception/{page}")], None);
        let cause = verdict.root_cause.unwrap_or_else(|| panic!("{page}"));
        assert!(cause.title.contains("NumberFormatException") && verdict.partial != is_whole, "{page}");
        assert!(is_whole || cause.confidence < Confidence::High);
    }
}

#[test]
fn a_nodemanagers_page() {
    let (logs, _) = split(open("killed/running-node-tail.html")).unwrap();
    assert_eq!(logs["container_1798787817585_0004_01_000001/syslog"].len(), 4096);
}

#[test]
fn a_page_saved_under_its_containers_name_is_still_a_page() {
    let name = "container_1798787817585_0003_02_000001";
    let folder =
        folder_of([(format!("{name}.html").as_str(), text("exception/history-stderr.html").as_slice())]);
    let (logs, _) = split(Input::from_path(folder.path()).unwrap()).unwrap();
    assert_eq!(logs.keys().collect::<Vec<_>>(), [&format!("{name}/stderr")]);
}

#[test]
fn each_refusal_of_yarn_logs_gets_its_own_advice() {
    let mut patterns = std::collections::BTreeSet::new();
    for path in under(&testdata("forms/refused")) {
        let verdict = yarndiag::explain(Input::from_path(&path).unwrap(), &LIBRARY).unwrap().remove(0);
        assert!(
            outcome_and_cause(&verdict) == (Outcome::Unknown, None)
                && verdict.summary.contains("could not be fetched"),
            "{path:?}"
        );
        let refusal = &verdict.consequences[0];
        assert_eq!(verdict.next_steps[0].text, refusal.fixes[0].text, "{path:?}");
        patterns.insert(refusal.pattern.clone());
    }
    assert!(patterns.len() >= 12, "{patterns:?}");
    let beside = one(&["exception/status.txt", "refused/size-limit.txt"], None);
    assert_eq!(gist(&beside), gist(&one(&["exception/status.txt"], None)));
    assert_eq!(beside.other_problems[0].pattern, "yarn.logs-over-limit");
}

#[test]
fn statuses_that_follow_each_other_are_each_their_own_applications() {
    let statuses = APPLICATIONS.map(|(folder, ..)| text(&format!("{folder}/status.txt")));
    let found = yarndiag::explain(vec![input(statuses.concat())], &LIBRARY).unwrap();
    assert_eq!(
        found.iter().map(outcome_and_cause).collect::<Vec<_>>(),
        APPLICATIONS.map(|(_, outcome, cause)| (outcome, cause))
    );
}

#[test]
fn a_client_that_submitted_several_applications_is_pointed_out() {
    let line = |number| {
        format!("2027-01-01 07:20:00,000 INFO impl.YarnClientImpl: Submitted application {}\n", id(number))
    };
    assert!(explain(&[(line(1) + &line(2)).as_bytes()]).warnings[0].contains("submitted 2 applications"));
}

#[test]
fn a_copied_page_does_not_join_another_application() {
    assert_eq!(
        verdicts(&["exception/history.copied.txt", "succeeded/yarn-logs.txt"], None).unwrap().len(),
        2
    );
}
