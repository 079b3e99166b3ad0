//! The rule for which verdict counts when an application has several.
//!
//! An interrupted scan leaves an application's old line in front of its new one, and users join the files of
//! several scans. The rule is:
//!
//! - Two verdicts are about the same application if they have the same id, or no id and the same locations.
//!   A verdict with neither always counts.
//! - The later verdict replaces the earlier one, unless it only says that the logs were unreadable and the
//!   earlier one was made from the logs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// What the rule needs to know about a verdict.
pub(crate) struct VerdictKey {
    /// The application's id, or else its locations.
    application: Option<Box<str>>,
    is_unreadable: bool,
}

impl VerdictKey {
    /// `locations` is a scan line's `scan.locations`, and `is_unreadable` says whether it has a `scan.error`.
    pub fn new(id: Option<&str>, locations: &[String], is_unreadable: bool) -> Self {
        let joined_locations = || (!locations.is_empty()).then(|| locations.join("\n").into());
        Self { application: id.map(Into::into).or_else(joined_locations), is_unreadable }
    }
}

/// Keeps one item for each application. An item is whatever the caller keeps of a verdict.
pub(crate) struct Latest<T> {
    items: Vec<T>,
    slots: HashMap<Box<str>, Slot>,
}

/// Where an application's item is, and whether it stands for unreadable logs.
struct Slot {
    index: usize,
    is_unreadable: bool,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { items: Vec::new(), slots: HashMap::new() }
    }
}

impl<T> Latest<T> {
    /// Call it for each verdict, in the order of the input.
    pub fn add(&mut self, VerdictKey { application, is_unreadable }: VerdictKey, item: T) {
        match application.map(|application| self.slots.entry(application)) {
            Some(Entry::Occupied(mut entry)) => {
                let earlier = entry.get_mut();
                if !is_unreadable || earlier.is_unreadable {
                    earlier.is_unreadable = is_unreadable;
                    self.items[earlier.index] = item;
                }
            }
            Some(Entry::Vacant(entry)) => {
                entry.insert(Slot { index: self.items.len(), is_unreadable });
                self.items.push(item);
            }
            None => self.items.push(item),
        }
    }

    /// Whether a verdict about this application has been added.
    pub fn has(&self, VerdictKey { application, .. }: &VerdictKey) -> bool {
        application.as_ref().is_some_and(|application| self.slots.contains_key(application))
    }

    /// The items that count, in the order in which their applications first appeared.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions of the verdicts that count.
    fn winners<const N: usize>(keys: [VerdictKey; N]) -> Vec<usize> {
        let mut latest = Latest::default();
        keys.into_iter().enumerate().for_each(|(position, key)| latest.add(key, position));
        latest.into_items()
    }

    #[test]
    fn the_later_verdict_wins_unless_only_the_earlier_was_made_from_logs() {
        let good = |id| VerdictKey::new(Some(id), &[], false);
        let unreadable = |id| VerdictKey::new(Some(id), &[], true);
        assert_eq!(winners([good("a"), good("b"), good("a")]), [2, 1]);
        assert_eq!(winners([good("a"), unreadable("a")]), [0]);
        assert_eq!(winners([unreadable("a"), unreadable("a")]), [1]);
        assert_eq!(winners([unreadable("a"), good("a"), unreadable("a")]), [1]);
    }

    #[test]
    fn verdicts_without_an_id_are_told_apart_by_their_locations() {
        let at = |path: &str| VerdictKey::new(None, &[path.into()], false);
        let pasted = || VerdictKey::new(None, &[], false);
        assert_eq!(winners([at("/a"), at("/b"), at("/a"), pasted(), pasted()]), [2, 1, 3, 4]);
    }
}
