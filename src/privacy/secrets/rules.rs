//! Runs every kind of search for secrets over a text, and holds the rules that are plain regexes.
//!
//! Compiling and running all the regexes would be slow. So each rule has *triggers*, short strings of which
//! every match contains one. A single pass finds the triggers, and only their rules are run.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{addresses, calls, key, keyed, random};
use crate::text::LazyRegex;

/// Matches an argument of a command, quoted or not, and captures it as the secret.
const ARGUMENT: &str = r#"(?:'([^'\n]*)|"([^"\n]*)|([^\s'"-](?:[^\s'"]*[^\s'",\]])?))"#;
/// Matches what separates two arguments, in a shell command or in a printed list.
const GAP: &str = r#"(?:['"]?,?\x20+)"#;
/// Matches any further arguments of the same command.
const OTHER_ARGUMENTS: &str = r"(?:§(?:[^;|&\n]|[;|&][^\s&])*?)??";

/// The triggers of a rule, which are matched in any case, and its regex. The first group that takes part in a
/// match is the secret. In the regex, `¶` stands for [`ARGUMENT`], `§` for [`GAP`] and `¦` for
/// [`OTHER_ARGUMENTS`].
type SecretRule = (&'static [&'static str], &'static str);

/// Rules for secrets that are recognised by the text around them, such as a header or the option of a
/// command. Each rule needs a stem in the [sweep](super::sweep).
const CONTEXT_RULES: &[SecretRule] = &[
    (
        &["authorization"],
        r#"(?ix) authorization ["']? \x20? [:=,] [^\w\n]{0,5}
            (?: (?:basic|bearer|negotiate|ntlm|token|apikey|oauth) \x20+ ([^\s'"]+)
              | [\w-]+ \x20+ ([^\s'"]*[0-9=][^\s'"]{4,}) )"#,
    ),
    (&["bearer "], r"\b[Bb]earer +([\w.~+/=-]*[0-9][\w.~+/=-]{4,}|[\w.~+/=-]{20,})"),
    (&["cookie"], r#"(?i)cookies?["']? ?[:=][^\w\n]{0,3}((?:[\w.-]+=(?:"[^"\n]*"|[^\s;'"]*)(?:; ?)?)+)"#),
    (
        &["identified "],
        r#"(?i)identified (?:with \w+ )?by +(?:'((?:[^'\n]|'')*)|"([^"\n]*)|([a-z_]+[0-9][^\s;]*))"#,
    ),
    (&["jdbc:oracle:"], r#"(?i)jdbc:oracle:\w+:[^\s/@]+/("[^"\n]*"|\S+)@"#),
    (
        &["sqlplus", "sqlldr", "expdp", "impdp", "rman "],
        r#"\b(?:sqlplus|sqlldr|expdp|impdp|rman)§(?:['"]?-?\w+§)*?['"]?(?:userid=)?\w+/(?:"([^"\n]*)"|([^\s'"]+)@|([^\s@'"]+))"#,
    ),
    (
        &["mysql", "mariadb", "beeline", "sshpass", "mongo", "sqlline", "cqlsh", "login", "7z"],
        r#"(?x) (?:^|[\s/'"\[]) (?: (?:mysql|mariadb|mongo)(?:dump|admin|import|export|restore|binlog|sh)? | beeline | sshpass
            | sqlline(?:\.py)? | cqlsh | (?:docker|podman|az|oc|registry)§['"]?login | 7za? )
            ¦ § ['"]? -p §? ¶"#,
    ),
    // Whatever the command is, `-p` after a user is a password unless it is a port or a path.
    (
        &["-u ", "-u'", "-u\"", "-u,"],
        r#"(?x) [\s'"] -[uU] § ['"]? [\w.@\\-]+ § ['"]? -[pP] § ['"]?
            ( [0-9]{6,} | [0-9]*[A-Za-z!@\#%^&*] (?:[^\s'"]*[^\s'",\]])? )"#,
    ),
    (&["redis-cli"], r#"redis-cli¦§['"]?(?:-a|(?i:auth))§¶"#),
    (
        &["sqlcmd", "bcp", "isql", "osql", "tsql", "zip", "mosquitto_"],
        r#"\b(?:sqlcmd|bcp|[iot]sql|zip|unzip|mosquitto_[ps]ub)¦§['"]?-P§?¶"#,
    ),
    (&["ldap", "gsql"], r#"\b(?:ldap[a-z]+¦§['"]?-w|gsql¦§['"]?-W)§¶"#),
    (&["ossutil", "obsutil", "openssl"], r#"\b(?:ossutil(?:64)?|obsutil|openssl)¦§['"]?-[kK](?:=|§)¶"#),
    (&["pass:"], r#"-pass(?:in|out|word)?§['"]?pass:([^\s'"]+)"#),
    (&["credential"], r#"credential§['"]?create§.*?-v(?:alue)?§¶"#),
    (
        &["curl", "lftp", "smbclient"],
        r#"(?x) \b(?:curl|lftp|smbclient)\b.*? \x20['"]? (?:-[uU]|--(?:proxy-)?user) (?:=|§)?
            (?: '[^\s:,%]*[:,%]([^'\n]*) | "[^\s:,%]*[:,%]([^"\n]*) | [^\s:,%]*[:,%]([^\s]*[^\s'",\]]) )"#,
    ),
    (
        &["kinit", "sudo", "passwd", "-stdin"],
        r#"(?x) \b(?:echo|printf) (?:\x20+-[ne]+|\x20+['"]%s(?:\\n)?['"])* \x20+ (?:'([^'\n]*)'|"([^"\n]*)"|([^\s|]+)) \x20* \| \x20*
                (?: [\w/]*kinit | sudo\x20-S | (?:sudo\x20)?(?:ch|k)?passwd | [^|\n]*--password-stdin )
            | \bkinit\b [^<\n]* <<< \x20* ¶"#,
    ),
    (&["connect to "], r"(?i)\bconnect to \w+ user \w+ using +¶"),
    (&["digest"], r#"\b(?:addauth digest |digest:)[\w.-]+:([^\s:'",]+)"#),
    (
        &["hook", "telegram"],
        r"(?x) (?: hooks\.slack\.com/\w+/ | /bot/(?:v2/)?hook/ | /api/webhooks/ | /webhook(?:b2)?/(?:send\?key=)?
                 | api\.telegram\.org/bot ) ([\w@:/-]{16,})",
    ),
    (&["?key=", "&key=", "?code=", "&code="], r"[?&](?:key|code)=([\w%+/=-]{20,})"),
    (
        &["private key"],
        r"(?mx) -----BEGIN [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* ----- (?:\x20*\n\s*)?
                ((?: [A-Za-z0-9+/=]+ | \s+[A-Za-z0-9+/=]{16,} | \s*\n\s*[A-Za-z0-9+/=]+$ )+)",
    ),
    (
        &["private key"],
        r"((?:[A-Za-z0-9+/=]{16,}\s*\n\s*)*[A-Za-z0-9+/=]+)(?:\s*\n\s*)?-----END [A-Z0-9 ]*PRIVATE KEY",
    ),
];

/// Rules for secrets that are recognised by their own format, such as a vendor's prefix.
const FORMAT_RULES: &[SecretRule] = &[
    (
        &["akia", "asia", "abia", "acca", "ltai", "akid", "aklt", "aiza", "ya29.", "gocspx-", "sts."],
        r"(?x) \b( (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12,} | AK(?:ID|LT)[\w-]{18,} | STS\.[A-Za-z0-9]{20,}
                 | AIza[\w-]{35} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} )",
    ),
    // Tokens with a vendor's prefix that are too short, or not varied enough, to count as random.
    (
        &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "xox",
            "xapp-",
            "dapi",
            "hvs.",
            "hf_",
            "_live_",
            "k_test_",
            "k_prod_",
            "_v1_",
            "shpat_",
            "shpca_",
            "shppa_",
            "shpss_",
            "pul-",
            "pmak-",
            "sgp_",
            "sntryu_",
            "xkeysib-",
            "rubygems_",
            "glsa_",
            "age-secret",
            "dt0c01.",
            "npm_",
            "sha256~",
            "sq0",
        ],
        r"(?x) \b( (?:gh[pousr]|github_pat)_\w{20,} | hvs\.[\w-]{20,}
                 | (?:hf|npm|sgp|sntryu|rubygems|glsa|shp(?:at|ca|pa|ss)|do[opr]_v1)_\w{30,}
                 | xox[a-z]-[\w-]{10,} | xapp-[0-9]-[\w-]{10,} | dapi[0-9a-f]{32} | (?:[sr]k|shippo)_(?:live|test|prod)_\w{10,}
                 | (?:hvs\.|pul-|PMAK-|xkeysib-|AGE-SECRET-KEY-|dt0c01\.|sha256~|sq0[a-z]{3}-)[A-Za-z0-9][\w.-]{21,} )",
    ),
    (
        &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glft-", "glffct-", "glimt-", "glsoat-"],
        r"\b(gl(?:pat|dt|rt|ptt|cbt|oas|ft|ffct|imt|soat)-[\w.-]{20,})",
    ),
    (&["sg."], r"\b(SG\.[\w-]{20,24}\.[\w-]{40,})"),
    // The client secrets of Microsoft Entra ID.
    (&["q~"], r"([\w~.-]{3}[0-9]Q~[\w~.-]{31,})"),
    (&["sk-"], r"\b(sk-(?:[a-z]+-[\w-]{40,}|[A-Za-z0-9]{32,}))"),
    (&["eyj"], r"\b(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)"),
];

const RULE_COUNT: usize = CONTEXT_RULES.len() + FORMAT_RULES.len();

struct SecretFinder {
    triggers: AhoCorasick,
    /// For each trigger, the index of its rule in `regexes`. The two indexes past the end stand for the
    /// searches in [`keyed`] and in [`calls`].
    rule_by_trigger: Vec<usize>,
    regexes: Vec<LazyRegex>,
}

static FINDER: LazyLock<SecretFinder> = LazyLock::new(|| {
    let all = || CONTEXT_RULES.iter().chain(FORMAT_RULES);
    let lists = all().map(|rule| rule.0).chain([key::TRIGGERS, calls::TRIGGERS]).enumerate();
    let (rule_by_trigger, words): (_, Vec<&str>) =
        lists.flat_map(|(rule, words)| words.iter().map(move |word| (rule, word))).unzip();
    let regex = |source: &str| {
        LazyRegex::new(&source.replace('¦', OTHER_ARGUMENTS).replace('¶', ARGUMENT).replace('§', GAP))
    };
    SecretFinder {
        triggers: AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(words)
            .expect("a few short words"),
        rule_by_trigger,
        regexes: all().map(|rule| regex(rule.1)).collect(),
    }
});

/// Builds the searcher for the triggers ahead of time.
pub(super) fn prepare() {
    LazyLock::force(&FINDER);
}

/// Whether `text` has a trigger of one of the [`CONTEXT_RULES`].
pub(super) fn has_context_trigger(text: &[u8]) -> bool {
    FINDER
        .triggers
        .find_overlapping_iter(text)
        .any(|word| FINDER.rule_by_trigger[word.pattern()] < CONTEXT_RULES.len())
}

/// The ranges of the secrets in `text`, which is not unescaped first. They come in no order and may overlap.
pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut wanted = [false; RULE_COUNT + 2];
    FINDER
        .triggers
        .find_overlapping_iter(text)
        .for_each(|word| wanted[FINDER.rule_by_trigger[word.pattern()]] = true);
    let mut secrets = [addresses::find(text), random::find(text)].concat();
    for (find, _) in
        [keyed::find, calls::find].iter().zip(&wanted[RULE_COUNT..]).filter(|(_, is_wanted)| **is_wanted)
    {
        secrets.extend(find(text));
    }
    for (regex, _) in FINDER.regexes.iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted) {
        let found = regex.regex().captures_iter(text);
        secrets.extend(found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())));
    }
    secrets
}

#[cfg(test)]
pub(super) fn context_triggers() -> impl Iterator<Item = &'static &'static str> {
    CONTEXT_RULES.iter().flat_map(|rule| rule.0)
}
