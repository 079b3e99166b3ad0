//! Runs the rules for the outcome and then those for the cause.

use super::cause::Cause;
use super::outcome::Ending;
use super::rule::Rule;
use super::rules;
use crate::diagnose::collect::Application;

/// The result of all rules for one application.
pub struct Decision<'p, 'a> {
    pub ending: Ending<'p, 'a>,
    /// The cause, with the rule that found it.
    pub cause: Option<(Rule, Cause<'p, 'a>)>,
}

impl<'p, 'a> Decision<'p, 'a> {
    /// `partial` says that some of the input could not be read.
    pub fn new(application: &'p Application<'a>, partial: bool) -> Self {
        for process in application.processes.iter().filter(|_| log::log_enabled!(log::Level::Trace)) {
            process.events.iter().for_each(|event| log::trace!("{event:?}"));
        }
        let mut ending = Ending::new(application, partial);
        let cause = rules::find(application, &ending);
        if cause.is_some() {
            ending.note_cause_found();
        }
        Self { ending, cause }
    }
}
