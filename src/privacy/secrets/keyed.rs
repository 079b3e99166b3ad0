//! Finds secrets by their key, as in `password=hunter2` and `--token hunter2`.
//!
//! [`key`] finds the keys, and [`value`] finds where a value ends. This module decides whether the text after
//! a key is its value at all, since words such as "password" and "token" also occur in ordinary sentences.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::key::{self, KeyKind, KeyMatch};
use super::{appearance, value};
use crate::privacy::stock;
use crate::text::LazyRegex;
use crate::text::words::is_among;

/// Matches what separates a key from its value. Each group is one syntax: `property` is Hadoop's XML,
/// `assigned` is `key=value`, `colon` is `key: value`, `listed` is `key, value`, `spaced` is `key value` and
/// `called` is `key(value)`.
static SEPARATOR: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?x) \A (?:
            (?<property> </(?:name|key)> \s{0,200} <value> )
          | ["'`]? (?:
                (?<assigned> [,\s]{1,200} ["']? value ["']? \x20? [:=] | \]? [\x20\t]{0,60} (?:=>|->|:=|=)
                    | :\x20(?:String|str)\x20= )
              | (?<colon> \]? [\x20\t]{0,60} : )
              | (?<listed> , | ; )
              | (?<spaced> [\x20\t]+ (?: --arg\x20 | (?:is|was|is\x20set\x20to):?\x20 | \\\n )? )
            )
          | (?<called> \( )
          # After a Chinese key: a few more characters, as in "the password is", or an opening bracket.
          | (?<chinese> (?:[\xE4-\xE9][\x80-\xBF]{2}){0,4} \x20? (?: [:=\[] | \xE3\x80[\x8C\x90] )? )
        )"#,
    )
});

/// A quoted value that is shorter than this, as in `token 'abc'`, is taken for a word that a parser quotes.
const MIN_QUOTED_BYTES: usize = 8;
/// After one of these words, "token" means a token of a parser and not a credential.
const PARSER_WORDS: &str = "current encountered expected found illegal last near next stray unclosed unexpected \
    unknown unrecognised unrecognized unsupported";

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for key in key::find_all(text) {
        if secrets.last().is_none_or(|latest| latest.end < key.range.end) {
            let key = KeyInText::new(text, key);
            secrets.extend(key.value_before().or_else(|| key.value_after()));
        }
    }
    secrets
}

/// A key with the text around it.
struct KeyInText<'t> {
    text: &'t [u8],
    /// The whole key.
    key: &'t [u8],
    /// The offset in `text` at which the key ends.
    end: usize,
    /// What precedes the key on its line, at most [`key::MAX_BYTES`] of it.
    before: &'t [u8],
    kind: KeyKind,
    is_qualified: bool,
}

impl<'t> KeyInText<'t> {
    fn new(text: &'t [u8], KeyMatch { range, kind, is_qualified }: KeyMatch) -> Self {
        let before = &text[range.start.saturating_sub(key::MAX_BYTES)..range.start];
        let before = before.rsplit_once_str("\n").map_or(before, |parts| parts.1);
        Self { text, end: range.end, key: &text[range], before, kind, is_qualified }
    }

