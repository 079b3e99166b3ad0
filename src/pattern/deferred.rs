//! A part of a pattern that is parsed when it is first used. Fixes and examples are most of the built-in
//! patterns' text, and a diagnosis needs only a few of them.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// A list that is parsed from JSON when it is first read.
#[derive(Debug)]
pub(crate) struct Deferred<T> {
    json: &'static str,
    items: OnceLock<Vec<T>>,
}

impl<T> Deferred<T> {
    /// `json` is an array that the build script wrote.
    pub(super) fn new(json: &'static str) -> Self {
        Self { json, items: OnceLock::new() }
    }
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self::new("[]")
    }
}

impl<T: DeserializeOwned> Deref for Deferred<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.get_or_init(|| {
            serde_json::from_str(self.json)
                .unwrap_or_else(|error| panic!("a built-in pattern is wrong: {error}: {}", self.json))
        })
    }
}

/// A user's pattern is parsed completely on loading, so that a mistake in it shows at once.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { items: Vec::deserialize(deserializer)?.into(), ..Self::default() })
    }
}
