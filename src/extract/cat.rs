//! `cat`: prints the logs that a [`Selection`] chooses.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Write};

use super::listing::{Listing, list};
use super::not_found::AvailableLogs;
use super::printer::Printer;
use super::scope::Scope;
use super::sections::NumberedSections;
use super::selection::Selection;
use crate::format::{Section, Warning};
use crate::ids::without_port;
use crate::parse::LogDigest;
use crate::source::Spool;
use crate::{Input, Library, Result};

/// Writes the chosen logs to `out`, each under a heading if there are several. Returns the warnings.
///
/// Unless the options single out one log, the input is read twice. The first pass finds the ApplicationMasters and
/// counts the chosen logs. A log that was rolled into several files is printed last, oldest file first.
pub fn cat(
    inputs: Vec<Input>,
    library: &Library,
    selection: &Selection,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    let (scope, inputs) = Scope::new(selection, inputs)?;
    let selection = &scope.selection;
    if selection.names_one_log() {
        return cat_one(inputs, &scope, |_| true, out);
    }
    let (first, second) = Input::all_twice(inputs)?;
    let listing = list(first, library);
    let logs = listing.as_ref().map(|listing| choose(selection, listing)).unwrap_or_default();
    if logs.is_empty()
        && selection.container.is_none()
        && selection.log_type.is_none()
        && !selection.chooses_processes()
    {
        // The listing leaves out a ResourceManager's or NodeManager's log that is about several applications.
        let is_daemon_log =
            |Section { origin, .. }: &Section| origin.is_daemon_log && origin.wanted.is_none();
        return cat_one(second, &scope, is_daemon_log, out);
    } else if logs.is_empty() {
        let mut available = AvailableLogs::new(selection);
        listing?.logs.iter().for_each(|log| available.add(&log.section));
        return Err(available.not_found());
    }
    let family = |log: &'_ LogDigest| {
        (log.section.owner(), log.rolling().family.0.to_owned(), log.rolling().family.1.len())
    };
    let rolled: BTreeSet<_> =
        logs.iter().filter(|log| log.rolling().age.is_some()).map(|log| family(log)).collect();
    let chosen: BTreeMap<_, _> = logs.iter().map(|&log| (log.section.key(), log)).collect();

    let headings = chosen.len() > 1;
    let mut printer = Printer::new(out, headings, &scope);
    let (mut numbered, mut spool, mut later) = (NumberedSections::new(second), Spool::default(), Vec::new());
    while let Some(section) = numbered.next(|section| selection.matches_name(section)) {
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

/// The chosen logs in a listing.
fn choose<'a>(selection: &Selection, listing: &'a Listing) -> Vec<&'a LogDigest> {
    // A listing has one entry for each owner of logs, in the owners' order.
    let owners: BTreeSet<_> = listing.logs.iter().map(|log| log.section.owner()).collect();
    let all = owners.into_iter().zip(listing.containers.iter());
    let chosen =
        all.filter(|(_, it)| selection.matches_process(it.role, it.node.as_deref().map(without_port)));
    let chosen: BTreeSet<_> = chosen.map(|(owner, _)| owner).collect();
    let is_chosen = |LogDigest { section, .. }: &&LogDigest| {
        selection.matches_name(section)
            && selection.matches_origin(section)
            && chosen.contains(&section.owner())
    };
    listing.logs.iter().filter(is_chosen).collect()
}

/// Prints the first log that is chosen and passes `is_eligible`, and warns about any further ones.
fn cat_one(
    inputs: Vec<Input>,
    scope: &Scope,
    is_eligible: fn(&Section) -> bool,
    out: &mut impl Write,
) -> Result<Vec<String>> {
    let (mut numbered, mut printer) = (NumberedSections::new(inputs), Printer::new(out, false, scope));
    let selection = &scope.selection;
    let (mut first, mut others) = (None, BTreeMap::new());
    let mut available = AvailableLogs::new(selection);
    let mut is_chosen = |section: &Section| {
        available.add(section);
        selection.matches_name(section) && is_eligible(section)
    };
    while let Some(section) = numbered.next(&mut is_chosen) {
        if !selection.matches_origin(&section) {
            continue;
        }
        if *first.get_or_insert_with(|| section.key()) == section.key() {
            // Line numbers in evidence refer to a compressed log's decompressed text.
            if selection.lines.is_some() {
                numbered.sections.decompress(&section);
            }
            printer.print(&section, numbered.sections.stream())?;
        } else {
            others.entry(section.key()).or_insert(section);
        }
    }
    printer.finish()?;
    let mut warnings = Warning::texts(numbered.sections.finish()?);
    first.ok_or_else(|| available.not_found())?;
    let unprinted = |other: Section| {
        let flag = other.name.container.map_or("--input".into(), |_| format!("--part {}", other.part()));
        format!(
            "{} also holds {}, which was not printed; use {flag} to print it",
            other.origin.name, other.name
        )
    };
    warnings.extend(others.into_values().map(unprinted));
    Ok(warnings)
}
