//! Finds the fault behind a final error about something missing.
//!
//! A thread that died, or an exception that was logged and swallowed, leaves its work undone. The code that
//! needs that work fails later, on a table, a file or a value that isn't there.

use super::context::events_before;
use crate::diagnose::collect::{Application, Classification, ProcessEvent, fingerprint, wording};
use crate::diagnose::decide::cause::{CausalLink, Cause, JUST_BEFORE, best};
use crate::diagnose::decide::cause_search::CauseSearch;
use crate::parse::{Level, Thread};
use crate::pattern::Fact;
use crate::verdict::{Category, Outcome};

/// The evidence that an earlier fault is the reason for the final error. The strongest comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Connection {
    /// A file is missing, and the engine or a step that fetches or writes files had just given up.
    AbortedWork,
    /// A class is not ready, and another of its methods had failed.
    SameClass,
    /// The process had just run out of memory, or a thread of it had died.
    DamagedProcess,
    /// Both messages name the same thing.
    SameName,
    /// A thread died that is named after the missing thing, or after the class that misses it.
    DeadProvider,
}

/// The error that ended the job.
struct FinalError<'p, 'a> {
    event: &'p ProcessEvent<'a>,
    message: String,
    /// Whether the job's own code threw it, and no pattern knows it.
    is_jobs_own: bool,
    /// Whether it says that something is missing or late.
    is_absence: bool,
    /// Whether it is the job's own, and says that a value or a helper isn't ready.
    is_unready: bool,
}

pub(super) fn behind_absence<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let event = cause.event().filter(|last| !last.is_fatal_error() && !last.ended_thread())?;
    let statement = event.statement()?;
    let is_jobs_own = !matches!(event.classification, Classification::Known(_))
        && (event.occurrence.user_frame().is_some() || event.is_jobs_own());
    let (is_absence, is_unready) =
        (wording::speaks_of_absence(&statement), is_jobs_own && wording::speaks_of_unreadiness(&statement));
    if !is_absence && !is_jobs_own {
        return None;
    }
    let last = FinalError { event, message: event.message(), is_jobs_own, is_absence, is_unready };
    let (process, earlier) = events_before(application, cause)?;
    // The latest wins among equals.
    let connected = earlier.into_iter().rev().filter_map(|event| Some((last.connection(event)?, event)));
    let (_, fault) = best(connected, |(connection, _)| *connection)?;
    CauseSearch::new(application).behind(process, fault).map(|found| found.at_most(CausalLink::Likely))
}

impl FinalError<'_, '_> {
    fn connection(&self, earlier: &ProcessEvent) -> Option<Connection> {
        if earlier.ended_thread() {
            return self.connection_to_dead_thread(earlier);
        }
        if earlier.is_failure() {
            let is_abort = earlier
                .matches
                .iter()
                .any(|matched| matched.pattern.tentative && matched.outcome() == Some(Outcome::Failed));
            let is_open = earlier.time().is_some() && !earlier.survived && !earlier.says_handled();
            return (is_abort && self.misses_file() && is_open && self.is_soon_after(earlier))
                .then_some(Connection::AbortedWork);
        }
        let is_warning_or_worse = earlier.occurrence.level.is_none_or(|level| level >= Level::Warn);
        if !self.is_absence
            || !is_warning_or_worse
            || !earlier.classification.is_fault()
            || earlier.thread() == Thread::Housekeeping
            || wording::speaks_of_tidying(&earlier.headline_message())
        {
            return None;
        }
        // An error leaves nothing undone if the program says that it handled it, or if it came for many
        // records.
        let is_retried = wording::says_retrying(&earlier.headline_message());
        let is_per_record = earlier.occurrence.thread != Thread::Background
            && !is_retried
            && earlier.is_repeated()
            && earlier.group.count > 2;
        let is_swallowed = earlier.is_jobs_own() && !earlier.says_handled() && !is_per_record;
        // A background thread's failure counts only if the final error is the job's own and says that
        // something isn't ready.
        let is_at_work = earlier.caught_objection().is_none() && !is_retried;
        if is_swallowed
            && (is_at_work || self.is_unready)
            && wording::share_a_name(&self.message, &earlier.headline_message())
        {
            Some(Connection::SameName)
        } else if self.is_unready
            && earlier.is_fatal_error()
            && !earlier.survived
            && self.is_soon_after(earlier)
        {
            Some(Connection::DamagedProcess)
        } else if is_swallowed && is_at_work && self.misses_file() && self.is_soon_after(earlier) {
            wording::speaks_of_delivering(&earlier.headline_message()).then_some(Connection::AbortedWork)
        } else {
            (self.is_unready && is_swallowed && self.is_in_same_class(earlier))
                .then_some(Connection::SameClass)
        }
    }

    fn connection_to_dead_thread(&self, death: &ProcessEvent) -> Option<Connection> {
        let thread = death.value(Fact::Thread).unwrap_or_default();
        let names = format!("{thread} {} {}", death.headline_message(), class_of(death).unwrap_or_default());
        let failing_class = class_of(self.event).filter(|_| self.is_jobs_own).unwrap_or_default();
        let is_named =
            wording::share_a_name(&self.message, &names) || wording::share_a_name(&failing_class, &names);
        if !death.classification.is_fault()
            || (wording::names_housekeeping(&thread) && !wording::names_housekeeping(&self.message))
        {
            None
        } else if is_named {
            Some(Connection::DeadProvider)
        } else {
            (self.is_unready || (self.is_jobs_own && self.is_absence && death.is_fatal_error()))
                .then_some(Connection::DamagedProcess)
        }
    }

    fn misses_file(&self) -> bool {
        self.is_absence && self.event.category() == Some(Category::Storage)
    }

    fn is_soon_after(&self, earlier: &ProcessEvent) -> bool {
        earlier.is_within(JUST_BEFORE, self.event.time())
    }

    /// Whether both errors come from different methods of one class. An earlier error in the same method was
    /// about another record.
    fn is_in_same_class(&self, earlier: &ProcessEvent) -> bool {
        let function = |event: &ProcessEvent| event.occurrence.user_frame().map(fingerprint::function);
        let class = class_of(self.event);
        class.is_some()
            && (class == class_of(earlier) || class == earlier.logger())
            && function(earlier) != function(self.event)
    }
}

/// Returns the class of the job's own innermost frame, or else of the logger.
fn class_of(event: &ProcessEvent) -> Option<String> {
    event
        .occurrence
        .user_frame()
        .map(fingerprint::class_name)
        .filter(|name| !name.is_empty())
        .or_else(|| event.logger())
}
