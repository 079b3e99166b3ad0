//! Tests that every format gives back each log byte for byte, or warns about what it could not read.

use bstr::ByteSlice;
use proptest::prelude::*;
use yarndiag::{Input, extract};

use crate::common;
use crate::common::files::{assert_exact, files, split};
use crate::common::{Dialect, LIBRARY, Log, dump, dump_in, example, explain, gzip, input, log, piped, tfile};

const DIALECTS: [Dialect; 5] =
    [Dialect::Hadoop26, Dialect::Hadoop27, Dialect::Hadoop28, Dialect::Hadoop3, Dialect::Running];

fn sample() -> Vec<Log> {
    vec![
        log(1, 1, "stderr", "one\ntwo\n"),
        log(1, 1, "stdout", "no newline"),
        log(1, 2, "empty", ""),
        log(1, 2, "stderr", "three\n"),
    ]
}

/// Logs made of text, binary bytes, and whole or partial quotations of a dump of this application.
fn awkward_logs() -> impl Strategy<Value = Vec<Log>> {
    let part = prop_oneof![
        "[a-zé \n]{0,40}".prop_map(String::into_bytes),
        prop::collection::vec(any::<u8>(), 0..20),
        (0..40_000usize).prop_map(|length| vec![b'x'; length]),
        prop::sample::select(DIALECTS.to_vec()).prop_map(|dialect| dump_in(dialect, &sample(), usize::MAX)),
        prop::sample::select(vec!["\nEnd of LogType:log-0\n", "LogType:", "\n\n"]).prop_map(Vec::from),
    ];
    let logs = prop::collection::vec(prop::collection::vec(part, 0..5), 1..6);
    logs.prop_map(|logs| {
        (0..).zip(logs).map(|(n, parts)| log(1, 1 + n / 2, &format!("log-{n}"), parts.concat())).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn dumps_are_exact(logs in awkward_logs(), dialect in prop::sample::select(DIALECTS.to_vec()), step in 1..70_000usize) {
        assert_exact(piped(dump_in(dialect, &logs, usize::MAX), step), &logs);
    }

    #[test]
    fn tfiles_are_exact(logs in awkward_logs(), compressed: bool, chunk in 1..5000usize, step in 1..70_000usize) {
        assert_exact(piped(tfile(&logs, compressed, chunk), step), &logs);
    }
}

#[test]
fn hadoops_own_tfile_and_its_dump_hold_the_same_logs_and_the_same_verdict() {
    let open = |name| Input::from_path(&example(name)).unwrap();
    let (from_tfile, warnings) = split(open("aggregated")).unwrap();
    assert_eq!((from_tfile.len(), warnings.len()), (14, 0));
    assert!(from_tfile == split(open("yarn-logs.txt")).unwrap().0);
    let verdict = |name| yarndiag::explain(open(name), &LIBRARY).unwrap();
    assert_eq!(verdict("aggregated"), verdict("yarn-logs.txt"));
}

#[test]
fn a_file_of_long_logs_reads_like_a_pipe() {
    let long = [vec![b'x'; 300_000], dump(&sample()), vec![b'y'; 9_000]].concat();
    let logs = [log(1, 1, "stderr", long.clone()), log(1, 2, "stderr", long)];
    let file = tempfile::NamedTempFile::new().unwrap();
    for (dialect, size, start) in DIALECTS.into_iter().flat_map(|dialect| {
        [(dialect, usize::MAX, ""), (dialect, 280_000, ""), (dialect, usize::MAX, "\u{feff}")]
    }) {
        let text = [start.as_bytes(), &dump_in(dialect, &logs, size)].concat();
        std::fs::write(&file, &text).unwrap();
        let (found, _) = split(Input::from_path(file.path()).unwrap()).unwrap();
        assert!(
            found == split(vec![input(text)]).unwrap().0 && (size < usize::MAX || found == files(&logs)),
            "{dialect:?}"
        );
    }
}

#[test]
fn size_option_cuts_logs_and_that_is_reported() {
    // The second length points beyond any look-ahead.
    for (length, logs) in [(5_000, 3), (17 << 20, 2)] {
        let size = length * 2 / 3;
        let whole: Vec<_> = (1..=logs).map(|n| log(1, n, "stderr", vec![b'x'; length])).collect();
        let kept: Vec<_> = (1..=logs).map(|n| log(1, n, "stderr", vec![b'x'; size])).collect();
        let (found, warnings) = split(vec![input(dump_in(Dialect::Hadoop3, &whole, size))]).unwrap();
        assert!(found == files(&kept));
        assert!(
            warnings[0].contains(&format!("holds {size} of the {length} bytes of stderr")),
            "{warnings:?}"
        );
    }
}

#[test]
fn markers_decide_when_the_length_points_out_of_sight() {
    let filler = vec![b'x'; 17 << 20];
    let quoting = [log(1, 1, "stderr", [dump(&sample()), filler.clone()].concat()), log(1, 2, "stderr", "x")];
    assert_exact(input(dump(&quoting)), &quoting);

    let sized = [
        dump(&[log(1, 1, "stderr", "tail")]).replace("LogLength:4", "LogLength:900000000"),
        dump(&[log(1, 2, "stderr", filler.clone())]),
    ];
    let (found, _) = split(vec![input(sized.concat())]).unwrap();
    assert!(found == files(&[log(1, 1, "stderr", "tail"), log(1, 2, "stderr", filler)]));
}

#[test]
fn a_quotation_is_not_split_even_when_the_length_is_wrong() {
    let logs = [
        log(1, 1, "stderr", [b"before\n", &dump(&sample())[..], b"after\n"].concat()),
        log(1, 3, "stdout", "x\n"),
    ];
    let with_crlf = logs.clone().map(|log| Log { bytes: log.bytes.replace("\n", "\r\n"), ..log });
    assert_exact(input(dump(&logs).replace("\n", "\r\n")), &with_crlf);
}

#[test]
fn a_paste_that_lost_an_end_marker_keeps_the_next_log() {
    let first = dump(&[log(1, 1, "stderr", "kept\nlost\n")]);
    let paste = [&first[..first.find("lost").unwrap()], &dump(&[log(1, 2, "stderr", "next\n")])].concat();
    let (found, warnings) = split(vec![input(paste)]).unwrap();
    assert_eq!(found, files(&[log(1, 1, "stderr", "kept\n"), log(1, 2, "stderr", "next\n")]));
    assert_eq!(warnings.len(), 1);
}

#[test]
fn an_old_release_prints_only_the_end_marker_of_an_empty_log() {
    let banner = format!("\n\nContainer: {} on worker1_8041\n=======\n", common::container(1, 1));
    let text = format!(
        "{banner}End of LogType:stdout\n\nLogType:stderr\nLogLength:2\nLog Contents:\nx\nEnd of LogType:stderr\n\n"
    );
    assert_exact(input(text), &[log(1, 1, "stdout", ""), log(1, 1, "stderr", "x\n")]);
}

#[test]
fn damaged_markup_at_the_start_is_text() {
    let text = format!("Container: {} End of LogType:stdout\nmore\n", common::container(1, 1));
    assert_eq!(split(vec![input(text.clone())]).unwrap().0["no-container/text"], text.as_bytes());
}

#[test]
fn the_clients_own_lines_are_no_log() {
    let line = b"INFO client.RMProxy: Connecting to ResourceManager at rm1/192.0.2.10:8032\n";
    let text = [line, &dump(&sample()[..2])[..], line, &dump(&sample()[2..])].concat();
    let (found, warnings) = split(vec![input(text.clone())]).unwrap();
    assert_eq!(found, files(&sample()));
    assert!(warnings[0].contains("outside any log"));
    assert_eq!(extract::list(vec![input(text)], &LIBRARY).unwrap().containers.len(), 2);
}

#[test]
fn rolled_uploads_of_one_log_are_joined() {
    let text = dump(&[
        log(1, 1, "stderr", "one\n"),
        log(1, 2, "stderr", ""),
        log(1, 1, "stderr", "Exception in thread \"main\" a.BadException\n"),
    ]);
    assert_eq!(explain(&[&text]).root_cause.unwrap().evidence[0].line, 2);
}

#[test]
fn a_dump_that_was_printed_twice_into_one_file_counts_once() {
    let once = std::fs::read(example("yarn-logs.txt")).unwrap();
    assert_eq!(explain(&[&once.repeat(2)]), explain(&[&once]));

    let (first, next) = (log(1, 1, "stderr", "one\n"), log(1, 1, "stderr", "two\n"));
    for dialect in DIALECTS {
        let printed = |log: &Log| dump_in(dialect, std::slice::from_ref(log), usize::MAX);
        assert_exact(input(printed(&first).repeat(2)), &[first.clone(), log(1, 1, "stderr~2", "one\n")]);
        assert_exact(input([printed(&first), printed(&next)].concat()), &[log(1, 1, "stderr", "one\ntwo\n")]);
    }
}

#[test]
fn an_old_dump_that_lost_its_first_banner_is_partial_unless_it_has_one_container() {
    for dialect in [Dialect::Hadoop26, Dialect::Hadoop27, Dialect::Hadoop28] {
        let from = |logs: &[Log], mark: &str| {
            let text = dump_in(dialect, logs, usize::MAX);
            explain(&[&text[text.find(mark).unwrap()..]])
        };
        for mark in ["LogType:stderr", "two", "LogType:stdout"] {
            let verdict = from(&sample(), mark);
            assert_eq!((verdict.partial, verdict.warnings.len()), (true, 1));
        }
        assert!(!from(&sample()[..2], "LogType:stderr").partial);
    }
}

#[test]
fn a_trimmed_log_does_not_hide_a_lost_banner() {
    let logs = [log(1, 1, "stderr", format!("{}  \n", "x".repeat(100))), log(1, 2, "stderr", "two\n")];
    let text = dump_in(Dialect::Hadoop27, &logs, usize::MAX).replace("x  \n", "x\n");
    let verdict = explain(&[&text[text.find("LogType:").unwrap()..]]);
    assert!(verdict.partial && verdict.warnings.len() == 2, "{:?}", verdict.warnings);
}

#[test]
fn an_input_cut_inside_a_log_says_so_and_gives_what_came_before() {
    let logs = [
        log(1, 1, "stderr", "first\n"),
        log(1, 2, "stderr", (0..4000).map(|n| format!("{n}\n")).collect::<String>()),
    ];
    for whole in [dump(&logs), gzip(&dump(&logs)), tfile(&logs, false, 100), tfile(&logs, true, 100)] {
        let (found, warnings) = split(vec![input(&whole[..whole.len() * 3 / 4])]).unwrap();
        let found: Vec<_> = found.into_values().collect();
        assert_eq!(found[0], logs[0].bytes);
        assert!(!found[1].is_empty() && logs[1].bytes.starts_with(&found[1]));
        assert!(warnings.iter().any(|warning| warning.contains("bytes of stderr")), "{warnings:?}");
    }
}

#[test]
fn a_tfile_cut_anywhere_is_never_taken_for_whole() {
    for compressed in [false, true] {
        let whole = tfile(&sample(), compressed, 16);
        for end in 16..whole.len() {
            assert!(
                split(vec![input(&whole[..end])]).map_or(true, |(_, warnings)| !warnings.is_empty()),
                "cut at {end}"
            );
        }
    }
}

#[test]
fn split_keeps_every_log_inside_its_folder() {
    let names = ["../../up", "/etc/x", "..", "a/b", "a_b"];
    let logs: Vec<_> = names.iter().map(|name| log(1, 1, name, *name)).collect();
    let (found, _) = split(vec![input(tfile(&logs, false, 64))]).unwrap();
    assert_eq!(found.len(), names.len());
    assert!(found.keys().all(|path| path.matches('/').count() == 1), "{found:?}");
}

#[test]
fn a_length_that_size_left_behind_may_point_at_another_logs_marker() {
    let cut =
        |number, length| dump_in(Dialect::Hadoop3, &[log(1, number, "stdout", vec![b'x'; length])], 100);
    let text = [cut(1, 5000), cut(2, 100 + cut(3, 500).len()), cut(3, 500)].concat();
    let kept: Vec<_> = (1..=3).map(|number| log(1, number, "stdout", vec![b'x'; 100])).collect();
    assert!(split(vec![input(text)]).unwrap().0 == files(&kept));
}

#[test]
fn an_empty_log_without_a_header_goes_to_the_container_whose_names_it_continues() {
    let lone = |name| format!("\nEnd of LogType:{name}\n*****\n\n").into_bytes();
    let (first, second) = (log(1, 1, "stderr", "a\n"), log(1, 2, "stderr", "b\n"));
    let dump_of = |log: &Log| dump(std::slice::from_ref(log));
    let text =
        [lone("prelaunch.err"), dump_of(&first), lone("stdout"), lone("prelaunch.err"), dump_of(&second)];
    let empty = [log(1, 1, "prelaunch.err", ""), log(1, 1, "stdout", ""), log(1, 2, "prelaunch.err", "")];
    assert_exact(input(text.concat()), &[&empty[..], &[first, second]].concat());
}

#[test]
fn a_log_whose_header_is_cut_off_keeps_its_name_and_if_the_order_shows_it_its_container() {
    let logs =
        [log(1, 1, "stderr", "one\ntwo\n"), log(1, 1, "stdout", "three\nfour\n"), log(1, 2, "stderr", "")];
    let from = |word| {
        let (found, warnings) = split(vec![input(&dump(&logs)[dump(&logs).find(word).unwrap()..])]).unwrap();
        assert!(warnings[0].contains("its header are missing"), "{warnings:?}");
        found
    };
    assert_eq!(from("two")[&format!("{}/stderr", logs[0].container)], b"two\n");
    assert_eq!(from("four")["no-container/stdout"], b"four\n");
}

#[test]
fn trees_of_a_nodemanager_of_emr_and_of_loghub() {
    let id = common::container(1, 1);
    for (path, bytes, name) in [
        (format!("userlogs/application_1700000000000_0007/{id}/stderr"), b"x\n".to_vec(), "stderr".into()),
        (format!("containers/application_1700000000000_0007/{id}/stderr.gz"), gzip(b"x\n"), "stderr".into()),
        (format!("application_1700000000000_0007/{id}.log"), b"x\n".to_vec(), format!("{id}.log")),
    ] {
        let folder = common::files::folder_of([(path.as_str(), bytes.as_slice())]);
        assert_exact(Input::from_path(folder.path()).unwrap().remove(0), &[log(1, 1, &name, "x\n")]);
    }
}

#[test]
fn text_that_is_full_of_half_headers_is_still_one_text() {
    let text = "x LogType:a\n".repeat(20_000);
    assert!(split(vec![input(text.clone())]).unwrap().0["no-container/text"] == text.as_bytes());
}

#[test]
fn a_page_does_not_repeat_an_endless_name_for_each_log() {
    let page = format!(
        "<html><h1>Logs for container_{}</h1>{}",
        "1".repeat(9000),
        "<p>Log Type: a<pre>x</pre>".repeat(3)
    );
    let (found, warnings) = split(vec![input(page)]).unwrap();
    assert_eq!((found["no-container/a"].as_slice(), warnings.len()), (&b"xxx"[..], 0));
}
