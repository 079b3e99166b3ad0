//! The parts of YARN's JSON replies that the client uses. The types are named after Hadoop's own.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};

use crate::ids::ContainerId;
use crate::source::cluster::ApplicationReport;

pub(super) const FINAL_STATES: [&str; 3] = ["FINISHED", "FAILED", "KILLED"];
/// How long after its submission an application still counts as starting.
pub(super) const STARTING_MILLIS: u64 = 15_000;
/// How long after an application's end the upload of its logs is waited for.
pub(super) const UPLOADING_MILLIS: u64 = 60_000;

/// A list as Jersey, YARN's web framework, writes it: a list of one item may be just that item, and an empty
/// list may be null.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum OneOrMany<T> {
    List(Vec<T>),
    One(Option<T>),
}

/// An application's report, with the further fields that decide whether to wait for it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AppInfo {
    #[serde(flatten)]
    pub report: ApplicationReport,
    /// When it ended, in milliseconds since 1970.
    #[serde(default)]
    pub finished_time: i64,
    #[serde(default)]
    pub elapsed_time: Option<i64>,
    #[serde(default)]
    pub log_aggregation_status: String,
    /// Whether its master runs outside YARN, and so has no container.
    #[serde(default)]
    pub unmanaged_application: bool,
    /// The address of the latest master's logs, which has its container's id.
    #[serde(default)]
    am_container_logs: String,
    #[serde(default)]
    am_host_http_address: String,
}

/// One attempt of an application. If its master never got a container, the container and the node are empty.
#[derive(Deserialize)]
pub(super) struct AttemptInfo {
    pub id: u32,
    /// The master's node as `host:port`. The node's aggregated file is named after it.
    #[serde(default, rename = "nodeId")]
    pub node_id: String,
    #[serde(flatten)]
    pub master: ContainerInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ContainerInfo {
    #[serde(default, rename = "containerId", deserialize_with = "container_id")]
    pub id: Option<ContainerId>,
    /// The `host:port` of its NodeManager. In a list of containers, a scheme comes before it.
    #[serde(default)]
    pub node_http_address: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NodeInfo {
    pub state: String,
    pub node_host_name: String,
    #[serde(default, rename = "nodeHTTPAddress")]
    pub node_http_address: String,
    #[serde(default, rename = "usedMemoryMB")]
    pub used_memory_mb: i64,
    #[serde(default, rename = "availMemoryMB")]
    pub avail_memory_mb: i64,
}

/// A NodeManager's list of one container's logs, on its disks and aggregated.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum LogLists {
    Bare(Vec<LogList>),
    #[serde(rename_all = "camelCase")]
    Named {
        container_logs_info: OneOrMany<LogList>,
    },
    Empty(()),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LogList {
    pub log_aggregation_type: String,
    pub container_log_info: Option<OneOrMany<LogFile>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LogFile {
    pub file_name: String,
    #[serde(default)]
    pub file_size: String,
    #[serde(default)]
    pub last_modified_time: String,
}

fn container_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ContainerId>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|id| id.parse().ok()))
}

impl<T> OneOrMany<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::List(all) => all,
            Self::One(one) => one.into_iter().collect(),
        }
    }
}

impl AppInfo {
    pub fn has_ended(&self) -> bool {
        FINAL_STATES.contains(&self.report.state.as_str())
    }

    /// The latest attempt, as far as the report tells of it.
    pub fn latest_attempt(&self) -> Option<AttemptInfo> {
        let container: ContainerId = self
            .am_container_logs
            .split('/')
            .find_map(|part| part.parse().ok().filter(|_| part.starts_with("container_")))?;
        let master =
            ContainerInfo { id: Some(container), node_http_address: self.am_host_http_address.clone() };
        Some(AttemptInfo { id: container.attempt, node_id: String::new(), master })
    }

    /// Whether it was only just submitted. Every application waits briefly for its master, and its report
    /// then reads the same as that of one that is stuck.
    pub fn is_starting(&self) -> bool {
        let is_new = self.elapsed_time.is_some_and(|age| age < STARTING_MILLIS.cast_signed());
        is_new && !self.has_ended() && self.report.state != "RUNNING"
    }

    /// Whether it has only just ended, and its nodes are still uploading the logs. That normally takes
    /// seconds.
    pub fn is_uploading(&self) -> bool {
        self.has_ended()
            && self.finished_time.abs_diff(Timestamp::now().as_millisecond()) < UPLOADING_MILLIS
            && ["NOT_START", "RUNNING", "RUNNING_WITH_FAILURE"]
                .contains(&self.log_aggregation_status.as_str())
    }
}

impl ContainerInfo {
    /// Returns its NodeManager's `host:port`, if it was placed on a node.
    pub fn node(&self) -> Option<&str> {
        self.node_http_address.rsplit("//").next().filter(|node| self.id.is_some() && node.contains(':'))
    }
}

impl LogLists {
    /// The logs that are on the node's own disks.
    pub fn local(self) -> Vec<LogFile> {
        let lists = match self {
            Self::Bare(lists) => lists,
            Self::Named { container_logs_info: lists } => lists.into_vec(),
            Self::Empty(()) => Vec::new(),
        };
        let local = lists.into_iter().filter(|list| list.log_aggregation_type == "LOCAL");
        local.filter_map(|list| list.container_log_info).flat_map(OneOrMany::into_vec).collect()
    }
}
