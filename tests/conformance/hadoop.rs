//! One run of `java/Driver.java` on one release.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use super::history::{History, Upload};
use super::maven;
use crate::common::files;
use crate::common::uploads::APPLICATION;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/java");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    TFile,
    IFile,
}

pub struct Hadoop {
    release: &'static str,
    script: String,
}

pub fn host(node: usize) -> String {
    format!("worker{node}.example.com")
}

impl Hadoop {
    pub fn new(release: &'static str) -> Self {
        Self { release, script: String::new() }
    }

    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        self.release.split('.').map(|part| part.parse::<u32>().unwrap()).ge([major, minor])
    }

    fn say(&mut self, words: &[&str]) {
        self.script += &(words.join("\t") + "\n");
    }

    /// Makes later uploads go under `root`, in this form.
    pub fn configure(&mut self, root: &Path, format: Format, codec: &str, history: History) {
        let limit = if history == History::RolledOver { "0" } else { "10" };
        self.say(&["set", "yarn.nodemanager.remote-app-log-dir", root.to_str().unwrap()]);
        self.say(&["set", "yarn.log-aggregation.file-formats", &format!("{format:?}")]);
        self.say(&["set", "yarn.nodemanager.log-aggregation.compression-type", codec]);
        self.say(&["set", "indexedFile.log.roll-over.max-file-size-gb", limit]);
    }

    /// Puts a node's logs in `folder`, to be uploaded from there.
    pub fn aggregate(&mut self, host: &str, rolling: bool, uploads: &[Upload], folder: &Path) {
        self.say(&["node", host, if rolling { "rolling" } else { "once" }]);
        for (number, upload) in (1..).zip(uploads) {
            let userlogs = folder.join(format!("upload-{number}"));
            fs::create_dir_all(userlogs.join(APPLICATION)).unwrap();
            for (name, bytes) in &upload.logs {
                let file = userlogs.join(APPLICATION).join(name);
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(&file, bytes).unwrap();
                // A NodeManager uploads a name again only when its file has a new time.
                let time = UNIX_EPOCH + Duration::from_secs(1_700_000_000 + 3600 * number);
                fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
            }
            self.say(&["write", userlogs.to_str().unwrap()]);
            if upload.finished {
                self.say(&["finish"]);
            }
        }
    }

    pub fn yarn_logs(&mut self, options: &[&str], out: &Path) {
        let always = ["logs", out.to_str().unwrap(), "-applicationId", APPLICATION, "-appOwner", "etl"];
        self.say(&[&always, options].concat());
    }

    /// Runs all the queued steps in one JVM.
    pub fn run(&self, folder: &Path) {
        let other = if self.is_at_least(2, 9) { "before-2.9" } else { "since-2.9" };
        let is_source = |file: &PathBuf| {
            file.extension().is_some_and(|extension| extension == "java")
                && !file.parent().unwrap().ends_with(other)
        };
        let sources: Vec<_> = files::under(SOURCES.as_ref()).filter(is_source).collect();
        let script = folder.join("script");
        fs::write(&script, &self.script).unwrap();
        let classes = folder.join("classes");
        let mut java = Command::new("java");
        // The JVM decodes the names of files as the locale says.
        java.env("LC_ALL", "C.UTF-8").args([&maven::class_path(&classes), "Driver"]).arg(script);
        let result =
            maven::compile("hadoop", self.release, &sources, &classes).and_then(|()| maven::run(&mut java));
        result.unwrap_or_else(|error| panic!("{error}"));
    }
}
