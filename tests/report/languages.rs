//! `report --lang`, and lines that were stored in different languages.

use serde_json::{Value, json};
use yarndiag::report::render::Table;
use yarndiag::verdict::Language::{self, Chinese, English};

use super::fixtures::{
    JsonLine, diagnosed, failed, filled_with, jsonl, picked, printed, report, succeeded, yarndiag,
};

fn unknown_host(number: usize, host: &str, language: Language) -> JsonLine {
    diagnosed(
        number,
        &format!("Exception in thread \"main\" java.net.UnknownHostException: {host}"),
        language,
    )
}

/// The report as JSON with these options, and what was printed to standard error.
fn report_with(options: &[&str], scan: &[JsonLine]) -> (Value, String) {
    let run = yarndiag(&[&["report", "--json"], options].concat(), jsonl(scan));
    (serde_json::from_str(&run.out).unwrap(), run.err)
}

#[test]
fn the_page_is_in_the_chosen_language() {
    let page = printed(&["--format", "html", "--lang", "zh"], &[failed(1, 0, "heap"), succeeded(2, 1)]);
    let headline = "<h1>2 个应用中有 1 个失败（50%），2025-01-01 至 2025-01-02</h1>";
    for wanted in ["<html lang=\"zh\">", headline, ">责任方</th>", ">内存 (1)</td>"] {
        assert!(page.contains(wanted), "{wanted}");
    }
}

#[test]
fn tables_with_wide_characters_fit_the_width_and_line_up() {
    let width = |text: &str| textwrap::core::display_width(text);
    let text = printed(&["--lang", "zh"], &filled_with(&"很长的文字".repeat(30)));
    assert!(text.lines().all(|line| width(line) <= 80), "{text}");

    let text = printed(&["--lang", "zh", "--table", "owners"], &[failed(1, 0, "heap")]);
    let column_of = |word| text.lines().find_map(|line| Some(width(line.split_once(word)?.0))).unwrap();
    assert_eq!(column_of("类别"), column_of("内存"), "{text}");
}

#[test]
fn csv_has_the_same_header_in_every_language() {
    let scan = filled_with("text");
    for table in Table::ALL {
        let csv =
            |language| printed(&["--format", "csv", "--table", table.name(), "--lang", language], &scan);
        assert_eq!(csv("en").lines().next(), csv("zh").lines().next());
    }
}

#[test]
fn titles_and_fixes_are_in_the_chosen_language_whichever_they_were_stored_in() {
    for (stored, chosen) in [(English, Chinese), (Chinese, English)] {
        let (report, warnings) = report_with(&["--lang", chosen.code()], &[unknown_host(1, "one", stored)]);
        let wanted = &unknown_host(1, "one", chosen).0["root_cause"];
        let cause = &report["causes"][0];
        assert_eq!(
            (&cause["title"], &cause["fix"], &*warnings),
            (&wanted["title"], &wanted["fixes"][0]["text"], "")
        );
    }
}

#[test]
fn a_fix_is_translated_together_with_its_risk() {
    let log = "java.lang.IllegalArgumentException: Cannot write delete files in a v1 table";
    let line = |number, language| diagnosed(number, log, language);
    let fix = &line(0, Chinese).0["root_cause"]["fixes"][0];
    let wanted = format!("{}风险：{}", fix["text"].as_str().unwrap(), fix["risk"].as_str().unwrap());
    let cause = &report_with(&["--lang", "zh"], &[line(1, Chinese), line(2, English)]).0["causes"][0];
    assert_eq!((&cause["fix"], &cause["variants"]), (&json!(wanted), &json!([])));
}

#[test]
fn without_the_option_a_title_stays_as_it_was_stored() {
    let line = unknown_host(1, "one", Chinese);
    assert_eq!(report(std::slice::from_ref(&line))["causes"][0]["title"], line.0["root_cause"]["title"]);
}

#[test]
fn a_title_is_one_variant_in_whichever_language_and_release_it_was_stored() {
    let scan = [
        unknown_host(1, "one", English).without_messages(),
        unknown_host(2, "one", Chinese),
        unknown_host(3, "one", English),
        unknown_host(4, "two", Chinese),
    ];
    for (language, general) in [("en", "A host name can't be resolved"), ("zh", "无法解析主机名")] {
        let cause = &report_with(&["--lang", language], &scan).0["causes"][0];
        assert_eq!(
            (&cause["title"], picked(&cause["variants"], &["/count"])),
            (&json!(general), json!([[3], [1]]))
        );
    }
}

#[test]
fn a_line_without_messages_keeps_its_language_and_the_report_says_so() {
    let scan = [unknown_host(1, "one", English).without_messages()];
    let (report, warnings) = report_with(&["--lang", "zh"], &scan);
    assert_eq!(report["causes"][0]["title"], scan[0].0["root_cause"]["title"]);
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("保留了原来的语言") && warnings.contains(warning), "{warnings}");
    assert_eq!(report_with(&["--lang", "en"], &scan).1, "");
}

#[test]
fn a_users_pattern_is_translated_if_it_is_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let pattern = r#"
        [[pattern]]
        id = "acme.rate"
        role = "cause"
        category = "data"
        regex = 'no rate for (?<currency>\w+)'
        title = "There is no rate for {currency}"
        zh.title = "缺少 {currency} 的汇率"
        explanation = "The table of rates is incomplete."
        matches = ["no rate for XTS"]
        near_misses = ["a rate for XTS"]
        [[pattern.fix]]
        text = "Add it."
    "#;
    std::fs::write(folder.path().join("acme.toml"), pattern).unwrap();
    let patterns = ["--patterns", folder.path().to_str().unwrap()];
    let log = "Exception in thread \"main\" com.acme.RateException: no rate for XTS\n";
    let verdict = yarndiag(&[patterns[0], patterns[1], "--json"], log).printed();
    let scan = [JsonLine(serde_json::from_str(&verdict).unwrap())];

    let (report, warnings) = report_with(&["--lang", "zh", patterns[0], patterns[1]], &scan);
    assert_eq!((&report["causes"][0]["title"], &*warnings), (&json!("缺少 XTS 的汇率"), ""));
    let (report, warnings) = report_with(&["--lang", "zh"], &scan);
    assert_eq!(report["causes"][0]["title"], "There is no rate for XTS");
    assert!(warnings.contains("--patterns"), "{warnings}");
}

#[test]
fn anonymizing_keeps_a_general_titles_words_and_replaces_its_arguments() {
    let denied = |number, user: &str| {
        let log = format!(
            "Exception in thread \"main\" org.apache.hadoop.security.AccessControlException: \
             Permission denied: user={user}, access=WRITE, inode=\"/acmecorp\":hdfs:supergroup:drwxr-xr-x"
        );
        diagnosed(number, &log, English).with("/root_cause/fingerprint", "same")
    };
    for (language, start) in [("en", "A user lacks WRITE access to /"), ("zh", "某个用户没有 /")] {
        let (report, _) =
            report_with(&["--anonymize", "--lang", language], &[denied(1, "zhangwei"), denied(2, "lina")]);
        assert!(report["causes"][0]["title"].as_str().unwrap().starts_with(start), "{report}");
        assert!(["acmecorp", "zhangwei"].iter().all(|name| !report.to_string().contains(name)), "{report}");
    }
}

#[test]
fn a_warning_is_in_the_chosen_language() {
    let run = yarndiag(&["report", "--lang", "zh"], jsonl(&[succeeded(1, 0)]) + "INFO done\n");
    assert!(run.err.contains("stdin:2") && !run.err.contains("verdict"), "{}", run.err);
}
