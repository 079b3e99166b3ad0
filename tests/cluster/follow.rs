//! Tests for `--follow`, against mock servers whose application the test moves on step by step.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use yarndiag::verdict::{Category, Outcome, Verdict};

use super::gateway::{APP, Gateway, HEAP, ID, attempts, manager, report};
use super::server::{Server, not_found, ok, reply};
use crate::common::story::cause;
use crate::common::{Dialect, container, dump_in, log, tfile};

/// Ends a test that hangs. None passes or fails by its speed.
const PATIENCE: Duration = Duration::from_mins(2);
const NO_SPACE: &str = "2025-12-31 03:12:09,000 ERROR a.Writer - The write failed\n\
                        java.io.IOException: No space left on device\n\tat a.Writer.write(Writer.java:12)\n";

struct World {
    state: &'static str,
    aggregation: &'static str,
    /// Which ResourceManager is active, if any.
    active: Option<usize>,
    is_forgotten: bool,
    /// Container 1 is the master, on the first node. All others are on the second.
    alive: Vec<u32>,
    logs: BTreeMap<(u32, &'static str), String>,
    is_second_node_lost: bool,
    /// What the master's `stderr` grows by once, between its listing and the request for it.
    late: String,
    bytes_sent: usize,
    listings: usize,
}

struct Cluster {
    world: Arc<Mutex<World>>,
    gateway: Gateway,
}

fn lines(numbers: std::ops::Range<u32>) -> String {
    numbers.map(|number| format!("2025-12-31 03:12:07,120 INFO a.Main - Read batch {number}\n")).collect()
}

fn node(world: &Arc<Mutex<World>>, is_second: bool) -> Server {
    let world = world.clone();
    Server::with_queries(move |path, query, _| {
        let world = &mut *world.lock().unwrap();
        if is_second && world.is_second_node_lost {
            return Vec::new();
        }
        let (id, name) = path.split_once("/logs").unwrap();
        let number: u32 = id[id.len() - 6..].parse().unwrap();
        let mut logs = world.logs.iter_mut().filter(|((of, _), _)| *of == number);
        if name.is_empty() {
            world.listings += usize::from(!is_second);
            let file = |((_, name), text): (&(u32, &str), &mut String)| json!({"fileName": name, "fileSize": text.len().to_string(), "lastModifiedTime": text.lines().last()});
            let files: Vec<_> = logs.map(file).collect();
            return ok(
                json!({"containerLogsInfo": {"logAggregationType": "LOCAL", "containerLogInfo": files}}),
            );
        }
        let Some((_, text)) = logs.find(|((_, it), _)| *it == &name[1..]) else { return not_found() };
        if (number, name) == (1, "/stderr") {
            text.push_str(&std::mem::take(&mut world.late));
        }
        let count =
            query.split('&').find_map(|it| it.strip_prefix("size=-")?.parse().ok()).unwrap_or(usize::MAX);
        let mut sent = log(1, number, &name[1..], &text[text.len().saturating_sub(count)..]);
        sent.host = format!("worker{}.example.com", 1 + u8::from(is_second));
        world.bytes_sent += sent.bytes.len();
        let (short, whole) = (format!("LogLength:{}", sent.bytes.len()), format!("LogLength:{}", text.len()));
        ok(String::from_utf8(dump_in(Dialect::Running, &[sent], usize::MAX))
            .unwrap()
            .replacen(&short, &whole, 1))
    })
}

impl Cluster {
    fn new() -> Self {
        let world = Arc::new(Mutex::new(World {
            state: "RUNNING",
            aggregation: "DISABLED",
            active: Some(0),
            is_forgotten: false,
            alive: vec![1, 2],
            logs: [((1, "stderr"), lines(0..5000)), ((2, "stderr"), lines(0..10))].into(),
            is_second_node_lost: false,
            late: String::new(),
            bytes_sent: 0,
            listings: 0,
        }));
        let nodes = [node(&world, false).address, node(&world, true).address];
        let managers = [0, 1].map(|index| {
            let (world, nodes) = (world.clone(), nodes.clone());
            Server::new(move |path, _| {
                let world = world.lock().unwrap();
                let placed = |&it: &u32| json!({"containerId": container(1, it), "nodeHttpAddress": nodes[usize::from(it > 1)]});
                match path.rsplit('/').next().unwrap() {
                    _ if world.active != Some(index) => reply(307, "", "This is standby RM."),
                    _ if world.is_forgotten => not_found(),
                    _ if path == APP => ok(report(world.state, world.aggregation, "")),
                    "appattempts" => ok(attempts(&nodes[0])),
                    "containers" => ok(json!({"container": world.alive.iter().map(placed).collect::<Vec<_>>()})),
                    _ => ok(json!({"nodes": {"node": {"state": "RUNNING", "nodeHostName": "worker2", "nodeHTTPAddress": nodes[1]}}})),
                }
            })
        });
        Self { world, gateway: Gateway::new(&[&managers[0], &managers[1]]) }
    }