    /// Whether the text just before the key ends with one of `endings`.
    fn follows(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.before.ends_with(ending.as_bytes()))
    }

    /// The value after the key, if there is one and it is a secret.
    fn value_after(&self) -> Option<Range<usize>> {
        let (text, separator) = (self.text, SEPARATOR.regex().captures(&self.text[self.end..])?);
        let (at, matched) = (self.end + separator.get_match().end(), |group| separator.name(group).is_some());
        if let Some(at) = matched("property").then_some(at).or_else(|| self.end_of_tag()) {
            return value::element_text(text, at, matched("property"))
                .filter(|range| self.is_plausible(&text[range.clone()]));
        }
        let is_password = self.kind == KeyKind::Password;
        // The name of a class or a file can contain a secret word and be followed by a colon or a space. So
        // those two separators are trusted only if the key ends with its secret word.
        let is_plain_password = is_password && !self.is_qualified;
        let (is_option, is_flink_property) = (self.key.starts_with(b"-"), self.follows(&["property: "]));
        let is_quoted = text.get(self.end).is_some_and(|next| b"\"'`".contains(next));
        let is_clearly_key =
            is_quoted || (self.key.find_byteset("._-").is_some() && !appearance::is_class(self.key));
        let starts_line = self.before.trim_with(|c| " \t->|".contains(c)).is_empty();
        let syntax = match self.before.trim_end().last() {
            _ if matched("chinese") || (matched("spaced") && !self.key.is_ascii()) => {
                value::Syntax::ChineseSentence
            }
            _ if is_option && text[at - 1] == b';' => value::Syntax::SemicolonList,
            _ if is_flink_property || (starts_line && is_password && !is_option) => value::Syntax::Line,
            Some(b'?' | b'&' | b';') => value::Syntax::Parameter,
            Some(b'{' | b'(' | b'[' | b',') if !is_option => value::Syntax::Item,
            Some(&quote @ (b'"' | b'\'')) if !is_quoted && !self.follows(&[" "]) => {
                value::Syntax::SharedQuotes(quote)
            }
            _ => value::Syntax::Word,
        };
        // Judge the value by its start alone. A value that is not a secret is searched again for the keys
        // inside it, so reading all of it here would take quadratic time.
        let near = &text[..text.len().min(at + key::MAX_BYTES)];
        let secret = value::find(near, at, syntax, self.before)?;
        let (value, is_literal) = (&text[secret.clone()], b"\"'".contains(&text[secret.start - 1]));
        let is_adjacent = secret.start == at;
        let is_secret = if self.is_harmless(value) || !self.is_plausible(value) {
            false
        } else if matched("assigned") {
            !text[at..].starts_with(b"=") && (is_literal || !appearance::is_code(&near[secret.start..]))
        } else if matched("colon") {
            let is_yaml = starts_line && !self.key[0].is_ascii_uppercase();
            let is_sentence = !is_literal && appearance::is_sentence(&near[secret.start..]);
            let is_marked =
                is_plain_password || is_clearly_key || is_yaml || appearance::is_unlike_prose(value);
            is_marked
                && !value.starts_with(b":")
                && !is_sentence
                && !appearance::is_type(value)
                && !self.is_parser_token(value)
        } else if is_option && (matched("listed") || matched("spaced")) {
            !value.starts_with(b"--")
        } else if matched("listed") {
            let is_pair = self.follows(&["(", "(\"", "('"]) && (is_adjacent || is_literal);
            let is_argument = is_quoted && is_literal && appearance::is_secret_like(value);
            (is_flink_property || is_argument || (is_pair && (is_clearly_key || is_password)))
                && !appearance::is_type(value)
        } else if !self.key.is_ascii() {
            // The Chinese words here mean "is", and the one below "is set to".
            let is_stated =
                ["是", "为", ":", "="].iter().any(|sign| text[..at].trim_end().ends_with_str(sign));
            let is_near_key = text[self.end..at].trim_with(|c| " :=[".contains(c)).len() <= "设置为".len();
            (is_stated && is_near_key && !appearance::is_sentence(&near[secret.start..]))
                || appearance::is_secret_like(value)
        } else if matched("spaced") {
            let is_sql =
                is_literal && is_among("password secret secret_access_key", &self.key.to_str_lossy());
            let is_long_literal = is_literal
                && !self.is_qualified
                && value.len() >= MIN_QUOTED_BYTES
                && !appearance::is_id_path_or_code(value);
            let looks_secret = if is_plain_password {
                appearance::is_unlike_prose(value) || appearance::is_unknown_word(value)
            } else {
                appearance::is_secret_like(value)
            };
            let is_next_setting =
                value.split_once_str("=").is_some_and(|(name, _)| stock::is_word(&name.to_str_lossy()));
            !is_quoted
                && !is_next_setting
                && (is_sql || is_long_literal || looks_secret)
                && !appearance::is_type(value)
                && !self.is_parser_token(value)
        } else {
            let is_setter = self.key.starts_with(b".") || self.key.contains_str("set");
            let takes_secret = appearance::is_secret_like(value)
                || ((is_setter || self.key.eq_ignore_ascii_case(b"password")) && !self.is_qualified);
            matched("called") && is_literal && takes_secret && !self.key.contains_str("get")
        };
        is_secret.then(|| value::find(text, at, syntax, self.before))?
    }

    /// Whether the key is strong enough for this value. After a doubtful key, the value must look like a
    /// secret by itself.
    fn is_plausible(&self, value: &[u8]) -> bool {
        self.kind != KeyKind::Doubtful || appearance::is_secret_like(value)
    }

    /// If the key is the name of an XML element, returns the offset at which the text of the element starts.
    fn end_of_tag(&self) -> Option<usize> {
        let before = self
            .before
            .strip_suffix(b":")
            .map_or(self.before, |prefix| prefix.trim_end_with(char::is_alphanumeric));
        let rest = &self.text[self.end..self.text.len().min(self.end + key::MAX_BYTES)];
        let attributes = &rest[..rest.find_byte(b'>').filter(|_| before.ends_with(b"<"))?];
        let is_open = attributes.is_empty() || (attributes.starts_with(b" ") && attributes.ends_with(b"\""));
        is_open.then_some(self.end + attributes.len() + 1)
    }

    /// Whether the value is of a kind that follows a secret word without being a secret.
    fn is_harmless(&self, value: &[u8]) -> bool {
        let is_working_directory = self.key.to_ascii_lowercase().ends_with(b"pwd")
            && (self.follows(&["$", "${"]) || (self.key.len() <= "OLDPWD".len() && value.starts_with(b"/")));
        let first = value.fields().next().unwrap_or_default();
        // Hadoop logs a description of a token, which leaves out its password, and of a file, which is its
        // location.
        let is_description = ["Kind:", "Token", "resource"].iter().any(|word| first == word.as_bytes())
            || first.starts_with(b"#Tokens=");
        let after = &self.text[self.end..];
        let folder =
            self.before.rsplit_str(" ").next().unwrap_or_default().trim_start_with(|c| "\"'(".contains(c));
        let is_file = self.follows(&["/"])
            && appearance::is_path(folder)
            && (after.starts_with(b": ") || after.starts_with(b" "));
        // A number may be a count, a fraction, or the id of one of Hadoop's master keys.
        let digits = first.iter().filter(|byte| byte.is_ascii_digit()).count();
        let is_number = self.kind != KeyKind::Password
            && first.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
            && (digits <= 3 || digits < first.len() || self.key.to_ascii_lowercase().ends_with(b"id"));
        // A usage message has placeholders such as `--password PASSWORD`.
        let is_placeholder = !first.iter().any(u8::is_ascii_lowercase) && first.ends_with(b"PASSWORD");
        let is_path = if self.kind == KeyKind::Password {
            appearance::is_system_path(first)
        } else {
            appearance::is_path(first)
        };
        is_number
            || is_placeholder
            || is_working_directory
            || is_description
            || is_file
            || is_path
            || appearance::is_class(first)
            || appearance::is_empty_or_placeholder(first)
    }

    /// Whether this is a parser's token, as in `Unexpected token: FOO_BAR1`.
    fn is_parser_token(&self, value: &[u8]) -> bool {
        let previous = self.before.fields().last().unwrap_or_default();
        let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
        self.key.eq_ignore_ascii_case(b"token")
            && (is_constant || is_among(PARSER_WORDS, &previous.to_str_lossy()))
    }

    /// The value in a message that names it before its key: Flink's `Could not parse value '…' for key 'KEY'`
    /// and Kafka's `Invalid value … for configuration KEY`.
    fn value_before(&self) -> Option<Range<usize>> {
        let endings = ["' for key '", " for configuration "];
        let quoted = endings.iter().find_map(|ending| self.before.strip_suffix(ending.as_bytes()))?;
        let start = self.end - self.key.len() - self.before.len();
        let value = quoted.find("value ")? + "value ".len();
        let range = start + value + usize::from(quoted[value..].starts_with(b"'"))..start + quoted.len();
        Some(range).filter(|range| self.is_plausible(&self.text[range.clone()]))
    }
}
