//! Lists the roots level by level, and stops at each file or folder that is named after an application.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::scope::{is_output, is_special};
use super::{Progress, Summary, names, pool};
use crate::Result;
use crate::ids::ApplicationId;
use crate::message::message;
use crate::source::reason::Reason;
use crate::source::store::{FileInfo, har, is_hidden};

#[derive(Default)]
pub(super) struct Walked {
    /// The files and folders that are named after an application.
    pub named: Vec<(ApplicationId, FileInfo)>,
    /// The files whose names don't say which application they belong to.
    pub loose: Vec<FileInfo>,
}

/// The application that an entry is named after.
pub(super) fn application(entry: &FileInfo) -> Option<ApplicationId> {
    let name = entry.path.name();
    if entry.is_folder {
        names::application_of_folder(har::stem(&name).unwrap_or(&name))
    } else {
        names::application_of_file(&name)
    }
}

/// A folder that has yet to be listed, its path with links resolved, and the same for the folder that it was
/// found in. A root has no such parent.
type Pending = (FileInfo, PathBuf, Option<PathBuf>);

/// A root that can't be listed is an error. Any other such folder is only noted in the summary. `out` is the
/// scan's output file, which is left out.
pub(super) fn walk(
    mut roots: Vec<FileInfo>,
    threads: usize,
    out: Option<&Path>,
    watcher: &dyn Fn(Progress),
    summary: &mut Summary,
) -> Result<Walked> {
    let (mut walked, mut visited, mut count) = (Walked::default(), HashSet::new(), 0);
    roots.sort_by_cached_key(|root| root.path.to_string());
    let mut level = walked.classify(roots, None, out, summary);
    while !level.is_empty() {
        level.retain(|(folder, identity, parent)| {
            let is_loop = parent.as_ref().is_some_and(|parent| parent.starts_with(identity));
            summary
                .skipped_folders
                .extend(is_loop.then(|| format!("{} is a link to a folder above it", folder.path)));
            !is_loop && visited.insert(identity.clone())
        });
        let list = |(): &mut (), pending: Pending| (pending.0.path.list(), pending);
        pool::in_order(
            std::mem::take(&mut level),
            threads,
            || (),
            list,
            |(listed, (folder, identity, parent))| {
                match listed {
                    Ok(mut entries) => {
                        entries.retain(|entry| !is_hidden(entry.path.name().as_bytes()));
                        entries
                            .sort_by(|a, b| a.path.as_path().as_os_str().cmp(b.path.as_path().as_os_str()));
                        let entries = with_archive_unpacked(entries, summary);
                        level.extend(walked.classify(entries, Some(&identity), out, summary));
                    }
                    Err(error) if parent.is_none() => {
                        return Err(folder.path.failed()(error));
                    }
                    Err(error) => {
                        summary.skipped_folders.push(format!("{} could not be listed: {error}", folder.path))
                    }
                }
                count += 1;
                watcher(Progress::Listing(count));
                Ok(())
            },
        )?;
    }
    Ok(walked)
}

/// If the entries are those of a Hadoop archive, returns the files in it. Any damage is noted in the summary.
fn with_archive_unpacked(entries: Vec<FileInfo>, summary: &mut Summary) -> Vec<FileInfo> {
    let mut note = |error| {
        let Reason { subject, text, .. } = Reason::from_io(&error);
        let file = subject.unwrap_or_default();
        summary.skipped_files.push(message!(input_not_read, file = file, reason = text).to_string());
    };
    let files = har::unpack(entries.into_iter().map(Ok).collect());
    files.into_iter().filter_map(|file| file.map_err(&mut note).ok()).collect()
}

impl Walked {
    /// Files each entry under `named` or `loose`, and returns the folders that still have to be listed.
    fn classify(
        &mut self,
        entries: Vec<FileInfo>,
        parent: Option<&Path>,
        out: Option<&Path>,
        summary: &mut Summary,
    ) -> Vec<Pending> {
        let mut folders = Vec::new();
        for entry in entries.into_iter().filter(|entry| !is_output(entry, out)) {
            match application(&entry) {
                _ if is_special(&entry) => {
                    summary.skipped_files.push(format!("{} is a pipe or a device", entry.path))
                }
                Some(id) => self.named.push((id, entry)),
                None if entry.is_folder => {
                    let identity = entry.path.identity();
                    folders.push((entry, identity, parent.map(Into::into)));
                }
                None => self.loose.push(entry),
            }
        }
        folders
    }
}
