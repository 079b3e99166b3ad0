//! Chooses and writes the fixes that fit a fault's situation.

use std::collections::BTreeMap;

use super::affected::AffectedProcess;
use super::{memory, remedy};
use crate::diagnose::explain::unknown::Hint;
use crate::message::{Argument, list_of};
use crate::pattern::template::{self, Arguments};
use crate::pattern::{self, Fact, Pattern};
use crate::verdict::{Engine, Fix};

/// What is known about a fault, for choosing its fixes and filling their placeholders.
pub(super) struct FixContext<'s> {
    pub engine: Option<Engine>,
    /// This is `None` if the fault is a process's last line, which is not an event.
    pub affected: Option<&'s AffectedProcess<'s, 's>>,
    pub argument_for: Arguments<'s>,
}

impl FixContext<'_> {
    /// Returns the pattern's fixes that apply and whose placeholders all have a value. Each comes as its
    /// definition and as it is written for this fault.
    fn applicable<'p>(&self, pattern: &'p Pattern) -> Vec<(&'p pattern::Fix, Fix)> {
        let (mut fixes, role) = (Vec::new(), self.affected.and_then(|affected| affected.role));
        let value_of = |name: &str| Some((self.argument_for)(name)?.words().into_owned());
        for fix in pattern.fixes.iter() {
            if (!fix.fallback || fixes.is_empty()) && fix.applies(self.engine, role, &value_of) {
                fixes.extend(
                    fill_fix(pattern, fix, self.affected, self.argument_for).map(|filled| (fix, filled)),
                );
            }
        }
        fixes
    }

    /// Returns the pattern's fixes, and whether a plain rerun is likely to help.
    pub fn advice(&self, pattern: &Pattern) -> (Vec<Fix>, Option<bool>) {
        let (chosen, fixes): (Vec<_>, _) = self.applicable(pattern).into_iter().unzip();
        (fixes, chosen.iter().find_map(|fix| fix.retryable).or(pattern.retryable()))
    }

    /// Returns a hint's fixes.
    pub fn hinted(&self, hint: Option<&Hint>) -> Vec<Fix> {
        let Some(hint) = hint else { return Vec::new() };
        FixContext { argument_for: &|name| self.hinted_argument(hint, name), ..*self }.advice(hint.pattern).0
    }

    /// Returns the value of a placeholder in a hint's texts. The hint's own captures come first.
    pub fn hinted_argument(&self, hint: &Hint, name: &str) -> Option<Argument> {
        hint.value_named(name).map(|value| template::typed(name, value)).or_else(|| (self.argument_for)(name))
    }
}

/// Adds what the message itself advises. Its safe advice comes first, since its author knew the exact
/// fault. Its advice to skip or ignore something comes last.
pub(super) fn with_message_advice(message: &str, fixes: Vec<Fix>) -> Vec<Fix> {
    let remedy::MessageAdvice { safe, risky } = remedy::advice_in(message);
    // If a pattern's fix names the same setting and states a risk, the message's advice is dropped, so that
    // the setting is not suggested without the risk.
    let is_new = |stated: &Fix| {
        let setting = remedy::first_named(Fact::NamedSetting, &stated.text);
        let is_named =
            |setting: String| fixes.iter().any(|fix| fix.risk.is_some() && fix.text.contains(&setting));
        !setting.is_some_and(is_named)
    };
    let (safe, risky) = (safe.filter(is_new), risky.filter(is_new));
    safe.into_iter().chain(fixes).chain(risky).collect()
}

/// Fills in a fix's text, settings and risk. Returns `None` if a placeholder has no value.
fn fill_fix(
    pattern: &Pattern,
    fix: &pattern::Fix,
    affected: Option<&AffectedProcess>,
    argument_for: Arguments,
) -> Option<Fix> {
    let computed = match fix.grows {
        Some(pool) => memory::flink_settings(affected?, pool)?,
        None => Vec::new(),
    };
    let setting = |(key, value): &(String, String)| Argument::Code(format!("{key}={value}"));
    let argument_for = |name: &str| match Fact::from_name(name) {
        Some(Fact::Settings) if fix.grows.is_some() => {
            Some(list_of(computed.len(), computed.iter().map(setting)))
        }
        _ => argument_for(name),
    };
    let fill = |text: &str| template::fill(text, &|name| Some(argument_for(name)?.words().into_owned()));
    let stated = fix.settings.iter().map(|(key, value)| Some((fill(key)?, fill(value)?)));
    let mut settings: BTreeMap<_, _> = stated.collect::<Option<_>>()?;
    settings.extend(computed.iter().cloned());
    let risk = match &fix.risk {
        Some(risk) => Some(pattern.text(risk, &argument_for)?),
        None => None,
    };
    Some(Fix { text: pattern.text(&fix.text, &argument_for)?, settings, risk })
}
