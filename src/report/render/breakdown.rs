//! The lines under a row that say how its applications differ.

use super::cells::{count_list, title_with_pattern};
use crate::message::{Argument, Language, list_of, message};
use crate::report::{Cause, Job, Trend, Variant};

/// How many titles or hosts are named under a row. JSON and CSV have more.
const MAX_NAMED: usize = 5;

/// A line such as `15 × title` for each of the first `limit` variants, and one for the rest of the `total`.
pub(super) fn title_counts(
    variants: &[Variant],
    total: usize,
    limit: usize,
    language: Language,
) -> Vec<String> {
    let named = &variants[..variants.len().min(limit)];
    let rest = total - named.iter().map(|variant| variant.count).sum::<usize>();
    let rest =
        (rest > 0 && !named.is_empty()).then(|| language.say(message!(report_other_titles, count = rest)));
    named.iter().map(|variant| format!("{} × {}", variant.count, variant.title)).chain(rest).collect()
}

pub(super) fn for_cause(cause: &Cause, language: Language) -> Vec<String> {
    let mut lines = titles(cause, &cause.variants, cause.count, language);
    lines.extend(hosts(cause, &lines, language));
    lines
}

/// A spike is broken down by the titles of the latest period, which need not be the usual ones.
pub(super) fn for_trend(trend: &Trend, language: Language) -> Vec<String> {
    if trend.recent == trend.cause.count {
        return for_cause(&trend.cause, language);
    }
    let titles = titles(&trend.cause, &trend.recent_variants, trend.recent, language);
    titles
        .into_iter()
        .map(|line| language.say(message!(report_note_recent, line = Argument::Quote(line))))
        .collect()
}

/// The job's most common cause, and then the causes of its other failures.
pub(super) fn for_job(job: &Job, language: Language) -> Vec<String> {
    let Some(cause) = &job.cause else { return Vec::new() };
    let mut lines = vec![format!("{} × {}", cause.count, title_with_pattern(cause))];
    lines.extend(for_cause(cause, language).into_iter().map(|line| format!("· {line}")));
    if !job.other_patterns.is_empty() {
        lines.push(
            language.say(message!(report_note_other_causes, patterns = count_list(&job.other_patterns))),
        );
    }
    let unexplained =
        job.failures - cause.count - job.other_patterns.iter().map(|pattern| pattern.count).sum::<usize>();
    if unexplained > 0 {
        lines.push(language.say(message!(report_note_no_root_cause, count = unexplained)));
    }
    lines
}

/// There are no lines if the variants differ only in their fixes.
fn titles(cause: &Cause, variants: &[Variant], total: usize, language: Language) -> Vec<String> {
    match variants {
        [only] if *only.title == *cause.title => Vec::new(),
        _ => title_counts(variants, total, MAX_NAMED, language),
    }
}

/// The hosts that the findings name, unless the row's title or its other `lines` name them already.
fn hosts(cause: &Cause, lines: &[String], language: Language) -> Option<String> {
    let shown = format!("{} {}", cause.title, lines.join(" ")).to_ascii_lowercase();
    let named = &cause.hosts[..cause.hosts.len().min(MAX_NAMED)];
    let is_separator = |character: char| character == ' ' || !character.is_ascii();
    if named.iter().all(|host| shown.split(is_separator).any(|word| word == host.name)) {
        return None;
    }
    let more = (cause.host_count > named.len())
        .then(|| message!(report_more_hosts, count = cause.host_count - named.len()));
    let items = named.iter().map(|host| Argument::Quote(host.to_string())).chain(more.map(Into::into));
    Some(language.say(message!(report_note_hosts, hosts = list_of(usize::MAX, items))))
}
