//! The parts of YARN's JSON that are used here.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};

use crate::format::Report;
use crate::ids::ContainerId;

const STARTING_MILLIS: i64 = 15_000;
const UPLOADING_MILLIS: u64 = 60_000;

/// Jersey writes some lists of one as that one, and an empty list as null.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Many<T> {
    List(Vec<T>),
    One(Option<T>),
}

/// The ResourceManager's `AppInfo`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Application {
    #[serde(flatten)]
    pub report: Report,
    /// In milliseconds since 1970.
    #[serde(default)]
    pub finished_time: i64,
    #[serde(default)]
    pub elapsed_time: Option<i64>,
    #[serde(default)]
    pub log_aggregation_status: String,
}

/// An attempt whose master was never placed has an empty container and node.
#[derive(Deserialize)]
pub(super) struct Attempt {
    pub id: u32,
    /// `host:port`, after which the node's aggregated file is named.
    #[serde(default, rename = "nodeId")]
    pub node_id: String,
    #[serde(flatten)]
    pub master: Container,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Container {
    #[serde(default, rename = "containerId", deserialize_with = "container_id")]
    pub id: Option<ContainerId>,
    /// `host:port` of its NodeManager, with a scheme before it in a list of containers.
    #[serde(default)]
    pub node_http_address: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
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
        container_logs_info: Many<LogList>,
    },
    Empty(()),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LogList {
    pub log_aggregation_type: String,
    pub container_log_info: Option<Many<LogFile>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LogFile {
    pub file_name: String,
    #[serde(default)]
    pub file_size: String,
}

fn container_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ContainerId>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|id| id.parse().ok()))
}

impl<T> Many<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::List(all) => all,
            Self::One(one) => one.into_iter().collect(),
        }
    }
}

impl Application {
    pub fn has_ended(&self) -> bool {
        ["FINISHED", "FAILED", "KILLED"].contains(&self.report.state.as_str())
    }

    /// Every application waits a little for its master, in the same words as one that is stuck.
    pub fn is_starting(&self) -> bool {
        let is_new = self.elapsed_time.is_some_and(|age| age < STARTING_MILLIS);
        is_new && !self.has_ended() && self.report.state != "RUNNING"
    }

    /// The nodes upload their logs within seconds of the end.
    pub fn is_uploading(&self) -> bool {
        self.has_ended()
            && self.finished_time.abs_diff(Timestamp::now().as_millisecond()) < UPLOADING_MILLIS
            && ["NOT_START", "RUNNING", "RUNNING_WITH_FAILURE"]
                .contains(&self.log_aggregation_status.as_str())
    }
}

impl Container {
    /// `host:port`, if it was placed.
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
        local.filter_map(|list| list.container_log_info).flat_map(Many::into_vec).collect()
    }
}
