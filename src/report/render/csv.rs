//! One of a report's tables for a spreadsheet. No cell can become a formula.

use std::sync::LazyLock;

use regex::Regex;

use super::Table;
use super::breakdown::title_counts;
use super::cells::all_counts;
use crate::message::Language;
use crate::privacy::Masked;
use crate::render::inert;
use crate::report::{Cause, Report, Variant};
use crate::text::words::word;

/// A sign that starts a formula. It is also looked for after a semicolon, because in some locales a
/// spreadsheet starts a new cell there.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|;)([\s"]*[-=+@－＝＋＠])"#).expect("a valid regex"));

/// The separator for lists of sentences, which have commas of their own.
const BETWEEN_ITEMS: &str = " | ";

const CAUSE_COLUMNS: &str = "count,fingerprint,pattern,category,owner,title,user_count,users,first,last,\
                     example_application,example_location,example_line,fix";
/// What differs among a cause's findings. These are the last columns of each table of causes.
const DIFFERENCE_COLUMNS: &str =
    "retryable,variants,variant_fixes,categories,owners,retryable_counts,host_count,hosts";

/// The first `top` rows of the table, below a header.
pub fn csv(report: &Masked<Report>, table: Table, top: usize) -> String {
    let (header, rows) = rows(report, table);
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(',')).expect("memory can be written to");
    for row in rows.iter().take(top) {
        let cells = row.iter().map(|cell| FORMULA.replace_all(&inert(cell), "$1'$2").into_owned());
        writer.write_record(cells).expect("each row is as long as the header");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written to")).expect("cells are text")
}

/// The header, as names with commas between them, and the rows.
fn rows(report: &Report, table: Table) -> (String, Vec<Vec<String>>) {
    let language = report.language;
    let causes = |causes: &[Cause]| {
        let rows =
            causes.iter().map(|cause| [cause_cells(cause), difference_cells(cause, language)].concat());
        (format!("{CAUSE_COLUMNS},{DIFFERENCE_COLUMNS}"), rows.collect())
    };
    match table {
        Table::Causes => causes(&report.causes),
        Table::Symptoms => causes(&report.symptoms),
        Table::Problems => causes(&report.problems),
        Table::Trends => {
            let rows = report.trends.iter().flat_map(|trends| &trends.causes).map(|trend| {
                let change = vec![word(trend.change), trend.recent.to_string(), trend.expected.to_string()];
                let recent = vec![titles(&trend.recent_variants, trend.recent, language)];
                [change, cause_cells(&trend.cause), difference_cells(&trend.cause, language), recent].concat()
            });
            (
                format!("change,recent,expected,{CAUSE_COLUMNS},{DIFFERENCE_COLUMNS},recent_variants"),
                rows.collect(),
            )
        }
        Table::NoPattern => {
            let rows = report.no_pattern.iter().map(|failure| {
                let draft = failure.draft.as_ref();
                let parts = [draft.map(|draft| &draft.regex), draft.and_then(|draft| draft.context.as_ref())];
                [
                    cause_cells(&failure.cause),
                    parts.map(optional).into(),
                    difference_cells(&failure.cause, language),
                ]
                .concat()
            });
            (format!("{CAUSE_COLUMNS},draft_regex,draft_context,{DIFFERENCE_COLUMNS}"), rows.collect())
        }
        Table::Hosts => {
            let rows = report.hosts.iter().map(|host| {
                vec![
                    host.host.clone(),
                    host.suspect.to_string(),
                    optional(host.applications),
                    host.failures.count.to_string(),
                    optional(host.failures.expected),
                    host.blamed.count.to_string(),
                    optional(host.blamed.expected),
                    all_counts(&host.patterns),
                ]
            });
            let header =
                "host,suspect,applications,failures,expected_failures,blamed,expected_blamed,patterns";
            (header.into(), rows.collect())
        }
        Table::Jobs => {
            let rows = report.jobs.iter().map(|job| {
                vec![
                    job.name.clone(),
                    optional(job.user.as_ref()),
                    job.failures.to_string(),
                    optional(job.runs),
                    optional(job.streak),
                    optional(job.first_failure),
                    optional(job.last_failure),
                    optional(job.application.as_ref()),
                    optional(job.cause.as_ref().map(|cause| &cause.fingerprint)),
                    optional(job.cause.as_ref().map(|cause| &cause.title)),
                    optional(job.cause.as_ref().map(|cause| cause.count)),
                    optional(job.cause.as_ref().map(|cause| titles(&cause.variants, cause.count, language))),
                    all_counts(&job.other_patterns),
                ]
            });
            let header = "name,user,failures,runs,streak,first_failure,last_failure,application,fingerprint,title,\
                          cause_count,variants,other_patterns";
            (header.into(), rows.collect())
        }
        Table::Owners => {
            let rows = report.owners.iter().map(|share| {
                let owner = share.owner.map_or("unknown".into(), word);
                vec![
                    owner,
                    share.failures.to_string(),
                    share.guessed.to_string(),
                    all_counts(&share.categories),
                ]
            });
            ("owner,failures,guessed,categories".into(), rows.collect())
        }
        Table::Unreadable => {
            let rows = report.unreadable.iter().map(|unreadable| {
                vec![
                    optional(unreadable.application.as_ref()),
                    unreadable.locations.join(" "),
                    unreadable.error.to_string(),
                ]
            });
            ("application,location,error".into(), rows.collect())
        }
        Table::CauseApplications => {
            let rows = report.cause_applications.iter().flatten().map(|listed| {
                vec![
                    optional(listed.application.as_ref()),
                    optional(listed.time),
                    word(listed.outcome),
                    optional(listed.user.as_ref()),
                    optional(listed.job.as_ref()),
                    listed.fingerprint.clone(),
                    listed.pattern.clone(),
                    listed.title.to_string(),
                    listed.locations.join(" "),
                ]
            });
            ("application,time,outcome,user,job,fingerprint,pattern,title,location".into(), rows.collect())
        }
        Table::OverTime => {
            let rows = report.over_time.iter().flat_map(|over_time| &over_time.intervals).map(|interval| {
                let counts = [
                    interval.applications,
                    interval.succeeded,
                    interval.failures,
                    interval.user,
                    interval.platform,
                ];
                [interval.start.to_string()]
                    .into_iter()
                    .chain(counts.map(|count| count.to_string()))
                    .collect()
            });
            ("start,applications,succeeded,failures,user,platform".into(), rows.collect())
        }
    }
}

