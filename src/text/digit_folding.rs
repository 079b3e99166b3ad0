//! Makes texts comparable that differ only in their numbers and ids.

/// Replaces every decimal or lower-case hexadecimal digit with `0`.
pub(crate) fn fold_digits(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&byte| if byte.is_ascii_digit() | matches!(byte, b'a'..=b'f') { b'0' } else { byte })
}
