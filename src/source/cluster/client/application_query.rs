//! Collects everything about an application that yarndiag's own clients can get: its attempts, the load of
//! its queue, and its logs, whether they are aggregated or still on the nodes.

use std::collections::BTreeSet;
use std::time::Duration;

use super::capacity;
use super::fetched::{Fetched, Gap, Logs, gap};
use super::folder;
use super::live::{self, NodeLogs, OnNodes};
use super::manager::{Answer, ResourceManager};
use super::replies::{AppInfo, AttemptInfo, NodeInfo};
use super::web::RequestError;
use crate::ids::{ApplicationId, without_port};
use crate::message::{Argument, Text, list, message};
use crate::source::reason::Impact;
use crate::source::store::Stores;

/// How often a server is polled, once a second, while the application is in a temporary state.
const POLLS: u32 = 20;

struct ApplicationQuery<'a> {
    id: ApplicationId,
    stores: &'a Stores,
    manager: ResourceManager,
    report_gaps: Vec<Gap>,
}

/// `copies` are the logs that were fetched while the application was followed. With them, the NodeManagers are
/// not asked again.
pub(super) fn fetch(id: ApplicationId, stores: &Stores, answer: Answer, copies: Option<OnNodes>) -> Fetched {
    match answer {
        Ok((manager, application)) => {
            ApplicationQuery { id, stores, manager, report_gaps: Vec::new() }.run(application, copies)
        }
        Err(why_no_report) => {
            // An application that was running a moment ago may be uploading.
            let mut logs = search_folder(stores, id, None, copies.is_some());
            add_not_uploaded(&mut logs, copies.unwrap_or_default());
            Fetched { report: Err(why_no_report), report_gaps: Vec::new(), logs }
        }
    }
}

/// Returns the report without the load of the queue, which takes long to fetch on a large cluster.
pub(super) fn plain_report(application: &AppInfo, attempts: &[AttemptInfo]) -> String {
    application.report.to_status_text(&report_lines(application, attempts))
}

/// Says that the caller may not view the application, and what to do about it.
pub(super) fn restriction(manager: &ResourceManager) -> Text {
    message!(cluster_restricted, host = manager.host())
}

