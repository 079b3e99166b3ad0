//! Tells from its form alone what one word is: an address, an id, a class or a file.

use std::net::IpAddr;
use std::sync::LazyLock;

use regex::Regex;

use super::regex;
use crate::text::words::is_among;

/// The first parts of Java packages.
const PACKAGES: &str = "java javax jdk sun scala org com io net cn akka py4j";
/// The extensions of files of code. Their names are kept, as those of classes are.
const CODE: &str = "jar class java scala kt py so";
const DATA: &str = "avro bz2 conf crc csv dat delta err gz info jks json jsonl keytab log orc out parquet pem properties \
    sh snappy sql tar tgz toml tsv txt xlsx xml xz yaml yml zip zst";

pub(super) fn is_ip(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
}

/// Whether it is the name of a class or a package, going by its start.
pub(super) fn is_code(word: &str) -> bool {
    word.split_once(['.', '/']).is_some_and(|(root, _)| is_among(PACKAGES, root))
}

/// Whether it is an id of YARN, Hadoop or Flink, perhaps with a suffix.
pub(super) fn is_id(word: &str) -> bool {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x) ^ (?: (?:application|appattempt|container|job|attempt|task|dag|vertex|blk)_e?[0-9][0-9a-z_]*
                | DFSClient_[0-9A-Za-z_-]+
                | (?:(?:chk|savepoint|spark|blockmgr|part|job)[-_])? (?:[0-9a-f-]{12,}|[0-9]+) ) (?:\.[a-z]+)* $",
        )
    });
    ID.is_match(word)
}

/// The extension of a file's name, if it is a well-known one.
pub(super) fn extension(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .map(|parts| parts.1)
        .filter(|extension| is_among(CODE, extension) || is_among(DATA, extension))
}

pub(super) fn is_code_file(name: &str) -> bool {
    extension(name).is_some_and(|extension| is_among(CODE, extension))
}
