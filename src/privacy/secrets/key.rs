//! What a key, such as `--db-password` or `DB_PASSWORD_RO`, says about its value.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Captures;

use crate::text::LazyRegex;
use crate::text::words::{is_among, parts_of_name};

/// One of these is in every word for a secret.
#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "pass", "pw", "psw", "mima", "secret", "token", "cred", "delegation", "sig", "r.info", "r_info", "userinfo",
    "r-info", "key", "auth", "sessionid", ".sas.", "ak", "sk", "密码", "密碼", "口令", "密钥", "秘钥", "私钥", "令牌",
];

/// A word for a secret. The group `password` has those that mean nothing else, while prose and parsers
/// also speak of tokens and signatures. A `short` one counts only with a value that looks like a secret.
static WORD: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?ix)
          account[._-]key\.[\w.-]+ | \.sas\.[\w.-]+\.net
        | (?<password> pass_?(?:word|wd|wrd|phrase|code)s? | pwd | psw(?:or)?d? | mima | requirepass | masterauth | secrets?(?:[._-]?key)?
            | \xE5\xAF\x86\xE7\xA0\x81 | \xE5\xAF\x86\xE7\xA2\xBC )  # The first two Chinese triggers.
        | (?: api|access|private|account|auth|app|encryption|encrypt|decryption|decrypt|license|shared|master
            | signing|sign|sas|aes|des|hmac|crypto|cipher|subscription|client|session ) [._-]?keys?
        | (?:\b|_|(?-i:-D)|%[23][0-9a-f]|store|key|db|ssh|pg|sql|user|root|admin|redis|ftp|mail|smtp)pass | (?-i:[a-z]Pass) | [._-]pw
        | token | credentials? | delegation | signature | authorization | user[._-]?info | jsessionid
        | [?&](?:sig|sign) | (?:[?&]|hadoop\.|redis[._-]?|basic[._-]?|redis\.?cli[._-])auth
        | \xE5\x8F\xA3\xE4\xBB\xA4 | (?:\xE5\xAF\x86|\xE7\xA7[\x98\x81])\xE9\x92\xA5 | \xE4\xBB\xA4\xE7\x89\x8C  # The others.
        | (?<short> (?:\b|_|(?-i:-D)|%[23][0-9a-f])(?:ak|sk|pw) | (?-i:[a-z](?:Ak|Sk|AK|SK|Pw|PW)) | auth | creds? | (?-i:_KEY\b) )
        ",
    )
});

/// After the word for a secret, these change nothing.
const NEUTRAL: &str = "id value base64 json string str data pem prod test dev";
/// After the word for a secret, these say that the value is about a secret, and not the secret itself.
const ABOUT: &str = "age algorithm algorithms alias arn attempts bits bytes cache callback changed charset check \
    class cmd col column columns command config count date days dir directory duration enable enabled encoder \
    encoding endpoint env error exception expiration expired expires expiry factory field fields file filename \
    files filter folder format handler header hint host hours identifier impl interval iterations java jar keytab \
    kind len length less lifetime limit location login manager max mechanism message method millis min minutes mode ms \
    name names namespace num options owner param parameter path paths pattern period policy port prefix principal \
    prompt property protocol provider providers py ratio ref regex region renewer required reset retries scala \
    scheme scope scopes script sec seconds secs serializer service size source state status stdin store strategy \
    strength suffix table time timeout timestamp ttl type uri url user username util utils validity var version";
/// Before "token", these mean a place in a text or in a list of results.
const OTHER_TOKENS: &str = "bos cls continuation eos fencing mask next pad page resume sep unk";

/// No key is longer.
pub(super) const MAX_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// Its value is a secret, in prose too.
    Password,
    /// Its value is a secret where it is plainly a setting's value.
    Token,
    /// Its value is a secret only if it looks like one.
    Doubtful,
}

pub(super) struct Key {
    pub range: Range<usize>,
    pub meaning: Meaning,
    /// Whether more follows the word for a secret, as in `password.mysql`.
    pub is_qualified: bool,
}

/// Nearly every log has one of the triggers.
pub(super) fn prepare() {
    WORD.regex();
}