impl ApplicationQuery<'_> {
    fn run(mut self, application: AppInfo, copies: Option<OnNodes>) -> Fetched {
        let application = self.wait_while(AppInfo::is_starting, application);
        let attempts = self.manager.attempts(self.id);
        let has_started = may_have_started(&application, attempts.as_deref().ok());
        let attempts = self.or_warn(message!(cluster_attempt_list), attempts);
        let attempts = attempts.unwrap_or_else(|| Vec::from_iter(application.latest_attempt()));
        let application =
            if has_started { self.wait_while(AppInfo::is_uploading, application) } else { application };
        let mut lines = report_lines(&application, &attempts);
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
        let mut logs = self.aggregated(&application, has_started);
        if application.has_ended() && !logs.inputs.is_empty() {
            check_uploads(&mut logs, &application, &attempts, copies.unwrap_or_default());
        } else if has_started {
            let on_nodes = copies.unwrap_or_else(|| self.on_nodes(&application, &attempts, nodes));
            self.add_from_nodes(&mut logs, &application, on_nodes);
        } else {
            logs.never_started = true;
            logs.gaps.extend(self.restriction_gap(&application));
        }
        Fetched { report: Ok(application.report.to_status_text(&lines)), report_gaps: self.report_gaps, logs }
    }

    /// Returns a reply that the verdict can do without. If the request failed, it adds a warning about
    /// `subject`.
    fn or_warn<T>(&mut self, subject: Text, reply: Result<T, RequestError>) -> Option<T> {
        let warn = |failure: RequestError| {
            let reason =
                message!(cluster_manager_failed, host = self.manager.host(), reason = failure.reason);
            self.report_gaps.push(gap(subject, reason, Impact::NothingLost));
        };
        reply.map_err(warn).ok()
    }

    /// Polls the ResourceManager while the application is in a temporary state, and returns its latest
    /// report.
    fn wait_while(&self, is_temporary: fn(&AppInfo) -> bool, application: AppInfo) -> AppInfo {
        poll(application, is_temporary, || self.manager.application(self.id).ok().flatten())
    }

    /// The folder of an application that has ended is always searched, whatever the ResourceManager shows of
    /// its containers. That of a running one has files only if rolling aggregation is on.
    fn aggregated(&self, application: &AppInfo, has_started: bool) -> Logs {
        let status = application.log_aggregation_status.as_str();
        if !application.has_ended() && (!has_started || ["DISABLED", "NOT_START"].contains(&status)) {
            return Logs::default();
        }
        let user = Some(application.report.user.as_str()).filter(|user| !user.is_empty());
        // A restricted report doesn't say how far the upload is, so the folder has to show it.
        let must_watch = application.has_ended() && application.report.is_restricted();
        let mut logs = search_folder(self.stores, self.id, user, must_watch);
        if status == "DISABLED" && logs.inputs.is_empty() {
            logs.gaps = vec![gap(
                message!(cluster_log_folder),
                message!(cluster_aggregation_off),
                Impact::NothingLost,
            )];
        }
        logs
    }

    /// Lists the logs that are on the NodeManagers.
    fn on_nodes(&self, application: &AppInfo, attempts: &[AttemptInfo], nodes: Vec<NodeInfo>) -> OnNodes {
        let web = &self.manager.web;
        let mut known = live::placement(attempts.iter().map(|attempt| &attempt.master));
        let masters = NodeLogs::list(web, &known);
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
            workers.extend(live::ended_containers(masters.tails(web), self.id, &nodes, &known));
        }
        let is_out =
            |node: &str| masters.unread.iter().any(|(it, failure)| it == node && failure.kind.is_outage());
        workers.retain(|_, node| !is_out(node));
        let NodeLogs { logs, mut unread } = masters.merge(NodeLogs::list(web, &workers));
        unread.sort_by(|one, other| one.0.cmp(&other.0));
        unread.dedup_by(|one, other| one.0 == other.0);
        let asked = BTreeSet::from_iter(known.into_values()).into_iter().collect();
        let logs = logs.into_iter().map(|log| (String::new(), log.input(web))).collect();
        OnNodes { logs, lost: Vec::new(), asked, unread, unlisted }
    }

    fn restriction_gap(&self, application: &AppInfo) -> Option<Gap> {
        let gap = || gap(message!(cluster_container_list), restriction(&self.manager), Impact::LogsLost);
        application.report.is_restricted().then(gap)
    }

    fn add_from_nodes(&self, logs: &mut Logs, application: &AppInfo, on_nodes: OnNodes) {
        let OnNodes { logs: found, asked, unread, unlisted, .. } = on_nodes;
        if !found.is_empty() {
            logs.are_readable = true;
            // An empty folder is no news if the logs are still on the nodes.
            logs.gaps.retain(|gap| gap.impact == Impact::LogsLost);
        }
        let lost = |subject, reason| gap(subject, reason, Impact::LogsLost);
        let status = application.log_aggregation_status.as_str();
        // The nodes forget an application once they have uploaded its logs, so their failures then don't
        // matter.
        let are_on_nodes = !application.has_ended() || !["SUCCEEDED", "TIME_OUT"].contains(&status);
        if let Some(restriction) = self.restriction_gap(application).filter(|_| found.is_empty()) {
            logs.gaps.push(restriction);
        } else if are_on_nodes && (unlisted.is_some() || !unread.is_empty()) {
            logs.gaps.extend(unlisted.map(|failure| lost(message!(cluster_container_list), failure.reason)));
            logs.gaps.extend(unread.into_iter().map(|(node, failure)| {
                lost(message!(cluster_node_manager, host = Argument::Host(node)), failure.reason)
            }));
        } else if are_on_nodes && found.is_empty() {
            let reason = match asked.is_empty() {
                true => message!(cluster_no_containers, host = self.manager.host()),
                false => {
                    message!(cluster_nodes_have_no_logs, hosts = list(asked.into_iter().map(Argument::Host)))
                }
            };
            // A master that failed to launch leaves no logs, but one that runs must have some.
            let is_running = application.report.state == "RUNNING" && !application.unmanaged_application;
            let impact = if is_running { Impact::LogsLost } else { Impact::NothingLost };
            logs.gaps.push(gap(message!(cluster_logs_on_nodes), reason, impact));
        }
        logs.inputs.extend(found.into_iter().map(|(_, input)| input));
    }
}

/// Calls `next` once a second while the value is temporary, and returns the latest value.
fn poll<T>(mut value: T, is_temporary: impl Fn(&T) -> bool, next: impl Fn() -> Option<T>) -> T {
    for _ in 0..POLLS {
        if !is_temporary(&value) {
            break;
        }
        std::thread::sleep(Duration::from_secs(1));
        let Some(later) = next() else { break };
        value = later;
    }
    value
}

