//! Times whole runs of yarndiag against other tools on the same input, and prints the tables of
//! `docs/performance.md`, with a goal for each ratio.
//!
//! `cargo bench --bench speed` runs every part. To run only some, name them after `--`. A word there that is
//! not the name of a part is taken for the path of a dump to measure.

#[path = "../../tests/common/mod.rs"]
mod common;
mod dump;
mod hadoop;
mod history;
mod lines;
mod measure;
mod questions;
mod recorded;
mod synthetic;
mod table;
mod tasks;
mod tree;

use std::path::Path;

use self::lines::MISSING_CLASS;
use self::measure::{TimedCommand, median_seconds};
use self::table::Goal::{AtMost, Faster};
use self::table::{format_time, print_row};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// One part of the benchmark. It writes its input to the given path, measures, and prints its rows.
type Part = fn(&Path) -> Result<()>;

const GB: u64 = 1_000_000_000;
/// The goal for the peak memory of one diagnosis.
const MAX_MIB: f64 = 128.0;
/// The size of one worker's log.
const WORKER_BYTES: u64 = 4_000_000;
const PARTS: [(&str, Part); 13] = [
    ("plain", plain),
    ("storm", storm),
    ("recorded", recorded),
    ("streams", streams),
    ("tfiles", tfiles),
    ("small", small),
    ("large", large),
    ("profile", tasks::million),
    ("questions", questions::on_dumps),
    ("tfile-grep", questions::on_tfiles),
    ("history", history::ten_thousand),
    ("years", history::hundred_thousand),
    ("awkward", awkward),
];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [first, file] = &arguments[..]
        && first == measure::BARE_READ_FLAG
    {
        return measure::bare_read(Path::new(file));
    }
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let mut wanted: Vec<_> =
        arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
    if wanted.is_empty() {
        wanted = PARTS.map(|(name, _)| name).into();
    }
    table::print_comparison_header();
    for word in wanted {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        match PARTS.iter().find(|(name, _)| *name == word) {
            Some((_, part)) => part(&folder.path().join("dump.txt"))?,
            None => compare_three_ways(word, Path::new(word), "")?,
        }
    }
    Ok(())
}

/// The command that is measured: a diagnosis of `input` on two threads.
fn diagnosis(input: &Path) -> TimedCommand {
    TimedCommand::yarndiag("2").arg(input)
}

/// Runs a diagnosis and returns its peak memory. It fails unless the title of the root cause contains
/// `cause`, so that a fast but wrong run can't count.
fn checked_peak_mib(command: &TimedCommand, cause: &str) -> Result<f64> {
    let (peak_mib, printed) = command.peak_memory()?;
    let verdict: yarndiag::Verdict = serde_json::from_slice(&printed)?;
    let title = verdict.root_cause.map(|found| found.title).unwrap_or_default();
    if title.contains(cause) {
        Ok(peak_mib)
    } else {
        Err(format!("missed the cause: {}", verdict.summary).into())
    }
}

/// Times `command` against another tool, its peer, and prints one row.
fn compare(
    label: &str,
    command: &TimedCommand,
    (name, peer): (&str, &TimedCommand),
    goal: table::Goal,
    cause: &str,
) -> Result<()> {
    let [ours, theirs] = median_seconds([command, peer])?;
    print_row(label, ours, (name, theirs), goal, (checked_peak_mib(command, cause)?, MAX_MIB));
    Ok(())
}

/// Times the diagnosis of `dump` against `rg`, a bare read and itself on one thread, and prints a row for
/// each.
fn compare_three_ways(label: &str, dump: &Path, cause: &str) -> Result<()> {
    let (command, single_threaded) = (diagnosis(dump), TimedCommand::yarndiag("1").arg(dump));
    let [ours, grep, read, one_thread] = median_seconds([
        &command,
        &TimedCommand::ripgrep().arg(dump),
        &TimedCommand::bare_read(dump)?,
        &single_threaded,
    ])?;
    let peak_mib = (checked_peak_mib(&command, cause)?, MAX_MIB);
    print_row(label, ours, ("`rg`", grep), AtMost(1.0), peak_mib);
    print_row("", ours, ("bare read", read), AtMost(2.0), peak_mib);
    print_row("", ours, ("1 thread", one_thread), Faster(1.7), peak_mib);
    Ok(())
}

/// Writes a "wide" dump: ordinary lines, spread over many workers. A "tall" one has them all in one log.
fn write_wide(dump: &Path, bytes: u64) -> Result<()> {
    synthetic::workers(dump, bytes / WORKER_BYTES, lines::routine, bytes)
}

fn plain(dump: &Path) -> Result<()> {
    write_wide(dump, GB)?;
    compare_three_ways("1 GB in 250 containers (wide)", dump, MISSING_CLASS)?;
    synthetic::workers(dump, 1, lines::routine, GB)?;
    compare_three_ways("1 GB in one log (tall)", dump, MISSING_CLASS)?;
    let copy = dump.with_file_name("copy.txt");
    TimedCommand::new(&[
        "dd",
        "bs=8M",
        "conv=fsync",
        &format!("if={}", dump.display()),
        &format!("of={}", copy.display()),
    ])
    .output()?;
    compare_three_ways("Tall, written in pieces of 8 MiB", &copy, MISSING_CLASS)
}

fn storm(dump: &Path) -> Result<()> {
    synthetic::workers(dump, GB / WORKER_BYTES, lines::storm, GB)?;
    compare(
        "1 GB restart storm",
        &diagnosis(dump),
        ("`rg`", &TimedCommand::ripgrep().arg(dump)),
        AtMost(3.0),
        MISSING_CLASS,
    )
}

