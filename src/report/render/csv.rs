//! One of a report's tables for a spreadsheet. No cell can become a formula.

use std::sync::LazyLock;

use regex::Regex;

use super::Table;
use super::cells::counts;
use super::differences::title_counts;
use crate::render::inert;
use crate::report::{Cause, Report, Variant};
use crate::text::words::word;

/// What starts a formula. Where the list separator is a semicolon, a spreadsheet starts a cell at each.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|;)([\s"]*[-=+@－＝＋＠])"#).expect("a valid regex"));

/// For lists of sentences, which have commas of their own.
const BETWEEN_ITEMS: &str = " | ";

const CAUSE: &str = "count,fingerprint,pattern,category,owner,title,user_count,users,first,last,\
                     example_application,example_location,example_line,fix";
/// What differs among a cause's findings. These are the last columns of each table of causes.
const DIFFERENCES: &str =
    "retryable,variants,variant_fixes,categories,owners,retryable_counts,host_count,hosts";

/// The first `top` rows of the table, below a header.
pub fn csv(report: &Report, table: Table, top: usize) -> String {
    let (header, rows) = rows(report, table);
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(',')).expect("memory can be written to");
    for row in rows.iter().take(top) {
        let cells = row.iter().map(|cell| FORMULA.replace_all(&inert(cell), "$1'$2").into_owned());
        writer.write_record(cells).expect("each row is as long as the header");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written to")).expect("cells are text")
}

fn rows(report: &Report, table: Table) -> (String, Vec<Vec<String>>) {
    let causes = |causes: &[Cause]| {
        let rows = causes.iter().map(|own| [cause(own), differences(own)].concat());
        (format!("{CAUSE},{DIFFERENCES}"), rows.collect())
    };
    match table {
        Table::Causes => causes(&report.causes),
        Table::Symptoms => causes(&report.symptoms),
        Table::Problems => causes(&report.problems),
        Table::Trends => {
            let rows = report.trends.iter().flat_map(|trends| &trends.causes).map(|own| {
                let change = vec![word(own.change), own.recent.to_string(), own.expected.to_string()];
                let recent = vec![titles(&own.recent_variants, own.recent)];
                [change, cause(&own.cause), differences(&own.cause), recent].concat()
            });
            (format!("change,recent,expected,{CAUSE},{DIFFERENCES},recent_variants"), rows.collect())
        }
        Table::NoPattern => {
            let rows = report.no_pattern.iter().map(|own| {
                let draft = own.draft.as_ref();
                let parts = [draft.map(|draft| &draft.regex), draft.and_then(|draft| draft.context.as_ref())];
                [cause(&own.cause), parts.map(optional).into(), differences(&own.cause)].concat()
            });
            (format!("{CAUSE},draft_regex,draft_context,{DIFFERENCES}"), rows.collect())
        }
        Table::Hosts => {
            let rows = report.hosts.iter().map(|own| {
                vec![
                    own.host.clone(),
                    own.suspect.to_string(),
                    optional(own.applications),
                    own.failures.count.to_string(),
                    optional(own.failures.expected),
                    own.blamed.count.to_string(),
                    optional(own.blamed.expected),
                    counts(&own.patterns),
                ]
            });
            let header =
                "host,suspect,applications,failures,expected_failures,blamed,expected_blamed,patterns";
            (header.into(), rows.collect())
        }
        Table::Jobs => {
            let rows = report.jobs.iter().map(|own| {
                vec![
                    own.name.clone(),
                    optional(own.user.as_ref()),
                    own.failures.to_string(),
                    optional(own.runs),
                    optional(own.streak),
                    optional(own.first_failure),
                    optional(own.last_failure),
                    optional(own.application.as_ref()),
                    optional(own.cause.as_ref().map(|cause| &cause.fingerprint)),
                    optional(own.cause.as_ref().map(|cause| &cause.title)),
                    optional(own.cause.as_ref().map(|cause| cause.count)),
                    optional(own.cause.as_ref().map(|cause| titles(&cause.variants, cause.count))),
                    counts(&own.other_patterns),
                ]
            });
            let header = "name,user,failures,runs,streak,first_failure,last_failure,application,fingerprint,title,\
                          cause_count,variants,other_patterns";
            (header.into(), rows.collect())
        }
        Table::Owners => {
            let rows = report.owners.iter().map(|own| {
                let owner = own.owner.map_or("unknown".into(), word);
                vec![owner, own.failures.to_string(), own.guessed.to_string(), counts(&own.categories)]
            });
            ("owner,failures,guessed,categories".into(), rows.collect())
        }
        Table::Unreadable => {
            let rows = report.unreadable.iter().map(|own| {
                vec![optional(own.application.as_ref()), own.locations.join(" "), own.error.clone()]
            });
            ("application,location,error".into(), rows.collect())
        }
        Table::OverTime => {
            let rows = report.over_time.iter().flat_map(|over_time| &over_time.intervals).map(|own| {
                let counts = [own.applications, own.succeeded, own.failures, own.user, own.platform];
                [own.start.to_string()].into_iter().chain(counts.map(|count| count.to_string())).collect()
            });
            ("start,applications,succeeded,failures,user,platform".into(), rows.collect())
        }
    }
}

fn cause(cause: &Cause) -> Vec<String> {
    /// Excel holds 32,767 characters in a cell.
    const MOST_USERS: usize = 100;
    let example = &cause.example;
    vec![
        cause.count.to_string(),
        cause.fingerprint.clone(),
        cause.pattern.clone(),
        optional(cause.categories.is_empty().then(|| word(cause.category))),
        optional(cause.shared_owner().map(word)),
        cause.title.clone(),
        cause.users.len().to_string(),
        counts(&cause.users[..cause.users.len().min(MOST_USERS)]),
        optional(cause.first),
        optional(cause.last),
        optional(example.application.as_ref()),
        example.locations.join(" "),
        optional(example.evidence.as_ref().map(|line| &line.text)),
        optional(cause.fix.as_ref()),
    ]
}

fn differences(cause: &Cause) -> Vec<String> {
    let fixes = cause.variants.iter().filter(|_| cause.fix.is_none()).flat_map(|variant| {
        variant.fixes.iter().map(|fix| format!("{} × [{}] {}", fix.count, variant.title, fix.text))
    });
    vec![
        optional(cause.retryable),
        titles(&cause.variants, cause.count),
        fixes.collect::<Vec<_>>().join(BETWEEN_ITEMS),
        counts(&cause.categories),
        counts(&cause.owners),
        counts(&cause.retryable_counts),
        cause.host_count.to_string(),
        counts(&cause.hosts),
    ]
}

fn titles(variants: &[Variant], total: usize) -> String {
    title_counts(variants, total, usize::MAX).join(BETWEEN_ITEMS)
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
