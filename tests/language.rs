//! Tests verdicts in Chinese.

use serde_json::Value;
use yarndiag::render::Verbosity;
use yarndiag::verdict::Language;
use yarndiag::{Library, Verdict};

use crate::common;
use crate::common::cached::{self, CachedCase};
use crate::common::{chinese, explain};

const USER_PATTERN: &str = r#"
[[pattern]]
id = "acme.rate-missing"
role = "cause"
category = "data"
regex = 'RateException: no rate for (?<identifier>\w+)'
title = "There is no exchange rate for {identifier}"
explanation = "The nightly import does not cover it."
matches = ['RateException: no rate for XTS']
near_misses = ['Loaded the rate for XTS']
[[pattern.fix]]
text = "Add {identifier} to the rates."
"#;

fn library(patterns: &str) -> Library {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.toml"), patterns).unwrap();
    Library::with_folders(&[folder.path().into()]).unwrap()
}

fn translated(patterns: &str) -> String {
    patterns.replace(
        "explanation =",
        "zh.title = '没有 {identifier} 的汇率'\nzh.explanation = '夜间导入未包含它。'\nexplanation =",
    ) + "zh.text = '把 {identifier} 加入汇率表。'\n"
}

fn own_cause(library: &Library) -> [String; 2] {
    let log = "Exception in thread \"main\" com.acme.RateException: no rate for XTS\n";
    let mut verdict = yarndiag::explain(vec![common::input(log)], library).unwrap().remove(0);
    verdict.translate(Language::Chinese, library);
    [verdict.summary, verdict.root_cause.unwrap().fixes.remove(0).text].map(Into::into)
}

