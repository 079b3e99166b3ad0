//! The inventory of a run: the jars in its containers and, on request, its settings and versions.
//!
//! Every container repeats these, so they are kept once for each application and not as events.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bstr::ByteSlice;
use regex::bytes::{Captures, Match};

use crate::format::{LogName, LogOwner, Section};
use crate::ids::ApplicationId;
use crate::pattern::{Fact, Pattern, Role};
use crate::privacy::secrets;
use crate::text::LazyRegex;

/// How many workers' directory listings are read for an application in each lane. A few are enough, since all
/// workers get the same files.
const WORKERS_LISTED: usize = 2;
/// The most jars, and the most settings, that are kept for an application.
const MAX_ITEMS: usize = 10_000;
/// A setting with more values than this differs from container to container.
pub(crate) const MAX_VALUES: usize = 3;
const MAX_VALUE_CHARS: usize = 2000;

/// What an inventory belongs to: an application, or else a text that names no container.
pub(crate) type InventoryOwner = Result<ApplicationId, LogOwner>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inventory {
    /// The size of each jar, by its path in the container's folder.
    pub jars: BTreeMap<String, u64>,
    /// The values of each setting. At most `MAX_VALUES + 1` are kept, which is enough to show that there are
    /// too many.
    pub settings: BTreeMap<SettingKey, BTreeSet<SettingValue>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SettingKey {
    /// The pattern that found it, as an index into the library.
    pub pattern: usize,
    pub is_version: bool,
    /// Whether it was found in a worker's log, which is that of any container but the first of its attempt.
    pub in_worker: bool,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SettingValue {
    /// The value with secrets masked, and cut if it is long.
    pub shown: String,
    /// Distinguishes values that look the same once masked or cut. It never reaches the output.
    pub hash: u64,
}

/// Decides which logs are read for the inventory.
pub(super) struct InventoryPlanner {
    with_settings: bool,
    workers_listed: HashMap<InventoryOwner, usize>,
}

/// What to collect from one log.
#[derive(Clone)]
pub(super) struct InventoryRequest {
    owner: InventoryOwner,
    name: LogName,
    jars: bool,
    settings: bool,
}

impl InventoryPlanner {
    pub fn new(with_settings: bool) -> Self {
        Self { with_settings, workers_listed: HashMap::new() }
    }

    /// Returns what to collect from the section, or `None` if nothing.
    pub fn plan(&mut self, section: &Section) -> Option<InventoryRequest> {
        let name = &section.name;
        let owner = name.application().ok_or(section.owner());
        let mut jars = name.log_type.as_deref() == Some("directory.info");
        if jars && name.is_worker_log() {
            let listed = self.workers_listed.entry(owner).or_default();
            *listed += 1;
            jars = *listed <= WORKERS_LISTED;
        }
        (jars || self.with_settings).then(|| InventoryRequest {
            owner,
            name: name.clone(),
            jars,
            settings: self.with_settings,
        })
    }
}

impl InventoryRequest {
    pub fn collect(&self, patterns: &[Pattern], text: &[u8]) -> (InventoryOwner, Inventory) {
        let mut inventory = Inventory::default();
        if self.jars {
            inventory.jars.extend(text.lines().filter_map(listed_jar));
        }
        if !self.settings {
            return (self.owner, inventory);
        }
        let is_wanted = |pattern: &Pattern| {
            let logs = pattern.log.as_ref().zip(self.name.log_type.as_ref());
            pattern.role == Role::Setting && logs.is_none_or(|(start, name)| name.starts_with(start))
        };
        for (index, pattern) in patterns.iter().enumerate().filter(|(_, pattern)| is_wanted(pattern)) {
            for (name, value, is_version) in text.lines().flat_map(|line| settings_in(pattern, line)) {
                let key =
                    SettingKey { pattern: index, is_version, in_worker: self.name.is_worker_log(), name };
                inventory.set(key, value);
            }
        }
        (self.owner, inventory)
    }
}

impl Inventory {
    /// Merges another inventory into this one. Beyond the limits, the entries that sort first are kept, so
    /// the order of merging doesn't matter.
    pub fn add(&mut self, mut other: Self) {
        if self.jars.is_empty() && other.jars.len() <= MAX_ITEMS {
            std::mem::swap(&mut self.jars, &mut other.jars);
        }
        for (path, bytes) in other.jars {
            self.jars.entry(path).and_modify(|known| *known = bytes.max(*known)).or_insert(bytes);
            if self.jars.len() > MAX_ITEMS {
                self.jars.pop_last();
            }
        }
        for (key, values) in other.settings {
            values.into_iter().for_each(|value| self.set(key.clone(), value));
        }
    }

    fn set(&mut self, key: SettingKey, value: SettingValue) {
        let values = self.settings.entry(key).or_default();
        values.insert(value);
        if values.len() > MAX_VALUES + 1 {
            values.pop_last();
        }
        if self.settings.len() > MAX_ITEMS {
            self.settings.pop_last();
        }
    }
}

/// Parses a jar's path and size from a line of `directory.info`. That is the output of the `find -L . -ls`
/// that YARN's `ContainerLaunch` runs, in which the size is the seventh field.
fn listed_jar(line: &[u8]) -> Option<(String, u64)> {
    let line = line.trim_ascii_end();
    let mut dots = line.ends_with(b".jar").then(|| memchr::memchr_iter(b'.', line))?;
    let dot = dots.find(|&at| line[..at].ends_with(b" ") && line[at..].starts_with(b"./"))?;
    let mut fields = line[..dot].split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let (mode, size, path) = (fields.nth(2)?, fields.nth(3)?, &line[dot + "./".len()..]);
    let bytes = size.to_str().ok().filter(|_| mode.starts_with(b"-"))?.parse().ok()?;
    Some((secrets::masked(path, 0..path.len()), bytes))
}

/// The settings that `pattern` finds in a line: each one's name, its value, and whether it is a version.
pub(crate) fn settings_in(pattern: &Pattern, line: &[u8]) -> Vec<(String, SettingValue, bool)> {
    let (line, regex) = (line.trim_ascii(), pattern.regex.regex());
    let is_in = |condition: &LazyRegex, text| condition.regex().is_match(text);
    if !regex.is_match(line) || pattern.context.as_ref().is_some_and(|context| !is_in(context, line)) {
        return Vec::new();
    }
    let setting = |found: Captures| {
        let whole = found.get_match();
        if pattern.unless.as_ref().is_some_and(|unless| is_in(unless, &line[whole.range()])) {
            return None;
        }
        let group = |wanted: &str| {
            let mut named = pattern.regex.names().iter().filter(|(_, name)| **name == *wanted);
            named.find_map(|&(index, _)| found.get(index))
        };
        let masked = |part: Match| {
            let text =
                secrets::masked(whole.as_bytes(), part.start() - whole.start()..part.end() - whole.start());
            text.chars().take(MAX_VALUE_CHARS).collect::<String>()
        };
        let value =
            group(Fact::Version.name()).or(group(Fact::Value.name())).or(group(Fact::Secret.name()))?;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(value.as_bytes());
        let name =
            group(Fact::Key.name()).map(masked).or_else(|| pattern.facts.get(Fact::Key.name()).cloned())?;
        let is_secret = group(Fact::Secret.name()).is_some() || secrets::is_secret_name(&name);
        let shown = if is_secret { secrets::MASK.into() } else { masked(value) };
        Some((name, SettingValue { shown, hash }, group(Fact::Version.name()).is_some()))
    };
    regex.captures_iter(line).filter_map(setting).collect()
}
