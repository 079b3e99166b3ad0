//! What a report says in sentences: the headline, and the answer above each table.

use jiff::civil::DateTime;

use super::Table;
use crate::report::{Cause, Change, Report, Totals};
use crate::text::words::{counted, list, percent, word};

pub(super) fn day(time: Option<DateTime>) -> String {
    time.map(|time| time.date().to_string()).unwrap_or_default()
}

pub(super) fn minute(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

/// `12 of 200 applications failed (6%), 2025-01-01 to 2025-03-01`.
pub(super) fn headline(totals: &Totals) -> String {
    let applications = counted(totals.applications, "application");
    let days = match (day(totals.first), day(totals.last)) {
        (first, _) if first.is_empty() => first,
        (first, last) if first == last => format!(", {first}"),
        (first, last) => format!(", {first} to {last}"),
    };
    match totals.failures {
        _ if totals.applications == 0 => "No applications".into(),
        0 => format!("No failure found in {applications}{days}"),
        failures => {
            format!("{failures} of {applications} failed ({}){days}", percent(failures, totals.applications))
        }
    }
}

/// What became of the other applications, and what the counts leave out.
pub(super) fn accounts(Report { totals, anonymized, .. }: &Report) -> Vec<String> {
    let sentence = |opening: &str, parts: &[(usize, &str)]| {
        let parts =
            parts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        let parts: Vec<_> = parts.collect();
        (!parts.is_empty()).then(|| format!("{opening}{}.", parts.join(", ")))
    };
    let others = [
        (totals.succeeded, "succeeded"),
        (totals.killed, "killed"),
        (totals.running, "still running"),
        (totals.outcome_unknown, "with no known outcome"),
        (totals.unreadable, "unreadable"),
    ];
    let doubts = [(totals.partial, "judged on partial logs"), (totals.undated, "with no time")];
    let left_out = [
        (totals.superseded, "superseded by a later verdict"),
        (totals.filtered_out, "outside the chosen days"),
        (
            totals.skipped_lines,
            if totals.skipped_lines == 1 { "line with no verdict" } else { "lines with no verdict" },
        ),
    ];
    let opening = if totals.failures > 0 { "The others: " } else { "" };
    let included = [(totals.other_failures, "stuck, or with a root cause and another outcome")];
    [
        sentence("That includes ", &included),
        sentence(opening, &others),
        sentence("Among all: ", &doubts),
        sentence("Not counted: ", &left_out),
        anonymized.then(|| "Anonymized: names, addresses, paths and quoted data are stand-ins.".into()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The few things to know before any table.
pub(super) fn highlights(report: &Report) -> Vec<String> {
    let top = |label: &str, cause: &Cause| {
        let all = format!("{label}, in {}: {}", counted(cause.count, "application"), cause.title);
        match &cause.variants[..] {
            [most, next, ..] if most.count > next.count => {
                format!("{}. In {} of them: {}", all.trim_end_matches('.'), most.count, most.title)
            }
            _ => all,
        }
    };
    let cause = report.causes.first().map(|cause| top("The commonest cause", cause));
    let cause = cause.or_else(|| Some(top("The commonest problem", report.problems.first()?)));
    let has_news = [
        (Table::Trends, report.trends.as_ref().is_some_and(|trends| !trends.causes.is_empty())),
        (Table::Hosts, report.hosts.iter().any(|host| host.suspect)),
        (Table::Jobs, !report.jobs.is_empty()),
        (Table::Owners, report.totals.failures > 0),
    ];
    let answers = has_news.into_iter().filter(|(_, has)| *has).map(|(table, _)| answer(report, table));
    cause.into_iter().chain(answers).collect()
}

pub(super) fn heading(table: Table) -> &'static str {
    match table {
        Table::Causes => "Top causes",
        Table::Trends => "New or spiking",
        Table::Hosts => "Hosts",
        Table::Jobs => "Jobs that fail again and again",
        Table::Owners => "Whose faults",
        Table::NoPattern => "Failures with no pattern",
        Table::Symptoms => "Failures with no root cause",
        Table::Problems => "Problems that were not the cause",
        Table::Unreadable => "Unreadable applications",
        Table::OverTime => "Over time",
    }
}

pub(super) fn answer(report: &Report, table: Table) -> String {
    let totals = &report.totals;
    let failures = |count| counted(count, "failure");
    match table {
        Table::Causes => {
            format!(
                "{} behind {}.",
                counted(report.causes.len(), "cause"),
                failures(totals.failures - totals.no_root_cause)
            )
        }
        Table::Trends => trends(report),
        Table::Hosts => hosts(report),
        Table::Jobs => jobs(report),
        Table::Owners => {
            let shares = report.owners.iter().map(|share| {
                let whose =
                    share.owner.map_or("of no known owner".into(), |owner| format!("the {}'s", word(owner)));
                (share.failures > 0).then(|| format!("{} {whose}", percent(share.failures, totals.failures)))
            });
            match totals.failures {
                0 => "There are no failures.".into(),
                _ => format!("The failures are {}.", list(shares.flatten())),
            }
        }
        Table::NoPattern => format!(
            "{} with a cause that no pattern knows. --drafts prints the drafts as a pattern file.",
            failures(totals.no_pattern)
        ),
        Table::Symptoms => format!(
            "{} whose logs hold no cause. Each verdict's next steps say where to look.",
            failures(totals.no_root_cause)
        ),
        Table::Problems => format!(
            "{} that jobs recovered from, or that had no part in their end.",
            counted(report.problems.len(), "problem")
        ),
        Table::Unreadable => {
            format!("The scan could not read {}.", counted(totals.unreadable, "application"))
        }
        Table::OverTime => match &report.over_time {
            Some(over_time) => format!("By the {} in which an application ended.", word(over_time.unit)),
            None => "No application has a time.".into(),
        },
    }
}

/// What limits a table's answer.
pub(super) fn caveat(report: &Report, table: Table) -> Option<String> {
    let totals = &report.totals;
    let only_failures = totals.succeeded == 0 && totals.failures > 0;
    match table {
        Table::Hosts if only_failures && totals.placed > 0 => Some(
            "Nothing here succeeded, as after scan --failed, so only the blame is compared and not the rate of failure."
                .into(),
        ),
        Table::Hosts if report.hosts.iter().any(|host| host.failures.expected.is_some()) => {
            Some("In brackets is what the other hosts' rate would give.".into())
        }
        Table::Jobs if totals.unnamed > 0 => {
            Some(format!("That leaves out {} with no name.", counted(totals.unnamed, "failure")))
        }
        _ => None,
    }
}

fn trends(report: &Report) -> String {
    let Some(trends) = &report.trends else {
        return "There is too little before the latest period to compare it with; --period sets its days."
            .into();
    };
    let period = match trends.period_days {
        1 => "day".into(),
        days => format!("{days} days"),
    };
    let changes = [Change::New, Change::Spiking].into_iter().filter_map(|change| {
        let count = trends.causes.iter().filter(|trend| trend.change == change).count();
        (count > 0).then(|| counted(count, &format!("{} cause", word(change))))
    });
    let changes =
        Some(list(changes)).filter(|text| !text.is_empty()).unwrap_or("No new or spiking cause".into());
    format!("{changes} in the data's last {period}, since {}.", minute(trends.start))
}

fn jobs(report: &Report) -> String {
    let failed = format!("{} failed three times or more", counted(report.jobs.len(), "job"));
    match report.jobs.iter().filter(|job| job.is_still_failing()).count() {
        _ if report.jobs.is_empty() => "No job failed three times.".into(),
        0 => format!("{failed}."),
        count => format!("{failed}, {count} of them in a row and with no success since."),
    }
}

fn hosts(report: &Report) -> String {
    let suspects: Vec<_> = report.hosts.iter().filter(|host| host.suspect).map(|host| &host.host).collect();
    match suspects.len() {
        0 if report.totals.placed == 0 => {
            "The logs don't say where containers ran, so no host can be set against its share.".into()
        }
        0 => "No host stands out by more than chance.".into(),
        1 => format!("One host has more than its share of failures or blame: {}.", suspects[0]),
        count => {
            format!("{count} hosts have more than their share of failures or blame: {}.", list(suspects))
        }
    }
}
