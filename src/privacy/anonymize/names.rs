//! Remembers the names that one text gave away, so that they are also found in the texts where nothing does.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::vocabulary::{is_account, is_common, names_nobody};
use super::word_forms::{extension, is_code, is_code_file, is_ip};
use super::{Field, Piece, PieceKind};
use crate::pattern::packages::is_library_class;

/// A name of at most this length is taken for a coincidence in the name of a class or a jar.
const SHORT_NAME: usize = 4;
/// How far the word around a name is followed.
const MAX_WORD: usize = 200;

#[derive(Default)]
pub(super) struct KnownNames {
    /// The kind of each name, which is in lower case.
    kinds: BTreeMap<String, PieceKind>,
    /// The known hosts' domains, and their names without digits. Other hosts of the cluster are likely to share them.
    families: HashSet<String>,
    log_types: HashSet<String>,
    /// Finds the names, once all are learnt.
    searcher: Option<AhoCorasick>,
}

impl KnownNames {
    pub fn learn(&mut self, name: &str, kind: PieceKind) {
        let is_file = extension(name).is_some();
        let is_short = kind >= PieceKind::Value && name.len() < SHORT_NAME;
        if kind == PieceKind::Address
            || (kind == PieceKind::Path && !is_file)
            || is_short
            || names_nobody(name)
        {
            return;
        }
        let name = name.to_ascii_lowercase();
        if kind == PieceKind::Host && !is_ip(&name) {
            if let Some((short, domain)) = name.split_once('.') {
                self.learn(short, kind);
                domain
                    .split('.')
                    .filter(|label| !is_common(label))
                    .for_each(|label| self.learn(label, PieceKind::Name));
                self.families.extend(domain.contains('.').then(|| domain.to_owned()));
            }
            self.families.extend(family(&name));
        }
        self.kinds.entry(name).and_modify(|known| *known = kind.min(*known)).or_insert(kind);
    }

    pub fn learn_log_type(&mut self, name: &str) {
        self.log_types.insert(name.into());
    }

    /// Ends the learning, so that [`Self::find`] can be used.
    pub fn settle(&mut self) {
        self.kinds.retain(|name, kind| *kind != PieceKind::Path || !self.log_types.contains(name));
        let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(self.kinds.keys());
        self.searcher = Some(searcher.expect("no more names than a verdict has"));
    }

    pub fn kind_of(&self, name: &str) -> Option<PieceKind> {
        self.kinds.get(&name.to_ascii_lowercase()).copied()
    }

    pub fn is_log_type(&self, name: &str) -> bool {
        self.log_types.contains(name)
    }

    /// The first known host whose name starts so: `worker1.example.com` for `worker1`, and for
    /// `worker1.exam` at the end of a line that was cut.
    pub fn full_host(&self, start: &str) -> Option<&str> {
        let start = if start.contains('.') { start.to_owned() } else { format!("{start}.") };
        let mut longer = self.kinds.range(start.clone()..).take_while(|(name, _)| name.starts_with(&start));
        longer.find(|(_, kind)| **kind == PieceKind::Host).map(|(name, _)| name.as_str())
    }

    /// Whether it is in a known host's domain, or differs from one only in digits.
    pub fn is_like_host(&self, word: &str) -> bool {
        let word = word.to_ascii_lowercase();
        let mut domains = word.match_indices('.').take(8).map(|(at, _)| &word[at + 1..]).chain([&*word]);
        domains.any(|domain| self.families.contains(domain))
            || family(&word).is_some_and(|family| self.families.contains(&family))
            || (word.contains('.') && !is_common(&word) && self.full_host(&word).is_some())
    }

    /// The known names in a text, the longest first. Within `code`, only those of users and companies count.
    pub fn find(&self, field: Field, text: &str, code: &[Piece]) -> Vec<Piece> {
        let Some(names) = self.searcher.as_ref().filter(|_| field != Field::Version) else {
            return Vec::new();
        };
        let found = names.find_overlapping_iter(text).map(|found| found.range());
        let pieces = found.filter_map(|range| Some((range.clone(), self.kind_of(&text[range])?)));
        let is_in_code = |range: &Range<usize>| code.iter().any(|(piece, _)| piece.contains(&range.start));
        let mut pieces: Vec<_> =
            pieces.filter(|(range, kind)| is_meant(field, text, range, *kind, is_in_code(range))).collect();
        pieces.sort_by_key(|(range, _)| std::cmp::Reverse(range.len()));
        pieces
    }
}

/// `worker#` for `worker12`.
fn family(host: &str) -> Option<String> {
    let mut shape: Vec<_> =
        host.chars().map(|character| if character.is_ascii_digit() { '#' } else { character }).collect();
    shape.dedup_by(|next, last| (*next, *last) == ('#', '#'));
    (shape.contains(&'#') && shape.len() > 2).then(|| shape.into_iter().collect())
}

/// Whether these letters stand for the known name that they spell.
fn is_meant(field: Field, text: &str, range: &Range<usize>, kind: PieceKind, is_in_code: bool) -> bool {
    let (before, name, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let is_letter = |character: char| character.is_ascii_alphanumeric();
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-$/".contains(byte);
    let start = range.start - before.bytes().rev().take(MAX_WORD).take_while(is_part).count();
    let end = range.end + after.bytes().take(MAX_WORD).take_while(is_part).count();
    let word = text[start..end].trim_end_matches('.');
    let file = word.rsplit('/').next().unwrap_or(word);
    if before.ends_with(is_letter) || after.starts_with(is_letter) {
        false
    } else if is_code(word) || is_class(word) {
        // A package is named after its company, and then perhaps after its author.
        let is_company = text[start..range.start].matches(['.', '/']).count() == usize::from(is_code(word));
        let is_named = (kind == PieceKind::User || is_company) && name.len() > SHORT_NAME && !is_common(name);
        is_named && !is_library_class(word.replace('/', ".").as_bytes())
    } else if is_in_code || (is_code_file(file) && file != name) {
        kind == PieceKind::User && name.len() > SHORT_NAME && !is_common(name)
    } else if is_common(name) {
        // In a title or a fix, a word that is no part of the template is a value from the log.
        let is_value = field != Field::Quote && word == name;
        let is_person = kind == PieceKind::User && word == name && !is_account(&name.to_ascii_lowercase());
        is_value
            || (is_person && name.len() >= SHORT_NAME && !name.contains(char::is_uppercase))
            || (kind == PieceKind::User && after.starts_with(".keytab"))
    } else {
        // Tables and topics are often named like their job, and get stand-ins of their own.
        word == name || name.contains([' ', '-', '_']) || kind < PieceKind::Queue || kind == PieceKind::Path
    }
}

/// Whether it is like `acme.etl.Job.run`.
fn is_class(word: &str) -> bool {
    word.split('.')
        .skip(2)
        .any(|part| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase))
}
