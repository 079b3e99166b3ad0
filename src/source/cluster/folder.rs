//! Finds an application's folder of aggregated logs.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};

use rayon::prelude::*;

use crate::ids::{ApplicationId, short_user};
use crate::source::configuration::caller;
use crate::source::store::{Place, Stores, is_hidden};
use crate::{Input, Result};

/// From Hadoop 3.3 on, an application lies in `bucket-<suffix>/<its number modulo this>`.
const BUCKETS: u32 = 10_000;

/// What a search came to.
#[derive(Default)]
pub(super) struct Search {
    pub files: Vec<Input>,
    /// Where it was looked for.
    pub roots: Vec<String>,
    /// The folders that could not be looked into. They matter only if nothing was found.
    pub unread: Vec<(String, io::Error)>,
}

/// Looks among `user`'s logs, or else among the caller's own and then among everyone's.
pub(super) fn search(stores: &Stores, id: ApplicationId, user: Option<&str>) -> Result<Search> {
    let configuration = stores.configuration()?;
    let of_format = |format: &str, key: &str| {
        let own = configuration.get(&format!("yarn.log-aggregation.{format}.{key}"));
        own.or(configuration.get(&format!("yarn.nodemanager.{key}"))).unwrap_or_default()
    };
    let (mut roots, mut suffixes) = (BTreeSet::new(), BTreeSet::new());
    for format in configuration.list("yarn.log-aggregation.file-formats") {
        roots.insert(of_format(&format, "remote-app-log-dir"));
        let suffix = of_format(&format, "remote-app-log-dir-suffix");
        let suffixes_of = [format!("{suffix}-{}", format.to_lowercase()), suffix];
        suffixes.extend(suffixes_of.into_iter().flat_map(|suffix| [format!("bucket-{suffix}"), suffix]));
    }
    let mut search = Search::default();
    for root in roots {
        match stores.configured(&root) {
            Ok(root) if search.roots.contains(&root.to_string()) => {}
            Ok(root) => search.below(&root, &Finder { id, suffixes: &suffixes }, user),
            Err(error) => search.unread.push(("the log folder".into(), io::Error::other(error))),
        }
    }
    Ok(search)
}

struct Finder<'a> {
    id: ApplicationId,
    suffixes: &'a BTreeSet<String>,
}

impl Search {
    /// Why it found nothing.
    pub fn absence(&self) -> String {
        let roots = self.roots.join(" and ");
        match self.unread.as_slice() {
            [] => format!("{roots} holds no logs of it"),
            [(folder, error)] => format!("{folder} was not read: {error}"),
            [(folder, error), others @ ..] => {
                format!("{folder} and {} more were not read: {error}", others.len())
            }
        }
    }

    fn below(&mut self, root: &Place, finder: &Finder, user: Option<&str>) {
        self.roots.push(root.to_string());
        let likely = user.map(Into::into).or_else(caller);
        // Under Kerberos a report may name a principal, where the folder has only its first part.
        let likely = likely.as_deref().map(short_user).unwrap_or_default();
        let homes = [user.unwrap_or(likely), likely].into_iter().filter(|name| !name.is_empty());
        let homes: BTreeSet<_> = homes.collect();
        let is_settled = self.among(homes.iter().map(|name| root.join(name)).collect(), finder);
        if is_settled || user.is_some() {
            return;
        }
        match root.list() {
            Ok(entries) => {
                let others = entries
                    .into_iter()
                    .filter(|entry| entry.is_folder && !homes.contains(&*entry.place.name()));
                let mut others: Vec<_> = others.map(|entry| entry.place).collect();
                others.sort_by_cached_key(Place::to_string);
                self.among(others, finder);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.unread.push((root.to_string(), error)),
        }
    }

    /// Whether it was found, or the server itself failed, so that asking on is of no use.
    fn among(&mut self, homes: Vec<Place>, finder: &Finder) -> bool {
        let mut is_settled = false;
        let found: Vec<_> = homes.par_iter().map(|home| finder.folders_in(home)).collect();
        for (home, folders) in homes.iter().zip(found) {
            match folders {
                Ok(folders) => {
                    is_settled |= !folders.is_empty();
                    self.files.extend(folders.iter().flat_map(|it| Input::of_files(it, it.files())));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    is_settled |= error.kind() != ErrorKind::PermissionDenied;
                    self.unread.push((home.to_string(), error));
                }
            }
        }
        is_settled
    }
}

impl Finder<'_> {
    /// A gateway's configuration often lacks the nodes' formats and suffixes, so every subfolder is tried.
    fn folders_in(&self, home: &Place) -> io::Result<Vec<Place>> {
        let listed: BTreeSet<String> = home
            .list()?
            .iter()
            .filter(|entry| entry.is_folder)
            .map(|entry| entry.place.name().into())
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
            match folder.entry() {
                Ok(_) => folders.push(folder),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(folders)
    }
}
