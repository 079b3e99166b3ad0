//! Writes and reads a verdict's JSON, with the messages that its sentences were worded from.
//!
//! The JSON has each sentence as a plain string, and the messages behind them in one table. The table's key
//! is a hash of the sentence. So a script may drop or reorder findings, and a sentence that someone has
//! edited is never replaced by the message that it once was.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Verdict;
use crate::message::{Message, short_hash};

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut stored, mut messages) = (self.clone(), self.messages.clone());
        stored.each_sentence(&mut |text| {
            messages.extend(text.take_message().map(|message| (short_hash(text), message)));
        });
        // This calls the derived code, which `remote = "Self"` turns into an inherent function.
        Self::serialize(&Self { messages, ..stored }, serializer)
    }
}

impl<'de> Deserialize<'de> for Verdict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut verdict = Self::deserialize(deserializer)?;
        let messages = std::mem::take(&mut verdict.messages);
        if !messages.is_empty() {
            verdict.each_sentence(&mut |text| text.set_message(messages.get(&short_hash(text)).cloned()));
        }
        Ok(verdict)
    }
}

/// The messages that this release can read. A later one may add a type of argument, and its verdicts should still open.
pub(super) fn readable<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Message>, D::Error> {
    let stored = BTreeMap::<String, serde_json::Value>::deserialize(deserializer)?.into_iter();
    Ok(stored.filter_map(|(hash, message)| Some((hash, serde_json::from_value(message).ok()?))).collect())
}
