//! The rules that look behind the error which ended the job, for an earlier fault that it only follows from.

mod absence;
mod restatement;
mod steps;

use self::absence::behind_absence;
use self::restatement::original;
use self::steps::{behind_bland_error, behind_failed_cleanup};
use super::Rule;
use super::cause::{Cause, Lead, Tie};
use super::inquiry::Inquiry;
use crate::diagnose::collect::{Application, Mention, Process, Reading, Sighting, wording};
use crate::parse::Level;
use crate::pattern::{Mark, Scope, Weight};
use crate::text::words;
use crate::verdict::{Category, Role};

/// Each round goes back by one fault. Real chains have two or three.
const MAX_ROUNDS: usize = 4;
type Find = for<'p, 'a> fn(&'p Application<'a>, &Cause<'p, 'a>) -> Option<Cause<'p, 'a>>;

pub struct EarlierRule {
    pub rule: Rule,
    find: Find,
    /// What the chain says of the error that it looks behind.
    step: &'static str,
}

const fn rule(name: &'static str, find: Find, step: &'static str, text: &'static str) -> EarlierRule {
    EarlierRule { rule: Rule { name, text }, find, step }
}

/// Only the first goes back to another attempt.
#[rustfmt::skip]
pub const RULES: &[EarlierRule] = &[
    rule("leftover", behind_leftover, "An earlier attempt can leave this behind.",
        "The last attempt met only what an earlier one left behind. That attempt ended on this fault."),
    rule("failed-step", behind_bland_error, "This says that work failed, and not why.",
        "The final error only says that the work failed. This fault was logged before it, when a step failed."),
    rule("failed-cleanup", behind_failed_cleanup, "This came from cleaning up after a failure.",
        "The final error came from the code that closes a task, and that task had just failed of this fault."),
    rule("missing-result", behind_absence, "This misses something that an earlier fault kept from being done.",
        "The final error is about something that is missing, and the code that was to provide it had failed of this fault."),
    rule("master-out-of-memory", behind_full_master, "This came while the master was out of memory.",
        "The master ran out of memory first and completed no work afterwards. Its workers and calls failed later."),
    rule("workers-never-started", behind_empty_wait, "This waited for workers that never came.",
        "The job waited for workers, and every one of them died of this fault as it started."),
];

/// The earliest fault that `cause` follows from, with the rule that found it. `None` if it states no
/// fault, and nothing stands behind it.
pub fn look_behind<'p, 'a>(
    application: &'p Application<'a>,
    rule: Rule,
    cause: Cause<'p, 'a>,
) -> Option<(Rule, Cause<'p, 'a>)> {
    let (found_by, mut cause) = follow(application, RULES, cause);
    if is_leftover(&cause)
        && cause.reading().is_known(Weight::Normal)
        && is_quoted_by_yarn(application, &cause)
    {
        // YARN quotes only the last attempt, so without the masters' logs an earlier one may hide.
        cause.tie = Tie::Near;
    }
    if !matches!(cause.reading(), Reading::Known(_)) && wording::is_bland(&message(&cause), "") {
        // An exception at least shows where the program gave up.
        cause = matches!(cause.reading(), Reading::Unknown(_)).then(|| cause.at_most(Tie::Near))?;
    }
    Some((found_by.unwrap_or(rule), cause))
}

/// The same within one attempt.
pub fn first_fault<'p, 'a>(application: &'p Application<'a>, cause: Cause<'p, 'a>) -> Cause<'p, 'a> {
    follow(application, &RULES[1..], cause).1
}

fn follow<'p, 'a>(
    application: &'p Application<'a>,
    rules: &[EarlierRule],
    cause: Cause<'p, 'a>,
) -> (Option<Rule>, Cause<'p, 'a>) {
    let (mut found_by, mut cause) = (None, original(application, cause));
    for _ in 0..MAX_ROUNDS {
        let Some((own, earlier)) = rules.iter().find_map(|own| Some((own, (own.find)(application, &cause)?)))
        else {
            break;
        };
        log::debug!("earlier rule {}: {:?}", own.rule.name, earlier.sighting());
        (found_by, cause) = (Some(own.rule), original(application, cause.on_to(earlier, own.step)));
    }
    (found_by, cause)
}

