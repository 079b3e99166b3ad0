//! The `messages` of a stored line: the message behind each of its sentences.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::message::{Text, short_hash};

/// The messages by the hash of their sentences. For an older line the table is empty.
///
/// A report needs only a few of the messages, so each stays JSON until it is looked up.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MessageTable(BTreeMap<String, Box<RawValue>>);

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
            let json = self.0.get(&short_hash(sentence));
            sentence.set_message(json.and_then(|json| serde_json::from_str(json.get()).ok()));
        }
    }
}
