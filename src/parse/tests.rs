//! Tests that no chunk size, thread count, prefilter or shape changes the digests or the verdict.
//!
//! Each test compares some ways of parsing with a reference. The large versions are in [`slow`].

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use lzma_rust2::XzReader;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::{Extras, Input, Verdict, diagnose};

pub(super) static LIBRARY: LazyLock<Library> = LazyLock::new(Library::built_in);
/// Every line that a pattern must or must not match.
pub(super) static LINES: LazyLock<Vec<&String>> = LazyLock::new(|| {
    LIBRARY
        .patterns
        .iter()
        .flat_map(|pattern| pattern.matches.iter().chain(pattern.near_misses.iter()))
        .collect()
});

/// One way of parsing the same input.
#[derive(Clone, Copy, Debug)]
struct Config {
    chunk_bytes: usize,
    threads: usize,
    prefilter: bool,
    parses_before_learning: u32,
    from_file: bool,
}

/// The reference: the input is one chunk, every record is parsed and every regex is tried.
const REFERENCE: Config = Config {
    chunk_bytes: 64 << 20,
    threads: 1,
    prefilter: false,
    parses_before_learning: 0,
    from_file: false,
};

fn digests(texts: &[&[u8]], config: Config) -> (Digests, Vec<Verdict>) {
    let Config { chunk_bytes, threads, prefilter, parses_before_learning, from_file } = config;
    let folder = tempfile::tempdir().unwrap();
    let input = |(number, text): (usize, &&[u8])| {
        let (name, path) = (number.to_string(), folder.path().join(number.to_string()));
        if !from_file {
            return Input::from_reader(&name, Cursor::new(text.to_vec()));
        }
        std::fs::write(&path, text).unwrap();
        let mut input = Input::from_path(&path).unwrap().remove(0);
        input.name = name.into();
        input
    };
    let (inputs, library) = (texts.iter().enumerate().map(input).collect(), &*LIBRARY);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let options = ParseOptions {
        chunk_bytes,
        prefilter,
        parses_before_learning,
        settings: true,
        passages: true,
        for_profile: true,
        whole_lines: false,
    };
    let digests = pool.install(|| digest(inputs, library, options)).unwrap();
    let (verdicts, _) =
        diagnose::verdicts(&digests, library, &Extras { passages: true, ..Extras::default() }).unwrap();
    (digests, verdicts.into_iter().map(crate::Masked::into_inner).collect())
}

/// Checks that several ways of parsing give the same result as `reference`, and returns that result.
fn assert_all_like(reference: Config, texts: &[&[u8]]) -> Digests {
    let expected = digests(texts, reference);
    assert!(expected.0.logs.iter().any(|log| !log.groups.is_empty()));
    for (chunk_bytes, threads, from_file) in
        [(1, 1, false), (7, 4, true), (1000, 2, true), (20_000, 3, false), (1 << 20, 2, true)]
    {
        let config = Config {
            chunk_bytes,
            threads,
            prefilter: true,
            parses_before_learning: threads as u32 - 1,
            from_file,
        };
        assert!(digests(texts, config) == expected, "{config:?}");
    }
    expected.0
}

fn assert_unaffected(text: &[u8]) {
    assert_all_like(REFERENCE, &[text]);
}

/// Wraps `text` as `yarn logs` prints a log of the container with that number.
fn in_dump(number: usize, name: &str, text: &str) -> String {
    format!(
        "Container: container_1700000000000_0007_01_{number:06} on worker{}_8041\n====\nLogType:{name}\n\
         LogLength:{}\nLogContents:\n{text}\nEnd of LogType:{name}\n****\n\n",
        number % 3,
        text.len()
    )
}

/// Replaces about one digit in `rarity` at random. The letters `a` to `f` count as digits where they are
/// beside one.
pub(super) fn renumbered(text: &[u8], mut seed: u64, rarity: u64) -> Vec<u8> {
    let replace = |(at, &byte): (usize, &u8)| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let near = &text[at.saturating_sub(1)..text.len().min(at + 2)];
        let is_in_id =
            near.iter().any(u8::is_ascii_digit) && near.iter().any(|byte| matches!(byte, b'a'..=b'f'));
        let choices: &[u8] = match byte {
            b'0'..=b'9' | b'a'..=b'f' if is_in_id => b"0123456789abcdef",
            b'0'..=b'9' => b"0123456789",
            _ => return byte,
        };
        if (seed >> 20).is_multiple_of(rarity) {
            choices[(seed >> 40) as usize % choices.len()]
        } else {
            byte
        }
    };
    text.iter().enumerate().map(replace).collect()
}

