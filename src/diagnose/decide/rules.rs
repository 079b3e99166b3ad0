//! The rules that find the error which ended the job. `earlier` then looks behind that error.

use jiff::SignedDuration;

use super::cause::{CausalLink, Cause, JUST_BEFORE, best};
use super::cause_search::{CauseSearch, TO_OUTPUT};
use super::last_errors::{self, end_of};
use super::outcome::Ending;
use super::rule::{Rule, Sentence};
use super::{deaths, earlier, fragment, restarts};
use crate::diagnose::collect::{Application, Classification, PatternMatch, Process, ProcessEvent, wording};
use crate::message::message;
use crate::parse::Thread;
use crate::pattern::{Fact, Mark, Pointer, Weight};
use crate::verdict::Category;
use crate::verdict::Outcome::{self, Failed, Killed, Running, Stuck, Unknown};

/// The rest of a final stack trace and the master's shutdown take at most this many lines.
const TEARDOWN_LINES: u64 = 200;
/// The workers of a job that has failed are stopped within this time.
const TEARDOWN: SignedDuration = SignedDuration::from_secs(10);

pub struct CauseRule {
    pub rule: Rule,
    /// The outcomes for which the rule is tried. A job that succeeded has no cause.
    outcomes: &'static [Outcome],
    find: for<'p, 'a> fn(&'p Application<'a>, &Ending<'p, 'a>) -> Option<Cause<'p, 'a>>,
}

const fn rule(
    name: &'static str,
    outcomes: &'static [Outcome],
    find: for<'p, 'a> fn(&'p Application<'a>, &Ending<'p, 'a>) -> Option<Cause<'p, 'a>>,
    text: Sentence,
) -> CauseRule {
    CauseRule { rule: Rule { name, text }, outcomes, find }
}

/// The rules in the order in which they are tried. Those with the strongest evidence come first.
#[rustfmt::skip]
pub const RULES: &[CauseRule] = &[
    rule("last-words", &[Failed, Stuck], failure_reports,
        || message!(cause_last_words)),
    rule("earlier-attempt", &[Failed], earlier_attempt,
        || message!(cause_earlier_attempt)),
    rule("deadly-fault", &[Failed, Stuck, Unknown], fatal_error,
        || message!(cause_deadly_fault)),
    rule("error-before-exit", &[Failed, Unknown], error_before_exit,
        || message!(cause_error_before_exit)),
    rule("restart-loop", &[Failed, Stuck, Running, Killed, Unknown], |application, _| restarts::cause(application),
        || message!(cause_restart_loop)),
    rule("beyond-retries", &[Failed, Stuck, Unknown], deaths::beyond_retries,
        || message!(cause_beyond_retries)),
    rule("unrecovered-death", &[Failed, Unknown], deaths::unrecovered,
        || message!(cause_unrecovered_death)),
    rule("last-failure", &[Failed, Stuck, Unknown], last_failure,
        || message!(cause_last_failure)),
    rule("last-output", &[Failed, Unknown], last_output,
        || message!(cause_last_output)),
    rule("error-before-end", &[Failed, Stuck], error_before_end,
        || message!(cause_error_before_end)),
    rule("dead-thread", &[Failed, Stuck], dead_thread,
        || message!(cause_dead_thread)),
    rule("shortage", &[Stuck, Killed], shortage,
        || message!(cause_shortage)),
    rule("kill", &[Killed], kill,
        || message!(cause_kill)),
    rule("cut-trace", &[Failed, Stuck, Unknown], cut_trace,
        || message!(cause_cut_trace)),
    rule("excerpt", &[Unknown], excerpt,
        || message!(cause_excerpt)),
];

/// Returns the root cause, with the rule that found it.
pub fn find<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending<'p, 'a>,
) -> Option<(Rule, Cause<'p, 'a>)> {
    RULES.iter().filter(|entry| entry.outcomes.contains(&ending.outcome)).find_map(
        |CauseRule { rule, find, .. }| {
            let found = find(application, ending);
            log::debug!(
                "cause rule {}: {:?}",
                rule.name,
                found.as_ref().map(|cause| (cause.link, cause.event()))
            );
            earlier::look_behind(application, *rule, found?)
        },
    )
}

