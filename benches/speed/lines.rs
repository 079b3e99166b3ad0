//! Generates the log lines of an invented Flink job. No two lines are equal.

use std::fmt::Write;

/// The class whose absence ends the job.
pub const MISSING_CLASS: &str = "com.example.geo.RegionIndex";
const END_TIME: &str = "2025-12-31 03:00:00,000";
const TASK_LOGGER: &str = "org.apache.flink.runtime.taskmanager.Task                    [] -";
const GRAPH_LOGGER: &str = "org.apache.flink.runtime.executiongraph.ExecutionGraph       [] -";

/// A seeded random number generator, so that every run measures the same input.
pub struct Random(pub u64);

impl Random {
    /// The next number, by the SplitMix64 algorithm.
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    fn id(&mut self) -> String {
        format!("{:016x}{:016x}", self.next(), self.next())
    }

    fn word(&mut self) -> String {
        (0..6 + self.below(6)).map(|_| char::from(b'a' + self.below(26) as u8)).collect()
    }
}

/// Makes one log record, without its timestamp.
pub type RecordMaker = fn(&mut Random) -> String;

/// Makes records of about `bytes` in all, with timestamps spread over the hour before the job ends.
pub fn records(make_record: RecordMaker, bytes: u64, seed: u64) -> impl Iterator<Item = String> {
    let (mut random, mut written) = (Random(seed), 0);
    std::iter::from_fn(move || {
        let time = (written < bytes).then(|| written * 3_600_000 / bytes)?;
        let (minute, second, milli) = (time / 60_000, time / 1000 % 60, time % 1000);
        let record =
            format!("2025-12-31 02:{minute:02}:{second:02},{milli:03} {}\n", make_record(&mut random));
        written += record.len() as u64;
        Some(record)
    })
}

pub fn frame(number: u64) -> String {
    format!(
        "\n\tat org.apache.flink.streaming.runtime.io.StreamProcessor.stage{number}(StreamProcessor.java:{}) ~[flink-dist-1.20.1.jar:1.20.1]",
        65 + 13 * number
    )
}

fn frames(count: u64) -> String {
    (0..count).map(frame).collect()
}

/// An ordinary line. One record in two thousand is a harmless stack trace instead.
pub fn routine(random: &mut Random) -> String {
    let (small, large) = (random.below(300), random.below(20_000_000));
    if random.below(2000) == 0 {
        return format!(
            "INFO  org.apache.kafka.clients.FetchSessionHandler                 [] - Error sending fetch request (sessionId={large}) to node {small}:\n\
             org.apache.kafka.common.errors.DisconnectException: null{}",
            frames(14)
        );
    }
    match random.below(6) {
        0 => format!(
            "INFO  {TASK_LOGGER} Window(regions) -> Sink ({small}/300)#0 ({}) switched from INITIALIZING to RUNNING.",
            random.id()
        ),
        1 => format!(
            "INFO  org.apache.flink.contrib.streaming.state.snapshot.RocksIncrementalSnapshotStrategy [] - Uploaded {small} files for checkpoint {large}."
        ),
        2 => format!(
            "INFO  org.apache.kafka.clients.consumer.internals.ConsumerCoordinator [] - [Consumer clientId=regions-{small}] Setting offset for partition trips-{small} to {large}"
        ),
        3 => format!(
            "WARN  com.example.geo.Locate                                       [] - No region for trip {:x}, using the nearest within {small} km",
            random.next()
        ),
        4 => format!(
            "INFO  com.example.geo.Locate                                       [] - Driver {} left zone {} after {large} ms",
            random.word(),
            random.word()
        ),
        _ => format!(
            "INFO  org.apache.flink.runtime.taskexecutor.TaskExecutor           [] - Received task Locate ({small}/300), deploy into slot with allocation id {}.",
            random.id()
        ),
    }
}

/// A record of a job in a restart loop, where stack traces make up four fifths of the bytes.
pub fn storm(random: &mut Random) -> String {
    if random.below(5) > 0 { routine(random) } else { failure(random) }
}

