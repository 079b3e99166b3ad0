//! A pattern's advice: its fixes, the situations that each is for, and what it says about a rerun.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fact::Fact;
use super::template::Values;
use super::texts::{FixTranslation, Translations};
use crate::text::LazyRegex;
use crate::verdict::{Engine, Role};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fix {
    pub engine: Option<Engine>,
    pub role: Option<Role>,
    /// The engine's versions that it holds for: from `since`, and below `before`.
    pub since: Option<String>,
    pub before: Option<String>,
    /// Values, by their placeholders' names, that must each exist and hold a match.
    #[serde(default)]
    pub when: BTreeMap<String, LazyRegex>,
    /// Values of which none may hold a match.
    #[serde(default)]
    pub unless: BTreeMap<String, LazyRegex>,
    /// Given only if no fix above it applies.
    #[serde(default)]
    pub fallback: bool,
    pub text: String,
    /// What applying it can lose or expose.
    pub risk: Option<String>,
    #[serde(default)]
    pub(super) translations: Translations<FixTranslation>,
    #[serde(default)]
    pub settings: BTreeMap<String, String>,
    /// The settings are computed, to give a Flink process more of this memory.
    pub grows: Option<Pool>,
    /// Overrules the pattern's own field in the situation that this fix is for.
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
    /// What the JVM's own limits leave free in the container.
    Overhead,
    /// The overhead, until the container's limit on virtual memory covers what was reserved.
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
    /// Whether it is meant for a fault of a process in this role, with these values.
    pub fn applies(&self, engine: Option<Engine>, role: Option<Role>, value_of: Values) -> bool {
        let numbers =
            |version: &str| version.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
        // A job whose version is not known gets the advice for the newest that it can be.
        let version = || {
            value_of(Fact::Version.name())
                .or_else(|| value_of(Fact::LatestVersion.name()))
                .map_or(vec![u32::MAX], |version| numbers(&version))
        };
        let holds = |(name, wanted): (&String, &LazyRegex)| {
            value_of(name).is_some_and(|value| wanted.regex().is_match(value.as_bytes()))
        };
        self.engine.is_none_or(|own| Some(own) == engine)
            && self.role.is_none_or(|own| Some(own) == role)
            && self.since.as_deref().is_none_or(|since| version() >= numbers(since))
            && self.before.as_deref().is_none_or(|before| version() < numbers(before))
            && self.when.iter().all(holds)
            && !self.unless.iter().any(holds)
    }
}
