//! The rules that say how the job ended.

use jiff::civil::DateTime;

use super::rule::{Rule, Sentence};
use super::statuses::{self, Statuses};
use super::{fragment, silence};
use crate::diagnose::collect::{Application, Process, StatusReport};
use crate::message::message;
use crate::verdict::Outcome::{self, Failed, Killed, Running, Stuck, Succeeded, Unknown};

/// An outcome, and the line that it rests on if there is one.
type Answer<'p, 'a> = Option<(Outcome, Option<StatusReport<'p, 'a>>)>;
type Decide = for<'p, 'a> fn(&Statuses<'p, 'a>) -> Answer<'p, 'a>;

const fn rule(name: &'static str, decide: Decide, text: Sentence) -> (Rule, Decide) {
    (Rule { name, text }, decide)
}

/// Answers with the outcome that the line reports.
fn as_reported<'p, 'a>(report: Option<StatusReport<'p, 'a>>) -> Answer<'p, 'a> {
    report.map(|report| (report.outcome, Some(report)))
}

/// Answers with `outcome` if there is a line, whatever that line itself reports.
fn means<'p, 'a>(outcome: Outcome, report: Option<StatusReport<'p, 'a>>) -> Answer<'p, 'a> {
    report.map(|report| (outcome, Some(report)))
}

/// Answers with `outcome` if the condition holds. No single line shows it.
fn inferred<'p, 'a>(outcome: Outcome, holds: bool) -> Answer<'p, 'a> {
    holds.then_some((outcome, None))
}

/// The rules in the order in which they are tried.
#[rustfmt::skip]
pub const RULES: &[(Rule, Decide)] = &[
    rule("job-failed", |statuses| as_reported(statuses.master_says(Failed).and(statuses.master?.job_status()).filter(|report| report.outcome == Failed)),
        || message!(outcome_job_failed)),
    rule("job-cancelled", |statuses| as_reported(statuses.master_says(Killed)),
        || message!(outcome_job_cancelled)),
    rule("session-killed-after-jobs", |statuses| as_reported(statuses.yarn_says(Killed).and(statuses.master_says(Succeeded)).filter(|_| statuses.status_ignores_job)),
        || message!(outcome_session_killed_after_jobs)),
    rule("yarn-ended", |statuses| as_reported(statuses.yarn_says(Killed).or(statuses.yarn_says(Failed))),
        || message!(outcome_yarn_ended)),
    rule("later-attempt-succeeded", |statuses| as_reported(statuses.master_says(Failed).and(statuses.yarn_says(Succeeded)).filter(|_| !statuses.status_ignores_job)),
        || message!(outcome_later_attempt_succeeded)),
    rule("runs-on-after-error", |statuses| {
        let failure = statuses.master_says(Failed).or(statuses.client_says(Failed))?;
        (failure.is_tentative() && statuses.runs_despite(&failure)).then_some((Running, statuses.yarn_says(Running)))
    }, || message!(outcome_runs_on_after_error)),
    rule("master-failed", |statuses| as_reported(statuses.master_says(Failed)),
        || message!(outcome_master_failed)),
    rule("client-ended", |statuses| as_reported(statuses.client_says(Killed).or(statuses.client_says(Failed))),
        || message!(outcome_client_ended)),
    rule("finished", |statuses| as_reported(statuses.master_says(Succeeded).or(statuses.client_says(Succeeded))),
        || message!(outcome_finished)),
    rule("session-stopped-job", |statuses| means(Killed, statuses.master_says(Running).and(statuses.yarn_says(Succeeded)).filter(|_| statuses.status_ignores_job)),
        || message!(outcome_session_stopped_job)),
    rule("yarn-succeeded", |statuses| as_reported(statuses.unregistered().filter(|_| !statuses.status_ignores_job && !statuses.hides_mode())),
        || message!(outcome_yarn_succeeded)),
    rule("driver-ended-cleanly", |statuses| {
        let driver = statuses.ended_driver().filter(|driver| statuses::ended_cleanly(driver))?;
        Some((Succeeded, statuses::stop_of(driver).or(statuses.unregistered())))
    }, || message!(outcome_driver_ended_cleanly)),
    rule("end-hides-job", |statuses| means(Unknown, statuses.unregistered().or_else(|| statuses::stop_of(statuses.ended_driver()?))),
        || message!(outcome_end_hides_job)),
    rule("waiting", |statuses| as_reported(statuses.by_master.or(statuses.client_says(Stuck)).filter(|report| report.outcome == Stuck)),
        || message!(outcome_waiting)),
    rule("yarn-running", |statuses| as_reported(statuses.yarn_says(Running)).or(inferred(Running, statuses.application.containers().any(Process::is_live))),
        || message!(outcome_yarn_running)),
    rule("killed-with-workers", |statuses| inferred(Killed, silence::was_killed_with_workers(statuses.application, statuses.master?)),
        || message!(outcome_killed_with_workers)),
    rule("attempts-ended-alike", |statuses| inferred(Failed, !statuses.partial && silence::ended_alike(statuses.application)),
        || message!(outcome_attempts_ended_alike)),
    rule("master-silent", |statuses| inferred(Unknown, statuses.master.is_some()),
        || message!(outcome_master_silent)),
    rule("yarn-waiting", |statuses| as_reported(statuses.yarn_says(Stuck)),
        || message!(outcome_yarn_waiting)),
    rule("client-running", |statuses| as_reported(statuses.client_says(Running).filter(|report| fragment::is_still_true(statuses.application, report))),
        || message!(outcome_client_running)),
    rule("nothing-said", |_| inferred(Unknown, true),
        || message!(outcome_nothing_said)),
];

