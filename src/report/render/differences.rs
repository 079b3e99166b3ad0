//! The lines under a row that say how its applications differ.

use super::cells::titled;
use crate::report::{Cause, Job, Trend, Variant};
use crate::text::words::{list, list_of};

/// How many titles or hosts are named under a row. JSON and CSV have more.
const MOST_NAMED: usize = 5;

/// `15 × title` for the `most` commonest, and a count of the rest of the `total`.
pub(super) fn title_counts(variants: &[Variant], total: usize, most: usize) -> Vec<String> {
    let named = &variants[..variants.len().min(most)];
    let rest = total - named.iter().map(|variant| variant.count).sum::<usize>();
    let rest = (rest > 0 && !named.is_empty()).then(|| format!("{rest} × another title"));
    named.iter().map(|variant| format!("{} × {}", variant.count, variant.title)).chain(rest).collect()
}

pub(super) fn notes(cause: &Cause) -> Vec<String> {
    let mut notes = titles(cause, &cause.variants, cause.count);
    notes.extend(hosts(cause, &notes));
    notes
}

/// A spike is broken down by what happens now, which need not be what is usual.
pub(super) fn of_trend(trend: &Trend) -> Vec<String> {
    if trend.recent == trend.cause.count {
        return notes(&trend.cause);
    }
    let titles = titles(&trend.cause, &trend.recent_variants, trend.recent);
    titles.into_iter().map(|line| format!("now: {line}")).collect()
}

/// Its commonest cause, and what became of its other failures.
pub(super) fn of_job(job: &Job) -> Vec<String> {
    let Some(cause) = &job.cause else { return Vec::new() };
    let mut lines = vec![format!("{} × {}", cause.count, titled(cause))];
    lines.extend(notes(cause).into_iter().map(|note| format!("· {note}")));
    lines.extend(
        (!job.other_patterns.is_empty()).then(|| format!("other causes: {}", list(&job.other_patterns))),
    );
    let unexplained =
        job.failures - cause.count - job.other_patterns.iter().map(|own| own.count).sum::<usize>();
    lines.extend((unexplained > 0).then(|| format!("{unexplained} with no root cause")));
    lines
}

/// Nothing, if only the fixes differ.
fn titles(cause: &Cause, variants: &[Variant], total: usize) -> Vec<String> {
    match variants {
        [only] if only.title == cause.title => Vec::new(),
        _ => title_counts(variants, total, MOST_NAMED),
    }
}

/// The hosts that the findings name, unless the row's title or its `lines` name them already.
fn hosts(cause: &Cause, lines: &[String]) -> Option<String> {
    let said = format!("{} {}", cause.title, lines.join(" ")).to_ascii_lowercase();
    let named = &cause.hosts[..cause.hosts.len().min(MOST_NAMED)];
    if named.iter().all(|host| said.split(' ').any(|word| word == host.name)) {
        return None;
    }
    let more = (cause.host_count > named.len()).then(|| format!("{} more", cause.host_count - named.len()));
    Some(format!("hosts: {}", list_of(usize::MAX, named.iter().map(ToString::to_string).chain(more))))
}
