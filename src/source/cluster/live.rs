//! The logs that are still on the NodeManagers.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;
use reqwest::Url;

use super::replies::{Container, LogLists, Node};
use super::web::{Failure, Kind, Web, below, retried};
use crate::Input;
use crate::ids::{ApplicationId, ContainerId};

/// How much of the end of each of a master's logs is searched for containers that have ended.
const TAIL_BYTES: u64 = 8 << 20;
/// A job in a restart loop leaves thousands, which say the same.
const MAX_ENDED: usize = 100;

/// Each container's NodeManager, as `host:port`. Only the ResourceManager's replies are a source of these.
pub(super) type Placement = BTreeMap<ContainerId, String>;

pub(super) struct Log {
    url: Url,
    bytes: u64,
}

#[derive(Default)]
pub(super) struct Listing {
    pub logs: Vec<Log>,
    /// The NodeManagers that did not list their logs, and why.
    pub unread: Vec<(String, Failure)>,
}

pub(super) fn placement<'a>(containers: impl IntoIterator<Item = &'a Container>) -> Placement {
    containers.into_iter().filter_map(|container| Some((container.id?, container.node()?.into()))).collect()
}

impl Listing {
    pub fn of(web: &Web, placement: &Placement) -> Self {
        let mut by_node: BTreeMap<&str, Vec<ContainerId>> = BTreeMap::new();
        placement.iter().for_each(|(&container, node)| by_node.entry(node).or_default().push(container));
        let listings: Vec<_> =
            by_node.par_iter().map(|(node, containers)| Self::of_node(web, node, containers)).collect();
        listings.into_iter().fold(Self::default(), Self::and)
    }

    /// Stops at a failure, since each further container would wait as long for the same.
    fn of_node(web: &Web, node: &str, containers: &[ContainerId]) -> Self {
        let mut logs = Vec::new();
        let list = |container: &ContainerId| {
            let server = web.server(node)?;
            let url = below(&server, &["ws", "v1", "node", "containers", &container.to_string(), "logs"]);
            let mut files = match retried(|| web.json::<LogLists>(&url)) {
                Err(Failure { kind: Kind::Unknown, .. }) => Vec::new(),
                lists => lists?.local(),
            };
            files.sort_by(|one, other| one.file_name.cmp(&other.file_name));
            logs.extend(files.iter().map(|file| Log {
                url: below(&url, &[&file.file_name]),
                bytes: file.file_size.parse().unwrap_or(0),
            }));
            Ok(())
        };
        let failure = containers.iter().try_for_each(list).err();
        Self { logs, unread: failure.map(|failure| (node.into(), failure)).into_iter().collect() }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.logs.extend(other.logs);
        self.unread.extend(other.unread);
        self
    }
}

impl Log {
    pub fn input(self, web: &Arc<Web>) -> Input {
        let (web, Self { url, bytes }) = (web.clone(), self);
        let name = url.to_string();
        Input::fetched(&name, bytes, move || {
            retried(|| web.stream(&url)).map_err(|it| io::Error::other(it.to_string()))
        })
    }
}

/// The latest containers that the masters' logs name beside one of the cluster's nodes. YARN lists
/// only those that are alive, while the cause is often in one that died.
pub(super) fn named_in(
    web: &Web,
    masters: &Listing,
    id: ApplicationId,
    nodes: &[Node],
    known: &Placement,
) -> Placement {
    let reachable = nodes.iter().filter(|node| !node.node_http_address.is_empty());
    let by_host: HashMap<_, _> =
        reachable.map(|node| (node.node_host_name.as_bytes(), &node.node_http_address)).collect();
    let mut named = Placement::new();
    for log in masters.logs.iter().filter(|log| log.bytes > 0) {
        let (mut url, mut tail) = (log.url.clone(), Vec::new());
        url.set_query(Some(&format!("size=-{TAIL_BYTES}")));
        // The log is read again for the verdict, which then reports a failure.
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
