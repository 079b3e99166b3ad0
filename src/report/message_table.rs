//! The `messages` of a stored line: the message behind each of its sentences.

use std::collections::BTreeMap;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::message::{Text, short_hash};

/// A JSON object of messages under the hashes of their sentences. An older line has none.
///
/// A report needs only a few of them, and parsing them all would make it half as slow again. So the object stays
/// JSON, and is searched for the keys that are needed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MessageTable(Option<Box<RawValue>>);

impl MessageTable {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// A sentence's key and its message.
    fn find(&self, sentence: &Text) -> Option<(String, &RawValue)> {
        let (json, key) = (self.0.as_ref()?.get(), short_hash(sentence));
        // A message's id may end in the same hash, but has no quote before it.
        let after_key = |start: usize| {
            json[..start].ends_with('"').then(|| json[start + key.len()..].strip_prefix('"'))?
        };
        let mut found = memmem::find_iter(json.as_bytes(), &key).filter_map(after_key);
        let value = found.find_map(|rest| rest.trim_start().strip_prefix(':'))?;
        let message = serde_json::Deserializer::from_str(value).into_iter().next()?.ok()?;
        Some((key.clone(), message))
    }

    /// Keeps only the messages of these sentences.
    pub fn only_for<'t>(self, sentences: impl Iterator<Item = &'t Text>) -> Self {
        let kept: BTreeMap<_, _> = sentences.filter_map(|sentence| self.find(sentence)).collect();
        Self(to_raw_value(&kept).ok().filter(|_| !kept.is_empty()))
    }

    /// Gives a sentence its message, if the table has it.
    pub fn attach(&self, sentence: &mut Text) {
        if let Some((_, json)) = self.find(sentence) {
            sentence.set_message(serde_json::from_str(json.get()).ok());
        }
    }
}
