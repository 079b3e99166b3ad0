//! A report in another language.

use yarndiag::report::render::Table;
use yarndiag::report::{Options, Report, add_up, render};
use yarndiag::verdict::Language;

use super::made::{ScanLine, failed, filled_with, jsonl, succeeded};
use crate::common::input;

fn in_chinese(scan: &[ScanLine]) -> Report {
    let mut options = Options::default();
    options.language = Some(Language::Chinese);
    add_up(vec![input(jsonl(scan))], &options).unwrap()
}

#[test]
fn the_page_is_in_the_chosen_language() {
    let page = render::html(&in_chinese(&[failed(1, 0, "heap"), succeeded(2, 1)]), 10);
    for wanted in [
        "<html lang=\"zh\">",
        "<h1>2 个应用中有 1 个失败（50%），2025-01-01 至 2025-01-02</h1>",
        ">责任方</th>",
        ">内存 (1)</td>",
    ] {
        assert!(page.contains(wanted), "{wanted}");
    }
}

#[test]
fn csv_has_the_same_header_in_every_language() {
    let (scan, options) = (filled_with("text"), Options::default());
    let reports = [in_chinese(&scan), add_up(vec![input(jsonl(&scan))], &options).unwrap()];
    for table in Table::ALL {
        assert_eq!(render::csv(&reports[0], table, 0), render::csv(&reports[1], table, 0));
    }
}