/// Each key in the text that has a word for a secret, once for each such word.
pub(super) fn all_in(text: &[u8]) -> impl Iterator<Item = Key> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Most texts have none, and this search needs no memory.
            let start = WORD.regex().find_at(text, from)?.start();
            let found = WORD.regex().captures_at(text, start)?;
            let key = around(text, &found);
            // A word that is refused, such as the `_PASS` of `DB_PASSWORD`, may overlap one that counts.
            from = if key.is_some() { found.get_match().end() } else { found.get_match().start() + 1 };
            if key.is_some() {
                return key;
            }
        }
    })
}

/// Whether the text has a word for a secret, whatever the key around it says.
pub(super) fn has_word(text: &[u8]) -> bool {
    WORD.regex().is_match(text)
}

/// The key that this word is a part of, unless its value can't be a secret.
fn around(text: &[u8], found: &Captures) -> Option<Key> {
    let (word, is) = (found.get_match().range(), |group| found.name(group).is_some());
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let from = word.start + usize::from(b"?&".contains(&text[word.start]));
    let start = from - text[..from].iter().rev().take(MAX_BYTES).take_while(is_part).count();
    let is_chinese = !text[word.start].is_ascii();
    let rest = text[word.end..].iter().take(MAX_BYTES).take_while(|byte| is_part(byte) && !is_chinese);
    let tail = text[word.end..word.end + rest.count()].trim_end_with(|own| ".-".contains(own));
    let is_word = |part: &&str| part.starts_with(char::is_alphabetic);
    let parts: Vec<_> = parts_of_name(tail.to_str().ok()?).filter(is_word).collect();
    let is_qualified = !parts.iter().all(|part| is_among(NEUTRAL, part));
    let is_about = |part: &&str| is_among(ABOUT, part);

    // `tokenizer` and `AUTHOR` are other words, but `passwordmysql` is a password.
    let is_glued = tail.first().is_some_and(|next| {
        next.is_ascii_lowercase() || (next.is_ascii_uppercase() && text[word.end - 1].is_ascii_uppercase())
    });
    let is_other_word = is_glued && is_qualified && !text[word].to_ascii_lowercase().ends_with(b"word");
    let previous = parts_of_name(text[start..from].to_str().ok()?).last().unwrap_or_default();
    let is_about_chinese = ["长度", "文件", "路径", "类型"]
        .iter()
        .any(|own| text[found.get_match().end()..].starts_with_str(own));
    let is_other_token = is_among(OTHER_TOKENS, previous) && found[0].eq_ignore_ascii_case(b"token");
    if is_other_word
        || is_other_token
        || is_about_chinese
        || parts.last().is_some_and(is_about)
        || (is("short") && (is_glued || parts.len() > 1))
    {
        return None;
    }
    // A secret's id is its name at AWS, and a secret in Vault. Azure puts an account's name last, with any words.
    let meaning = if is("password") && parts.last().is_some_and(|own| own.eq_ignore_ascii_case("id")) {
        Meaning::Doubtful
    } else if is("password") && (tail.ends_with(b".net") || !parts.iter().any(is_about)) {
        Meaning::Password
    } else if is_qualified || is("short") {
        Meaning::Doubtful
    } else {
        Meaning::Token
    };
    Some(Key { range: start..found.get_match().end() + tail.len(), meaning, is_qualified })
}

/// Whether a setting or a capture of this name holds a secret, whatever its value looks like.
pub(crate) fn is_name(name: &str) -> bool {
    is_last_in(name.as_bytes())
}

/// Whether the text ends with such a name, but for a colon.
pub(super) fn is_last_in(text: &[u8]) -> bool {
    let text = text.strip_suffix(b":").unwrap_or(text);
    let word = text.rsplit(|&byte| byte == b' ').next().unwrap_or(text);
    let word = &word[word.len().saturating_sub(MAX_BYTES)..];
    let lower = word.to_ascii_lowercase();
    TRIGGERS.iter().any(|own| lower.contains_str(own))
        && all_in(word).any(|key| key.range.end == word.len() && key.meaning != Meaning::Doubtful)
}
