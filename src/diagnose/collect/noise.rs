//! Finds the errors that a good run survived, and the events of another run that are such errors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::application::Application;
use super::fault::ClassifiedEvent;
use super::fingerprint::{self, without_numbers};
use super::process_event::ProcessEvent;
use crate::parse::Level;
use crate::stored::UsualNoise;

/// The most signatures that are kept of one run.
const MAX_SIGNATURES: usize = 200;

impl ProcessEvent<'_> {
    /// Returns what an error must share with one in a good run to be the same noise. A fingerprint is not enough: a
    /// pattern has one for every refused connection, and an exception has one whether it was retried or ended the job.
    ///
    /// What is logged during a shutdown has no signature, since it doesn't show that the job can live with the error.
    fn signature(&self) -> Option<String> {
        let is_error =
            self.classification.rank() > 0 && !self.after_shutdown && !self.is_of_other_application;
        is_error.then(|| {
            let level = match self.occurrence.level {
                Some(Level::Error) => "error",
                Some(_) => "lower",
                None => "printed",
            };
            let wording = fingerprint::hash(&[level.into(), without_numbers(&self.headline_message())]);
            UsualNoise::signature(&ClassifiedEvent::new(self).fingerprint(), &wording)
        })
    }
}

impl Application<'_> {
    /// Returns the signatures of the errors. If there are too many, it keeps those that were logged last, because
    /// the rules suspect an error that comes near the end.
    pub fn error_signatures(&self) -> Vec<String> {
        let mut last_times = BTreeMap::new();
        for (signature, event) in self.events().filter_map(|event| Some((event.signature()?, event))) {
            let last_time = last_times.entry(signature).or_default();
            *last_time = event.time().max(*last_time);
        }
        let mut signatures: Vec<_> = last_times.into_iter().collect();
        signatures.sort_by_key(|(_, last_time)| Reverse(*last_time));
        signatures.into_iter().take(MAX_SIGNATURES).map(|(signature, _)| signature).collect()
    }

    /// Gives the objection `UsualNoise` to each event that is such noise, unless something died of it.
    pub fn mark_usual_noise(&self, noise: &UsualNoise) {
        for event in self.events().filter(|event| !event.is_deadly()) {
            let good_runs = event.signature().and_then(|signature| noise.good_runs_with(&signature));
            event.is_usual_noise.set(good_runs.is_some());
        }
    }
}
