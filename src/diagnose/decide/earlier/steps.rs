//! A program that catches the exception of each step or try logs it, goes on, and at last says only that it failed.
//! Or its clean-up after the failure fails too.

use jiff::SignedDuration;

use super::{before, message};
use crate::diagnose::collect::{Application, Objection, Reading, Sighting, engine, fault, wording};
use crate::diagnose::decide::cause::{Cause, LONG_BEFORE, Tie, best};
use crate::diagnose::decide::inquiry::Inquiry;
use crate::diagnose::decide::last_errors::BURST;
use crate::parse::{Level, Thread};
use crate::pattern::Mark;
use crate::verdict::Role;

/// In a task, an error that is logged and the exception that replaces it come this close together.
const RETHROWING: SignedDuration = SignedDuration::from_secs(5);

pub(super) fn behind_bland_error<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let said = message(cause);
    if matches!(cause.reading(), Reading::Known(_)) || !wording::says_work_failed(&said) {
        return None;
    }
    let (process, earlier) = before(application, cause)?;
    let span = if process.role == Some(Role::Worker) { RETHROWING } else { LONG_BEFORE };
    let thrower = cause.sighting().and_then(|last| last.event.user_frame()).map(fault::function);
    let weighed = earlier.into_iter().filter_map(|own| {
        let (headline, objection) = (own.headline_message(), own.caught_objection());
        let is_named = wording::share_a_name(&said, &headline);
        let is_step = own.event.level.is_some() && wording::says_work_failed(&headline) && !own.is_repeated();
        let is_loud = own.event.level.is_none_or(|level| level == Level::Error);
        let was_retried =
            own.is_marked(Mark::Failure) && (own.survived || engine::logs_giving_up(application.engine));
        let is_last_try = wording::speaks_of_tries(&said)
            && own.is_within(RETHROWING, cause.time())
            && own.event.user_frame().map(fault::function).is_some_and(|own| Some(own) == thrower);
        let counts = match objection {
            _ if own.thread() == Thread::Housekeeping || was_retried => false,
            _ if is_last_try => true,
            None => is_named || is_step || (is_loud && own.is_within(span, cause.time())),
            Some(Objection::Handled) => is_named || is_step,
            Some(_) => is_named && is_step,
        };
        let found = (counts && wording::is_bland(&said, &headline)).then(|| {
            let complaint = matches!(own.reading, Reading::Complaint(_))
                && own.is_jobs_own()
                && !wording::is_bland(&headline, &said);
            Inquiry::new(application).behind(process, own).or(complaint.then(|| Cause::new(own, Tie::Likely)))
        })??;
        // Of failed steps the first may have brought down the others. Of other errors the last is the likeliest.
        let line = own.seen.first.headline.place.line as i64;
        let order = (
            is_last_try,
            is_named,
            objection.is_none(),
            is_step,
            // A step that misses something may have failed because another did, or have been a clean-up.
            !(is_step && found.sighting().is_some_and(|own| wording::speaks_of_absence(&own.message()))),
            is_loud,
            found.reading().is_fault(),
            if is_step { -line } else { line },
        );
        Some((order, found))
    });
    let in_task = || {
        // An engine that logs giving up would have done so in this process.
        let may_hide = process.role != Some(Role::Worker) && !engine::logs_giving_up(application.engine);
        let workers = application.last_workers().filter(|_| may_hide && wording::is_bland(&said, ""));
        let failures = workers.filter_map(|own| {
            Inquiry::new(application).latest_failure(own, cause.time().or(own.end_time()), false)
        });
        best(failures.filter(|found| found.time() <= cause.time() || cause.time().is_none()), Cause::time)
    };
    let found = best(weighed, |(order, _)| *order).map(|(_, found)| found).or_else(in_task);
    found.map(|found| found.at_most(Tie::Likely))
}

/// A task that failed as it started is closed all the same, and its `close` then trips over what was never set.
pub(super) fn behind_failed_cleanup<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let last = cause.sighting().filter(|last| !last.is_deadly())?;
    let function = fault::function(last.event.user_frame()?);
    if !wording::names_closing(function.rsplit(['.', ' ']).next()?) {
        return None;
    }
    let (process, earlier) = before(application, cause)?;
    let is_first = |own: &&Sighting| own.is_marked(Mark::Failure) && own.is_within(BURST, last.time());
    let failure = earlier.into_iter().rfind(is_first).filter(|own| own.time().is_some())?;
    Inquiry::new(application).behind(process, failure).map(|found| found.at_most(Tie::Likely))
}
