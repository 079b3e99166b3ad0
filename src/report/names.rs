//! Keeps each user, host, job and fingerprint once, however many applications have it.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

use super::Count;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name(u32);

#[derive(Default)]
pub(super) struct Names {
    texts: Vec<Rc<str>>,
    known: HashMap<Rc<str>, Name>,
}

impl Names {
    pub fn of(&mut self, text: &str) -> Name {
        if let Some(&name) = self.known.get(text) {
            return name;
        }
        let name = Name(u32::try_from(self.texts.len()).expect("memory ends before the numbers do"));
        let text = Rc::<str>::from(text);
        self.texts.push(text.clone());
        self.known.insert(text, name);
        name
    }

    /// How often each comes, the commonest first.
    pub fn counts(&self, names: impl IntoIterator<Item = Name>) -> Vec<Count> {
        counts(names.into_iter().map(|name| &self[name]))
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.count)
    }
}

/// How often each text comes, the commonest first.
pub(super) fn counts<T: Hash + Ord + Into<String>>(texts: impl IntoIterator<Item = T>) -> Vec<Count> {
    let mut counts = HashMap::new();
    texts.into_iter().for_each(|text| *counts.entry(text).or_insert(0) += 1);
    let mut counts: Vec<_> =
        counts.into_iter().map(|(name, count)| Count { name: name.into(), count }).collect();
    counts.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.name.cmp(&b.name)));
    counts
}
