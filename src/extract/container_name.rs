//! The value of `--container`: a container's id, or the end of one, as verdicts print it.

use std::fmt;
use std::str::FromStr;

use crate::ids::ContainerId;
use crate::text::words;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum ContainerName {
    Id(ContainerId),
    /// Such as `_01_000003` or `3`.
    End(String),
}

impl FromStr for ContainerName {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let end = text.trim_start_matches(['…', '.']);
        // Only an epoch, as in `e07_`, puts a letter after the word `container`.
        let may_end_id = end.ends_with(|last: char| last.is_ascii_digit())
            && end.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'_' | b'e'));
        let by_end = || may_end_id.then(|| Self::End(end.into()));
        let expected =
            "expected an id like container_1700000000000_0007_01_000002, or its end, like 01_000002";
        text.parse().ok().map(Self::Id).or_else(by_end).ok_or(expected)
    }
}

impl fmt::Display for ContainerName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::End(end) => write!(f, "…{end}"),
        }
    }
}

impl ContainerName {
    pub(super) fn matches(&self, id: ContainerId) -> bool {
        match self {
            Self::Id(wanted) => *wanted == id,
            Self::End(end) => id.to_string().ends_with(end),
        }
    }

    /// Returns the one of these containers that is meant, or `None` if none matches. A whole number wins over the
    /// end of a longer one, so that `3` means `000003` even beside `000013`.
    pub(super) fn choose(&self, all: impl Iterator<Item = ContainerId>) -> Result<Option<ContainerId>> {
        let mut found: Vec<_> = all.filter(|&id| self.matches(id)).collect();
        if let Self::End(end) = self {
            let is_whole = |id: &ContainerId| {
                id.to_string()
                    .strip_suffix(end)
                    .is_some_and(|start| start.trim_end_matches('0').ends_with('_'))
            };
            if !end.starts_with('_') && found.iter().any(is_whole) {
                found.retain(is_whole);
            }
        }
        match found[..] {
            [] | [_] => Ok(found.pop()),
            _ => Err(Error::Refused(format!("{self} could be {}; give more of the id", words::list(&found)))),
        }
    }
}
