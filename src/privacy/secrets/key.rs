//! Recognises the keys whose values are secret.
//!
//! A *key* here is the name of a setting, an option or a variable, such as `--db-password` or
//! `DB_PASSWORD_RO`. It is recognised by a *secret word* inside it, such as `password` or `token`. The parts
//! around that word decide whether the value really is a secret: that of `password.file` is not.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Captures;

use crate::text::LazyRegex;
use crate::text::words::{is_among, parts_of_name};

/// Every match of [`SECRET_WORD`] contains one of these strings, so a text without any needs no search.
#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "pass", "pw", "psw", "mima", "secret", "token", "cred", "delegation", "sig", "r.info", "r_info", "userinfo",
    "r-info", "key", "auth", "sessionid", ".sas.", "ak", "sk", "密码", "密碼", "口令", "密钥", "秘钥", "私钥", "令牌",
];

/// Matches a secret word.
///
/// The group `password` holds the words that mean nothing else. Words outside it, such as "token" and
/// "signature", also occur in prose and in the errors of parsers. The group `short` holds abbreviations such
/// as `sk`, which count only if the value looks like a secret too.
static SECRET_WORD: LazyLock<LazyRegex> = LazyLock::new(|| {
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

/// Parts that can follow a secret word without changing its meaning, as in `password_base64`.
const NEUTRAL_SUFFIXES: &str = "id value base64 json string str data pem prod test dev";
/// Parts that, after a secret word, show that the value describes a secret and is not one, as in
/// `token.lifetime`.
const METADATA_SUFFIXES: &str = "age algorithm algorithms alias arn attempts bits bytes cache callback changed charset check \
    class cmd col column columns command config count date days dir directory duration enable enabled encoder \
    encoding endpoint env error exception expiration expired expires expiry factory field fields file filename \
    files filter folder format handler header hint host hours identifier impl interval iterations java jar keytab \
    kind len length less lifetime limit location login manager max mechanism message method millis min minutes mode ms \
    name names namespace num options owner param parameter path paths pattern period policy port prefix principal \
    prompt property protocol provider providers py ratio ref regex region renewer required reset retries scala \
    scheme scope scopes script sec seconds secs serializer service size source state status stdin store strategy \
    strength suffix table time timeout timestamp ttl type uri url user username util utils validity var version";
/// Parts that, before "token", show that it is a position in a text or in a list of results, as in
/// `next_token`.
const HARMLESS_TOKEN_PREFIXES: &str = "bos cls continuation eos fencing mask next pad page resume sep unk";

/// The longest key that is looked for.
pub(super) const MAX_BYTES: usize = 200;

/// How sure a key makes it that its value is a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyKind {
    /// The value is a secret, even if the key stands in a sentence.
    Password,
    /// The value is a secret if the syntax clearly assigns it to the key.
    Token,
    /// The value is a secret only if it also looks like one.
    Doubtful,
}

/// A key with a secret word, as found in a text.
pub(super) struct KeyMatch {
    pub range: Range<usize>,
    pub kind: KeyKind,
    /// Whether the key goes on after its secret word with parts that are not neutral, as `password.mysql`
    /// does.
    pub is_qualified: bool,
}

/// Compiles the regex ahead of time. Nearly every log contains one of the triggers, so it will be needed.
pub(super) fn prepare() {
    SECRET_WORD.regex();
}

/// Finds the keys in `text` whose values may be secret. A key with several secret words is returned once for
/// each.
pub(super) fn find_all(text: &[u8]) -> impl Iterator<Item = KeyMatch> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Most texts have no secret word, so search first without captures, which allocates nothing.
            let start = SECRET_WORD.regex().find_at(text, from)?.start();
            let found = SECRET_WORD.regex().captures_at(text, start)?;
            let key = key_around(text, &found);
            // A rejected word, such as the `_PASS` of `DB_PASSWORD`, may overlap one that counts, so the
            // search goes on one byte after its start.
            from = if key.is_some() { found.get_match().end() } else { found.get_match().start() + 1 };
            if key.is_some() {
                return key;
            }
        }
    })
}

