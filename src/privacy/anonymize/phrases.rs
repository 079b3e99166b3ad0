//! Finds users, hosts, queues and jobs by the phrases in which logs name them, such as `user=alice`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::KnownNames;
use super::word_forms::{is_code, is_id};
use super::{Piece, PieceKind, regex, vocabulary};

/// `§` stands for a name. Each group is named after the kind of name that it captures. One that starts with `maybe_`
/// could also capture an ordinary word, so [`is_likely`] checks it.
const WORDINGS: &[&str] = &[
    // Public sites, and the actors of Flink and Spark.
    r"(?<kept>https?://(?:[a-z.]+\.)?(?:apache\.org|slf4j\.org|docs\.oracle\.com|bugreport\.java\.com|python\.org)/[^\s,;]*)",
    r"(?:akka|pekko)[a-z.]*://(?<kept>[a-z-]+)(?:@(?<host>§)(?::[0-9]+)?)?(?<kept_2>/[a-z]+/[a-zA-Z0-9_/$]*)?",
    r"spark://(?<kept>[A-Za-z]+)@(?<host>§)|spark-client://(?<kept_2>§)",
    // Addresses and principals.
    r"[a-z0-9]://(?:(?<user>[^\s/:@]+)(?::\*+)?@)?(?<host>[\w.-]+(?:(?::[0-9]+)?,[\w.-]+:[0-9]+)*)",
    r"(?<user>[\w+][\w.+-]*)(?:/(?<host>§))?@(?:(?<realm>[A-Z][A-Z0-9_-]*(?:\.[A-Z0-9_-]+)+|[A-Z]{3,})\b|(?<host_2>[\w.-]+\.[a-zA-Z]{2,}|[a-z-]*[g-z][a-z-]*[0-9]+)\b)",
    r"(?<maybe_user>§)@[0-9]+(?:\.[0-9]+){3}",
    r"'(?<user>[^'\s]+)'@'(?<host>§)?",
    r"(?i:realm)\b[ =:]+['\x22]?(?<realm>[A-Z][A-Z0-9.-]+[A-Z])\b",
    r"jdbc:oracle:\w+:(?:(?<user>\w+)/\*+)?@/*(?<host>§)",
    // Users.
    r"(?i:user(?:[._ -]?name|FromEnv)?|owner|renewer|ugi|logname|principal|submitter|obtainer|\buid)\\?['\x22]? ?(?:=|->) ?\\?['\x22]?(?<user>§)",
    r"(?i:user(?:[._ -]?name)?|owner|submitter|obtainer|principal|running as)\\?['\x22]? ?(?::|, | is) ?\\?['\x22]?(?<maybe_user>§)",
    r"(?i:\b(?:user|role|principal)) ['\x22\[](?<user>§)['\x22\]]",
    r"(?:\b(?:for|by|as|from|to|of|current|proxy|login|[Tt]he) user|token(?: [0-9]+)? for|owned by|act for|-appOwner|--user(?:name)?|--proxy-user|beeline.* -n|mysql.* -u) (?<maybe_user>§)",
    r"(?i:user|principal) ?: ?(?<user>§)(?:$|[,;)]| (?:from|is|not) )",
    r"\b(?:for|by|as|from) user (?<user>§)(?:\.?$|[,;:)]| (?:to|at|using|with) )",
    r"\b[Uu]ser (?<maybe_user>§) (?:is|does|doesn't|not|cannot|has|lacks)\b",
    r"(?<user>§) \(auth:[A-Z]",
    r"by the submitter (?<user>§)(?: or (?:by )?(?<maybe_user>§))?",
    r":(?<user>§):(?<maybe_user>§):[d-][rwxtT-]{9}",
    r"[dl-][rwxsStT-]{9}[.+]? +[0-9-]+ +(?<user>§) +(?<maybe_user>§)",
    r"(?:acls (?:groups )?to: |(?:view|modify) permissions: (?:Set\()?)(?<user>§(?:, ?§)*)",
    r"(?:/(?:user|home|Users|usercache|app-logs|tmp/logs|tmp/hive|hadoop-yarn/staging)/|\\Users\\|hsperfdata_|\.yarn-properties-|proxyuser\.)(?<user>[\w-]+(?:\.[\w-]+)?)(?:\.hosts|\.groups|[^\w.@-]|\.?$|\. )",
    r"to impersonate (?<user>§)",
    r"Principal \[name=(?<user>§)|arn:aws[\w-]*:(?:iam|sts)::[0-9]*:[\w-]+/(?<user_2>§)",
    r"(?i:user) '?(?<realm>§)\\+(?<user>§)",
    // Hosts.
    r"Container (?<host>§) in account",
    r"\b(?<host>ip(?:-[0-9]{1,3}){4}(?:\.§)?)|arn:aws[\w-]*:s3:::(?<host_2>§)",
    r"(?<host>§),[0-9]{4,5},1[0-9]{12}\b",
    r"(?:UnknownHostException: (?:invalid host: |Invalid host name: local host is: )?|ha-hdfs:|nameservice |dfs\.nameservices[=,] ?)(?<maybe_host>§)",
    r"(?i:host(?:[._-]?name)?|nodeId|address|server|quorum|connectString|bucket)s?['\x22]?(?: is)? ?[=:] ?['\x22\[]?(?<maybe_host>§(?:(?::[0-9]+)?,§:[0-9]+)*)",
    r"(?:--hostname |\b[Hh]ost ['\x22\[]|\b[Bb]ucket ['\x22]|Call From |TID [0-9]+(?:, |\) \()|executor [0-9]+ on )(?<maybe_host>§)",
    r"(?:@ |\bon )(?<host>§) \((?:dataPort|executor|size:)",
    r"\b(?:[Oo]n|[Hh]ost|[Nn]ode) (?<maybe_host>[a-z][a-z-]+[0-9]+(?:-[a-z0-9]+)*)(?:[^\w.(-]|\.?$|\. )",
    r"(?<host>§)/(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|<unresolved>)",
    // Queues and jobs.
    r"(?i:queue(?:[._ ]?name)?)(?: ?= ?| ?: | ['\x22]|, )(?<maybe_queue>§)",
    r"(?:\b(?:to|in|of|[Tt]he|named|unknown) queue(?: named)?|--queue|-yqu|\bQueue) (?<maybe_queue>§)",
    r"(?:(?:^|[^\w.]|capacity\.)root\.|unknown queue: |\bqueue=)(?<queue>§)",
    r"\b[Jj]ob '?(?<job>[^\s(][^(\n]{0,200}?)'? \([0-9a-f]{32}\)",
    r"(?:Application-Name : |Submitted application: |(?:application|pipeline)\.name, )(?<job>.*\S)",
    r"(?:appId=\w+,name=|(?:application|app|pipeline)\.name=|dagName=)(?<job>[^\s,'\x22]+)",
];

static REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    WORDINGS.iter().map(|wording| regex(&wording.replace('§', r"\w(?:[\w.-]*\w)?"))).collect()
});

pub(super) fn find(text: &str, names: &KnownNames) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for regex in REGEXES.iter() {
        for found in regex.captures_iter(text) {
            for (group, name) in
                found.iter().zip(regex.capture_names()).filter_map(|(group, name)| group.zip(name))
            {
                let (name, is_sure) = name.strip_prefix("maybe_").map_or((name, true), |name| (name, false));
                let kind = match name.trim_end_matches("_2") {
                    "user" => PieceKind::User,
                    "host" => PieceKind::Host,
                    "realm" => PieceKind::Realm,
                    "queue" => PieceKind::Queue,
                    "job" => PieceKind::Job,
                    _ => PieceKind::Kept,
                };
                let is_name = |(range, _): &Piece| {
                    let is_scheme = text[range.end..].starts_with("://");
                    is_sure || (!is_scheme && is_likely(&text[range.clone()], kind, names))
                };
                pieces.extend(parts(text, group.range(), kind).into_iter().filter(is_name));
            }
        }
    }
    pieces
}

fn is_likely(word: &str, kind: PieceKind, names: &KnownNames) -> bool {
    let is_prose = word.contains(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && !word.contains(char::is_numeric);
    let is_verb = word.len() > 5 && (word.ends_with("ed") || word.ends_with("tion"));
    let is_unusual = !vocabulary::is_common(word) && !is_code(word) && !is_prose && !is_verb;
    is_unusual || names.kind_of(word).is_some() || (kind != PieceKind::Host && vocabulary::is_account(word))
}

/// The names in a list of them, without their ports, or in a queue's path.
pub(super) fn parts(text: &str, range: Range<usize>, kind: PieceKind) -> Vec<Piece> {
    let separators: &[char] = match kind {
        PieceKind::Kept => return vec![(range, kind)],
        PieceKind::Job if vocabulary::is_default_name(&text[range.clone()]) => return Vec::new(),
        PieceKind::Job => return vec![(range, kind)],
        PieceKind::Queue => &['.'],
        _ => &[',', ' ', ':'],
    };
    let mut start = range.start;
    let piece = |word: &str| {
        let from = start;
        start += word.len() + 1;
        let word = if kind == PieceKind::Host { crate::ids::without_port(word) } else { word };
        let is_name = word.contains(char::is_alphabetic) && !vocabulary::names_nobody(word) && !is_id(word);
        (is_name && (kind, word) != (PieceKind::Queue, "root")).then(|| (from..from + word.len(), kind))
    };
    text[range].split(separators).filter_map(piece).collect()
}
