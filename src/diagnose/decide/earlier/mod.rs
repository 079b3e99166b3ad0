//! The rules that look behind the error which ended the job, for an earlier fault that caused it.

mod absence;
mod context;
mod restatement;
mod steps;

use self::absence::behind_absence;
use self::context::cause_message;
use self::restatement::original;
use self::steps::{behind_failed_cleanup, behind_generic_error};
use super::cause::{CausalLink, Cause};
use super::cause_search::CauseSearch;
use super::rule::{Rule, Sentence};
use crate::diagnose::collect::{Application, Classification, Process, ProcessEvent, wording};
use crate::message::message;
use crate::parse::Level;
use crate::pattern::{Mark, Scope, Weight};
use crate::verdict::{Category, Role};

/// The most faults that the rules go back by. Real chains have two or three.
const MAX_ROUNDS: usize = 4;
type Find = for<'p, 'a> fn(&'p Application<'a>, &Cause<'p, 'a>) -> Option<Cause<'p, 'a>>;

pub struct EarlierRule {
    pub rule: Rule,
    find: Find,
    /// What the chain says about the error that this rule looks behind.
    step: Sentence,
}

const fn rule(name: &'static str, find: Find, step: Sentence, text: Sentence) -> EarlierRule {
    EarlierRule { rule: Rule { name, text }, find, step }
}

/// The rules in the order in which they are tried. Only the first goes back to another attempt.
#[rustfmt::skip]
pub const RULES: &[EarlierRule] = &[
    rule("leftover", behind_leftover, || message!(chain_leftover),
        || message!(cause_leftover)),
    rule("failed-step", behind_generic_error, || message!(chain_failed_step),
        || message!(cause_failed_step)),
    rule("failed-cleanup", behind_failed_cleanup, || message!(chain_failed_cleanup),
        || message!(cause_failed_cleanup)),
    rule("missing-result", behind_absence, || message!(chain_missing_result),
        || message!(cause_missing_result)),
    rule("master-out-of-memory", behind_master_out_of_memory, || message!(chain_master_out_of_memory),
        || message!(cause_master_out_of_memory)),
    rule("workers-never-started", behind_wait_for_workers, || message!(chain_workers_never_started),
        || message!(cause_workers_never_started)),
];

/// Returns the earliest fault that `cause` follows from, with the rule that found it. Returns `None` if
/// `cause` is only a generic message, such as "job failed", and no fault was found behind it.
pub fn look_behind<'p, 'a>(
    application: &'p Application<'a>,
    rule: Rule,
    cause: Cause<'p, 'a>,
) -> Option<(Rule, Cause<'p, 'a>)> {
    let (found_by, mut cause) = follow(application, RULES, cause);
    if is_leftover(&cause)
        && cause.classification().is_known(Weight::Normal)
        && is_quoted_by_yarn(application, &cause)
    {
        // YARN quotes only the last attempt. Without the masters' logs, an earlier attempt's fault may be the
        // real cause.
        cause.link = CausalLink::Near;
    }
    if !matches!(cause.classification(), Classification::Known(_))
        && wording::is_generic(&cause_message(&cause), "")
    {
        // An exception at least shows where the program gave up.
        cause = matches!(cause.classification(), Classification::Unknown(_))
            .then(|| cause.at_most(CausalLink::Near))?;
    }
    Some((found_by.unwrap_or(rule), cause))
}

/// Returns the earliest fault in the same attempt that `cause` follows from.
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
        let Some((entry, earlier)) =
            rules.iter().find_map(|entry| Some((entry, (entry.find)(application, &cause)?)))
        else {
            break;
        };
        log::debug!("earlier rule {}: {:?}", entry.rule.name, earlier.event());
        (found_by, cause) = (Some(entry.rule), original(application, cause.on_to(earlier, entry.step)));
    }
    (found_by, cause)
}

fn is_leftover(cause: &Cause) -> bool {
    cause.classification().pattern_match().is_some_and(|matched| matched.pattern.leftover)
}

fn is_quoted_by_yarn(application: &Application, cause: &Cause) -> bool {
    let process = cause.event().and_then(|event| application.process_of(event));
    application.masters().next().is_none()
        && process.is_some_and(|process| process.last_status(Scope::Yarn).is_some())
}

/// Returns what the latest of the earlier attempts died of, skipping attempts that also met only a leftover.
pub fn earlier_attempts_cause<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let attempts =
        application.masters().skip(1).filter_map(|master| CauseSearch::new(application).why_ended(master));
    let firm = attempts
        .filter(|cause| cause.link > CausalLink::Near || cause.is_fatal_error())
        .map(|cause| first_fault(application, cause));
    firm.into_iter().find(|cause| !is_leftover(cause))
}

fn behind_leftover<'p, 'a>(application: &'p Application<'a>, cause: &Cause<'p, 'a>) -> Option<Cause<'p, 'a>> {
    is_leftover(cause).then(|| earlier_attempts_cause(application))?
}

/// Finds a master that ran out of memory before the cause. Such a master stops answering, and its workers
/// then pile up results or time out.
fn behind_master_out_of_memory<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let is_memory =
        |event: &ProcessEvent| event.is_fatal_error() && event.category() == Some(Category::Memory);
    let last = cause.event()?;
    let in_worker = application.process_of(last)?.role == Some(Role::Worker) || last.is_about_worker();
    if !((in_worker && is_memory(last)) || last.classification.is_known(Weight::Low)) {
        return None;
    }
    let is_first = |event: &&ProcessEvent| {
        is_memory(event)
            && event.is_open()
            && event.occurrence.level != Some(Level::Info)
            && !event.may_quote_worker()
            && event.first_time().zip(last.first_time()).is_some_and(|(began, last)| began < last)
    };
    let is_driver = |process: &&Process| {
        process.container.is_none_or(|id| last.container().is_none_or(|other| other.attempt == id.attempt))
    };
    let mut faults = application.job_reporters().filter(is_driver).flat_map(|process| &process.events);
    faults.find(is_first).map(|event| Cause::new(event, CausalLink::Likely))
}

/// If the cause is a wait for workers, finds the fault that killed each of them as it started.
fn behind_wait_for_workers<'p, 'a>(
    application: &'p Application<'a>,
    cause: &Cause<'p, 'a>,
) -> Option<Cause<'p, 'a>> {
    let last = cause.event()?;
    let process = application
        .process_of(last)
        .filter(|process| process.role != Some(Role::Worker) && !last.is_about_worker())?;
    let is_wait = last.category() == Some(Category::Resources)
        || (last.classification.pattern_match().is_none() && wording::speaks_of_workers(&last.message()));
    let search = CauseSearch::new(application);
    let never_ran = |worker: &'p Process<'a>| {
        let has_worked = worker.marked(Mark::Failure).next().is_some();
        search.why_died(worker).filter(|_| !has_worked)
    };
    let deaths: Option<Vec<_>> =
        application.workers_beside(process).take_while(|_| is_wait).map(never_ran).collect();
    deaths?.into_iter().next().map(|cause| cause.at_most(CausalLink::Likely))
}
