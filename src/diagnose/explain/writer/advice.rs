//! Chooses and writes the fixes that fit a fault's situation.

use std::collections::BTreeMap;

use super::affected::AffectedProcess;
use super::{memory, remedy};
use crate::diagnose::explain::unknown::Hint;
use crate::pattern::template::{self, Values};
use crate::pattern::{self, Fact, Pattern};
use crate::text::words::list_of;
use crate::verdict::{Engine, Fix};

/// What is known of a fault's circumstances.
pub(super) struct FixContext<'s> {
    pub engine: Option<Engine>,
    /// None for a process's last line, which is no event.
    pub affected: Option<&'s AffectedProcess<'s, 's>>,
    pub value_of: Values<'s>,
}

impl FixContext<'_> {
    /// Those of the pattern's fixes that apply and for which the input has every value, each as it is written.
    fn fitting<'p>(&self, pattern: &'p Pattern) -> Vec<(&'p pattern::Fix, Fix)> {
        let (mut fixes, role) = (Vec::new(), self.affected.and_then(|affected| affected.role));
        for fix in pattern.fixes.iter() {
            if (!fix.fallback || fixes.is_empty()) && fix.applies(self.engine, role, self.value_of) {
                fixes.extend(written(fix, self.affected, self.value_of).map(|filled| (fix, filled)));
            }
        }
        fixes
    }

    /// The pattern's fixes, and whether a plain rerun is likely to help.
    pub fn advice(&self, pattern: &Pattern) -> (Vec<Fix>, Option<bool>) {
        let (chosen, fixes): (Vec<_>, _) = self.fitting(pattern).into_iter().unzip();
        (fixes, chosen.iter().find_map(|fix| fix.retryable).or(pattern.retryable()))
    }

    /// A hint's fixes. Its own captures count first.
    pub fn hinted(&self, hint: Option<&Hint>) -> Vec<Fix> {
        let Some(hint) = hint else { return Vec::new() };
        let value_of = |name: &str| hint.value_named(name).or_else(|| (self.value_of)(name));
        FixContext { value_of: &value_of, ..*self }.advice(hint.pattern).0
    }
}

/// Adds what the message itself advises. Its safe advice comes first, since its author knew the exact
/// fault. Its advice to skip or ignore something comes last.
pub(super) fn with_stated(message: &str, fixes: Vec<Fix>) -> Vec<Fix> {
    let remedy::Stated { safe, risky } = remedy::stated_in(message);
    // Where one of our fixes names the same setting, it knows the risk better.
    let is_new = |stated: &Fix| {
        let setting = remedy::named(Fact::NamedSetting, &stated.text);
        let is_named =
            |setting: String| fixes.iter().any(|fix| fix.risk.is_some() && fix.text.contains(&setting));
        !setting.is_some_and(is_named)
    };
    let (safe, risky) = (safe.filter(is_new), risky.filter(is_new));
    safe.into_iter().chain(fixes).chain(risky).collect()
}

fn written(fix: &pattern::Fix, affected: Option<&AffectedProcess>, value_of: Values) -> Option<Fix> {
    let computed = match fix.grows {
        Some(pool) => memory::flink_settings(affected?, pool)?,
        None => Vec::new(),
    };
    let listed = || list_of(computed.len(), computed.iter().map(|(key, value)| format!("{key}={value}")));
    let fill = |text: &str| {
        template::fill(text, &|name| match Fact::from_name(name) {
            Some(Fact::Settings) if fix.grows.is_some() => Some(listed()),
            _ => value_of(name),
        })
    };
    let stated = fix.settings.iter().map(|(key, value)| Some((fill(key)?, fill(value)?)));
    let mut settings: BTreeMap<_, _> = stated.collect::<Option<_>>()?;
    settings.extend(computed.iter().cloned());
    let risk = match &fix.risk {
        Some(risk) => Some(fill(risk)?),
        None => None,
    };
    Some(Fix { text: fill(&fix.text)?, settings, risk })
}
