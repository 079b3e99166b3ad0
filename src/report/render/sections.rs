//! A report's tables as people read them, in a terminal or a browser.

use super::answers::{self, day, minute};
use super::cells::Kind::{self, Aside, Number, Subject, Word};
use super::cells::{CAUSE, Cell, cause, cause_with, cell, commonest, optional};
use super::{Table, differences};
use crate::report::{Cause, Draft, Excess, Report};
use crate::text::words::{percent, word};

pub(super) struct Section {
    pub table: Table,
    pub heading: &'static str,
    pub answer: String,
    pub columns: Vec<(&'static str, Kind)>,
    pub rows: Vec<Vec<Cell>>,
    /// How many rows are left out.
    pub more: usize,
}

/// The tables that have something to say, but for the one over time.
pub(super) fn worth_showing(report: &Report) -> impl Iterator<Item = Table> {
    let totals = &report.totals;
    Table::ALL.into_iter().filter(|table| match table {
        Table::Causes | Table::Trends => !report.causes.is_empty(),
        Table::Hosts => totals.failures > 0 || !report.hosts.is_empty(),
        Table::Jobs | Table::Owners => totals.failures > 0,
        Table::NoPattern => totals.no_pattern > 0,
        Table::Symptoms => totals.no_root_cause > 0,
        Table::Problems => !report.problems.is_empty(),
        Table::Unreadable => totals.unreadable > 0,
        Table::OverTime => false,
    })
}

impl Section {
    /// With at most `top` rows.
    pub fn of(report: &Report, table: Table, top: usize) -> Self {
        let answer = [Some(answers::answer(report, table)), answers::caveat(report, table)];
        let answer = answer.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let blank =
            Self { table, heading: answers::heading(table), answer, columns: vec![], rows: vec![], more: 0 };
        let counted = |causes: &[Cause], subject, blank: Self| {
            let columns = [&[("Count", Number), (subject, Subject)], &CAUSE[1..]].concat();
            blank.with(&columns, causes, top, |own| cause([cell(own.count)], own))
        };
        match table {
            Table::Causes => counted(&report.causes, "Cause", blank),
            Table::Symptoms => counted(&report.symptoms, "Symptom", blank),
            Table::Problems => counted(&report.problems, "Problem", blank),
            Table::Trends => blank.trends(report, top),
            Table::Hosts => blank.hosts(report, top),
            Table::Jobs => blank.jobs(report, top),
            Table::Owners => blank.owners(report),
            Table::NoPattern => blank.no_pattern(report, top),
            Table::Unreadable => blank.unreadable(report, top),
            Table::OverTime => blank.over_time(report),
        }
    }

    fn with<T>(
        self,
        columns: &[(&'static str, Kind)],
        items: &[T],
        top: usize,
        row: impl Fn(&T) -> Vec<Cell>,
    ) -> Self {
        let rows = items.iter().take(top).map(row).collect();
        Self { columns: columns.into(), rows, more: items.len().saturating_sub(top), ..self }
    }

    fn trends(self, report: &Report, top: usize) -> Self {
        let columns = [&[("Change", Word), ("Now", Number), ("Usual", Number)], &CAUSE[..]].concat();
        let trends = report.trends.as_ref().map_or(&[][..], |trends| &trends.causes);
        self.with(&columns, trends, top, |trend| {
            let leading = [cell(word(trend.change)), cell(trend.recent), cell(trend.expected)];
            cause_with(leading, &trend.cause, differences::of_trend(trend))
        })
    }

    fn hosts(self, report: &Report, top: usize) -> Self {
        let columns = [
            ("Suspect", Word),
            ("Ran", Number),
            ("Failed", Number),
            ("Blamed", Number),
            ("Host", Subject),
            ("Blamed for", Aside),
        ];
        let excess = |excess: &Excess| match excess.expected {
            Some(expected) => cell(format!("{} ({expected})", excess.count)),
            None => cell(excess.count),
        };
        self.with(&columns, &report.hosts, top, |host| {
            vec![
                cell(if host.suspect { "yes" } else { "" }),
                optional(host.applications),
                host.applications.map(|_| excess(&host.failures)).unwrap_or_default(),
                excess(&host.blamed),
                cell(&host.host),
                commonest(&host.patterns),
            ]
        })
    }

    fn jobs(self, report: &Report, top: usize) -> Self {
        let columns = [
            ("Failed", Number),
            ("Runs", Number),
            ("In a row", Number),
            ("Job", Subject),
            ("User", Aside),
            ("Last failed", Aside),
        ];
        self.with(&columns, &report.jobs, top, |job| {
            vec![
                cell(job.failures),
                optional(job.runs),
                optional(job.streak),
                Cell { notes: differences::of_job(job), ..cell(&job.name) },
                optional(job.user.as_ref()),
                cell(day(job.last_failure)),
            ]
        })
    }

    fn owners(self, report: &Report) -> Self {
        let columns = [
            ("Owner", Word),
            ("Count", Number),
            ("Share", Number),
            ("Guessed", Number),
            ("Categories", Subject),
        ];
        self.with(&columns, &report.owners, usize::MAX, |share| {
            vec![
                cell(share.owner.map_or("unknown".into(), word)),
                cell(share.failures),
                cell(percent(share.failures, report.totals.failures)),
                cell(share.guessed),
                commonest(&share.categories),
            ]
        })
    }

    fn no_pattern(self, report: &Report, top: usize) -> Self {
        let columns = [&[("Count", Number)], &CAUSE[..]].concat();
        let section = self.with(&columns, &report.no_pattern, top, |failure| {
            let mut row = cause([cell(failure.cause.count)], &failure.cause);
            row[1].notes.push(match &failure.draft {
                Some(Draft { regex, context: Some(function), .. }) => {
                    format!("draft: {regex}  under  {function}")
                }
                Some(draft) => format!("draft: {}", draft.regex),
                None if report.anonymized => "no draft: the report is anonymized".into(),
                None => "no draft: these failures share no words".into(),
            });
            row[1].draft = failure.draft.as_ref().map(|draft| draft.toml.clone());
            row
        });
        let all = report.causes.iter().filter(|cause| cause.pattern.starts_with("unknown.")).count();
        Self { more: all.saturating_sub(section.rows.len()), ..section }
    }

    fn unreadable(self, report: &Report, top: usize) -> Self {
        self.with(&[("Application", Word), ("Why", Subject)], &report.unreadable, top, |own| {
            vec![optional(own.application.as_ref().or(own.locations.first())), cell(&own.error)]
        })
    }

    fn over_time(self, report: &Report) -> Self {
        let columns = [
            ("From", Word),
            ("Applications", Number),
            ("Succeeded", Number),
            ("Failed", Number),
            ("User's", Number),
            ("Platform's", Number),
        ];
        let intervals = report.over_time.as_ref().map_or(&[][..], |over_time| &over_time.intervals);
        self.with(&columns, intervals, usize::MAX, |own| {
            let counts = [own.applications, own.succeeded, own.failures, own.user, own.platform];
            [cell(minute(own.start))].into_iter().chain(counts.map(cell)).collect()
        })
    }
}
