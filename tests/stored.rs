//! Tests that stored verdicts open again however they were saved, fit the schema, and are never mistaken for
//! logs.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};
use yarndiag::verdict::Language;
use yarndiag::{Input, Verdict, render};

use crate::common::cached::{self, CachedCase};
use crate::common::command::{run, run_in};
use crate::common::files::{folder_of, tar, under};
use crate::common::schema::Schema;
use crate::common::{LIBRARY, example, gzip, input, testdata};

const OTHER: &str = "application_1700000000000_0008";

static DUMP: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(example("yarn-logs.txt")).unwrap());
static STORED: LazyLock<String> = LazyLock::new(|| run(&["--json"], DUMP.clone()).printed());

/// The example's verdict with its keys sorted, as by `jq -S`.
fn sorted() -> Value {
    let mut value: Value = STORED.parse().unwrap();
    value.sort_all_objects();
    value
}

/// A verdict of a second application, which succeeded.
fn other() -> Value {
    let mut other = sorted();
    (other["application"]["id"], other["outcome"]) = (json!(OTHER), json!("succeeded"));
    other
}

fn documents(text: &str) -> Vec<Value> {
    serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect()
}

fn opened(bytes: impl Into<Vec<u8>>) -> yarndiag::Result<Vec<Verdict>> {
    yarndiag::explain(vec![input(bytes)], &LIBRARY)
}

#[track_caller]
fn assert_fits_schema(document: &Value) {
    static SCHEMA: LazyLock<Schema> =
        LazyLock::new(|| Schema::new(include_str!("../docs/verdict.schema.json")));
    if let Err(error) = SCHEMA.check(document) {
        panic!("{}: {error}", document["application"]["id"]);
    }
}

/// Whether `new` has every field and item of `old`, with the same values.
fn is_within(old: &Value, new: &Value) -> bool {
    match old {
        Value::Object(fields) => {
            fields.iter().all(|(name, old)| new.get(name).is_some_and(|new| is_within(old, new)))
        }
        Value::Array(items) => items.iter().enumerate().all(|(at, old)| is_within(old, &new[at])),
        _ => old == new,
    }
}

#[test]
fn what_each_release_stored_opens_whole_in_every_format() {
    let is_report =
        |file: &std::path::PathBuf| file.file_name().unwrap().to_str().unwrap().starts_with("report-");
    for file in under(&testdata("stored")).filter(|file| !is_report(file)) {
        let stored = documents(&fs::read_to_string(&file).unwrap());
        let printed = |format| run(&[file.to_str().unwrap(), "-vv", "--format", format], "").printed();
        let (again, pages) = (documents(&printed("json")), ["text", "markdown", "html"].map(printed));
        assert_eq!(stored.len(), again.len(), "{file:?}");
        for (mut old, new) in stored.into_iter().zip(again) {
            assert_fits_schema(&old);
            old.as_object_mut().unwrap().remove("scan");
            assert!(is_within(&old, &new), "{file:?}: {new:#}");
            let (_, digits) = old["application"]["id"].as_str().unwrap().split_once('_').unwrap();
            assert!(pages.iter().all(|page| page.replace('\\', "").contains(digits)), "{file:?}");
        }
    }
}

fn check_round_trips(cases: &[&CachedCase]) {
    for case in cases {
        let mut verdict = case.verdict_with_passages().clone();
        let changes: [fn(&mut Verdict); 3] =
            [|_| {}, |verdict| assert!(verdict.translate(Language::Chinese, &LIBRARY)), Verdict::anonymize];
        for change in changes {
            change(&mut verdict);
            let json = render::json(&verdict);
            assert_fits_schema(&json.parse().unwrap());
            let again = render::json(&opened(json.clone()).unwrap()[0]);
            assert_eq!(
                json.lines().zip(again.lines()).find(|(old, new)| old != new),
                None,
                "{}",
                case.name()
            );
        }
    }
}

#[test]
fn a_samples_verdicts_fit_the_schema_and_come_back_the_same() {
    check_round_trips(&cached::sample());
}

