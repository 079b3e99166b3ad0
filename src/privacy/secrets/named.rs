//! Secrets that are known by the key that they are given under.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::key::{self, Key, Meaning};
use super::{looks, value};
use crate::privacy::stock;
use crate::text::LazyRegex;
use crate::text::words::is_among;

/// What stands between a key and its value. Each group is a way of giving it.
static LINK: LazyLock<LazyRegex> = LazyLock::new(|| {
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

/// A shorter value in quotes, as in `token 'abc'`, is taken for a word of a statement.
const MIN_CITED: usize = 8;
/// After these, a token is a parser's.
const PARSER_WORDS: &str = "current encountered expected found illegal last near next stray unclosed unexpected \
    unknown unrecognised unrecognized unsupported";

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for key in key::all_in(text) {
        if secrets.last().is_none_or(|latest| latest.end < key.range.end) {
            let name = Name::of(text, key);
            secrets.extend(name.value_before().or_else(|| name.value()));
        }
    }
    secrets
}

/// A key in its text.
struct Name<'t> {
    text: &'t [u8],
    word: &'t [u8],
    end: usize,
    /// The end of its line before it.
    before: &'t [u8],
    meaning: Meaning,
    is_qualified: bool,
}

impl<'t> Name<'t> {
    fn of(text: &'t [u8], Key { range, meaning, is_qualified }: Key) -> Self {
        let before = &text[range.start.saturating_sub(key::MAX_BYTES)..range.start];
        let before = before.rsplit_once_str("\n").map_or(before, |parts| parts.1);
        Self { text, end: range.end, word: &text[range], before, meaning, is_qualified }
    }

