//! Finds misspelt names in a pattern.
//!
//! A name connects a value with its use. One pattern *gives* the value, by a capture or in its `facts`. The code, or a
//! placeholder or condition in any pattern, *reads* it. A typo on either side raises no error in a diagnosis: the fix or
//! the detail that needs the value is just left out. So `patterns test` reports each name that is read and never
//! given, and each fact that is given and never read.

use super::Pattern;
use super::fact::{Fact, PROCESS_PREFIX, RoleFact};
use super::flaw::Flaw;
use crate::message::placeholder;
use crate::{suggest, verdict};

/// The roles that a [`RoleFact`] exists for.
const ROLES: [verdict::Role; 3] = [verdict::Role::Master, verdict::Role::Worker, verdict::Role::Client];
/// The computed values that exist only in a detail with `measure`.
const MEASURED: &[Fact] = &[Fact::First, Fact::Last, Fact::Most];
/// The computed values that exist only in a fix with `grows`.
const GROWN: &[Fact] = &[Fact::Settings];

/// One place where a pattern reads a value.
struct Use<'a> {
    name: &'a str,
    /// Which of [`MEASURED`] and [`GROWN`] exist in this place.
    local: &'static [Fact],
}

/// Returns the names in the pattern that look misspelt. `all` are the patterns that it is loaded with.
pub(super) fn misspelt<'a>(pattern: &'a Pattern, all: &[Pattern]) -> Vec<Flaw<'a>> {
    let mut flaws = without_value(pattern, all);
    flaws.extend(never_read(pattern, all));
    flaws.extend(malformed_placeholders(pattern));
    flaws
}

/// Returns the names that the pattern reads, and that can't have a value.
fn without_value<'a>(pattern: &'a Pattern, all: &[Pattern]) -> Vec<Flaw<'a>> {
    let uses = uses(pattern);
    let is_spare = |name: &str| !is_read_by_code(name, all) && uses.iter().all(|used| used.name != name);
    let has_spare_value = given(pattern).any(is_spare);
    // Any match in the same event can supply a value, so a pattern may rely on another one. But if one of its own
    // values goes unused, it more likely has two spellings of one name. Only facts that hold for the whole
    // application are then taken from other patterns.
    let is_supplier = |other: &&Pattern| {
        other.role.gives_facts() || other.id == pattern.id || (other.role.makes_events() && !has_spare_value)
    };
    let supplied = || all.iter().filter(is_supplier).flat_map(given);

    let mut flaws = Vec::new();
    for (index, Use { name, local }) in uses.iter().enumerate() {
        let is_here =
            |fact: &&Fact| local.contains(fact) || !(MEASURED.contains(fact) || GROWN.contains(fact));
        let computed =
            || Fact::ALL.iter().filter(|fact| fact.is_computed()).filter(is_here).map(|fact| fact.name());
        let has_value = given(pattern).chain(computed()).any(|known| known == *name)
            || supplied().any(|known| supplies(known, name));
        if has_value || uses[..index].iter().any(|earlier| earlier.name == *name && earlier.local == *local) {
            continue;
        }
        let nearest = suggest::nearest(name, given(pattern))
            .or_else(|| suggest::nearest(name, supplied().chain(computed().map(|name| -> &str { name }))));
        flaws.push((
            *name,
            with_hint(format!("no capture, fact or computed value here is named `{name}`"), nearest),
        ));
    }
    flaws
}

/// Returns the pattern's facts that nothing reads. Captures count only in a pattern whose purpose is to give facts.
fn never_read<'a>(pattern: &'a Pattern, all: &[Pattern]) -> Vec<Flaw<'a>> {
    let captures = captures(pattern).filter(|_| pattern.role.gives_facts()).map(|name| (name, "capture"));
    let facts = pattern.facts.keys().map(|name| (name.as_str(), "fact"));
    let mut names: Vec<_> = captures.chain(facts).filter(|(name, _)| !is_read_by_code(name, all)).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let read: Vec<_> = all.iter().flat_map(uses).map(|used| used.name).collect();
    names.retain(|(name, _)| !read.iter().any(|wanted| supplies(name, wanted)));
    names.sort_unstable();
    names.dedup();

    let role_facts = RoleFact::ALL.iter().flat_map(|fact| ROLES.map(|role| fact.name_for(role)));
    let known = Fact::ALL.iter().map(|fact| fact.name()).chain(read).map(str::to_owned).chain(role_facts);
    let problem = |(name, kind): (&'a str, &str)| {
        let nearest = suggest::nearest(name, known.clone());
        (name, with_hint(format!("nothing reads the {kind} `{name}`"), nearest.as_deref()))
    };
    names.into_iter().map(problem).collect()
}

