//! The reasons for ruling out the faults that were not chosen as the cause.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::JUST_BEFORE;
use super::decision::Decision;
use crate::diagnose::collect::{Application, Fault, Objection, ProcessEvent};
use crate::message::{Text, message};
use crate::pattern::Mark;
use crate::verdict::Outcome;

/// A failure that came at least this long before the cause is a separate one.
const APART: SignedDuration = SignedDuration::from_secs(1);

/// Why a fault is not the cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rejection {
    Objection(Objection),
    Succeeded,
    EarlierAttempt,
    Retried,
    Caught,
    FollowsCause,
    Harmless,
}

impl Rejection {
    pub fn text(self) -> Text {
        match self {
            Self::Objection(Objection::OtherApplication) => {
                message!(ruled_out_other_application)
            }
            Self::Objection(Objection::AfterShutdown) => {
                message!(ruled_out_after_shutdown)
            }
            Self::Objection(Objection::Survived) => message!(ruled_out_survived),
            Self::Objection(Objection::SideThread) => {
                message!(ruled_out_side_thread)
            }
            Self::Objection(Objection::Handled) => message!(ruled_out_handled),
            Self::Objection(Objection::Recurs) => message!(ruled_out_recurs),
            Self::Objection(Objection::UsualNoise) => message!(ruled_out_usual_noise),
            Self::Succeeded => message!(ruled_out_succeeded),
            Self::EarlierAttempt => message!(ruled_out_earlier_attempt),
            Self::Retried => message!(ruled_out_retried),
            Self::Caught => message!(ruled_out_caught),
            Self::FollowsCause => message!(ruled_out_follows_cause),
            Self::Harmless => message!(ruled_out_harmless),
        }
    }
}

/// Returns why a fault is not the cause, if the logs give a reason for every one of its events. The reason
/// returned is that of its last event.
pub fn rule_out(application: &Application, decision: &Decision, fault: &Fault) -> Option<Rejection> {
    if decision.ending.outcome == Outcome::Succeeded {
        return Some(Rejection::Succeeded);
    }
    fault
        .events
        .iter()
        .try_fold(None, |_, classified| rule_out_event(application, decision, classified.event).map(Some))?
}

fn rule_out_event(application: &Application, decision: &Decision, event: &ProcessEvent) -> Option<Rejection> {
    let cause = decision.cause.as_ref().map(|(_, cause)| cause);
    let attempt_of_cause = cause.and_then(|cause| cause.source.log().section.name.container);
    let deciding = attempt_of_cause.or_else(|| application.masters().next()?.container);
    if event
        .container()
        .zip(deciding)
        .is_some_and(|(container, deciding)| container.attempt < deciding.attempt)
    {
        return Some(Rejection::EarlierAttempt);
    }
    if let Some(objection) = event.objection() {
        // A library retries many times before it gives up, so its recurring error may be what led to the
        // cause.
        let leads_up = objection == Objection::Recurs
            && !event.is_jobs_own()
            && cause
                .and_then(|cause| cause.event()?.first_time())
                .zip(event.first_time())
                .is_some_and(|(began, time)| began.duration_since(time) <= JUST_BEFORE);
        if leads_up {
            return None;
        }
        return Some(Rejection::Objection(objection));
    }
    // The remaining reasons rest on the job having continued until the cause, so the cause must be certain.
    let began = cause.filter(|cause| cause.is_firm())?.event()?.first_time();
    let is_before = |time: Option<DateTime>| Some(began?.duration_since(time?) >= APART);
    if event.is_failure() || event.is_marked(Mark::Restart) {
        return is_before(event.time())?.then_some(Rejection::Retried);
    }
    let is_caught = event.is_jobs_own() && !event.ended_thread() && !event.is_fatal_error();
    (is_caught && is_before(event.first_time()) != Some(false)).then_some(Rejection::Caught)
}
