//! Collects everything about an application that the ResourceManager knows: its attempts, the load of its
//! queue, and its logs, whether they are aggregated or still on the nodes.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use super::folder::{self, FolderSearch};
use super::live::{self, NodeLogs};
use super::manager::ResourceManager;
use super::replies::{AppInfo, AttemptInfo, NodeInfo};
use super::web::{RequestError, WebClient};
use super::{capacity, unavailable};
use crate::error::Result;
use crate::ids::{ApplicationId, without_port};
use crate::message::{Argument, Text, message};
use crate::source::Input;
use crate::source::cluster::{Found, REPORT};
use crate::source::reason::Impact;
use crate::source::store::Stores;

/// How often the ResourceManager is polled, once a second, while the application is in a temporary state.
const POLLS: u32 = 20;

pub(super) struct ApplicationQuery<'a> {
    id: ApplicationId,
    web: &'a Arc<WebClient>,
    manager: ResourceManager<'a>,
    /// An input for each part of the report that could not be fetched.
    unread: Vec<Input>,
}

impl<'a> ApplicationQuery<'a> {
    pub fn new(id: ApplicationId, web: &'a Arc<WebClient>, manager: ResourceManager<'a>) -> Self {
        Self { id, web, manager, unread: Vec::new() }
    }

    pub fn run(mut self, application: AppInfo, stores: &Stores) -> Result<Found> {
        let application = self.wait_while(AppInfo::is_starting, application);
        let attempts = self.manager.attempts(self.id);
        let is_placed = !attempts.as_ref().is_ok_and(|all| all.iter().all(|it| it.master.node().is_none()));
        let attempts = self.or_warn(message!(cluster_attempt_list), attempts).unwrap_or_default();
        let application =
            if is_placed { self.wait_while(AppInfo::is_uploading, application) } else { application };
        let mut lines: Vec<_> = attempts.iter().filter_map(attempt_line).collect();
        lines.push(format!("Application Submitter : {}", application.report.user));
        let mut nodes = Vec::new();
        if !application.has_ended() {
            let scheduler = self.manager.scheduler();
            let scheduler = self.or_warn(message!(cluster_queue_load), scheduler);
            lines.extend(scheduler.and_then(|it| capacity::queue_line(&it, &application.report.queue)));
            let known = self.manager.nodes();
            let known = self.or_warn(message!(cluster_node_list), known);
            lines.extend(known.as_deref().map(capacity::nodes_line));
            nodes = known.unwrap_or_default();
        }
        let logs = if is_placed { self.logs(&application, &attempts, nodes, stores)? } else { Vec::new() };
        let text = application.report.to_status_text(&lines);
        let report =
            Input::fetched(REPORT, text.len() as u64, move || Ok(Box::new(Cursor::new(text.clone()))));
        Ok(Found { report: [report].into_iter().chain(self.unread).collect(), logs })
    }

    /// Returns a reply that the verdict can do without. If the request failed, it adds a warning about
    /// `subject`.
    fn or_warn<T>(&mut self, subject: Text, reply: std::result::Result<T, RequestError>) -> Option<T> {
        let warn = |failure: RequestError| {
            let reason =
                message!(cluster_manager_failed, host = self.manager.host(), reason = failure.reason);
            self.unread.push(unavailable(subject, reason, Impact::NothingLost));
        };
        reply.map_err(warn).ok()
    }

    /// Polls the ResourceManager while the application is in a temporary state, and returns its latest
    /// report.
    fn wait_while(&self, is_temporary: fn(&AppInfo) -> bool, mut application: AppInfo) -> AppInfo {
        for _ in 0..POLLS {
            if !is_temporary(&application) {
                break;
            }
            std::thread::sleep(Duration::from_secs(1));
            let Ok(Some(later)) = self.manager.application(self.id) else { break };
            application = later;
        }
        application
    }

