//! Finds passwords, keys and tokens in a line of a log.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

pub(crate) const MASK: &str = "******";

/// The end of a name under which a secret is stored.
const KEY: &str = r"(?i:pass(?:word|wd|phrase)|[._\-;?&]pass|pwd|secret|token|credentials?|delegation|signature|[?&]sig|user[._-]?info|(?:api|access|private|account|secret|auth|app|encryption|license|shared)[._-]?key(?:\.[\w.]+)?)(?i:[._-]?(?:id|value)|[0-9])?";
/// A quoted value, also one whose quotes are escaped or never closed, or else a word.
const VALUE: &str = r#"(?:\\+"(.*?)(?:\\+"|$)|"((?:[^"\\]|\\.)*)|'((?:[^'\\]|\\.|'')*)|(\S+))"#;

const ENTITY: &str = "&(?:quot|apos|#x27|#39|#34);";

/// In each shape, the one group that takes part is the secret.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        // What only looks like a secret comes first and has no group.
        r"\$InvalidToken\)?: |[Uu]nexpected token|token: Kind|\(using password: (?:YES|NO)\)|export PWD=|\$PWD:|://[^\s:/@]+:[0-9]+(?:[/,?;]|\s|$)".to_owned(),
        r"(?i:authorization)[\\\x22\x27]*\s*[:=]\W{0,5}(?:[A-Za-z0-9-]+ +)?([^\s'\x22]+)".to_owned(),
        r"\bBearer +([\w.~+/=-]{8,})".to_owned(),
        // With its quotes escaped for HTML or XML.
        format!(r"{KEY}(?:{ENTITY})?\s*[:=]\s*{ENTITY}(.*?)(?:{ENTITY}|$)"),
        format!(r"{KEY}&lt;/name&gt;\s*&lt;value&gt;(.*?)(?:&lt;|$)"),
        format!(r#"{KEY}\\*["'`\]]?\s*(?:=>|->|[:=])\s*{VALUE}"#),
        // Flink's "Loading configuration property: key, value" and Scala's "(key,value)".
        format!(r"(?:property: |\()[\w.-]*{KEY}, ?{VALUE}"),
        format!(r"(?:^|[\s\[])--?[\w.-]*{KEY},?\s+{VALUE}"),
        // A list in Flink's older configuration: "--key;value".
        format!(r"(?:^|[\s;])--?[\w.-]*{KEY};([^;\s]+)"),
        format!(r"{KEY}</name>\s*<value>([^<]*)"),
        r"(?i:identified by|password) +'([^']*)".to_owned(),
        r"://[^\s:/@]*:(\S+)@".to_owned(),
        r"jdbc:oracle:\w+:[^\s/@]+/(\S+)@".to_owned(),
        r"\b(?:mysql\w*|beeline)\b.*? -p ?(\S+)".to_owned(),
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END|$)".to_owned(),
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,}|AIza[\w-]{35}|gh[pousr]_\w{20,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)".to_owned(),
    ];
    RegexBuilder::new(&shapes.join("|")).unicode(false).build().expect("a valid regex")
});

/// Does ahead of time what the first masking would have to.
pub(crate) fn prepare() {
    LazyLock::force(&SHAPES);
}

/// A diagnosis asks for several parts of one line, one after the other.
fn may_have_secret(line: &[u8]) -> bool {
    thread_local!(static LATEST_WITHOUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    LATEST_WITHOUT.with_borrow_mut(|latest| {
        let may_have = latest != line && SHAPES.is_match(line);
        if !may_have {
            line.clone_into(latest);
        }
        may_have
    })
}

/// `line[part]` with its secrets masked. The whole line is searched, because what marks a secret
/// may lie outside the part.
pub(crate) fn masked(line: &[u8], part: Range<usize>) -> String {
    if !may_have_secret(line) {
        return line[part].to_str_lossy().into_owned();
    }
    let (mut out, mut at) = (Vec::new(), part.start);
    let secrets = SHAPES.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next());
    for secret in secrets {
        if !secret.is_empty() && secret.end() > at && secret.start() < part.end {
            out.extend_from_slice(&line[at..secret.start().max(at)]);
            out.extend_from_slice(MASK.as_bytes());
            at = secret.end().min(part.end);
        }
    }
    out.extend_from_slice(&line[at..part.end]);
    String::from_utf8_lossy(&out).into_owned()
}

