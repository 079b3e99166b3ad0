//! Finds the applications in a scope, and all the locations of each.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::bundle::Bundle;
use super::files::ApplicationFiles;
use super::location::Location;
use super::scope::is_special;
use super::{Progress, Scan, Scope, Summary, pool, walk};
use crate::ids::ApplicationId;
use crate::message::message;
use crate::parse::{ParseOptions, SerialParser};
use crate::source::local_file;
use crate::source::store::{Address, FileInfo, StorePath};
use crate::stored::scan_file::LineIndex;
use crate::{Library, Result};

/// The locations of each application.
pub(super) type Found = BTreeMap<ApplicationId, Vec<Location>>;

pub(super) struct Finder<'a> {
    pub scan: &'a Scan<'a>,
    pub library: &'a Library,
    pub threads: usize,
    /// The lines that the output already has.
    pub stored: &'a LineIndex,
    /// The output file, which is never taken for a log.
    pub out: Option<&'a Path>,
}

impl Finder<'_> {
    /// The returned summary names the files and folders that were skipped.
    pub fn find(&self, scope: Scope) -> Result<(Found, Summary)> {
        let servers: HashSet<_> = scope.paths().map(|path| server(&path.to_string()).into()).collect();
        let (mut found, mut summary) = (Found::new(), Summary::default());
        let walked = walk::walk(scope.roots, self.threads, self.out, self.scan.watcher, &mut summary)?;
        walked.named.into_iter().for_each(|(id, entry)| add(&mut found, id, Location::Exclusive(entry)));
        self.survey(self.needing_survey(walked.loose, &mut found), |bundle, skipped_files| {
            bundle.applications().for_each(|id| add(&mut found, id, Location::from_bundle(&bundle)));
            summary.skipped_files.extend(skipped_files);
        })?;
        self.locate(scope.listed, |id, location| add(&mut found, id, location))?;
        self.locate(self.earlier_paths(&found, &servers), |id, location| {
            if !matches!(location, Location::Lost(..)) {
                add(&mut found, id, location);
            }
        })?;
        found.values_mut().filter(|locations| locations.len() > 1).for_each(deduplicate);
        Ok((found, summary))
    }

    /// Returns the files that need to be surveyed. If a stored line shows that a file belongs to one application
    /// and has not changed, the file goes straight into `found` instead.
    fn needing_survey(&self, loose: Vec<FileInfo>, found: &mut Found) -> Vec<FileInfo> {
        let mut loose: BTreeMap<_, _> = loose.into_iter().map(|file| (file.path.to_string(), file)).collect();
        for (&id, stored) in self.stored {
            let files = stored.locations.iter().map(|name| loose.get(name).cloned().map(Location::Exclusive));
            if files
                .collect::<Option<_>>()
                .is_some_and(|locations| ApplicationFiles::list(id, locations, None).stamp() == stored.stamp)
            {
                let files = stored.locations.iter().filter_map(|name| loose.remove(name));
                files.for_each(|file| add(found, id, Location::Exclusive(file)));
            }
        }
        loose.into_values().collect()
    }

    /// The other paths where earlier scans saw logs of the found applications. They are read too, so that a new
    /// line doesn't cover less than the old one. Places on servers that the user hasn't named are left out.
    fn earlier_paths(&self, found: &Found, servers: &HashSet<String>) -> Vec<(ApplicationId, StorePath)> {
        let mut paths = Vec::new();
        for (id, stored, now) in self.stored.iter().filter_map(|(id, line)| Some((id, line, found.get(id)?)))
        {
            let now: HashSet<_> = now.iter().map(ToString::to_string).collect();
            let others = stored.locations.iter().filter(|location| {
                !now.contains(*location)
                    && (server(location).is_empty() || servers.contains(server(location)))
            });
            paths.extend(others.filter_map(|location| Some((*id, self.scan.stores.resolve(location).ok()?))));
        }
        paths
    }

    /// Checks each path that is said to hold an application, and hands the resulting location to `take`.
    fn locate(
        &self,
        paths: Vec<(ApplicationId, StorePath)>,
        mut take: impl FnMut(ApplicationId, Location),
    ) -> Result<()> {
        let mut loose = BTreeMap::<_, (FileInfo, Vec<_>)>::new();
        let look = |(): &mut (), (id, path): (_, StorePath)| (id, path.info(), path);
        pool::in_order(
            paths,
            self.threads,
            || (),
            look,
            |(id, entry, path)| {
                match entry {
                    Ok(entry) if is_special(&entry) => {
                        take(id, Location::Lost(path, local_file::special_error()))
                    }
                    Ok(entry) if entry.is_folder || walk::application(&entry).is_some() => {
                        take(id, Location::Exclusive(entry))
                    }
                    Ok(entry) => loose.entry(path.to_string()).or_insert((entry, Vec::new())).1.push(id),
                    Err(error) => take(id, Location::Lost(path, error)),
                }
                Ok(())
            },
        )?;
        let (files, ids): (Vec<_>, Vec<_>) = loose.into_values().unzip();
        let mut ids = ids.into_iter();
        self.survey(files, |bundle, skipped_files| {
            let why = || {
                skipped_files
                    .first()
                    .cloned()
                    .unwrap_or_else(|| message!(scan_location_lacks_application).to_string())
            };
            let lost = || Location::Lost(bundle.entry.path.clone(), io::Error::other(why()));
            for id in ids.next().into_iter().flatten() {
                take(id, if bundle.holds(id) { Location::from_bundle(&bundle) } else { lost() });
            }
        })
    }

    /// Reads the files in parallel to learn their applications. `take` also gets each file's warnings.
    fn survey(&self, files: Vec<FileInfo>, mut take: impl FnMut(Arc<Bundle>, Vec<String>)) -> Result<()> {
        let (library, mut done, total) = (self.library, 0, files.len());
        let (parser, survey) = (
            || SerialParser::new(library, ParseOptions::default()),
            |parser: &mut _, file| Bundle::survey(file, parser),
        );
        pool::in_order(files, self.threads, parser, survey, |(bundle, skipped_files)| {
            take(Arc::new(bundle), skipped_files);
            done += 1;
            (self.scan.watcher)(Progress::Surveying { done, total });
            Ok(())
        })
    }
}

fn add(found: &mut Found, id: ApplicationId, location: Location) {
    found.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(location);
}

/// Sorts the locations, and drops any that repeats another or lies inside another.
fn deduplicate(locations: &mut Vec<Location>) {
    locations.sort_by_cached_key(ToString::to_string);
    let identities: Vec<_> = locations.iter().map(|location| location.path().identity()).collect();
    let all: HashSet<_> = identities.iter().map(|identity| identity.as_path()).collect();
    let mut seen = HashSet::new();
    let mut kept = identities.iter().map(|identity| {
        !identity.ancestors().skip(1).any(|above| all.contains(above)) && seen.insert(identity)
    });
    locations.retain(|_| kept.next().unwrap_or(true));
}

/// The scheme and host of an address. It is empty for a local path.
fn server(location: &str) -> &str {
    Address::parse(location).map_or("", |address| &location[..location.len() - address.path.len()])
}
