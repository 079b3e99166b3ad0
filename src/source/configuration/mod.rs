//! A cluster's client configuration, read by the same rules as Hadoop's `Configuration` class.

mod file;

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Result;

const FILES: [&str; 3] = ["core-site.xml", "hdfs-site.xml", "yarn-site.xml"];
/// Hadoop's defaults for the keys that are used here, or that other values refer to.
const DEFAULTS: [(&str, &str); 6] = [
    ("fs.defaultFS", "file:///"),
    ("hadoop.tmp.dir", "/tmp/hadoop-${user.name}"),
    ("yarn.log-aggregation.file-formats", "TFile"),
    ("yarn.nodemanager.remote-app-log-dir", "/tmp/logs"),
    ("yarn.nodemanager.remote-app-log-dir-suffix", "logs"),
    ("yarn.resourcemanager.hostname", "0.0.0.0"),
];
const MAX_SUBSTITUTIONS: usize = 20;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}$ ]+)\}").expect("a valid regex"));

pub(crate) struct Configuration {
    folder: PathBuf,
    /// Whether the folder has none of the [`FILES`].
    is_empty: bool,
    values: BTreeMap<String, String>,
}

/// Returns an environment variable, unless it is unset or empty.
fn env_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The name under which a cluster without Kerberos knows the current user.
pub(crate) fn caller() -> Option<String> {
    env_variable("HADOOP_USER_NAME").or_else(login)
}

/// The login name, which Java calls `user.name`.
fn login() -> Option<String> {
    env_variable("USER").or_else(|| env_variable("LOGNAME"))
}

impl Configuration {
    pub fn from_env() -> Result<Self> {
        // Flink and Spark put this variable on a classpath, so some users list several folders in it.
        let folders: Vec<PathBuf> =
            match env_variable("HADOOP_CONF_DIR").or_else(|| env_variable("YARN_CONF_DIR")) {
                Some(named) => env::split_paths(&named).collect(),
                None => {
                    let in_home = env_variable("HADOOP_HOME").map(|home| Path::new(&home).join("etc/hadoop"));
                    in_home.into_iter().chain(["/etc/hadoop/conf".into()]).collect()
                }
            };
        let found = folders.iter().find(|folder| FILES.iter().any(|name| folder.join(name).exists()));
        Self::from_folder(found.or(folders.first()).map_or(Path::new(""), PathBuf::as_path))
    }

    /// If no configuration file was found, says so and what to do about it.
    pub fn why_missing(&self) -> Option<String> {
        let advice = "set HADOOP_CONF_DIR to the folder with the cluster's client configuration";
        self.is_empty
            .then(|| format!("{} has no core-site.xml or yarn-site.xml; {advice}", self.folder.display()))
    }

    pub fn from_folder(folder: &Path) -> Result<Self> {
        let mut values: BTreeMap<_, _> = DEFAULTS.map(|(name, value)| (name.into(), value.into())).into();
        let mut finals = HashSet::new();
        let names: Vec<_> = FILES.into_iter().filter(|name| folder.join(name).exists()).collect();
        for name in &names {
            for file::Property { name, value, is_final } in file::read(folder, name)? {
                let name = if name == "fs.default.name" { "fs.defaultFS".into() } else { name };
                if let Some(value) = value.filter(|_| !finals.contains(&name)) {
                    values.insert(name.clone(), value);
                }
                finals.extend(is_final.then_some(name));
            }
        }
        Ok(Self { folder: folder.into(), is_empty: names.is_empty(), values })
    }

    /// Returns a value, trimmed and with its `${…}` variables expanded, or `None` if it is unset or empty.
    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.expand(self.values.get(name)?).trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The address of the store that a path without a scheme is on. It is empty if none is configured.
    pub fn default_store(&self) -> String {
        self.get("fs.defaultFS").unwrap_or_default()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let value = self.get(name).unwrap_or_default();
        value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.keys().filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }

    /// Expands the `${…}` variables in a value. Like Hadoop, it stops at the first one that has no value.
    fn expand(&self, value: &str) -> String {
        let mut value = value.to_owned();
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(found) = VARIABLE.captures(&value) else { break };
            let Some(variable_value) =
                self.variable_value(&found[1]).filter(|variable_value| !variable_value.contains(&found[0]))
            else {
                break;
            };
            value.replace_range(found.get_match().range(), &variable_value);
        }
        value
    }

    fn variable_value(&self, name: &str) -> Option<String> {
        let from_system = match name.strip_prefix("env.").map(|key| (key, key.split_once('-'))) {
            Some((key, None)) => env::var(key).ok(),
            Some((_, Some((key, default)))) => key
                .strip_suffix(':')
                .map_or_else(|| env::var(key).ok(), env_variable)
                .or(Some(default.into())),
            None if name == "user.name" => login(),
            None if name == "user.home" => env_variable("HOME"),
            None => None,
        };
        from_system.or_else(|| self.values.get(name).cloned())
    }
}

#[cfg(test)]
mod tests;
