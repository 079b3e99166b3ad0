//! Divides the applications of one row by their titles, and those of one title by their fixes.
//!
//! They are counted by the hashes in their records, so only the texts that are shown need to be masked.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::ledger::{Fault, History, Member};
use super::notes::Quote;
use super::{Variant, VariantFix, title};
use crate::Result;

/// How many titles a cause lists.
pub(super) const MOST_TITLES: usize = 10;
/// For each title.
const MOST_FIXES: usize = 3;

/// The members that have one text, from the earliest to the latest.
struct Part<'h> {
    /// The latest member's texts.
    quote: Quote,
    members: Vec<Member<'h>>,
}

/// Members divided by their titles.
pub(super) struct Variants<'h> {
    history: &'h History,
    commonest: Vec<Part<'h>>,
    /// One member for each of the other titles.
    others: Vec<Member<'h>>,
}

impl<'h> Variants<'h> {
    /// `members` is not empty. The `most` commonest titles are listed, which must be several.
    pub fn new(history: &'h History, members: &[Member<'h>], most: usize) -> Result<Self> {
        let is_same = |one: &Quote, other: &Quote| one.title == other.title;
        let (commonest, others) = divide(history, members, |fault| fault.title_hash, is_same, most)?;
        Ok(Self { history, commonest, others })
    }

    /// A title that is true of all the members.
    pub fn title(&self, pattern: &str) -> Result<String> {
        let commonest: Vec<_> = self.commonest.iter().map(|part| part.quote.title.as_str()).collect();
        match commonest[..] {
            [only] => Ok(only.into()),
            _ => title::for_all(
                pattern,
                &commonest,
                self.others.iter().map(|&own| self.history.unmasked_title(own)),
            ),
        }
    }

    pub fn describe(self) -> Result<Vec<Variant>> {
        let describe = |part: Part<'h>| {
            let (title, count, application) =
                (part.quote.title.clone(), part.members.len(), part.application());
            let parts = match are_alike(&part.members, |fault| fault.fix_hash) {
                true => vec![part],
                false => {
                    let is_same = |one: &Quote, other: &Quote| one.fix == other.fix;
                    divide(self.history, &part.members, |fault| fault.fix_hash, is_same, MOST_FIXES)?.0
                }
            };
            let fixes = parts.into_iter().filter_map(|part| {
                let (count, application) = (part.members.len(), part.application());
                Some(VariantFix { text: part.quote.fix?, count, application })
            });
            Ok(Variant { title, count, application, fixes: fixes.collect() })
        };
        self.commonest.into_iter().map(describe).collect()
    }
}

impl Part<'_> {
    fn application(&self) -> Option<String> {
        self.members.last()?.0.id.as_deref().map(Into::into)
    }
}

/// Whether they all have the same value.
pub(super) fn are_alike<T: PartialEq>(members: &[Member], value: impl Fn(&Fault) -> T) -> bool {
    members.windows(2).all(|pair| value(pair[0].1) == value(pair[1].1))
}

/// The `most` commonest parts, of equals the latest first, and one member of each other part.
fn divide<'h>(
    history: &History,
    members: &[Member<'h>],
    hash: fn(&Fault) -> u64,
    is_same: fn(&Quote, &Quote) -> bool,
    most: usize,
) -> Result<(Vec<Part<'h>>, Vec<Member<'h>>)> {
    let mut by_hash = HashMap::<u64, Vec<usize>>::new();
    for (index, (_, fault)) in members.iter().enumerate() {
        by_hash.entry(hash(fault)).or_default().push(index);
    }
    let rank = |indexes: &[usize]| Reverse((indexes.len(), indexes.last().copied()));
    let latest = |indexes: &[usize]| members[indexes[indexes.len() - 1]];
    let mut groups: Vec<_> = by_hash.into_values().collect();
    groups.sort_unstable_by_key(|indexes| rank(indexes));

    let (mut shown, mut groups) = (Vec::<(Quote, Vec<usize>)>::new(), groups.into_iter().peekable());
    while let Some(next) = groups.peek() {
        let quote = history.quote(latest(next))?;
        // Texts that differ only in a secret, which an earlier release left in them, are one text.
        match shown.iter().position(|(own, _)| is_same(own, &quote)) {
            Some(same) => shown[same].1.extend(groups.next().into_iter().flatten()),
            None if shown.len() < most => shown.extend(groups.next().map(|indexes| (quote, indexes))),
            None => break,
        }
    }
    shown.iter_mut().for_each(|(_, indexes)| indexes.sort_unstable());
    shown.sort_unstable_by_key(|(_, indexes)| rank(indexes));
    let part = |(quote, indexes): (Quote, Vec<usize>)| Part {
        quote,
        members: indexes.into_iter().map(|index| members[index]).collect(),
    };
    Ok((shown.into_iter().map(part).collect(), groups.map(|indexes| latest(&indexes)).collect()))
}
