//! Gives out stand-ins such as `host1`. They are numbered in the order in which they are first needed, and are not
//! hashes, because anyone with a list of likely names could undo a hash.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use sha2::{Digest, Sha256};

use super::names::KnownNames;
use super::vocabulary::names_nobody;
use super::word_forms::extension;
use super::{PieceKind, regex};

/// The networks that are reserved for documentation. The unassigned 240.0.0.0/4 follows them.
const NETWORKS: [[u8; 3]; 3] = [[192, 0, 2], [198, 51, 100], [203, 0, 113]];
const HOSTS_IN_NETWORK: usize = 254;

/// Hides an existing stand-in from the finders. No name contains this character.
const BLANK: &str = "*";

#[derive(Default)]
pub(super) struct StandIns {
    numbers: BTreeMap<PieceKind, HashMap<String, usize>>,
    /// The highest number among the stand-ins that the texts had already.
    reserved: usize,
    fingerprints: HashMap<String, String>,
    /// How many faults have each title.
    titles: HashMap<String, usize>,
}

impl StandIns {
    pub fn for_name(&mut self, name: &str, kind: PieceKind, names: &KnownNames) -> String {
        if kind == PieceKind::Digits {
            return name.replace(char::is_numeric, "#");
        }
        if let Ok(address) = name.parse() {
            return self.address(address).unwrap_or_else(|| name.into());
        }
        let kind = names.kind_of(name).map_or(kind, |known| {
            if matches!(kind, PieceKind::Host | PieceKind::Realm) { kind } else { known.min(kind) }
        });
        let lower = name.to_ascii_lowercase();
        let key = names.full_host(&lower).filter(|_| kind == PieceKind::Host).unwrap_or(&lower);
        let (stem, suffix) = match kind {
            _ if names_nobody(name) => return name.into(),
            PieceKind::Kept | PieceKind::Address | PieceKind::Digits => return name.into(),
            PieceKind::User => ("user", None),
            PieceKind::Host => ("host", name.contains('.').then_some("example")),
            PieceKind::Realm => ("REALM", Some("EXAMPLE")),
            PieceKind::Queue => ("queue", None),
            PieceKind::Job => ("job", None),
            PieceKind::Path => ("path", extension(name)),
            PieceKind::Value => ("value", None),
            PieceKind::Name => ("name", None),
        };
        let number = self.reserved + self.number(kind, key);
        suffix.map_or(format!("{stem}{number}"), |suffix| format!("{stem}{number}.{suffix}"))
    }

    /// The text with a `BLANK` for each byte of the stand-ins that it has already. New ones get higher numbers.
    pub fn blank_out(&mut self, text: &str) -> String {
        static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?x) (?:user|host|REALM|queue|job|path|value|name) ([0-9]{1,6}) (?:\.(?i:example))? \b
                    | \b (?: (?:192\.0\.2|198\.51\.100|203\.0\.113|240\.[0-9]+\.[0-9]+)\.[0-9]+ | 2001:db8::[0-9a-f]+:[0-9a-f]+ )",
            )
        });
        let blank = |found: &Captures| {
            let number = found.get(1).and_then(|number| number.as_str().parse().ok());
            self.reserved = self.reserved.max(number.unwrap_or(0));
            BLANK.repeat(found[0].len())
        };
        STAND_IN.replace_all(text, blank).into_owned()
    }

    fn number(&mut self, kind: PieceKind, key: &str) -> usize {
        let numbers = self.numbers.entry(kind).or_default();
        let next = numbers.len() + 1;
        *numbers.entry(key.into()).or_insert(next)
    }

    /// `None` for an address that every machine has, such as loopback. It stays, since using it is often the fault.
    fn address(&mut self, address: IpAddr) -> Option<String> {
        if address.is_loopback() || address.is_unspecified() {
            return None;
        }
        let number = self.number(PieceKind::Address, &address.to_string());
        Some(match NETWORKS.get((number - 1) / HOSTS_IN_NETWORK) {
            _ if address.is_ipv6() => format!("2001:db8::{:x}:{:x}", number >> 16, number & 0xffff),
            Some([a, b, c]) => format!("{a}.{b}.{c}.{}", (number - 1) % HOSTS_IN_NETWORK + 1),
            None => Ipv4Addr::from_bits(240 << 24 | number as u32).to_string(),
        })
    }

    /// A fingerprint may be a hash of a job's or a queue's name. The new one is made of the title, which
    /// has its stand-ins by now, so it is still mostly equal for the same fault in another run.
    pub fn fingerprint(&mut self, old: &str, title: &str) -> String {
        let new = self.fingerprints.entry(old.into()).or_insert_with(|| {
            let title = title.replace(|character: char| character.is_ascii_digit(), "");
            let nth = *self.titles.entry(title.clone()).and_modify(|count| *count += 1).or_default();
            Sha256::digest(format!("{title}\n{nth}"))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
        });
        new.clone()
    }
}
