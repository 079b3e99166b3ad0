//! Finds long runs of random Base64 characters. This catches keys and tokens whose name is unknown, is on
//! another line or was cut off.

use std::ops::Range;

use bstr::ByteSlice;

use crate::text::words::is_among;

/// The shortest run that is masked. It has to be well above 22, the length of the ids of Kafka's topics and
/// Elasticsearch's indexes, which are random but not secret.
const MIN_RUN_BYTES: usize = 32;
/// A run of this length may be a line of a private key.
const KEY_LINE_BYTES: usize = 60;
/// How far before a run its label is looked for.
const MAX_LABEL_BYTES: usize = 32;
/// Words that introduce a value which is random but not secret. A request id, for example, has to stay
/// readable because a vendor's support asks for it.
const PUBLIC_LABELS: &str =
    "checksum digest etag fingerprint hash hostid md5 requestid sha1 sha256 sha512 amzid";

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in text.split(|byte| !is_base64(byte)) {
        let end = start + run.len();
        if run.len() >= MIN_RUN_BYTES && is_random(run) && !has_public_label(text, start) {
            // `/` is a Base64 character, so a run may be a path that ends in a random name. Its folders stay
            // readable.
            let pieces = run.split_inclusive(|&byte| byte == b'/');
            let is_folder =
                |piece: &&[u8]| !piece.iter().any(u8::is_ascii_uppercase) && piece.ends_with(b"/");
            let folders: Vec<_> = pieces.take_while(is_folder).collect();
            let skipped = if folders.len() > 2 { folders.concat().len() } else { 0 };
            if run.len() - skipped >= MIN_RUN_BYTES {
                runs.push(start + skipped..end + trailer_length(&text[end..]));
            }
        }
        start = end + 1;
    }
    runs
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn has_public_label(text: &[u8], start: usize) -> bool {
    let label =
        text[start.saturating_sub(MAX_LABEL_BYTES)..start].rsplit(|byte| !byte.is_ascii_alphanumeric());
    let mut words = label.filter(|word| word.len() > 1).map(ByteSlice::to_str_lossy);
    let (last, earlier) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    ["sha256-", "sha512-"].iter().any(|prefix| text[start..].starts_with_str(prefix))
        || is_among(PUBLIC_LABELS, &last)
        || is_among(PUBLIC_LABELS, &format!("{earlier}{last}"))
}

/// Whether a run has the statistics of random Base64.
///
/// In random Base64 about 40% of the characters are capitals and 40% are small letters, while a hexadecimal
/// id has only one case. About 44% of its characters are followed by a *transition*: from a small letter to a
/// capital, or between a letter and a digit. A name has transitions only between its words.
fn is_random(run: &[u8]) -> bool {
    let share = |count: usize| 100 * count / run.len();
    let [upper, lower] = [u8::is_ascii_uppercase, u8::is_ascii_lowercase]
        .map(|has_case| share(run.iter().filter(|byte| has_case(byte)).count()));
    let is_transition = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let transitions = share(run.windows(2).filter(is_transition).count());
    // The first line of a private key has long stretches of capitals, and so fewer transitions.
    let is_key_line = run.len() >= KEY_LINE_BYTES && run.find_byteset("-_").is_none() && upper >= 25;
    let has_digit = run.iter().any(u8::is_ascii_digit);
    upper >= 20
        && lower >= 15
        && (has_digit || upper >= 35)
        && transitions >= if is_key_line { 18 } else { 24 }
}

/// How many bytes of `after`, the text that follows a run, are masked with it: the `=` padding, or the next
/// line if that may be the short last line of a private key.
fn trailer_length(after: &[u8]) -> usize {
    let padding = after.iter().take(2).take_while(|&&byte| byte == b'=').count();
    let next =
        after.strip_prefix(b"\n").and_then(|rest| rest[..rest.len().min(2 * KEY_LINE_BYTES)].lines().next());
    let is_body =
        |line: &&[u8]| line.trim().iter().all(|byte| *byte == b'=' || (is_base64(byte) && *byte != b'-'));
    next.filter(is_body).map_or(padding, |line| line.len() + 1)
}
