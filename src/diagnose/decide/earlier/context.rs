//! What the rules for earlier faults need to know about the final error: its message, and what came before it.

use crate::diagnose::collect::{Application, ClassifiedEvent, Process, ProcessEvent};
use crate::diagnose::decide::cause::{Cause, CauseSource};
use crate::text::words;
use crate::verdict::Role;

/// Returns the cause's message, without the time, the logger and the exception's class.
pub(super) fn cause_message(cause: &Cause) -> String {
    match cause.source {
        CauseSource::Event(event) => event.message(),
        CauseSource::LastLine(_, line) => words::message(&line.statement()).to_owned(),
    }
}

/// Returns the process in which the cause happened, and its other events that did not begin after the cause.
pub(super) fn events_before<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<(&'p Process<'a>, Vec<&'p ProcessEvent<'a>>)> {
    let (process, last) = (application.process_with(cause.source.log())?, cause.event());
    // A quiet worker may not log what its task died of, so that only its master does.
    let is_quoted = process.role == Some(Role::Master) && cause.is_about_worker();
    let process = application.workers_beside(process).last().filter(|_| is_quoted).unwrap_or(process);
    let fingerprint = last.map(|last| ClassifiedEvent::new(last).fingerprint());
    let is_earlier = |event: &&ProcessEvent| {
        event.classification.rank() > 0
            && !(event.after_shutdown || event.is_of_other_application)
            && last.is_none_or(|last| !std::ptr::eq(*event, last) && !last.moment().is_before(&event.onset()))
            && fingerprint != Some(ClassifiedEvent::new(event).fingerprint())
    };
    Some((process, process.events.iter().filter(is_earlier).collect()))
}
