//! Times whole diagnoses beside their peers, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench speed` runs every part. After `--` can come the names of some parts, or
//! dumps of your own.

#[path = "../../tests/common/mod.rs"]
mod common;
mod dump;
mod hadoop;
mod history;
mod lines;
mod measure;
mod recorded;
mod shapes;
mod table;
mod tree;

use std::path::Path;

use self::lines::PLANTED;
use self::measure::{Job, seconds};
use self::table::Goal::{AtMost, Faster};
use self::table::{row, time};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// Measures something, with its input at the given path.
type Part = fn(&Path) -> Result<()>;

const GB: u64 = 1_000_000_000;
const MAX_MIB: f64 = 128.0;
const WORKER_BYTES: u64 = 4_000_000;
const PARTS: [(&str, Part); 10] = [
    ("plain", plain),
    ("storm", storm),
    ("recorded", recorded),
    ("streams", streams),
    ("tfiles", tfiles),
    ("small", small),
    ("large", large),
    ("history", history::ten_thousand),
    ("years", history::hundred_thousand),
    ("awkward", awkward),
];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [first, file] = &arguments[..]
        && first == measure::READ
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
    table::head_of_goals();
    for word in wanted {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        match PARTS.iter().find(|(name, _)| *name == word) {
            Some((_, part)) => part(&folder.path().join("dump.txt"))?,
            None => like_plain(word, Path::new(word), "")?,
        }
    }
    Ok(())
}

fn ours(input: &Path) -> Job {
    Job::yarndiag("2").on(input)
}

/// The memory that a diagnosis takes. It must find the cause whose title holds `cause`.
fn resident(job: &Job, cause: &str) -> Result<f64> {
    let (resident, printed) = job.resident()?;
    let verdict: yarndiag::Verdict = serde_json::from_slice(&printed)?;
    let title = verdict.root_cause.map(|found| found.title).unwrap_or_default();
    if title.contains(cause) {
        Ok(resident)
    } else {
        Err(format!("missed the cause: {}", verdict.summary).into())
    }
}

fn beside(work: &str, job: &Job, (name, peer): (&str, &Job), goal: table::Goal, cause: &str) -> Result<()> {
    let [own, theirs] = seconds([job, peer])?;
    row(work, own, (name, theirs), goal, (resident(job, cause)?, MAX_MIB));
    Ok(())
}

fn like_plain(work: &str, dump: &Path, cause: &str) -> Result<()> {
    let (job, alone) = (ours(dump), Job::yarndiag("1").on(dump));
    let [own, grep, read, one] = seconds([&job, &Job::grep().on(dump), &Job::bare_read(dump)?, &alone])?;
    let resident = (resident(&job, cause)?, MAX_MIB);
    row(work, own, ("`rg`", grep), AtMost(1.0), resident);
    row("", own, ("bare read", read), AtMost(2.0), resident);
    row("", own, ("1 thread", one), Faster(1.7), resident);
    Ok(())
}

fn wide(dump: &Path, bytes: u64) -> Result<()> {
    shapes::workers(dump, bytes / WORKER_BYTES, lines::chatter, bytes)
}

fn plain(dump: &Path) -> Result<()> {
    wide(dump, GB)?;
    like_plain("1 GB in 250 containers (wide)", dump, PLANTED)?;
    shapes::workers(dump, 1, lines::chatter, GB)?;
    like_plain("1 GB in one log (tall)", dump, PLANTED)?;
    let copy = dump.with_file_name("copy.txt");
    Job::new(&[
        "dd",
        "bs=8M",
        "conv=fsync",
        &format!("if={}", dump.display()),
        &format!("of={}", copy.display()),
    ])
    .output()?;
    like_plain("Tall, written in pieces of 8 MiB", &copy, PLANTED)
}

fn storm(dump: &Path) -> Result<()> {
    shapes::workers(dump, GB / WORKER_BYTES, lines::storm, GB)?;
    beside("1 GB restart storm", &ours(dump), ("`rg`", &Job::grep().on(dump)), AtMost(3.0), PLANTED)
}

fn recorded(dump: &Path) -> Result<()> {
    let runs = [
        ("Flink", "flink-heap-full"),
        ("Spark", "spark-python-module-missing"),
        ("MapReduce", "mapreduce-heap-full"),
    ];
    for (how, longer) in [("long logs", WORKER_BYTES as usize), ("many containers", 0)] {
        for (engine, case) in runs {
            let run = recorded::Run::open(case)?;
            run.scale(dump, GB, longer)?;
            let cause = run.cause.ok_or("the run has no cause")?;
            let work = format!("1 GB of recorded {engine}, {how}");
            beside(&work, &ours(dump), ("`rg`", &Job::grep().on(dump)), AtMost(1.0), &cause)?;
        }
    }
    Ok(())
}

