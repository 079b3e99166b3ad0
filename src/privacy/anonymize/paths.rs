//! Finds the names in paths. Each folder gets a stand-in of its own, so a reader still sees which path lies under which.

use std::sync::LazyLock;

use regex::Regex;

use super::names::KnownNames;
use super::vocabulary::names_nobody;
use super::word_forms::{extension, is_code, is_code_file, is_id};
use super::{Piece, PieceKind, addresses, phrases, regex};
use crate::text::words::is_among;

/// The names of files and folders that every system or cluster has.
const EVERYWHERE: &str = ". .. - stdin .flink .sparkStaging .staging .Trash Current __spark_conf__ __spark_libs__ \
    __hadoop_conf__ __pyfiles__ _metadata _SUCCESS _temporary app-logs appcache bash bin checkpoints classes common conf \
    container_tokens dev env etc fd filecache flink hadoop hadoop-yarn hbase hdfs hdp hive home hosts java jars jobhistory \
    jre jvm keytabs lib lib64 local log logs mapreduce META-INF native null opt path plugins proc python savepoints \
    security self services sh share shared spark staging stderr stdout sys tez tmp to user usercache userlogs Users usr \
    var venv warehouse yarn launch_container.sh pyspark.zip directory.info prelaunch.err prelaunch.out \
    .tez .hoodie logs-ifile logs-tfile pyspark .yarn-properties-$USER default-rack";
const CONFIGURATION: &str = "config.yaml flink-conf.yaml krb5.conf jaas.conf log4j.properties log4j2.properties \
    logback.xml spark-defaults.conf spark-env.sh hadoop-env.sh yarn-env.sh capacity-scheduler.xml fair-scheduler.xml \
    jobmanager.log jobmanager.err jobmanager.out taskmanager.log taskmanager.err taskmanager.out job.xml";
/// Whatever is below these folders belongs to a library.
const LIBRARIES: &str = "site-packages dist-packages pyspark.zip pyflink.zip";

pub(super) fn find(text: &str, names: &KnownNames) -> Vec<Piece> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?x) ['"] (?<quoted> (?:[a-z0-9]+:(?://[^/\s'"]*)?)? / [^'"\s:]* \x20 [^'":,;=\n]{1,80} ) ['"]
            | [^\s'"`,;:()\[\]<>|，。；：（）、…]* [/\\] [^\s'"`,;:()\[\]<>|，。；：（）、…]* "#,
        )
    });
    let mut pieces = Vec::new();
    for found in PATH.captures_iter(text) {
        let found = found.name("quoted").unwrap_or(found.get_match());
        let word = found.as_str();
        let query = word.rfind('?').filter(|&at| word[..at].contains('/') && word[at..].contains('='));
        let word = word[..query.unwrap_or(word.len())].trim_end_matches(['.', '!', '?', '\\']);
        let Some(slash) = word.find(['/', '\\']) else { continue };
        // What precedes `=` is a key.
        let start = word[..slash].rfind(['=', ':']).map_or(0, |at| at + 1);
        let (path, before) = (&word[start..], &text[..found.start() + start]);
        let first = &word[start..slash];
        let is_after_port = before.ends_with(':') && first.parse::<u16>().is_ok();
        let is_rooted =
            is_among(". .. ~", first) || first.starts_with(['$', '{']) || first.is_empty() || is_after_port;
        let is_escape =
            word[slash..].starts_with('\\') && !before.ends_with(':') && !word[slash..].starts_with("\\/");
        let is_tag = before.ends_with('<');
        let is_file = extension(path).is_some() && !is_code(path);
        if !is_escape && !is_tag && (is_rooted || is_file) {
            let server = path.strip_prefix("//").map_or(0, |rest| 2 + rest.find('/').unwrap_or(rest.len()));
            pieces.extend(components(&path[server..], before.len() + server, names));
        }
    }
    pieces
}

/// For a text that is known to be one path, whatever it looks like, such as an input's name.
pub(super) fn in_whole_path(name: &str, names: &KnownNames) -> Vec<Piece> {
    let path = name
        .split_once("://")
        .map_or(0, |(scheme, rest)| scheme.len() + 3 + rest.find('/').unwrap_or(rest.len()));
    [phrases::find(name, names), components(&name[path..], path, names), addresses::find(name, names)]
        .concat()
}

fn components(path: &str, mut start: usize, names: &KnownNames) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for whole in path.split(['/', '\\']) {
        let name = whole.trim_end_matches(['!', '}']);
        if is_among(EVERYWHERE, name) {
            pieces.push((start..start + name.len(), PieceKind::Kept));
        } else if !may_be_public(name) && !names.is_log_type(name) {
            pieces.push((start..start + name.len(), PieceKind::Path));
        }
        // From here on it is a library's or a class's name.
        if whole.ends_with(".jar!") || is_among(LIBRARIES, name) || name.ends_with("-src.zip") {
            pieces.pop_if(|(range, _)| range.start == start);
            break;
        }
        start += whole.len() + 1;
    }
    pieces
}

/// Whether a part of a path is left to the other finders, which judge it word by word.
fn may_be_public(name: &str) -> bool {
    static PRODUCT: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:hadoop|flink|spark|hive|tez|jdk|jre|java|python|py4j|CDH)-?[0-9][0-9a-z._-]*$|^(?:[a-z]+-site\.xml|hs_err_pid[0-9]+\.log)$",
        )
    });
    !name.contains(char::is_alphanumeric)
        || name.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte))
        || names_nobody(name)
        || is_id(name)
        || is_code_file(name)
        || name.starts_with("*.")
        || is_among(CONFIGURATION, name)
        || name.starts_with('{')
        || PRODUCT.is_match(name)
}
