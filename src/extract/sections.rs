//! Goes through the sections of the inputs on one thread, for the commands that copy bytes.

use std::collections::HashMap;

use crate::Input;
use crate::format::{NameKey, Section, Sections};

/// Goes through the sections, and notes in each which copy of its log it belongs to.
pub(super) struct NumberedSections {
    pub sections: Sections,
    /// For each log, the first section of its latest copy.
    latest: HashMap<NameKey, Section>,
}

impl NumberedSections {
    pub fn new(inputs: Vec<Input>) -> Self {
        Self { sections: Sections::new(inputs), latest: HashMap::new() }
    }

    /// The next section for which `chosen` holds.
    pub fn next(&mut self, chosen: impl FnMut(&Section) -> bool) -> Option<Section> {
        let mut section =
            std::iter::from_fn(|| self.sections.next_section()).filter(Section::is_wanted).find(chosen)?;
        if !self.latest.get(&section.name_key()).is_some_and(|first| section.follow(first)) {
            self.latest.insert(section.name_key(), section.clone());
        }
        Some(section)
    }
}