/// Whether `text` has a secret word, whatever the rest of its key says.
pub(super) fn has_secret_word(text: &[u8]) -> bool {
    SECRET_WORD.regex().is_match(text)
}

/// Extends the secret word in `found` to the whole key. Returns `None` if the rest of the key shows that the
/// value is not a secret.
fn key_around(text: &[u8], found: &Captures) -> Option<KeyMatch> {
    let (word, matched) = (found.get_match().range(), |group| found.name(group).is_some());
    let is_key_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let from = word.start + usize::from(b"?&".contains(&text[word.start]));
    let start = from - text[..from].iter().rev().take(MAX_BYTES).take_while(is_key_byte).count();
    let is_chinese = !text[word.start].is_ascii();
    let rest = text[word.end..].iter().take(MAX_BYTES).take_while(|byte| is_key_byte(byte) && !is_chinese);
    let tail = text[word.end..word.end + rest.count()].trim_end_with(|c| ".-".contains(c));
    let is_word = |part: &&str| part.starts_with(char::is_alphabetic);
    let parts: Vec<_> = parts_of_name(tail.to_str().ok()?).filter(is_word).collect();
    let is_qualified = !parts.iter().all(|part| is_among(NEUTRAL_SUFFIXES, part));
    let is_metadata = |part: &&str| is_among(METADATA_SUFFIXES, part);

    // `tokenizer` and `AUTHOR` are other words, but `passwordmysql` is a password.
    let continues_word = tail.first().is_some_and(|next| {
        next.is_ascii_lowercase() || (next.is_ascii_uppercase() && text[word.end - 1].is_ascii_uppercase())
    });
    let is_other_word = continues_word && is_qualified && !text[word].to_ascii_lowercase().ends_with(b"word");
    let previous = parts_of_name(text[start..from].to_str().ok()?).last().unwrap_or_default();
    // These mean length, file, path and type.
    let is_chinese_metadata = ["长度", "文件", "路径", "类型"]
        .iter()
        .any(|word| text[found.get_match().end()..].starts_with_str(word));
    let is_harmless_token =
        is_among(HARMLESS_TOKEN_PREFIXES, previous) && found[0].eq_ignore_ascii_case(b"token");
    if is_other_word
        || is_harmless_token
        || is_chinese_metadata
        || parts.last().is_some_and(is_metadata)
        || (matched("short") && (continues_word || parts.len() > 1))
    {
        return None;
    }
    // A secret id is only a name at AWS, but is itself a secret in Vault, so its value has to decide. Azure's
    // keys end in an account's host name, whose words say nothing about the value.
    let kind = if matched("password") && parts.last().is_some_and(|part| part.eq_ignore_ascii_case("id")) {
        KeyKind::Doubtful
    } else if matched("password") && (tail.ends_with(b".net") || !parts.iter().any(is_metadata)) {
        KeyKind::Password
    } else if is_qualified || matched("short") {
        KeyKind::Doubtful
    } else {
        KeyKind::Token
    };
    Some(KeyMatch { range: start..found.get_match().end() + tail.len(), kind, is_qualified })
}

/// Whether a setting or a capture of this name holds a secret, whatever its value looks like.
pub(crate) fn is_secret_name(name: &str) -> bool {
    ends_with_secret_name(name.as_bytes())
}

/// Whether `text` ends with a name for which [`is_secret_name`] is true. A colon may follow the name.
pub(super) fn ends_with_secret_name(text: &[u8]) -> bool {
    let text = text.strip_suffix(b":").unwrap_or(text);
    let word = text.rsplit(|&byte| byte == b' ').next().unwrap_or(text);
    let word = &word[word.len().saturating_sub(MAX_BYTES)..];
    let lower = word.to_ascii_lowercase();
    TRIGGERS.iter().any(|trigger| lower.contains_str(trigger))
        && find_all(word).any(|key| key.range.end == word.len() && key.kind != KeyKind::Doubtful)
}