/// Consecutive whole lines, without their ends. A secret may be marked by another line than its own.
pub(crate) fn masked_lines(lines: &[&[u8]]) -> Vec<String> {
    static ACROSS: LazyLock<Regex> = LazyLock::new(|| {
        let next_line =
            format!(r#"(?m-u){KEY}(?:["']?\s*[:=]|</name>) *\n\s*(.+)|^\s*([A-Za-z0-9+/]{{64}})$"#);
        Regex::new(&next_line).expect("a valid regex")
    });
    let own: Vec<_> = lines.iter().map(|line| masked(line, 0..line.len()).replace('\n', " ")).collect();
    let mut text = own.join("\n").into_bytes();
    let found = ACROSS.captures_iter(&text).filter_map(|found| Some(found.get(1).or(found.get(2))?.range()));
    for secret in found.collect::<Vec<_>>().into_iter().rev() {
        text.splice(secret, MASK.bytes());
    }
    text.to_str_lossy().split('\n').take(lines.len()).map(str::to_owned).collect()
}

impl crate::Verdict {
    /// Masks the secrets that an earlier release left in a stored verdict.
    pub fn mask_secrets(&mut self) {
        self.each_text(&mut |field, text| {
            if field != super::fields::Field::Prose {
                *text = masked(text.as_bytes(), 0..text.len());
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(line: &str) -> String {
        masked(line.as_bytes(), 0..line.len())
    }

    #[test]
    fn secrets_are_masked() {
        for line in [
            "jdbc:mysql://db:3306/shop?user=etl&password=hunter2&ssl=true",
            "jdbc:mysql://db:3306/shop?password=a&hunter2",
            "{&quot;password&quot;:&quot;my hunter2&quot;}",
            "&#x27;password&#x27; = &#x27;hunter2&#x27;",
            "&lt;name&gt;db.password&lt;/name&gt;&lt;value&gt;hunter2&lt;/value&gt;",
            "jdbc:sqlserver://db;UID=etl;PWD=hunter2;",
            "jdbc:oracle:thin:etl/hunter2@db:1521/shop",
            "mongodb://etl:p@ss/hunter2@db:27017/shop",
            "redis://:hunter2@cache",
            "ftp://etl:42hunter2@files",
            r#"PlainLoginModule required username="etl" password="my hunter2";"#,
            r#"required username=\"etl\" password=\"my hunter2\";"#,
            r#"{"client_secret": "a \" hunter2"}"#,
            "'password' = 'it''s hunter2',",
            "'properties.ssl.key.password'='hunter2",
            "export AWS_SECRET_ACCESS_KEY=\"hunter2\"",
            "export DB_PASS=hunter2",
            "-Dfs.s3a.secret.key=hunter2 -Dx=1",
            "fs.azure.account.key.shop.dfs.core.windows.net=hunter2",
            "Loading configuration property: s3.access-key, hunter2",
            "Map(user -> etl, password -> hunter2)",
            "(spark.db.password,hunter2)",
            "sqoop import --password hunter2 --table t",
            "args [--db-password, hunter2]",
            "$internal.application.program-args, --day;1;--db-password;hunter2",
            "mysql -h db -u etl -phunter2 shop",
            "CREATE USER etl IDENTIFIED BY 'hunter2'",
            "<name>db.password</name> <value>hunter2</value>",
            "Authorization: Basic hunter2==",
            "https://s.example.com/o?sv=1&sig=hunter2",
            "webhdfs/v1/a?op=OPEN&delegation=hunter2",
            "accessToken: hunter2",
            "-----BEGIN RSA PRIVATE KEY-----\\nhunter2\\n-----END RSA PRIVATE KEY-----",
            "bad jwt eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.hunter2",
        ] {
            assert!(!mask(line).contains("hunter2"), "{}", mask(line));
        }
        assert_eq!(mask("key AKIAABCDEFGHIJKLMNOP is unknown"), "key ****** is unknown");
        assert_eq!(mask("'password' = 'x', 'user' = 'etl'"), "'password' = '******', 'user' = 'etl'");
    }

    #[test]
    fn what_explains_a_failure_stays() {
        for line in [
            "GSSException: No valid credentials provided (Mechanism level: Failed to find any Kerberos tgt)",
            "SecretManager$InvalidToken): token (token for etl: HDFS_DELEGATION_TOKEN owner=etl) is expired",
            "Access denied for user 'etl'@'gateway' (using password: YES)",
            "pekko.tcp://flink@worker1:36885/user/rpc/taskmanager_0",
            "File does not exist: hdfs://nn:8020/user/etl@EXAMPLE.COM/in",
            "Client cannot authenticate via:[TOKEN, KERBEROS]",
            "Topic authorization failed for topics [orders]",
            "Failed to renew token: Kind: HDFS_DELEGATION_TOKEN",
            "unexpected token: FROM",
            "line 32: $PWD:$PWD/__spark_conf__:/usr/hdp/${hdp.version}/lib: bad substitution",
        ] {
            assert_eq!(mask(line), line);
        }
    }

    #[test]
    fn a_part_inside_a_secret_is_masked() {
        assert_eq!(masked(b"password=hunter2 x", 11..18), "****** x");
    }
}
