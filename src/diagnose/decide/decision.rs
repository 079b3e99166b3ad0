//! Runs the rules for the outcome and then those for the cause.

use super::cause::{CausalLink, Cause};
use super::outcome::Ending;
use super::rule::Rule;
use super::{rules, stall};
use crate::diagnose::collect::{Application, Objection, ProcessEvent};
use crate::diagnose::timing::{Slowdown, Timing};
use crate::stored::UsualNoise;
use crate::verdict::Outcome;

/// The result of all rules for one application.
pub struct Decision<'p, 'a> {
    pub ending: Ending<'p, 'a>,
    /// The cause, with the rule that found it.
    pub cause: Option<(Rule, Cause<'p, 'a>)>,
    /// The error that would have been the cause, were it not the job's usual noise.
    pub passed_over: Option<&'p ProcessEvent<'a>>,
    pub timing: Timing<'p, 'a>,
    /// The index of the stall among the timing's slowdowns.
    stall: Option<usize>,
}

impl<'p, 'a> Decision<'p, 'a> {
    /// `partial` says that some of the input could not be read. `noise` is the job's, from a history.
    pub fn new(application: &'p Application<'a>, partial: bool, noise: Option<&UsualNoise>) -> Self {
        for process in application.processes.iter().filter(|_| log::log_enabled!(log::Level::Trace)) {
            process.events.iter().for_each(|event| log::trace!("{event:?}"));
        }
        let mut ending = Ending::new(application, partial);
        let (mut cause, mut passed_over) = (rules::find(application, &ending), None);
        if let Some(noise) = noise {
            application.mark_usual_noise(noise);
            // A fault that surely ended the job stays the cause, whatever good runs log. Any other noise gives way to
            // the next suspect, which the logs alone did not choose and which is therefore never certain.
            let suspect =
                cause.as_ref().filter(|(_, cause)| !cause.is_firm()).and_then(|(_, cause)| cause.event());
            if let Some(suspect) = suspect.filter(|event| event.objection() == Some(Objection::UsualNoise)) {
                cause = rules::find(application, &ending)
                    .map(|(rule, next)| (rule, next.at_most(CausalLink::Likely)));
                let is_noise =
                    |(_, next): &(Rule, Cause)| next.event().is_some_and(|next| std::ptr::eq(next, suspect));
                passed_over = (!cause.as_ref().is_some_and(is_noise)).then_some(suspect);
            }
        }
        if cause.is_some() {
            ending.note_cause_found();
        }
        let timing = Timing::new(application, ending.outcome);
        let stall = stall::find(&timing.slowdowns, cause.as_ref().map(|(_, cause)| cause), ending.outcome);
        Self { ending, cause, passed_over, timing, stall }
    }

    /// Returns the slowdown that the job was stuck in when it ended.
    pub fn stall(&self) -> Option<&Slowdown<'p, 'a>> {
        Some(&self.timing.slowdowns[self.stall?])
    }

    /// Whether the stall is the cause, because the job failed and no error says why.
    pub fn is_caused_by_stall(&self) -> bool {
        self.cause.is_none()
            && self.ending.outcome == Outcome::Failed
            && self.stall().is_some_and(stall::is_fault)
    }

    /// Returns the rule that found the cause.
    pub fn cause_rule(&self) -> Option<Rule> {
        self.cause.as_ref().map(|(rule, _)| *rule).or(self.is_caused_by_stall().then_some(stall::STOOD_STILL))
    }
}
