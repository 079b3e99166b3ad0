//! Stores equal texts only once, since thousands of containers log the same names, frames and messages.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

/// The interner is emptied when it holds more than this. Common texts soon come back, and the others saved
/// nothing.
const MAX_BYTES: usize = 1 << 20;

pub(super) struct Interner<T: ?Sized> {
    texts: HashSet<Arc<T>>,
    bytes: usize,
}

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self { texts: HashSet::default(), bytes: 0 }
    }
}

impl<T: ?Sized + Hash + Eq> Interner<T> {
    /// Replaces `text` with an equal one that is already stored, or else stores it.
    pub fn intern(&mut self, text: &mut Arc<T>) {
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

impl Interner<[u8]> {
    /// Returns the stored text that equals `text`. It allocates only if there is none yet.
    pub fn intern_slice(&mut self, text: &[u8]) -> Arc<[u8]> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let new = text.into();
            self.add(&new);
            new
        })
    }
}
