//! A part of a pattern that is parsed when it is first used. Fixes, examples and translations are most of the built-in
//! patterns' text, and a diagnosis needs only a few of them.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// A list or a table that is parsed from JSON when it is first read.
#[derive(Debug, Default)]
pub(crate) struct Deferred<T> {
    /// Empty if the pattern doesn't have the field.
    json: &'static str,
    value: OnceLock<T>,
}

impl<T> Deferred<T> {
    /// `json` is what the build script wrote.
    pub(super) fn new(json: &'static str) -> Self {
        Self { json, value: OnceLock::new() }
    }
}

impl<T: DeserializeOwned + Default> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| match self.json {
            "" => T::default(),
            json => serde_json::from_str(json)
                .unwrap_or_else(|error| panic!("a built-in pattern is wrong: {error}: {json}")),
        })
    }
}

/// A user's pattern is parsed completely on loading, so that a mistake in it shows at once.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { json: "", value: T::deserialize(deserializer)?.into() })
    }
}
