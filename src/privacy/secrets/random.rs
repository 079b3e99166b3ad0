//! Long random runs of Base64: keys and tokens whose mark is unknown, on another line or cut off.

use std::ops::Range;

use bstr::ByteSlice;

use crate::text::words::is_among;

/// The ids of Kafka's topics and Elasticsearch's indexes, which are no secrets, have 22 characters.
const MIN_RANDOM: usize = 32;
/// About a line of a private key.
const LONG_RANDOM: usize = 60;
/// How far before a run its label is looked for.
const MAX_LABEL: usize = 32;
/// Labels of what is random and no secret. A vendor's support asks for a request's id.
const PUBLIC: &str = "checksum digest etag fingerprint hash hostid md5 requestid sha1 sha256 sha512 amzid";

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in text.split(|byte| !is_base64(byte)) {
        let end = start + run.len();
        if run.len() >= MIN_RANDOM && is_random(run) && !is_public(text, start) {
            // The folders that lead to a random name are no part of it.
            let pieces = run.split_inclusive(|&byte| byte == b'/');
            let is_folder =
                |piece: &&[u8]| !piece.iter().any(u8::is_ascii_uppercase) && piece.ends_with(b"/");
            let folders: Vec<_> = pieces.take_while(is_folder).collect();
            let skipped = if folders.len() > 2 { folders.concat().len() } else { 0 };
            if run.len() - skipped >= MIN_RANDOM {
                runs.push(start + skipped..end + last_line(&text[end..]));
            }
        }
        start = end + 1;
    }
    runs
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn is_public(text: &[u8], start: usize) -> bool {
    let label = text[start.saturating_sub(MAX_LABEL)..start].rsplit(|byte| !byte.is_ascii_alphanumeric());
    let mut words = label.filter(|word| word.len() > 1).map(ByteSlice::to_str_lossy);
    let (last, earlier) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    ["sha256-", "sha512-"].iter().any(|own| text[start..].starts_with_str(own))
        || is_among(PUBLIC, &last)
        || is_among(PUBLIC, &format!("{earlier}{last}"))
}

/// Random Base64 has 40% of each case. At 44% of its characters it turns to a capital, or between letters
/// and digits, which words do only at their ends. Hexadecimal ids have only one case.
fn is_random(run: &[u8]) -> bool {
    let share = |count: usize| 100 * count / run.len();
    let [upper, lower] = [u8::is_ascii_uppercase, u8::is_ascii_lowercase]
        .map(|is| share(run.iter().filter(|own| is(own)).count()));
    let is_turn = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let turns = share(run.windows(2).filter(is_turn).count());
    // A key's first line has long rows of capitals.
    let is_key_line = run.len() >= LONG_RANDOM && run.find_byteset("-_").is_none() && upper >= 25;
    let has_digit = run.iter().any(u8::is_ascii_digit);
    upper >= 20 && lower >= 15 && (has_digit || upper >= 35) && turns >= if is_key_line { 18 } else { 24 }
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
