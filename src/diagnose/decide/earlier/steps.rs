//! Finds the fault behind a final error that only says that work failed, or that comes from the cleanup.
//!
//! Many programs catch the exception of each step or each try, log it and continue. At the end they say only
//! that they failed. In others, the cleanup after a failure fails too and hides the first error.

use jiff::SignedDuration;

use super::context::{cause_message, events_before};
use crate::diagnose::collect::{Application, Classification, Objection, ProcessEvent, fingerprint, wording};
use crate::diagnose::decide::cause::{CausalLink, Cause, LONG_BEFORE, best};
use crate::diagnose::decide::cause_search::CauseSearch;
use crate::diagnose::decide::last_errors::BURST;
use crate::parse::{Level, Thread};
use crate::pattern::Mark;
use crate::verdict::Role;

/// In a task, an error that is logged and the exception that is thrown in its place come at most this far
/// apart.
const RETHROWING: SignedDuration = SignedDuration::from_secs(5);

/// If the cause only says that work failed, finds the earlier error that says why.
pub(super) fn behind_generic_error<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let final_message = cause_message(cause);
    if matches!(cause.classification(), Classification::Known(_))
        || !wording::says_work_failed(&final_message)
    {
        return None;
    }
    let (process, earlier) = events_before(application, cause)?;
    let span = if process.role == Some(Role::Worker) { RETHROWING } else { LONG_BEFORE };
    let thrower = cause.event().and_then(|last| last.occurrence.user_frame()).map(fingerprint::function);
    let weighed = earlier.into_iter().filter_map(|event| {
        let (headline, objection) = (event.headline_message(), event.caught_objection());
        let is_named = wording::share_a_name(&final_message, &headline);
        let is_step =
            event.occurrence.level.is_some() && wording::says_work_failed(&headline) && !event.is_repeated();
        let is_error = event.occurrence.level.is_none_or(|level| level == Level::Error);
        let was_retried =
            event.is_marked(Mark::Failure) && (event.survived || application.profile().logs_giving_up);
        let is_last_try = wording::speaks_of_tries(&final_message)
            && event.is_within(RETHROWING, cause.time())
            && event
                .occurrence
                .user_frame()
                .map(fingerprint::function)
                .is_some_and(|function| Some(function) == thrower);
        let counts = match objection {
            _ if event.thread() == Thread::Housekeeping || was_retried => false,
            _ if is_last_try => true,
            None => is_named || is_step || (is_error && event.is_within(span, cause.time())),
            Some(Objection::Handled) => is_named || is_step,
            Some(_) => is_named && is_step,
        };
        let found = (counts && wording::is_generic(&final_message, &headline)).then(|| {
            let is_error_line = matches!(event.classification, Classification::ErrorLine(_))
                && event.is_jobs_own()
                && !wording::is_generic(&headline, &final_message);
            CauseSearch::new(application)
                .behind(process, event)
                .or(is_error_line.then(|| Cause::new(event, CausalLink::Likely)))
        })??;
        // Among failed steps the first wins, since it may have brought down the others. Among other errors
        // the last wins.
        let line = event.group.first.headline.position.line as i64;
        let order = (
            is_last_try,
            is_named,
            objection.is_none(),
            is_step,
            // A step that lacks something may have failed only because another step did, or may be a cleanup.
            !(is_step && found.event().is_some_and(|event| wording::speaks_of_absence(&event.message()))),
            is_error,
            found.classification().is_fault(),
            if is_step { -line } else { line },
        );
        Some((order, found))
    });
    let in_task = || {
        // An engine that logs giving up on a task would have logged that in this process.
        let may_hide = process.role != Some(Role::Worker) && !application.profile().logs_giving_up;
        let workers =
            application.last_workers().filter(|_| may_hide && wording::is_generic(&final_message, ""));
        let failures = workers.filter_map(|worker| {
            CauseSearch::new(application).latest_failure(worker, cause.time().or(worker.end_time()), false)
        });
        best(failures.filter(|found| found.time() <= cause.time() || cause.time().is_none()), Cause::time)
    };
    let found = best(weighed, |(order, _)| *order).map(|(_, found)| found).or_else(in_task);
    found.map(|found| found.at_most(CausalLink::Likely))
}

/// If the cause comes from a task's `close`, finds the failure just before it. A task that failed as it
/// started is closed anyway, and its `close` then fails on fields that were never set.
pub(super) fn behind_failed_cleanup<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let last = cause.event().filter(|last| !last.is_fatal_error())?;
    let function = fingerprint::function(last.occurrence.user_frame()?);
    if !wording::names_closing(function.rsplit(['.', ' ']).next()?) {
        return None;
    }
    let (process, earlier) = events_before(application, cause)?;
    let is_first =
        |event: &&ProcessEvent| event.is_marked(Mark::Failure) && event.is_within(BURST, last.time());
    let failure = earlier.into_iter().rfind(is_first).filter(|event| event.time().is_some())?;
    CauseSearch::new(application).behind(process, failure).map(|found| found.at_most(CausalLink::Likely))
}