    fn change(&self, change: impl FnOnce(&mut World)) {
        change(&mut self.world.lock().unwrap());
    }

    fn append(&self, container: u32, text: &str) {
        self.change(|world| world.logs.entry((container, "stderr")).or_default().push_str(text));
    }

    /// Returns once a round has begun after the call, so that the one before it is complete.
    fn await_round(&self) {
        let (listings, start) = (|| self.world.lock().unwrap().listings, std::time::Instant::now());
        let before = listings();
        while listings() < before + 2 {
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn upload(&self, container: u32) {
        let folder = self.gateway.path(&format!("logs/etl/logs/{ID}"));
        let text = self.world.lock().unwrap().logs[&(container, "stderr")].clone();
        std::fs::create_dir_all(&folder).unwrap();
        let file = tfile(&[log(1, container, "stderr", text)], true, 4096);
        std::fs::write(folder.join(format!("worker{container}.example.com_8041")), file).unwrap();
    }
}

/// The running command. Dropping it ends the command.
struct Following {
    child: Child,
    /// The lines of the output that has the findings: standard error with `--json`, and otherwise standard output.
    lines: Receiver<String>,
    seen: String,
}

impl Following {
    fn start(gateway: &Gateway, options: &[&str]) -> Self {
        let mut command = gateway.command(&[ID, "--follow"]);
        let mut child = command.args(options).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let output: Box<dyn Read + Send> = match options.contains(&"--json") {
            true => Box::new(child.stderr.take().unwrap()),
            false => Box::new(child.stdout.take().unwrap()),
        };
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, lines, seen: String::new() }
    }

    fn await_line(&mut self, text: &str) {
        while !self.seen.contains(text) {
            let line =
                self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {text}: {}", self.seen));
            self.seen += &(line + "\n");
        }
    }

    fn exit_code(&mut self) -> i32 {
        self.seen
            .extend(std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()).map(|line| line + "\n"));
        self.child.wait().unwrap().code().unwrap()
    }

