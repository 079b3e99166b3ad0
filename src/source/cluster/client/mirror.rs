//! The *mirror* of a running application: a copy of each of its logs on the NodeManagers, in a temporary file.
//! It is brought up to date in *rounds*, and keeps the logs of a node that is lost.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use rayon::prelude::*;

use super::live::{self, OnNodes, Placement, TAIL_BYTES};
use super::log_copy::LogCopy;
use super::manager::ResourceManager;
use super::replies::{AttemptInfo, NodeInfo};
use super::web::{RequestError, WebClient};
use crate::ids::{ApplicationId, ContainerId};
use crate::message::{Argument, Text, message};
use crate::source::Spool;

/// A container that is no longer alive is asked for until it has not changed for this many rounds. YARN drops
/// it from the list before its process has written its last lines.
const QUIET_ROUNDS: u32 = 2;
/// A node's failure is told once it has lasted this many rounds. A single one may be a log that was just rolled.
const FAILED_ROUNDS: u32 = 2;
/// A node that fails is left alone for this many times as long as that took, so that it slows few rounds.
const REST_FACTOR: u32 = 4;
/// How long the list of the cluster's nodes is used before it is fetched again.
const NODE_LIST_AGE: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct Mirror {
    spool: Mutex<Spool>,
    known: Placement,
    nodes: BTreeMap<String, Node>,
    node_list: Option<(Instant, Vec<NodeInfo>)>,
    unlisted: Option<RequestError>,
}

#[derive(Default)]
struct Node {
    containers: BTreeMap<ContainerId, Container>,
    failure: Option<RequestError>,
    failed_rounds: u32,
    rests_until: Option<Instant>,
}

#[derive(Default)]
struct Container {
    logs: BTreeMap<String, LogCopy>,
    is_master: bool,
    is_alive: bool,
    quiet_rounds: u32,
}

/// What a round did.
#[derive(Default)]
pub(super) struct Round {
    pub has_changed: bool,
    /// How many containers were asked for.
    pub requests: u32,
    pub notices: Vec<Text>,
}

impl Mirror {
    /// Learns which containers there are, from the ResourceManager and from the new lines of the masters' logs.
    pub fn find_containers(
        &mut self,
        manager: &ResourceManager,
        id: ApplicationId,
        attempts: &[AttemptInfo],
        has_ended: bool,
    ) {
        for (container, node) in live::placement(attempts.iter().map(|attempt| &attempt.master)) {
            self.container(container, node).is_master = true;
        }
        let alive = attempts.last().filter(|_| !has_ended).map(|attempt| manager.containers(id, attempt));
        match alive.transpose() {
            Ok(alive) => {
                self.containers().for_each(|container| container.is_alive = false);
                for (container, node) in live::placement(alive.iter().flatten()) {
                    self.container(container, node).is_alive = true;
                }
                self.unlisted = None;
            }
            // Without the list, any container that has logs may be alive.
            Err(failure) => {
                let is_open =
                    |container: &Container| container.is_master || container.quiet_rounds < QUIET_ROUNDS;
                self.containers().for_each(|container| container.is_alive = is_open(container));
                self.unlisted = Some(failure);
            }
        }
    }

    /// Adds the containers that started and ended between two rounds. Returns whether there were any.
    pub fn find_ended(&mut self, manager: &ResourceManager, id: ApplicationId) -> bool {
        let masters = self.containers().filter(|container| container.is_master);
        let new = masters.flat_map(|master| master.logs.values_mut()).map(|log| log.take_new(TAIL_BYTES));
        let new: Vec<_> = new.filter(|lines| lines.contains_str("container_")).collect();
        if !new.is_empty() && self.node_list.as_ref().is_none_or(|(at, _)| at.elapsed() > NODE_LIST_AGE) {
            self.node_list =
                manager.nodes().ok().map(|nodes| (Instant::now(), nodes)).or(self.node_list.take());
        }
        let nodes = self.node_list.as_ref().map_or(&[][..], |(_, nodes)| nodes);
        let ended = live::ended_containers(new, id, nodes, &self.known);
        let are_any = !ended.is_empty();
        let is_alive = self.unlisted.is_some();
        ended.into_iter().for_each(|(container, node)| self.container(container, node).is_alive = is_alive);
        are_any
    }

    /// Fetches what is new on each node.
    pub fn fetch(&mut self, web: &WebClient) -> Round {
        let rounds = self.nodes.par_iter_mut().map(|(address, node)| node.fetch(address, web, &self.spool));
        rounds.reduce(Round::default, Round::merge)
    }

