//! The options of `cat` that choose logs, and the tests of whether a log is chosen.

use std::collections::BTreeSet;

use super::{LineRange, Listing};
use crate::format::Section;
use crate::ids::ContainerId;
use crate::parse::LogDigest;
use crate::source::IN_ARCHIVE;
use crate::verdict::Role;

/// Which logs `cat` prints. The default chooses all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub container: Option<ContainerId>,
    pub log_type: Option<String>,
    /// Only the ApplicationMaster's logs, from every attempt.
    pub masters: bool,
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
        let name = &section.name;
        self.container.is_none_or(|id| name.container == Some(id))
            && (self.log_type.is_none() || name.log_type.as_deref() == self.log_type.as_deref())
    }

    /// Checks `input` and `part`. The section must come from [`super::NumberedSections`] or from the parser.
    pub(super) fn matches_origin(&self, section: &Section) -> bool {
        let Section { name, origin, .. } = section;
        let member = origin.name.split_once(IN_ARCHIVE).map(|(_, member)| member);
        let is_numbered_by_part = self.container.is_some()
            || (name.container.is_none() && name.log_type.as_deref() == self.log_type.as_deref());
        self.input.as_deref().is_none_or(|input| input == &*origin.name || Some(input) == member)
            && self.part.is_none_or(|part| part == section.part() && is_numbered_by_part)
    }

    /// Whether the options single out one log, so that it can be printed in one pass.
    pub(super) fn names_one_log(&self) -> bool {
        !self.masters && if self.container.is_some() { self.log_type.is_some() } else { self.part.is_some() }
    }

    /// The chosen logs in a listing.
    pub(super) fn choose<'a>(&self, listing: &'a Listing) -> Vec<&'a LogDigest> {
        let masters = listing.containers.iter().filter(|container| container.role == Some(Role::Master));
        let masters: BTreeSet<_> = masters.map(|master| master.container.clone()).collect();
        let is_master =
            |log: &LogDigest| masters.contains(&log.section.name.container.map(|id| id.to_string()));
        listing
            .logs
            .iter()
            .filter(|log| {
                self.matches_name(&log.section)
                    && self.matches_origin(&log.section)
                    && (!self.masters || is_master(log))
            })
            .collect()
    }
}
