//! What the engines' log names, classes and loggers tell. All that their messages tell is in the patterns.

use super::process::Process;
use crate::parse::{self, Event, LogDigest};
use crate::source::jars::names;
use crate::verdict::{Engine, Role};

/// How the engines' loggers begin: in full, shortened by logback, as Hadoop's `%c{2}` or as Spark's `%c{1}`.
#[rustfmt::skip]
const LOGGERS: &[&str] = &[
    "org.apache.", "o.a.", "akka.", "app.DAG", "client.", "cluster.", "dag.", "exec.", "executor.", "hdfs.", "impl.",
    "ipc.", "mapred.", "mapreduce.", "ql.", "rm.", "runtime.", "scheduler.", "server.", "spark.", "storage.", "streaming.StreamJob",
    "task.", "tool.", "tools.", "util.", "yarn.", "ApplicationMaster", "AsyncEventQueue", "BlockManager", "Client:",
    "CoarseGrained", "CodeGenerator", "ContextCleaner", "DAGScheduler", "DFSClient", "DataStreamer",
    "DiskBlock", "Executor:", "FileFormatWriter", "HistoryEvent", "Inbox", "InsertInto", "LiveListenerBus", "MapOutputTracker",
    "MicroBatchExecution", "OneForOne", "PythonRunner", "PythonUDFRunner", "Retrying", "SessionState", "Shuffle",
    "SparkContext", "SparkHadoop", "SparkUncaught", "StatusLogger", "TaskContext", "TaskScheduler",
    "TaskSetManager", "Transport", "Utils:", "WriteToDataSource", "Yarn",
];

pub fn of_log(log: &LogDigest) -> Option<(Engine, Role)> {
    let log_type = log.section.name.log_type.as_deref()?;
    let prefixes = [
        ("jobmanager.", Engine::Flink, Role::Master),
        ("taskmanager.", Engine::Flink, Role::Worker),
        ("syslog_dag_", Engine::Tez, Role::Master),
        ("syslog_attempt_", Engine::Tez, Role::Worker),
    ];
    prefixes
        .into_iter()
        .find(|(prefix, ..)| log_type.starts_with(prefix))
        .map(|(_, engine, role)| (engine, role))
}

/// Tez's history file repeats its master's log as escaped JSON.
pub fn is_copy(log: &LogDigest) -> bool {
    log.section.name.log_type.as_ref().is_some_and(|name| name.starts_with("history.txt.appattempt_"))
}

/// The engine whose classes a process's frames, exceptions or loggers name.
pub fn of_classes(process: &Process) -> Option<Engine> {
    let by_frames = process.sightings.iter().filter_map(|sighting| sighting.event.engine).min();
    by_frames.or_else(|| {
        let events = process.sightings.iter().map(|sighting| sighting.event);
        let lines =
            events.flat_map(|event| event.links.iter().map(|link| &link.excerpt).chain([&event.headline]));
        let last_lines = process.logs.iter().filter_map(|log| Some(&log.last_line.as_ref()?.excerpt));
        lines.chain(last_lines).find_map(|line| {
            let text = line.text();
            text.match_indices("org.apache.").find_map(|(at, _)| parse::engine_of(&text.as_bytes()[at..]))
        })
    })
}

/// The version in the name of one of the engine's core jars, as a logger tags frames with it. A connector's
/// jar says nothing, since it may be built for another version.
pub fn version_in_frames(event: &Event, engine: Engine) -> Option<String> {
    let cores: &[&str] = match engine {
        Engine::Flink => &["flink-dist", "flink-core", "flink-runtime", "flink-streaming-java"],
        Engine::Spark => &["spark-core", "spark-catalyst", "spark-sql"],
        Engine::MapReduce | Engine::Tez => return None,
    };
    event.links.iter().find_map(|link| {
        let jar = parse::tagged_jar(link.origin.as_ref()?.statement().as_bytes())?;
        let stem = Some(names::stem(&jar)).filter(|stem| cores.contains(stem))?;
        // After the stem come Scala's version, if any, and then the engine's.
        let (_, version) = jar[stem.len()..].strip_suffix(".jar")?.split_once('-')?;
        let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        is_plain.then(|| version.to_owned())
    })
}

/// Whether a record's header names one of the engines' or Hadoop's own loggers.
pub fn is_logger(header: &str) -> bool {
    let mut names = header.split([' ', '[', ']', '|']);
    names.any(|name| LOGGERS.iter().any(|logger| name.starts_with(logger)))
}

/// Whether the process that runs the job logs at ERROR when it gives up on a task. A failed task that no
/// such line follows was then retried, however quiet the log is.
pub fn logs_giving_up(engine: Option<Engine>) -> bool {
    engine == Some(Engine::Spark)
}
