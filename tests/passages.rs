//! Tests of passages: the log lines that a verdict keeps around its evidence.

use std::io::Cursor;

use bstr::ByteSlice;
use yarndiag::extract::{self, Selection};
use yarndiag::verdict::Passage;
use yarndiag::{Extras, Input, Verdict};

use crate::common;
use crate::common::case::Case;
use crate::common::{LIBRARY, container, dump, input, log};

const FATAL: &str = "2025-12-31 03:12:07,120 ERROR a.Main - It failed\n";
const CAUSE: &str = "java.lang.ClassNotFoundException: com.acme.Gone";

fn with_passages(inputs: Vec<Input>) -> Verdict {
    let mut extras = Extras::default();
    extras.passages = true;
    yarndiag::explain_with(inputs, &LIBRARY, &extras).unwrap().remove(0)
}

/// The passage around the root cause's first line of evidence.
fn root_cause_passage(text: impl Into<Vec<u8>>) -> Passage {
    let verdict = with_passages(vec![input(text)]);
    let best = &verdict.root_cause.as_ref().unwrap().evidence[0];
    let passage = verdict.passage(best).unwrap();
    assert!(passage.numbered().any(|(number, text)| number == best.line && text.contains(&best.text)));
    passage.clone()
}

fn chatter(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("2025-12-31 03:12:07,000 INFO a.Main - Step {number}\n")).collect()
}

fn frames(count: usize) -> String {
    (0..count).map(|line| format!("\tat com.acme.Job.run(Job.java:{line})\n")).collect()
}

fn trace() -> String {
    format!("{FATAL}java.lang.RuntimeException: no\n{}Caused by: {CAUSE}\n\t... 30 more\n", frames(30))
}

#[test]
fn a_passage_is_the_whole_record_with_its_neighbours() {
    let text = [chatter(0..20), trace(), chatter(20..40)].concat();
    let passage = root_cause_passage(text.clone());
    assert_eq!(
        (passage.line, passage.lines.join("\n") + "\n"),
        (16, chatter(15..20) + &trace() + &chatter(20..23))
    );
    for form in [text.replace('\n', "\r\n"), text.replace("INFO", "\x1b[32mINFO\x1b[m")] {
        assert_eq!(root_cause_passage(form), passage);
    }
    assert_eq!(root_cause_passage(trace()).lines.join("\n") + "\n", trace());
    assert!(common::explain(&[text.as_bytes()]).passages.is_empty());
}

#[test]
fn output_without_headers_is_not_all_one_record() {
    let printed = "row\n".repeat(300);
    let traceback = "Traceback (most recent call last):\n  File \"job.py\", line 3, in <module>\n    \
                     import gone\nModuleNotFoundError: No module named 'gone'\n";
    let passage = root_cause_passage(printed + traceback);
    assert_eq!(passage.lines.join("\n") + "\n", "row\n".repeat(5) + traceback);
}

/// Checks that the root cause's passage in each recorded case under `folder` has the lines that `cat` prints
/// at those numbers.
fn check_passages_against_cat(folder: &str) {
    for case in Case::all(folder) {
        let named = |(name, bytes): &(&str, Vec<u8>)| Input::from_reader(name, Cursor::new(bytes.clone()));
        let inputs = || case.inputs.iter().map(named).collect();
        let verdict = with_passages(inputs());
        let lines = || verdict.passages.iter().flat_map(|passage| &passage.lines);
        assert!(lines().count() <= 1500 && lines().map(String::len).sum::<usize>() <= 150_000);
        let Some(root) = &verdict.root_cause else { continue };
        let passage = verdict.passage(&root.evidence[0]).unwrap();
        let Passage { container, log_type, input, part, .. } = passage.clone();
        let container = container.map(|id| id.parse().unwrap());
        let (selection, mut log) =
            (Selection { container, log_type, input, part, ..Selection::default() }, Vec::new());
        extract::cat(inputs(), &LIBRARY, &selection, &mut log).unwrap();
        let logged: Vec<_> = log.lines().collect();
        assert!(passage.lines.len() >= logged.len().min(4), "{}", case.name());
        for (number, text) in passage.numbered() {
            let (start, line) = (text.split(['…', '*']).next().unwrap(), logged[number as usize - 1]);
            let is_plain = line.is_ascii() && line.find_byteset(b"\x1b\r\\{").is_none();
            assert!(!is_plain || line.starts_with_str(start), "{}: {number}: {text}", case.name());
        }
    }
}

