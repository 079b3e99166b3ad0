//! Secrets before the `@` of an address.

use std::ops::Range;

use bstr::ByteSlice;

use super::looks;

/// No user and password in an address are longer.
const MAX_LOGIN: usize = 300;
/// A user's name in an `http` address is taken for a token from this length, if it has digits.
const MIN_TOKEN: usize = 16;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    if !text.contains(&b'@') {
        return Vec::new();
    }
    let in_urls = text.find_iter("://").flat_map(|at| [password(text, at + 3), token(text, at)]);
    in_urls.chain(memchr::memchr_iter(b'@', text).map(|at| without_scheme(text, at))).flatten().collect()
}

/// Whether the `@` at this place may end a secret. It is quick, and true of more than [`find`] finds.
pub(super) fn may_end_login(text: &[u8], at: usize) -> bool {
    if text[..at].ends_with(b"\"") {
        // Oracle allows a password in quotes, but most are names in JSON, such as `"@timestamp":`.
        let name = text[at + 1..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        return !text[at + 1 + name..].starts_with(b"\":");
    }
    let word = word_before(text, at);
    match word.rsplit_once_str("://") {
        Some((scheme, login)) => login.contains(&b':') || is_http(scheme),
        None => word.find_byteset(":/").is_some(),
    }
}

fn is_http(before: &[u8]) -> bool {
    before.ends_with(b"http") || before.ends_with(b"https")
}

fn word_before(text: &[u8], end: usize) -> &[u8] {
    text[end.saturating_sub(MAX_LOGIN)..end].rsplit(u8::is_ascii_whitespace).next().unwrap_or_default()
}

fn word_at(text: &[u8], start: usize) -> &[u8] {
    let near = &text[start..text.len().min(start + MAX_LOGIN)];
    let word = near.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    word.split_str("://").next().unwrap_or_default()
}

/// The password of `user:password@host`. People leave `@`, `/` and `:` in it unescaped.
fn password(text: &[u8], start: usize) -> Option<Range<usize>> {
    let (user, after) = word_at(text, start)
        .split_once_str(":")
        .filter(|(user, _)| user.find_byteset("/[\"',;?").is_none())?;
    let password = &after[..after.rfind_byte(b'@')?];
    let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port =
        (2..=5).contains(&digits) && password.get(digits).is_some_and(|own| b"/,?;\"')]".contains(own));
    let from = start + user.len() + 1;
    (!is_port).then_some(from..from + password.len())
}

/// The token of `https://token@host`, whose scheme ends at `colon`.
fn token(text: &[u8], colon: usize) -> Option<Range<usize>> {
    let start = colon + "://".len();
    let (login, _) = word_at(text, start).split_once_str("@").filter(|_| is_http(&text[..colon]))?;
    let user = login.split_str(":").next().filter(|_| login.find_byteset("/?\"',").is_none())?;
    let is_token = looks::is_mixed(user) || (user.len() >= MIN_TOKEN && looks::is_no_word(user));
    is_token.then_some(start..start + user.len())
}

/// The password of Oracle's `user/password@//host/service`, and of `user:password@host:3306`.
fn without_scheme(text: &[u8], at: usize) -> Option<Range<usize>> {
    let word = word_before(text, at).trim_start_with(|own| "\"'([".contains(own));
    let is_user = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let split = word.find_byteset(":/")?;
    let user = word[..split].iter().rev().take_while(is_user).count();
    let (before, password, server) = (&word[..split - user], &word[split + 1..], word_at(text, at + 1));
    let has_port = server.split_once_str(":").is_some_and(|(host, port)| {
        host.find_byteset("/,;").is_none() && port.iter().take_while(|own| own.is_ascii_digit()).count() >= 4
    });
    // Hadoop names a thread `LeaseRenewer:user@host:8020`.
    let is_thread = word[split] == b':' && word[split - user].is_ascii_uppercase();
    let is_server =
        (has_port && !is_thread) || ["//", "(DESC", "tcp("].iter().any(|own| server.starts_with_str(own));
    // A Kerberos principal is written alike, with a host in the password's place and a realm in the server's.
    let is_login = user > 0 && before.last().is_none_or(|own| b"=\"'(".contains(own));
    let is_password = password.find_byteset("/:").is_none() && !looks::is_class(password);
    (is_login && is_password && (is_server || looks::is_mixed(password))).then(|| at - password.len()..at)
}
