//! The containers whose logs were read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::engine::EngineNames;
use super::{Application, Engine};

/// A container and its logs. Text that names no container has a null `container`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Container {
    /// Its id.
    pub container: Option<String>,
    /// As `yarn logs` names it: `host_port`.
    pub node: Option<String>,
    /// Null if its logs don't show it.
    pub role: Option<Role>,
    /// Those that the input holds.
    pub logs: Vec<Log>,
    /// Of the first record in its logs that has a time, written as in evidence. Absent if none has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_time: Option<String>,
    /// Of the last such record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_time: Option<String>,
}

/// Whose output a log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The ApplicationMaster: Flink's JobManager, Spark's driver in cluster mode.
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
    /// As in evidence.
    pub log_type: Option<String>,
    /// The bytes that the input holds, which may be fewer than the log had.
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
