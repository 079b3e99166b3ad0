//! Words that look like names, and tell nothing about whose job it is.

use crate::privacy::stock;
use crate::text::words::is_among;

/// Ordinary words that are also the names of accounts.
const ACCOUNTS: &str = "admin airflow app dev flink guest hadoop hbase hdfs hive hue impala kafka mapred mysql \
    oozie oracle postgres presto prod root spark sqoop test tez trino yarn zookeeper";

/// Whether replacing it wherever it stands would wreck messages and configuration keys.
pub(super) fn is_common(word: &str) -> bool {
    word.len() < 2 || word.bytes().all(|byte| byte.is_ascii_digit()) || stock::is_word(word)
}

pub(super) fn is_account(word: &str) -> bool {
    is_among(ACCOUNTS, word) && word.starts_with(char::is_lowercase)
}

/// Whether the word stands where a name could, and names nobody: `null`, `default`, or the `USER` in a fix.
pub(super) fn names_nobody(word: &str) -> bool {
    let ours = "USER HOST NAME NAMESERVICE PRINCIPAL FOLDER PATH FILE HTTP _HOST N EMPTY";
    let others = "null none true false unknown localhost default default_catalog default_database spark_catalog krbtgt supergroup dr.who code logger";
    ours.split(' ').any(|known| known == word) || word.starts_with(['$', '*']) || is_among(others, word)
}

/// Whether it is a name that Flink gives a cluster which was submitted without one.
pub(super) fn is_default_name(name: &str) -> bool {
    ["Flink Application Cluster", "Flink session cluster", "Flink per-job cluster"].contains(&name)
}
