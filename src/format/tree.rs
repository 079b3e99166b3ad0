//! Reads a file in a *log tree*, which is a folder such as a NodeManager's `userlogs`. Each file is one log,
//! and its path gives the container and the log type.

use std::path::Path;
use std::sync::Arc;

use super::window::Window;
use super::{Damage, LogName, LogReader};
use crate::ids::{ApplicationId, ContainerId, host_and_port};
use crate::source::{FileRange, Opened};

pub(super) struct TreeFile {
    name: Option<LogName>,
    window: Window,
    file: Option<FileRange>,
}

/// The container that a file, a folder or an archive is named after.
pub(super) fn container(path: &Path) -> Option<ContainerId> {
    path.file_prefix()?.to_str()?.parse().ok()
}

/// The node that a file or a folder is named after.
pub(super) fn node(path: &Path) -> Option<Arc<str>> {
    let name = path.file_name()?.to_str()?.trim_end_matches(".tmp");
    host_and_port(name)
        .filter(|_| ApplicationId::all_in(name.as_bytes()).next().is_none())
        .map(|_| name.into())
}

fn log_name(container: ContainerId, path: &Path) -> Option<LogName> {
    let log_type = Some(path.file_name()?.to_string_lossy().into());
    Some(LogName { container: Some(container), log_type, ..LogName::default() })
}

/// Names the log at a path that ends in `<container>/<log type>`.
pub(super) fn name_in_folder(path: &Path) -> Option<LogName> {
    log_name(container(path.parent()?)?, path)
}

/// Names the log at a path that ends in `<container>.log`, as in the Loghub data sets.
pub(super) fn name_of_file(path: &Path) -> Option<LogName> {
    log_name(container(path)?, path)
}

impl TreeFile {
    pub fn new(name: LogName, opened: Opened) -> Self {
        Self { name: Some(name), window: Window::new(opened.stream), file: opened.file }
    }
}

impl LogReader for TreeFile {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        damage.extend(self.window.take_error().map(Damage::Unreadable));
        self.name.take()
    }

    /// The range ends at the file's current length, so whatever a running container adds later is left out.
    fn skip_log(&mut self) -> Option<FileRange> {
        // Some file systems report no length for files that have content.
        self.file.take()?.as_it_is().ok().filter(|file| file.len() > 0)
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        self.window.copy_to(out, u64::MAX)
    }
}