    /// See [`LogCopy::to_input`] for `is_final`.
    pub fn copies(&self, is_final: bool) -> OnNodes {
        let containers = self.known.iter().map(|(id, node)| &self.nodes[node].containers[id]);
        let failure = |(address, node): (&String, &Node)| Some((address.clone(), node.failure.clone()?));
        OnNodes {
            logs: containers.flat_map(|it| it.logs.values()).map(|log| log.to_input(is_final)).collect(),
            lost: self.nodes.values().filter_map(Node::name_if_lost).collect(),
            asked: self.nodes.keys().cloned().collect(),
            unread: self.nodes.iter().filter_map(failure).collect(),
            unlisted: self.unlisted.clone(),
        }
    }

    fn container(&mut self, id: ContainerId, node: String) -> &mut Container {
        let node = self.known.entry(id).or_insert(node);
        self.nodes.entry(node.clone()).or_default().containers.entry(id).or_default()
    }

    fn containers(&mut self) -> impl Iterator<Item = &mut Container> {
        self.nodes.values_mut().flat_map(|node| node.containers.values_mut())
    }
}

impl Round {
    pub fn merge(self, other: Self) -> Self {
        Self {
            has_changed: self.has_changed || other.has_changed,
            requests: self.requests + other.requests,
            notices: [self.notices, other.notices].concat(),
        }
    }
}

impl Node {
    fn name_if_lost(&self) -> Option<String> {
        self.failure.as_ref().filter(|failure| failure.kind.is_outage())?;
        self.containers.values().flat_map(|it| it.logs.values()).next().map(|log| log.node().into())
    }

    fn fetch(&mut self, address: &str, web: &WebClient, spool: &Mutex<Spool>) -> Round {
        let (mut round, start) = (Round::default(), Instant::now());
        if self.rests_until.is_some_and(|until| start < until) {
            return round;
        }
        let open = self.containers.iter_mut().filter(|(_, it)| it.is_alive || it.quiet_rounds < QUIET_ROUNDS);
        self.failure = live::for_each_container(open, |(&id, container)| {
            round.requests += 1;
            let mut has_changed = false;
            let fetched = container.fetch(live::list_logs(web, address, id)?, web, spool, &mut has_changed);
            round.has_changed |= has_changed;
            let is_quiet = !has_changed && !container.is_alive && fetched.is_ok();
            container.quiet_rounds = if is_quiet { container.quiet_rounds + 1 } else { 0 };
            fetched
        });
        let host = Argument::Host(address.into());
        let failed_rounds = if self.failure.is_some() { self.failed_rounds + 1 } else { 0 };
        round.notices.extend(
            match (&self.failure, std::mem::replace(&mut self.failed_rounds, failed_rounds)) {
                (Some(failure), _) if failed_rounds == FAILED_ROUNDS => {
                    Some(message!(follow_node_fails, host = host, reason = failure.reason.clone()))
                }
                (None, FAILED_ROUNDS..) => Some(message!(follow_node_is_back, host = host)),
                _ => None,
            },
        );
        let is_out =
            self.failure.as_ref().is_some_and(|it| it.kind.is_outage()) && failed_rounds >= FAILED_ROUNDS;
        self.rests_until = is_out.then(|| Instant::now() + start.elapsed() * REST_FACTOR);
        round
    }
}

impl Container {
    /// A log that is no longer listed keeps its copy, since the node deletes what it has uploaded.
    fn fetch(
        &mut self,
        listed: Vec<live::NodeLog>,
        web: &WebClient,
        spool: &Mutex<Spool>,
        has_changed: &mut bool,
    ) -> Result<(), RequestError> {
        let (mut rolled, mut new) = (Vec::new(), Vec::new());
        for log in listed {
            match self.logs.get_mut(&log.name) {
                Some(copy) if copy.is_current(&log) => continue,
                Some(copy) => {
                    *has_changed = true;
                    if copy.extend(&log, web, spool)? {
                        continue;
                    }
                    rolled.push(copy.clone());
                }
                None => {}
            }
            new.push(log);
        }
        // Rolling renames logs, so one with a new name may continue the copy that was made under its old one.
        rolled.sort_by_key(LogCopy::len);
        for log in new {
            let mut candidates = rolled.iter().rev().cloned().chain([LogCopy::default()]);
            let mut copy = candidates.next().unwrap_or_default();
            while !copy.extend(&log, web, spool)? {
                copy = candidates.next().unwrap_or_default();
            }
            self.logs.insert(log.name, copy);
            *has_changed = true;
        }
        Ok(())
    }
}
