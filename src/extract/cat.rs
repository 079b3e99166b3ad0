//! Prints the chosen logs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};

use super::{Listing, Numbered, list, texts};
use crate::format::Section;
use crate::ids::ContainerId;
use crate::scan::LogDigest;
use crate::source::Spool;
use crate::verdict::Role;
use crate::{Error, Input, Library, Result, render};

/// Which logs `cat` prints. Empty, it chooses all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub container: Option<ContainerId>,
    pub log_type: Option<String>,
    /// Only the masters' logs, of every attempt.
    pub masters: bool,
}

impl Selection {
    fn by_name(&self, section: &Section) -> bool {
        let name = &section.name;
        self.container.is_none_or(|id| name.container == Some(id))
            && (self.log_type.is_none() || name.log_type.as_deref() == self.log_type.as_deref())
    }

    fn among<'a>(&self, listing: &'a Listing) -> Vec<&'a LogDigest> {
        let masters = listing.containers.iter().filter(|container| container.role == Some(Role::Master));
        let masters: BTreeSet<_> = masters.map(|master| master.container.clone()).collect();
        let is_master =
            |log: &LogDigest| masters.contains(&log.section.name.container.map(|id| id.to_string()));
        listing
            .logs
            .iter()
            .filter(|log| self.by_name(&log.section) && (!self.masters || is_master(log)))
            .collect()
    }
}

fn nothing() -> Error {
    Error::NotFound("no log matches; `yarndiag ls` lists them".into())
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
    if selection.container.is_some() && selection.log_type.is_some() && !selection.masters {
        return cat_one(inputs, selection, out);
    }
    let (first, second): (Vec<_>, Vec<_>) = inputs.into_iter().map(Input::twice).collect::<Result<_>>()?;
    let listing = list(first, library)?;
    let logs = Some(selection.among(&listing)).filter(|logs| !logs.is_empty()).ok_or_else(nothing)?;
    let family = |log: &'_ LogDigest| {
        (log.section.owner(), log.rolling().family.0.to_owned(), log.rolling().family.1.len())
    };
    let rolled: BTreeSet<_> =
        logs.iter().filter(|log| log.rolling().age.is_some()).map(|log| family(log)).collect();
    let chosen: BTreeMap<_, _> = logs.iter().map(|&log| (log.section.key(), log)).collect();

    let mut printer = Printer { out, headings: chosen.len() > 1, has_printed: false };
    let (mut numbered, mut spool, mut later) = (Numbered::new(second), Spool::default(), Vec::new());
    while let Some(section) = numbered.next(|section| selection.by_name(section)) {
        match chosen.get(&section.key()) {
            Some(&log) if printer.headings && rolled.contains(&family(log)) => {
                later.push((log, spool.add(&mut numbered.sections.stream())?.0));
            }
            Some(_) => printer.print(&section, numbered.sections.stream())?,
            None => {}
        }
    }
    later.sort_by_cached_key(|&(log, _)| log.order());
    later.into_iter().try_for_each(|(log, bytes)| printer.print(&log.section, bytes))?;
    printer.out.flush()?;
    Ok(listing.warnings)
}

fn cat_one(inputs: Vec<Input>, selection: &Selection, out: &mut impl Write) -> Result<Vec<String>> {
    let (mut numbered, mut copies) = (Numbered::new(inputs), BTreeMap::new());
    while let Some(section) = numbered.next(|section| selection.by_name(section)) {
        if section.copy == 0 {
            io::copy(&mut numbered.sections.stream(), out)?;
        }
        copies.entry(section.copy).or_insert(section);
    }
    out.flush()?;
    let mut warnings = texts(numbered.sections.finish()?);
    copies.pop_first().ok_or_else(nothing)?;
    let unprinted =
        |copy: Section| format!("{} holds {} too, which is not printed", copy.origin.name, copy.name);
    warnings.extend(copies.into_values().map(unprinted));
    Ok(warnings)
}

struct Printer<W> {
    out: W,
    headings: bool,
    has_printed: bool,
}

impl<W: Write> Printer<W> {
    fn print(&mut self, Section { name, origin, .. }: &Section, mut bytes: impl Read) -> io::Result<()> {
        if self.headings {
            let name = if name.is_bare_text() { origin.name.to_string() } else { name.to_string() };
            writeln!(
                self.out,
                "{}==> {} <==",
                if self.has_printed { "\n" } else { "" },
                render::inert(&name)
            )?;
        }
        self.has_printed = true;
        io::copy(&mut bytes, &mut self.out).map(drop)
    }
}
