//! A pattern's fixes, and the conditions under which each one is given.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fact::Fact;
use super::template::Values;
use super::texts::{FixTranslation, Translations};
use crate::text::LazyRegex;
use crate::verdict::{Engine, Role};

/// One piece of advice, as a pattern file defines it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fix {
    pub engine: Option<Engine>,
    pub role: Option<Role>,
    /// The engine's first version that the fix is for.
    pub since: Option<String>,
    /// The engine's first version that the fix is not for.
    pub before: Option<String>,
    /// Regexes by the names of placeholders. Each of these values must exist and match its regex.
    #[serde(default)]
    pub when: BTreeMap<String, LazyRegex>,
    /// Regexes by the names of placeholders. None of these values may match its regex.
    #[serde(default)]
    pub unless: BTreeMap<String, LazyRegex>,
    /// The fix is given only if no fix above it applies.
    #[serde(default)]
    pub fallback: bool,
    pub text: String,
    /// What applying the fix can lose or expose.
    pub risk: Option<String>,
    #[serde(default)]
    pub(super) translations: Translations<FixTranslation>,
    #[serde(default)]
    pub settings: BTreeMap<String, String>,
    /// If this is set, the settings are computed so that a Flink process gets more of this memory.
    pub grows: Option<Pool>,
    /// Replaces the pattern's `retryable` when this fix is given.
    pub retryable: Option<bool>,
}

/// A part of a Flink process's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pool {
    Heap,
    Direct,
    Metaspace,
    Network,
    Managed,
    /// The part of the container that the JVM's own limits leave free.
    Overhead,
    /// The overhead, grown until the container's limit on virtual memory covers what the process reserved.
    AddressSpace,
}

/// A field's value, or the word `unknown`, which overrules the field's default.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "`owner` is \"user\", \"platform\" or \"unknown\", and `retryable` is true, false or \"unknown\""
)]
pub(super) enum Stated<T> {
    Known(T),
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Unknown {
    Unknown,
}

impl<T> Stated<T> {
    pub fn known(self) -> Option<T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Unknown(Unknown::Unknown) => None,
        }
    }
}

impl Fix {
    /// Whether the fix is meant for a fault in a process of this engine and role, with these values.
    pub fn applies(&self, engine: Option<Engine>, role: Option<Role>, value_of: Values) -> bool {
        let numbers =
            |version: &str| version.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
        // If the version is unknown, the job gets the advice for the newest version that it can be running.
        let version = || {
            value_of(Fact::Version.name())
                .or_else(|| value_of(Fact::LatestVersion.name()))
                .map_or(vec![u32::MAX], |version| numbers(&version))
        };
        let holds = |(name, wanted): (&String, &LazyRegex)| {
            value_of(name).is_some_and(|value| wanted.regex().is_match(value.as_bytes()))
        };
        self.engine.is_none_or(|wanted| Some(wanted) == engine)
            && self.role.is_none_or(|wanted| Some(wanted) == role)
            && self.since.as_deref().is_none_or(|since| version() >= numbers(since))
            && self.before.as_deref().is_none_or(|before| version() < numbers(before))
            && self.when.iter().all(holds)
            && !self.unless.iter().any(holds)
    }
}
