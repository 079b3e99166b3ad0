//! Follows an application until it ends.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::application_query::{self, plain_report, restriction};
use super::fallback::{self, report_input, state_in};
use super::fetched::is_unanswered;
use super::manager::{Answer, Managers};
use super::mirror::{Mirror, Round};
use super::replies::{AttemptInfo, FINAL_STATES, STARTING_MILLIS};
use super::web::WebClient;
use super::yarn_command::YarnCommand;
use crate::error::Result;
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, message};
use crate::source::cluster::found::{Followed, Update};
use crate::source::reason::reason_text;
use crate::source::store::Stores;

/// The pause between two requests for the application's state, and the shortest between two rounds.
const PAUSE: Duration = Duration::from_secs(2);
/// A round is followed by a pause this many times as long, so that following takes a small share of the machine.
const PAUSE_FACTOR: u32 = 4;
/// Each container adds this to the pause, because a NodeManager asks the NameNode for every listing.
const PAUSE_PER_CONTAINER: Duration = Duration::from_millis(50);
/// How long the ResourceManagers may fail to answer. Hadoop's own clients wait as long.
const MAX_OUTAGE: Duration = Duration::from_mins(15);

/// Calls `on_update` with what happens to the application, and returns all its inputs once it has ended.
pub fn follow(
    id: ApplicationId,
    stores: &Stores,
    on_update: impl FnMut(Update) -> Result<()>,
) -> Result<Followed> {
    let mut follower = Follower { id, on_update, state: String::new(), report: String::new(), outage: None };
    let managers = Managers::new(stores);
    let first = managers.as_ref().map_err(Clone::clone).and_then(|managers| managers.find_active(id));
    let (answer, copies, saw_end) = match (managers, first) {
        (Ok(managers), Ok(first)) if !first.1.has_ended() => {
            let (last, mirror) = follower.through_web(&managers, Ok(first))?;
            let saw_end = !is_unanswered(&last);
            (last, Some(mirror.copies(true)), saw_end)
        }
        (_, first) => {
            let saw_end = !is_unanswered(&first) || follower.through_command()?;
            (first, None, saw_end)
        }
    };
    let found = fallback::complete(id, application_query::fetch(id, stores, answer, copies))?;
    Ok(Followed { found, saw_end })
}

struct Follower<F> {
    id: ApplicationId,
    on_update: F,
    /// The state and the report that were last passed on.
    state: String,
    report: String,
    /// Since when no ResourceManager has answered.
    outage: Option<Instant>,
}

impl<F: FnMut(Update) -> Result<()>> Follower<F> {
    /// Returns the last answer: the application has ended or is forgotten, or the outage is too long.
    fn through_web(&mut self, managers: &Managers, mut answer: Answer) -> Result<(Answer, Mirror)> {
        let (mut mirror, mut attempts, mut next_round) = (Mirror::default(), Vec::new(), Instant::now());
        let Ok((manager, application)) = &answer else { return Ok((answer, mirror)) };
        let web = manager.web.clone();
        // A restricted report gives the application's age as 0 for ever.
        let end_of_start = Instant::now() + Duration::from_millis(STARTING_MILLIS);
        if application.report.is_restricted() {
            self.tell(message!(follow_only_state, reason = restriction(manager)))?;
        }
        loop {
            let is_over = match &answer {
                Ok((_, application)) => self.has_state(&application.report.state)?,
                Err(gap) => !is_unanswered(&answer) || !self.bears_outage(gap.text.clone())?,
            };
            if is_over {
                // The containers are still writing their last lines.
                sleep(PAUSE);
                self.round(&mut mirror, &answer, &mut attempts, &web);
                return Ok((answer, mirror));
            }
            let start = Instant::now();
            if start >= next_round {
                let round = self.round(&mut mirror, &answer, &mut attempts, &web);
                round.notices.into_iter().try_for_each(|notice| self.tell(notice))?;
                let settled =
                    answer.as_ref().ok().filter(|(_, it)| !it.is_starting() || start > end_of_start);
                let report = settled.map(|(_, application)| plain_report(application, &attempts));
                self.pass_on(report, round.has_changed, &mirror)?;
                let pause = (start.elapsed() * PAUSE_FACTOR).max(PAUSE_PER_CONTAINER * round.requests);
                next_round = Instant::now() + pause;
            }
            sleep(PAUSE);
            answer = match answer.map(|(manager, _)| (manager.application(self.id), manager)) {
                Ok((Ok(Some(application)), manager)) => Ok((manager, application)),
                _ => managers.find_active(self.id),
            };
        }
    }

