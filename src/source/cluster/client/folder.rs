//! Finds an application's folder of aggregated logs, below `yarn.nodemanager.remote-app-log-dir`. That folder
//! has one subfolder for each user, which is called the user's *home* here.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use rayon::prelude::*;

use super::replies::UPLOADING_MILLIS;
use crate::error::Error;
use crate::ids::{ApplicationId, short_user};
use crate::message::{Argument, Text, list, message};
use crate::source::Input;
use crate::source::configuration::caller;
use crate::source::meter::Meter;
use crate::source::reason::reason_text;
use crate::source::store::{FileInfo, StorePath, Stores, is_hidden};

/// From Hadoop 3.3 on, an application's folder is in `bucket-<suffix>/<its number modulo this>`.
const BUCKETS: u32 = 10_000;

/// The result of a search for an application's aggregated files.
#[derive(Default)]
pub(super) struct FolderSearch {
    pub files: Vec<Input>,
    /// The configured log folders that were searched.
    pub roots: Vec<String>,
    /// The folders that could not be listed, each with the reason. They matter only if nothing was found.
    pub unread: Vec<(Argument, Text)>,
    /// The application's folders. A NodeManager makes one as it starts the first container.
    folders: Vec<FileInfo>,
}

/// Searches the home of `user`. If the user is not known, it searches the caller's home, and then everyone's.
pub(super) fn search(stores: &Stores, id: ApplicationId, user: Option<&str>) -> FolderSearch {
    let mut search = FolderSearch::default();
    // Why there is no configuration has been said about the report already.
    let Some(configuration) = stores.configuration().ok().filter(|it| it.why_missing().is_none()) else {
        return search;
    };
    let setting = |format: &str, key: &str| {
        let specific = configuration.get(&format!("yarn.log-aggregation.{format}.{key}"));
        specific.or(configuration.get(&format!("yarn.nodemanager.{key}"))).unwrap_or_default()
    };
    let (mut roots, mut suffixes) = (BTreeSet::new(), BTreeSet::new());
    for format in configuration.list("yarn.log-aggregation.file-formats") {
        roots.insert(setting(&format, "remote-app-log-dir"));
        let suffix = setting(&format, "remote-app-log-dir-suffix");
        let variants = [format!("{suffix}-{}", format.to_lowercase()), suffix];
        suffixes.extend(variants.into_iter().flat_map(|suffix| [format!("bucket-{suffix}"), suffix]));
    }
    for root in roots {
        match stores.configured(&root) {
            Ok(root) if search.roots.contains(&root.to_string()) => {}
            Ok(root) => search.search_root(&root, &Finder { id, suffixes: &suffixes }, user),
            Err(error) => search.unread.push(describe(error)),
        }
    }
    search
}

/// Names the configured log folder that could not be resolved, and says why. The name comes from the error,
/// which leaves out any key in the address.
fn describe(error: Error) -> (Argument, Text) {
    match error {
        Error::File { path, source } => (Argument::Path(path.display().to_string()), reason_text(&source)),
        other => (message!(cluster_log_folder).into(), other.to_string().into()),
    }
}

/// Looks for one application's folders in a user's home.
struct Finder<'a> {
    id: ApplicationId,
    suffixes: &'a BTreeSet<String>,
}

impl FolderSearch {
    /// Tries the first file, and then the last, and says why if neither opens. A listing doesn't show that, as
    /// in an encryption zone.
    pub fn why_unreadable(&self) -> Option<Text> {
        let error = |file: &Input| file.reopen()?.content.open(&Meter::new(None)).err();
        let (first, others) = self.files.split_first()?;
        let reason = reason_text(&error(first)?);
        let file = Argument::Input(first.name.to_string());
        let is_general = others.last().is_none_or(|last| error(last).is_some());
        is_general.then(|| message!(input_file_and_reason, file = file, reason = reason))
    }

    /// Whether the nodes seem to be uploading: the folder is still empty, or it has just changed and has a
    /// file that is not closed yet.
    pub fn is_filling(&self) -> bool {
        let age = |time: Timestamp| time.as_millisecond().abs_diff(Timestamp::now().as_millisecond());
        let is_recent =
            self.folders.iter().flat_map(|it| it.modified).any(|time| age(time) < UPLOADING_MILLIS);
        (self.files.is_empty() && !self.folders.is_empty())
            || (is_recent && self.files.iter().any(|file| file.name.ends_with(".tmp")))
    }

