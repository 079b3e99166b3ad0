//! A ViewFS *mount table*, which maps paths to addresses in other stores. The rules are those of Hadoop's
//! `InodeTree`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Bound;

use regex::Regex;

use crate::message::{Argument, message};
use crate::source::configuration::Configuration;
use crate::source::reason::io_error;

pub(in crate::source::store) struct MountTable {
    /// The links by their paths, which end with a slash. The fallback link has the path `/`.
    links: BTreeMap<String, Target>,
    /// The links of the kind `linkRegex`, which take precedence.
    patterns: Vec<(Regex, Target)>,
}

enum Target {
    Address(String),
    /// The key of a link that writes to several stores, or that rewrites its target with interceptors.
    Unsupported(String),
}

impl MountTable {
    /// Reads the table that an address with this `server` means.
    pub fn read(server: &str, configuration: &Configuration) -> io::Result<Self> {
        let name = match server.split_once(':') {
            Some((host, _)) if configuration.is("fs.viewfs.ignore.port.in.mount.table.name", "true") => {
                host.into()
            }
            _ if !server.is_empty() => server.into(),
            _ => configuration.get("fs.viewfs.mounttable.default.name.key").unwrap_or("default".into()),
        };
        let prefix = format!("fs.viewfs.mounttable.{name}.");
        let (mut links, mut patterns) = (BTreeMap::new(), Vec::new());
        for (key, address) in configuration.all() {
            let Some(entry) = key.strip_prefix(&prefix) else { continue };
            let (supported, unsupported) = (Target::Address(address), Target::Unsupported(key.into()));
            match entry.split_once('.').unwrap_or((entry, "")) {
                ("link" | "linkFallback" | "linkMergeSlash", path) => {
                    links.insert(as_folder(path), supported);
                }
                ("linkNfly", settings_and_path) => {
                    let path = settings_and_path.split_once('.').unwrap_or_default().1;
                    links.insert(as_folder(path), unsupported);
                }
                ("linkRegex", rest) => {
                    let with_interceptors = rest.split_once("#.").map(|(_, pattern)| (pattern, unsupported));
                    let (pattern, target) = with_interceptors.unwrap_or((rest, supported));
                    patterns.push((Regex::new(pattern).map_err(|_| unsupported_link(key))?, target));
                }
                _ => {}
            }
        }
        if links.is_empty() && patterns.is_empty() {
            return Err(io_error(message!(viewfs_no_table, name = Argument::Host(name))));
        }
        Ok(Self { links, patterns })
    }

    /// Returns the address that `path` leads to, if a link covers it.
    pub fn target(&self, path: &str) -> io::Result<Option<String>> {
        for (pattern, target) in &self.patterns {
            if let Some(found) = pattern.captures(path) {
                let mut address = String::new();
                found.expand(target.address()?, &mut address);
                return Ok(Some(joined(&address, &path[found.get_match().end()..])));
            }
        }
        let folder = as_folder(path);
        let mut splits = folder.rmatch_indices('/').map(|(slash, _)| folder.split_at(slash + 1));
        let nearest = splits.find_map(|(above, rest)| Some((self.links.get(above)?, rest)));
        nearest.map(|(target, rest)| Ok(joined(target.address()?, rest))).transpose()
    }

    /// The names in the folder `path` that are links or lead to links.
    pub fn names_in(&self, path: &str) -> BTreeSet<&str> {
        let folder = as_folder(path);
        let later = self.links.range::<str, _>((Bound::Excluded(folder.as_str()), Bound::Unbounded));
        later.map_while(|(link, _)| link.strip_prefix(&folder)?.split('/').next()).collect()
    }
}

impl Target {
    fn address(&self) -> io::Result<&str> {
        match self {
            Self::Address(address) => Ok(address),
            Self::Unsupported(key) => Err(unsupported_link(key)),
        }
    }
}

fn unsupported_link(key: &str) -> io::Error {
    io_error(message!(viewfs_unsupported_link, key = Argument::Path(key.into())))
}

/// Writes a path with one slash at its start, between its names and at its end.
fn as_folder(path: &str) -> String {
    path.split('/').filter(|name| !name.is_empty()).fold("/".into(), |folder, name| folder + name + "/")
}

fn joined(address: &str, rest: &str) -> String {
    match rest.trim_matches('/') {
        "" => address.into(),
        rest => format!("{}/{rest}", address.strip_suffix('/').unwrap_or(address)),
    }
}
