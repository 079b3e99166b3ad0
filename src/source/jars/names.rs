//! Relates the names of classes, Maven artifacts and jar files to each other.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
struct Table {
    artifacts: BTreeMap<String, String>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/artifacts.toml")).expect("a valid table"));

/// The `group:artifact` that usually holds a class.
pub(crate) fn artifact_of(class: &str) -> Option<&'static str> {
    let ends = class.rmatch_indices(['.', '$']).map(|(at, _)| at);
    [class.len()]
        .into_iter()
        .chain(ends)
        .find_map(|end| TABLE.artifacts.get(&class[..end]))
        .map(String::as_str)
}

pub(crate) fn artifact_id(artifact: &str) -> &str {
    artifact.rsplit(':').next().unwrap_or(artifact)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A jar's file name without its version and Scala suffix.
pub(crate) fn stem(path: &str) -> &str {
    let name = file_name(path).trim_end_matches(".jar");
    // A version has a dot, which tells it from the digits in `spark-sql-kafka-0-10`.
    let is_version = |&at: &usize| {
        let rest = &name[at + 1..];
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < rest.len() && after.starts_with('.')
    };
    name.match_indices(['-', '_']).map(|(at, _)| at).find(is_version).map_or(name, |at| &name[..at])
}

/// Whether a jar's name has every word of an artifact's name. For example, `flink-sql-connector-kafka` is
/// named like `flink-connector-kafka`.
pub(crate) fn is_named_like(jar: &str, artifact: &str) -> bool {
    let words: Vec<_> = file_name(jar).trim_end_matches(".jar").split(['-', '_']).collect();
    artifact_id(artifact).split(['-', '_']).all(|word| words.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems() {
        assert_eq!(stem("lib/spark-sql-kafka-0-10_2.12-3.5.1.jar"), "spark-sql-kafka-0-10");
        assert_eq!(stem("guava-27.0-jre.jar"), "guava");
        assert_eq!(stem("__app__.jar"), "__app__");
    }

    #[test]
    fn a_package_counts_only_whole() {
        assert_eq!(artifact_of("redis.clients.jedis.JedisPool$1"), Some("redis.clients:jedis"));
        assert_eq!(artifact_of("redis.clients.jedisx.Pool"), None);
    }
}
