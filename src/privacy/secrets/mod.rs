//! Finds passwords, keys and tokens in a log's text, and masks them.
//!
//! A secret is *marked* if the text shows that it is one: by the key before it, by its position, as in a URL,
//! or by its own form. An *echo* is a marked secret that is repeated somewhere else without its marker.
//!
//! Each search reads the whole text by itself, so that none can hide a secret from another. Each looks only a
//! limited distance around what it found, so the time stays linear in the text's length.

mod addresses;
mod appearance;
mod calls;
mod echoes;
mod escapes;
mod key;
mod keyed;
mod lines;
mod random;
mod rules;
mod sweep;
#[cfg(test)]
mod tests;
mod value;

use std::cell::RefCell;
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

pub(crate) use self::echoes::KnownSecrets;
use self::escapes::Unescaped;
pub(crate) use self::key::is_secret_name;
pub(crate) use self::lines::{EchoMasker, LineMasker};
pub(crate) use self::sweep::Sweep;
use crate::message::Text;
use crate::verdict::fields::{Field, Item};
use crate::verdict::{Change, Profile, Verdict};

pub(crate) const MASK: &str = "******";

/// How many layers of escaping are undone. JSON inside JSON inside a URL has three.
const MAX_ESCAPES: usize = 3;
/// How many texts without a secret a thread remembers, and how long they may be.
const MAX_CLEAN: usize = 3000;
const MAX_CLEAN_BYTES: usize = 2048;

/// Builds the searchers ahead of time, so that the first masking doesn't have to wait for them.
pub(crate) fn prepare() {
    rules::prepare();
    key::prepare();
}

/// Returns the ranges of the marked secrets, in any order.
fn marked(text: &[u8]) -> Vec<Range<usize>> {
    // Nearly every text has no secret, and the same text is searched for each field that quotes it.
    thread_local!(static CLEAN: RefCell<HashSet<Box<[u8]>>> = RefCell::default());
    if CLEAN.with_borrow(|clean| clean.contains(text)) {
        return Vec::new();
    }
    let secrets = marked_in_layer(text, 0);
    if secrets.is_empty() && text.len() <= MAX_CLEAN_BYTES {
        CLEAN.with_borrow_mut(|clean| {
            if clean.len() == MAX_CLEAN {
                clean.clear();
            }
            clean.insert(text.into());
        });
    }
    secrets
}

/// Like [`marked`] without the cache, for a text from which `escapes` layers of escaping were already
/// removed.
fn marked_in_layer(text: &[u8], escapes: usize) -> Vec<Range<usize>> {
    let mut secrets = rules::find(text);
    if let Some(plain) = Unescaped::new(text).filter(|_| escapes < MAX_ESCAPES) {
        secrets.extend(
            marked_in_layer(&plain.text, escapes + 1).into_iter().map(|secret| plain.original_range(secret)),
        );
    }
    secrets.retain(|secret| !appearance::is_empty_or_placeholder(&text[secret.clone()]));
    secrets
}

/// Returns the ranges of the marked secrets, of their echoes, and of the echoes of the `known` secrets. The
/// ranges are sorted and don't touch.
fn find(text: &[u8], known: &[&KnownSecrets]) -> Vec<Range<usize>> {
    let mut secrets = marked(text);
    let in_text = KnownSecrets::from_marks(text, &secrets);
    secrets.extend(known.iter().chain([&&in_text]).flat_map(|known| known.find(text)));
    sorted(secrets)
}

/// Sorts ranges, and joins those that touch.
fn sorted(mut secrets: Vec<Range<usize>>) -> Vec<Range<usize>> {
    secrets.sort_unstable_by_key(|secret| secret.start);
    secrets.dedup_by(|next, secret| {
        let touches = next.start <= secret.end;
        secret.end = secret.end.max(if touches { next.end } else { 0 });
        touches
    });
    secrets
}

/// Returns `text[part]` with the mask in place of each of `secrets`, which must be sorted.
fn hide(text: &[u8], secrets: &[Range<usize>], part: Range<usize>) -> String {
    let mut out = Vec::new();
    append_hidden(text, secrets, part, &mut out);
    out.to_str_lossy().into_owned()
}

/// Returns those of the sorted `secrets` that overlap `part`.
fn overlapping<'s>(
    secrets: &'s [Range<usize>],
    part: &Range<usize>,
) -> impl Iterator<Item = &'s Range<usize>> {
    let later = &secrets[secrets.partition_point(|secret| secret.end <= part.start)..];
    later.iter().take_while(|secret| secret.start < part.end && !Range::is_empty(part))
}

/// Like [`hide`], but appends the bytes to `out`.
fn append_hidden(text: &[u8], secrets: &[Range<usize>], part: Range<usize>, out: &mut Vec<u8>) {
    let mut at = part.start;
    for secret in overlapping(secrets, &part) {
        out.extend_from_slice(&text[at..secret.start.max(at)]);
        out.extend_from_slice(MASK.as_bytes());
        at = secret.end.min(part.end);
    }
    out.extend_from_slice(&text[at..part.end]);
}