fn as_json(line: &str) -> String {
    format!(
        "{{\"ts\":\"2025-12-31T03:12:07.120Z\",\"level\":\"INFO\",\"msg\":{},\"logger\":\"Task\"}}\n",
        serde_json::json!(line)
    )
}

/// One of the patterns' example lines, in a random layout.
fn record() -> impl Strategy<Value = String> {
    let starts = [
        "2025-12-31 03:12:07,120 ERROR Task 5f0c9d2e7b1a - ",
        "25/12/31 03:12:07 WARN Executor: Lost task 12.0\n",
        "2025-12-31 03:12:07,120 INFO  Sink (3/40) switched from RUNNING to FAILED\na.OddException: 7a3f\nCaused by: ",
        "[2026-01-01, 00:00:00 UTC] {subprocess.py:93} INFO - ",
        "",
        "5210 [pool-7a3f] WARN a.B - ",
        "31 Dec 2025 03:12:07,120 [main] INFO ",
        "\x1b[32m2025-12-31 03:12:07,120\x1b[m \x1b[31mERROR\x1b[m ",
        r#"{"error":"a.OddException\n\tat a.B.c(B.java:1)\nCaused by: "#,
    ];
    let ends = [
        "\n",
        "\n\tat okhttp3.Call.run(Call.java:7) ~[okhttp-4.9.jar:4.9]\n\t... 12 more\n",
        " ",
        "\r\n",
        "\u{a0}\n",
    ];
    (prop::sample::select(starts.to_vec()), any::<Index>(), prop::sample::select(ends.to_vec())).prop_map(
        |(start, line, end)| match (line.get(&LINES), end) {
            (line, " ") if start.is_empty() => as_json(line),
            (line, _) => format!("{start}{line}{end}"),
        },
    )
}

/// A dump in which a few records come again and again with other numbers, and some logs have several
/// sections.
fn dump() -> impl Strategy<Value = String> {
    let log = (1..4usize, prop::collection::vec((any::<Index>(), any::<u64>()), 0..60));
    (prop::collection::vec(record(), 1..8), prop::collection::vec(log, 1..5)).prop_map(|(records, logs)| {
        let again = |(record, seed): &(Index, u64)| renumbered(record.get(&records).as_bytes(), *seed, 6);
        let text = |picks: &[_]| String::from_utf8(picks.iter().flat_map(again).collect()).unwrap();
        logs.iter().map(|(container, picks)| in_dump(*container, "stderr", &text(picks))).collect()
    })
}

fn config() -> impl Strategy<Value = Config> {
    let chunk_bytes = prop_oneof![1..100usize, 100..20_000usize];
    (chunk_bytes, 1..5usize, prop::bool::weighted(0.9), 0..3u32, any::<bool>()).prop_map(
        |(chunk_bytes, threads, prefilter, parses_before_learning, from_file)| Config {
            chunk_bytes,
            threads,
            prefilter,
            parses_before_learning,
            from_file,
        },
    )
}

fn check_random_dumps(cases: u32) {
    proptest!(ProptestConfig::with_cases(cases), |(dump in dump(), config in config())| {
        prop_assert!(digests(&[dump.as_bytes()], config) == digests(&[dump.as_bytes()], REFERENCE));
    });
}

