//! Tests that text gives the same cause after people or programs have saved, pasted or forwarded it.

use std::sync::LazyLock;

use bstr::ByteSlice;
use serde_json::json;
use yarndiag::verdict::{Category, Outcome};
use yarndiag::{Library, Verdict};

use crate::common;
use crate::common::case::Case;
use crate::common::files::{assert_exact, folder_of};
use crate::common::story::{BUG, cause, gist, paste};
use crate::common::{LIBRARY, cached, dump, example, explain, input, log};

/// A dump, a client's output and a status of each engine, with their verdicts.
static TEXTS: LazyLock<Vec<(String, Verdict)>> = LazyLock::new(|| {
    let names =
        ["flink-main-lacks-class", "spark-python-missing-on-node", "mapreduce-streaming-script-not-shipped"];
    let inputs = names.into_iter().flat_map(|name| &cached::recorded(name).case().inputs);
    let texts = inputs.map(|(_, bytes)| String::from_utf8(bytes.clone()).unwrap());
    texts.map(|text| (paste(&text), text)).map(|(verdict, text)| (text, verdict)).collect()
});

#[track_caller]
fn assert_same<T: Into<Vec<u8>>>(form: impl Fn(&str) -> T) {
    for (text, clean) in TEXTS.iter() {
        let changed = form(text).into();
        let verdict = explain(&[&changed]);
        assert_eq!(gist(&verdict), gist(clean), "{}", changed[..300].as_bstr());
        assert!(!verdict.partial, "{:?}", verdict.warnings);
        let ids = |verdict: &Verdict| {
            verdict.containers.iter().filter_map(|entry| entry.container.clone()).collect::<Vec<_>>()
        };
        assert_eq!(ids(&verdict), ids(clean));
    }
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

/// Puts `prefix` before every line. `{s}` in it is replaced with a number of seconds that increases.
#[track_caller]
fn assert_same_behind(prefix: &str) {
    assert_same(|text| {
        each_line(text, |number, line| prefix.replace("{s}", &format!("{:02}", number / 9 % 60)) + line)
    });
}

#[test]
fn the_cause_is_found_despite_other_line_ends() {
    assert_same(|text| text.replace('\n', "\r\n"));
    assert_same(|text| text.replace('\n', "\r"));
    assert_same(|text| text.replace('\n', "\r\r\n"));
    assert_same(|text| each_line(text, |_, line| line.trim_end().into()));
}

#[test]
fn the_cause_is_found_despite_byte_order_marks_and_powershells_utf16() {
    assert_same(|text| format!("\u{feff}{text}"));
    let wide =
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().collect::<Vec<_>>();
    assert_same(|text| wide(text).into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_same(|text| wide(text).into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn the_cause_is_found_despite_stray_bytes_in_gbk_or_latin1() {
    for stray in [
        &b"\xc8\xce\xce\xf1\xca\xa7\xb0\xdc\xc1\xcb\xa3\xac\xc7\xeb\xbf\xb4\xc8\xd5\xd6\xbe:"[..],
        b"\xc9chec de la t\xe2che",
    ] {
        assert_same(|text| [stray, b"\n", &text.as_bytes().replace("Registering", stray)].concat());
    }
    let verdict = explain(&[b"Exception in thread \"main\" a.BadException: \xc8\xce\xce\xf1 caf\xe9\n"]);
    cause(&verdict, Category::UserCode, "caf\u{fffd}");
}

#[test]
fn the_cause_is_found_despite_colours() {
    assert_same(|text| each_line(text, |_, line| format!("\x1b[32m{line}\x1b[0m")));
    assert_same(|text| text.replace("ERROR", "\x1b[1;31mERROR\x1b[m").replace("INFO", "\x1b[34mINFO\x1b[m"));
    assert_same(|text| text.replace("Exception", "\x1b[01;31m\x1b[KException\x1b[m\x1b[K"));
}

#[test]
fn the_cause_is_found_despite_spaces_for_tabs_indentation_quotation_and_fences() {
    assert_same(|text| text.replace('\t', "    "));
    assert_same_behind("    ");
    assert_same_behind("\t");
    assert_same(|text| each_line(text, |_, line| format!("> {line}").trim_end().into()));
    assert_same(|text| format!("It fails again:\n\n```log\n{text}```\n"));
    assert_same(|text| format!("{{code:java}}\n{text}{{code}}\n"));
}

#[test]
fn a_fence_is_not_the_last_line_of_a_log() {
    let trace = format!(
        "2025-12-31 03:12:07,120 INFO Job - Giving up\n{BUG}\nCaused by: java.net.UnknownHostException: db\n\tat a.B.c(B.java:1)\n"
    );
    assert!(paste(&trace).root_cause.is_some());
    assert_eq!(gist(&paste(&format!("```\n{trace}```\n"))), gist(&paste(&trace)));
}

#[test]
fn the_cause_is_found_despite_airflows_prefixes() {
    assert_same_behind("[2027-01-01T03:12:{s}.120+0000] {subprocess.py:93} INFO - ");
    assert_same_behind("[2027-01-01 03:12:{s},120] {{base_task_runner.py:101}} INFO - Job 36: Subtask load ");
    assert_same_behind("[2027-01-01, 03:12:{s}] INFO - ");
    assert_same(|text| {
        each_line(text, |_, line| {
            format!("[2027-01-01, 03:12:07 UTC] {{spark_submit.py:573}} INFO - {}", line.trim())
        })
    });
}

#[test]
fn the_cause_is_found_despite_the_wrapping_of_airflow_3_and_docker() {
    let shown = |suffix| {
        move |text: &str| {
            each_line(text, |_, line| format!("[2027-01-01, 03:12:07] INFO - {}{suffix}", line.trim_end()))
        }
    };
    assert_same(shown(": source=\"airflow.task.hooks.SubprocessHook\""));
    assert_same(shown(" source=task.stdout loc=subprocess.py:99"));
    assert_same(|text| {
        each_line(text, |_, line| {
            json!({"level": "info", "event": line.trim_end(), "logger": "task"}).to_string()
        })
    });
    assert_same(|text| {
        each_line(text, |_, line| json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string())
    });
}

#[test]
fn a_clients_lines_are_read_from_a_list_as_livy_gives_them() {
    let case = Case::all("recorded/flink-slow-deployment").remove(0);
    let text = case.inputs.iter().find(|(name, _)| *name == "client.log").unwrap().1.to_str().unwrap();
    let listed = json!({"id": 3, "log": text.lines().collect::<Vec<_>>()}).to_string();
    assert_eq!(gist(&paste(&listed)), gist(&paste(text)));
}

#[test]
fn a_folder_that_powershell_saved_is_read() {
    let text = format!("\u{feff}Exception in thread \"main\" {BUG}\r\n");
    let (path, wide): (_, Vec<_>) =
        (common::container(1, 1) + "/stderr", text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    let folder = folder_of([(path.as_str(), wide.as_slice())]);
    let verdicts = yarndiag::explain(yarndiag::Input::from_path(folder.path()).unwrap(), &LIBRARY).unwrap();
    cause(&verdicts[0], Category::UserCode, "no rate for XTS");
}

#[test]
fn the_cause_is_found_despite_dolphinschedulers_prefixes() {
    let prefix = |number: usize| if number % 5 == 4 { "2027-01-01 03:12:07.120 INFO  -  -> " } else { "\t" };
    assert_same(|text| each_line(text, |number, line| format!("{}{line}", prefix(number))));
    assert_same_behind("[INFO] 2027-01-01 03:12:{s}.120  - [taskAppId=TASK-4-4-10]:[121] -  -> ");
    let prefix = |number: usize| {
        if number.is_multiple_of(7) { "[INFO] 2027-01-01 03:12:07.120 +0800 -  -> " } else { "\t" }
    };
    assert_same(|text| each_line(text, |number, line| format!("{}{line}", prefix(number))));
}

#[test]
fn the_cause_is_found_despite_the_prefixes_of_oozie_and_jenkins() {
    assert_same_behind("Stdoutput ");
    assert_same_behind(
        "2027-01-01 03:12:{s},120  INFO ShellActionExecutor:520 - SERVER[m1] USER[etl] ACTION[7-oozie-W@sh] ",
    );
    assert_same_behind("[2027-01-01T03:12:{s}.120Z] ");
    assert_same_behind("03:12:{s}  ");
}

#[test]
fn the_cause_is_found_despite_unknown_prefixes() {
    assert_same_behind("gateway-1  | ");
    assert_same(|text| each_line(text, |number, line| format!("{:6}\t{line}", number + 1)));
}

#[test]
fn a_quoted_dump_gives_its_logs_own_bytes_wherever_it_begins() {
    let logs = [log(1, 1, "stderr", "> one\n\n\ttwo \n"), log(1, 2, "stdout", "three")];
    let quoted =
        each_line(&String::from_utf8(dump(&logs)).unwrap(), |number, line| format!("{number:3} gw | {line}"));
    assert_exact(input(quoted.clone()), &logs);
    let (found, _) = common::files::split(vec![input("waiting\n".repeat(200_000) + &quoted)]).unwrap();
    assert_eq!(found, common::files::files(&logs));
}

#[test]
fn a_warning_that_quotes_its_cause_is_no_prefix() {
    let record = "2025-12-31 03:12:07,120 WARN Retry - Caused by: a.BadException: late\n";
    let verdict = paste(&(record.repeat(4) + "2025-12-31 03:12:08,120 INFO Retry - Done\n"));
    assert_eq!(verdict.root_cause, None);
}

#[test]
fn the_cause_is_found_despite_quoting_in_a_json_string_or_a_web_page() {
    assert_same(|text| json!({"code": 0, "data": text}).to_string());
    assert_same(|text| {
        format!(
            "<!DOCTYPE html><h1>Console</h1><pre>{}</pre>",
            text.replace('&', "&amp;").replace('<', "&lt;")
        )
    });
    let trace = r#"{"errors":["java.io.IOException: Cannot run program \"python3\": error=2, No such file\n\tat a.B.\u003cinit\u003e(B.java:1)"]}"#;
    assert_eq!(paste(trace).root_cause.unwrap().pattern, "python.program-missing");
}

#[test]
fn a_dump_cut_at_either_end_gives_its_cause_and_says_that_it_is_cut() {
    let text = std::fs::read(example("yarn-logs.txt")).unwrap();
    let (clean, tenth) = (explain(&[&text]), text.len() / 10);
    for part in [&text[150..], &text[tenth..], &text[..text.len() - 150], &text[tenth..text.len() - tenth]] {
        let verdict = explain(&[part]);
        assert!(verdict.partial && gist(&verdict) == gist(&clean), "{verdict:#?}");
    }
}

#[test]
fn a_quoted_dump_that_is_cut_at_its_start_keeps_its_containers() {
    let text = std::fs::read_to_string(example("yarn-logs.txt")).unwrap();
    let plain = paste(&text);
    for prefix in ["> ", "[2027-01-01T03:12:07.120Z] ", "gateway | "] {
        let quoted: String = text.lines().skip(200).map(|line| format!("{prefix}{line}\n")).collect();
        let verdict = paste(&quoted);
        assert!(verdict.partial && gist(&verdict) == gist(&plain), "{prefix}");
        assert!(
            verdict.containers.len() == 2 && verdict.containers.iter().all(|entry| entry.container.is_some())
        );
    }
}

#[test]
fn a_stray_logs_failure_does_not_overrule_the_master() {
    let worker = log(1, 2, "stdout", format!("lost\nException in thread \"main\" {BUG}\n"));
    let master = log(
        1,
        1,
        "stderr",
        "25/12/31 03:12:07 INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0\n",
    );
    let text = dump(&[worker, master]);
    assert_eq!(explain(&[&text[text.find("lost").unwrap()..]]).outcome, Outcome::Succeeded);
}

#[test]
fn a_session_whose_start_is_cut_off_is_not_called_a_success() {
    let case = Case::all("recorded/flink-fewer-slots-than-parallelism").remove(0).dump_alone().unwrap();
    let text = &case.inputs[0].1;
    assert_eq!(gist(&explain(&[&text[text.len() / 5..]])), gist(&case.verdict()));
}

#[test]
fn a_pattern_file_loads_as_windows_saves_it_or_a_chat_gives_it() {
    let file = "[[pattern]]\nid = \"acme.rate\"\nrole = \"fact\"\nregex = 'no rate for'\nmatches = ['no rate for XTS']\nnear_misses = ['a']\n";
    let marked = format!("\u{feff}{}", file.replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let copies = [marked, file.replace('\n', "\r"), format!("```toml\n{}```\n", file.replace(' ', "\u{a0}"))];
    for bytes in copies.map(String::into_bytes).into_iter().chain([wide]) {
        let folder = folder_of([("own.toml", bytes.as_slice())]);
        let library = Library::with_folders(&[folder.path().into()]).unwrap();
        assert_eq!(library.patterns().len(), LIBRARY.patterns().len() + 1);
    }
}
