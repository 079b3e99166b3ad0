//! What the input holds, to tell someone who chose a log that it lacks.

use std::collections::BTreeSet;

use super::Selection;
use crate::format::Section;
use crate::ids::ContainerId;
use crate::text::words;
use crate::{Error, suggest};

/// A container has about ten logs, and any may be the one that was meant.
const MAX_NAMED: usize = 20;

pub(super) struct Others<'a> {
    selection: &'a Selection,
    containers: BTreeSet<ContainerId>,
    /// Of the chosen container, if there is one.
    log_types: BTreeSet<String>,
}

impl<'a> Others<'a> {
    pub fn beside(selection: &'a Selection) -> Self {
        Self { selection, containers: BTreeSet::new(), log_types: BTreeSet::new() }
    }

    pub fn add(&mut self, Section { name, .. }: &Section) {
        self.containers.extend(name.container);
        if self.selection.container.is_none_or(|id| name.container == Some(id)) {
            self.log_types.extend(name.log_type.as_deref().map(Into::into));
        }
    }

    pub fn error(&self) -> Error {
        let advice = self.container().or_else(|| self.log_type());
        Error::NotFound(format!(
            "no log matches; {}",
            advice.as_deref().unwrap_or("`yarndiag ls` lists them")
        ))
    }

    fn container(&self) -> Option<String> {
        let id = self.selection.container.filter(|id| !self.containers.contains(id))?;
        // Ids that differ in one digit are all alike, so only the same container of another attempt or epoch is meant.
        let same =
            self.containers.iter().filter(|own| (own.application, own.number) == (id.application, id.number));
        match same.max_by_key(|own| own.attempt == id.attempt) {
            Some(same) => Some(format!("did you mean {same}?")),
            None => (!self.containers.is_empty())
                .then(|| format!("the input has {}", words::list(&self.containers))),
        }
    }

    fn log_type(&self) -> Option<String> {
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