/// Returns the braces that nearly hold one of the pattern's names, such as `{Class}` or `{job-name}`. They are not
/// placeholders, and would be printed as they stand. Other braces may be JSON or a shell's variable.
fn malformed_placeholders(pattern: &Pattern) -> Vec<Flaw<'_>> {
    let mut flaws = Vec::new();
    for (words, _) in texts(pattern).into_iter().flat_map(|(text, _)| placeholder::split(text)) {
        for (start, _) in words.match_indices('{').filter(|&(start, _)| !words[..start].ends_with('$')) {
            let Some(braces) = words[start..].split_inclusive('}').next() else { continue };
            let inside = braces[1..].split([':', '|', '}']).next().unwrap_or_default().trim();
            let is_name = inside.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter));
            if let Some(name) = suggest::nearest(inside, given(pattern)).filter(|_| is_name) {
                flaws.push((braces, with_hint(format!("`{braces}` is not a valid placeholder"), Some(name))));
            }
        }
    }
    flaws
}

fn with_hint(problem: String, nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("{problem}; did you mean `{name}`?"),
        None => problem,
    }
}

/// Whether a value that is given as `name` can be read as `wanted`. A size that was requested for a role, such as
/// `worker_heap`, stands in for the process's own, `process_heap`.
fn supplies(name: &str, wanted: &str) -> bool {
    let stands_in =
        |part: &str| name.ends_with(part) && ROLES.iter().any(|&role| RoleFact::prefixed(role, part) == name);
    name == wanted || wanted.strip_prefix(PROCESS_PREFIX).is_some_and(stands_in)
}

fn is_read_by_code(name: &str, all: &[Pattern]) -> bool {
    let is_role_fact = |(_, part): (&str, &str)| {
        RoleFact::from_name(part).is_some_and(|fact| ROLES.iter().any(|&role| fact.name_for(role) == name))
    };
    let mut phases = all.iter().filter_map(|other| other.facts.get(Fact::ProcessPhase.name()));
    Fact::from_name(name).is_some()
        || name.split_once('_').is_some_and(is_role_fact)
        || phases.any(|phase| Fact::phase_size_name(phase) == name)
}

/// Returns the names of the values that a match of the pattern gives.
fn given(pattern: &Pattern) -> impl Iterator<Item = &str> {
    captures(pattern).chain(pattern.facts.keys().map(String::as_str))
}

fn captures(pattern: &Pattern) -> impl Iterator<Item = &str> {
    pattern.regex.names().iter().map(|(_, name)| &**name)
}

/// Returns every place where the pattern reads a value. Translations are left out, because another check makes sure
/// that they have the same placeholders as the English.
fn uses(pattern: &Pattern) -> Vec<Use<'_>> {
    let mut uses = Vec::new();
    for (text, local) in texts(pattern) {
        for found in placeholder::split(text).filter_map(|(_, found)| found) {
            uses.extend(names_in(found.name).map(|name| Use { name, local }));
        }
    }
    let conditions = pattern.fixes.iter().flat_map(|fix| fix.when.keys().chain(fix.unless.keys()));
    let measures = pattern.details.iter().filter_map(|detail| detail.measure.as_ref());
    uses.extend(conditions.chain(measures).map(|name| Use { name, local: &[] }));
    uses
}

/// Returns the names in a placeholder, given without its default. A sum such as `=limit*1.5 + 64m` can have several,
/// and what starts with a digit there is a number or a size.
fn names_in(placeholder: &str) -> impl Iterator<Item = &str> {
    let value = placeholder.split(':').next().unwrap_or_default();
    value.split(['=', '+', '-', '*', ' ']).filter(|term| term.starts_with(char::is_alphabetic))
}

/// Returns the pattern's English texts that can have placeholders, each with the computed values that are local to it.
fn texts(pattern: &Pattern) -> Vec<(&str, &'static [Fact])> {
    let mut texts: Vec<(&str, &[Fact])> = Vec::new();
    texts.extend(pattern.title.iter().chain(&pattern.explanation).map(|text| (text.as_str(), &[][..])));
    for fix in pattern.fixes.iter() {
        let local = if fix.grows.is_some() { GROWN } else { &[] };
        let settings = fix.settings.iter().flat_map(|(key, value)| [key, value]);
        texts.extend(
            [&fix.text].into_iter().chain(&fix.risk).chain(settings).map(|text| (text.as_str(), local)),
        );
    }
    for detail in &pattern.details {
        texts.push((&detail.text, if detail.measure.is_some() { MEASURED } else { &[] }));
    }
    texts
}