    fn logs(
        &self,
        application: &AppInfo,
        attempts: &[AttemptInfo],
        nodes: Vec<NodeInfo>,
        stores: &Stores,
    ) -> Result<Vec<Input>> {
        let lost = |subject, reason| unavailable(subject, reason, Impact::LogsLost);
        let status = application.log_aggregation_status.as_str();
        // While the application is running, its folder has files only if rolling aggregation is on.
        let has_uploads = status != "DISABLED" && (application.has_ended() || status != "NOT_START");
        let user = Some(application.report.user.as_str()).filter(|user| !user.is_empty());
        let mut search =
            if has_uploads { folder::search(stores, self.id, user)? } else { FolderSearch::default() };
        let mut logs = std::mem::take(&mut search.files);
        if application.has_ended() && !logs.is_empty() {
            let node = attempts.last().map(|last| last.node_id.replace(':', "_")).unwrap_or_default();
            if logs.iter().all(|file| !file.name.contains(&node)) {
                let reason = message!(
                    cluster_node_uploaded_nothing,
                    host = Argument::Host(without_port(&node).into())
                );
                logs.push(lost(message!(cluster_last_master_log), reason));
            } else if ["RUNNING", "RUNNING_WITH_FAILURE", "FAILED"].contains(&status) {
                let reason = message!(cluster_aggregation_incomplete, status = Argument::Code(status.into()));
                logs.push(lost(message!(cluster_part_of_logs), reason));
            }
            return Ok(logs);
        }
        let (listing, unlisted) = self.on_nodes(application, attempts, nodes);
        logs.extend(listing.logs.into_iter().map(|log| log.input(self.web)));
        if has_uploads && (logs.is_empty() || !search.unread.is_empty()) {
            let reason = search.why_empty();
            // A master that never started leaves no logs, so an empty folder alone doesn't mean that logs are
            // lost.
            let impact = if search.unread.is_empty() { Impact::NothingLost } else { Impact::LogsLost };
            logs.push(unavailable(message!(cluster_log_folder), reason, impact));
        }
        // The nodes forget an application once they have uploaded its logs, so their failures then don't
        // matter.
        if !application.has_ended() || !["SUCCEEDED", "TIME_OUT"].contains(&status) {
            logs.extend(unlisted.map(|failure| lost(message!(cluster_container_list), failure.reason)));
            logs.extend(listing.unread.into_iter().map(|(node, failure)| {
                lost(message!(cluster_node_manager, host = Argument::Host(node)), failure.reason)
            }));
        }
        Ok(logs)
    }

    /// Lists the logs that are on the NodeManagers. It also returns the error if the live containers could
    /// not be listed.
    fn on_nodes(
        &self,
        application: &AppInfo,
        attempts: &[AttemptInfo],
        nodes: Vec<NodeInfo>,
    ) -> (NodeLogs, Option<RequestError>) {
        let mut known = live::placement(attempts.iter().map(|attempt| &attempt.master));
        let masters = NodeLogs::list(self.web, &known);
        let running = attempts.last().filter(|_| !application.has_ended());
        let (alive, unlisted) =
            match running.map(|attempt| self.manager.containers(self.id, attempt)).transpose() {
                Ok(alive) => (live::placement(alive.iter().flatten()), None),
                Err(failure) => (Default::default(), Some(failure)),
            };
        let mut workers: live::Placement =
            alive.into_iter().filter(|(id, _)| !known.contains_key(id)).collect();
        known.extend(workers.clone());
        if !masters.logs.is_empty() {
            let nodes = if nodes.is_empty() { self.manager.nodes().unwrap_or_default() } else { nodes };
            workers.extend(live::ended_containers(self.web, &masters, self.id, &nodes, &known));
        }
        workers.retain(|_, node| masters.unread.iter().all(|(silent, _)| silent != node));
        (masters.merge(NodeLogs::list(self.web, &workers)), unlisted)
    }
}

fn attempt_line(attempt: &AttemptInfo) -> Option<String> {
    let (container, host) = (attempt.master.id?, without_port(attempt.master.node()?));
    Some(format!("Attempt Master Container : {container} on {host}"))
}
