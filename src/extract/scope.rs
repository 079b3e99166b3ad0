//! Works out what a [`Selection`] means in the input at hand.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::container_name::ContainerName;
use super::lines::{LineCursor, LineRange};
use super::sections::NumberedSections;
use super::selection::Selection;
use crate::format::{LogKey, Section};
use crate::{Input, Result};

pub(super) struct Scope {
    /// Its container is named by a whole id, unless the input has none that fits.
    pub selection: Selection,
    /// The chosen logs' lengths. It is empty unless their last lines were asked for.
    lengths: HashMap<LogKey, LineCursor>,
}

impl Scope {
    /// Returns the scope, and the inputs to read on with. The end of a container's id and the last lines of a log
    /// each need a pass over the input first.
    pub fn new(selection: &Selection, inputs: Vec<Input>) -> Result<(Self, Vec<Input>)> {
        let mut scope = Self { selection: selection.clone(), lengths: HashMap::new() };
        let end = selection.container.as_ref().filter(|name| matches!(name, ContainerName::End(_)));
        let needs_lengths = matches!(selection.lines, Some(LineRange::Last(_)));
        if end.is_none() && !needs_lengths {
            return Ok((scope, inputs));
        }
        let (first, second) = Input::all_twice(inputs)?;
        let (mut numbered, mut containers) = (NumberedSections::new(first), BTreeSet::new());
        while let Some(section) = numbered.next(|section| selection.matches_name(section) || end.is_some()) {
            containers.extend(section.name.container);
            if needs_lengths && selection.matches_name(&section) {
                numbered.sections.decompress(&section);
                scope.lengths.entry(section.key()).or_default().skip_all(&mut numbered.sections.stream())?;
            }
        }
        if let Some(id) = end.map(|name| name.choose(containers.into_iter())).transpose()?.flatten() {
            scope.selection.container = Some(ContainerName::Id(id));
        }
        Ok((scope, second))
    }

    /// The chosen lines of a section's log, or `None` for all of them.
    pub fn lines_of(&self, section: &Section) -> Option<RangeInclusive<u64>> {
        Some(match self.selection.lines? {
            LineRange::Between(first, last) => first..=last,
            LineRange::Last(count) => {
                let length = self.lengths.get(&section.key()).map_or(0, LineCursor::lines);
                length.saturating_sub(count) + 1..=length
            }
        })
    }
}