fn streams(dump: &Path) -> Result<()> {
    wide(dump, GB)?;
    let (job, grep) = (Job::yarndiag("2").behind_cat(dump), Job::grep().behind_cat(dump));
    beside("1 GB through a pipe", &job, ("`cat \\| rg`", &grep), AtMost(1.25), PLANTED)?;
    let bundle = dump.with_file_name("bundle.tar.zst");
    Job::new(&["tar", "--zstd", "-cPf"]).on(&bundle).on(dump).output()?;
    let unpacking = Job::new(&["tar", "--zstd", "-tPf"]).on(&bundle);
    beside("1 GB in a `.tar.zst`", &ours(&bundle), ("`tar -t`", &unpacking), AtMost(1.0), PLANTED)?;
    Job::new(&["gzip"]).on(dump).output()?;
    let zipped = dump.with_added_extension("gz");
    beside(
        "1 GB, gzipped",
        &ours(&zipped),
        ("`zcat`", &Job::new(&["zcat"]).on(&zipped)),
        AtMost(1.0),
        PLANTED,
    )
}

fn tfiles(dump: &Path) -> Result<()> {
    hadoop::build()?;
    wide(dump, GB)?;
    for (codec, goal) in [("none", 10.0), ("gz", 3.0)] {
        let folder = dump.with_file_name(codec);
        hadoop::aggregate(dump, codec, &folder)?;
        let work = format!("1 GB in {} TFiles, `{codec}`", dump::NODES);
        beside(&work, &ours(&folder), ("Hadoop", &hadoop::printing(&folder)), Faster(goal), PLANTED)?;
    }
    Ok(())
}

fn small(dump: &Path) -> Result<()> {
    shapes::workers(dump, 3, lines::storm, 100_000)?;
    beside("100 KB", &ours(dump), ("`rg`", &Job::grep().on(dump)), AtMost(10.0), PLANTED)?;
    let example = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example/yarn-logs.txt"));
    beside(
        "The README's example, 260 KB",
        &ours(example),
        ("`rg`", &Job::grep().on(example)),
        AtMost(10.0),
        "JedisPool",
    )
}

fn large(dump: &Path) -> Result<()> {
    let tenth = dump.with_file_name("tenth.txt");
    wide(dump, 10 * GB)?;
    wide(&tenth, GB)?;
    beside("10 GB (wide)", &ours(dump), ("1 GB", &ours(&tenth)), AtMost(11.0), PLANTED)
}

/// Each shape at its full size and at a quarter of it, to show how time and memory grow.
fn awkward(dump: &Path) -> Result<()> {
    type Shape = fn(&Path, u64) -> Result<()>;
    let awkward: [(&str, u64, Shape); 7] = [
        ("100,000 containers, each with a failure", 100_000, shapes::crowd),
        ("A million distinct exceptions", 1_000_000, |path, count| {
            shapes::workers(path, 1, lines::novelty, count * 385)
        }),
        ("A 1 GB line", GB, shapes::one_line),
        ("A trace of a million frames", 1_000_000, shapes::deep_trace),
        ("1 GB, all DEBUG", GB, |path, bytes| shapes::workers(path, 1, lines::debug, bytes)),
        ("1 GB, all ERROR", GB, |path, bytes| shapes::workers(path, 1, lines::complaint, bytes)),
        ("1 GB without times or levels", GB, shapes::bare_lines),
    ];
    table::head(&["shape", "size", "yarndiag", "`rg`", "resident", "at a quarter of the size"]);
    let quarter = dump.with_file_name("quarter.txt");
    for (name, size, write) in awkward {
        write(dump, size)?;
        write(&quarter, size / 4)?;
        let [own, grep, less] = seconds([&ours(dump), &Job::grep().on(dump), &ours(&quarter)])?.map(time);
        let (most, least) = (resident(&ours(dump), PLANTED)?, resident(&ours(&quarter), PLANTED)?);
        let megabytes = dump.metadata()?.len() / 1_000_000;
        println!("| {name} | {megabytes} MB | {own} | {grep} | {most:.0} MiB | {less}, {least:.0} MiB |");
    }
    Ok(())
}
