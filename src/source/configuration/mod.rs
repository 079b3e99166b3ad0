//! A cluster's client configuration, read as Hadoop's `Configuration` reads it.

mod file;

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::Result;

const FILES: [&str; 3] = ["core-site.xml", "hdfs-site.xml", "yarn-site.xml"];
/// Of Hadoop's own defaults, those that are used here or that other values refer to.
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
    is_empty: bool,
    values: BTreeMap<String, String>,
}

pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Who the caller is to a cluster without Kerberos.
pub(crate) fn caller() -> Option<String> {
    variable("HADOOP_USER_NAME").or_else(login)
}

/// What Java calls `user.name`.
fn login() -> Option<String> {
    variable("USER").or_else(|| variable("LOGNAME"))
}

impl Configuration {
    pub fn from_env() -> Result<Self> {
        // Flink and Spark put it on a classpath, so some users give several folders.
        let folders: Vec<PathBuf> = match variable("HADOOP_CONF_DIR").or_else(|| variable("YARN_CONF_DIR")) {
            Some(named) => env::split_paths(&named).collect(),
            None => {
                let of_home = variable("HADOOP_HOME").map(|home| Path::new(&home).join("etc/hadoop"));
                of_home.into_iter().chain(["/etc/hadoop/conf".into()]).collect()
            }
        };
        let found = folders.iter().find(|folder| FILES.iter().any(|name| folder.join(name).exists()));
        Self::of(found.or(folders.first()).map_or(Path::new(""), PathBuf::as_path))
    }

    /// Why only the defaults hold, if they do.
    pub fn absence(&self) -> Option<String> {
        let advice = "set HADOOP_CONF_DIR to the folder with the cluster's client configuration";
        self.is_empty
            .then(|| format!("{} has no core-site.xml or yarn-site.xml; {advice}", self.folder.display()))
    }

    pub fn of(folder: &Path) -> Result<Self> {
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

    /// With its variables filled and trimmed. `None` if it is unset or empty.
    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.filled(self.values.get(name)?).trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let value = self.get(name).unwrap_or_default();
        value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|own| own.eq_ignore_ascii_case(value))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.keys().filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }

    /// Stops at the first variable that has no value.
    fn filled(&self, value: &str) -> String {
        let mut value = value.to_owned();
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(found) = VARIABLE.captures(&value) else { break };
            let Some(meaning) = self.meaning(&found[1]).filter(|meaning| !meaning.contains(&found[0])) else {
                break;
            };
            value.replace_range(found.get_match().range(), &meaning);
        }
        value
    }

    fn meaning(&self, name: &str) -> Option<String> {
        let of_system = match name.strip_prefix("env.").map(|own| (own, own.split_once('-'))) {
            Some((own, None)) => env::var(own).ok(),
            Some((_, Some((own, default)))) => {
                own.strip_suffix(':').map_or_else(|| env::var(own).ok(), variable).or(Some(default.into()))
            }
            None if name == "user.name" => login(),
            None if name == "user.home" => variable("HOME"),
            None => None,
        };
        of_system.or_else(|| self.values.get(name).cloned())
    }
}

#[cfg(test)]
mod tests;
