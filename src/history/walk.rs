//! Lists the roots, a level at a time, down to what is named after an application.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::find::Finder;
use super::scope::{is_output, is_special};
use super::{Progress, Summary, names, pool};
use crate::Result;
use crate::ids::ApplicationId;
use crate::source::store::{Entry, is_hidden};

#[derive(Default)]
pub(super) struct Walked {
    pub named: Vec<(ApplicationId, Entry)>,
    /// Files whose names don't say whose they are.
    pub loose: Vec<Entry>,
}

/// What its name says that an entry belongs to.
pub(super) fn application(entry: &Entry) -> Option<ApplicationId> {
    if entry.is_folder { names::of_folder(&entry.place.name()) } else { names::of_file(&entry.place.name()) }
}

/// A folder that has yet to be listed, with its identity and that of the folder in which it was met.
type Pending = (Entry, PathBuf, Option<PathBuf>);

/// Only a root that can't be listed is an error.
pub(super) fn walk(finder: &Finder, mut roots: Vec<Entry>, summary: &mut Summary) -> Result<Walked> {
    let (mut walked, mut visited, mut count) = (Walked::default(), HashSet::new(), 0);
    roots.sort_by_cached_key(|root| root.place.to_string());
    let mut level = walked.sort(roots, None, finder.out, summary);
    while !level.is_empty() {
        level.retain(|(folder, own, parent)| {
            let is_loop = parent.as_ref().is_some_and(|parent| parent.starts_with(own));
            summary
                .unlisted
                .extend(is_loop.then(|| format!("{} is a link to a folder above it", folder.place)));
            !is_loop && visited.insert(own.clone())
        });
        let list = |(): &mut (), pending: Pending| (pending.0.place.list(), pending);
        pool::in_order(
            std::mem::take(&mut level),
            finder.threads,
            || (),
            list,
            |(listed, (folder, own, parent))| {
                match listed {
                    Ok(mut entries) => {
                        entries.retain(|entry| !is_hidden(entry.place.name().as_bytes()));
                        entries.sort_by(|a, b| a.place.path().as_os_str().cmp(b.place.path().as_os_str()));
                        level.extend(walked.sort(entries, Some(&own), finder.out, summary));
                    }
                    Err(error) if parent.is_none() => {
                        return Err(folder.place.failed()(error));
                    }
                    Err(error) => {
                        summary.unlisted.push(format!("{} could not be listed: {error}", folder.place))
                    }
                }
                count += 1;
                (finder.scan.watcher)(Progress::Listing(count));
                Ok(())
            },
        )?;
    }
    Ok(walked)
}

impl Walked {
    /// Takes all but the folders that have yet to be listed.
    fn sort(
        &mut self,
        entries: Vec<Entry>,
        parent: Option<&Path>,
        out: Option<&Path>,
        summary: &mut Summary,
    ) -> Vec<Pending> {
        let mut folders = Vec::new();
        for entry in entries.into_iter().filter(|entry| !is_output(entry, out)) {
            match application(&entry) {
                _ if is_special(&entry) => {
                    summary.strays.push(format!("{} is a pipe or a device", entry.place))
                }
                Some(id) => self.named.push((id, entry)),
                None if entry.is_folder => {
                    let own = entry.place.identity();
                    folders.push((entry, own, parent.map(Into::into)));
                }
                None => self.loose.push(entry),
            }
        }
        folders
    }
}
