//! What is safe by its form, whatever words it has: code, ids, times, versions, sizes and error codes.

use std::sync::LazyLock;

use regex::Regex;

use super::{Piece, PieceKind, regex};

/// These are safe in quotes too. If a regex has a group, only that is kept.
const CODE: &[&str] = &[
    // Frames of Java, of Python and of native code.
    r"\bat ((?:[\w$<>-]+[./]+)+[\w$<>-]+\((?:[\w$]+\.\w+(?::-?[0-9]+)?|[A-Za-z ]+(?::[0-9]+)?|<\w+>:[0-9]+)\))",
    r#"", line [0-9]+, in ([\w<>.]+)"#,
    r"\b[\w$]+\.(?:java|scala|kt|groovy|py|pyx|class|cc|cpp)\b",
    r"\blib[\w+-]+\.so\b|\b_Z\w+|\bGLIBC\w*[0-9.]+",
    // Classes, also as the JVM writes them, with their members.
    r"\b(?:[a-z_]\w*\.)*[A-Z][\w$]*(?:Exception|Error|Warning)\b",
    r"(?:^|[^\w./-])((?:[a-z][a-z0-9_]*\.){2,}[A-Z]+[a-z][\w$]*(?:\.[\w$<>]+)*)",
    r"(?:^|[^\w./-])([IJZBDFSC]*L?(?:com|org|net|io|cn|java|javax|scala)/(?:[a-z][a-z0-9_]*/)*[A-Z][\w$]*)",
    r"\bL?(?:org\.apache|java|javax|jdk|scala|com\.sun)(?:\.[\w$]+)+|\$(?:anonfun|Lambda)[\w$]*",
    r"(?:ClassNotFoundException: |NoClassDefFoundError: |[Cc]lass:? '?[a-z]\w*[./])((?:[a-z]\w*[./])*[A-Z][\w$]*)",
    r"(?:module named|no attribute|keyword argument|import name|module|NameError: name) '([\w.]+)'",
    // Ids.
    r"\b(?:syslog_)?(?:application|appattempt|container|job|attempt|task|dag|vertex|blk|DFSClient_[A-Z]+)_[e-]?[0-9]+(?:_[mr0-9-][0-9]*)+(?:Job)?",
    r"\b(?:BP-[0-9]+|0x[0-9a-fA-F]+|blob_p-[0-9a-f-]+|o[0-9]{1,4}\.)",
    r"\w(@[0-9a-f]{5,8})(?:$|[^\w.-])",
    r"(?i:request ?id|request-id|query ?id|session ?id|run ?id|trace ?id|correlation ?id|connection ?id)[ =:'\x22\]]+([0-9A-Fa-f-]{8,}|[0-9A-Z]{16,})\b",
];

/// These are data if a message quotes them.
const MEASURES: &[&str] = &[
    // Random ids.
    r"(?:akka)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}(?:_[0-9a-f]{32})?(?:_[0-9]{1,4})*|\bsavepoint-[0-9a-f-]+",
    // Times. An earlier date may be a birthday.
    r"\b(?:20[1-9][0-9]|1970|1900|1582|000[01])[-/][01][0-9][-/][0-3][0-9](?:T[0-9:.]+Z?)?|\b[0-9]{2}/[01][0-9]/[0-3][0-9] ",
    r"\b[0-2]?[0-9]:[0-5][0-9]:[0-5][0-9](?:[.,][0-9]+)?|\b1[3-9][0-9]{11}\b|\b20[1-3][0-9][01][0-9][0-3][0-9]\b",
    // Versions, and sizes with their units.
    r"\bv?[0-9]{1,2}(?:\.[0-9]{1,4})+(?:[_+-](?:b|u|rc|cdh|amzn-)?[0-9]{1,4}\b)*",
    r"-X(?:m[xsn]|ss)[0-9]+\w?|\bPT[0-9][0-9.HMS]+\b",
    r"(?i)\b[0-9]+(?:\.[0-9]+)?(?:[kmgt]i?b?|b|[mnu]?s|sec|min|h|d|st|nd|rd|th)\b",
    // Error codes.
    r"\b(?:ORA|TNS|PLS|KUP|IMP|ODPS|HY|SQL|AADSTS|DSID|XSDB|SPARK|FLINK|HIVE|HADOOP|HDFS|YARN|KAFKA|HBASE|TLS)-?[0-9][0-9A-F]{0,8}[NCW]?\b",
    r"\b(?:[0-5][0-9](?:[A-Z][0-9A-Z]{2}|[0-9][A-Z][0-9A-Z])|0A000|HY[0-9T]{3}|XX00[0-9]|S[01]00[0-9]|52e)\b",
    // The modes of files.
    r"[dl-](?:[r-][w-][xsStT-]){3}",
];

/// Spans that may overlap.
pub(super) struct Public {
    pub code: Vec<Piece>,
    pub measures: Vec<Piece>,
}

pub(super) fn find(text: &str) -> Public {
    static REGEXES: LazyLock<[Vec<Regex>; 2]> =
        LazyLock::new(|| [CODE, MEASURES].map(|forms| forms.iter().map(|form| regex(form)).collect()));
    let [code, measures] = REGEXES.each_ref().map(|regexes| {
        let matches = regexes.iter().flat_map(|regex| regex.captures_iter(text));
        matches.map(|found| (found.get(1).unwrap_or(found.get_match()).range(), PieceKind::Kept)).collect()
    });
    Public { code, measures }
}
