//! Judges a value by its own characters, without its key: whether it looks like a secret, or like something
//! harmless such as a path, a class or a placeholder.

use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::privacy::stock;
use crate::text::LazyRegex;
use crate::text::words::{is_among, parts_of_name};

/// Whether the value is empty, says that there is none (`null`), or is a placeholder (`${DB_PASSWORD}`). Such
/// a value often explains the failure, so it is never masked.
pub(super) fn is_empty_or_placeholder(value: &[u8]) -> bool {
    const WORDS: &str =
        "null nil none n/a true false yes no hidden redacted masked empty undefined unset ... … %s";
    let inside = value.trim_with(|c| c.is_whitespace() || "*[]<>(){}?\\".contains(c));
    let variable = value.strip_prefix(b"$").map(|name| name.trim_with(|c| "{}".contains(c)));
    inside.is_empty()
        || inside.to_str().is_ok_and(|word| is_among(WORDS, word))
        || (value.starts_with(b"<") && value.ends_with(b">") && !is_unlike_prose(value))
        || variable.is_some_and(|name| name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'_')))
        || (value.starts_with(b"${")
            && value.find_byte(b'}') == Some(value.len() - 1)
            && !value.contains_str(":-"))
}

/// Whether the value has letters together with a digit or a symbol, and so is unlike the words, numbers, ids,
/// paths and code that log messages are made of.
pub(super) fn is_unlike_prose(value: &[u8]) -> bool {
    value.len() >= 6
        && value.iter().any(u8::is_ascii_alphabetic)
        && value[1..].iter().any(|byte| byte.is_ascii_digit() || b"!#%^&*+@".contains(byte))
        && !is_id_path_or_code(value)
}

/// Whether the value is one long word or number that does not occur in the engines' own messages.
pub(super) fn is_unknown_word(value: &[u8]) -> bool {
    let word = value.trim_end_with(|c| c == '.').to_str().unwrap_or_default();
    word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !stock::is_compound(word)
}

/// Whether the value is an ordinary part of a log message: a YARN or job id, a path, a URL, code or a class.
pub(super) fn is_id_path_or_code(value: &[u8]) -> bool {
    let id_prefixes = ["application_", "appattempt_", "attempt_", "container_", "job_"];
    id_prefixes.iter().any(|prefix| value.starts_with_str(prefix))
        || is_path(value)
        || value.contains_str("://")
        || (value.contains(&b'(') && !is_mixed_case_password(value))
        || is_class(value)
}

/// Whether the value looks like a secret by itself. This is stricter than [`is_unlike_prose`]: it also
/// rejects values that are made of words and small numbers, such as `SCRAM-SHA-256`, `db1.example.com` and
/// `3600000ms`.
pub(super) fn is_secret_like(value: &[u8]) -> bool {
    static ORDINARY: LazyLock<LazyRegex> = LazyLock::new(|| {
        LazyRegex::new(
            r"(?x) \A (?: [0-9]+[a-zA-Z]{1,3} | [0-9TZ:.+-]+ | [a-z_]+\#[0-9]+L? | [a-z0-9.@:-]+\.[a-z]{2,}(?::[0-9]+)?
                | (?:(?:[A-Za-z]+[0-9]{0,3}|s3[an]|log4j2?|[0-9]{1,8})[_.:,/=-])+ (?:[A-Za-z]+[0-9]{0,3}|[0-9]{1,8}) ) \z",
        )
    });
    let is_term = || {
        value.to_str().is_ok_and(|term| term.len() <= 8 && parts_of_name(term).all(stock::is_word_or_number))
    };
    is_unlike_prose(value) && !value.contains(&b' ') && !ORDINARY.regex().is_match(value) && !is_term()
}

/// Whether the value meets a typical password policy: it has capitals, small letters, and a digit or a
/// symbol.
pub(super) fn is_mixed_case_password(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let is_digit_or_symbol = |byte: &u8| byte.is_ascii_digit() || b"!#%^&*".contains(byte);
    value.len() >= 6 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(is_digit_or_symbol)
}

pub(super) fn is_class(value: &[u8]) -> bool {
    ["java.", "javax.", "org.", "com.", "io.", "sun."]
        .iter()
        .any(|package| value.starts_with(package.as_bytes()))
}

/// Whether the value is a path. Base64 can start with a slash too, so what follows the slash must look like
/// the name of a folder.
pub(super) fn is_path(value: &[u8]) -> bool {
    let rest = ["/", "./", "~/", "file:/", "hdfs:/", "jceks:/"]
        .iter()
        .find_map(|prefix| value.strip_prefix(prefix.as_bytes()));
    rest.and_then(|rest| rest.split_str("/").next())
        .is_some_and(|folder| !is_mixed_case_password(folder) && folder.len() <= 20)
}

/// Whether the value is a path under a top-level folder that most machines have, such as `/etc`.
pub(super) fn is_system_path(value: &[u8]) -> bool {
    let folder = value.strip_prefix(b"/").and_then(|rest| rest.split_once_str("/"));
    folder.is_some_and(|(name, _)| {
        is_among("data etc home mnt opt run srv tmp user usr var", &name.to_str_lossy())
    })
}

/// Whether the value is the type of a column or a field, as in `password: STRING`.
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

/// Whether this text starts like a sentence, as the part after the colon does in `Can't read the password: No
/// such file`.
pub(super) fn is_sentence(text: &[u8]) -> bool {
    const FIRST_WORDS: &str = "access an authentication bad can't cannot connection could does error expected failed field \
        file given illegal input invalid is it length may missing must no not permission please required should \
        the this too unable unknown unsupported value was";
    let mut words = text.lines().next().unwrap_or_default().fields().map(ByteSlice::to_str_lossy);
    words.next().is_some_and(|word| is_among(FIRST_WORDS, &word))
        && words.next().is_some_and(|word| stock::is_word(word.trim_end_matches(['.', ',', ':'])))
}
