//! The sentences at the top of a report: the headline, the other totals, and the highlights.

use super::labels::day;
use super::{Table, answers};
use crate::message::{Argument, Text, message};
use crate::report::{Cause, Report, Totals};
use crate::text::words::percent;

/// For example, `12 of 200 applications failed (6%), 2025-01-01 to 2025-03-01`.
pub(super) fn headline(report: &Report) -> String {
    let totals = &report.totals;
    let applications = message!(report_application_count, count = totals.applications);
    let headline = match totals.failures {
        _ if totals.applications == 0 => message!(report_headline_empty),
        0 => message!(report_headline_no_failures, applications = applications),
        failures => message!(
            report_headline,
            failures = failures,
            applications = applications,
            share = Argument::Size(percent(failures, totals.applications))
        ),
    };
    report.language.say(match [totals.first, totals.last].map(day) {
        [first, _] if first.is_empty() => headline,
        [first, last] if first == last => {
            message!(report_headline_day, headline = headline, day = Argument::Code(first))
        }
        [first, last] => {
            message!(
                report_headline_days,
                headline = headline,
                first = Argument::Code(first),
                last = Argument::Code(last)
            )
        }
    })
}

/// The paragraph under the headline. It says what became of the other applications, and what the counts
/// leave out. It may be empty.
pub(super) fn details(report: &Report) -> String {
    let (totals, language) = (&report.totals, report.language);
    let other_failures = totals.other_failures;
    let sentences = [
        (other_failures > 0).then(|| message!(report_other_failures, count = other_failures)),
        other_outcomes(totals).map(|counts| match totals.failures {
            0 => message!(report_outcomes, counts = counts),
            _ => message!(report_other_outcomes, counts = counts),
        }),
        incomplete(totals).map(|counts| message!(report_incomplete, counts = counts)),
        not_counted(totals).map(|counts| message!(report_not_counted, counts = counts)),
        report.anonymized.then(|| message!(notice_anonymized)),
    ];
    sentences
        .into_iter()
        .flatten()
        .map(|sentence| language.say(sentence))
        .collect::<Vec<_>>()
        .join(&language.space())
}

/// A count, and the phrase for it.
type Counted = (usize, fn(usize) -> Text);

/// Joins the phrases for the counts that are above zero. Returns `None` if none is.
fn join_counts(counts: &[Counted]) -> Option<Text> {
    let phrases = counts.iter().filter(|(count, _)| *count > 0).map(|(count, phrase)| phrase(*count));
    phrases.reduce(|first, next| message!(report_count_list, first = first, next = next))
}

fn other_outcomes(totals: &Totals) -> Option<Text> {
    join_counts(&[
        (totals.succeeded, |count| message!(report_count_succeeded, count = count)),
        (totals.killed, |count| message!(report_count_killed, count = count)),
        (totals.running, |count| message!(report_count_running, count = count)),
        (totals.outcome_unknown, |count| message!(report_count_outcome_unknown, count = count)),
        (totals.unreadable, |count| message!(report_count_unreadable, count = count)),
    ])
}

fn incomplete(totals: &Totals) -> Option<Text> {
    join_counts(&[
        (totals.partial, |count| message!(report_count_partial, count = count)),
        (totals.undated, |count| message!(report_count_undated, count = count)),
    ])
}

fn not_counted(totals: &Totals) -> Option<Text> {
    join_counts(&[
        (totals.superseded, |count| message!(report_count_superseded, count = count)),
        (totals.filtered_out, |count| message!(report_count_filtered_out, count = count)),
        (totals.skipped_lines, |count| message!(report_count_skipped_lines, count = count)),
    ])
}

/// The few things to know before any table: the top cause, and the answer of each table that has news.
pub(super) fn highlights(report: &Report) -> Vec<String> {
    let has_news = [
        (Table::Trends, report.trends.as_ref().is_some_and(|trends| !trends.causes.is_empty())),
        (Table::Hosts, report.hosts.iter().any(|host| host.suspect)),
        (Table::Jobs, !report.jobs.is_empty()),
        (Table::Owners, report.totals.failures > 0),
    ];
    let answers = has_news
        .into_iter()
        .filter(|(_, has_news)| *has_news)
        .map(|(table, _)| answers::answer(report, table));
    top_finding(report).into_iter().chain(answers).map(|highlight| report.language.say(highlight)).collect()
}

/// Names the most common root cause, or the most common other problem if there is no root cause.
fn top_finding(report: &Report) -> Option<Text> {
    let top = report.causes.first().or(report.problems.first())?;
    let Cause { title, count, variants, .. } = top;
    let leading_variant = match &variants[..] {
        [first, second, ..] if first.count > second.count => Some(first),
        _ => None,
    };
    // A sentence may follow the title, and it brings its own full stop.
    let title = if leading_variant.is_some() { title.trim_end_matches('.') } else { title };
    let (applications, title) =
        (message!(report_application_count, count = *count), Argument::Quote(title.into()));
    let sentence = match report.causes.is_empty() {
        false => message!(report_top_cause, applications = applications, title = title),
        true => message!(report_top_problem, applications = applications, title = title),
    };
    Some(match leading_variant {
        Some(variant) => message!(
            report_top_variant,
            sentence = sentence,
            count = variant.count,
            title = Argument::Quote(variant.title.to_string())
        ),
        None => sentence,
    })
}