/// Attempts without a container mean that none was started only if the caller may view them, and if the master
/// needs one.
fn may_have_started(application: &AppInfo, attempts: Option<&[AttemptInfo]>) -> bool {
    let state = application.report.state.as_str();
    attempts.is_none_or(|all| all.iter().any(|attempt| attempt.master.node().is_some()))
        || ["RUNNING", "FINISHED"].contains(&state)
        || (application.has_ended()
            && (application.report.is_restricted() || application.unmanaged_application))
}

/// With `must_watch`, it waits while the folder seems to be filling.
fn search_folder(stores: &Stores, id: ApplicationId, user: Option<&str>, must_watch: bool) -> Logs {
    let search = || folder::search(stores, id, user);
    let search = poll(search(), |it| must_watch && it.is_filling(), || Some(search()));
    let (reason, impact) = match search.why_unreadable() {
        Some(reason) => (reason, Impact::LogsLost),
        None if !search.files.is_empty() => {
            return Logs { inputs: search.files, are_readable: true, ..Logs::default() };
        }
        None if search.roots.is_empty() && search.unread.is_empty() => return Logs::default(),
        // A master that never started leaves no logs, so an empty folder alone doesn't mean that logs are lost.
        None if search.unread.is_empty() => (search.why_empty(), Impact::NothingLost),
        None => (search.why_empty(), Impact::LogsLost),
    };
    let gaps = vec![gap(message!(cluster_log_folder), reason, impact)];
    Logs { inputs: search.files, gaps, ..Logs::default() }
}

/// Adds a gap if an application that has ended lacks the uploads of some nodes.
fn check_uploads(logs: &mut Logs, application: &AppInfo, attempts: &[AttemptInfo], mut copies: OnNodes) {
    let status = application.log_aggregation_status.as_str();
    let node = attempts.last().map(|last| last.node_id.replace(':', "_")).unwrap_or_default();
    let lacks_master = !has_uploaded(logs, &node) && copies.logs.iter().all(|(copied, _)| *copied != node);
    if status == "SUCCEEDED" {
        copies.lost.clear();
    }
    add_not_uploaded(logs, copies);
    let (subject, reason) = if lacks_master {
        let host = Argument::Host(without_port(&node).into());
        (message!(cluster_last_master_log), message!(cluster_node_uploaded_nothing, host = host))
    } else if ["RUNNING", "RUNNING_WITH_FAILURE", "FAILED"].contains(&status) {
        let status = Argument::Code(status.into());
        (message!(cluster_part_of_logs), message!(cluster_aggregation_incomplete, status = status))
    } else {
        return;
    };
    logs.gaps.push(gap(subject, reason, Impact::LogsLost));
}

fn has_uploaded(logs: &Logs, node: &str) -> bool {
    logs.inputs.iter().any(|file| file.name.contains(node))
}

/// Adds the copies from the nodes that have uploaded nothing, and from those that were lost. What rolling
/// aggregation uploaded from a lost node lacks its last lines.
fn add_not_uploaded(logs: &mut Logs, copies: OnNodes) {
    let mut nodes = BTreeSet::from_iter(copies.logs.iter().map(|(node, _)| node.clone()));
    nodes.retain(|node| !logs.are_readable || !has_uploaded(logs, node) || copies.lost.contains(node));
    if nodes.is_empty() {
        return;
    }
    logs.inputs
        .extend(copies.logs.into_iter().filter(|(node, _)| nodes.contains(node)).map(|(_, copy)| copy));
    logs.are_readable = true;
    let hosts = list(nodes.iter().map(|node| Argument::Host(without_port(node).into())));
    let reason = message!(cluster_only_copies, hosts = hosts);
    logs.gaps.push(gap(message!(cluster_part_of_logs), reason, Impact::LogsLost));
}

fn report_lines(application: &AppInfo, attempts: &[AttemptInfo]) -> Vec<String> {
    let submitter = format!("Application Submitter : {}", application.report.user);
    attempts.iter().filter_map(attempt_line).chain([submitter]).collect()
}

fn attempt_line(attempt: &AttemptInfo) -> Option<String> {
    let (container, host) = (attempt.master.id?, without_port(attempt.master.node()?));
    Some(format!("Attempt Master Container : {container} on {host}"))
}
