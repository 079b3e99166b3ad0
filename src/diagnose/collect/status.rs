//! What a process reports about the status of its jobs, of itself and of the application.

use std::collections::BTreeMap;

use super::pattern_match::PatternMatch;
use super::process::Process;
use super::process_event::ProcessEvent;
use crate::pattern::{Fact, Mark, Pointer, Scope};
use crate::verdict::Outcome;

/// A line that reports the status of a job, a process or the application.
#[derive(Clone, Copy)]
pub struct StatusReport<'p, 'a> {
    pub outcome: Outcome,
    pub matched: PatternMatch<'a>,
    pub event: &'p ProcessEvent<'a>,
}

impl StatusReport<'_, '_> {
    pub fn scope(&self) -> Scope {
        self.matched.pattern.scope
    }

    /// Whether the same line is also logged when the outcome is a different one, as for a failure that may be
    /// caught.
    pub fn is_tentative(&self) -> bool {
        self.matched.pattern.tentative
    }
}

impl<'a> Process<'a> {
    /// Returns the process's status reports in order, without those that other events make void.
    pub fn status_reports(&self) -> Vec<StatusReport<'_, 'a>> {
        let mut status_reports = Vec::new();
        for event in self.events.iter().filter(|event| !event.is_of_other_application) {
            for &matched in &event.matches {
                let Some(outcome) = matched.outcome() else { continue };
                let bad = matches!(outcome, Outcome::Failed | Outcome::Stuck);
                let holds = match matched.pattern.scope {
                    // In a container, a report from YARN is about another application, which that container
                    // launched.
                    Scope::Yarn => self.container.is_none(),
                    Scope::Process if bad && event.survived => false,
                    // While a process is being stopped, everything in it fails, and that says nothing about
                    // the job.
                    _ => !(bad && event.after_shutdown),
                };
                status_reports.extend(holds.then_some(StatusReport { outcome, matched, event }));
            }
        }
        status_reports
    }

    pub fn last_status(&self, scope: Scope) -> Option<StatusReport<'_, 'a>> {
        self.status_reports().into_iter().rfind(|report| report.scope() == scope)
    }

    /// Returns the report that sums up the process's jobs. A failed job comes first, because that is what the
    /// user needs to know, and then a running one.
    pub fn job_status(&self) -> Option<StatusReport<'_, 'a>> {
        let mut reports = self.status_reports();
        reports.retain(|report| report.scope() == Scope::Job);
        let (mut latest, mut job) = (BTreeMap::new(), None);
        for report in &reports {
            // A success that names no job belongs to the job of the report before it.
            job = report.matched.value(Fact::Job).or(job.filter(|_| report.outcome == Outcome::Succeeded));
            latest.insert(job.clone(), *report);
        }
        let with = |outcome| latest.values().find(|report| report.outcome == outcome);
        // The line that started a job may be lost to log rotation. The job's checkpoints then show that it
        // runs.
        let unannounced = || {
            let (work, ended) = (self.marked(Mark::Progress).next_back()?, reports.last()?);
            let matched = *work.matches.iter().find(|matched| {
                matched.value(Fact::Job).is_some_and(|job| !latest.contains_key(&Some(job)))
            })?;
            let goes_on = ended.event.moment().is_before(&work.moment());
            goes_on.then_some(StatusReport { outcome: Outcome::Running, matched, event: work })
        };
        with(Outcome::Failed)
            .or(with(Outcome::Running))
            .copied()
            .or_else(unannounced)
            .or(reports.last().copied())
    }

    /// Returns the one report that best gives this process's view of the outcome. If `status_ignores_job` is
    /// set, a master's SUCCEEDED for the application is ignored.
    pub fn final_status(&self, status_ignores_job: bool) -> Option<StatusReport<'_, 'a>> {
        let declared = self.last_status(Scope::Application);
        if let Some(last) =
            declared.filter(|last| !(status_ignores_job && last.outcome == Outcome::Succeeded))
        {
            return Some(last);
        }
        // A master that writes a log says so when a failure ends it. Until then it may have caught the
        // failure, so a tentative report doesn't count.
        let counts = |report: &StatusReport| {
            let may_catch = self.container.is_some() && self.last_time().is_some();
            !report.is_tentative() || (report.outcome != Outcome::Succeeded && !may_catch)
        };
        let mut reports = self.status_reports();
        reports.retain(|report| report.scope() == Scope::Process && counts(report));
        // A kill comes before a failure, because the client of a cancelled job dies of an exception that says
        // so.
        let with = |outcome| {
            reports
                .iter()
                .filter(|report| report.outcome == outcome)
                .min_by_key(|report| report.is_tentative())
        };
        let decisive = with(Outcome::Killed).or(with(Outcome::Failed)).copied();
        let jobs = self.job_status();
        match jobs.map(|report| report.outcome) {
            Some(Outcome::Failed) => jobs,
            // One program may have finished while another left a job running, so the process's success
            // doesn't count.
            Some(Outcome::Running) => {
                decisive.or(reports.last().copied().filter(|last| last.outcome == Outcome::Stuck)).or(jobs)
            }
            Some(Outcome::Unknown) | None => decisive.or(reports.last().copied()).or(jobs),
            Some(_) => decisive.or(jobs),
        }
    }

    /// Returns the events, without the threads that died after the process had already reported its failure.
    pub fn without_late_deaths(&self) -> impl DoubleEndedIterator<Item = &ProcessEvent<'a>> {
        let gives_up = |report: &StatusReport| report.outcome == Outcome::Failed && !report.is_tentative();
        let end = self.failure_reports().into_iter().find(gives_up).map(|report| report.event.moment());
        let is_late = move |event: &ProcessEvent| {
            event.ended_thread() && end.is_some_and(|end| end.is_before(&event.onset()))
        };
        self.events.iter().filter(move |event| !is_late(event))
    }

    /// Whether one of the process's failure reports says to look in this place for the fault.
    pub fn points_at(&self, place: Pointer) -> bool {
        self.failure_reports().iter().any(|report| report.event.pointer() == Some(place))
    }

    /// Returns the reports in which the process says that it failed or is stuck, the most reliable first. The
    /// rule `last-words` is named after these.
    pub fn failure_reports(&self) -> Vec<StatusReport<'_, 'a>> {
        let mut reports = self.status_reports();
        reports.retain(|report| matches!(report.outcome, Outcome::Failed | Outcome::Stuck));
        let mut reports: Vec<_> = (0_isize..).zip(reports).collect();
        reports.sort_by_key(|&(index, report)| {
            let rank = [Scope::Job, Scope::Application].iter().position(|scope| *scope == report.scope());
            // A process logs the fatal error first and then repeats it, so the earliest report is the best.
            // The last one is the best for jobs, for failures that may have been caught, and for lines
            // without a time.
            let earliest_first = rank != Some(0) && !report.is_tentative() && report.event.time().is_some();
            let index = if earliest_first { index } else { -index };
            // A pattern that only quotes a neighbouring line is less reliable than one that states the fault.
            let only_quotes = report.matched.pattern.stated_at.is_some();
            (report.outcome == Outcome::Stuck, report.is_tentative(), rank.unwrap_or(2), only_quotes, index)
        });
        reports.into_iter().map(|(_, report)| report).collect()
    }
}
