//! `grep`, `merge` and `errors`, against what the system's grep and sort make of the files that `split` writes.

mod choosing;
mod errors;
mod grep;
mod merge;
mod safety;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::case::DUMP;
use crate::common::command::{Run, command};
use crate::common::{Log, cached, dump, files, log};

/// A folder with `dump.txt`, and its logs below `split/`.
pub struct Incident(TempDir);

impl Incident {
    pub fn new(dump: &[u8]) -> Self {
        let incident = Self(files::folder_of([("dump.txt", dump)]));
        assert_eq!(incident.run(&["split", "dump.txt", "--out", "split"]).status, 0);
        incident
    }

    /// The recorded runs of the quick tier that have a dump, one of each engine among them.
    pub fn recorded() -> impl Iterator<Item = Self> {
        let inputs = cached::sample().into_iter().flat_map(|case| &case.case().inputs);
        inputs.filter(|(name, _)| *name == DUMP).map(|(_, bytes)| Self::new(bytes))
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        command(arguments, "").current_dir(self.0.path()).output().unwrap().into()
    }

    /// Runs a command on the dump. It asserts that a pipe on one thread gives the same as the file on several.
    pub fn ask(&self, arguments: &[&str]) -> String {
        let from_file = self.run(&[arguments, &["dump.txt", "--threads", "3"]].concat());
        let dump = std::fs::read(self.0.path().join("dump.txt")).unwrap();
        let from_pipe: Run =
            command(&[arguments, &["--threads", "1"]].concat(), dump).output().unwrap().into();
        assert!(from_file.status < 2 && from_file.out == from_pipe.out, "{arguments:?}: {}", from_file.err);
        from_file.out
    }

    /// Runs a script in the folder `split/`.
    pub fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).current_dir(self.0.path().join("split")).env("LC_ALL", "C");
        let Run { out, err, .. } = Run::execute(shell);
        assert_eq!(err, "");
        out
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// `container/log:line`, as `grep -n` prints it for the files of `split`.
pub fn place(line: &Value) -> String {
    format!("{}/{}:{}", line["container"].as_str().unwrap(), line["log_type"].as_str().unwrap(), line["line"])
}

/// The time of the record with this number in [`long_logs`].
fn long_log_time(container: u32, record: u32) -> String {
    // Every 50th record is from a thread that wrote it late.
    let time = 120_000 + record * 37 + container * 11 - if record % 50 == 1 { 90_000 } else { 0 };
    format!("2025-12-31 03:{:02}:{:02},{:03}", time / 60_000, time / 1000 % 60, time % 1000)
}

/// Three logs that each take several chunks, with warnings, errors and traces at irregular distances.
pub fn long_logs() -> Vec<u8> {
    let record = |container: u32, number: u32| {
        let message = match (number * number / 7 + number + container) % 101 {
            0 => format!("ERROR Store - Lost block {number}"),
            4 => format!(
                "WARN Store - Retry\ncom.acme.StoreException: busy {number}\n\tat com.acme.Store.put(Store.java:7)"
            ),
            9 => "WARN Store - Slow".into(),
            _ => format!("INFO Job - Wrote row {number} of the table of orders to its partition"),
        };
        format!("{} {message}\n", long_log_time(container, number))
    };
    let text = |container| (0..16_000).map(|number| record(container, number)).collect::<String>();
    let logs: Vec<Log> =
        (1..=3).map(|it| log(1, it, "syslog", text(it)).on(&format!("worker{it}.example.com"))).collect();
    dump(&logs)
}

#[test]
fn the_incident_in_the_docs_goes_as_it_is_printed() {
    let docs = include_str!("../../docs/incident.md");
    let case = cached::recorded(docs.split("testdata/recorded/").nth(1).unwrap().split('/').next().unwrap());
    let incident = Incident::new(&case.case().inputs[0].1);
    let steps: Vec<_> = docs.split("```console\n$ yarndiag ").skip(1).collect();
    assert!(steps.len() >= 4);
    for step in steps {
        let (words, shown) = step.split("```").next().unwrap().split_once('\n').unwrap();
        let words = shlex::split(words).unwrap();
        let out = incident.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).out;
        // The page leaves out text with `…`, and so also shortens ids as a terminal does.
        let mut rest = out.as_str();
        for part in shown.split(['…', '\n']).map(str::trim).filter(|part| !part.is_empty()) {
            rest =
                rest.split_once(part).unwrap_or_else(|| panic!("{words:?} doesn't print {part:?}:\n{out}")).1;
        }
    }
}
