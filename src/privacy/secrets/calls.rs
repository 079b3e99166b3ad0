//! Finds secrets that are positional arguments of a call, such as `login("etl", "hunter2")`. Such lines of
//! code reach a log when a Python traceback or an error message quotes them.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::{appearance, value};
use crate::text::LazyRegex;

/// Every match of [`CALL`] contains one of these strings, so a text without any needs no search.
#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "auth", "credential", "login", "basic(", "connect", "bind", "crypt", "keyspec(", "client(", "ftp", ".jdbc(", "jwt.",
    "mysql(", "postgresql(", "remote(", "load(",
];

/// Matches a call that may take a secret, up to its opening parenthesis.
///
/// The calls in the group `login` take a user or an id first, and only secrets after it. Each other group is
/// named for the position of the secret argument. In every call that matches, any other argument that looks
/// like a secret is masked too.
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
/// The groups of [`CALL`] that name a position, each with the index of that argument.
const SECRET_POSITIONS: [(&str, usize); 4] = [("first", 0), ("second", 1), ("third", 2), ("fifth", 4)];

/// How far a call's arguments are read.
const MAX_ARGUMENTS_BYTES: usize = 500;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for call in CALL.regex().captures_iter(text) {
        let start = call.get_match().end();
        for (nth, literal) in string_arguments(&text[start..text.len().min(start + MAX_ARGUMENTS_BYTES)])
            .into_iter()
            .enumerate()
        {
            let Some(range) = literal.map(|inside| start + inside.start..start + inside.end) else {
                continue;
            };
            let value = &text[range.clone()];
            let is_secret_position = SECRET_POSITIONS
                .iter()
                .any(|&(group, position)| position == nth && call.name(group).is_some())
                || (call.name("login").is_some() && nth > 0 && !appearance::is_path(value));
            if is_secret_position
                || (appearance::is_secret_like(value)
                    && (nth > 0 || appearance::is_mixed_case_password(value)))
            {
                secrets.push(range);
            }
        }
    }
    secrets
}

/// Whether offset `at` may be inside the arguments of a call. This is the quick check for the
/// [sweep](super::sweep), so it does not look at which function is called.
pub(super) fn may_be_inside(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(MAX_ARGUMENTS_BYTES)..=at];
    // If neither is found, the call may have started further back and have a long argument.
    near.rfind_byteset("(\n").is_none_or(|found| near[found] == b'(')
}

/// Splits `text`, which follows an opening parenthesis, into arguments. For an argument that starts with a
/// string literal it gives the range between the quotes, and for any other `None`.
fn string_arguments(text: &[u8]) -> Vec<Option<Range<usize>>> {
    let (mut arguments, mut depth, mut at, mut is_argument_start) = (vec![None], 0_usize, 0, true);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'"' | b'\'' => {
                let end = at + value::quoted_length(&text[at..], byte);
                if is_argument_start {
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
        // A Python string may have a prefix, as in `b'…'`, `r'…'` and `u'…'`.
        is_argument_start = (byte == b',' && depth == 0) || (is_argument_start && b" bru".contains(&byte));
    }
    arguments
}
