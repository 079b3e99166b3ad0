//! Secrets that are known by their place or their form, and the words that make a search worthwhile.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use bstr::ByteSlice;
use memchr::memmem;

use super::{looks, named};
use crate::pattern::Expression;

/// Words, in any case, of which every match has one, and a regex whose groups are secrets.
const SHAPES: &[(&[&str], &str)] = &[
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
    (&["sqlplus", "sqlldr"], r"\b(?:sqlplus|sqlldr) +(?:-\w+ +)*(?:userid=)?\w+/([^\s@]+)"),
    (
        &["mysql", "beeline", "sshpass", "mongo", "sqlline"],
        r#"(?x) (?:^|[\s/'"\[]) (?:mysql(?:dump|admin|import)?|beeline|sshpass|mongo(?:sh|dump|export|import)?|sqlline)
            (?:['",]*\x20.*?)? ['",]* \x20 ['"]? -p (?:['"]?,)? \x20? (?:'([^'\n]*)|"([^"\n]*)|([^\s'"-][^\s'"]*))"#,
    ),
    (&["redis-cli"], r#"redis-cli(?: .*?)? -a +(?:'([^'\n]*)|"([^"\n]*)|(\S+))"#),
    (&["sqlcmd", "bcp "], r#"\b(?:sqlcmd|bcp)(?: .*?)? -P *(?:'([^'\n]*)|"([^"\n]*)|(\S+))"#),
    (&["credential create"], r#"credential create .*?-v(?:alue)? +(?:'([^'\n]*)|"([^"\n]*)|(\S+))"#),
    (
        &["curl"],
        r#"\bcurl\b.*? ['"]?(?:-u|--user|--location-trusted -u)(?:['"]?,)? *(?:'[^\s:]*:([^'\n]*)|"[^\s:]*:([^"\n]*)|[^\s:]*:(\S+))"#,
    ),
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
    (
        &["akia", "asia", "ltai", "akid", "aklt", "aiza", "ya29.", "gocspx-", "sts."],
        r"(?x) \b( (?:AKIA|ASIA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12,} | AK(?:ID|LT)[\w-]{18,} | STS\.[A-Za-z0-9]{20,}
                 | AIza[\w-]{35} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} )",
    ),
    (
        &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "dapi",
            "hvs.",
            "hf_",
            "_live_",
        ],
        r"(?x) \b( gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,} | xox[a-z]-[\w-]{10,} | dapi[0-9a-f]{32}
                 | hvs\.[\w-]{20,} | hf_[A-Za-z0-9]{30,} | [sr]k_live_\w{16,} )",
    ),
    (&["sk-"], r"\b(sk-(?:[a-z]+-[\w-]{40,}|[A-Za-z0-9]{32,}))"),
    (&["eyj"], r"\b(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)"),
];

/// No user and password in an address are longer.
const MAX_LOGIN: usize = 300;

struct Finder {
    triggers: AhoCorasick,
    /// For each trigger, its place in `SHAPES`. Those of names come after them.
    shapes: Vec<usize>,
    regexes: Vec<Expression>,
    scheme: memmem::Finder<'static>,
}

static FINDER: LazyLock<Finder> = LazyLock::new(|| {
    let lists = SHAPES.iter().map(|shape| shape.0).chain([named::TRIGGERS]).enumerate();
    let (shapes, words): (_, Vec<&str>) =
        lists.flat_map(|(shape, words)| words.iter().map(move |word| (shape, word))).unzip();
    Finder {
        triggers: AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(words)
            .expect("a few short words"),
        shapes,
        regexes: SHAPES.iter().map(|shape| Expression::new(shape.1)).collect(),
        scheme: memmem::Finder::new("://"),
    }
});

pub(super) fn prepare() {
    LazyLock::force(&FINDER);
}

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut wanted = [false; SHAPES.len() + 1];
    FINDER.triggers.find_overlapping_iter(text).for_each(|word| wanted[FINDER.shapes[word.pattern()]] = true);
    let mut secrets = if wanted[SHAPES.len()] { named::find(text) } else { Vec::new() };
    for (shape, _) in FINDER.regexes.iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted) {
        let found = shape.regex().captures_iter(text);
        secrets.extend(found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())));
    }
    secrets.extend(FINDER.scheme.find_iter(text).filter_map(|at| in_address(text, at + "://".len())));
    secrets.extend(looks::random_runs(text));
    secrets
}

/// The password of `user:password@host`. People leave `@`, `/` and `:` in it unescaped.
fn in_address(text: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = text[start..text.len().min(start + MAX_LOGIN)].split(u8::is_ascii_whitespace).next()?;
    let rest = rest.split_str("://").next()?;
    let (user, after) =
        rest.split_once_str(":").filter(|(user, _)| user.find_byteset("/[\"',;?").is_none())?;
    let password = &after[..after.rfind_byte(b'@')?];
    let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port =
        (2..=5).contains(&digits) && password.get(digits).is_some_and(|own| b"/,?;\"')]".contains(own));
    let from = start + user.len() + 1;
    (!is_port).then_some(from..from + password.len())
}
