//! A verdict's JSON has each sentence as a plain string, and the messages behind them in the list `messages`.
//!
//! An entry of that list is a string: a hash of the sentence, a space, and the message as JSON. Going by the hash lets a
//! script drop or reorder findings, and a sentence that someone has edited is never replaced by the message that it once
//! was. Entries are strings, and not objects, because tools that infer a table's columns from a scan would otherwise
//! make a column of every argument's name.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Verdict;
use crate::message::{Message, short_hash};

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut stored, mut messages) = (self.clone(), BTreeMap::new());
        stored.each_sentence(&mut |text| {
            messages.extend(text.take_message().map(|message| (short_hash(text), message)));
        });
        let entry = |(hash, message)| serde_json::to_string(&message).map(|json| format!("{hash} {json}"));
        stored.messages =
            messages.into_iter().map(entry).collect::<Result<_, _>>().map_err(serde::ser::Error::custom)?;
        // This is the derived function, which `remote = "Self"` makes a plain one.
        Self::serialize(&stored, serializer)
    }
}

impl<'de> Deserialize<'de> for Verdict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut verdict = Self::deserialize(deserializer)?;
        let entries = std::mem::take(&mut verdict.messages);
        let messages: HashMap<_, _> = entries.iter().filter_map(|entry| parse_entry(entry)).collect();
        if !messages.is_empty() {
            verdict.each_sentence(&mut |text| text.set_message(messages.get(&*short_hash(text)).cloned()));
        }
        Ok(verdict)
    }
}

/// An entry's hash and its message. `None` if this release can't read it, as when a later one has added a type of
/// argument. The sentence then stays as it was stored.
pub(crate) fn parse_entry(entry: &str) -> Option<(&str, Message)> {
    let (hash, json) = entry.split_once(' ')?;
    Some((hash, serde_json::from_str(json).ok()?))
}