/// The verdict without what is written for people.
fn facts(verdict: &Verdict) -> Value {
    fn strip(value: &mut Value) {
        if let Some(fields) = value.as_object_mut().filter(|fields| !fields.contains_key("line")) {
            let prose = [
                "summary",
                "title",
                "explanation",
                "text",
                "risk",
                "ruled_out",
                "warnings",
                "language",
                "messages",
            ];
            fields.retain(|name, _| !prose.contains(&name.as_str()));
            fields.values_mut().for_each(strip);
        }
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let mut value = serde_json::to_value(verdict).unwrap();
    strip(&mut value);
    value
}

fn check_what_translation_keeps(cases: &[&CachedCase]) {
    for case in cases {
        let (english, name) = (case.verdict(), case.name());
        let verdict = chinese(english);
        assert_eq!(facts(&verdict), facts(english), "{name}");
        let fixes = |verdict: &Verdict| verdict.root_cause.clone().into_iter().flat_map(|cause| cause.fixes);
        for (fix, original) in fixes(&verdict).zip(fixes(english)) {
            let named = fix.settings.iter().flat_map(|(key, value)| [key, value]);
            let lost: Vec<_> =
                named.filter(|word| original.text.contains(*word) && !fix.text.contains(*word)).collect();
            assert!(lost.is_empty(), "{name}: {} lacks {lost:?}", fix.text);
        }
    }
}

#[test]
fn ids_keys_and_evidence_stay_in_a_sample_of_cases() {
    check_what_translation_keeps(&cached::sample());
}

#[test]
fn the_example_reads_as_chinese() {
    let verdict = chinese(&explain(&[&std::fs::read(common::example("yarn-logs.txt")).unwrap()]));
    assert_eq!(verdict.summary, "作业 orders-daily 失败：classpath 中找不到类 redis.clients.jedis.JedisPool");
    let text = common::text(&verdict, Verbosity::Brief);
    for part in [
        "原因：",
        "解决办法：",
        "作业重启了 3 次，大约每 1.1 s 一次，原因同上",
        "> Caused by: java.lang.ClassNot",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn chinese_is_wrapped_to_the_terminal_and_keys_stay_whole() {
    let verdict = chinese(&explain(&[&std::fs::read(common::example("yarn-logs.txt")).unwrap()]));
    for width in 60..100 {
        let options = common::options(width, Verbosity::Brief, &[]);
        let text = yarndiag::render::text(std::slice::from_ref(&verdict), &options);
        let text = anstream::adapter::strip_str(&text).to_string();
        assert!(text.contains("-Dyarn.ship-files=FOLDER"), "{text}");
        for line in text.lines().filter(|line| !line.is_ascii()) {
            let starts_badly = line.trim_start().starts_with(['，', '。', '）']);
            assert!(textwrap::core::display_width(line) <= width && !starts_badly, "{width}: {line}");
        }
    }
}

#[test]
fn an_exceptions_message_stays_though_it_reads_like_a_title() {
    let said = "StoreException: /data/rates is still open for writing";
    let verdict = chinese(&explain(&[format!("Exception in thread \"main\" com.acme.{said}\n").as_bytes()]));
    assert_eq!(
        (&*verdict.root_cause.unwrap().title, verdict.summary.into()),
        (said, format!("作业失败：{said}"))
    );
}

#[test]
fn a_users_pattern_is_given_in_chinese_if_it_has_a_translation() {
    assert_eq!(
        own_cause(&library(USER_PATTERN)),
        ["作业失败：There is no exchange rate for XTS", "Add XTS to the rates."]
    );
    assert_eq!(
        own_cause(&library(&translated(USER_PATTERN))),
        ["作业失败：没有 XTS 的汇率", "把 XTS 加入汇率表。"]
    );
}

#[test]
fn a_missing_or_wrong_translation_fails_the_patterns_test() {
    let whole = translated(USER_PATTERN);
    for (wrong, reason) in [
        (whole.replace("zh.text", "#"), "own.toml:14: acme.rate-missing: the fix has no Chinese translation"),
        (
            whole.replace("没有 {identifier}", "没有"),
            "own.toml:8: acme.rate-missing: the title has other placeholders",
        ),
    ] {
        let failures = library(&wrong).test();
        assert!(failures.len() == 1 && failures[0].contains(reason), "{failures:?}");
    }
}

#[test]
fn warnings_are_translated() {
    let dump = common::dump(&[common::log(
        1,
        1,
        "stderr",
        "Exception in thread \"main\" a.OddException\n".repeat(9),
    )]);
    let verdict = chinese(&explain(&[&dump[..dump.len() - 200]]));
    assert!(verdict.partial && verdict.warnings[0].contains("字节"), "{:?}", verdict.warnings);
}

/// The pattern's text shows a value to be a secret, although the log doesn't.
#[test]
fn a_message_holds_no_secret_that_its_sentence_hides() {
    let library = library(
        &USER_PATTERN
            .replace("no exchange rate for {identifier}", "no login with password={identifier}")
            .replace("Add {identifier}", "Add it"),
    );
    let log = "Exception in thread \"main\" com.acme.RateException: no rate for hunter2x\n";
    let stored =
        serde_json::to_value(&yarndiag::explain(vec![common::input(log)], &library).unwrap()[0]).unwrap();
    assert_eq!(stored["root_cause"]["title"], "There is no login with password=******");
    assert!(!stored["messages"].to_string().contains("hunter2x"), "{}", stored["messages"]);
}

#[test]
fn anonymizing_treats_a_users_pattern_as_log_text() {
    let library = library(&USER_PATTERN.replace("The nightly import", "Zorblatt's import"));
    let log = "Exception in thread \"main\" com.acme.RateException: no rate for XTS\n";
    let mut verdict = yarndiag::explain(vec![common::input(log)], &library).unwrap().remove(0);
    verdict.anonymize();
    let json = yarndiag::render::json(&verdict);
    assert!(!json.contains("Zorblatt") && !json.contains("rate-missing"), "{json}");
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn ids_keys_and_evidence_stay_in_every_case() {
        super::check_what_translation_keeps(&super::cached::all());
    }
}
