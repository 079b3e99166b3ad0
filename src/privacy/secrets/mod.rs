//! Finds passwords, keys and tokens in a log's text, and masks them.
//!
//! Each way of finding them reads the whole text by itself, so none hides a secret from another, and
//! each looks only a bounded way around what it found, so the time stays linear.

mod addresses;
mod appearance;
mod calls;
mod echoes;
mod escapes;
mod key;
mod keyed;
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

pub(crate) use self::echoes::Known;
use self::escapes::Unescaped;
pub(crate) use self::key::is_secret_name;
pub(crate) use self::sweep::Sweep;
use crate::message::Text;
use crate::verdict::fields::{Field, Item};
use crate::verdict::{Change, Verdict};

pub(crate) const MASK: &str = "******";

/// How often a text may have been escaped: JSON in JSON in a URL.
const MAX_ESCAPES: usize = 3;
/// How many texts without a secret a thread remembers, and how long they may be.
const MAX_CLEAN: usize = 3000;
const MAX_CLEAN_BYTES: usize = 2048;

/// Does ahead of time what the first masking would have to.
pub(crate) fn prepare() {
    rules::prepare();
    key::prepare();
}

/// Where the secrets lie that show by their name, their place or their form, in any order.
fn marked(text: &[u8]) -> Vec<Range<usize>> {
    // Nearly every text has none, and is asked about for each field that quotes it.
    thread_local!(static CLEAN: RefCell<HashSet<Box<[u8]>>> = RefCell::default());
    if CLEAN.with_borrow(|clean| clean.contains(text)) {
        return Vec::new();
    }
    let secrets = marked_below(text, 0);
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

/// The same in a text from which so many rounds of escapes were taken.
fn marked_below(text: &[u8], escapes: usize) -> Vec<Range<usize>> {
    let mut secrets = rules::find(text);
    if let Some(plain) = Unescaped::new(text).filter(|_| escapes < MAX_ESCAPES) {
        secrets.extend(
            marked_below(&plain.text, escapes + 1).into_iter().map(|secret| plain.original_range(secret)),
        );
    }
    secrets.retain(|secret| !appearance::is_empty_or_placeholder(&text[secret.clone()]));
    secrets
}

/// Those and their echoes, in order and apart.
fn find(text: &[u8], known: &[&Known]) -> Vec<Range<usize>> {
    let (mut secrets, mut own) = (marked(text), Known::default());
    secrets.iter().for_each(|secret| own.guess(&text[secret.clone()]));
    secrets.extend(known.iter().chain([&&own]).flat_map(|known| known.find(text)));
    secrets.sort_unstable_by_key(|secret| secret.start);
    secrets.dedup_by(|next, secret| {
        let touches = next.start <= secret.end;
        secret.end = secret.end.max(if touches { next.end } else { 0 });
        touches
    });
    secrets
}

fn hide(text: &[u8], secrets: &[Range<usize>], part: Range<usize>) -> String {
    let (mut out, mut at) = (Vec::new(), part.start);
    let later = &secrets[secrets.partition_point(|secret| secret.end <= part.start)..];
    for secret in later.iter().take_while(|secret| secret.start < part.end && !part.is_empty()) {
        out.extend_from_slice(&text[at..secret.start.max(at)]);
        out.extend_from_slice(MASK.as_bytes());
        at = secret.end.min(part.end);
    }
    out.extend_from_slice(&text[at..part.end]);
    out.to_str_lossy().into_owned()
}

/// `line[part]` with its secrets masked. The whole line is searched, because what marks a secret
/// may lie outside the part.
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

/// Consecutive whole lines, without their ends. A secret may be marked by another line than its own.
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

/// Gives whether the text had a secret.
fn mask(text: &mut String, known: &[&Known]) -> bool {
    let secrets = find(text.as_bytes(), known);
    if !secrets.is_empty() {
        *text = hide(text.as_bytes(), &secrets, 0..text.len());
    }
    !secrets.is_empty()
}

/// Masks a sentence's words and its message's arguments. A message must never hold more than its words show. So it
/// is dropped if an argument is a secret only in its sentence, as after a pattern's own words `password=`.
pub(crate) fn mask_sentence(text: &mut Text, known: &[&Known]) {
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
    let mut known = Known::default();
    texts.iter().for_each(|text| _ = known.learn(text.as_bytes()));
    texts.into_iter().for_each(|text| _ = mask(text, &[&known]));
}

impl Verdict {
    /// Masks the secrets that an earlier release left in a stored verdict. A new one has none.
    pub fn mask_secrets(&mut self) {
        let mut known = Known::default();
        for Change { name, before, after } in
            self.baseline.iter_mut().flat_map(|own| own.settings.iter_mut().flatten())
        {
            // The name may have its process after it.
            if is_secret_name(name.split(' ').next().unwrap_or_default()) {
                for value in before.iter_mut().chain(after) {
                    known.guess(std::mem::replace(value, MASK.into()).as_bytes());
                }
            }
        }
        self.each_text(&mut |item| match item {
            Item::String(_, text) => _ = known.learn(text.as_bytes()),
            Item::Sentence(text, _) => _ = known.learn(text.as_bytes()),
        });
        for passage in &mut self.passages {
            passage.lines = masked_lines(&passage.lines.iter().map(String::as_bytes).collect::<Vec<_>>());
        }
        self.mask_with(&[&known]);
    }

    /// Masks each text by itself, and the `known` secrets wherever they stand.
    pub(crate) fn mask_with(&mut self, known: &[&Known]) {
        self.each_text(&mut |item| match item {
            Item::String(Field::Fingerprint { .. } | Field::Pattern, _) => {}
            Item::String(_, text) => _ = mask(text, known),
            Item::Sentence(text, _) => mask_sentence(text, known),
        });
    }
}
