//! A simulated gateway machine: a folder with a Hadoop client configuration and aggregated logs, in which the
//! command is run.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use yarndiag::Verdict;

use super::server::{Server, not_found, ok};
use crate::common::{Log, container, tfile};

pub const ID: &str = "application_1700000000000_0007";
pub const APP: &str = "/ws/v1/cluster/apps/application_1700000000000_0007";
pub const HEAP: &str = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";

pub struct Gateway {
    pub folder: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

impl Gateway {
    /// Configures these ResourceManagers, with high availability.
    pub fn new(managers: &[&Server]) -> Self {
        let ids: Vec<_> = (1..=managers.len()).map(|number| format!("rm{number}")).collect();
        let addresses = ids
            .iter()
            .zip(managers)
            .map(|(id, it)| (format!("yarn.resourcemanager.webapp.address.{id}"), it.address.clone()));
        let gateway = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        let settings = [
            ("yarn.resourcemanager.ha.enabled".into(), "true".into()),
            ("yarn.resourcemanager.ha.rm-ids".into(), ids.join(", ")),
            ("yarn.nodemanager.remote-app-log-dir".into(), gateway.path("logs").display().to_string()),
        ];
        gateway.configure("yarn-site.xml", addresses.chain(settings));
        gateway
    }

    pub fn configure(&self, file: &str, settings: impl IntoIterator<Item = (String, String)>) {
        let properties: String = settings
            .into_iter()
            .map(|(name, value)| format!("<property name='{name}' value='{value}'/>"))
            .collect();
        std::fs::write(self.path(file), format!("<configuration>{properties}</configuration>")).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Aggregates the logs below `logs/<parent>`.
    pub fn with_logs(self, parent: &str, logs: &[Log]) -> Self {
        let folder = self.path("logs").join(parent).join(ID);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("worker1.example.com_8041"), tfile(logs, true, 4096)).unwrap();
        self
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarndiag"));
        command.env_clear().env("HADOOP_CONF_DIR", self.folder.path()).env("USER", "analyst");
        command.envs(self.variables.clone()).current_dir(self.folder.path()).args(arguments);
        command
    }

    /// Runs the command. Returns its standard output, or its standard error if the exit code is 2.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.command(arguments).output().unwrap();
        let (out, err) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        match output.status.code() {
            Some(0) => Ok(out),
            Some(2) => Err(err),
            status => panic!("{status:?}: {err}"),
        }
    }

    pub fn verdict(&self) -> Verdict {
        serde_json::from_str(&self.run(&["--json", ID]).unwrap()).unwrap()
    }

    pub fn refusal(&self) -> String {
        self.run(&[ID]).unwrap_err()
    }
}

pub fn report(state: &str, aggregation: &str, diagnostics: &str) -> Value {
    let last = if ["FAILED", "KILLED"].contains(&state) { state } else { "UNDEFINED" };
    json!({"app": {
        "id": ID, "name": "orders", "user": "etl", "queue": "reports", "state": state, "finalStatus": last,
        "diagnostics": diagnostics, "logAggregationStatus": aggregation, "finishedTime": 0,
    }})
}

/// One attempt, whose master ran on `node`.
pub fn attempts(node: &str) -> Value {
    json!({"appAttempts": {"appAttempt": [{"id": 1, "containerId": container(1, 1), "nodeHttpAddress": node}]}})
}

/// A ResourceManager that sends each JSON reply for the paths that end in its key.
pub fn manager(replies: Vec<(&'static str, Value)>) -> Server {
    Server::new(move |path, _| {
        replies.iter().find(|(end, _)| path.ends_with(end)).map_or_else(not_found, |(_, json)| ok(json))
    })
}
