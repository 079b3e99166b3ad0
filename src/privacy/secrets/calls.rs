//! Credentials that are given by position, in a line of code that a traceback or a message quotes.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::{looks, value};
use crate::text::LazyRegex;

/// One of these is in every such call.
#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "auth", "credential", "login", "basic(", "connect", "bind", "crypt", "keyspec(", "client(", "ftp", ".jdbc(", "jwt.",
    "mysql(", "postgresql(", "remote(", "load(",
];

/// A `login` takes a user or an id, and then only secrets. The other groups say which argument is the secret.
/// Of any call here, an argument is also masked if it looks like a secret.
static CALL: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r"(?ix) (?:
            (?<login> (?: auth(?:enticate|entication|entication_?token|provider)? | credentials? ) (?:\x20?=\x20?)?
                | login | \.basic | simple_bind(?:_s)? )
          | (?<first> KeySpec )
          | (?<second> jwt\.(?:en|de)code | aes_(?:en|de)crypt | (?:store|ks)\.load | oracle(?:db)?\.connect )
          | (?<third> getConnection | (?:mysql|mysqldb|mssql)\.connect )
          | (?<fifth> \b(?:mysql|postgresql|remote) )  # The table functions of ClickHouse.
          | connect(?:ion)? | bind | (?:en|de)crypt | client | ftp(?:_tls)? | \.jdbc
        ) \(",
    )
});
const POSITIONS: [(&str, usize); 4] = [("first", 0), ("second", 1), ("third", 2), ("fifth", 4)];

/// How far a call's arguments are read.
const MAX_BYTES: usize = 500;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for call in CALL.regex().captures_iter(text) {
        let start = call.get_match().end();
        for (nth, literal) in
            arguments(&text[start..text.len().min(start + MAX_BYTES)]).into_iter().enumerate()
        {
            let Some(range) = literal.map(|own| start + own.start..start + own.end) else { continue };
            let value = &text[range.clone()];
            let is_in_place = POSITIONS.iter().any(|&(group, own)| own == nth && call.name(group).is_some())
                || (call.name("login").is_some() && nth > 0 && !looks::is_path(value));
            if is_in_place || (looks::is_key(value) && (nth > 0 || looks::is_mixed(value))) {
                secrets.push(range);
            }
        }
    }
    secrets
}

/// Whether this place may be among a call's arguments. It is quick, and true of any call.
pub(super) fn may_be_inside(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(MAX_BYTES)..=at];
    // Farther back, a call with a long last argument may have started.
    near.rfind_byteset("(\n").is_none_or(|mark| near[mark] == b'(')
}

/// For each argument up to the closing parenthesis, the inside of the string that it starts with, if any.
fn arguments(text: &[u8]) -> Vec<Option<Range<usize>>> {
    let (mut arguments, mut depth, mut at, mut is_start) = (vec![None], 0_usize, 0, true);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'"' | b'\'' => {
                let end = at + value::quoted(&text[at..], byte);
                if is_start {
                    *arguments.last_mut().expect("there is one from the start") = Some(at..end);
                }
                at = end + 1;
            }
            b',' if depth == 0 => arguments.push(None),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b'\n' => break,
            _ => {}
        }
        // Python puts a letter before some strings.
        is_start = (byte == b',' && depth == 0) || (is_start && b" bru".contains(&byte));
    }
    arguments
}
