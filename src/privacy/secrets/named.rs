//! Secrets that are known by the name that they are given under.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::{looks, value};
use crate::pattern::Expression;

/// One of these is in every name.
pub(super) const TRIGGERS: &[&str] = &[
    "pass",
    "pwd",
    ".pw",
    "_pw",
    "-pw",
    "secret",
    "token",
    "credential",
    "delegation",
    "sig",
    "r.info",
    "r_info",
    "userinfo",
    "r-info",
    "key",
    "auth",
    "sessionid",
    ".sas.",
    "密码",
    "口令",
    "密钥",
];

/// The end of a name.
static NAME: LazyLock<Expression> = LazyLock::new(|| {
    Expression::new(
        r"(?ix)
        (?: account[._-]key\.[\w.-]+ | \.sas\.[\w.-]+\.net
          | (?: api|access|private|account|secret|auth|app|encryption|encrypt|license|shared|master|signing
              | sas|aes|subscription|client|session ) [._-]?key
          | pass(?:word|wd|phrase|code) | (?:\b|_|store|key|db|ssh)pass | (?-i:[a-z]Pass) | pwd | [._-]pw | secret
          | token | credentials? | delegation | signature | authorization | user[._-]?info | jsessionid
          | [?&](?:sig|sign) | (?:[?&]|hadoop\.|redis\.|basic[._-]?)auth
        ) (?: [._-]?(?:id|value|base64|json|string|str|data|pem|prod|test|dev) | _?[0-9] )? \b
        | \xE5\xAF\x86\xE7\xA0\x81 | \xE5\x8F\xA3\xE4\xBB\xA4 | \xE5\xAF\x86\xE9\x92\xA5  # The Chinese triggers.
        ",
    )
});

/// What stands between a name and its value. Each group is a way of giving it.
static LINK: LazyLock<Expression> = LazyLock::new(|| {
    Expression::new(
        r#"(?x) \A (?:
            (?<property> </(?:name|key)> \s{0,200} <value> )
          | (?<element> > )
          | ["'`]? (?:
                (?<assigned> [,\s]{1,200} ["']? value ["']? \x20? [:=] | \]? [\x20\t]{0,60} (?:=>|->|:=|=) )
              | (?<colon> \]? [\x20\t]{0,60} : )
              | (?<listed> , | ; )
              | (?<spaced> [\x20\t]+ (?: --arg\x20 | is\x20 | \\\n )? )
            )
          | (?<called> \( )
        )"#,
    )
});

/// No name is longer.
const MAX_NAME: usize = 200;

/// Nearly every log has one of the triggers.
pub(super) fn prepare() {
    NAME.regex();
}

/// Whether a setting or a capture of this name holds a secret.
pub(crate) fn is_name(name: &str) -> bool {
    is_last_in(name.as_bytes())
}

/// Whether the text ends with such a name, but for a colon.
pub(super) fn is_last_in(text: &[u8]) -> bool {
    let text = text.strip_suffix(b":").unwrap_or(text);
    let word = text.rsplit(|&byte| byte == b' ').next().unwrap_or(text);
    let word = word[word.len().saturating_sub(MAX_NAME)..].to_ascii_lowercase();
    TRIGGERS.iter().any(|own| word.contains_str(own))
        && NAME.regex().find_iter(&word).any(|name| name.end() == word.len())
}

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for found in NAME.regex().find_iter(text) {
        if secrets.last().is_none_or(|latest| latest.end < found.end()) {
            let name = Name::around(text, found.range());
            secrets.extend(name.value_before().or_else(|| name.value()));
        }
    }
    secrets
}

/// A whole name, such as `--db-password`.
struct Name<'t> {
    text: &'t [u8],
    word: &'t [u8],
    end: usize,
    /// The end of its line before it.
    before: &'t [u8],
    /// Whether it speaks of a password. Prose also has tokens, signatures and credentials.
    is_sure: bool,
}

impl<'t> Name<'t> {
    fn around(text: &'t [u8], found: Range<usize>) -> Self {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        let from = found.start + usize::from(b"?&".contains(&text[found.start]));
        let start = from - text[..from].iter().rev().take(MAX_NAME).take_while(is_part).count();
        let before = &text[start.saturating_sub(MAX_NAME)..start];
        let before = before.rsplit_once_str("\n").map_or(before, |parts| parts.1);
        let (word, end) = (&text[start..found.end], found.end);
        let lower = word.to_ascii_lowercase();
        let is_sure = ["passw", "passp", "pwd", "secret", "密码"].iter().any(|own| lower.contains_str(own));
        Self { text, word, end, before, is_sure }
    }