/// Returns the cause with the strongest link. The master's comes first and so wins among equals, unless
/// another process, such as YARN, reports a fatal error.
fn firmest<'p, 'a>(found: impl Iterator<Item = Cause<'p, 'a>>) -> Option<Cause<'p, 'a>> {
    best(found, |cause| (cause.link, cause.is_fatal_error()))
}

/// Returns the processes that report on the job and whose own errors may be the cause. That leaves out those
/// whose failure reports blame a worker. There are none if the input has neither a master nor an outcome,
/// since the rule `excerpt` handles that.
fn suspects<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending,
) -> impl Iterator<Item = &'p Process<'a>> {
    let is_excerpt = ending.outcome == Unknown && application.masters().next().is_none();
    application.job_reporters().filter(move |process| !is_excerpt && !process.points_at(Pointer::Workers))
}

fn failure_reports<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    firmest(
        application
            .job_reporters()
            .filter_map(|process| CauseSearch::new(application).behind_failure_reports(process)),
    )
}

fn earlier_attempt<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next()?;
    // A quiet master logs no progress, but an attempt that has workers did start its job.
    let got_going =
        master.marked(Mark::Progress).next().is_some() || application.last_workers().next().is_some();
    let says_why = CauseSearch::new(application).why_ended(master).is_some();
    (!got_going && !says_why)
        .then(|| earlier::earlier_attempts_cause(application))?
        .map(|cause| cause.at_most(CausalLink::Likely))
}

fn fatal_error<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_excerpt = ending.outcome == Unknown && application.masters().next().is_none();
    let in_process =
        |process| last_errors::fatal_errors(process, end_of(process)).find(|cause| !cause.is_about_worker());
    application.job_reporters().filter(|_| !is_excerpt).find_map(in_process)
}

fn error_before_exit<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let cause = suspects(application, ending).find_map(last_errors::before_exit)?;
    // Without an outcome, nothing shows that the process exited with an error.
    match ending.outcome {
        Failed => Some(cause),
        _ => Some(cause.at_most(CausalLink::Near))
            .filter(|cause| !cause.event().is_some_and(ProcessEvent::is_followed_by_output)),
    }
}

fn last_failure<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let reported = |process: &'p Process<'a>| {
        let cause = CauseSearch::new(application).latest_failure(process, end_of(process), false)?;
        let was_retried = application.profile().logs_giving_up && process.container.is_some();
        // Without an outcome, a failure counts only if it is in the master's own work, such as a checkpoint,
        // and everything ended right after it.
        let is_last = process.container.is_some()
            && !ending.signalled
            && !cause.is_about_worker()
            && cause.chain.is_empty()
            && !cause.event().is_some_and(ProcessEvent::recurs)
            && cause.is_within(JUST_BEFORE, process.last_time())
            && application.workers_beside(process).all(|worker| cause.is_within(TEARDOWN, worker.end_time()))
            && !process.logs_at_info();
        (!was_retried && (ending.outcome != Unknown || is_last)).then_some(cause)
    };
    suspects(application, ending).find_map(reported).map(|cause| cause.at_most(CausalLink::Near))
}

fn last_output<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next().filter(|master| !master.is_live() && !ending.signalled)?;
    let pointer =
        master.failure_reports().into_iter().find(|report| report.event.pointer() == Some(Pointer::Output));
    let printed = match pointer {
        Some(report) => last_errors::last_output(master)?.after(report.event, TO_OUTPUT),
        // A master that is a script writes no log. Only YARN's status can say that it exited.
        None if master.last_time().is_none()
            && (ending.outcome == Failed || application.engine.is_none()) =>
        {
            last_errors::last_printed_error(master)?
        }
        None => return None,
    };
    // A last line can be anything, so a logged exception is better evidence.
    let is_outdone = printed.event().is_none()
        && last_errors::before_end(master).is_some_and(|cause| cause.classification().is_fault());
    (!is_outdone).then(|| {
        printed.at_most(if ending.outcome == Failed { CausalLink::Likely } else { CausalLink::Near })
    })
}