/// A dump of lines about tasks, pauses and threads, whose times jump forwards and backwards.
fn dump_with_activity() -> impl Strategy<Value = String> {
    let filler = format!("INFO Job: read a row\n{}", "a row without a time\n".repeat(500));
    let messages = [
        "INFO TaskSetManager: Starting task #.0 in stage 1.0 (TID 9) (worker#, executor 1, partition 0)",
        "INFO TaskSetManager: Finished task #.0 in stage 1.0 (TID 9) in #9000 ms on worker# (executor 1) (1/9)",
        "WARN TaskSetManager: Lost task #.0 in stage 1.0 (TID 9) (worker1 executor 1): a.OddException\n\tat a.B.c(B.java:1)",
        "INFO Executor: Running task #.0 in stage 1.0 (TID 9)",
        "INFO Executor: Finished task #.0 in stage 1.0 (TID 9). 2054 bytes result sent to driver",
        "INFO Job: counted\n\t\tMap input records=#\n#.5: [GC (Allocation Failure) [ParNew\n: 9K->1K(9K), 1.# secs]",
        "INFO Job: dumped\n\"t#\" #1\n   java.lang.Thread.State: BLOCKED\n\tat com.acme.Job.run(Job.java:#)",
        "WARN HeartbeatReceiver: Removing executor # with no recent heartbeats: 130000 ms exceeds timeout 120000 ms",
        "INFO Job: read a row",
        &filler,
    ];
    let record = (prop::sample::select(messages.map(String::from).to_vec()), 0..4_u32, 0..60_u32).prop_map(
        |(message, number, second)| {
            format!("25/12/31 03:12:{second:02} {}\n", message.replace('#', &number.to_string()))
        },
    );
    prop::collection::vec((1..4_usize, prop::collection::vec(record, 0..50)), 1..5).prop_map(|logs| {
        logs.iter().map(|(container, records)| in_dump(*container, "stderr", &records.concat())).collect()
    })
}

#[test]
fn on_random_activity() {
    proptest!(ProptestConfig::with_cases(60), |(dump in dump_with_activity(), config in config())| {
        prop_assert!(digests(&[dump.as_bytes()], config) == digests(&[dump.as_bytes()], REFERENCE));
    });
}

/// The files of the labelled cases in `testdata/`, in a fixed order.
fn case_files() -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata")).sort_by_file_name();
    let paths = files.into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|file| file.with_file_name("label.json").exists())
}

/// Checks every `step`th of the cases' uncompressed logs.
fn check_plain_case_files(step: usize) {
    let is_plain = |file: &PathBuf| file.extension().is_some_and(|end| end == "txt" || end == "log");
    for file in case_files().filter(is_plain).step_by(step) {
        // A bare message makes no event, so an exception is appended.
        assert_unaffected(&[std::fs::read(file).unwrap(), b"\na.OddException\n".into()].concat());
    }
}

/// Checks every `step`th example line at each of the 12 offsets that the prefilter's sampling can give it.
fn check_example_lines_at_every_alignment(step: usize) {
    let record =
        |line| (0..12).map(move |pad| format!("2025-12-31 03:00:00,000 INFO {}\n{line}\n", "x".repeat(pad)));
    let text: String = LINES.iter().step_by(step).flat_map(record).collect();
    assert_unaffected(text.as_bytes());
    assert_unaffected(text.replace("e ", "e\u{a0}").replace('\'', "’").as_bytes());
}

/// Checks every `step`th example line as the message of a JSON record.
fn check_example_lines_as_json(step: usize) {
    let text: String = LINES.iter().step_by(step).map(|line| as_json(line)).collect();
    let config = Config {
        chunk_bytes: 20_000,
        threads: 2,
        prefilter: true,
        parses_before_learning: 8,
        from_file: true,
    };
    assert!(digests(&[text.as_bytes()], config) == digests(&[text.as_bytes()], REFERENCE));
}

/// Checks records whose lengths are near the limit: two bytes below it, plus each of `excesses`.
fn check_records_near_the_limit(excesses: &[usize], filler: &str) {
    let long =
        format!("2025-12-31 03:00:00,000 ERROR a.LongException: \n{}", filler.repeat(280_000 / filler.len()));
    let record = |excess: &usize| format!("{}\n", long[..(256 << 10) - 2 + excess].trim_end_matches('\n'));
    let text: String = excesses.iter().map(record).collect();
    assert_all_like(Config { prefilter: true, ..REFERENCE }, &[text.as_bytes()]);
}

/// Checks one input for each range of container numbers. A container below 140 logs more distinct errors
/// than are kept, and each later one logs a few.
fn check_many_events(containers: [Range<usize>; 3]) -> Digests {
    let word =
        |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 55)).collect::<String>();
    let error =
        |number| format!("2025-12-31 03:00:00,000 ERROR a.OddException: {} {:200}\n", word(number), "");
    // Some errors come back soon, and some only after they were dropped.
    let errors = |count, range| (0..count).map(|at: usize| error(at * at / 7 % range)).collect::<String>();
    let worker =
        |number| in_dump(number, "stderr", &if number < 140 { errors(200, 150) } else { errors(25, 7) });
    let texts = containers.map(|numbers| numbers.map(worker).collect::<String>());
    assert_all_like(
        Config { prefilter: true, parses_before_learning: u32::MAX >> 8, ..REFERENCE },
        &texts.each_ref().map(|text| text.as_bytes()),
    )
}

