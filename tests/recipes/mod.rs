//! Runs the recipes in `docs/recipes.md` and `examples/`, exactly as written, against a mock of YARN.
//! `cargo test recipes:: -- --include-ignored` also needs jq, Python and Airflow, as in `.ci/run`.

mod airflow;
mod patterns;
mod retry;
mod ticket;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::cluster::gateway::{Gateway, ID, attempts, manager, report};
use crate::cluster::server;
use crate::common;

const SAFE_MODE: &str = "Exception in thread \"main\" java.io.IOException: Name node is in safe mode.\n";

/// The blocks of code in `language` under the heading that holds `heading`.
fn blocks(heading: &str, language: &str) -> Vec<&'static str> {
    let mut sections = include_str!("../../docs/recipes.md").split("\n## ");
    let section = sections.find(|section| section.lines().next().unwrap().contains(heading)).unwrap();
    let fenced = section.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A gateway to a cluster on which the application is in `state`, and its master wrote `stderr`.
fn cluster(state: &str, stderr: &str) -> Gateway {
    let node = server::Server::new(|_, _| server::not_found());
    let manager =
        manager(vec![(ID, report(state, "SUCCEEDED", "")), ("appattempts", attempts(&node.address))]);
    Gateway::new(&[&manager]).with_logs("etl/logs", &[common::log(1, 1, "stderr", stderr)])
}

impl Gateway {
    /// Puts a shell script first in `PATH`.
    fn program(&self, name: &str, script: &str) {
        fs::write(self.path(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        assert!(Command::new("chmod").arg("+x").arg(self.path(name)).status().unwrap().success());
    }

    fn copy_example(&self, name: &str) {
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name), self.path(name)).unwrap();
    }

    /// The exit status and all the output of a script that runs in this gateway's folder.
    fn shell(&self, script: &str) -> (i32, String) {
        let built = Path::new(env!("CARGO_BIN_EXE_yarndiag")).parent().unwrap();
        let (test_folders, system) =
            ([self.folder.path().into(), built.into()], env::var_os("PATH").unwrap());
        let output = Command::new("bash")
            .args(["-ec", &format!("exec 2>&1\n{script}")])
            .current_dir(self.folder.path())
            .env("PATH", env::join_paths(test_folders.into_iter().chain(env::split_paths(&system))).unwrap())
            .env("HADOOP_CONF_DIR", self.folder.path())
            .env("COLUMNS", "200")
            .envs(self.variables.clone())
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }
}

/// A `spark-submit` that gets the application's id and then fails with status 7.
fn submits() -> String {
    format!("echo '25/12/31 03:12:07 INFO YarnClientImpl: Submitted application {ID}'; exit 7")
}
