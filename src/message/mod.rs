//! Typed messages. Code never writes a sentence for a verdict or a report. It names a *message*: an id in the
//! catalog, with typed arguments. The catalog has a template for each id in each language.
//!
//! To add one, put the same id into a file of `data/messages/en/` and of `data/messages/zh/`:
//!
//! ```toml
//! only_on_host = "It happened only on {host}, and in none of {containers} elsewhere."
//! # An argument named `count` may choose among forms.
//! container_count = { 1 = "1 container", other = "{count} containers" }
//! ```
//!
//! Then `message!(only_on_host, host = Argument::Host(name), containers = message!(container_count, count = 3_u64))`
//! gives a [`Text`]: the message with its English words. A wrong id or argument name doesn't compile, and a
//! message that nothing uses is dead code. Ids are shared by all files.
//!
//! A `Text` goes into a verdict as it is, and the module `language` words it again in the user's language. Words
//! that are only printed, such as a heading, come from [`Language::say`]. A pattern's texts are messages too, with
//! their templates in the pattern.

mod argument;
mod language;
pub(crate) mod placeholder;
mod wording;

use sha2::{Digest, Sha256};

pub use self::argument::Text;
pub(crate) use self::argument::{Argument, Message};
pub use self::language::Language;
pub(crate) use self::language::signature;
pub(crate) use self::wording::fill;

/// A struct for each message, with a field for each placeholder.
#[allow(non_camel_case_types)]
#[cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "the cluster's clients use some messages"))]
pub(crate) mod signatures {
    include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
}

/// The [`Text`] of a message in the catalog. Each argument is an [`Argument`], a count or another `Text`.
macro_rules! message {
    ($id:ident $(, $name:ident = $value:expr)* $(,)?) => {{
        let _ = $crate::message::signatures::$id { $($name: ()),* };
        let arguments = vec![$((stringify!($name), $crate::message::Argument::from($value))),*];
        $crate::message::Text::from_catalog(stringify!($id), arguments)
    }};
}
pub(crate) use message;

/// Twelve hex digits that stand for a text in stored verdicts. They must be the same in every release.
pub(crate) fn short_hash(text: &str) -> String {
    let bytes = Sha256::digest(text);
    format!("{:012x}", bytes[..6].iter().fold(0_u64, |hash, byte| hash << 8 | u64::from(*byte)))
}

/// `once`, `twice` or `3 times`.
pub(crate) fn times(count: u64) -> Text {
    message!(times, count = count)
}

/// `a`, `a and b`, `a, b and c`, or the first few items and how many more there are.
pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Argument>>) -> Argument {
    list_of(5, items)
}

/// The same as [`list`], in at most `most` parts.
pub(crate) fn list_of(most: usize, items: impl IntoIterator<Item = impl Into<Argument>>) -> Argument {
    let mut items: Vec<Argument> = items.into_iter().map(Into::into).collect();
    let more = if items.len() > most { items.split_off(most - 1).len() } else { 0 };
    let last = if more == 0 && items.len() > 1 { items.pop() } else { None };
    let first =
        items.into_iter().reduce(|first, next| message!(list_comma, first = first, next = next).into());
    match (first.unwrap_or(Argument::Code(String::new())), last) {
        (first, Some(last)) => message!(list_and, first = first, last = last).into(),
        (first, None) if more > 0 => message!(list_and_more, first = first, count = more).into(),
        (only, None) => only,
    }
}

impl Language {
    /// What stands between two sentences.
    pub(crate) fn space(self) -> String {
        self.say(message!(between_sentences))
    }

    /// What stands between two notes or clauses.
    pub(crate) fn comma(self) -> String {
        self.say(message!(between_notes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(count: usize) -> Text {
        let hosts = (1..=count).map(|number| Argument::Host(format!("w{number}")));
        message!(on_hosts, hosts = list(hosts))
    }

    #[test]
    fn a_message_is_worded_in_each_language() {
        assert_eq!(
            [hosts(1), hosts(3), hosts(7)],
            ["on w1", "on w1, w2 and w3", "on w1, w2, w3, w4 and 3 more"]
        );
        assert_eq!(Language::Chinese.say(hosts(3)), "位于 w1、w2 和 w3");
        assert_eq!([times(1), times(2), times(3)], ["once", "twice", "3 times"]);
        assert_eq!(Language::Chinese.say(times(1)), "1 次");
    }

    #[test]
    fn an_argument_is_never_read_as_a_template() {
        let text = message!(on_hosts, hosts = Argument::Host("{hosts} and {count}".into()));
        assert_eq!(Language::Chinese.say(text), "位于 {hosts} and {count}");
    }

    #[test]
    fn defaults_and_other_braces() {
        let fill = |template| fill(template, |name| (name == "path").then(|| "lib".into()));
        assert_eq!(fill("在 {path} 加入 {jar|该 jar}。").unwrap(), "在 lib 加入该 jar。");
        assert_eq!(fill("${HOME} {\"a\": {path}} {a b} {").unwrap(), "${HOME} {\"a\": lib} {a b} {");
        assert_eq!(fill("{jar}"), None);
    }
}
