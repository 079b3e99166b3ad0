//! Tests that the limits on what is kept never lose the cause, and that a file may change while it is read.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};

use yarndiag::verdict::{Category, Confidence};
use yarndiag::{Input, Verdict};

use crate::common;
use crate::common::story::{BUG, cause, flink, job_failed, paste, records, word};
use crate::common::{LIBRARY, Log, container, dump, explain, gzip, log};

const MISSING: &str = "java.lang.ClassNotFoundException: com.acme.Rates";

#[test]
fn a_cause_stays_in_its_event_behind_any_number_of_frames() {
    let frames = "\n\tat org.apache.flink.Deep.call(Deep.java:7)".repeat(30_000);
    let trace = format!(
        "java.lang.RuntimeException: a{frames}\nCaused by: java.lang.RuntimeException: b{frames}\nCaused by: {MISSING}"
    );
    let verdict = flink(&[(0, &job_failed(&trace))], &[]);
    let cause = cause(&verdict, Category::Classpath, MISSING);
    assert_eq!((cause.confidence, cause.evidence[0].line), (Confidence::High, 60_005));
}

#[test]
fn the_fatal_error_survives_a_flood_of_others_before_and_after_it() {
    let flood = |from: u32| {
        (from..from + 500).flat_map(|number| {
            [
                format!("ERROR No {} here", word(number)),
                format!("WARN Retrying\ncom.acme.OddException: {}", word(number)),
            ]
        })
    };
    let master: Vec<_> = flood(0).chain([job_failed(BUG)]).chain(flood(500)).collect();
    let verdict = flink(&master.iter().map(|text| (0, text.as_str())).collect::<Vec<_>>(), &[]);
    cause(&verdict, Category::UserCode, "no rate");
    assert!(verdict.warnings[0].contains("counts lack 1840 in between"), "{:?}", verdict.warnings);
}

/// A Flink job that fails when it loses the TaskManager in container 3000. That one and 8,000 others each log
/// three errors that they recover from, and then whatever `final_record` gives for their number.
fn with_many_workers(final_record: impl Fn(u32) -> Option<(u32, &'static str)>) -> Verdict {
    let worker = |number| {
        let noise = ["ERROR Late", "ERROR Early", "WARN Retrying\ncom.acme.OddException: again"]
            .map(|text| (0, text));
        log(1, number, "taskmanager.log", records(&[&noise[..], final_record(number).as_slice()].concat()))
    };
    let lost = format!(
        "java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id {}(worker1:8041) timed out.",
        container(1, 3000)
    );
    let master = log(1, 1, "jobmanager.log", records(&[(7200, &job_failed(&lost))]));
    explain(&[&dump(&(2..4003).rev().chain(4003..8003).map(worker).chain([master]).collect::<Vec<Log>>())])
}

fn long_dump() -> Vec<u8> {
    let chatter = records(&[(0, "INFO Rates are as they were")]).repeat(150_000);
    dump(&[
        log(1, 1, "jobmanager.log", records(&[(9, &job_failed(BUG))])),
        log(1, 2, "taskmanager.log", chatter),
    ])
}

/// Explains the file, and calls `change` on it once a megabyte has been read.
fn explain_while_changing(path: &Path, change: fn(File)) -> Verdict {
    let (owned, read, once) = (path.to_owned(), AtomicU64::new(0), Once::new());
    let input = Input::from_path(path).unwrap().remove(0).watched(move |bytes| {
        if read.fetch_add(bytes, Ordering::Relaxed) + bytes > 1_000_000 {
            once.call_once(|| change(File::options().append(true).open(&owned).unwrap()));
        }
    });
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| yarndiag::explain(vec![input], &LIBRARY)).unwrap().remove(0)
}

#[test]
fn a_file_that_shrinks_gives_what_was_read_and_says_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, long_dump()).unwrap();
    let verdict = explain_while_changing(file.path(), |file| file.set_len(100).unwrap());
    cause(&verdict, Category::UserCode, "no rate");
    assert_eq!(
        verdict.warnings.iter().filter(|warning| warning.contains("shrank while it was read")).count(),
        1
    );
}

#[test]
fn a_file_that_grows_is_read_to_its_new_end() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, long_dump()).unwrap();
    let verdict = explain_while_changing(file.path(), |mut file| {
        file.write_all(&dump(&[log(1, 3, "stderr", "late")])).unwrap()
    });
    cause(&verdict, Category::UserCode, "no rate");
    assert!(verdict.warnings.is_empty() && verdict.containers.len() == 3, "{verdict:#?}");
}

#[test]
fn a_watcher_is_told_of_every_stored_byte_once() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for stored in [long_dump(), gzip(&long_dump())] {
        fs::write(&file, &stored).unwrap();
        for input in [Input::from_path(file.path()).unwrap().remove(0), common::input(stored.clone())] {
            let read = Arc::new(AtomicU64::new(0));
            let shared = read.clone();
            let input = input.watched(move |bytes| _ = shared.fetch_add(bytes, Ordering::Relaxed));
            yarndiag::explain(vec![input], &LIBRARY).unwrap();
            assert_eq!(read.load(Ordering::Relaxed), stored.len() as u64);
        }
    }
}

mod slow {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn no_cut_in_long_output_or_in_a_long_line_goes_through_the_cause() {
        let trace = format!("Exception in thread \"main\" {BUG}\n");
        for before in ((256 << 10) - 160..(256 << 10) + 10).step_by(10) {
            let output = "printed..\n".repeat(before / 10 + 1);
            let verdict = paste(&format!("{output}{trace}"));
            let frames = &cause(&verdict, Category::UserCode, "no rate for XTS").evidence[1..];
            assert!(frames.iter().any(|frame| frame.text.contains("Rates.java:58")), "{before}");

            let data = "x".repeat(before);
            cause(
                &paste(&format!("{data} Exception in thread \"main\" {MISSING} {data}")),
                Category::Classpath,
                MISSING,
            );
        }
    }

    #[test]
    #[ignore = "slow"]
    fn among_thousands_of_workers_the_one_that_the_master_points_at_is_kept() {
        let heap = "ERROR Fatal error occurred while executing the TaskManager. Shutting it down...\njava.lang.OutOfMemoryError: Java heap space";
        let alone = with_many_workers(|number| (number == 3000).then_some((7190, heap)));
        let last_of_many =
            with_many_workers(|number| Some((if number == 3000 { 7190 } else { number % 3600 }, heap)));
        for (verdict, count) in [(alone, 1), (last_of_many, 8001)] {
            let cause = cause(&verdict, Category::Memory, "Java heap space");
            assert_eq!(cause.evidence[0].container, Some(container(1, 3000)));
            assert_eq!(
                (cause.count, cause.container_count, verdict.containers.len()),
                (count, count as usize, 8002)
            );
            assert!(verdict.warnings.iter().any(|warning| warning.contains("the others counted")));
        }
    }
}