/// A task failure, with one of three recurring exceptions.
pub fn failure(random: &mut Random) -> String {
    let (small, large) = (random.below(300), random.below(20_000_000));
    let trace = match random.below(3) {
        0 => format!(
            "java.io.IOException: Writing batch {large} to the trips table failed{}\n\
             Caused by: java.net.SocketTimeoutException: Read timed out{}\n\t... 12 more",
            frames(12),
            frames(6)
        ),
        1 => format!(
            "org.apache.flink.util.FlinkRuntimeException: Failed to send data to Kafka trips-{small}{}\n\
             Caused by: org.apache.kafka.common.errors.TimeoutException: Expiring {small} record(s) for trips-{small}:{large} ms has passed since batch creation",
            frames(22)
        ),
        _ => format!(
            "java.lang.IllegalStateException: Trip {} ended {large} ms before it began{}",
            random.id(),
            frames(16)
        ),
    };
    task_failed(random, &trace)
}

fn task_failed(random: &mut Random, trace: &str) -> String {
    let (task, attempt, id) = (random.below(300), random.below(5000), random.id());
    format!(
        "WARN  {TASK_LOGGER} Sink ({task}/300)#{attempt} ({id}) switched from RUNNING to FAILED with failure cause:\n{trace}"
    )
}

/// An exception whose class and message occur nowhere else.
pub fn unique_exception(random: &mut Random) -> String {
    let (class, noun) = (random.word(), random.word());
    format!(
        "ERROR com.example.geo.Locate [] - Dropped a trip\ncom.example.geo.X{class}Exception: no {noun} here{}",
        frames(2)
    )
}

pub fn debug(random: &mut Random) -> String {
    let (small, large) = (random.below(300), random.below(20_000_000));
    match random.below(3) {
        0 => format!(
            "DEBUG org.apache.hadoop.ipc.Client [] - IPC Client ({large}) connection to nn1.example.com/10.0.0.4:8020 from etl got value #{small}"
        ),
        1 => format!(
            "DEBUG org.apache.kafka.clients.NetworkClient [] - Received FETCH response from node {small}: FetchResponseData(throttleTimeMs=0, errorCode=0, sessionId={large})"
        ),
        _ => format!("DEBUG com.example.geo.Locate [] - Trip {} is in zone {}", random.id(), random.word()),
    }
}

/// An ERROR line without an exception.
pub fn error(random: &mut Random) -> String {
    let (small, large) = (random.below(300), random.below(20_000_000));
    match random.below(3) {
        0 => {
            format!("ERROR com.example.geo.Locate [] - Trip {} has no position after {large} ms", random.id())
        }
        1 => format!(
            "ERROR com.example.geo.Fares [] - No fare for zone {small} at offset {large}, using the default"
        ),
        _ => format!(
            "ERROR com.example.geo.Drivers [] - Driver {large} is on two trips at once in zone {small}"
        ),
    }
}

/// The stack trace that ends the job: an outer exception with these `frames`, caused by the missing class.
pub fn cause(frames: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let wrapper = task_failed(&mut Random(0), "java.lang.RuntimeException: Could not open the sink");
    let cause = format!(
        "\nCaused by: java.lang.ClassNotFoundException: {MISSING_CLASS}\n\tat com.example.geo.Sink.open(Sink.java:31)\n"
    );
    [format!("{END_TIME} {wrapper}")].into_iter().chain(frames).chain([cause])
}

/// The JobManager's log, in which the job fails for good with `trace`.
pub fn master(trace: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let (mut text, job) = (String::new(), Random(1).id());
    let entry = "org.apache.flink.runtime.entrypoint.ClusterEntrypoint        [] -";
    for line in [
        format!(
            "2025-12-31 02:00:00,000 INFO  {entry}  Starting YarnApplicationClusterEntryPoint (Version: 1.20.1, Scala: 2.12)"
        ),
        format!(
            "2025-12-31 02:00:00,000 INFO  {GRAPH_LOGGER} Job regions ({job}) switched from state CREATED to RUNNING."
        ),
        format!("{END_TIME} INFO  {GRAPH_LOGGER} Job regions ({job}) switched from state FAILING to FAILED."),
    ] {
        writeln!(text, "{line}").expect("writing to a string can't fail");
    }
    text += "org.apache.flink.runtime.JobException: Recovery is suppressed by FixedDelayRestartBackoffTimeStrategy";
    let end = format!(
        "{END_TIME} INFO  {entry} Shutting YarnApplicationClusterEntryPoint down with application status FAILED.\n"
    );
    [text].into_iter().chain(trace).chain([end])
}
