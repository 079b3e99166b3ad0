//! Fingerprints, which identify a fault from run to run, and the stable parts of a text that go into them.

use crate::parse::{Excerpt, stable_words};

/// Returns the function that a frame is in, without line numbers and other parts that change between builds
/// or runs.
pub fn function(frame: &Excerpt) -> String {
    let text = frame.statement();
    let name = match text.split_once('"') {
        Some((_, rest)) => rest.rsplit('/').next(),
        None => text.split('(').next().and_then(|call| call.trim_end().rsplit(['/', ' ']).next()),
    };
    name.unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "")
}

/// Returns the name of the innermost class that a Java frame is in. For a Python frame, returns the
/// function's name.
pub fn class_name(frame: &Excerpt) -> String {
    let function = function(frame);
    match function.rsplit_once(" in ") {
        Some((_, python)) => python.to_owned(),
        None => {
            let class = function.rsplit('.').nth(1).unwrap_or_default();
            class.rsplit('$').find(|part| part.starts_with(char::is_uppercase)).unwrap_or_default().to_owned()
        }
    }
}

/// Hashes the parts into a fingerprint. It uses FNV-1a, because fingerprints are stored and the standard
/// library's hashers may change between releases.
pub fn hash(parts: &[String]) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", parts.join("\n").bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// Returns a message without its numbers, ids, paths, addresses and quoted values.
pub fn without_numbers(text: &str) -> String {
    let varies =
        |word: &&str| word.contains(['/', '@', '"', '\'']) || word.contains(|c: char| c.is_ascii_digit());
    let kept = text.split_whitespace().filter(|word| !varies(word)).collect::<Vec<_>>().join(" ");
    String::from_utf8_lossy(&bstr::join(" ", stable_words(kept.as_bytes()))).into_owned()
}
