//! The `messages` of a stored line: the message behind each of its sentences.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::message::{Text, short_hash};
use crate::verdict::stored_messages::parse_entry;

/// The list of entries, which [`crate::verdict::stored_messages`] describes. An older line has none.
///
/// A report needs only a few of the entries. So the list stays JSON, and is searched for their hashes.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MessageTable(Option<Box<RawValue>>);

impl MessageTable {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// A sentence's entry, as a JSON string.
    fn entry(&self, sentence: &Text) -> Option<&RawValue> {
        let json = self.0.as_ref()?.get();
        let start = memmem::find(json.as_bytes(), format!("\"{} ", short_hash(sentence)).as_bytes())?;
        serde_json::Deserializer::from_str(&json[start..]).into_iter().next()?.ok()
    }

    /// Keeps only the messages of these sentences.
    pub fn only_for<'t>(self, sentences: impl Iterator<Item = &'t Text>) -> Self {
        let kept: Vec<_> = sentences.filter_map(|sentence| self.entry(sentence)).collect();
        Self(to_raw_value(&kept).ok().filter(|_| !kept.is_empty()))
    }

    /// Gives a sentence its message, if the table has it.
    pub fn attach(&self, sentence: &mut Text) {
        if let Some(entry) =
            self.entry(sentence).and_then(|json| serde_json::from_str::<String>(json.get()).ok())
        {
            sentence.set_message(parse_entry(&entry).map(|(_, message)| message));
        }
    }
}