/// Returns `line[part]` with its secrets masked. The whole line is searched, because a secret's marker may
/// lie outside the part.
pub(crate) fn masked(line: &[u8], part: Range<usize>) -> String {
    // A diagnosis asks for several parts of one line, one after the other.
    thread_local!(static LATEST: RefCell<(Vec<u8>, Vec<Range<usize>>)> = RefCell::default());
    LATEST.with_borrow_mut(|(latest, secrets)| {
        if latest != line {
            line.clone_into(latest);
            *secrets = find(line, &[]);
        }
        hide(line, secrets, part)
    })
}

/// Masks consecutive whole lines, which are given without their line endings. They are searched together,
/// because a secret's marker may be on another line.
pub(crate) fn masked_lines(lines: &[&[u8]]) -> Vec<String> {
    let text = lines.join(&b'\n');
    let (secrets, mut start) = (find(&text, &[]), 0);
    let mask = |line: &&[u8]| {
        let part = start..start + line.len();
        start = part.end + 1;
        hide(&text, &secrets, part)
    };
    lines.iter().map(mask).collect()
}

/// Whether `next` holds a secret that only the line before it marks.
pub(crate) fn spills_into(line: &[u8], next: &[u8]) -> bool {
    key::ends_with_secret_name(line)
        && marked(&[line, b"\n ", next].concat()).iter().any(|secret| secret.end > line.len())
}

/// Masks the passwords, keys and tokens in any text, as in a verdict.
///
/// ```
/// assert_eq!(yarndiag::mask_secrets("no ftp://etl:hunter2@files/in"), "no ftp://etl:******@files/in");
/// ```
pub fn mask_secrets(text: &str) -> String {
    masked(text.as_bytes(), 0..text.len())
}

/// Masks the text in place, and returns whether it had a secret.
pub(crate) fn mask(text: &mut String, known: &[&KnownSecrets]) -> bool {
    let secrets = find(text.as_bytes(), known);
    if !secrets.is_empty() {
        *text = hide(text.as_bytes(), &secrets, 0..text.len());
    }
    !secrets.is_empty()
}

/// Masks a sentence's words and the arguments of the message that it was worded from.
///
/// The message must never reveal more than the words do. So it is dropped if an argument is recognised as a
/// secret only within the sentence, as when a pattern's own text puts `password=` before it.
pub(crate) fn mask_sentence(text: &mut Text, known: &[&KnownSecrets]) {
    if mask(text.words_mut(), known) {
        let (words, mut holds_more) = (text.to_string(), false);
        text.each_argument(&mut |argument| {
            if let Some(argument) = argument.words_mut() {
                mask(argument, known);
                holds_more |= !words.contains(argument.trim());
            }
        });
        if holds_more {
            text.take_message();
        }
    }
}

/// Masks texts that may echo each other's secrets.
pub(crate) fn mask_together(texts: Vec<&mut String>) {
    let mut known = KnownSecrets::default();
    texts.iter().for_each(|text| known.learn(text.as_bytes()));
    texts.into_iter().for_each(|text| _ = mask(text, &[&known]));
}

impl Verdict {
    /// Masks any secrets that an earlier release left in a stored verdict. A newly made verdict is already
    /// masked.
    pub fn mask_secrets(&mut self) {
        let mut known = KnownSecrets::default();
        for Change { name, before, after } in
            self.baseline.iter_mut().flat_map(|baseline| baseline.settings.iter_mut().flatten())
        {
            // The setting's name may be followed by its process, as in `name (executor)`.
            if is_secret_name(name.split(' ').next().unwrap_or_default()) {
                for value in before.iter_mut().chain(after) {
                    known.add_if_distinctive(std::mem::replace(value, MASK.into()).as_bytes());
                }
            }
        }
        self.each_text(&mut |item| match item {
            Item::String(_, text) => known.learn(text.as_bytes()),
            Item::Sentence(text, _) => known.learn(text.as_bytes()),
        });
        for passage in &mut self.passages {
            passage.lines = masked_lines(&passage.lines.iter().map(String::as_bytes).collect::<Vec<_>>());
        }
        self.mask_with(&[&known]);
    }

    /// Masks the secrets that each text marks by itself, and the `known` secrets wherever they appear.
    pub(crate) fn mask_with(&mut self, known: &[&KnownSecrets]) {
        self.each_text(&mut |item| mask_item(item, known));
    }
}

impl Profile {
    /// The same as [`Verdict::mask_with`].
    pub(crate) fn mask_with(&mut self, known: &[&KnownSecrets]) {
        self.each_text(&mut |item| mask_item(item, known));
    }
}

fn mask_item(item: Item, known: &[&KnownSecrets]) {
    match item {
        Item::String(Field::Fingerprint { .. } | Field::Pattern, _) => {}
        Item::String(_, text) => _ = mask(text, known),
        Item::Sentence(text, _) => mask_sentence(text, known),
    }
}