    fn follows(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.before.ends_with(mark.as_bytes()))
    }

    fn value(&self) -> Option<Range<usize>> {
        let (text, link) = (self.text, LINK.regex().captures(&self.text[self.end..])?);
        let (at, is) = (self.end + link.get_match().end(), |way| link.name(way).is_some());
        if is("property") || (is("element") && self.follows(&["<"])) {
            return value::of_element(text, at, is("property"));
        }
        let (is_option, is_setting) = (self.word.starts_with(b"-"), self.follows(&["property: "]));
        let is_quoted = b"\"'`".contains(&text[self.end]);
        let is_key = is_quoted || self.word.find_byteset("._-").is_some();
        let starts_line = self.before.trim_with(|own| " \t->|".contains(own)).is_empty();
        let reach = match self.before.trim_end().last() {
            _ if is_option && text[at - 1] == b';' => value::Reach::Argument,
            _ if is_setting || (starts_line && self.is_sure && !is_option) => value::Reach::Line,
            Some(b'?' | b'&' | b';') => value::Reach::Parameter,
            Some(b'{' | b'(' | b'[' | b',') if !is_option => value::Reach::Item,
            Some(&quote @ (b'"' | b'\'')) if !is_quoted && !self.follows(&[" "]) => {
                value::Reach::Quote(quote)
            }
            _ => value::Reach::Word,
        };
        // What proves no secret is read again for the names in it, so only its start is looked at.
        let secret = value::at(&text[..text.len().min(at + MAX_NAME)], at, reach, self.before)?;
        let (value, is_literal) = (&text[secret.clone()], b"\"'".contains(&text[secret.start - 1]));
        let is_tight = secret.start == at;
        let is_secret = if self.is_no_secret(value) {
            false
        } else if is("assigned") {
            !text[at..].starts_with(b"=")
        } else if is("colon") {
            let is_yaml = starts_line && !self.word[0].is_ascii_uppercase();
            self.is_sure || is_key || is_yaml || looks::is_no_word(value)
        } else if is_option && (is("listed") || is("spaced")) {
            !value.starts_with(b"--")
        } else if is("listed") {
            let is_pair = self.follows(&["(", "(\"", "('"]) && (is_tight || is_literal);
            is_setting || (is_pair && (is_key || self.is_sure))
        } else if is("spaced") {
            let is_sql = is_literal && self.word.eq_ignore_ascii_case(b"password");
            !is_quoted && self.is_sure && (is_sql || looks::is_no_word(value))
        } else {
            let is_setter = self.word.starts_with(b".") || self.word.contains_str("set");
            is("called") && is_literal && is_setter && !self.word.contains_str("get")
        };
        is_secret.then(|| value::at(text, at, reach, self.before))?
    }

    fn is_no_secret(&self, value: &[u8]) -> bool {
        let is_folder = self.word.to_ascii_lowercase().ends_with(b"pwd")
            && (self.follows(&["$", "${"]) || (self.word.len() <= "OLDPWD".len() && value.starts_with(b"/")));
        let first = value.fields().next().unwrap_or_default();
        // Hadoop describes a token without its password.
        let is_described = ["Kind:", "Token"].iter().any(|own| first == own.as_bytes());
        let is_file = self.follows(&["/"]) && self.text[self.end..].starts_with(b": ");
        is_folder || is_described || is_file || looks::is_class(first) || looks::is_blank(first)
    }

    /// Flink's and Kafka's `Invalid value … for configuration NAME`.
    fn value_before(&self) -> Option<Range<usize>> {
        let marks = ["' for key '", " for configuration "];
        let quoted = marks.iter().find_map(|mark| self.before.strip_suffix(mark.as_bytes()))?;
        let start = self.end - self.word.len() - self.before.len();
        let value = quoted.find("value ")? + "value ".len();
        Some(start + value + usize::from(quoted[value..].starts_with(b"'"))..start + quoted.len())
    }
}