#[test]
fn passages_of_one_recorded_case_are_numbered_as_cat_numbers_them() {
    check_passages_against_cat("recorded/spark-executor-physical-memory");
}

#[test]
fn a_huge_trace_keeps_the_part_with_the_evidence() {
    let passage =
        root_cause_passage(format!("{FATAL}a.TopException: x\n{0}Caused by: {CAUSE}\n{0}", frames(20_000)));
    assert!((40..60).contains(&passage.lines.len()), "{}", passage.lines.len());
}

#[test]
fn a_long_line_shows_where_it_was_cut() {
    let data = |bytes: usize| "datum ".repeat(bytes / 6);
    let passage = root_cause_passage(format!("{}{}\n{}{}", chatter(0..1), data(2000), trace(), data(2000)));
    assert!(passage.lines[1].ends_with("datum …") && passage.lines[1].len() < 1010);
    for bytes in [20_000, 200_000, 2_000_000] {
        let passage =
            root_cause_passage(format!("{0} Exception in thread \"main\" {CAUSE} {0}", data(bytes)));
        let [line] = &passage.lines[..] else { panic!("{bytes}") };
        assert!(line.len() < 9000 && line.ends_with('…') && line.matches('…').count() == 2, "{bytes}");
    }
}

#[test]
fn the_root_cause_comes_first_when_there_is_no_room_for_all() {
    let other = |nth: u8| {
        let name = char::from(b'A' + nth);
        format!("2025-12-31 03:00:00,000 WARN a.Main - Retrying\na.{name}Exception: x\n{}", frames(500))
    };
    let last = format!("Exception in thread \"main\" {CAUSE}\n{}", frames(500));
    let logs = [log(1, 1, "stderr", last), log(1, 1, "syslog", (0..10).map(other).collect::<String>())];
    let verdict = with_passages(vec![input(dump(&logs))]);
    assert_eq!(
        (verdict.passages[0].log_type.as_deref(), verdict.passages[0].lines.len()),
        (Some("stderr"), 501)
    );
    assert!(verdict.passages.iter().map(|passage| passage.lines.len()).sum::<usize>() <= 1500);
    assert!(verdict.other_problems.len() > 3);
    assert!(verdict.other_problems.iter().all(|problem| verdict.passage(&problem.evidence[0]).is_some()));
}

#[test]
fn among_thousands_of_workers_the_cause_keeps_its_trace() {
    let retried =
        format!("{}2025-12-31 03:00:00,000 WARN a.Main - a.SlowException: x\n", "y".repeat(3000) + "\n");
    let mut logs: Vec<_> = (2..3000).map(|number| log(1, number, "syslog", retried.as_str())).collect();
    logs.push(log(1, 3000, "stderr", trace()));
    let verdict = with_passages(vec![input(dump(&logs))]);
    let passage = verdict.passages.iter().find(|passage| passage.container == Some(container(1, 3000)));
    assert_eq!(passage.unwrap().lines.join("\n") + "\n", trace());
}

#[test]
fn no_cut_separates_a_secret_from_what_marks_it() {
    let body = "hunter2A".repeat(8) + "\n";
    let key =
        format!("-----BEGIN PRIVATE KEY-----\n{}hunter2==\n-----END PRIVATE KEY-----\n", body.repeat(25));
    let mut secrets =
        vec![key, "password:\n  hunter2\n".into(), format!("token={}\n", "hunter2".repeat(2000))];
    secrets.extend(
        (4030..4110).step_by(7).map(|pad| format!("{} mysql://etl:hunter2hunter2@db\n", "x".repeat(pad))),
    );
    secrets.push("<name>db.password</name>\n  <value>\n    hunter2\n  </value>\n".into());
    for secret in secrets {
        for gap in 0..10 {
            let between = chatter(0..gap);
            let passage = root_cause_passage(format!("{secret}{between}{}{between}{secret}", trace()));
            assert!(!passage.lines.concat().contains("hunter2"), "{gap}: {:?}", passage.lines);
        }
    }
}

#[test]
fn a_launch_script_gives_only_its_evidence() {
    let script = format!("export WORD=\"hunter2\"\necho {CAUSE}\nexport OTHER=\"hunter2\"\n");
    let verdict = with_passages(vec![input(dump(&[log(1, 1, "launch_container.sh", script)]))]);
    let lines: Vec<_> = verdict.passages.iter().flat_map(|passage| &passage.lines).collect();
    assert_eq!(lines, [&format!("echo {CAUSE}")]);
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn passages_of_all_recorded_cases_are_numbered_as_cat_numbers_them() {
        super::check_passages_against_cat("recorded");
    }
}
