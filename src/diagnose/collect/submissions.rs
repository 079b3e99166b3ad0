//! Works out which application each part of a client's output is about, if the client submitted several.

use std::collections::BTreeSet;

use super::pattern_match::PatternMatch;
use super::process::Process;
use super::process_event::ProcessEvent;
use crate::ids::ApplicationId;
use crate::pattern::{Fact, Mark, Scope};
use crate::verdict::{Outcome, Role};

/// The facts whose values are ids that contain the application's id.
const IDS: [Fact; 3] = [Fact::Job, Fact::Task, Fact::Container];

/// Returns the application that the event says a client submitted.
fn submitted(event: &ProcessEvent) -> Option<ApplicationId> {
    let submits = |matched: &&PatternMatch| {
        matched.pattern.logged_by == Some(Role::Client) && matched.pattern.mark == Some(Mark::Progress)
    };
    event
        .matches
        .iter()
        .filter(submits)
        .find_map(|matched| ApplicationId::within(&matched.value(Fact::Application)?))
}

/// Returns the application of the job, task or container that a match names.
fn implied(matched: &PatternMatch) -> Option<ApplicationId> {
    IDS.into_iter().find_map(|name| ApplicationId::within(&matched.value(name)?))
}

impl Process<'_> {
    /// Returns the applications that the process belongs to or mentions, the likeliest last.
    pub fn applications(&self) -> Vec<ApplicationId> {
        if let Some(application) =
            self.container.map(|container| container.application).or(self.logs[0].about)
        {
            return vec![application];
        }
        let mut named: Vec<_> = self
            .matches()
            .filter_map(|matched| ApplicationId::within(&matched.value(Fact::Application)?))
            .collect();
        if named.is_empty() {
            named.extend(self.matches().filter_map(implied));
        }
        // If jobs ran in parallel, the user is most likely asking about one that failed.
        let last_submission = self.events.iter().rposition(|event| submitted(event).is_some());
        let since = self.events[last_submission.unwrap_or(0)..].iter().flat_map(|event| &event.matches);
        let failed = since.filter(|matched| {
            matched.pattern.scope == Scope::Job && matched.outcome() == Some(Outcome::Failed)
        });
        named.extend(failed.filter_map(implied));
        named
    }

    /// Returns how many different applications a client says that it submitted.
    pub fn submissions(&self) -> usize {
        self.events.iter().filter_map(submitted).collect::<BTreeSet<_>>().len()
    }

    /// Marks the events that are about another application than `id`: those that name another, and those from
    /// before `id` was submitted.
    ///
    /// `is_chosen_elsewhere` says that another input decided on `id`. The events from the next submission
    /// onwards are then marked too. Otherwise they are kept, because the end of the output is all that is
    /// known about how `id` ended.
    pub(super) fn mark_other_applications(&mut self, id: ApplicationId, is_chosen_elsewhere: bool) {
        if self.submissions() < 2 {
            return;
        }
        let Some(start) = self.events.iter().position(|event| submitted(event) == Some(id)) else { return };
        let next = (start + 1..self.events.len()).find(|&at| submitted(&self.events[at]).is_some());
        let span = start..next.filter(|_| is_chosen_elsewhere).unwrap_or(usize::MAX);
        for (at, event) in self.events.iter_mut().enumerate() {
            let by_id = |matched: &PatternMatch| ApplicationId::within(&matched.value(Fact::Application)?);
            let named = event.matches.iter().find_map(|matched| by_id(matched).or_else(|| implied(matched)));
            event.is_of_other_application = named.map_or(!span.contains(&at), |named| named != id);
        }
    }
}