/// This rule replaces `end-hides-job` if a cause is found afterwards.
pub const LEFT_AFTER_FAULT: Rule =
    Rule { name: "left-after-fault", text: || message!(outcome_left_after_fault) };

/// How the job ended, and the evidence for that.
pub struct Ending<'p, 'a> {
    pub outcome: Outcome,
    pub rule: Rule,
    /// The line that the outcome rests on.
    pub report: Option<StatusReport<'p, 'a>>,
    /// When the last master declared the application over.
    pub time: Option<DateTime>,
    /// Whether the input has the application's status from the ResourceManager.
    pub has_status: bool,
    /// Whether the last master was sent a signal to stop.
    pub signalled: bool,
    /// Whether some of the input could not be read.
    pub partial: bool,
}

impl<'p, 'a> Ending<'p, 'a> {
    /// `partial` says that some of the input could not be read.
    pub fn new(application: &'p Application<'a>, partial: bool) -> Self {
        let statuses = Statuses::new(application, partial);
        let decided = RULES.iter().find_map(|(rule, decide)| Some((*rule, decide(&statuses)?)));
        let (rule, (outcome, report)) = decided.expect("the last rule always answers");
        log::debug!("outcome rule {}: {outcome:?}, from {:?}", rule.name, report.map(|report| report.event));
        let time = statuses.declared.and_then(|said| said.event.time());
        let signalled = statuses.master.is_some_and(Process::was_signalled);
        Self { outcome, rule, report, time, has_status: statuses.by_yarn.is_some(), signalled, partial }
    }

    /// Whether the master ended normally without knowing how the job went.
    pub fn is_undisclosed(&self) -> bool {
        self.outcome == Unknown && self.time.is_some()
    }

    /// Whether the application ended normally in a mode in which that says nothing about the job.
    pub fn hides_job(&self) -> bool {
        self.outcome == Unknown && self.report.is_some()
    }

    /// Turns the outcome into a failure if the master could not know it, since a cause has been found.
    pub(super) fn note_cause_found(&mut self) {
        if self.is_undisclosed() {
            (self.outcome, self.rule) = (Failed, LEFT_AFTER_FAULT);
        }
    }
}