fn error_before_end<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    // That a NodeManager killed a worker doesn't explain why the master stopped without reporting a failure.
    let is_silent = application.masters().next().is_some_and(|master| master.failure_reports().is_empty());
    let in_process = |process: &'p Process<'a>| {
        let cause = last_errors::before_end(process)?;
        let is_beside = process.is_daemon() && is_silent && cause.is_about_worker();
        let is_suspect = suspects(application, ending).any(|suspect| std::ptr::eq(suspect, process));
        (!is_beside && (is_suspect || cause.is_fatal_error())).then_some(cause)
    };
    firmest(application.job_reporters().filter_map(in_process))
}

fn dead_thread<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_at_work = |event: &&ProcessEvent| {
        event.ended_thread()
            && event.classification.is_fault()
            && event.is_open()
            && !wording::names_housekeeping(&event.value(Fact::Thread).unwrap_or_default())
    };
    let mut deaths =
        suspects(application, ending).filter(|_| !ending.signalled).flat_map(Process::without_late_deaths);
    deaths.find(is_at_work).map(|death| Cause::new(death, CausalLink::Near))
}

/// Finds what the application was waiting for. A client may print the reason only once, and after that only
/// that it waits.
fn shortage<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let mut waits = application
        .job_reporters()
        .flat_map(Process::status_reports)
        .filter(|report| report.outcome == Stuck);
    let stated = waits.find(|report| !report.event.survived && report.event.classification.is_fault());
    let is_shortage = |event: &&ProcessEvent| match event.classification {
        Classification::Known(matched) => {
            matches!(matched.pattern.category, Some(Category::Resources | Category::Node))
        }
        _ => false,
    };
    let events =
        application.non_containers().filter(|_| ending.outcome == Stuck).flat_map(|process| &process.events);
    let found = stated
        .map(|report| report.event)
        .or_else(|| events.filter(|event| !event.survived).rfind(is_shortage));
    found.map(|event| Cause::new(event, CausalLink::Likely))
}

fn kill<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    let names_killer = |event: &&ProcessEvent| {
        let kills = |matched: PatternMatch| {
            matched.pattern.category == Some(Category::Killed) || matched.outcome() == Some(Killed)
        };
        event.classification.is_known(Weight::Normal)
            && event.classification.pattern_match().is_some_and(kills)
            && !event.is_of_other_application
    };
    application.events().find(names_killer).map(|event| Cause::new(event, CausalLink::Stated))
}

/// Finds the fault in a pasted excerpt. If the application ended normally, a worker's whole log is not an
/// excerpt that someone chose.
fn excerpt<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_worker_log = |cause: &Cause| cause.source.log().section.name.container.is_some();
    // If the application ended normally, neither a task's fault nor a background thread's ended the job.
    let is_aside =
        |cause: &Cause| cause.event().is_some_and(|event| event.occurrence.thread == Thread::Background);
    fragment::cause(application)
        .filter(|cause| !(ending.hides_job() && (is_worker_log(cause) || is_aside(cause))))
}

/// Finds a stack trace at the start of a truncated log. The history server shows only the tail of a master's
/// log, and that may begin inside the trace of its failure report.
fn cut_trace<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next().filter(|_| ending.partial)?;
    let is_cut = |event: &&ProcessEvent| {
        let is_first = event.log.groups.first().is_some_and(|first| std::ptr::eq(first, event.group));
        let last_line = event.log.last_line.as_ref().map(|last| last.excerpt.position.line);
        let soon_ends = last_line.is_some_and(|last| last <= event.occurrence.end().line + TEARDOWN_LINES);
        is_first
            && soon_ends
            && event.occurrence.level.is_none()
            && event.classification.is_fault()
            && event.objection().is_none()
    };
    master.events.iter().find(is_cut).map(|event| Cause::new(event, CausalLink::Near))
}
