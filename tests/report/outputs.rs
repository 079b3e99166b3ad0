//! The text, CSV and HTML forms of a report, also with log text that a terminal, a spreadsheet or a
//! browser could take for a command.

use yarndiag::report::render::Table;

use super::fixtures::{HOSTILE, cells, failed, filled_with, jsonl, printed, succeeded, yarndiag};

#[test]
fn the_answer_comes_first() {
    let text = printed(&[], &[failed(1, 0, "heap"), failed(2, 1, "heap"), succeeded(3, 2)]);
    let expected = "2 of 3 applications failed (67%), 2025-01-01 to 2025-01-03\nThe others: 1 succeeded.\n\n  \
                    - The most common cause, in 2 applications: Title of heap\n";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn tables_fit_the_width() {
    let scan = filled_with(&"a long text ".repeat(30));
    for table in Table::ALL {
        let text = printed(&["--table", table.name()], &scan);
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn no_output_holds_what_a_terminal_obeys() {
    let scan = filled_with(HOSTILE);
    for form in ["--format=text", "--format=json", "--format=csv", "--format=html", "--drafts"] {
        let text = printed(&[form], &scan);
        assert!(text.contains("window.ran") && !text.contains(['\u{1b}', '\u{202e}']), "{text}");
    }
}

#[test]
fn log_text_adds_no_markup() {
    let page = printed(&["--format", "html"], &filled_with(HOSTILE));
    assert_eq!(["<script", "</script", "<img", "<!--"].map(|tag| page.matches(tag).count()), [1, 1, 0, 0]);
}

#[test]
fn no_cell_can_become_a_formula() {
    for formula in
        ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", " =1+1", "\r=1+1", "＝1+1", "one;=1+1", "one\n=1+1"]
    {
        let scan = filled_with(formula);
        for table in Table::ALL {
            let rows = cells(&printed(&["--format", "csv", "--table", table.name()], &scan));
            assert!(rows.len() > 1, "{table:?} is empty");
            for part in rows.iter().flatten().flat_map(|cell| cell.split([';', '\n', '\r', '\t'])) {
                assert!(!part.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{part:?} in {table:?}");
            }
        }
    }
}

#[test]
fn csv_has_the_causes_unless_told_otherwise() {
    let scan = [failed(1, 0, "a, \"b\""), failed(2, 1, "a, \"b\""), failed(3, 2, "class")];
    let rows = cells(&printed(&["--format", "csv", "--top", "1"], &scan));
    let starts: Vec<_> = rows.iter().map(|row| &row[..3]).collect();
    assert_eq!(starts, [["count", "fingerprint", "pattern"], ["2", "a, \"b\"", "jvm.heap-exhausted"]]);
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    for options in
        [["--json", "--table=jobs"], ["--json", "--drafts"], ["--since=2025-02-01", "--until=2025-01-01"]]
    {
        let run = yarndiag(&["report", options[0], options[1]], jsonl(&[succeeded(1, 0)]));
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{options:?}");
    }
}
