//! Parses the times in record headers.

use jiff::civil::DateTime;

const MONTHS: [&[u8]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// Whether the start of `text` fits `template`. In the template, `0` stands for any digit, `-` for `-` or
/// `/`, a space for a space, `T` or `_`, and `?` for any byte.
#[inline(always)]
pub(super) fn starts_like<const N: usize>(text: &[u8], template: &[u8; N]) -> bool {
    let is_like = |wanted, byte: u8| match wanted {
        b'0' => byte.is_ascii_digit(),
        b'-' => matches!(byte, b'-' | b'/'),
        b' ' => matches!(byte, b' ' | b'T' | b'_'),
        b'?' => true,
        _ => byte == wanted,
    };
    text.first_chunk::<N>().is_some_and(|text| (0..N).all(|at| is_like(template[at], text[at])))
}

/// The number of digits in the year, if `text` starts like `2025-12-31 03:12:07` or Spark's
/// `25/12/31 03:12:07`.
pub(super) fn year_digits(text: &[u8]) -> Option<usize> {
    let digits = if text.get(2)?.is_ascii_digit() { 4 } else { 2 };
    (starts_like(text, b"00") && starts_like(&text[digits - 2..], b"00-00-00 00:00:00")).then_some(digits)
}

/// Parses the time at the start of `text`, with its milliseconds if it has any. It takes the forms of
/// [`year_digits`], and log4j's `31 Dec 2025 03:12:07` and `20251231 03:12:07`.
pub(crate) fn date_time(text: &[u8]) -> Option<DateTime> {
    let number = |at: usize, length| {
        text[at..][..length].iter().fold(0, |sum, digit| sum * 10 + i16::from(digit - b'0'))
    };
    let (year, month, day, clock) = match year_digits(text) {
        Some(2) => (2000 + number(0, 2), number(3, 2), number(6, 2), 9),
        Some(_) => (number(0, 4), number(5, 2), number(8, 2), 11),
        None if starts_like(text, b"00000000 00:00:00") => (number(0, 4), number(4, 2), number(6, 2), 9),
        None if starts_like(text, b"00?????0000?00:00:00") => (
            number(7, 4),
            1 + MONTHS.iter().position(|month| **month == text[3..6])? as i16,
            number(0, 2),
            12,
        ),
        None => return None,
    };
    let [hour, minute, second] = [0, 3, 6].map(|at| number(clock + at, 2) as i8);
    let has_fraction = starts_like(&text[clock + 8..], b",000") || starts_like(&text[clock + 8..], b".000");
    let nanoseconds = if has_fraction { i32::from(number(clock + 9, 3)) * 1_000_000 } else { 0 };
    DateTime::new(year, month as i8, day as i8, hour, minute, second, nanoseconds).ok()
}
