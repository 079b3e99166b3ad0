//! Finds the password or token in the login of an address, which is the part before the `@`.

use std::ops::Range;

use bstr::ByteSlice;

use super::appearance;

/// The longest login, user and password together, that is looked for.
const MAX_LOGIN_BYTES: usize = 300;
/// A user name in an `http` address is taken for a token if it is at least this long and has digits.
const MIN_TOKEN_BYTES: usize = 16;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    if !text.contains(&b'@') {
        return Vec::new();
    }
    let in_urls =
        text.find_iter("://").flat_map(|at| [password_in_url(text, at + 3), token_in_url(text, at)]);
    in_urls
        .chain(memchr::memchr_iter(b'@', text).map(|at| password_without_scheme(text, at)))
        .flatten()
        .collect()
}

/// Whether the `@` at offset `at` may end a login that holds a secret. This is the quick check for the
/// [sweep](super::sweep), so it also accepts places where [`find`] finds nothing.
pub(super) fn may_end_login(text: &[u8], at: usize) -> bool {
    if text[..at].ends_with(b"\"") {
        // Oracle allows a quoted password before the `@`, but `"@` usually starts a JSON key such as
        // `"@timestamp":`.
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
    text[end.saturating_sub(MAX_LOGIN_BYTES)..end].rsplit(u8::is_ascii_whitespace).next().unwrap_or_default()
}

fn word_at(text: &[u8], start: usize) -> &[u8] {
    let near = &text[start..text.len().min(start + MAX_LOGIN_BYTES)];
    let word = near.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    word.split_str("://").next().unwrap_or_default()
}

/// The password of `user:password@host`, where the user begins at `start`. People leave `@`, `/` and `:`
/// unescaped in passwords, so it runs to the last `@`.
fn password_in_url(text: &[u8], start: usize) -> Option<Range<usize>> {
    let (user, after) = word_at(text, start)
        .split_once_str(":")
        .filter(|(user, _)| user.find_byteset("/[\"',;?").is_none())?;
    let password = &after[..after.rfind_byte(b'@')?];
    let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port =
        (2..=5).contains(&digits) && password.get(digits).is_some_and(|next| b"/,?;\"')]".contains(next));
    let from = start + user.len() + 1;
    (!is_port).then_some(from..from + password.len())
}

/// The token of `https://token@host`. `colon` is the offset of the colon after the scheme.
fn token_in_url(text: &[u8], colon: usize) -> Option<Range<usize>> {
    let start = colon + "://".len();
    let (login, _) = word_at(text, start).split_once_str("@").filter(|_| is_http(&text[..colon]))?;
    let user = login.split_str(":").next().filter(|_| login.find_byteset("/?\"',").is_none())?;
    let is_token = appearance::is_mixed_case_password(user)
        || (user.len() >= MIN_TOKEN_BYTES && appearance::is_unlike_prose(user));
    is_token.then_some(start..start + user.len())
}

/// The password of Oracle's `user/password@//host/service` or of `user:password@host:3306`. `at` is the
/// offset of the `@`.
fn password_without_scheme(text: &[u8], at: usize) -> Option<Range<usize>> {
    let word = word_before(text, at).trim_start_with(|c| "\"'([".contains(c));
    let is_user = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let split = word.find_byteset(":/")?;
    let user = word[..split].iter().rev().take_while(is_user).count();
    let (before, password, server) = (&word[..split - user], &word[split + 1..], word_at(text, at + 1));
    let has_port = server.split_once_str(":").is_some_and(|(host, port)| {
        host.find_byteset("/,;").is_none()
            && port.iter().take_while(|byte| byte.is_ascii_digit()).count() >= 4
    });
    // Hadoop names a thread `LeaseRenewer:user@host:8020`, which looks like a login but is not one.
    let is_thread = word[split] == b':' && word[split - user].is_ascii_uppercase();
    let is_server =
        (has_port && !is_thread) || ["//", "(DESC", "tcp("].iter().any(|start| server.starts_with_str(start));
    // A Kerberos principal, `user/host@REALM`, has the same form. So either the part after the `@` must look
    // like a server, or the part before it like a password.
    let is_login = user > 0 && before.last().is_none_or(|byte| b"=\"'(".contains(byte));
    let is_password = password.find_byteset("/:").is_none() && !appearance::is_class(password);
    (is_login && is_password && (is_server || appearance::is_mixed_case_password(password)))
        .then(|| at - password.len()..at)
}
