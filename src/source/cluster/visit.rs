//! The further questions about an application that the ResourceManager knows.

use std::io::{self, Cursor};
use std::sync::Arc;
use std::time::Duration;

use super::folder::{self, Search};
use super::live::{self, Listing};
use super::manager::Manager;
use super::replies::{Application, Attempt, Node};
use super::web::{Failure, Web};
use super::{Found, REPORT, room};
use crate::ids::{ApplicationId, without_port};
use crate::source::store::Stores;
use crate::{Input, Result};

/// How often the ResourceManager is asked again, a second apart, about a state that should soon pass.
const POLLS: u32 = 20;

pub(super) struct Visit<'a> {
    id: ApplicationId,
    web: &'a Arc<Web>,
    manager: Manager<'a>,
    unread: Vec<Input>,
}

impl<'a> Visit<'a> {
    pub fn new(id: ApplicationId, web: &'a Arc<Web>, manager: Manager<'a>) -> Self {
        Self { id, web, manager, unread: Vec::new() }
    }

    pub fn of(mut self, application: Application, stores: &Stores) -> Result<Found> {
        let application = self.after(Application::is_starting, application);
        let attempts = self.manager.attempts(self.id);
        let is_placed = !attempts.as_ref().is_ok_and(|all| all.iter().all(|it| it.master.node().is_none()));
        let attempts = self.or_warn("the list of attempts", attempts).unwrap_or_default();
        let application =
            if is_placed { self.after(Application::is_uploading, application) } else { application };
        let mut lines: Vec<_> = attempts.iter().filter_map(attempt_line).collect();
        lines.push(format!("Application Submitter : {}", application.report.user));
        let mut nodes = Vec::new();
        if !application.has_ended() {
            let scheduler = self.manager.scheduler();
            let scheduler = self.or_warn("the queue's load", scheduler);
            lines.extend(scheduler.and_then(|it| room::of_queue(&it, &application.report.queue)));
            let known = self.manager.nodes();
            let known = self.or_warn("the list of nodes", known);
            lines.extend(known.as_deref().map(room::of_nodes));
            nodes = known.unwrap_or_default();
        }
        let logs = if is_placed { self.logs(&application, &attempts, nodes, stores)? } else { Vec::new() };
        let text = application.report.text_with(&lines);
        let report =
            Input::fetched(REPORT, text.len() as u64, move || Ok(Box::new(Cursor::new(text.clone()))));
        Ok(Found { report: [report].into_iter().chain(self.unread).collect(), logs })
    }

    fn or_warn<T>(&mut self, what: &str, reply: std::result::Result<T, Failure>) -> Option<T> {
        let reason = |failure| format!("the ResourceManager at {}: {failure}", self.manager.address());
        reply.map_err(|failure| self.unread.push(Input::passed_over(what, reason(failure)))).ok()
    }

    fn after(&self, is_passing: fn(&Application) -> bool, mut application: Application) -> Application {
        for _ in 0..POLLS {
            if !is_passing(&application) {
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
        application: &Application,
        attempts: &[Attempt],
        nodes: Vec<Node>,
        stores: &Stores,
    ) -> Result<Vec<Input>> {
        let lost = |name: &str, reason: String| Input::unread(name, io::Error::other(reason));
        let status = application.log_aggregation_status.as_str();
        // While it runs, the folder has something only if the nodes upload as they go.
        let has_uploads = status != "DISABLED" && (application.has_ended() || status != "NOT_START");
        let user = Some(application.report.user.as_str()).filter(|user| !user.is_empty());
        let mut search = if has_uploads { folder::search(stores, self.id, user)? } else { Search::default() };
        let mut logs = std::mem::take(&mut search.files);
        if application.has_ended() && !logs.is_empty() {
            let node = attempts.last().map(|last| last.node_id.replace(':', "_")).unwrap_or_default();
            if logs.iter().all(|file| !file.name.contains(&node)) {
                let reason = format!("{}, where it ran, has uploaded nothing", without_port(&node));
                logs.push(lost("the last master's log", reason));
            } else if ["RUNNING", "RUNNING_WITH_FAILURE", "FAILED"].contains(&status) {
                logs.push(lost(
                    "a part of the logs",
                    format!("their aggregation is {status}, so not every node has uploaded"),
                ));
            }
            return Ok(logs);
        }
        let (listing, unlisted) = self.on_nodes(application, attempts, nodes);
        logs.extend(listing.logs.into_iter().map(|log| log.input(self.web)));
        if has_uploads && (logs.is_empty() || !search.unread.is_empty()) {
            let reason = search.absence();
            // A master that never started leaves none, and then nothing is missing.
            let make = if search.unread.is_empty() { Input::passed_over } else { lost };
            logs.push(make("the log folder", reason));
        }
        // Once they have uploaded, the nodes forget an application.
        if !application.has_ended() || !["SUCCEEDED", "TIME_OUT"].contains(&status) {
            logs.extend(unlisted.map(|failure| lost("the list of containers", failure.to_string())));
            let of_node = |(node, failure): (String, Failure)| {
                lost(&format!("the NodeManager at {node}"), failure.to_string())
            };
            logs.extend(listing.unread.into_iter().map(of_node));
        }
        Ok(logs)
    }

    fn on_nodes(
        &self,
        application: &Application,
        attempts: &[Attempt],
        nodes: Vec<Node>,
    ) -> (Listing, Option<Failure>) {
        let mut known = live::placement(attempts.iter().map(|attempt| &attempt.master));
        let masters = Listing::of(self.web, &known);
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
            workers.extend(live::named_in(self.web, &masters, self.id, &nodes, &known));
        }
        workers.retain(|_, node| masters.unread.iter().all(|(silent, _)| silent != node));
        (masters.and(Listing::of(self.web, &workers)), unlisted)
    }
}

fn attempt_line(attempt: &Attempt) -> Option<String> {
    let (container, host) = (attempt.master.id?, without_port(attempt.master.node()?));
    Some(format!("Attempt Master Container : {container} on {host}"))
}