    fn follows(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.before.ends_with(mark.as_bytes()))
    }

    fn value(&self) -> Option<Range<usize>> {
        let (text, link) = (self.text, LINK.regex().captures(&self.text[self.end..])?);
        let (at, is) = (self.end + link.get_match().end(), |way| link.name(way).is_some());
        if let Some(at) = is("property").then_some(at).or_else(|| self.end_of_tag()) {
            return value::of_element(text, at, is("property"))
                .filter(|own| self.is_plausible(&text[own.clone()]));
        }
        let is_password = self.meaning == Meaning::Password;
        // A class or a file may have such a word inside its name, and a colon or a space after it.
        let is_plain_password = is_password && !self.is_qualified;
        let (is_option, is_setting) = (self.word.starts_with(b"-"), self.follows(&["property: "]));
        let is_quoted = text.get(self.end).is_some_and(|next| b"\"'`".contains(next));
        let is_key = is_quoted || (self.word.find_byteset("._-").is_some() && !looks::is_class(self.word));
        let starts_line = self.before.trim_with(|own| " \t->|".contains(own)).is_empty();
        let reach = match self.before.trim_end().last() {
            _ if is("chinese") || (is("spaced") && !self.word.is_ascii()) => value::Reach::Ascii,
            _ if is_option && text[at - 1] == b';' => value::Reach::Argument,
            _ if is_setting || (starts_line && is_password && !is_option) => value::Reach::Line,
            Some(b'?' | b'&' | b';') => value::Reach::Parameter,
            Some(b'{' | b'(' | b'[' | b',') if !is_option => value::Reach::Item,
            Some(&quote @ (b'"' | b'\'')) if !is_quoted && !self.follows(&[" "]) => {
                value::Reach::Quote(quote)
            }
            _ => value::Reach::Word,
        };
        // What proves no secret is read again for the keys in it, so only its start is looked at.
        let near = &text[..text.len().min(at + key::MAX_BYTES)];
        let secret = value::at(near, at, reach, self.before)?;
        let (value, is_literal) = (&text[secret.clone()], b"\"'".contains(&text[secret.start - 1]));
        let is_tight = secret.start == at;
        let is_secret = if self.is_no_secret(value) || !self.is_plausible(value) {
            false
        } else if is("assigned") {
            !text[at..].starts_with(b"=") && (is_literal || !looks::is_code(&near[secret.start..]))
        } else if is("colon") {
            let is_yaml = starts_line && !self.word[0].is_ascii_uppercase();
            let is_said = !is_literal && looks::is_sentence(&near[secret.start..]);
            let is_marked = is_plain_password || is_key || is_yaml || looks::is_no_word(value);
            is_marked
                && !value.starts_with(b":")
                && !is_said
                && !looks::is_type(value)
                && !self.is_parsers(value)
        } else if is_option && (is("listed") || is("spaced")) {
            !value.starts_with(b"--")
        } else if is("listed") {
            let is_pair = self.follows(&["(", "(\"", "('"]) && (is_tight || is_literal);
            let is_argument = is_quoted && is_literal && looks::is_key(value);
            (is_setting || is_argument || (is_pair && (is_key || is_password))) && !looks::is_type(value)
        } else if !self.word.is_ascii() {
            let is_stated = ["是", "为", ":", "="].iter().any(|own| text[..at].trim_end().ends_with_str(own));
            let is_next = text[self.end..at].trim_with(|own| " :=[".contains(own)).len() <= "设置为".len();
            (is_stated && is_next && !looks::is_sentence(&near[secret.start..])) || looks::is_key(value)
        } else if is("spaced") {
            let is_sql =
                is_literal && is_among("password secret secret_access_key", &self.word.to_str_lossy());
            let is_cited =
                is_literal && !self.is_qualified && value.len() >= MIN_CITED && !looks::is_of_message(value);
            let is_told = if is_plain_password {
                looks::is_no_word(value) || looks::is_unknown_word(value)
            } else {
                looks::is_key(value)
            };
            let is_next_setting =
                value.split_once_str("=").is_some_and(|(name, _)| stock::is_word(&name.to_str_lossy()));
            !is_quoted
                && !is_next_setting
                && (is_sql || is_cited || is_told)
                && !looks::is_type(value)
                && !self.is_parsers(value)
        } else {
            let is_setter = self.word.starts_with(b".") || self.word.contains_str("set");
            let is_taken = looks::is_key(value)
                || ((is_setter || self.word.eq_ignore_ascii_case(b"password")) && !self.is_qualified);
            is("called") && is_literal && is_taken && !self.word.contains_str("get")
        };
        is_secret.then(|| value::at(text, at, reach, self.before))?
    }

    /// Under a doubtful key, a value must look like a secret by itself.
    fn is_plausible(&self, value: &[u8]) -> bool {
        self.meaning != Meaning::Doubtful || looks::is_key(value)
    }

    /// If this is the name of an XML element, where its text starts.
    fn end_of_tag(&self) -> Option<usize> {
        let before = self
            .before
            .strip_suffix(b":")
            .map_or(self.before, |own| own.trim_end_with(char::is_alphanumeric));
        let rest = &self.text[self.end..self.text.len().min(self.end + key::MAX_BYTES)];
        let attributes = &rest[..rest.find_byte(b'>').filter(|_| before.ends_with(b"<"))?];
        let is_open = attributes.is_empty() || (attributes.starts_with(b" ") && attributes.ends_with(b"\""));
        is_open.then_some(self.end + attributes.len() + 1)
    }

    fn is_no_secret(&self, value: &[u8]) -> bool {
        let is_folder = self.word.to_ascii_lowercase().ends_with(b"pwd")
            && (self.follows(&["$", "${"]) || (self.word.len() <= "OLDPWD".len() && value.starts_with(b"/")));
        let first = value.fields().next().unwrap_or_default();
        // Hadoop describes a token without its password, and a file by where it is.
        let is_described = ["Kind:", "Token", "resource"].iter().any(|own| first == own.as_bytes())
            || first.starts_with(b"#Tokens=");
        let after = &self.text[self.end..];
        let folder = self
            .before
            .rsplit_str(" ")
            .next()
            .unwrap_or_default()
            .trim_start_with(|own| "\"'(".contains(own));
        let is_file = self.follows(&["/"])
            && looks::is_path(folder)
            && (after.starts_with(b": ") || after.starts_with(b" "));
        // A count, a share, or the number of one of Hadoop's keys.
        let digits = first.iter().filter(|byte| byte.is_ascii_digit()).count();
        let is_measure = self.meaning != Meaning::Password
            && first.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
            && (digits <= 3 || digits < first.len() || self.word.to_ascii_lowercase().ends_with(b"id"));
        // As in a usage message.
        let is_placeholder = !first.iter().any(u8::is_ascii_lowercase) && first.ends_with(b"PASSWORD");
        let is_place = if self.meaning == Meaning::Password {
            looks::is_in_system(first)
        } else {
            looks::is_path(first)
        };
        is_measure
            || is_placeholder
            || is_folder
            || is_described
            || is_file
            || is_place
            || looks::is_class(first)
            || looks::is_blank(first)
    }

    /// Whether this is a parser's token, as in `Unexpected token: FOO_BAR1`.
    fn is_parsers(&self, value: &[u8]) -> bool {
        let previous = self.before.fields().last().unwrap_or_default();
        let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
        self.word.eq_ignore_ascii_case(b"token")
            && (is_constant || is_among(PARSER_WORDS, &previous.to_str_lossy()))
    }

    /// Flink's and Kafka's `Invalid value … for configuration NAME`.
    fn value_before(&self) -> Option<Range<usize>> {
        let marks = ["' for key '", " for configuration "];
        let quoted = marks.iter().find_map(|mark| self.before.strip_suffix(mark.as_bytes()))?;
        let start = self.end - self.word.len() - self.before.len();
        let value = quoted.find("value ")? + "value ".len();
        let range = start + value + usize::from(quoted[value..].starts_with(b"'"))..start + quoted.len();
        Some(range).filter(|own| self.is_plausible(&self.text[own.clone()]))
    }
}
