//! The command while it runs: its threads, its progress bar and an output pipe that is closed early.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common;
use crate::common::example;

/// Starts the command, and returns once it has read enough of its standard input for all its threads to run.
fn start_reading(arguments: &[&str], stderr: Stdio) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarndiag"));
    command.args(arguments).env("TERM", "xterm").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    let mut child = command.spawn().unwrap();
    feed(&mut child);
    child
}

fn feed(child: &mut Child) {
    child.stdin.as_ref().unwrap().write_all(&fs::read(example("yarn-logs.txt")).unwrap()).unwrap();
}

#[test]
fn it_has_no_more_threads_than_it_was_given_and_says_the_same() {
    let outputs = [1, 3].map(|threads| {
        let child = start_reading(&["--threads", &threads.to_string()], Stdio::null());
        assert_eq!(fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count(), threads);
        child.wait_with_output().unwrap().stdout
    });
    assert!(outputs[0] == outputs[1] && outputs[0].starts_with(b"FAILED"));
}

/// Runs the command on an input that takes a second to arrive. Returns its standard error, if that is piped.
fn run_slowly(stderr: Stdio) -> Vec<u8> {
    let mut child = start_reading(&["--json"], stderr);
    std::thread::sleep(Duration::from_secs(1));
    feed(&mut child);
    let output = child.wait_with_output().unwrap();
    assert!(serde_json::from_slice::<yarndiag::Verdict>(&output.stdout).is_ok());
    output.stderr
}

#[test]
fn progress_is_shown_on_a_terminal_only_and_is_gone_at_the_end() {
    assert_eq!(run_slowly(Stdio::piped()), b"");

    let (mut terminal, screen) = common::command::terminal();
    run_slowly(screen.into());
    let mut shown = Vec::new();
    // Reading a terminal fails, instead of ending, once its other side is closed.
    let _ = terminal.read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains(" read, ") && shown.contains("B/s") && shown.ends_with("\r\x1b[2K"), "{shown:?}");
}

#[test]
fn a_closed_output_pipe_ends_it_quietly() {
    let dump = example("yarn-logs.txt").display().to_string();
    for arguments in [
        &[&*dump][..],
        &["--json", &dump],
        &["cat", &dump],
        &["ls", &dump],
        &["patterns", "catalog"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            Command::new(env!("CARGO_BIN_EXE_yarndiag")).args(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
}