    fn verdict(&mut self) -> Verdict {
        serde_json::from_reader(self.child.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn a_finding_is_printed_once_while_the_job_runs_and_only_new_bytes_are_fetched() {
    let cluster = Cluster::new();
    let mut following = Following::start(&cluster.gateway, &["--exit-code"]);
    cluster.await_round();
    // The error's line is cut in two, and the master's log outgrows the size that its listing gave.
    cluster.append(2, &NO_SPACE[..85]);
    cluster.change(|world| world.late = lines(6000..6100));
    cluster.append(1, &lines(5000..6000));
    cluster.await_round();
    cluster.append(2, &NO_SPACE[85..]);
    following.await_line("No space left on device");
    assert!(following.child.try_wait().unwrap().is_none());
    cluster.append(2, NO_SPACE);
    cluster.append(1, HEAP);
    cluster.change(|world| world.state = "FAILED");

    assert_eq!(following.exit_code(), 1);
    let (findings, verdict) = following.seen.split_once("\nFAILED").unwrap();
    assert_eq!(findings.matches("> java.io.IOException").count(), 1, "{findings}");
    let world = cluster.world.lock().unwrap();
    let (sent, logged) = (world.bytes_sent, world.logs.values().map(String::len).sum::<usize>());
    drop(world);
    assert!(sent < logged * 3 / 2, "{sent} bytes were sent of {logged}");
    assert!(verdict.contains("Java heap space") && verdict.contains("6101"), "{verdict}");
}

#[test]
fn a_failover_and_a_lost_node_are_survived_and_the_nodes_logs_are_kept() {
    let cluster = Cluster::new();
    cluster.append(2, HEAP);
    let mut following = Following::start(&cluster.gateway, &["--json"]);
    following.await_line("Java heap space");
    cluster.change(|world| (world.active, world.is_second_node_lost) = (None, true));
    following.await_line("no ResourceManager answered");
    cluster.change(|world| world.active = Some(1));
    following.await_line("a ResourceManager answers again");
    following.await_line("what was read from it is kept");
    cluster.upload(1);
    cluster.change(|world| (world.state, world.aggregation) = ("FAILED", "TIME_OUT"));

    let verdict = following.verdict();
    assert_eq!((following.exit_code(), verdict.outcome, verdict.partial), (0, Outcome::Failed, true));
    assert_eq!(
        cause(&verdict, Category::Memory, "Java heap space").evidence[0].container,
        Some(container(1, 2))
    );
    assert!(
        verdict.warnings[0].contains("the last logs of worker2.example.com were not uploaded"),
        "{:?}",
        verdict.warnings
    );
    assert_eq!(
        verdict
            .containers
            .iter()
            .filter_map(|it| it.container.as_ref().map(|_| it.logs.len()))
            .collect::<Vec<_>>(),
        [1, 1]
    );
}

#[test]
fn a_lost_nodes_earlier_upload_does_not_displace_its_copies() {
    let cluster = Cluster::new();
    cluster.upload(2);
    cluster.append(2, HEAP);
    let mut following = Following::start(&cluster.gateway, &["--json"]);
    following.await_line("Java heap space");
    cluster.upload(1);
    cluster.change(|world| {
        (world.state, world.aggregation, world.is_second_node_lost) = ("FAILED", "TIME_OUT", true)
    });
    let verdict = following.verdict();
    cause(&verdict, Category::Memory, "Java heap space");
    assert!(verdict.partial);
}

#[test]
fn a_rolled_log_is_not_fetched_again_and_a_short_lived_container_is_found() {
    let cluster = Cluster::new();
    let mut following = Following::start(&cluster.gateway, &["--json"]);
    cluster.await_round();
    let launch = format!("Launching container {} on host worker2\n", container(1, 3));
    let expected = [(1, "stderr", launch), (1, "stderr.1", lines(0..5010)), (3, "stderr", HEAP.into())];
    cluster.change(|world| {
        world.bytes_sent = 0;
        world.logs.extend(expected.clone().map(|(container, name, text)| ((container, name), text)));
    });
    following.await_line("Java heap space");
    cluster.change(|world| world.state = "KILLED");

    let verdict = following.verdict();
    for (number, name, text) in expected {
        let logs =
            &verdict.containers.iter().find(|it| it.container == Some(container(1, number))).unwrap().logs;
        assert!(
            logs.iter().any(|it| (it.log_type.as_deref(), it.bytes) == (Some(name), text.len() as u64)),
            "{logs:?}"
        );
    }
    assert!(!verdict.partial && cluster.world.lock().unwrap().bytes_sent < 10_000);
}

#[test]
fn an_application_that_a_failover_forgets_ends_with_what_was_read() {
    let cluster = Cluster::new();
    cluster.append(1, HEAP);
    let mut following = Following::start(&cluster.gateway, &["--json"]);
    following.await_line("Java heap space");
    cluster.change(|world| (world.active, world.is_forgotten) = (Some(1), true));
    let verdict = following.verdict();
    cause(&verdict, Category::Memory, "Java heap space");
    assert!(verdict.warnings[0].contains("does not know the application"));
}

#[test]
fn an_application_that_has_ended_gets_its_verdict_at_once() {
    let manager =
        manager(vec![(ID, report("FAILED", "SUCCEEDED", "")), ("appattempts", attempts("127.0.0.1:1"))]);
    let gateway = Gateway::new(&[&manager]).with_logs("etl/logs", &[log(1, 1, "stderr", HEAP)]);
    assert_eq!(gateway.run(&["-f", ID]).unwrap(), gateway.run(&[ID]).unwrap());
    for inputs in [&["yarn-site.xml"][..], &[ID, "application_1700000000000_0008"]] {
        assert!(
            gateway.run(&[inputs, &["--follow"]].concat()).unwrap_err().contains("the id of one application")
        );
    }
}

#[test]
fn an_end_that_was_not_seen_is_an_error() {
    let closed = Server::new(|_, _| reply(403, "", ""));
    let gateway = Gateway::new(&[&closed]).with_logs("etl/logs", &[log(1, 1, "stderr", lines(0..3))]);
    assert!(
        gateway.run(&[ID, "--follow", "--exit-code"]).unwrap_err().contains("was not followed to its end")
    );
}
