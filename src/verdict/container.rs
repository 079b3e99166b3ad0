//! The containers whose logs were read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::engine::EngineNames;
use super::{Application, Engine};

/// A container and its logs. Input that names no container is listed too, with a null `container`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Container {
    /// The container's id.
    pub container: Option<String>,
    /// The node that the container ran on, as `yarn logs` names it: `host_port`.
    pub node: Option<String>,
    /// The container's role. Null if its logs don't show it.
    pub role: Option<Role>,
    /// The container's logs that are in the input.
    pub logs: Vec<Log>,
    /// The time of the first record in the container's logs that has one, in the same format as the
    /// evidence's `time`. Absent if no record has a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_time: Option<String>,
    /// The time of the last record in the container's logs that has one. Absent if no record has a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_time: Option<String>,
}

/// The role of the process that wrote a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The ApplicationMaster, such as Flink's JobManager or Spark's driver in cluster mode.
    Master,
    /// A TaskManager, an executor or a task.
    Worker,
    /// The command that submitted the application.
    Client,
}

/// One log file of a container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Log {
    /// The log's name, such as `stderr` or `taskmanager.log`. Null if the input does not give it.
    pub log_type: Option<String>,
    /// How many bytes of the log are in the input. The whole log may be longer.
    pub bytes: u64,
}

impl Role {
    /// Returns what the engine's users call a process in this role.
    pub fn name_in(self, engine: Option<Engine>) -> &'static str {
        let names = EngineNames::for_engine(engine);
        match self {
            Self::Master => names.master_name,
            Self::Worker => names.worker_name,
            Self::Client => "client",
        }
    }

    /// Like [`Self::name_in`], but calls a process the driver if it runs the job's program in this deploy mode.
    pub(crate) fn name_in_mode(self, engine: Option<Engine>, mode: Option<&str>) -> &'static str {
        let driver = EngineNames::for_engine(engine).driver_name;
        driver.filter(|_| self == Self::running_driver(mode)).unwrap_or(self.name_in(engine))
    }

    /// Returns the role of the process that runs the job's program in this deploy mode.
    pub(crate) fn running_driver(mode: Option<&str>) -> Self {
        if mode == Some("client") { Self::Client } else { Self::Master }
    }
}

impl Application {
    /// Returns what the users of this application's engine call a process in this role.
    pub fn name_of(&self, role: Role) -> &'static str {
        role.name_in_mode(self.engine, self.mode.as_deref())
    }
}
