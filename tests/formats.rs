//! Every format gives back the logs' own bytes, or says what it could not.

mod common;

use bstr::ByteSlice;
use common::files::{assert_exact, files, split};
use common::{Dialect, LIBRARY, Log, dump, dump_in, example, explain, gzip, input, log, piped, tfile};
use proptest::prelude::*;
use yarndiag::{Input, extract};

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

    #[test]
    fn damage_never_panics(form in 0..4, changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
        let mut bytes = match form {
            0 => dump(&sample()),
            1 => gzip(&dump(&sample())),
            _ => tfile(&sample(), form == 2, 16),
        };
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(verdicts) = yarndiag::explain(vec![input(bytes)], &LIBRARY) {
            prop_assert!(verdicts.iter().all(|verdict| verdict.outcome == yarndiag::verdict::Outcome::Unknown));
        }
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
fn gzip_is_told_from_content_and_members_may_be_joined() {
    let text = dump(&sample());
    let (head, tail) = text.split_at(300);
    assert_exact(input([gzip(head), gzip(tail)].concat()), &sample());
    assert_exact(input(gzip(&tfile(&sample(), true, 64))), &sample());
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
fn utf16_and_a_byte_order_mark_read_like_plain_text() {
    let text = std::fs::read_to_string(example("yarn-logs.txt")).unwrap();
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(explain(&[marked.as_bytes()]), explain(&[text.as_bytes()]));
    assert_eq!(explain(&[&utf16]), explain(&[text.as_bytes()]));
}
