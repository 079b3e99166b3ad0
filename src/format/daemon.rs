//! Recognises the log of a daemon: a ResourceManager, a NodeManager or another of Hadoop's servers. Unlike a
//! container's log, it can be about any number of applications.

use bstr::ByteSlice;

/// How much of the start of a text is examined.
pub(super) const SAMPLE_BYTES: usize = 32 << 10;
/// A logger's name is expected within this many bytes of the start of its line.
const LOGGER_WITHIN: usize = 200;

/// The daemons' loggers, by their packages and in the short form that log4j's `%c{2}` prints.
const LOGGERS: [&str; 12] = [
    ".server.resourcemanager.",
    ".server.nodemanager.",
    ".hdfs.server.",
    " resourcemanager.",
    " rmapp.RMApp",
    " attempt.RMApp",
    " rmcontainer.",
    " capacity.",
    " nodemanager.",
    " container.ContainerImpl",
    " monitor.ContainersMonitorImpl",
    " localizer.",
];

/// Whether a daemon wrote `sample`. A third of the records is enough, because the others may come from
/// Hadoop's RPC and web layers, which applications use too.
pub(super) fn is_daemon_log(sample: &[u8]) -> bool {
    let starts = sample.lines().map(|line| &line[..line.len().min(LOGGER_WITHIN)]);
    let (mut records, mut daemon_records) = (0, 0);
    for start in starts {
        let has_level =
            ["INFO", "WARN", "ERROR", "FATAL", "DEBUG"].iter().any(|level| start.contains_str(level));
        if start.starts_with(b"STARTUP_MSG: Starting ") {
            return true;
        }
        records += usize::from(has_level);
        daemon_records += usize::from(has_level && LOGGERS.iter().any(|logger| start.contains_str(logger)));
    }
    daemon_records > 0 && daemon_records * 3 >= records
}
