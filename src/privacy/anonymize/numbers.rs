//! Numbers that may be a person's or an account's: any long one that is not known to be a measure.

use std::sync::LazyLock;

use regex::Regex;

use super::{Piece, PieceKind, regex};
use crate::privacy::stock;
use crate::text::words::{is_among, parts_of_name};

/// Ports, line numbers and most counts are shorter.
const MIN_DIGITS: usize = 6;
/// The same for one in groups, as phones and cards are written.
const MIN_GROUPED: usize = 7;
/// The same after a word that may name a person or a record.
const MIN_LABELLED: usize = 4;
/// How far before a number its label is looked for.
const MAX_LABEL: usize = 40;

const UNITS: &str = "b bit bits blocks byte bytes chars characters files gb gib kb kib mb mib milliseconds millis ms ns \
    partitions records rows s sec seconds tasks";
const MEASURES: &str = "actual allocate allocated available block bytes capacity checkpoint code consumed count epoch \
    errno error exceeded exceeds expected free generation heap index length limit line lsn max maximum memory min \
    offset offsets pid pos position quota remaining requested required scn size state than tid time timeout timestamp \
    total used version watermark";
const PERSONAL: &str = "account acct balance card customer member order passport phone pin ssn uid user zip";

pub(super) fn find(text: &str) -> Vec<Piece> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"\b(?:[0-9]{3}\.[0-9]{3}\.[0-9]{4}|[0-9]{2,}(?:(?:[ -]|\) ?)[0-9]{2,})+|[0-9]+(?:\.[0-9]+)?)\b",
        )
    });
    let mut pieces = Vec::new();
    for found in NUMBER.find_iter(text) {
        let (number, before, after) = (found.as_str(), &text[..found.start()], &text[found.end()..]);
        let label = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_LABEL))..];
        let words: Vec<_> =
            parts_of_name(label).filter(|part| part.starts_with(char::is_alphabetic)).collect();
        let nearest = |count: usize| words.iter().rev().take(count);
        let is_grouped = number.contains([' ', '-', ')']) || number.matches('.').count() > 1;
        let whole = if is_grouped { number } else { number.split('.').next().unwrap_or(number) };
        let digits = whole.bytes().filter(u8::is_ascii_digit).count();

        let next_word = after.trim_start().split(|character: char| !character.is_alphabetic()).next();
        let has_unit = next_word.is_some_and(|word| is_among(UNITS, word));
        let is_measure = has_unit
            || (!is_grouped && nearest(3).any(|word| is_among(MEASURES, word)))
            // Sizes and timeouts are round, and a limit is often the greatest of its type.
            || whole.parse::<u64>().is_ok_and(|number| {
                (number % 1024 == 0 || number % 1000 == 0) && digits < 11 || (number.wrapping_add(1)).is_power_of_two()
            });
        let is_personal = before.ends_with([' ', '=', '#'])
            && (nearest(2).any(|word| is_among(PERSONAL, word))
                || nearest(1).any(|word| !stock::is_word(word)));
        let is_long = digits >= if is_grouped { MIN_GROUPED } else { MIN_DIGITS };
        let is_named = nearest(1).any(|word| is_among(MEASURES, word)) || has_unit;
        if (is_long && !is_measure) || (is_personal && digits >= MIN_LABELLED && !is_named) {
            pieces.push((found.range(), PieceKind::Digits));
        }
    }
    pieces
}
