//! Says briefly where and when a line was logged.

use super::OutlineWriter;
use crate::ids::{short_id, without_port};
use crate::message::{Argument, message};
use crate::verdict::{Container, Evidence};

pub(super) fn is_same_line(one: &Evidence, other: &Evidence) -> bool {
    (one.log(), one.line) == (other.log(), other.line)
}

impl OutlineWriter<'_, '_> {
    /// Returns where a line was logged, in parts such as `TaskManager container_…`, `on worker3` and
    /// `taskmanager.log:412, 03:12:07`.
    pub(super) fn place(&self, evidence: &Evidence) -> Vec<String> {
        let container = evidence.container.as_deref().and_then(|id| self.containers.get(id));
        let clock = evidence.time.as_ref().and_then(|time| time.split_once('T')?.1.get(..8));
        let line = self.line_of(evidence) + &clock.map(|clock| format!(", {clock}")).unwrap_or_default();
        container.into_iter().flat_map(|container| self.describe_container(container)).chain([line]).collect()
    }

    /// Returns a container's role and id as one part, and its host as another.
    pub(super) fn describe_container(&self, container: &Container) -> Vec<String> {
        let role = container.role.map(|role| self.verdict.application.name_of(role).to_owned());
        let id = container.container.clone().unwrap_or_else(|| self.say(message!(no_container)));
        let host = container
            .node
            .as_deref()
            .map(|node| self.say(message!(on_hosts, hosts = Argument::Host(without_port(node).into()))));
        [role.map(|role| role + " ").unwrap_or_default() + &id].into_iter().chain(host).collect()
    }

    pub(super) fn short_place(&self, evidence: &Evidence) -> String {
        let line = self.line_of(evidence);
        let Some(id) = &evidence.container else { return line };
        self.say(message!(
            line_in_container,
            line = Argument::Quote(line),
            container = Argument::Code(short_id(id))
        ))
    }

    fn line_of(&self, evidence: &Evidence) -> String {
        match evidence.log_type.as_ref().or(evidence.input.as_ref()) {
            Some(name) => format!("{name}:{}", evidence.line),
            None => self.say(message!(line_number, number = evidence.line)),
        }
    }
}
