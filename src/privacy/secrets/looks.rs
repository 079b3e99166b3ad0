//! What a value's own characters say about it.

use std::ops::Range;

use bstr::ByteSlice;

/// The length of an AWS secret key.
const MIN_RANDOM: usize = 40;
/// About a line of a private key.
const LONG_RANDOM: usize = 60;

/// Whether it says that there is no value, or only stands for one. That often explains a failure.
pub(super) fn is_blank(value: &[u8]) -> bool {
    const WORDS: [&str; 13] =
        ["", "null", "none", "n/a", "true", "false", "yes", "no", "hidden", "redacted", "empty", "...", "…"];
    let inside = value.trim_with(|own| own.is_whitespace() || "*[]<>()?\\".contains(own));
    let variable = value.strip_prefix(b"$").map(|name| name.trim_with(|own| "{}".contains(own)));
    WORDS.iter().any(|word| inside.eq_ignore_ascii_case(word.as_bytes()))
        || (value.starts_with(b"<") && value.ends_with(b">") && !is_no_word(value))
        || variable.is_some_and(|name| name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'_')))
        || (value.starts_with(b"${")
            && value.find_byte(b'}') == Some(value.len() - 1)
            && !value.contains_str(":-"))
}

/// Whether it is unlike the words, numbers, ids, paths and code that a message is made of.
pub(super) fn is_no_word(value: &[u8]) -> bool {
    let is_id = ["application_", "appattempt_", "attempt_", "container_", "job_"];
    value.len() >= 6
        && value.iter().any(u8::is_ascii_alphabetic)
        && value[1..].iter().any(|byte| byte.is_ascii_digit() || b"!#%^&*+@".contains(byte))
        && !value.starts_with(b"/")
        && !value.contains_str("://")
        && !value.contains(&b'(')
        && !is_id.iter().any(|kind| value.starts_with(kind.as_bytes()))
        && !is_class(value)
}

pub(super) fn is_class(value: &[u8]) -> bool {
    ["java.", "javax.", "org.", "com.", "io.", "sun."].iter().any(|own| value.starts_with(own.as_bytes()))
}

/// Long random runs of Base64: keys and tokens whose mark is unknown, on another line or cut off.
pub(super) fn random_runs(text: &[u8]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in text.split(|byte| !is_base64(byte)) {
        let (before, end) = (&text[..start], start + run.len());
        // Amazon's support asks for these.
        let is_request = || ["Request ID: ", "<HostId>"].iter().any(|own| before.ends_with(own.as_bytes()));
        if run.len() >= MIN_RANDOM && is_random(run) && !is_request() {
            runs.push(start..end + last_line(&text[end..]));
        }
        start = end + 1;
    }
    runs
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

/// Random Base64 has 40% of each case, and changes between cases and digits at 60% of its characters.
/// Paths and class names have far fewer capitals, and hexadecimal ids only one case.
fn is_random(run: &[u8]) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let share = |count: usize| 100 * count / run.len();
    let [upper, lower] =
        [(true, false), (false, true)].map(|own| share(run.iter().filter(|byte| kind(byte) == own).count()));
    let changes = share(run.windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count());
    let has_digit = run.iter().any(u8::is_ascii_digit);
    let is_unbroken = run.len() >= LONG_RANDOM && run.find_byteset("-_").is_none();
    upper >= 20 && lower >= 15 && has_digit && (changes >= 42 || (is_unbroken && upper >= 25))
}

/// The length of a run's padding, and of a next line that is a key's short last one.
fn last_line(after: &[u8]) -> usize {
    let padding = after.iter().take(2).take_while(|&&byte| byte == b'=').count();
    let next =
        after.strip_prefix(b"\n").and_then(|rest| rest[..rest.len().min(2 * LONG_RANDOM)].lines().next());
    let is_body =
        |line: &&[u8]| line.trim().iter().all(|byte| *byte == b'=' || (is_base64(byte) && *byte != b'-'));
    next.filter(is_body).map_or(padding, |line| line.len() + 1)
}
