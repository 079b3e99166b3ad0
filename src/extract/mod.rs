//! The commands `ls`, `cat` and `split`, which give access to the logs themselves. `cat` and `split` copy them
//! byte for byte, without masking secrets.
//!
//! A section is one stretch of a log's bytes in an input. A log may come in several sections, and the inputs may
//! hold several copies of it.

mod cat;
mod lines;
mod not_found;
mod printer;
mod selection;
mod split;

use std::collections::{BTreeSet, HashMap};

pub use self::cat::cat;
pub use self::lines::LineRange;
pub use self::selection::Selection;
pub use self::split::split;
use crate::format::{NameKey, Section, Sections, Warning};
use crate::parse::{self, LogDigest, ParseOptions};
use crate::privacy::Masked;
use crate::privacy::secrets;
use crate::verdict::Container;
use crate::{Input, Library, Result, diagnose};

/// The containers in the inputs, and what could not be read.
pub struct Listing {
    pub containers: Masked<Vec<Container>>,
    pub warnings: Vec<String>,
    logs: Vec<LogDigest>,
}

fn warning_texts(warnings: Vec<Warning>) -> Vec<String> {
    warnings.into_iter().map(|warning| warning.message.into()).collect()
}

/// The warning for text that [`stray_text_test`] has identified.
fn stray_text_warning(section: &Section, bytes: u64) -> String {
    format!("{}: {bytes} bytes outside any log are left out", section.origin.name)
}

/// Returns a test for stray text: text that belongs to no container in a file that also has containers' logs,
/// such as the lines that `yarn logs` itself prints.
fn stray_text_test<'a>(sections: impl Iterator<Item = &'a Section>) -> impl Fn(&Section) -> bool + 'static {
    let named = sections.filter(|section| !section.name.is_bare_text());
    let dumps: BTreeSet<_> = named.map(|section| section.origin.id).collect();
    move |section| section.name.is_bare_text() && dumps.contains(&section.origin.id)
}

/// Lists the containers and their logs.
pub fn list(inputs: Vec<Input>, library: &Library) -> Result<Listing> {
    let mut digests = parse::digest(inputs, library, ParseOptions::default())?;
    let mut warnings = warning_texts(std::mem::take(&mut digests.warnings));
    let is_stray = stray_text_test(digests.logs.iter().map(|log| &log.section));
    let stray = digests.logs.extract_if(.., |log| is_stray(&log.section));
    warnings.extend(stray.map(|log| stray_text_warning(&log.section, log.bytes)));
    let mut containers = diagnose::containers(&digests, library);
    let logs = containers.iter_mut().flat_map(|container| &mut container.logs);
    secrets::mask_together(logs.flat_map(|log| &mut log.log_type).chain(&mut warnings).collect());
    Ok(Listing { containers: Masked::already_masked(containers), warnings, logs: digests.logs })
}

/// Goes through the sections, and notes in each which copy of its log it belongs to.
struct NumberedSections {
    sections: Sections,
    /// For each log, the first section of its latest copy.
    latest: HashMap<NameKey, Section>,
}

impl NumberedSections {
    fn new(inputs: Vec<Input>) -> Self {
        Self { sections: Sections::new(inputs), latest: HashMap::new() }
    }

    /// The next section for which `chosen` holds.
    fn next(&mut self, chosen: impl FnMut(&Section) -> bool) -> Option<Section> {
        let mut section =
            std::iter::from_fn(|| self.sections.next_section()).filter(Section::is_wanted).find(chosen)?;
        if !self.latest.get(&section.name_key()).is_some_and(|first| section.follow(first)) {
            self.latest.insert(section.name_key(), section.clone());
        }
        Some(section)
    }
}
