//! A message as data: its id, and its arguments with their types.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a sentence says, apart from its words. Ids and arguments may change in any release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Message {
    /// Names a template in yarndiag's catalog or in a pattern.
    pub id: Cow<'static, str>,
    /// What fills each of the template's placeholders.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<Cow<'static, str>, Argument>,
}

/// What fills a placeholder. Its type tells `--anonymize` what it is.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Argument {
    /// A number that yarndiag counted.
    Count(u64),
    /// A size, a duration or a share that yarndiag worked out, such as `4096m`.
    Size(String),
    /// A word from yarndiag's own code or data, such as a configuration key, or an id that it parsed.
    Code(String),
    /// A machine's name or address, perhaps with a port.
    Host(String),
    /// An account.
    User(String),
    /// The name of an application or a job.
    Job(String),
    /// The name of a YARN queue.
    Queue(String),
    /// The name of a table, a topic or the like.
    Name(String),
    /// A path or an address that a log names.
    Path(String),
    /// The name of one of the inputs.
    Input(String),
    /// Any other text from a log, the system or a server.
    Quote(String),
    /// Another message, such as a finding's title within the summary.
    #[serde(rename = "message", with = "nested")]
    Text(Text),
}

/// A sentence or a phrase of a verdict. It reads as a `str`, and is a string in JSON.
///
/// If yarndiag worded it, it also knows its message, so that it can be worded in another language.
/// Two texts are equal if their words are.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct Text {
    pub(super) words: String,
    #[serde(skip)]
    pub(super) message: Option<Box<Message>>,
}

impl Text {
    /// Its words.
    pub fn as_str(&self) -> &str {
        &self.words
    }

    /// `None` for a log's own words, and for a text that was stored without its message.
    pub(crate) fn message(&self) -> Option<&Message> {
        self.message.as_deref()
    }

    /// Leaves only the words.
    pub(crate) fn take_message(&mut self) -> Option<Message> {
        self.message.take().map(|message| *message)
    }

    /// For a stored text, whose words are those of this message.
    pub(crate) fn set_message(&mut self, message: Option<Message>) {
        self.message = message.map(Box::new);
    }

    /// Whoever changes the words must change the arguments to match, or take the message away.
    pub(crate) fn words_mut(&mut self) -> &mut String {
        &mut self.words
    }

    /// Calls `visit` with each argument that is no message, at any depth.
    pub(crate) fn each_argument(&mut self, visit: &mut dyn FnMut(&mut Argument)) {
        for argument in self.message.iter_mut().flat_map(|message| message.arguments.values_mut()) {
            match argument {
                Argument::Text(inner) => inner.each_argument(visit),
                _ => visit(argument),
            }
        }
    }
}

/// A pattern for every argument that is a string.
macro_rules! string_arguments {
    ($words:ident) => {
        Self::Size($words)
            | Self::Code($words)
            | Self::Host($words)
            | Self::User($words)
            | Self::Job($words)
            | Self::Queue($words)
            | Self::Name($words)
            | Self::Path($words)
            | Self::Input($words)
            | Self::Quote($words)
    };
}

impl Argument {
    /// The words that it puts into an English sentence.
    pub fn words(&self) -> Cow<'_, str> {
        match self {
            Self::Count(count) => count.to_string().into(),
            Self::Text(text) => text.as_str().into(),
            string_arguments!(words) => words.into(),
        }
    }

    /// Its string, unless it is a count or a message.
    pub fn words_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Count(_) | Self::Text(_) => None,
            string_arguments!(words) => Some(words),
        }
    }
}

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            // A text within a message has no words of its own.
            (Self::Text(text), Self::Text(other)) => text.message == other.message,
            _ => discriminant(self) == discriminant(other) && self.words() == other.words(),
        }
    }
}

/// A message within another is stored without its words, which the outer text holds.
mod nested {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Text;

    pub fn serialize<S: Serializer>(text: &Text, serializer: S) -> Result<S::Ok, S::Error> {
        text.message.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        Ok(Text { words: String::new(), message: Some(Box::deserialize(deserializer)?) })
    }
}

impl From<Text> for Argument {
    fn from(text: Text) -> Self {
        if text.message.is_some() { Self::Text(text) } else { Self::Quote(text.words) }
    }
}

impl From<u64> for Argument {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<usize> for Argument {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

/// Words that are no message. They stay as they are in every language, and count as log text for `--anonymize`.
impl From<String> for Text {
    fn from(words: String) -> Self {
        Self { words, message: None }
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.words
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.words
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.words
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.words.fmt(formatter)
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words.hash(hasher);
    }
}

/// A text equals a string that has its words.
macro_rules! compares_with {
    ($($string:ty),*) => {$(
        impl PartialEq<$string> for Text {
            fn eq(&self, string: &$string) -> bool {
                self.words[..] == string[..]
            }
        }

        impl PartialEq<Text> for $string {
            fn eq(&self, text: &Text) -> bool {
                text == self
            }
        }
    )*};
}
compares_with!(str, &str, String);