fn is_leftover(cause: &Cause) -> bool {
    cause.reading().hit().is_some_and(|hit| hit.pattern.leftover)
}

fn is_quoted_by_yarn(application: &Application, cause: &Cause) -> bool {
    let text = cause.sighting().and_then(|sighting| application.process_of(sighting));
    application.masters().next().is_none()
        && text.is_some_and(|text| text.last_statement(Scope::Yarn).is_some())
}

/// What the latest attempt but the last died of, unless that was a leftover too.
pub fn of_earlier_attempts<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let attempts =
        application.masters().skip(1).filter_map(|master| Inquiry::new(application).why_ended(master));
    let firm = attempts
        .filter(|cause| cause.tie > Tie::Near || cause.is_deadly())
        .map(|cause| first_fault(application, cause));
    firm.into_iter().find(|cause| !is_leftover(cause))
}

fn behind_leftover<'p, 'a>(application: &'p Application<'a>, cause: &Cause<'p, 'a>) -> Option<Cause<'p, 'a>> {
    is_leftover(cause).then(|| of_earlier_attempts(application))?
}

fn message(cause: &Cause) -> String {
    match cause.lead {
        Lead::Event(sighting) => sighting.message(),
        Lead::LastLine(_, line) => words::message(&line.statement()).to_owned(),
    }
}

/// The process that met the cause, and its events that did not begin after the cause.
fn before<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<(&'p Process<'a>, Vec<&'p Sighting<'a>>)> {
    let (process, last) = (application.process_with(cause.lead.log())?, cause.sighting());
    // A quiet worker may leave it to its master to log what a task died of.
    let is_quoted = process.role == Some(Role::Master) && cause.hit_worker();
    let process = application.workers_beside(process).last().filter(|_| is_quoted).unwrap_or(process);
    let fingerprint = last.map(|last| Mention::of(last).fingerprint());
    let is_earlier = |own: &&Sighting| {
        own.reading.rank() > 0
            && !(own.after_shutdown || own.is_of_other_application)
            && last.is_none_or(|last| !std::ptr::eq(*own, last) && !last.moment().is_before(&own.onset()))
            && fingerprint != Some(Mention::of(own).fingerprint())
    };
    Some((process, process.sightings.iter().filter(is_earlier).collect()))
}

/// A master that is out of memory stops answering. Its workers then pile up results, or time out.
fn behind_full_master<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let is_memory = |own: &Sighting| own.is_deadly() && own.category() == Some(Category::Memory);
    let last = cause.sighting()?;
    let in_worker = application.process_of(last)?.role == Some(Role::Worker) || last.is_about_worker();
    if !((in_worker && is_memory(last)) || last.reading.is_known(Weight::Low)) {
        return None;
    }
    let is_first = |own: &&Sighting| {
        is_memory(own)
            && own.is_open()
            && own.event.level != Some(Level::Info)
            && !own.may_quote_worker()
            && own.first_time().zip(last.first_time()).is_some_and(|(own, last)| own < last)
    };
    let is_driver = |own: &&Process| {
        own.container.is_none_or(|id| last.container().is_none_or(|other| other.attempt == id.attempt))
    };
    let mut faults = application.witnesses().filter(is_driver).flat_map(|own| &own.sightings);
    faults.find(is_first).map(|own| Cause::new(own, Tie::Likely))
}

fn behind_empty_wait<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let last = cause.sighting()?;
    let process = application
        .process_of(last)
        .filter(|own| own.role != Some(Role::Worker) && !last.is_about_worker())?;
    let is_wait = last.category() == Some(Category::Resources)
        || (last.reading.hit().is_none() && wording::speaks_of_workers(&last.message()));
    let inquiry = Inquiry::new(application);
    let never_ran = |worker: &'p Process<'a>| {
        let has_worked = worker.marked(Mark::Failure).next().is_some();
        inquiry.why_died(worker).filter(|_| !has_worked)
    };
    let deaths: Option<Vec<_>> =
        application.workers_beside(process).take_while(|_| is_wait).map(never_ran).collect();
    deaths?.into_iter().next().map(|cause| cause.at_most(Tie::Likely))
}
