//! The messages for a wrong or an empty command line, the manual page and shell completion.

use crate::common;
use crate::common::command::{command, run, run_in};
use crate::common::files::folder_of;
use crate::common::{dump, log};

fn folder() -> tempfile::TempDir {
    let dump = dump(&[log(1, 1, "stderr", "a\n"), log(1, 2, "stdout", "b\n")]);
    folder_of([("runs/today/dump.txt", &dump[..]), ("own/empty.toml", b"pattern = []"), ("lib/a.jar", b"")])
}

#[test]
fn a_mistake_gets_a_suggestion() {
    let folder = folder();
    for (words, advice) in [
        ("--anonimize", "'--anonymize'"),
        ("--format mardown", "'markdown'"),
        ("-json", "did you mean --json?"),
        ("logs -applicationId application_1700000000000_0007", "`yarndiag ID` asks the cluster"),
        ("--applicationId=application_1700000000000_0007", "--app ID"),
        ("cat runs -containerId x", "--container ID"),
        ("cat runs -log_files stderr", "--log-type NAME"),
        ("cat runs -am", "did you mean --am?"),
        ("runs -am", "--am is for `yarndiag errors`, `yarndiag grep`, `yarndiag merge`, `yarndiag cat`"),
        ("cat runs --log-type sdterr", "did you mean stderr?"),
        (
            "cat runs --container container_1700000000000_0007_01_000002 --log-type x",
            "the log types are stdout",
        ),
        (
            "cat runs --container container_e01_1700000000000_0007_01_000002",
            "mean container_1700000000000_0007_01_000002?",
        ),
        ("cat runs --container container_1700000000000_0007_01_000009", "_000001 and container_"),
        ("reprot runs", "`yarndiag report`"),
        ("explain runs", "needs no command"),
        ("runs ls", "a command comes before its inputs"),
        ("patterns shw x", "'show'"),
        ("patterns show jvm.class-not-fund", "did you mean jvm.class-not-found?"),
        ("patterns show heap", "jvm.heap-exhausted"),
        ("rnus/Today/dump", "did you mean runs/today/dump.txt?"),
        ("runs --baseline runs/tody", "did you mean runs/today?"),
        ("runs --jars lbi", "did you mean lib?"),
        ("runs --patterns onw", "did you mean own?"),
        ("report runs/today/dump.tx", "did you mean runs/today/dump.txt?"),
        ("scan run --out -", "did you mean runs?"),
        ("scan runs --out onw/all.jsonl", "did you mean own/all.jsonl?"),
        ("application-1700000000000-7,", "did you mean application_1700000000000_0007?"),
        ("runs --app 1700000000000_0007", "did you mean application_1700000000000_0007?"),
        ("application_1700000000000", "expected an id like"),
    ] {
        run_in(&folder, words).assert_refused(advice);
    }
    assert!(!run_in(&folder, "runs/yesterday").err.contains("did you mean"));
}

#[test]
fn no_option_is_ignored_on_either_side_of_a_command() {
    let folder = folder();
    let commands =
        ["ls runs", "cat runs", "split runs --out out", "scan runs --out -", "report", "patterns list"];
    for command in commands.into_iter().chain(["schema", "man"]) {
        for option in
            ["--anonymize", "--lang zh", "--exit-code", "--jars lib", "--baseline runs", "--format md"]
        {
            if command == "report" && ["--anonymize", "--lang zh"].contains(&option) {
                continue;
            }
            for words in [format!("{option} {command}"), format!("{command} {option}")] {
                run_in(&folder, &words).assert_refused(option.split(' ').next().unwrap());
            }
        }
    }
    assert!(run_in(&folder, "--anonymize report").out.contains("Anonymized"));
    assert!(run_in(&folder, "--lang zh report").out.contains("没有应用"));
    run_in(&folder, "-vv ls runs").assert_refused("`yarndiag ls` takes no -vv");
}

#[test]
fn an_option_means_the_same_on_either_side_of_a_command() {
    let folder = folder();
    for (before, after) in [
        ("--json --threads 1 ls runs", "ls runs --format JSON"),
        ("--patterns own patterns --lang cn show hdfs.safe-mode", "patterns show hdfs.safe-mode --lang zh"),
        ("--anonymise --format md runs", "runs --anonymize --format markdown"),
    ] {
        assert_eq!(run_in(&folder, before).printed(), run_in(&folder, after).printed());
    }
    assert!(run(&["patterns", "show", "hdfs.safe-mode", "--lang", "zh"], "").printed().contains("安全模式"));
}

#[test]
fn an_argument_cannot_drive_the_terminal() {
    let active = "x\x1b]0;title\x07\u{9b}2J\u{202e}\ry";
    let flag = format!("--{active}");
    for arguments in
        [&[active][..], &[&flag], &["--lang", active], &["patterns", active], &["ls", "--app", active]]
    {
        let mut command = command(arguments, "");
        let err = String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stderr).unwrap();
        assert!(err.contains('y') && !err.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\r']), "{err:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_is_read_only_if_it_is_named() {
    use std::io::Write;

    let on_terminal = |arguments: &[&str]| {
        let (mut keyboard, stdin) = common::command::terminal();
        keyboard.write_all(b"Program execution finished\n\x04\x04\x04\x04").unwrap();
        std::process::Command::new(common::command::BINARY).args(arguments).stdin(stdin).output().unwrap()
    };
    for arguments in [&[][..], &["--json"], &["ls"], &["cat", "--am"], &["split"], &["report"]] {
        let output = on_terminal(arguments);
        let help = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(help.contains("Examples:") && help.lines().count() <= 12, "{help}");
    }
    assert!(on_terminal(&["-"]).stdout.starts_with(b"SUCCEEDED"));
}

#[test]
fn the_manual_is_one_page_for_all_commands() {
    let page = run(&["man"], "").printed();
    assert_eq!(page.matches(".TH ").count(), 1);
    for part in
        ["yarndiag cat", "patterns show", "\\-\\-from\\-list", "EXAMPLES", "EXIT STATUS", "HADOOP_CONF_DIR"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_options_commands_and_files() {
    let (script, folder) = (run(&["completions", "bash"], "").printed(), folder());
    for (before, word, offered) in [("cat", "--a", "--app --am\n"), ("", "r", "report runs\n")] {
        let ask = format!(
            r#"COMP_WORDS=(yarndiag {before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _yarndiag_and_files yarndiag {word} {before}; echo "${{COMPREPLY[@]}}""#
        );
        let mut bash = assert_cmd::Command::new("bash");
        let output = bash.current_dir(&folder).write_stdin(script.clone() + &ask).output().unwrap();
        assert_eq!(common::command::Run::from(output).printed(), offered);
    }
}

/// The generated script is edited by replacing text, which would silently stop working if the generator changed.
#[test]
fn zsh_expects_inputs_or_a_command() {
    let script = run(&["completions", "zsh"], "").printed();
    assert!(
        ["local -a rest=", "\"${rest[@]}\"", "case $line[1] in"].iter().all(|part| script.contains(part))
    );
}
