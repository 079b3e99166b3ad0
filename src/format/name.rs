//! The names and origins of logs, which decide what belongs to one log.
//!
//! The format stage returns *sections*. A section is a run of bytes from one log in one file. A log usually
//! has one section, but rolling aggregation gives it one for each upload.

use std::fmt;
use std::sync::Arc;

use crate::ids::{ApplicationId, ContainerId, upload_time};
use crate::message::{Argument, Text, message};

/// What an input says about one log. For a text without a header, all fields are empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LogName {
    pub container: Option<ContainerId>,
    pub node: Option<Arc<str>>,
    pub log_type: Option<Arc<str>>,
    /// Whether the log was fetched from a NodeManager, as `yarn logs` does while the application is running.
    pub live: bool,
    /// Whether the log belongs to a container, but the header or the index that names the container is lost.
    pub is_stray: bool,
    /// Whether the same log came earlier in this file, as when `yarn logs` was run twice into one file.
    pub is_duplicate: bool,
    /// Numbers the texts outside any log in one file, because each may be about a different application.
    pub text: u32,
}

/// Identifies a file by the index of its input, and by its index among the files in that input's archives.
pub(crate) type FileId = (u32, u32);

/// A file that logs come from.
#[derive(Debug, PartialEq)]
pub(crate) struct Origin {
    pub id: FileId,
    pub name: Arc<str>,
    /// If this is set, the logs of all other applications are left out.
    pub wanted: Option<ApplicationId>,
    /// Whether the file is the log of a daemon such as the ResourceManager, and so can be about any
    /// application.
    pub is_daemon_log: bool,
}

/// A run of bytes from one log in one file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Section {
    pub name: LogName,
    pub origin: Arc<Origin>,
    /// How many other logs of this name came before, as when a bundle holds a dump and a tree.
    pub copy: u32,
}

/// What a log belongs to: a container, or else a numbered text in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LogOwner {
    Container(ContainerId),
    Text(FileId, u32),
}

/// A key that is equal for all sections of one log and of its copies.
pub(crate) type NameKey = (LogOwner, Option<Arc<str>>);
/// A key that is equal for all sections of one log, and differs between copies.
pub(crate) type LogKey = (NameKey, u32);

impl Origin {
    pub fn wants(&self, application: Option<ApplicationId>) -> bool {
        self.wanted.zip(application).is_none_or(|(wanted, application)| application == wanted)
    }
}

impl Section {
    pub fn owner(&self) -> LogOwner {
        self.name.container.map_or(LogOwner::Text(self.origin.id, self.name.text), LogOwner::Container)
    }

    pub fn is_wanted(&self) -> bool {
        self.origin.wants(self.name.application())
    }

    pub fn name_key(&self) -> NameKey {
        (self.owner(), self.name.log_type.clone())
    }

    pub fn key(&self) -> LogKey {
        (self.name_key(), self.copy)
    }

    /// The number, from 1, that tells apart a container's logs of the same name, or the texts of one file.
    pub fn part(&self) -> u32 {
        self.name.text + self.copy + 1
    }

    /// Sets this section's `copy`, given the `first` section of the latest log of the same name. Returns
    /// whether this section continues that log. If it doesn't, it starts the next copy.
    pub fn follow(&mut self, first: &Self) -> bool {
        let time = |section: &Self| upload_time(section.name.node.as_deref()?);
        // The latest upload has no time in its name if it was never closed.
        let is_another_upload =
            time(first).is_some() && self.name.node.is_some() && time(self) != time(first);
        let continues = (self.origin.id == first.origin.id && !self.name.is_duplicate) || is_another_upload;
        self.copy = first.copy + u32::from(!continues);
        continues
    }
}

impl LogName {
    pub fn application(&self) -> Option<ApplicationId> {
        self.container.map(|id| id.application)
    }

    /// Whether the log is a worker's, that is, from any container but the first of its attempt.
    pub fn is_worker_log(&self) -> bool {
        self.container.is_some_and(|id| !id.is_first())
    }

    pub fn is_bare_text(&self) -> bool {
        self.log_type.is_none()
    }

    /// Names the log in a message, such as "stderr of container_…".
    pub fn to_text(&self) -> Text {
        let log = self.log_type.as_deref().map_or_else(|| message!(input_unnamed_text), Text::from);
        match self.container {
            Some(id) => {
                message!(input_log_of_container, log = log, container = Argument::Code(id.to_string()))
            }
            None => log,
        }
    }
}

impl fmt::Display for LogName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
