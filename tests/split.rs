//! `split` when it is stopped, run again, or finds that its files already exist.
#![cfg(unix)]

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use yarndiag::{Input, extract};

use crate::common::command::{BINARY, Run, run_in};
use crate::common::files::{files, read, under};
use crate::common::{Log, container, dump, gzip, input, log, tfile};

fn logs() -> [Log; 3] {
    let long: String = (0..40_000).map(|number| format!("line {number}\n")).collect();
    [log(1, 1, "stderr", "first\n"), log(1, 2, "stderr", long), log(1, 3, "stdout", "last\n")]
}

/// A folder with the logs in `dump.txt`, and the path of `out` in it.
fn site() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump.txt"), dump(&logs())).unwrap();
    let out = folder.path().join("out");
    (folder, out)
}

fn split_after(shell_commands: &str, site: &TempDir) -> Run {
    let mut shell = Command::new("sh");
    let script = format!("{shell_commands}; exec \"$0\" split dump.txt --out out");
    shell.current_dir(site).args(["-c", &script, BINARY]);
    Run::execute(shell)
}

fn split(site: &TempDir) -> Run {
    run_in(site, "split dump.txt --out out")
}

fn hidden_folders(out: &Path) -> usize {
    let names = out.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with('.')).count()
}

/// A run that has written a log, and waits for the end of its standard input.
fn waiting_run(site: &TempDir, out: &Path) -> Child {
    let mut command = Command::new(BINARY);
    command.args(["split", "dump.txt", "-", "--out", "out"]).current_dir(site);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // This is more than a pipe holds, so it returns only once the first input has been read.
    child.stdin.as_mut().unwrap().write_all(&dump(&[log(2, 1, "stdout", "more\n".repeat(400_000))])).unwrap();
    assert_eq!(hidden_folders(out), 1);
    child
}

#[test]
fn a_full_disk_leaves_no_cut_file_and_a_rerun_finishes() {
    let (site, out) = site();
    let run = split_after("trap '' XFSZ; ulimit -f 64", &site);
    run.assert_refused(&format!("out/{}/stderr: File too large", container(1, 2)));
    assert_eq!(out.read_dir().unwrap().count(), 0);
    assert_eq!(split(&site).status, 0);
    assert!(read(&out) == files(&logs()));
}

#[test]
fn killed_runs_leave_no_cut_file_and_their_leftovers_do_not_pile_up() {
    let (site, out) = site();
    for _ in 0..3 {
        let mut child = waiting_run(&site, &out);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(read(&out).keys().all(|name| name.starts_with(".yarndiag-split-")));
    }
    assert_eq!((split(&site).status, hidden_folders(&out)), (0, 0));
    assert!(read(&out) == files(&logs()));
}

#[test]
fn two_runs_can_share_a_folder() {
    let (site, out) = site();
    let mut child = waiting_run(&site, &out);
    assert_eq!((split(&site).status, hidden_folders(&out)), (0, 1));
    assert!(child.wait().unwrap().success());
    assert_eq!((read(&out).len(), hidden_folders(&out)), (4, 0));
}

#[test]
fn equal_files_are_left_alone_and_need_no_disk_space() {
    let (site, out) = site();
    split(&site);
    let long = out.join(container(1, 2)).join("stderr");
    let inode = long.metadata().unwrap().ino();
    fs::remove_dir_all(out.join(container(1, 3))).unwrap();
    let run = split_after("trap '' XFSZ; ulimit -f 64", &site);
    assert_eq!((run.status, run.err.as_str()), (0, "yarndiag: wrote 3 logs to out\n"));
    assert!(read(&out) == files(&logs()) && long.metadata().unwrap().ino() == inode);
}

#[test]
fn a_file_that_differs_is_named_and_kept_and_the_others_are_written() {
    for content in ["", "fir", "First\n", "first\nand more\n"] {
        let ((site, out), name) = (site(), format!("{}/stderr", container(1, 1)));
        fs::create_dir_all(out.join(container(1, 1))).unwrap();
        fs::write(out.join(&name), content).unwrap();
        split(&site).assert_refused(&format!("out/{name} already exists and differs from its log"));
        let mut expected = files(&logs());
        expected.insert(name, content.into());
        assert!(read(&out) == expected, "{content:?}");
    }
}

#[test]
fn a_link_or_a_pipe_with_a_logs_name_is_not_opened() {
    let (site, out) = site();
    let [first, second, third] = logs().map(|log| {
        fs::create_dir_all(out.join(&log.container)).unwrap();
        out.join(format!("{}/{}", log.container, log.name))
    });
    fs::write(site.path().join("equal"), "first\n").unwrap();
    symlink(site.path().join("equal"), first).unwrap();
    symlink(site.path().join("absent"), second).unwrap();
    assert!(Command::new("mkfifo").arg(third).status().unwrap().success());
    split(&site).assert_refused("stdout already exist and differ from their logs");
    assert_eq!((under(&out).count(), site.path().join("absent").exists()), (0, false));
}

#[test]
fn a_log_in_several_sections_and_its_copies_are_compared_whole() {
    let inputs = |end: &str| {
        let parts =
            [log(1, 1, "stderr", "start\n"), log(1, 2, "stderr", "other\n"), log(1, 1, "stderr", end)];
        vec![input(dump(&parts)), input(dump(&[log(1, 1, "stderr", "copy\n")]))]
    };
    let out = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        assert_eq!(extract::split(inputs("end\n"), out.path()).unwrap().0, 3);
    }
    let error = extract::split(inputs("END\n"), out.path()).unwrap_err().to_string();
    assert!(error.contains(&format!("{}/stderr already exists", container(1, 1))), "{error}");
    let expected: [&[u8]; 3] = [b"start\nend\n", b"copy\n", b"other\n"];
    assert_eq!(read(out.path()).into_values().collect::<Vec<_>>(), expected);
}

struct Failing;

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::ConnectionReset.into())
    }
}

#[test]
fn a_log_whose_input_fails_is_left_for_the_next_run() {
    for whole in [dump(&logs()), gzip(&dump(&logs())), tfile(&logs(), false, 4096)] {
        let out = tempfile::tempdir().unwrap();
        let start = Cursor::new(whole[..whole.len() * 3 / 4].to_vec());
        let failing = Input::from_reader("server", start.chain(Failing));
        let (count, warnings) = extract::split(vec![failing], out.path()).unwrap();
        let warning = format!("{}/stderr was not written", container(1, 2));
        assert!(count == 1 && warnings.last().unwrap().contains(&warning), "{warnings:?}");
        assert!(read(out.path()) == files(&logs()[..1]));
        extract::split(vec![input(whole)], out.path()).unwrap();
        assert!(read(out.path()) == files(&logs()));
    }
}

#[test]
fn permissions_follow_the_umask() {
    for (umask, folder, file) in [("022", 0o755, 0o644), ("007", 0o770, 0o660)] {
        let (site, out) = site();
        assert_eq!(split_after(&format!("umask {umask}"), &site).status, 0);
        let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
        let container_folder = out.join(container(1, 1));
        assert_eq!(
            [mode(&out), mode(&container_folder), mode(&container_folder.join("stderr"))],
            [folder, folder, file]
        );
    }
}
