//! The `messages` of a stored line: the message behind each of its sentences.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::message::{Message, Text, short_hash};

/// The messages by the hash of their sentences. For an older line the table is empty.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MessageTable(BTreeMap<String, Message>);

impl MessageTable {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps only the messages of these sentences.
    pub fn only_for<'t>(mut self, sentences: impl Iterator<Item = &'t Text>) -> Self {
        if self.is_empty() {
            return self;
        }
        Self(sentences.filter_map(|sentence| self.0.remove_entry(&short_hash(sentence))).collect())
    }

    /// Gives a sentence its message, if the table has it.
    pub fn attach(&self, sentence: &mut Text) {
        if !self.is_empty() {
            sentence.set_message(self.0.get(&short_hash(sentence)).cloned());
        }
    }
}
