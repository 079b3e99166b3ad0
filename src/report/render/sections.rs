//! Builds each table's columns and rows, for both the terminal and the HTML page.

use super::cells::ColumnKind::{self, Detail, Number, Subject, Word};
use super::cells::{Cell, cause_cells, cause_columns};
use super::labels::{self, day, minute};
use super::{Table, answers, breakdown};
use crate::message::{Argument, Language, Text, message};
use crate::report::{Cause, Draft, Excess, Report};
use crate::text::words::percent;

/// One table, with the words above it.
pub(super) struct Section {
    pub table: Table,
    pub heading: String,
    pub answer: String,
    pub columns: Vec<(String, ColumnKind)>,
    pub rows: Vec<Vec<Cell>>,
    /// Says how many rows are left out, if any are.
    pub more: Option<String>,
}

/// The tables that have something to say. The counts over time are not among them: the page draws them as
/// charts, and the terminal shows them only on request.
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
        Table::OverTime | Table::CauseApplications => false,
    })
}

impl Section {
    /// Builds the section with at most `top` rows. The owners and the counts over time always have all theirs.
    pub fn new(report: &Report, table: Table, top: usize) -> Self {
        let language = report.language;
        let Grid { columns, rows, total_rows } = match table {
            Table::Causes => findings(&report.causes, message!(report_column_cause), top, language),
            Table::Symptoms => findings(&report.symptoms, message!(report_column_symptom), top, language),
            Table::Problems => findings(&report.problems, message!(report_column_problem), top, language),
            Table::Trends => trends(report, top),
            Table::Hosts => hosts(report, top),
            Table::Jobs => jobs(report, top),
            Table::Owners => owners(report),
            Table::NoPattern => no_pattern(report, top),
            Table::Unreadable => unreadable(report, top),
            Table::OverTime => over_time(report),
            Table::CauseApplications => cause_applications(report, top),
        };
        let sentences = [answers::answer(report, table)].into_iter().chain(answers::caveat(report, table));
        let left_out = total_rows.saturating_sub(rows.len());
        Self {
            table,
            heading: language.say(answers::heading(table)),
            answer: sentences
                .map(|sentence| language.say(sentence))
                .collect::<Vec<_>>()
                .join(&language.space()),
            columns: columns.into_iter().map(|(label, kind)| (language.say(label), kind)).collect(),
            rows,
            more: (left_out > 0).then(|| language.say(message!(report_more_rows, count = left_out))),
        }
    }
}

struct Grid {
    columns: Vec<(Text, ColumnKind)>,
    rows: Vec<Vec<Cell>>,
    /// How many rows the table would have without a limit.
    total_rows: usize,
}

impl Grid {
    /// Makes a `row` for each of the first `top` items.
    fn new<T, Row: IntoIterator<Item = Cell>>(
        columns: impl IntoIterator<Item = (Text, ColumnKind)>,
        items: &[T],
        top: usize,
        row: impl Fn(&T) -> Row,
    ) -> Self {
        let rows = items.iter().take(top).map(|item| row(item).into_iter().collect()).collect();
        Self { columns: columns.into_iter().collect(), rows, total_rows: items.len() }
    }
}

fn finding_columns(subject: Text) -> impl Iterator<Item = (Text, ColumnKind)> {
    [(message!(report_column_count), Number)].into_iter().chain(cause_columns(subject))
}

fn finding_row(cause: &Cause, language: Language) -> Vec<Cell> {
    let cells = cause_cells(cause, breakdown::for_cause(cause, language), language);
    [Cell::new(cause.count)].into_iter().chain(cells).collect()
}

fn findings(causes: &[Cause], subject: Text, top: usize, language: Language) -> Grid {
    Grid::new(finding_columns(subject), causes, top, |cause| finding_row(cause, language))
}

fn trends(report: &Report, top: usize) -> Grid {
    let language = report.language;
    let columns = [
        (message!(report_column_change), Word),
        (message!(report_column_recent), Number),
        (message!(report_column_usual), Number),
    ];
    let trends = report.trends.as_ref().map_or(&[][..], |trends| &trends.causes);
    Grid::new(columns.into_iter().chain(cause_columns(message!(report_column_cause))), trends, top, |trend| {
        let change = language.say(labels::trend_kind(trend.change));
        let cause = cause_cells(&trend.cause, breakdown::for_trend(trend, language), language);
        [Cell::new(change), Cell::new(trend.recent), Cell::new(trend.expected)].into_iter().chain(cause)
    })
}

