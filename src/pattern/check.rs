//! Whether a pattern is well formed and does what its own lines say.

use super::{Library, Pattern, Role, literals};
use crate::scan;

pub(super) fn fields(pattern: &Pattern) -> Result<(), String> {
    for expression in
        [Some(&pattern.regex), pattern.context.as_ref(), pattern.unless.as_ref()].into_iter().flatten()
    {
        expression.compile().map_err(ToString::to_string)?;
    }
    let described = pattern.title.is_some() && pattern.explanation.is_some();
    let captures_state = pattern.regex.regex().capture_names().any(|name| name == Some("state"));
    let problem = match pattern.role {
        Role::Cause | Role::Symptom | Role::Harmless if !described || pattern.category.is_none() => {
            "this role needs a category, a title and an explanation"
        }
        Role::Cause if pattern.fixes.is_empty() => "a cause needs a fix",
        Role::Outcome if pattern.outcome.is_none() && !captures_state => {
            "an outcome needs the field `outcome` or a capture named `state`"
        }
        Role::Hint if pattern.category.is_none() => "a hint needs a category",
        Role::Hint => return Ok(()),
        _ if literals::branches(&pattern.regex.source)
            .iter()
            .any(|pieces| literals::longest(pieces).len() < 3) =>
        {
            "every alternative of the regex needs three literal characters in a row, outside (?i)"
        }
        _ => return Ok(()),
    };
    Err(problem.into())
}

/// Runs the pattern's lines through the real scan, prefilter and all.
pub(super) fn lines(library: &Library, index: usize) -> Vec<String> {
    let pattern = &library.patterns[index];
    let found = |text: &str| match pattern.role {
        Role::Hint => pattern.regex.regex().is_match(text.as_bytes()),
        _ => scan::events_in(library, text.as_bytes())
            .iter()
            .any(|event| event.matches.iter().any(|found| found.pattern == index)),
    };
    let missed = pattern.matches.iter().filter(|text| !found(text));
    let taken = pattern.near_misses.iter().filter(|text| found(text));
    let mut failures: Vec<_> = missed
        .map(|text| format!("should match {text:?}"))
        .chain(taken.map(|text| format!("should not match {text:?}")))
        .collect();
    if pattern.matches.is_empty() || pattern.near_misses.is_empty() {
        failures.push("needs a line in `matches` and one in `near_misses`".into());
    }
    failures
}
