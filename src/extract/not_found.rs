//! The error for a selection that matches no log. It suggests what was meant, from the logs that the input has.

use std::collections::BTreeSet;

use super::container_name::ContainerName;
use super::selection::Selection;
use crate::format::Section;
use crate::ids::ContainerId;
use crate::text::words;
use crate::{Error, suggest};

/// The most log types that the error lists. A container has about ten, and any may be the one that was meant.
const MAX_NAMED: usize = 20;

/// The error for a line beyond the end of all chosen logs, the longest of which has `longest` lines.
pub(super) fn no_such_line(line: u64, longest: u64, logs: usize) -> Error {
    let log = if logs > 1 { "longest log" } else { "log" };
    let end = if longest == 0 { "is empty".into() } else { format!("ends with line {longest}") };
    Error::NotFound(format!("there is no line {line}: the {log} {end}"))
}

pub(super) struct AvailableLogs<'a> {
    selection: &'a Selection,
    containers: BTreeSet<ContainerId>,
    /// The log types of the chosen container, or of all containers if none was chosen.
    log_types: BTreeSet<String>,
}

impl<'a> AvailableLogs<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self { selection, containers: BTreeSet::new(), log_types: BTreeSet::new() }
    }

    pub fn add(&mut self, section: &Section) {
        self.containers.extend(section.name.container);
        if self.selection.matches_container(section) {
            self.log_types.extend(section.name.log_type.as_deref().map(Into::into));
        }
    }

    pub fn not_found(&self) -> Error {
        let advice = self.suggest_container().or_else(|| self.suggest_log_type());
        Error::NotFound(format!(
            "no log matches; {}",
            advice.as_deref().unwrap_or("`yarndiag ls` lists the logs")
        ))
    }

    fn suggest_container(&self) -> Option<String> {
        let name = self.selection.container.as_ref();
        let name = name.filter(|name| !self.containers.iter().any(|&id| name.matches(id)))?;
        // Container ids all look alike, so the nearest spelling would be no help. Only the container with the same
        // number in another attempt or epoch is suggested.
        let same = if let ContainerName::Id(id) = name {
            let all = self.containers.iter();
            let same = all.filter(|found| (found.application, found.number) == (id.application, id.number));
            same.max_by_key(|found| found.attempt == id.attempt)
        } else {
            None
        };
        match same {
            Some(same) => Some(format!("did you mean {same}?")),
            None => (!self.containers.is_empty())
                .then(|| format!("the input has {}", words::list(&self.containers))),
        }
    }

    fn suggest_log_type(&self) -> Option<String> {
        let name = self.selection.log_type.as_ref().filter(|name| !self.log_types.contains(*name))?;
        let all: Vec<_> = self.log_types.iter().map(String::as_str).collect();
        match suggest::nearest(name, &all) {
            Some(near) => Some(format!("did you mean {near}?")),
            None => {
                (!all.is_empty()).then(|| format!("the log types are {}", words::list_of(MAX_NAMED, all)))
            }
        }
    }
}