fn hosts(report: &Report, top: usize) -> Grid {
    let columns = [
        (message!(report_column_suspect), Word),
        (message!(report_column_ran), Number),
        (message!(report_column_failed), Number),
        (message!(report_column_blamed), Number),
        (message!(report_column_host), Subject),
        (message!(report_column_blamed_for), Detail),
    ];
    let excess = |excess: &Excess| match excess.expected {
        Some(expected) => Cell::new(format!("{} ({expected})", excess.count)),
        None => Cell::new(excess.count),
    };
    Grid::new(columns, &report.hosts, top, |host| {
        [
            Cell::optional(host.suspect.then(|| report.language.say(message!(report_yes)))),
            Cell::optional(host.applications),
            host.applications.map(|_| excess(&host.failures)).unwrap_or_default(),
            excess(&host.blamed),
            Cell::new(&host.host),
            Cell::top_counts(&host.patterns, |id| id.into(), report.language),
        ]
    })
}

fn jobs(report: &Report, top: usize) -> Grid {
    let columns = [
        (message!(report_column_failed), Number),
        (message!(report_column_runs), Number),
        (message!(report_column_streak), Number),
        (message!(report_column_job), Subject),
        (message!(report_column_user), Detail),
        (message!(report_column_last_failed), Detail),
    ];
    Grid::new(columns, &report.jobs, top, |job| {
        [
            Cell::new(job.failures),
            Cell::optional(job.runs),
            Cell::optional(job.streak),
            Cell { notes: breakdown::for_job(job, report.language), ..Cell::new(&job.name) },
            Cell::optional(job.user.as_ref()),
            Cell::new(day(job.last_failure)),
        ]
    })
}

fn owners(report: &Report) -> Grid {
    let columns = [
        (message!(report_column_owner), Word),
        (message!(report_column_count), Number),
        (message!(report_column_share), Number),
        (message!(report_column_guessed), Number),
        (message!(report_column_categories), Subject),
    ];
    let category = |code: &str| labels::from_code(code).map_or_else(|| code.into(), labels::category);
    Grid::new(columns, &report.owners, usize::MAX, |share| {
        [
            Cell::new(report.language.say(labels::owner(share.owner))),
            Cell::new(share.failures),
            Cell::new(percent(share.failures, report.totals.failures)),
            Cell::new(share.guessed),
            Cell::top_counts(&share.categories, category, report.language),
        ]
    })
}

fn no_pattern(report: &Report, top: usize) -> Grid {
    let grid =
        Grid::new(finding_columns(message!(report_column_cause)), &report.no_pattern, top, |failure| {
            let mut row = finding_row(&failure.cause, report.language);
            let subject = &mut row[1];
            subject.notes.push(report.language.say(match &failure.draft {
                Some(Draft { regex, context: Some(function), .. }) => message!(
                    report_note_draft_in_function,
                    regex = Argument::Quote(regex.clone()),
                    function = Argument::Quote(function.clone())
                ),
                Some(draft) => message!(report_note_draft, regex = Argument::Quote(draft.regex.clone())),
                None if report.anonymized => message!(report_note_no_draft_anonymized),
                None => message!(report_note_no_draft),
            }));
            subject.draft = failure.draft.as_ref().map(|draft| draft.toml.clone());
            row
        });
    // `no_pattern` holds only the most common of these causes, so the others are counted in `causes`.
    let total_rows = report.causes.iter().filter(|cause| cause.pattern.starts_with("unknown.")).count();
    Grid { total_rows, ..grid }
}

fn unreadable(report: &Report, top: usize) -> Grid {
    let columns = [(message!(report_column_application), Word), (message!(report_column_error), Subject)];
    Grid::new(columns, &report.unreadable, top, |unreadable| {
        let name = unreadable.application.as_ref().or(unreadable.locations.first());
        [Cell::optional(name), Cell::new(&unreadable.error)]
    })
}

fn cause_applications(report: &Report, top: usize) -> Grid {
    let columns = [
        (message!(report_column_ended), Word),
        (message!(report_column_application), Subject),
        (message!(report_column_job), Detail),
        (message!(report_column_user), Detail),
    ];
    Grid::new(columns, report.cause_applications.as_deref().unwrap_or_default(), top, |listed| {
        let name = listed.application.as_ref().or(listed.locations.first());
        [
            Cell::optional(listed.time.map(minute)),
            Cell { notes: vec![listed.title.to_string()], ..Cell::optional(name) },
            Cell::optional(listed.job.as_ref()),
            Cell::optional(listed.user.as_ref()),
        ]
    })
}

fn over_time(report: &Report) -> Grid {
    let columns = [
        (message!(report_column_start), Word),
        (message!(report_column_applications), Number),
        (message!(report_column_succeeded), Number),
        (message!(report_column_failed), Number),
        (message!(report_column_user_failures), Number),
        (message!(report_column_platform_failures), Number),
    ];
    let intervals = report.over_time.as_ref().map_or(&[][..], |over_time| &over_time.intervals);
    Grid::new(columns, intervals, usize::MAX, |interval| {
        let counts =
            [interval.applications, interval.succeeded, interval.failures, interval.user, interval.platform];
        [Cell::new(minute(interval.start))].into_iter().chain(counts.map(Cell::new))
    })
}
