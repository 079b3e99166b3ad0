//! A cluster's client configuration, read by the same rules as Hadoop's `Configuration` class.

mod classpath;
mod file;

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::sync::LazyLock;

use regex::Regex;

use self::classpath::Classpath;
use crate::error::Result;

const SITE_FILES: [&str; 3] = ["core-site.xml", "hdfs-site.xml", "yarn-site.xml"];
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
    classpath: Classpath,
    values: BTreeMap<String, String>,
}

/// Returns an environment variable, unless it is unset or empty.
pub(crate) fn env_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The name under which a cluster without Kerberos knows the current user.
pub(crate) fn caller() -> Option<String> {
    env_variable("HADOOP_USER_NAME").or_else(login)
}

/// The login name, which Java calls `user.name`. Cron and containers often set no variable for it.
fn login() -> Option<String> {
    let name = env_variable("USER").or_else(|| env_variable("LOGNAME"));
    #[cfg(feature = "cluster")]
    let name = name.or_else(|| whoami::username().ok());
    name
}

impl Configuration {
    pub fn from_env() -> Result<Self> {
        Self::read(Classpath::from_env(), &DEFAULTS, &SITE_FILES)
    }

    #[cfg(test)]
    pub fn from_folder(folder: &std::path::Path) -> Result<Self> {
        Self::read(Classpath(vec![folder.into()]), &DEFAULTS, &SITE_FILES)
    }

    /// Reads a file that Hadoop keeps apart from the site files, such as `ssl-client.xml`. It is looked for
    /// in the same folders, and sees none of their values. A file that is not found has no values.
    pub fn separate_file(&self, name: &str) -> Result<Self> {
        Self::read(self.classpath.clone(), &[], &[name])
    }

    fn read(classpath: Classpath, defaults: &[(&str, &str)], files: &[&str]) -> Result<Self> {
        let mut values: BTreeMap<_, _> =
            defaults.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let mut finals = HashSet::new();
        for path in files.iter().filter_map(|name| classpath.find(name)) {
            for file::Property { name, value, is_final } in file::read(&classpath, &path)? {
                let name = if name == "fs.default.name" { "fs.defaultFS".into() } else { name };
                if let Some(value) = value.filter(|_| !finals.contains(&name)) {
                    values.insert(name.clone(), value);
                }
                finals.extend(is_final.then_some(name));
            }
        }
        Ok(Self { classpath, values })
    }

    /// If no configuration file was found, says so and what to do about it.
    pub fn why_missing(&self) -> Option<String> {
        let advice = "set HADOOP_CONF_DIR to the folder with the cluster's client configuration";
        let folders: Vec<_> = self.classpath.0.iter().map(|folder| folder.to_string_lossy()).collect();
        (!self.classpath.has_site_file())
            .then(|| format!("{} has no core-site.xml or yarn-site.xml; {advice}", folders.join(":")))
    }

    /// Returns a value, trimmed and with its `${…}` variables expanded, or `None` if it is unset or empty.
    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.untrimmed(name)?.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// Returns a value with the spaces at its ends, which is how Hadoop reads a password.
    pub fn untrimmed(&self, name: &str) -> Option<String> {
        Some(self.expand(self.values.get(name)?))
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