    /// While no ResourceManager answers, the containers that are known are still read.
    fn round(
        &self,
        mirror: &mut Mirror,
        answer: &Answer,
        attempts: &mut Vec<AttemptInfo>,
        web: &WebClient,
    ) -> Round {
        let Ok((manager, application)) = answer else { return mirror.fetch(web) };
        match manager.attempts(self.id) {
            Ok(listed) => *attempts = listed,
            Err(_) => attempts.extend(
                application.latest_attempt().filter(|it| attempts.last().is_none_or(|last| last.id < it.id)),
            ),
        }
        mirror.find_containers(manager, self.id, attempts, application.has_ended());
        let round = mirror.fetch(web);
        if mirror.find_ended(manager, self.id) { round.merge(mirror.fetch(web)) } else { round }
    }

    /// Follows only the report, with Hadoop's command. Returns whether it saw the end.
    fn through_command(&mut self) -> Result<bool> {
        let Some(yarn) = YarnCommand::find() else { return Ok(false) };
        loop {
            let start = Instant::now();
            match yarn.status(self.id) {
                Ok(status) => {
                    if self.state.is_empty() && !FINAL_STATES.contains(&state_in(&status)) {
                        self.tell(message!(follow_only_state, reason = message!(follow_by_command)))?;
                    }
                    if self.has_state(state_in(&status))? {
                        return Ok(true);
                    }
                    // Every application waits briefly, and this report doesn't say for how long it has.
                    let report = (self.state == "RUNNING").then_some(status);
                    self.pass_on(report, false, &Mirror::default())?;
                }
                Err(error) if self.state.is_empty() || !self.bears_outage(reason_text(&error))? => {
                    return Ok(false);
                }
                Err(_) => {}
            }
            sleep(PAUSE.max(start.elapsed() * PAUSE_FACTOR));
        }
    }

    /// Tells of a new state, and returns whether it is a final one.
    fn has_state(&mut self, state: &str) -> Result<bool> {
        if self.outage.take().is_some() {
            self.tell(message!(follow_manager_is_back))?;
        }
        if self.state != state {
            self.state = state.into();
            let id = Argument::Code(self.id.to_string());
            self.tell(message!(follow_state, application = id, state = Argument::Quote(state.into())))?;
        }
        Ok(FINAL_STATES.contains(&state))
    }

    /// Returns whether to go on although no ResourceManager answers.
    fn bears_outage(&mut self, reason: Text) -> Result<bool> {
        if self.outage.is_none() {
            self.tell(message!(follow_outage, reason = reason, minutes = MAX_OUTAGE.as_secs() / 60))?;
        }
        Ok(self.outage.get_or_insert_with(Instant::now).elapsed() < MAX_OUTAGE)
    }

    /// Passes on the inputs if the report or the logs have changed. Without a new report, the last one stands.
    fn pass_on(&mut self, report: Option<String>, have_logs_changed: bool, mirror: &Mirror) -> Result<()> {
        let report = report.filter(|report| *report != self.report);
        let has_changed = report.is_some() || have_logs_changed;
        self.report = report.unwrap_or(std::mem::take(&mut self.report));
        if !has_changed || self.report.is_empty() {
            return Ok(());
        }
        let logs = mirror.copies(false).logs.into_iter().map(|(_, input)| input);
        (self.on_update)(Update::Inputs(
            [report_input(self.report.clone())].into_iter().chain(logs).collect(),
        ))
    }

    fn tell(&mut self, notice: Text) -> Result<()> {
        (self.on_update)(Update::Notice(notice))
    }
}