#[test]
#[should_panic(expected = "outcome")]
fn the_schema_refuses_what_no_release_writes() {
    let mut wrong = sorted();
    wrong["outcome"] = json!("lost");
    assert_fits_schema(&wrong);
}

#[test]
fn a_stored_verdict_gives_what_its_logs_give() {
    let folder = folder_of([("dump.txt", &DUMP[..]), ("verdict", STORED.as_bytes())]);
    for options in ["--json", "--format md -vv", "--format html", "--format html --lang zh --anonymize"] {
        let printed = |file| run_in(&folder, &format!("{file} {options}")).printed();
        assert_eq!(printed("verdict"), printed("dump.txt"), "{options}");
    }
    assert_eq!(run_in(&folder, "verdict -vv").printed(), run(&["-vv"], DUMP.clone()).printed());
    assert_eq!(run_in(&folder, "verdict --exit-code").status, 1);
}

#[test]
fn a_verdict_opens_however_it_was_saved_or_pasted() {
    let each_line = |margin: &str| STORED.lines().map(|line| format!("{margin}{line}\n")).collect::<String>();
    let fields = sorted().as_object().unwrap().clone().into_iter().rev();
    let reversed: Vec<_> = fields.map(|(name, value)| format!("{name:?}: {value}")).collect();
    let forms: [Vec<u8>; 14] = [
        gzip(STORED.as_bytes()),
        tar(&[("ticket/verdict.json", STORED.as_bytes())]),
        format!("\u{feff}{}", STORED.replace('\n', "\r\n")).into(),
        format!("\u{feff}{}", *STORED).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{:#}", sorted()).into(),
        format!("{{{}}}", reversed.join(",\n")).into(),
        format!("{:#}", json!([sorted()])).into(),
        json!([sorted()]).to_string().into(),
        format!("```json\n{}```\n", *STORED).into(),
        format!("{{code:json}}\n{}{{code}}\n", *STORED).into(),
        each_line("    ").into(),
        each_line("> > ").into(),
        each_line("\u{a0}\u{a0}").into(),
        STORED.lines().map(|line| format!("{}\n", line.trim())).collect::<String>().into(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert_eq!(run(&["--json"], form).printed(), *STORED, "form {index}");
    }
    let among_words = format!("$ yarndiag --json dump.txt\n{}Thanks!\n", *STORED);
    let pasted = run(&["--json"], among_words.clone());
    assert!(pasted.out == *STORED && pasted.err.contains("stdin:1: this is not a verdict"), "{}", pasted.err);
    assert_eq!(opened(among_words).unwrap()[0].warnings.len(), 2);
}

#[test]
fn several_come_in_order_and_app_picks_one() {
    let (first, second) = (sorted(), other());
    let forms = [
        format!("{first:#}\n{second:#}"),
        format!("{first}\n{second}"),
        format!("{:#}", json!([first, second])),
    ];
    for form in forms {
        assert_eq!(documents(&run(&["--json"], form.clone()).printed()), [sorted(), other()]);
        let picked = run(&["--json", "--app", OTHER], form.clone()).printed();
        assert_eq!(documents(&picked), [other()]);
        run(&["--app", "application_1700000000000_0009"], form).assert_refused("no verdict of application_");
    }
    let mut good = other();
    good["root_cause"] = Value::Null;
    assert_eq!(run(&["--exit-code", "--app", OTHER], format!("{first}\n{good}")).status, 0);
    let files = [first, second].map(|verdict| verdict.to_string());
    let files = [("a", files[0].as_bytes()), ("b", files[1].as_bytes())];
    let archive = tar(&files);
    for folder in [folder_of(files), folder_of([("both.tar", &archive[..])])] {
        assert_eq!(documents(&run_in(&folder, "--json .").printed()), [sorted(), other()]);
    }
}

#[test]
fn a_scans_later_line_wins_and_a_cut_one_is_named() {
    let line = |outcome: &str| {
        let mut line = other();
        (line["outcome"], line["scan"]) = (json!(outcome), json!({"locations": [], "files": 1, "bytes": 1}));
        format!("{line}\n")
    };
    let given = run(&["--json"], [&line("running"), &line("succeeded"), &line("failed")[..300]].concat());
    assert_eq!(documents(&given.out), [other()]);
    assert!(given.err.contains("stdin:3: this verdict is cut short"), "{}", given.err);
}

#[test]
fn a_line_about_unreadable_logs_does_not_replace_a_verdict() {
    let mut unreadable = other();
    unreadable["outcome"] = json!("unknown");
    unreadable["scan"] = json!({"locations": [], "files": 0, "bytes": 0, "error": "it is gone"});
    for text in [format!("{}\n{unreadable}", other()), format!("{unreadable}\n{}", other())] {
        assert_eq!(documents(&run(&["--json"], text).printed()), [other()]);
    }
}

#[test]
fn added_fields_do_not_hide_a_verdict() {
    let added: String = (0..40).map(|number| format!("\"added_{number}\": {number},")).collect();
    for text in [STORED.clone(), sorted().to_string()] {
        assert_eq!(run(&["--json"], format!("{{{added}{}", &text[1..])).printed(), *STORED);
    }
}

#[test]
fn files_without_logs_beside_it_are_named() {
    let binary: Vec<u8> = (0..9000u32).map(|index| (200 + index * 7) as u8).collect();
    let files = [
        ("a.bin", &binary[..]),
        ("b.png", b"\x89PNG"),
        ("blank", b" \n"),
        ("verdict.json", STORED.as_bytes()),
        ("z.bin", &binary),
    ];
    let folder = folder_of(files);
    for given in [run_in(&folder, "--json ."), run(&["--json"], tar(&files))] {
        assert_eq!(given.out, *STORED, "{}", given.err);
        for name in ["a.bin", "b.png", "z.bin"] {
            assert!(given.err.contains(&format!("{name} was not read")), "{}", given.err);
        }
    }
}

#[test]
fn what_is_no_whole_verdict_is_named_and_not_diagnosed() {
    let mut newer = sorted();
    (newer["schema_version"], newer["outcome"], newer["added"]) = (json!(2), json!({}), json!(1));
    let report = run(&["report", "--json"], STORED.clone()).printed();
    let mut sorted_report: Value = report.parse().unwrap();
    sorted_report.sort_all_objects();
    let lines: Vec<_> = STORED.lines().collect();
    for (text, cause) in [
        (STORED[..30].to_owned(), "cut short"),
        (STORED[..3000].to_owned(), "cut short"),
        (sorted().to_string()[..9000].to_owned(), "cut short"),
        (sorted()["root_cause"].to_string(), "no whole verdict"),
        (lines[5..].join("\n"), "is its start missing?"),
        (STORED.replacen(" is not on ", " is not\non ", 1), "as if its lines were wrapped"),
        (STORED.replacen("\"summary\"", "\"title\"", 1), "missing field `summary`"),
        (newer.to_string(), "schema_version 2 needs a newer yarndiag"),
        (report, "it is a report's JSON"),
        (sorted_report.to_string(), "it is a report's JSON"),
    ] {
        run(&[], text).assert_refused(cause);
    }
}

#[test]
fn a_log_with_json_in_it_is_a_log() {
    let thrown = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space";
    let record = json!({"application": "orders", "schema_version": 1, "level": "ERROR", "message": thrown});
    let long = json!({"application": "orders".repeat(1000)});
    for text in [format!("{thrown}\n{}", other()), record.to_string(), format!("{long}\n{thrown}")] {
        let verdict = &opened(text).unwrap()[0];
        let mut findings = verdict.root_cause.iter().chain(&verdict.other_problems);
        assert!(findings.any(|finding| finding.pattern == "jvm.heap-exhausted"), "{}", render::json(verdict));
    }
}

#[test]
fn a_verdict_among_logs_is_skipped() {
    let (stored, log) = (STORED.as_bytes(), &b"Program execution finished\n"[..]);
    let files =
        [("a.json", stored), ("client.log", log), ("container_1700000000000_0007_01_000001/z", stored)];
    let folder = folder_of(files);
    for inputs in [Input::from_path(folder.path()).unwrap(), vec![input(tar(&files))]] {
        let verdicts = yarndiag::explain(inputs, &LIBRARY).unwrap();
        let [Verdict { root_cause: None, partial: false, warnings, .. }] = &verdicts[..] else {
            panic!("{verdicts:?}")
        };
        assert!(
            warnings.len() == 2 && warnings[0].ends_with("a.json was not read: it holds verdicts, not logs")
        );
    }
}

#[test]
fn options_that_need_logs_refuse_a_verdict() {
    let folder = folder_of([("v.json", STORED.as_bytes()), ("dump.txt", &DUMP[..]), ("a.jar", &[][..])]);
    for words in ["ls v.json", "cat v.json", "split v.json --out out", "dump.txt --baseline v.json"] {
        run_in(&folder, words).assert_refused("v.json was not read: it holds verdicts, not logs");
    }
    for words in ["v.json --jars a.jar", "v.json --baseline dump.txt"] {
        run_in(&folder, words).assert_refused("--jars and --baseline need the logs");
    }
    let scan = run_in(&folder, "scan . --out -");
    assert!(scan.out.lines().count() == 1 && scan.err.contains("it holds verdicts"), "{}", scan.err);
}

#[test]
fn a_verdict_keeps_its_language_until_another_is_asked_for() {
    let chinese = run(&["--json", "--lang", "zh-CN"], STORED.clone()).printed();
    assert_eq!(run(&["--json"], chinese.clone()).printed(), chinese);
    assert!(chinese.contains("找不到类"));
    assert_eq!(run(&["--json", "--lang", "en"], chinese).printed(), *STORED);
}

#[test]
fn a_verdict_without_messages_opens_whole_in_its_own_language() {
    let old = fs::read(testdata("stored/verdict-0.7.0.json")).unwrap();
    let asked = run(&["-v", "--lang", "zh"], old.clone());
    assert_eq!(asked.out, run(&["-v"], old).printed());
    assert!(asked.err.contains("in the language that it was stored in"), "{}", asked.err);
}

#[test]
fn a_sentence_that_was_edited_or_whose_template_is_gone_stays() {
    let mut stored = sorted();
    stored["root_cause"]["title"] = json!("Edited by support");
    for entry in stored["messages"].as_array_mut().unwrap() {
        // One gets an argument as a later release might write it, and the cause's templates are gone.
        let text = entry.as_str().unwrap().replace(r#"{"count":3}"#, r#"{"ratio":3}"#);
        *entry =
            json!(text.replacen(r#" {"id":"jvm.class-not-found/"#, r#" {"id":"jvm.class-not-found/0"#, 1));
    }
    let asked = run(&["--json", "--lang", "zh"], stored.to_string());
    let shown: Value = asked.out.parse().unwrap();
    // The details don't come from the pattern, so their templates still exist.
    let details = &shown["root_cause"]["details"];
    assert!(details[0]["text"].as_str().unwrap().starts_with("作业上传了"), "{details}");
    stored["root_cause"]["details"] = details.clone();
    assert_eq!(shown["root_cause"], stored["root_cause"]);
    assert!(shown["summary"].as_str().unwrap().starts_with("作业 orders-daily 失败"));
    assert!(asked.err.contains("wholly or partly"), "{}", asked.err);
}

#[test]
fn a_secret_that_an_earlier_release_left_is_masked() {
    let mut old = sorted();
    old["root_cause"]["evidence"][0]["text"] = json!("jdbc:mysql://db/shop?password=hunter2");
    let text = run(&["--json"], old.to_string()).printed();
    assert!(text.contains("password=******") && !text.contains("hunter2"), "{text}");
}

#[test]
fn cat_prints_a_verdict_that_is_a_containers_log() {
    let folder = folder_of([("container_1700000000000_0007_01_000001/stdout", STORED.as_bytes())]);
    assert_eq!(run_in(&folder, "cat . --log-type stdout").printed(), *STORED);
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn every_cases_verdict_fits_the_schema_and_comes_back_the_same() {
        super::check_round_trips(&super::cached::all());
    }
}