    /// Says why no files were found.
    pub fn why_empty(&self) -> Text {
        let Some((folder, reason)) = self.unread.first().cloned() else {
            let folders = list(self.roots.iter().cloned().map(Argument::Path));
            return message!(cluster_folder_has_no_logs, folders = folders);
        };
        match self.unread.len() - 1 {
            0 => message!(input_file_and_reason, file = folder, reason = reason),
            more => message!(cluster_folders_not_read, folder = folder, count = more, reason = reason),
        }
    }

    fn search_root(&mut self, root: &StorePath, finder: &Finder, user: Option<&str>) {
        self.roots.push(root.to_string());
        let likely = user.map(Into::into).or_else(caller);
        // With Kerberos, a report may give a full principal, while the folder is named after its first part.
        let likely = likely.as_deref().map(short_user).unwrap_or_default();
        let homes = [user.unwrap_or(likely), likely].into_iter().filter(|name| !name.is_empty());
        let homes: BTreeSet<_> = homes.collect();
        let is_settled = self.search_homes(homes.iter().map(|name| root.join(name)).collect(), finder);
        if is_settled || user.is_some() {
            return;
        }
        match root.list() {
            Ok(entries) => {
                let others = entries
                    .into_iter()
                    .filter(|entry| entry.is_folder && !homes.contains(&*entry.path.name()));
                let mut others: Vec<_> = others.map(|entry| entry.path).collect();
                others.sort_by_cached_key(StorePath::to_string);
                self.search_homes(others, finder);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.unread.push((Argument::Path(root.to_string()), reason_text(&error))),
        }
    }

    /// Returns whether the search is over, because the application was found or the server itself failed.
    fn search_homes(&mut self, homes: Vec<StorePath>, finder: &Finder) -> bool {
        let mut is_settled = false;
        let found: Vec<_> = homes.par_iter().map(|home| finder.folders_in(home)).collect();
        for (home, folders) in homes.iter().zip(found) {
            match folders {
                Ok(folders) => {
                    is_settled |= !folders.is_empty();
                    let paths = folders.iter().map(|folder| &folder.path);
                    self.files.extend(paths.flat_map(|path| Input::from_listing(path, path.files())));
                    self.folders.extend(folders);
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    is_settled |= error.kind() != ErrorKind::PermissionDenied;
                    self.unread.push((Argument::Path(home.to_string()), reason_text(&error)));
                }
            }
        }
        is_settled
    }
}

impl Finder<'_> {
    /// The configuration on a gateway machine often lacks the formats and suffixes that the nodes use, so
    /// every subfolder is tried.
    fn folders_in(&self, home: &StorePath) -> io::Result<Vec<FileInfo>> {
        let listed: BTreeSet<String> = home
            .list()?
            .iter()
            .filter(|entry| entry.is_folder)
            .map(|entry| entry.path.name().into())
            .collect();
        let nested = self.suffixes.iter().filter(|suffix| suffix.contains('/'));
        let id = self.id.to_string();
        let mut folders = Vec::new();
        for name in listed.iter().chain(nested) {
            let folder = match name {
                _ if *name == id => home.join(name),
                _ if name.starts_with("application_") || is_hidden(name.as_bytes()) => continue,
                _ if name.starts_with("bucket") => {
                    home.join(&format!("{name}/{:04}/{id}", self.id.number() % BUCKETS))
                }
                _ => home.join(&format!("{name}/{id}")),
            };
            match folder.info() {
                Ok(folder) => folders.push(folder),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        // An application that runs past midnight may have a folder on several days.
        let days: Vec<_> =
            listed.iter().filter(|name| day(name).is_some_and(|day| self.may_be_on(day))).collect();
        for found in days.par_iter().map(|day| self.folders_in(&home.join(day))).collect::<Vec<_>>() {
            folders.extend(found?);
        }
        Ok(folders)
    }

    /// No application is older than its ResourceManager. The cluster may be in any time zone.
    fn may_be_on(&self, day: Date) -> bool {
        self.id.cluster_start().is_none_or(|start| day >= Offset::MIN.to_datetime(start).date())
    }
}

/// Reads a folder's name as a date. With `yarn.log-aggregation.per-day.enabled`, Huawei's Hadoop puts a folder
/// such as `20251231` between the home and the suffix.
fn day(name: &str) -> Option<Date> {
    name.parse().ok()
}
