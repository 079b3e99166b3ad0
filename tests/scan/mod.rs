//! The `scan` command, on small folders of invented logs.

mod failures;
mod filters;
mod layouts;
mod output;
mod resuming;

use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use yarndiag::history::ScanLine;

use crate::common;
use crate::common::command::{BINARY, Run};
use crate::common::files::Folder;
use crate::common::{Log, tfile};

fn id(number: u32) -> String {
    format!("application_1700000000000_{number:04}")
}

fn container(application: u32, number: u32) -> String {
    format!("container_1700000000000_{application:04}_01_{number:06}")
}

/// The logs of a Spark application that ends on this day of December 2025. It fails if its number is odd.
fn logs_on(day: u32, number: u32) -> Vec<Log> {
    let time = format!("25/12/{day:02} 03:12");
    let master = match number % 2 {
        0 => format!("{time}:07 INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0\n"),
        _ => format!(
            "{time}:06 ERROR ApplicationMaster: User class threw exception: \n\
             java.lang.IllegalStateException: 订单 \u{9b}2J is \"late\"\n\tat com.acme.Orders.main(Orders.java:7)\n\
             {time}:07 INFO ApplicationMaster: Final app status: FAILED, exitCode: 15\n"
        ),
    };
    let log = |index, text: String| Log {
        container: container(number, index),
        host: format!("worker{index}"),
        name: "stderr".into(),
        bytes: text.into(),
    };
    vec![log(1, master), log(2, format!("{time}:01 INFO Executor: Running task 0.0 in stage 0.0 (TID 0)\n"))]
}

fn logs(number: u32) -> Vec<Log> {
    logs_on(20, number)
}

/// A temporary folder, in which the command runs.
struct Site(Folder);

impl Deref for Site {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Site {
    fn new() -> Self {
        Self(Folder::default())
    }

    /// A site with these applications' aggregated logs under `logs`.
    fn with_applications(numbers: impl IntoIterator<Item = u32>) -> Self {
        let site = Self::new();
        numbers.into_iter().for_each(|number| site.add(number));
        site
    }

    /// Writes a TFile for each node.
    fn aggregate(&self, folder: &str, logs: &[Log]) {
        for log in logs {
            self.write(&format!("{folder}/{}_8041", log.host), tfile(std::slice::from_ref(log), false, 1000));
        }
    }

    fn add(&self, number: u32) {
        self.aggregate(&folder(number), &logs(number));
    }

    /// Changes a file's content but keeps its time, so that a scan notices only if it reads the file.
    fn change_unnoticed(&self, path: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let (time, mut bytes) =
            (self.path(path).metadata().unwrap().modified().unwrap(), fs::read(self.path(path)).unwrap());
        change(&mut bytes);
        self.write(path, bytes);
        File::open(self.path(path)).unwrap().set_modified(time).unwrap();
    }

    /// Sets the time of every file under `path`.
    fn date(&self, path: &str, time: &str) {
        let time = UNIX_EPOCH + time.parse::<Timestamp>().unwrap().as_duration().unsigned_abs();
        for file in common::files::under(&self.path(path)) {
            File::open(file).unwrap().set_modified(time).unwrap();
        }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.path("")).args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::execute(self.command(words))
    }

    #[track_caller]
    fn scan(&self, words: &str) -> Run {
        let run = self.run(&format!("scan {words}"));
        assert_eq!(run.status, 0, "{}", run.err);
        run
    }

    /// The lines that a scan writes when it has nothing to resume.
    fn fresh(&self, words: &str) -> String {
        self.scan(&format!("{words} --out -")).out
    }
}

impl Run {
    fn summary(&self) -> &str {
        self.err.lines().last().unwrap().trim_start_matches("yarndiag: ")
    }
}

fn folder(number: u32) -> String {
    format!("logs/etl/logs/{}", id(number))
}

fn lines(text: &str) -> Vec<ScanLine> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The number of each line's application.
fn numbers(text: &str) -> Vec<u32> {
    let number =
        |line: ScanLine| line.verdict.application.id.unwrap().rsplit('_').next().unwrap().parse().unwrap();
    lines(text).into_iter().map(number).collect()
}

fn link(target: impl AsRef<Path>, link: PathBuf) {
    std::os::unix::fs::symlink(target, link).unwrap();
}
