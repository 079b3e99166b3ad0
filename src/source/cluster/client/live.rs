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
use crate::source::Input;
use crate::source::reason::io_error;

/// How much of the end of each of a master's logs is searched for containers that have ended.
const TAIL_BYTES: u64 = 8 << 20;
/// The most ended containers whose logs are fetched. A job in a restart loop leaves thousands, which all say
/// the same.
const MAX_ENDED: usize = 100;

/// Each container's NodeManager, as `host:port`. The addresses come only from the ResourceManager's replies,
/// never from a log, so a log can't make yarndiag contact another server.
pub(super) type Placement = BTreeMap<ContainerId, String>;

pub(super) struct NodeLog {
    url: Url,
    bytes: u64,
}

#[derive(Default)]
pub(super) struct NodeLogs {
    pub logs: Vec<NodeLog>,
    /// The NodeManagers that did not list their logs, and why.
    pub unread: Vec<(String, RequestError)>,
}

pub(super) fn placement<'a>(containers: impl IntoIterator<Item = &'a ContainerInfo>) -> Placement {
    containers.into_iter().filter_map(|container| Some((container.id?, container.node()?.into()))).collect()
}

impl NodeLogs {
    pub fn list(web: &WebClient, placement: &Placement) -> Self {
        let mut by_node: BTreeMap<&str, Vec<ContainerId>> = BTreeMap::new();
        placement.iter().for_each(|(&container, node)| by_node.entry(node).or_default().push(container));
        let listings: Vec<_> =
            by_node.par_iter().map(|(node, containers)| Self::list_on_node(web, node, containers)).collect();
        listings.into_iter().fold(Self::default(), Self::merge)
    }

    /// Stops at the first failure, since each further container on that node would take as long to fail in
    /// the same way.
    fn list_on_node(web: &WebClient, node: &str, containers: &[ContainerId]) -> Self {
        let mut logs = Vec::new();
        let list_container = |container: &ContainerId| {
            let server = web.server(node)?;
            let url = below(&server, &["ws", "v1", "node", "containers", &container.to_string(), "logs"]);
            let mut files = match with_retries(|| web.json::<LogLists>(&url)) {
                Err(RequestError { kind: ErrorClass::NotFound, .. }) => Vec::new(),
                lists => lists?.local(),
            };
            files.sort_by(|one, other| one.file_name.cmp(&other.file_name));
            logs.extend(files.iter().map(|file| NodeLog {
                url: below(&url, &[&file.file_name]),
                bytes: file.file_size.parse().unwrap_or(0),
            }));
            Ok(())
        };
        let failure = containers.iter().try_for_each(list_container).err();
        Self { logs, unread: failure.map(|failure| (node.into(), failure)).into_iter().collect() }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.logs.extend(other.logs);
        self.unread.extend(other.unread);
        self
    }
}

impl NodeLog {
    pub fn input(self, web: &Arc<WebClient>) -> Input {
        let (web, Self { url, bytes }) = (web.clone(), self);
        let name = url.to_string();
        Input::fetched(&name, bytes, move || {
            with_retries(|| web.stream(&url)).map_err(|it| io_error(it.reason))
        })
    }
}

/// Finds the latest containers that the masters' logs mention on one line with a node of the cluster. YARN
/// lists only the containers that are alive, but the cause is often in one that died.
pub(super) fn ended_containers(
    web: &WebClient,
    masters: &NodeLogs,
    id: ApplicationId,
    nodes: &[NodeInfo],
    known: &Placement,
) -> Placement {
    let reachable = nodes.iter().filter(|node| !node.node_http_address.is_empty());
    let by_host: HashMap<_, _> =
        reachable.map(|node| (node.node_host_name.as_bytes(), &node.node_http_address)).collect();
    let mut named = Placement::new();
    for log in masters.logs.iter().filter(|log| log.bytes > 0) {
        let (mut url, mut tail) = (log.url.clone(), Vec::new());
        url.set_query(Some(&format!("size=-{TAIL_BYTES}")));
        // A failure is ignored here. The log is read again for the verdict, and the failure is reported then.
        let _ = web.stream(&url).map(|stream| stream.take(2 * TAIL_BYTES).read_to_end(&mut tail));
        for line in tail.lines() {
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
