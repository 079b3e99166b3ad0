//! A thread that died, or an exception that was logged and swallowed, leaves its work undone. What needs
//! that work fails later, on a table, a file or a value that isn't there.

use super::before;
use crate::diagnose::collect::{Application, Reading, Sighting, fault, wording};
use crate::diagnose::decide::cause::{Cause, JUST_BEFORE, Tie, best};
use crate::diagnose::decide::inquiry::Inquiry;
use crate::parse::{Level, Thread};
use crate::verdict::{Category, Outcome};

/// What speaks for an earlier fault as the reason for the final error. The strongest comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Connection {
    /// The engine, or a step that fetches or writes files, had just given up, and a file is missing.
    AbortedWork,
    /// Another part of the class that isn't ready had failed.
    SameClass,
    /// The process had just run out of memory, or a thread of it had died.
    Crippled,
    /// Both name the same thing.
    SameName,
    /// A thread died that is named after the missing thing, or after the class that misses it.
    DeadProvider,
}

/// The error that ended the job.
struct FinalError<'p, 'a> {
    sighting: &'p Sighting<'a>,
    message: String,
    /// The job's own code threw it, and no pattern knows it.
    is_own: bool,
    /// It says that something is missing or late.
    is_absence: bool,
    /// It is the job's own, and says that a value or a helper isn't ready.
    is_unready: bool,
}

pub(super) fn behind_absence<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let sighting = cause.sighting().filter(|last| !last.is_deadly() && !last.ended_thread())?;
    let said = sighting.statement()?;
    let is_own = !matches!(sighting.reading, Reading::Known(_))
        && (sighting.event.user_frame().is_some() || sighting.is_jobs_own());
    let (is_absence, is_unready) =
        (wording::speaks_of_absence(&said), is_own && wording::speaks_of_unreadiness(&said));
    if !is_absence && !is_own {
        return None;
    }
    let last = FinalError { sighting, message: sighting.message(), is_own, is_absence, is_unready };
    let (process, earlier) = before(application, cause)?;
    // The latest wins among equals.
    let connected = earlier.into_iter().rev().filter_map(|own| Some((last.connection(own)?, own)));
    let (_, fault) = best(connected, |(connection, _)| *connection)?;
    Inquiry::new(application).behind(process, fault).map(|found| found.at_most(Tie::Likely))
}

impl FinalError<'_, '_> {
    fn connection(&self, earlier: &Sighting) -> Option<Connection> {
        if earlier.ended_thread() {
            return self.connection_to_dead_thread(earlier);
        }
        if earlier.is_failure() {
            let is_abort = earlier
                .hits
                .iter()
                .any(|hit| hit.pattern.tentative && hit.outcome() == Some(Outcome::Failed));
            let is_open = earlier.time().is_some() && !earlier.survived && !earlier.says_handled();
            return (is_abort && self.misses_file() && is_open && self.is_soon_after(earlier))
                .then_some(Connection::AbortedWork);
        }
        let is_loud = earlier.event.level.is_none_or(|level| level >= Level::Warn);
        if !self.is_absence
            || !is_loud
            || !earlier.reading.is_fault()
            || earlier.thread() == Thread::Housekeeping
            || wording::speaks_of_tidying(&earlier.headline_message())
        {
            return None;
        }
        // What the program says it handled, or met with every other record, leaves nothing undone.
        let is_retried = wording::says_retrying(&earlier.headline_message());
        let is_per_record = earlier.event.thread != Thread::Background
            && !is_retried
            && earlier.is_repeated()
            && earlier.seen.count > 2;
        let is_swallowed = earlier.is_jobs_own() && !earlier.says_handled() && !is_per_record;
        // A side thread's failure counts only where the job's own code says that it isn't ready.
        let is_at_work = earlier.caught_objection().is_none() && !is_retried;
        if is_swallowed
            && (is_at_work || self.is_unready)
            && wording::share_a_name(&self.message, &earlier.headline_message())
        {
            Some(Connection::SameName)
        } else if self.is_unready && earlier.is_deadly() && !earlier.survived && self.is_soon_after(earlier) {
            Some(Connection::Crippled)
        } else if is_swallowed && is_at_work && self.misses_file() && self.is_soon_after(earlier) {
            wording::speaks_of_delivering(&earlier.headline_message()).then_some(Connection::AbortedWork)
        } else {
            (self.is_unready && is_swallowed && self.is_in_same_class(earlier))
                .then_some(Connection::SameClass)
        }
    }

    fn connection_to_dead_thread(&self, death: &Sighting) -> Option<Connection> {
        let thread = death.value("thread").unwrap_or_default();
        let names = format!("{thread} {} {}", death.headline_message(), class_of(death).unwrap_or_default());
        let own_class = class_of(self.sighting).filter(|_| self.is_own).unwrap_or_default();
        let is_named =
            wording::share_a_name(&self.message, &names) || wording::share_a_name(&own_class, &names);
        if !death.reading.is_fault()
            || (wording::names_housekeeping(&thread) && !wording::names_housekeeping(&self.message))
        {
            None
        } else if is_named {
            Some(Connection::DeadProvider)
        } else {
            (self.is_unready || (self.is_own && self.is_absence && death.is_deadly()))
                .then_some(Connection::Crippled)
        }
    }

    fn misses_file(&self) -> bool {
        self.is_absence && self.sighting.category() == Some(Category::Storage)
    }

    fn is_soon_after(&self, earlier: &Sighting) -> bool {
        earlier.is_within(JUST_BEFORE, self.sighting.time())
    }

    /// In the same method, the earlier error was about another record.
    fn is_in_same_class(&self, earlier: &Sighting) -> bool {
        let function = |own: &Sighting| own.event.user_frame().map(fault::function);
        let class = class_of(self.sighting);
        class.is_some()
            && (class == class_of(earlier) || class == earlier.logger())
            && function(earlier) != function(self.sighting)
    }
}

/// The class of the job's own frame, or else of the logger.
fn class_of(sighting: &Sighting) -> Option<String> {
    sighting
        .event
        .user_frame()
        .map(fault::own_name)
        .filter(|name| !name.is_empty())
        .or_else(|| sighting.logger())
}
