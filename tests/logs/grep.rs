//! `yarndiag grep`.

use super::{Incident, json_lines, long_logs, place};
use crate::common::command::run;
use crate::common::{container, dump, log};

/// The lines without their `--` separators, sorted, since a dump's logs are not in the order of their names.
fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().filter(|line| *line != "--").collect();
    lines.sort_unstable();
    lines
}

#[test]
fn it_prints_what_grep_prints_for_the_split_files() {
    let incident = Incident::new(&long_logs());
    for (options, pattern) in [
        ("", "Lost block [0-9]*7$"),
        ("-i", "storeexception"),
        ("-w", "row 12"),
        ("-v", "INFO"),
        ("-v -i -C 1", "wrote|store"),
        ("-A 2", "ERROR"),
        ("-B 60", "Slow"),
        ("-C 3", "block|busy"),
        ("-A 20000", "row 15 "),
        ("-B 20000", "row 15990 "),
        ("-c", "WARN"),
        ("-l", "row 3 "),
        ("", "^\\sat"),
    ] {
        let expected = incident.shell(&format!("grep -EnH {options} '{pattern}' */*"));
        let arguments: Vec<_> = ["grep", pattern].into_iter().chain(options.split_whitespace()).collect();
        assert!(incident.ask(&arguments) == expected, "{arguments:?}");
    }
    assert_eq!(incident.ask(&["grep", "-F", "put(Store."]), incident.shell("grep -FnH 'put(Store.' */*"));
}

#[test]
fn it_finds_the_same_lines_as_grep_in_recorded_runs() {
    for incident in Incident::recorded() {
        let expected = incident.shell("grep -EanH 'Exception|ERROR|export PWD' */* | cut -d: -f1,2");
        let found = json_lines(&incident.ask(&["grep", "--json", "Exception|ERROR|export PWD"]));
        let places: String = found.iter().map(|line| place(line) + "\n").collect();
        assert!(!found.is_empty() && sorted(&places) == sorted(&expected));
    }
}

#[test]
fn a_line_has_its_node_and_the_time_of_its_record() {
    let text =
        "starting\n25/12/31 03:12:07 WARN Task: failed\njava.io.IOException: full\r\n\tat a.B.c(B.java:1)";
    let found = json_lines(
        &run(&["grep", "--json", "starting|full$|B.java"], dump(&[log(1, 2, "stderr", text)])).printed(),
    );
    let expected = serde_json::json!({
        "container": container(1, 2), "node": "worker1.example.com_8041", "log_type": "stderr", "line": 3,
        "time": "2025-12-31T03:12:07", "text": "java.io.IOException: full",
    });
    assert_eq!((found.len(), &found[1]), (3, &expected));
    assert!(found[0]["time"].is_null() && found[2]["text"] == "\tat a.B.c(B.java:1)");
}

#[test]
fn records_come_whole_also_in_text_without_headers() {
    let numbers = |pattern: &str, text: &str| {
        let found = json_lines(&run(&["grep", "--json", "--records", pattern], text).printed());
        found
            .iter()
            .map(|line| (line["line"].as_u64().unwrap(), line["context"].is_null()))
            .collect::<Vec<_>>()
    };
    let logged = "INFO a\nWARN b\nx.OneException: c\n\tat d\nCaused by: x.TwoException\n\tat e\nINFO f\n";
    assert_eq!(numbers("Two", logged), [(2, false), (3, false), (4, false), (5, true), (6, false)]);
    let printed = "row\nx.OneException: c\n\tat d\nCaused by: x.TwoException\n\tat e\nrow\n";
    assert_eq!(numbers("Two", printed), [(2, false), (3, false), (4, true), (5, false)]);
    let python =
        "row\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    f()\nKeyError: 7\nnext row\n";
    assert_eq!(numbers("KeyError", python), [(2, false), (3, false), (4, false), (5, true)]);
    assert_eq!(numbers("a.py", python), [(2, false), (3, true), (4, false), (5, false)]);
}

#[test]
fn a_line_that_is_longer_than_a_chunk_is_one_line() {
    let text = format!("first\nbegin{}end\nlast end\n", "x ".repeat(700_000));
    let incident = Incident::new(&dump(&[log(1, 1, "stdout", text)]));
    assert!(incident.ask(&["grep", "begin.*end|last"]) == incident.shell("grep -EnH 'begin.*end|last' */*"));
}

#[test]
fn the_exit_code_says_whether_anything_matched() {
    let nothing = run(&["grep", "absent"], "present\n");
    assert_eq!((nothing.status, nothing.out.as_str(), nothing.err.as_str()), (1, "", ""));
    assert_eq!(run(&["grep", "-nE", "pre"], "present\n").printed(), "stdin:1:present\n");
    assert!(run(&["grep", r"a\|e"], "present\n").err.contains("write a|b"));
    run(&["grep", "put("], "present\n").assert_refused("add -F");
    run(&["grep", "-c", "-A", "1", "x"], "present\n").assert_refused("cannot be used with");
}
