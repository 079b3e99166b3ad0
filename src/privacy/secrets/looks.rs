//! What a value's own characters say about it.

use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::privacy::stock;
use crate::text::LazyRegex;
use crate::text::words::{is_among, parts_of_name};

/// Whether it says that there is no value, or only stands for one. That often explains a failure.
pub(super) fn is_blank(value: &[u8]) -> bool {
    const WORDS: &str =
        "null nil none n/a true false yes no hidden redacted masked empty undefined unset ... … %s";
    let inside = value.trim_with(|own| own.is_whitespace() || "*[]<>(){}?\\".contains(own));
    let variable = value.strip_prefix(b"$").map(|name| name.trim_with(|own| "{}".contains(own)));
    inside.is_empty()
        || inside.to_str().is_ok_and(|word| is_among(WORDS, word))
        || (value.starts_with(b"<") && value.ends_with(b">") && !is_no_word(value))
        || variable.is_some_and(|name| name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'_')))
        || (value.starts_with(b"${")
            && value.find_byte(b'}') == Some(value.len() - 1)
            && !value.contains_str(":-"))
}

/// Whether it is unlike the words, numbers, ids, paths and code that a message is made of.
pub(super) fn is_no_word(value: &[u8]) -> bool {
    value.len() >= 6
        && value.iter().any(u8::is_ascii_alphabetic)
        && value[1..].iter().any(|byte| byte.is_ascii_digit() || b"!#%^&*+@".contains(byte))
        && !is_of_message(value)
}

/// Whether it is one long word or number that no engine's message has.
pub(super) fn is_unknown_word(value: &[u8]) -> bool {
    let word = value.trim_end_with(|own| own == '.').to_str().unwrap_or_default();
    word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !stock::is_compound(word)
}

/// Whether it is an id, a path, an address or code.
pub(super) fn is_of_message(value: &[u8]) -> bool {
    let kinds = ["application_", "appattempt_", "attempt_", "container_", "job_"];
    kinds.iter().any(|kind| value.starts_with_str(kind))
        || is_path(value)
        || value.contains_str("://")
        || (value.contains(&b'(') && !is_mixed(value))
        || is_class(value)
}

/// The same as [`is_no_word`], but it isn't made of words and small numbers either, as `SCRAM-SHA-256`,
/// `db1.example.com` and `3600000ms` are.
pub(super) fn is_key(value: &[u8]) -> bool {
    static ORDINARY: LazyLock<LazyRegex> = LazyLock::new(|| {
        LazyRegex::new(
            r"(?x) \A (?: [0-9]+[a-zA-Z]{1,3} | [0-9TZ:.+-]+ | [a-z_]+\#[0-9]+L? | [a-z0-9.@:-]+\.[a-z]{2,}(?::[0-9]+)?
                | (?:(?:[A-Za-z]+[0-9]{0,3}|s3[an]|log4j2?|[0-9]{1,8})[_.:,/=-])+ (?:[A-Za-z]+[0-9]{0,3}|[0-9]{1,8}) ) \z",
        )
    });
    let is_term =
        || value.to_str().is_ok_and(|own| own.len() <= 8 && parts_of_name(own).all(stock::is_word_or_number));
    is_no_word(value) && !value.contains(&b' ') && !ORDINARY.regex().is_match(value) && !is_term()
}

/// Whether it has both cases and a digit or a sign, as the rules for passwords demand.
pub(super) fn is_mixed(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let is_extra = |byte: &u8| byte.is_ascii_digit() || b"!#%^&*".contains(byte);
    value.len() >= 6 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(is_extra)
}

pub(super) fn is_class(value: &[u8]) -> bool {
    ["java.", "javax.", "org.", "com.", "io.", "sun."].iter().any(|own| value.starts_with(own.as_bytes()))
}

/// Base64 may start with a slash too, but not with a folder's name.
pub(super) fn is_path(value: &[u8]) -> bool {
    let rest = ["/", "./", "~/", "file:/", "hdfs:/", "jceks:/"]
        .iter()
        .find_map(|own| value.strip_prefix(own.as_bytes()));
    rest.and_then(|rest| rest.split_str("/").next())
        .is_some_and(|folder| !is_mixed(folder) && folder.len() <= 20)
}

/// Whether it is a path below a folder that most machines have.
pub(super) fn is_in_system(value: &[u8]) -> bool {
    let folder = value.strip_prefix(b"/").and_then(|rest| rest.split_once_str("/"));
    folder.is_some_and(|(name, _)| {
        is_among("data etc home mnt opt run srv tmp user usr var", &name.to_str_lossy())
    })
}

/// Whether it is the type of a column or a field, as in `password: STRING`.
pub(super) fn is_type(value: &[u8]) -> bool {
    const TYPES: &str = "array bigint binary blob bool boolean bytea bytes char character clob date decimal double \
        float int integer long map nchar number nvarchar object optional row smallint str string struct text \
        timestamp tinyint varbinary varchar varchar2";
    let end = value.iter().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(value.len());
    let name = value[..end].to_str_lossy();
    value.get(end).is_none_or(|next| b" (<>[],)".contains(next))
        && is_among(TYPES, name.trim_end_matches("Type"))
}

/// Whether this text starts with code that fetches a value, as in `password=args.password`.
pub(super) fn is_code(text: &[u8]) -> bool {
    static CODE: LazyLock<LazyRegex> = LazyLock::new(|| {
        LazyRegex::new(
            r#"(?x) \A (?: \( ["'] | (?:get|load|read|fetch|decrypt)[a-zA-Z_]*\( | (?:self|this|args|os|sys|conf|config|cfg|settings|props|params|dbutils|System)\.[a-zA-Z_]
                | [a-z]\.[a-z_]+ (?:[\s,;)]|\z)
                | [a-z_][a-zA-Z_.]+ [(\[] (?: ["'] | \) (?:[\s,;)]|\z) ) )"#,
        )
    });
    CODE.regex().is_match(text)
}

/// Whether this text starts as a sentence does, as in `Can't read the password: No such file`.
pub(super) fn is_sentence(text: &[u8]) -> bool {
    const FIRST: &str = "access an authentication bad can't cannot connection could does error expected failed field \
        file given illegal input invalid is it length may missing must no not permission please required should \
        the this too unable unknown unsupported value was";
    let mut words = text.lines().next().unwrap_or_default().fields().map(ByteSlice::to_str_lossy);
    words.next().is_some_and(|word| is_among(FIRST, &word))
        && words.next().is_some_and(|word| stock::is_word(word.trim_end_matches(['.', ',', ':'])))
}