fn cause_cells(cause: &Cause) -> Vec<String> {
    /// The list is cut, because Excel holds only 32,767 characters in a cell.
    const MAX_USERS: usize = 100;
    let example = &cause.example;
    vec![
        cause.count.to_string(),
        cause.fingerprint.clone(),
        cause.pattern.clone(),
        optional(cause.categories.is_empty().then(|| word(cause.category))),
        optional(cause.shared_owner().map(word)),
        cause.title.to_string(),
        cause.users.len().to_string(),
        all_counts(&cause.users[..cause.users.len().min(MAX_USERS)]),
        optional(cause.first),
        optional(cause.last),
        optional(example.application.as_ref()),
        example.locations.join(" "),
        optional(example.evidence.as_ref().map(|line| &line.text)),
        optional(cause.fix.as_ref()),
    ]
}

fn difference_cells(cause: &Cause, language: Language) -> Vec<String> {
    let fixes = cause.variants.iter().filter(|_| cause.fix.is_none()).flat_map(|variant| {
        variant.fixes.iter().map(|fix| format!("{} × [{}] {}", fix.count, variant.title, fix.text))
    });
    vec![
        optional(cause.retryable),
        titles(&cause.variants, cause.count, language),
        fixes.collect::<Vec<_>>().join(BETWEEN_ITEMS),
        all_counts(&cause.categories),
        all_counts(&cause.owners),
        all_counts(&cause.retryable_counts),
        cause.host_count.to_string(),
        all_counts(&cause.hosts),
    ]
}

fn titles(variants: &[Variant], total: usize, language: Language) -> String {
    title_counts(variants, total, usize::MAX, language).join(BETWEEN_ITEMS)
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
