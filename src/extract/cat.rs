//! Prints the chosen logs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Write};

use super::others::Others;
use super::printer::Printer;
use super::{Lines, Listing, Numbered, list, texts};
use crate::format::Section;
use crate::ids::ContainerId;
use crate::parse::LogDigest;
use crate::source::{IN_ARCHIVE, Spool};
use crate::verdict::Role;
use crate::{Input, Library, Result};

/// Which logs `cat` prints. Empty, it chooses all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub container: Option<ContainerId>,
    pub log_type: Option<String>,
    /// Only the masters' logs, of every attempt.
    pub masters: bool,
    /// Only what is in this file, as evidence names it, or in the archives' member that has this path.
    pub input: Option<String>,
    /// As in evidence: that copy of a container's log or, with no `container`, that text outside the logs.
    pub part: Option<u32>,
    /// Only these lines of each log.
    pub lines: Option<Lines>,
}

impl Selection {
    fn by_name(&self, section: &Section) -> bool {
        let name = &section.name;
        self.container.is_none_or(|id| name.container == Some(id))
            && (self.log_type.is_none() || name.log_type.as_deref() == self.log_type.as_deref())
    }

    /// For a section that has its number.
    fn by_place(&self, section: &Section) -> bool {
        let Section { name, origin, .. } = section;
        let member = origin.name.split_once(IN_ARCHIVE).map(|(_, member)| member);
        let is_meant = self.container.is_some()
            || (name.container.is_none() && name.log_type.as_deref() == self.log_type.as_deref());
        self.input.as_deref().is_none_or(|input| input == &*origin.name || Some(input) == member)
            && self.part.is_none_or(|part| part == section.part() && is_meant)
    }

    fn names_one(&self) -> bool {
        !self.masters && if self.container.is_some() { self.log_type.is_some() } else { self.part.is_some() }
    }

    fn among<'a>(&self, listing: &'a Listing) -> Vec<&'a LogDigest> {
        let masters = listing.containers.iter().filter(|container| container.role == Some(Role::Master));
        let masters: BTreeSet<_> = masters.map(|master| master.container.clone()).collect();
        let is_master =
            |log: &LogDigest| masters.contains(&log.section.name.container.map(|id| id.to_string()));
        listing
            .logs
            .iter()
            .filter(|log| {
                self.by_name(&log.section) && self.by_place(&log.section) && (!self.masters || is_master(log))
            })
            .collect()
    }
}

/// Writes the chosen logs to `out`, each under a heading if there are several. Gives the warnings.
///
/// Unless one log is named in full, the input is read twice: the first pass finds the masters and
/// how many logs are chosen. A log that was rolled into several files comes last, in their times' order.
pub fn cat(
    inputs: Vec<Input>,
    library: &Library,
    selection: &Selection,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    if selection.names_one() {
        return cat_one(inputs, selection, |_| true, out);
    }
    let (first, second): (Vec<_>, Vec<_>) = inputs.into_iter().map(Input::twice).collect::<Result<_>>()?;
    let listing = list(first, library);
    let logs = listing.as_ref().map(|listing| selection.among(listing)).unwrap_or_default();
    if logs.is_empty() && selection.container.is_none() && selection.log_type.is_none() && !selection.masters
    {
        // A listing lacks the log of a server that is about several applications.
        let is_servers = |Section { origin, .. }: &Section| origin.is_daemons && origin.wanted.is_none();
        return cat_one(second, selection, is_servers, out);
    } else if logs.is_empty() {
        let mut there = Others::beside(selection);
        listing?.logs.iter().for_each(|log| there.add(&log.section));
        return Err(there.error());
    }
    let family = |log: &'_ LogDigest| {
        (log.section.owner(), log.rolling().family.0.to_owned(), log.rolling().family.1.len())
    };
    let rolled: BTreeSet<_> =
        logs.iter().filter(|log| log.rolling().age.is_some()).map(|log| family(log)).collect();
    let chosen: BTreeMap<_, _> = logs.iter().map(|&log| (log.section.key(), log)).collect();

    let headings = chosen.len() > 1;
    let mut printer = Printer::new(out, headings, selection.lines);
    let (mut numbered, mut spool, mut later) = (Numbered::new(second), Spool::default(), Vec::new());
    while let Some(section) = numbered.next(|section| selection.by_name(section)) {
        if selection.lines.is_some() && chosen.contains_key(&section.key()) {
            numbered.sections.decompress(&section);
        }
        match chosen.get(&section.key()) {
            Some(&log) if headings && rolled.contains(&family(log)) => {
                later.push((log, spool.add(&mut numbered.sections.stream())?.0));
            }
            Some(_) => printer.print(&section, numbered.sections.stream())?,
            None => {}
        }
    }
    later.sort_by_cached_key(|&(log, _)| log.order());
    later.into_iter().try_for_each(|(log, bytes)| printer.print(&log.section, BufReader::new(bytes)))?;
    printer.finish()?;
    Ok(listing?.warnings)
}

/// Prints the first log that is chosen, and warns of the others.
fn cat_one(
    inputs: Vec<Input>,
    selection: &Selection,
    can_be: fn(&Section) -> bool,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    let (mut numbered, mut printer) = (Numbered::new(inputs), Printer::new(out, false, selection.lines));
    let (mut first, mut others) = (None, BTreeMap::new());
    let mut there = Others::beside(selection);
    let mut is_chosen = |section: &Section| {
        there.add(section);
        selection.by_name(section) && can_be(section)
    };
    while let Some(section) = numbered.next(&mut is_chosen) {
        if !selection.by_place(&section) {
            continue;
        }
        if *first.get_or_insert_with(|| section.key()) == section.key() {
            // Evidence counts the lines of a compressed file's text.
            if selection.lines.is_some() {
                numbered.sections.decompress(&section);
            }
            printer.print(&section, numbered.sections.stream())?;
        } else {
            others.entry(section.key()).or_insert(section);
        }
    }
    printer.finish()?;
    let mut warnings = texts(numbered.sections.finish()?);
    first.ok_or_else(|| there.error())?;
    let unprinted = |other: Section| {
        let flag = other.name.container.map_or("--input".into(), |_| format!("--part {}", other.part()));
        format!("{} holds {} too, which is not printed; {flag} chooses it", other.origin.name, other.name)
    };
    warnings.extend(others.into_values().map(unprinted));
    Ok(warnings)
}
