//! Tells the log of a ResourceManager, a NodeManager or another of Hadoop's servers from an application's.

use bstr::ByteSlice;

/// How much of a text is judged.
pub(super) const SAMPLE_BYTES: usize = 32 << 10;
/// How far into a line its logger's name stands.
const LOGGER_WITHIN: usize = 200;

/// Packages, and their last parts as log4j's `%c{2}` prints them.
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

/// Whether a third of the records at a text's start are a server's. Its RPC and web layers log the others.
pub(super) fn logged(sample: &[u8]) -> bool {
    let starts = sample.lines().map(|line| &line[..line.len().min(LOGGER_WITHIN)]);
    let (mut records, mut own) = (0, 0);
    for start in starts {
        let has_level =
            ["INFO", "WARN", "ERROR", "FATAL", "DEBUG"].iter().any(|level| start.contains_str(level));
        if start.starts_with(b"STARTUP_MSG: Starting ") {
            return true;
        }
        records += usize::from(has_level);
        own += usize::from(has_level && LOGGERS.iter().any(|logger| start.contains_str(logger)));
    }
    own > 0 && own * 3 >= records
}
