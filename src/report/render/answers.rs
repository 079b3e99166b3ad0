//! What stands above each table: its heading, the answer to its question, and what limits that answer.

use super::Table;
use super::labels::{minute, time_unit};
use crate::message::{Argument, Text, list, message};
use crate::report::jobs::MIN_FAILURES;
use crate::report::{Report, TrendKind};
use crate::text::words::percent;
use crate::verdict::Owner;

pub(super) fn heading(table: Table) -> Text {
    match table {
        Table::Causes => message!(report_heading_causes),
        Table::Trends => message!(report_heading_trends),
        Table::Hosts => message!(report_heading_hosts),
        Table::Jobs => message!(report_heading_jobs),
        Table::Owners => message!(report_heading_owners),
        Table::NoPattern => message!(report_heading_no_pattern),
        Table::Symptoms => message!(report_heading_symptoms),
        Table::Problems => message!(report_heading_problems),
        Table::Unreadable => message!(report_heading_unreadable),
        Table::OverTime => message!(report_heading_over_time),
        Table::CauseApplications => message!(report_heading_cause_applications),
    }
}

pub(super) fn answer(report: &Report, table: Table) -> Text {
    let totals = &report.totals;
    match table {
        Table::Causes => message!(
            report_causes,
            count = report.causes.len(),
            failures = message!(report_failure_count, count = totals.failures - totals.no_root_cause)
        ),
        Table::Trends => trends(report),
        Table::Hosts => hosts(report),
        Table::Jobs => jobs(report),
        Table::Owners => owners(report),
        Table::NoPattern => message!(report_no_pattern, count = totals.no_pattern),
        Table::Symptoms => message!(report_symptoms, count = totals.no_root_cause),
        Table::Problems => message!(report_problems, count = report.problems.len()),
        Table::Unreadable => message!(
            report_unreadable,
            applications = message!(report_application_count, count = totals.unreadable)
        ),
        Table::CauseApplications => {
            message!(
                report_cause_applications,
                count = report.cause_applications.as_ref().map_or(0, Vec::len)
            )
        }
        Table::OverTime => match &report.over_time {
            Some(over_time) => message!(report_over_time, unit = time_unit(over_time.unit)),
            None => message!(report_over_time_no_times),
        },
    }
}

/// What the reader has to know in order not to misread a table.
pub(super) fn caveat(report: &Report, table: Table) -> Option<Text> {
    let totals = &report.totals;
    let only_failures = totals.succeeded == 0 && totals.failures > 0;
    match table {
        Table::Hosts if only_failures && totals.placed > 0 => Some(message!(report_hosts_no_successes)),
        Table::Hosts if report.hosts.iter().any(|host| host.failures.expected.is_some()) => {
            Some(message!(report_hosts_expected))
        }
        Table::Jobs if totals.unnamed > 0 => Some(message!(report_jobs_unnamed, count = totals.unnamed)),
        _ => None,
    }
}

fn trends(report: &Report) -> Text {
    let Some(trends) = &report.trends else { return message!(report_trends_too_little_data) };
    let period = message!(
        report_period,
        count = u64::from(trends.period_days),
        start = Argument::Code(minute(trends.start))
    );
    let changes = [TrendKind::New, TrendKind::Spiking].into_iter().filter_map(|kind| {
        let count = trends.causes.iter().filter(|trend| trend.change == kind).count();
        (count > 0).then(|| match kind {
            TrendKind::New => message!(report_new_causes, count = count),
            TrendKind::Spiking => message!(report_spiking_causes, count = count),
        })
    });
    match trends.causes.is_empty() {
        true => message!(report_trends_none, period = period),
        false => message!(report_trends, changes = list(changes), period = period),
    }
}

fn hosts(report: &Report) -> Text {
    let suspects = report.hosts.iter().filter(|host| host.suspect);
    match suspects.clone().count() {
        0 if report.totals.placed == 0 => message!(report_hosts_unknown),
        0 => message!(report_hosts_none),
        count => message!(
            report_hosts,
            count = count,
            hosts = list(suspects.map(|host| Argument::Host(host.host.clone())))
        ),
    }
}

fn jobs(report: &Report) -> Text {
    let (count, still_failing) =
        (report.jobs.len(), report.jobs.iter().filter(|job| job.is_still_failing()).count());
    if count == 0 {
        return message!(report_jobs_none, least = MIN_FAILURES);
    }
    let failed = message!(report_jobs, count = count, least = MIN_FAILURES);
    match still_failing {
        0 => failed,
        count => message!(report_jobs_still_failing, sentence = failed, count = count, least = MIN_FAILURES),
    }
}

fn owners(report: &Report) -> Text {
    let shares = report.owners.iter().filter(|owner| owner.failures > 0).map(|owner| {
        let share = Argument::Size(percent(owner.failures, report.totals.failures));
        match owner.owner {
            Some(Owner::User) => message!(report_share_user, share = share),
            Some(Owner::Platform) => message!(report_share_platform, share = share),
            None => message!(report_share_unknown, share = share),
        }
    });
    match shares.reduce(|first, next| message!(report_count_list, first = first, next = next)) {
        Some(shares) => message!(report_owners, shares = shares),
        None => message!(report_owners_no_failures),
    }
}
