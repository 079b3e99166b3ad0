//! Keeps equal texts once. Thousands of containers have the same names, frames and messages.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

/// Past this it starts again. What is common soon comes back, and the rest was of no use.
const MAX_BYTES: usize = 1 << 20;

pub(super) struct Pool<T: ?Sized> {
    texts: HashSet<Arc<T>>,
    bytes: usize,
}

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self { texts: HashSet::default(), bytes: 0 }
    }
}

impl<T: ?Sized + Hash + Eq> Pool<T> {
    /// Points `text` at an equal one, if there is one.
    pub fn share(&mut self, text: &mut Arc<T>) {
        if let Some(known) = self.texts.get(&**text) {
            *text = known.clone();
            return;
        }
        self.add(text);
    }

    fn add(&mut self, text: &Arc<T>) {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += size_of_val(&**text);
        self.texts.insert(text.clone());
    }
}

impl Pool<[u8]> {
    /// An equal text, which is copied only if it is new.
    pub fn shared(&mut self, text: &[u8]) -> Arc<[u8]> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let new = text.into();
            self.add(&new);
            new
        })
    }
}
