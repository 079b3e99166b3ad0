//! The options that choose logs and lines, and the tests of whether a log is chosen.

use super::container_name::ContainerName;
use super::lines::LineRange;
use crate::format::Section;
use crate::source::IN_ARCHIVE;
use crate::verdict::Role;

/// Which logs a command reads. The default chooses all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub container: Option<ContainerName>,
    pub log_type: Option<String>,
    /// Only the logs of processes in this role, from every attempt.
    pub role: Option<Role>,
    /// Only the logs of containers on this host. Its domain and its port may be left out.
    pub host: Option<String>,
    /// Only the logs in this file. It is the file's name in a verdict's evidence, or its path inside an archive.
    pub input: Option<String>,
    /// The `part` in a verdict's evidence. With `container`, it numbers the copies of a log. Without, it numbers
    /// the blocks of text that belong to no container.
    pub part: Option<u32>,
    /// Only these lines of each log.
    pub lines: Option<LineRange>,
}

impl Selection {
    /// Checks `container` and `log_type`.
    pub(super) fn matches_name(&self, section: &Section) -> bool {
        self.matches_container(section)
            && (self.log_type.is_none() || section.name.log_type.as_deref() == self.log_type.as_deref())
    }

    pub(super) fn matches_container(&self, section: &Section) -> bool {
        self.container.as_ref().is_none_or(|name| section.name.container.is_some_and(|id| name.matches(id)))
    }

    /// Checks `input` and `part`. The section must know which copy of its log it is.
    pub(super) fn matches_origin(&self, section: &Section) -> bool {
        let Section { name, origin, .. } = section;
        let member = origin.name.split_once(IN_ARCHIVE).map(|(_, member)| member);
        let is_numbered_by_part = self.container.is_some()
            || (name.container.is_none() && name.log_type.as_deref() == self.log_type.as_deref());
        self.input.as_deref().is_none_or(|input| input == &*origin.name || Some(input) == member)
            && self.part.is_none_or(|part| part == section.part() && is_numbered_by_part)
    }

    /// Checks `role` and `host`.
    pub(super) fn matches_process(&self, role: Option<Role>, host: Option<&str>) -> bool {
        let is_same = |wanted: &str, host: &str| {
            let wanted = crate::ids::without_port(wanted);
            // An address has no short name.
            let short =
                host.split_once('.').filter(|_| !host.starts_with(|first: char| first.is_ascii_digit()));
            host.eq_ignore_ascii_case(wanted)
                || short.is_some_and(|(short, _)| short.eq_ignore_ascii_case(wanted))
        };
        self.role.is_none_or(|wanted| role == Some(wanted))
            && self.host.as_deref().is_none_or(|wanted| host.is_some_and(|host| is_same(wanted, host)))
    }

    /// Whether it chooses by something that only parsing the logs can show.
    pub(super) fn chooses_processes(&self) -> bool {
        self.role.is_some() || self.host.is_some()
    }

    /// Whether the options single out one log, so that it can be printed in one pass.
    pub(super) fn names_one_log(&self) -> bool {
        !self.chooses_processes()
            && if self.container.is_some() { self.log_type.is_some() } else { self.part.is_some() }
    }
}
