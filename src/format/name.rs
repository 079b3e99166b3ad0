//! What a log is called and where it was found, and so which sections make one log.

use std::fmt;
use std::sync::Arc;

use crate::ids::{ApplicationId, ContainerId, upload_time};

/// What an input says about one log. Text with no header says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LogName {
    pub container: Option<ContainerId>,
    pub node: Option<Arc<str>>,
    pub log_type: Option<Arc<str>>,
    /// It was fetched from a NodeManager, which `yarn logs` does while the application runs.
    pub live: bool,
    /// It is some container's, but the header or the index that says whose is lost.
    pub is_stray: bool,
    /// Its file has had it before, as when `yarn logs` was run twice into one.
    pub is_again: bool,
    /// Tells apart the texts of one file that may be about different applications.
    pub text: u32,
}

/// The input's place among all inputs, and the file's among those in its archives.
pub(crate) type FileId = (u32, u32);

/// A file that logs come from.
#[derive(Debug, PartialEq)]
pub(crate) struct Origin {
    pub id: FileId,
    pub name: Arc<str>,
    /// The only application that is of interest.
    pub wanted: Option<ApplicationId>,
    /// It is the log of one of the cluster's own servers, and so about any application.
    pub is_daemons: bool,
}

/// One stretch of a log. Rolling aggregation gives a log several.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Section {
    pub name: LogName,
    pub origin: Arc<Origin>,
    /// How many other logs of this name came before, as when a bundle holds a dump and a tree.
    pub copy: u32,
}

/// Whose a log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Owner {
    Container(ContainerId),
    Text(FileId, u32),
}

/// Equal for the sections of one log and of its copies.
pub(crate) type NameKey = (Owner, Option<Arc<str>>);
/// Equal for the sections of one log.
pub(crate) type LogKey = (NameKey, u32);

impl Origin {
    pub fn wants(&self, application: Option<ApplicationId>) -> bool {
        self.wanted.zip(application).is_none_or(|(wanted, own)| own == wanted)
    }
}

impl Section {
    pub fn owner(&self) -> Owner {
        self.name.container.map_or(Owner::Text(self.origin.id, self.name.text), Owner::Container)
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

    /// Counts from 1 the logs of a container that have one name, or the texts of a file.
    pub fn part(&self) -> u32 {
        self.name.text + self.copy + 1
    }

    /// Whether it continues the latest log of its name, which `first` began. If not, it becomes the next copy.
    pub fn follow(&mut self, first: &Self) -> bool {
        let time = |section: &Self| upload_time(section.name.node.as_deref()?);
        // The latest upload has no time in its name if it was never closed.
        let is_another_upload =
            time(first).is_some() && self.name.node.is_some() && time(self) != time(first);
        let continues = (self.origin.id == first.origin.id && !self.name.is_again) || is_another_upload;
        self.copy = first.copy + u32::from(!continues);
        continues
    }
}

impl LogName {
    pub fn application(&self) -> Option<ApplicationId> {
        self.container.map(|id| id.application)
    }

    /// Whether it is a container's that is not the first of its attempt.
    pub fn is_workers(&self) -> bool {
        self.container.is_some_and(|id| !id.is_first())
    }

    pub fn is_bare_text(&self) -> bool {
        self.log_type.is_none()
    }
}

impl fmt::Display for LogName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.log_type.as_deref().unwrap_or("text"))?;
        self.container.map_or(Ok(()), |container| write!(f, " of {container}"))
    }
}
