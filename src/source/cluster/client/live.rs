//! Lists and fetches the logs that are still on the NodeManagers, because the application is running or its
//! logs were not aggregated.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;
use reqwest::Url;

use super::replies::{ContainerInfo, LogLists, NodeInfo};
use super::web::{ErrorClass, RequestError, WebClient, below, with_retries};
use crate::ids::{ApplicationId, ContainerId};
use crate::source::reason::io_error;
use crate::source::{Input, Stream};

/// How much of the end of each of a master's logs is searched for containers that have ended.
pub(super) const TAIL_BYTES: u64 = 8 << 20;
/// The most ended containers whose logs are fetched. A job in a restart loop leaves thousands, which all say
/// the same.
const MAX_ENDED: usize = 100;

/// Each container's NodeManager, as `host:port`. The addresses come only from the ResourceManager's replies,
/// never from a log, so a log can't make yarndiag contact another server.
pub(super) type Placement = BTreeMap<ContainerId, String>;

/// A log, as its NodeManager lists it.
pub(super) struct NodeLog {
    pub url: Url,
    pub name: String,
    pub bytes: u64,
    pub modified: String,
}

#[derive(Default)]
pub(super) struct NodeLogs {
    pub logs: Vec<NodeLog>,
    /// The NodeManagers that did not list all their logs, and why.
    pub unread: Vec<(String, RequestError)>,
}

/// What the NodeManagers gave of an application.
#[derive(Default)]
pub(super) struct OnNodes {
    /// Each log, with its node's name as in an aggregated file's name, if that is known.
    pub logs: Vec<(String, Input)>,
    /// The names of the nodes that gave logs while the application was followed, and no longer answer.
    pub lost: Vec<String>,
    pub asked: Vec<String>,
    pub unread: Vec<(String, RequestError)>,
    /// Why the containers that are alive could not be listed.
    pub unlisted: Option<RequestError>,
}

pub(super) fn placement<'a>(containers: impl IntoIterator<Item = &'a ContainerInfo>) -> Placement {
    containers.into_iter().filter_map(|container| Some((container.id?, container.node()?.into()))).collect()
}

/// Lists a container's logs by name. The list is empty if the node has none: it then says so or, if it has a
/// `yarn.log.server.web-service.url`, redirects to that server, which reads the same log folder as yarndiag.
pub(super) fn list_logs(
    web: &WebClient,
    node: &str,
    container: ContainerId,
) -> Result<Vec<NodeLog>, RequestError> {
    let url = below(&web.server(node)?, &["ws", "v1", "node", "containers", &container.to_string(), "logs"]);
    let mut files = match with_retries(|| web.json::<LogLists>(&url)) {
        Err(RequestError { kind: ErrorClass::NotFound | ErrorClass::Redirected, .. }) => Vec::new(),
        lists => lists?.local(),
    };
    files.sort_by(|one, other| one.file_name.cmp(&other.file_name));
    let logs = files.into_iter().map(|file| NodeLog {
        url: below(&url, &[&file.file_name]),
        name: file.file_name,
        bytes: file.file_size.parse().unwrap_or(0),
        modified: file.last_modified_time,
    });
    Ok(logs.collect())
}

/// Makes a call for each of one node's containers, and returns the first failure. One container's failure
/// doesn't stop the others, but that of the node itself does.
pub(super) fn for_each_container<T>(
    containers: impl IntoIterator<Item = T>,
    mut call: impl FnMut(T) -> Result<(), RequestError>,
) -> Option<RequestError> {
    let mut first = None;
    for failure in containers.into_iter().filter_map(|container| call(container).err()) {
        if failure.kind.is_outage() {
            return Some(failure);
        }
        first.get_or_insert(failure);
    }
    first
}

impl NodeLogs {
    pub fn list(web: &WebClient, placement: &Placement) -> Self {
        let mut by_node: BTreeMap<&str, Vec<ContainerId>> = BTreeMap::new();
        placement.iter().for_each(|(&container, node)| by_node.entry(node).or_default().push(container));
        let listings: Vec<_> =
            by_node.par_iter().map(|(node, containers)| Self::list_on_node(web, node, containers)).collect();
        listings.into_iter().fold(Self::default(), Self::merge)
    }

    fn list_on_node(web: &WebClient, node: &str, containers: &[ContainerId]) -> Self {
        let mut logs = Vec::new();
        let failure =
            for_each_container(containers, |&id| list_logs(web, node, id).map(|more| logs.extend(more)));
        Self { logs, unread: failure.map(|failure| (node.into(), failure)).into_iter().collect() }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.logs.extend(other.logs);
        self.unread.extend(other.unread);
        self
    }

    /// Fetches the end of each log, one after another.
    pub fn tails(&self, web: &WebClient) -> impl Iterator<Item = Vec<u8>> {
        self.logs.iter().filter(|log| log.bytes > 0).map(|log| {
            let mut tail = Vec::new();
            // A failure is ignored here. The log is read again for the verdict, and the failure is reported then.
            let _ = log
                .last_bytes(web, TAIL_BYTES)
                .map(|stream| stream.take(2 * TAIL_BYTES).read_to_end(&mut tail));
            tail
        })
    }
}

impl NodeLog {
    pub fn input(self, web: &Arc<WebClient>) -> Input {
        let (web, Self { url, bytes, .. }) = (web.clone(), self);
        let name = url.to_string();
        Input::fetched(&name, bytes, move || {
            with_retries(|| web.stream(&url)).map_err(|it| io_error(it.reason))
        })
    }

    /// Fetches at most `count` bytes from the end, between a header and a trailer as `yarn logs` prints them.
    pub fn last_bytes(&self, web: &WebClient, count: u64) -> Result<Stream, RequestError> {
        let mut url = self.url.clone();
        url.set_query(Some(&format!("size=-{count}")));
        web.stream(&url)
    }
}

/// Finds the latest containers that the masters' logs mention on one line with a node of the cluster. YARN
/// lists only the containers that are alive, but the cause is often in one that died.
pub(super) fn ended_containers(
    masters_logs: impl IntoIterator<Item = Vec<u8>>,
    id: ApplicationId,
    nodes: &[NodeInfo],
    known: &Placement,
) -> Placement {
    let reachable = nodes.iter().filter(|node| !node.node_http_address.is_empty());
    let by_host: HashMap<_, _> =
        reachable.map(|node| (node.node_host_name.as_bytes(), &node.node_http_address)).collect();
    let mut named = Placement::new();
    for log in masters_logs {
        for line in log.lines() {
            let ids =
                line.find_iter("container_").filter_map(|at| Some(ContainerId::parse(&line[at..]).ok()?.1));
            let Some(container) = ids.into_iter().find(|it| it.application == id && !known.contains_key(it))
            else {
                continue;
            };
            let words = line.split(|&byte| !(byte.is_ascii_alphanumeric() || b".-".contains(&byte)));
            if let Some(node) = words.filter_map(|word| by_host.get(word.trim_end_with(|c| c == '.'))).next()
            {
                named.entry(container).or_insert_with(|| node.to_string());
            }
        }
    }
    named.into_iter().rev().take(MAX_ENDED).collect()
}