fn recorded(dump: &Path) -> Result<()> {
    let runs = [
        ("Flink", "flink-heap-full"),
        ("Spark", "spark-python-module-missing"),
        ("MapReduce", "mapreduce-heap-full"),
    ];
    for (how, padding_bytes) in [("long logs", WORKER_BYTES as usize), ("many containers", 0)] {
        for (engine, case) in runs {
            let run = recorded::RecordedRun::open(case)?;
            run.write_scaled(dump, GB, padding_bytes)?;
            let cause = run.cause.ok_or("the run has no cause")?;
            let label = format!("1 GB of recorded {engine}, {how}");
            compare(
                &label,
                &diagnosis(dump),
                ("`rg`", &TimedCommand::ripgrep().arg(dump)),
                AtMost(1.0),
                &cause,
            )?;
        }
    }
    Ok(())
}

fn streams(dump: &Path) -> Result<()> {
    write_wide(dump, GB)?;
    let (command, grep) =
        (TimedCommand::yarndiag("2").piped_from(dump), TimedCommand::ripgrep().piped_from(dump));
    compare("1 GB through a pipe", &command, ("`cat \\| rg`", &grep), AtMost(1.25), MISSING_CLASS)?;
    let bundle = dump.with_file_name("bundle.tar.zst");
    TimedCommand::new(&["tar", "--zstd", "-cPf"]).arg(&bundle).arg(dump).output()?;
    let unpacking = TimedCommand::new(&["tar", "--zstd", "-tPf"]).arg(&bundle);
    compare(
        "1 GB in a `.tar.zst`",
        &diagnosis(&bundle),
        ("`tar -t`", &unpacking),
        AtMost(1.0),
        MISSING_CLASS,
    )?;
    TimedCommand::new(&["gzip"]).arg(dump).output()?;
    let gzipped = dump.with_added_extension("gz");
    compare(
        "1 GB, gzipped",
        &diagnosis(&gzipped),
        ("`zcat`", &TimedCommand::new(&["zcat"]).arg(&gzipped)),
        AtMost(1.0),
        MISSING_CLASS,
    )
}

fn tfiles(dump: &Path) -> Result<()> {
    hadoop::build()?;
    write_wide(dump, GB)?;
    for (codec, goal) in [("none", 10.0), ("gz", 3.0)] {
        let folder = dump.with_file_name(codec);
        hadoop::aggregate(dump, codec, &folder)?;
        let label = format!("1 GB in {} TFiles, `{codec}`", dump::NODES);
        compare(
            &label,
            &diagnosis(&folder),
            ("Hadoop", &hadoop::print_command(&folder)),
            Faster(goal),
            MISSING_CLASS,
        )?;
    }
    Ok(())
}

fn small(dump: &Path) -> Result<()> {
    synthetic::workers(dump, 3, lines::storm, 100_000)?;
    compare(
        "100 KB",
        &diagnosis(dump),
        ("`rg`", &TimedCommand::ripgrep().arg(dump)),
        AtMost(10.0),
        MISSING_CLASS,
    )?;
    let example = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example/yarn-logs.txt"));
    compare(
        "The README's example, 260 KB",
        &diagnosis(example),
        ("`rg`", &TimedCommand::ripgrep().arg(example)),
        AtMost(10.0),
        "JedisPool",
    )
}

fn large(dump: &Path) -> Result<()> {
    let tenth = dump.with_file_name("tenth.txt");
    write_wide(dump, 10 * GB)?;
    write_wide(&tenth, GB)?;
    compare("10 GB (wide)", &diagnosis(dump), ("1 GB", &diagnosis(&tenth)), AtMost(11.0), MISSING_CLASS)
}

/// Measures extreme inputs, each at its full size and at a quarter of it, to show how time and memory grow.
fn awkward(dump: &Path) -> Result<()> {
    type WriteDump = fn(&Path, u64) -> Result<()>;
    let awkward: [(&str, u64, WriteDump); 7] = [
        ("100,000 containers, each with a failure", 100_000, synthetic::many_containers),
        ("A million distinct exceptions", 1_000_000, |path, count| {
            synthetic::workers(path, 1, lines::unique_exception, count * 385)
        }),
        ("A 1 GB line", GB, synthetic::one_line),
        ("A trace of a million frames", 1_000_000, synthetic::deep_trace),
        ("1 GB, all DEBUG", GB, |path, bytes| synthetic::workers(path, 1, lines::debug, bytes)),
        ("1 GB, all ERROR", GB, |path, bytes| synthetic::workers(path, 1, lines::error, bytes)),
        ("1 GB without times or levels", GB, synthetic::bare_lines),
    ];
    table::print_header(&["input", "size", "yarndiag", "`rg`", "peak memory", "at a quarter of the size"]);
    let quarter = dump.with_file_name("quarter.txt");
    for (name, size, write) in awkward {
        write(dump, size)?;
        write(&quarter, size / 4)?;
        let [ours, grep, quarter_time] =
            median_seconds([&diagnosis(dump), &TimedCommand::ripgrep().arg(dump), &diagnosis(&quarter)])?
                .map(format_time);
        let (full_mib, quarter_mib) = (
            checked_peak_mib(&diagnosis(dump), MISSING_CLASS)?,
            checked_peak_mib(&diagnosis(&quarter), MISSING_CLASS)?,
        );
        let megabytes = dump.metadata()?.len() / 1_000_000;
        println!(
            "| {name} | {megabytes} MB | {ours} | {grep} | {full_mib:.0} MiB | {quarter_time}, {quarter_mib:.0} MiB |"
        );
    }
    Ok(())
}