#[test]
fn on_a_few_random_dumps() {
    check_random_dumps(3);
}

#[test]
fn on_a_sample_of_the_test_data() {
    check_plain_case_files(60);
}

#[test]
fn on_a_sample_of_example_lines_at_every_alignment() {
    check_example_lines_at_every_alignment(200);
}

#[test]
fn on_a_sample_of_example_lines_as_json() {
    check_example_lines_as_json(40);
}

#[test]
fn on_a_trace_that_is_split_between_two_records() {
    let frames = format!("\tat com.acme.Deep.{}(Deep.java:7)\n", "call".repeat(50)).repeat(1200);
    let text = format!("a.TopException: x\n{frames}Caused by: a.EndException: y\n");
    let digests = assert_all_like(REFERENCE, &[text.as_bytes()]);
    assert_eq!(digests.logs[0].groups[0].first.exceptions.len(), 2);
}

#[test]
fn on_a_record_just_beyond_the_limit() {
    check_records_near_the_limit(&[2], &format!("{}\n", "x".repeat(200)));
}

#[test]
fn on_more_events_than_are_kept_in_several_lanes() {
    let digests = check_many_events([2..3, 3..4, 140..142]);
    assert!(digests.logs[0].dropped > 0);
}

#[test]
fn on_neighbours_that_reach_across_chunks() {
    let line = |length: usize| format!("2025-12-31 03:00:00,000 INFO {}\n", "x".repeat(length));
    let record = |length: usize| {
        let name = char::from(b'A' + (length % 26) as u8).to_string().repeat(1 + length / 26 % 9);
        format!("{0}{0}2025-12-31 03:00:00,000 ERROR a.{name}Exception: y\n{0}", line(length))
    };
    for lengths in [0..20, 2010..2030, 4055..4075] {
        let text: String = lengths.map(record).collect();
        let digests = assert_all_like(REFERENCE, &[in_dump(1, "stderr", &text).as_bytes()]);
        assert!(digests.logs[0].groups.iter().all(|group| group.first.passages[0].lines().len() > 1));
    }
}

/// The full versions of the tests above. Run them with `cargo test slow:: -- --ignored`.
mod slow {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn on_random_dumps() {
        check_random_dumps(100);
    }

    #[test]
    #[ignore = "slow"]
    fn on_the_test_data() {
        check_plain_case_files(1);
        // The runs that kept their aggregated files cover every engine, and are few enough.
        let has_aggregated = |file: &PathBuf| file.with_file_name("aggregated").exists();
        for file in case_files().filter(|file| file.ends_with("yarn-logs.txt.xz")).filter(has_aggregated) {
            let mut text = Vec::new();
            XzReader::new(Cursor::new(std::fs::read(file).unwrap()), false).read_to_end(&mut text).unwrap();
            assert_unaffected(&text);
        }
    }

    #[test]
    #[ignore = "slow"]
    fn on_every_example_line_at_every_alignment() {
        check_example_lines_at_every_alignment(1);
    }

    #[test]
    #[ignore = "slow"]
    fn on_every_example_line_as_json() {
        check_example_lines_as_json(1);
    }

    #[test]
    #[ignore = "slow"]
    fn on_records_and_lines_beyond_the_limit() {
        let frames = "\tat com.acme.Deep.call(Deep.java:7)\n".repeat(20_000);
        let (line, output) =
            ("w".repeat(600_000), "printed\na.SmallError: x\n\tat a.B.c(B.java:1)\n".repeat(7000));
        let text = format!(
            "a.TopException: x\n{frames}Caused by: a.EndException: y\n{line} a.FarError: z\n{output}{line}"
        );
        assert_unaffected(in_dump(1, "stderr", &text).as_bytes());
    }

    #[test]
    #[ignore = "slow"]
    fn on_records_that_end_near_the_limit() {
        check_records_near_the_limit(&[0, 1, 2, 3, 500], "x\n");
    }

    #[test]
    #[ignore = "slow"]
    fn on_more_events_and_workers_than_are_kept_in_several_lanes() {
        let digests = check_many_events([2..100, 100..400, 400..500]);
        assert!(digests.logs[200].dropped > 0 && digests.logs.iter().any(|log| log.groups.is_empty()));
    }
}
