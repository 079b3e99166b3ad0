//! Finds host names and IP addresses by their form, and tells them from versions, keys and packages that look alike.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use regex::{Match, Regex};

use super::names::KnownNames;
use super::vocabulary::{is_common, names_nobody};
use super::word_forms::{extension, is_code, is_id};
use super::{Piece, PieceKind, regex};
use crate::text::words::is_among;

const DOMAINS: &str =
    "com cn edu gov org corp lan localdomain intranet intra svc hk tw jp kr sg uk de fr nl ru br au";
/// Configuration keys and packages end in these too.
const VAGUE_DOMAINS: &str =
    "net io local internal cloud dev test example ai co me us eu in ch se es it ca tech cluster prod";

pub(super) fn find(text: &str, names: &KnownNames) -> Vec<Piece> {
    static V4: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9]+(?:\.[0-9]+){3,}"));
    static V6: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,5}){2,8}"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9A-Za-z](?:[0-9A-Za-z.-]*[0-9A-Za-z])?"));

    let v4 = V4.find_iter(text).filter(|found| is_v4(text, found)).map(|found| found.range());
    let v6 = V6.find_iter(text).filter_map(|found| v6(text, &found));
    let hosts = WORD.find_iter(text).filter(|word| is_host(text, word, names));
    v4.chain(v6)
        .map(|range| (range, PieceKind::Address))
        .chain(hosts.map(|word| (word.range(), PieceKind::Host)))
        .collect()
}

/// A version can have four numbers too: `hadoop-3.1.1.3`, `3.1.4.0-315`.
fn is_v4(text: &str, found: &Match) -> bool {
    let Ok(address) = found.as_str().parse::<Ipv4Addr>() else { return false };
    let (before, after) = (&text[..found.start()], &text[found.end()..]);
    let is_named =
        ["ersion ", "ersion=", "ersion: ", "elease ", "-", "v"].iter().any(|label| before.ends_with(label));
    let is_version =
        after.starts_with(".jar") || (address.octets()[0] < 24 && (is_named || after.starts_with('-')));
    !is_version || (address.is_private() && !after.starts_with(".jar"))
}

/// Java writes the port after an address without brackets.
fn v6(text: &str, found: &Match) -> Option<std::ops::Range<usize>> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let is_glued = text[..found.start()].ends_with(is_word) && found.as_str().starts_with(':');
    let (start, whole) = (found.start() + usize::from(is_glued), &found.as_str()[is_glued.into()..]);
    let address = [whole, whole.rsplit_once(':')?.0]
        .into_iter()
        .find(|candidate| candidate.parse::<Ipv6Addr>().is_ok())?;
    let is_apart =
        !text[..start].ends_with(is_word) && !text[found.end()..].starts_with(char::is_alphanumeric);
    (is_apart && address.contains(|character: char| character.is_ascii_digit()))
        .then_some(start..start + address.len())
}

fn is_host(text: &str, found: &Match, names: &KnownNames) -> bool {
    let (word, before, after) = (found.as_str(), &text[..found.start()], &text[found.end()..]);
    if !word.contains(char::is_alphabetic) || is_code(word) || names_nobody(word) || after.starts_with('(') {
        return false;
    }
    let (first, last) = (word.split('.').next().unwrap_or(word), word.rsplit('.').next().unwrap_or(word));
    let is_one_case = last.starts_with(char::is_lowercase) || !word.contains(char::is_lowercase);
    let is_domain = |list| first != word && is_among(list, last) && is_one_case;
    let port = after.strip_prefix(':').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_digit).count());
    let is_server = (4..=5).contains(&port)
        && !before.ends_with(['_', '$', ':'])
        && word.starts_with(char::is_alphabetic)
        && (word.contains(|character: char| character.is_ascii_digit() || character == '-')
            || !word.contains(char::is_uppercase))
        && extension(word).is_none();
    let is_key = || {
        word.split(['.', '-']).all(is_common) || word.contains(char::is_uppercase) || before.ends_with('-')
    };
    names.is_like_host(word)
        || is_domain(DOMAINS)
        // Aliyun's EMR gives each cluster a domain.
        || (first != word && last.strip_prefix("cluster-").is_some_and(is_id))
        || (is_domain(VAGUE_DOMAINS) && !is_key())
        || (is_server && (!is_common(word) || names.kind_of(word).is_some()) && !is_id(word))
}
