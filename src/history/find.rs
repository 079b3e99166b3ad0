//! Finds the applications in a scope, and all the locations of each.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use super::bundle::Bundle;
use super::logs::Logs;
use super::scope::is_special;
use super::{Progress, Scan, Scope, Summary, pool, walk};
use crate::ids::ApplicationId;
use crate::parse::{SerialParser, Tuning};
use crate::source::store::{Address, Entry, Place, local};
use crate::stored::scan_file::LineIndex;
use crate::{Library, Result};

pub(super) type Found = BTreeMap<ApplicationId, Vec<Location>>;

/// Where some of an application's logs are.
pub(super) enum Location {
    /// A file or a folder that is all its own.
    Own(Entry),
    Shared(Arc<Bundle>),
    /// It was listed once, and is gone or no longer the application's.
    Lost(Place, io::Error),
}

pub(super) struct Finder<'a> {
    pub scan: &'a Scan<'a>,
    pub library: &'a Library,
    pub threads: usize,
    pub stored: &'a LineIndex,
    pub out: Option<&'a Path>,
}

impl Finder<'_> {
    pub fn find(&self, scope: Scope) -> Result<(Found, Summary)> {
        let servers: HashSet<_> = scope.places().map(|place| server(&place.to_string()).into()).collect();
        let (mut found, mut summary) = (Found::new(), Summary::default());
        let walked = walk::walk(self, scope.roots, &mut summary)?;
        walked.named.into_iter().for_each(|(id, entry)| add(&mut found, id, Location::Own(entry)));
        self.survey(self.unknown(walked.loose, &mut found), |bundle, strays| {
            bundle.applications().for_each(|id| add(&mut found, id, Location::of(&bundle)));
            summary.strays.extend(strays);
        })?;
        self.locate(scope.listed, |id, location| add(&mut found, id, location))?;
        self.locate(self.earlier(&found, &servers), |id, location| {
            if !matches!(location, Location::Lost(..)) {
                add(&mut found, id, location);
            }
        })?;
        found.values_mut().filter(|locations| locations.len() > 1).for_each(each_once);
        Ok((found, summary))
    }

    /// Leaves out, as found, the files that a stored line shows to be one application's and unchanged.
    fn unknown(&self, loose: Vec<Entry>, found: &mut Found) -> Vec<Entry> {
        let mut loose: BTreeMap<_, _> =
            loose.into_iter().map(|file| (file.place.to_string(), file)).collect();
        for (&id, stored) in self.stored {
            let files = stored.locations.iter().map(|name| loose.get(name).cloned().map(Location::Own));
            if files
                .collect::<Option<_>>()
                .is_some_and(|own| Logs::list(id, own, None).stamp() == stored.stamp)
            {
                let files = stored.locations.iter().filter_map(|name| loose.remove(name));
                files.for_each(|file| add(found, id, Location::Own(file)));
            }
        }
        loose.into_values().collect()
    }

    /// Where earlier scans met more of these applications, so that a line doesn't shrink to this scope's part.
    /// No server is asked that the user hasn't named.
    fn earlier(&self, found: &Found, servers: &HashSet<String>) -> Vec<(ApplicationId, Place)> {
        let mut places = Vec::new();
        for (id, stored, now) in self.stored.iter().filter_map(|(id, own)| Some((id, own, found.get(id)?))) {
            let now: HashSet<_> = now.iter().map(ToString::to_string).collect();
            let others = stored.locations.iter().filter(|location| {
                !now.contains(*location)
                    && (server(location).is_empty() || servers.contains(server(location)))
            });
            places.extend(others.filter_map(|location| Some((*id, self.scan.stores.place(location).ok()?))));
        }
        places
    }

    /// Gives `take` what has become of each place that is said to hold an application.
    fn locate(
        &self,
        places: Vec<(ApplicationId, Place)>,
        mut take: impl FnMut(ApplicationId, Location),
    ) -> Result<()> {
        let mut loose = BTreeMap::<_, (Entry, Vec<_>)>::new();
        let look = |(): &mut (), (id, place): (_, Place)| (id, place.entry(), place);
        pool::in_order(
            places,
            self.threads,
            || (),
            look,
            |(id, entry, place)| {
                match entry {
                    Ok(entry) if is_special(&entry) => {
                        take(id, Location::Lost(place, local::special_error()))
                    }
                    Ok(entry) if entry.is_folder || walk::application(&entry).is_some() => {
                        take(id, Location::Own(entry))
                    }
                    Ok(entry) => loose.entry(place.to_string()).or_insert((entry, Vec::new())).1.push(id),
                    Err(error) => take(id, Location::Lost(place, error)),
                }
                Ok(())
            },
        )?;
        let (files, ids): (Vec<_>, Vec<_>) = loose.into_values().unzip();
        let mut ids = ids.into_iter();
        self.survey(files, |bundle, strays| {
            let why = || strays.first().map_or("it holds no logs of the application", String::as_str);
            let lost = || Location::Lost(bundle.entry.place.clone(), io::Error::other(why()));
            for id in ids.next().into_iter().flatten() {
                take(id, if bundle.holds(id) { Location::of(&bundle) } else { lost() });
            }
        })
    }

    fn survey(&self, files: Vec<Entry>, mut take: impl FnMut(Arc<Bundle>, Vec<String>)) -> Result<()> {
        let (library, mut done, total) = (self.library, 0, files.len());
        let (solo, survey) = (
            || SerialParser::new(library, Tuning::default()),
            |solo: &mut _, file| Bundle::survey(file, solo),
        );
        pool::in_order(files, self.threads, solo, survey, |(bundle, strays)| {
            take(Arc::new(bundle), strays);
            done += 1;
            (self.scan.watcher)(Progress::Surveying { done, total });
            Ok(())
        })
    }
}

fn add(found: &mut Found, id: ApplicationId, location: Location) {
    found.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(location);
}

/// Sorts them, and leaves out what is there twice or lies inside another.
fn each_once(locations: &mut Vec<Location>) {
    locations.sort_by_cached_key(ToString::to_string);
    let identities: Vec<_> = locations.iter().map(|location| location.place().identity()).collect();
    let all: HashSet<_> = identities.iter().map(|own| own.as_path()).collect();
    let mut seen = HashSet::new();
    let mut kept = identities
        .iter()
        .map(|own| !own.ancestors().skip(1).any(|above| all.contains(above)) && seen.insert(own));
    locations.retain(|_| kept.next().unwrap_or(true));
}

/// What comes before the path in an address, which is nothing on this machine.
fn server(location: &str) -> &str {
    Address::parse(location).map_or("", |address| &location[..location.len() - address.path.len()])
}

impl Location {
    fn of(bundle: &Arc<Bundle>) -> Self {
        if bundle.applications().len() > 1 {
            Self::Shared(bundle.clone())
        } else {
            Self::Own(bundle.entry.clone())
        }
    }

    fn place(&self) -> &Place {
        match self {
            Self::Own(entry) => &entry.place,
            Self::Shared(bundle) => &bundle.entry.place,
            Self::Lost(place, _) => place,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place().fmt(f)
    }
}
