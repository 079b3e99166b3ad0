//! The rules that find the error which ended the job. `earlier` then looks behind that error.

use jiff::SignedDuration;

use super::cause::{Cause, JUST_BEFORE, Tie, best};
use super::inquiry::{Inquiry, TO_OUTPUT};
use super::last_errors::{self, end_of};
use super::outcome::Ending;
use super::{Rule, deaths, earlier, fragment, restarts};
use crate::diagnose::collect::{Application, Hit, Process, Reading, Sighting, engine, wording};
use crate::parse::Thread;
use crate::pattern::{Mark, Pointer, Weight};
use crate::verdict::Category;
use crate::verdict::Outcome::{self, Failed, Killed, Running, Stuck, Unknown};

/// The frames of a last trace and a master's shutdown take no more lines than this.
const TEARDOWN_LINES: u64 = 200;
/// The workers of a job that has failed are stopped within this time.
const TEARDOWN: SignedDuration = SignedDuration::from_secs(10);

pub struct CauseRule {
    pub rule: Rule,
    /// The outcomes that it is tried for. A job that succeeded has no cause.
    outcomes: &'static [Outcome],
    find: for<'p, 'a> fn(&'p Application<'a>, &Ending<'p, 'a>) -> Option<Cause<'p, 'a>>,
}

const fn rule(
    name: &'static str,
    outcomes: &'static [Outcome],
    find: for<'p, 'a> fn(&'p Application<'a>, &Ending<'p, 'a>) -> Option<Cause<'p, 'a>>,
    text: &'static str,
) -> CauseRule {
    CauseRule { rule: Rule { name, text }, outcomes, find }
}

/// The firmest ties come first.
#[rustfmt::skip]
pub const RULES: &[CauseRule] = &[
    rule("last-words", &[Failed, Stuck], last_words,
        "The master, the client or YARN states this fault as it gives up, or points at it."),
    rule("earlier-attempt", &[Failed], earlier_attempt,
        "The last attempt never got going and doesn't say why. The attempt before it ended on this fault."),
    rule("deadly-fault", &[Failed, Stuck, Unknown], deadly_fault,
        "A fault of this kind ends any process, and the master or the client completed no work after it."),
    rule("error-before-exit", &[Failed, Unknown], error_before_exit,
        "The job's own code logged this error once, moments before its process ended."),
    rule("restart-loop", &[Failed, Stuck, Running, Killed, Unknown], |own, _| restarts::cause(own),
        "The job kept restarting, and this is what it failed of the last time."),
    rule("beyond-retries", &[Failed, Stuck, Unknown], deaths::beyond_retries,
        "A task used up its attempts on this fault, or one worker after another died of it."),
    rule("unrecovered-death", &[Failed, Unknown], deaths::unrecovered,
        "This is the last fault that a task or a worker died of, and nothing shows that the job got over it."),
    rule("last-failure", &[Failed, Stuck, Unknown], last_failure,
        "This is the last failure that the master or the client reports, and no restart or work followed it."),
    rule("last-output", &[Failed, Unknown], last_output,
        "The master ended without a word on why, and this is the last thing that it printed."),
    rule("error-before-end", &[Failed, Stuck], error_before_end,
        "Nothing ties a fault to the end. This is the gravest error just before it that nothing speaks against."),
    rule("dead-thread", &[Failed, Stuck], dead_thread,
        "The ending shows only symptoms, and a thread had died of this fault before."),
    rule("shortage", &[Stuck, Killed], shortage,
        "The application never got going, and this is what it was waiting for."),
    rule("kill", &[Killed], kill,
        "This line says who or what stopped it."),
    rule("cut-trace", &[Failed, Stuck, Unknown], cut_trace,
        "The master's log is cut, and what is left of it begins in this trace and ends soon after."),
    rule("excerpt", &[Unknown], excerpt,
        "The input is a part of a log that doesn't say how the job ended. This is the gravest fault that it ends on."),
];

pub fn find<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending<'p, 'a>,
) -> Option<(Rule, Cause<'p, 'a>)> {
    RULES.iter().filter(|own| own.outcomes.contains(&ending.outcome)).find_map(
        |CauseRule { rule, find, .. }| {
            let found = find(application, ending);
            log::debug!(
                "cause rule {}: {:?}",
                rule.name,
                found.as_ref().map(|cause| (cause.tie, cause.sighting()))
            );
            earlier::look_behind(application, *rule, found?)
        },
    )
}

/// The master comes first and so wins a tie, unless YARN knows of something graver.
fn firmest<'p, 'a>(found: impl Iterator<Item = Cause<'p, 'a>>) -> Option<Cause<'p, 'a>> {
    best(found, |cause| (cause.tie, cause.is_deadly()))
}

/// The witnesses whose own errors may be the cause: not those whose last words blame a worker. Without a
/// master or an outcome the input is an excerpt, which has a rule of its own.
fn suspects<'p, 'a>(
    application: &'p Application<'a>,
    ending: &Ending,
) -> impl Iterator<Item = &'p Process<'a>> {
    let is_excerpt = ending.outcome == Unknown && application.masters().next().is_none();
    application.witnesses().filter(move |own| !is_excerpt && !own.points_at(Pointer::Workers))
}

fn last_words<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    firmest(application.witnesses().filter_map(|own| Inquiry::new(application).behind_last_words(own)))
}

fn earlier_attempt<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next()?;
    // A quiet master logs no progress, but an attempt that has workers has got going.
    let got_going =
        master.marked(Mark::Progress).next().is_some() || application.last_workers().next().is_some();
    let says_why = Inquiry::new(application).why_ended(master).is_some();
    (!got_going && !says_why)
        .then(|| earlier::of_earlier_attempts(application))?
        .map(|cause| cause.at_most(Tie::Likely))
}

fn deadly_fault<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_excerpt = ending.outcome == Unknown && application.masters().next().is_none();
    let own_fault = |process| last_errors::deadly(process, end_of(process)).find(|own| !own.hit_worker());
    application.witnesses().filter(|_| !is_excerpt).find_map(own_fault)
}

fn error_before_exit<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let cause = suspects(application, ending).find_map(last_errors::before_exit)?;
    // Without an outcome, nothing shows that the process exited with an error.
    match ending.outcome {
        Failed => Some(cause),
        _ => Some(cause.at_most(Tie::Near))
            .filter(|cause| !cause.sighting().is_some_and(Sighting::is_followed_by_output)),
    }
}

fn last_failure<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let reported = |process: &'p Process<'a>| {
        let cause = Inquiry::new(application).latest_failure(process, end_of(process), false)?;
        let was_retried = engine::logs_giving_up(application.engine) && process.container.is_some();
        // Without an outcome, only a failure of the master's own work, such as a checkpoint, leads.
        let is_last = process.container.is_some()
            && !ending.signalled
            && !cause.hit_worker()
            && cause.chain.is_empty()
            && !cause.sighting().is_some_and(Sighting::recurs)
            && cause.is_within(JUST_BEFORE, process.last_time())
            && application.workers_beside(process).all(|worker| cause.is_within(TEARDOWN, worker.end_time()))
            && !process.logs_at_info();
        (!was_retried && (ending.outcome != Unknown || is_last)).then_some(cause)
    };
    suspects(application, ending).find_map(reported).map(|cause| cause.at_most(Tie::Near))
}

fn last_output<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next().filter(|master| !master.is_live() && !ending.signalled)?;
    let pointer =
        master.last_words().into_iter().find(|word| word.sighting.pointer() == Some(Pointer::Output));
    let printed = match pointer {
        Some(word) => last_errors::last_output(master)?.after(word.sighting, TO_OUTPUT),
        // A script keeps no log. YARN's word that it exited is in the status, if anywhere.
        None if master.last_time().is_none()
            && (ending.outcome == Failed || application.engine.is_none()) =>
        {
            last_errors::last_complaint(master)?
        }
        None => return None,
    };
    // A last line may be anything, so a logged exception says more.
    let is_outdone = printed.sighting().is_none()
        && last_errors::before_end(master).is_some_and(|own| own.reading().is_fault());
    (!is_outdone).then(|| printed.at_most(if ending.outcome == Failed { Tie::Likely } else { Tie::Near }))
}

fn error_before_end<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    // A worker that one node killed is not why a master on another stopped without a word.
    let is_silent = application.masters().next().is_some_and(|master| master.last_words().is_empty());
    let of_witness = |process: &'p Process<'a>| {
        let cause = last_errors::before_end(process)?;
        let is_beside = process.is_daemon() && is_silent && cause.hit_worker();
        let is_suspect = suspects(application, ending).any(|own| std::ptr::eq(own, process));
        (!is_beside && (is_suspect || cause.is_deadly())).then_some(cause)
    };
    firmest(application.witnesses().filter_map(of_witness))
}

fn dead_thread<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_at_work = |own: &&Sighting| {
        own.ended_thread()
            && own.reading.is_fault()
            && own.is_open()
            && !wording::names_housekeeping(&own.value("thread").unwrap_or_default())
    };
    let mut deaths =
        suspects(application, ending).filter(|_| !ending.signalled).flat_map(Process::without_late_deaths);
    deaths.find(is_at_work).map(|death| Cause::new(death, Tie::Near))
}

/// A client may print why its application waits once, and then only that it waits.
fn shortage<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let mut waits =
        application.witnesses().flat_map(Process::statements).filter(|said| said.outcome == Stuck);
    let stated = waits.find(|said| !said.sighting.survived && said.sighting.reading.is_fault());
    let is_shortage = |own: &&Sighting| match own.reading {
        Reading::Known(hit) => matches!(hit.pattern.category, Some(Category::Resources | Category::Node)),
        _ => false,
    };
    let said = application.texts().filter(|_| ending.outcome == Stuck).flat_map(|text| &text.sightings);
    let found =
        stated.map(|said| said.sighting).or_else(|| said.filter(|own| !own.survived).rfind(is_shortage));
    found.map(|sighting| Cause::new(sighting, Tie::Likely))
}

fn kill<'p, 'a>(application: &'p Application<'a>, _: &Ending) -> Option<Cause<'p, 'a>> {
    let names_killer = |own: &&Sighting| {
        let kills =
            |hit: Hit| hit.pattern.category == Some(Category::Killed) || hit.outcome() == Some(Killed);
        own.reading.is_known(Weight::Normal)
            && own.reading.hit().is_some_and(kills)
            && !own.is_of_other_application
    };
    application.sightings().find(names_killer).map(|sighting| Cause::new(sighting, Tie::Stated))
}

/// Once the application has ended in good order, a worker's whole log is no excerpt that someone chose.
fn excerpt<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let is_workers = |cause: &Cause| cause.lead.log().section.name.container.is_some();
    // Neither a task's fault nor a side thread's ends a job whose application then ends in good order.
    let is_aside = |cause: &Cause| cause.sighting().is_some_and(|own| own.event.thread == Thread::Background);
    fragment::cause(application)
        .filter(|cause| !(ending.hides_job() && (is_workers(cause) || is_aside(cause))))
}

/// The tail of a master's log, as the history server shows it, may begin inside the trace of its last words.
fn cut_trace<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next().filter(|_| ending.partial)?;
    let is_cut = |own: &&Sighting| {
        let is_first = own.log.seen.first().is_some_and(|first| std::ptr::eq(first, own.seen));
        let last_line = own.log.last_line.as_ref().map(|last| last.excerpt.place.line);
        let soon_ends = last_line.is_some_and(|last| last <= own.event.end().line + TEARDOWN_LINES);
        is_first
            && soon_ends
            && own.event.level.is_none()
            && own.reading.is_fault()
            && own.objection().is_none()
    };
    master.sightings.iter().find(is_cut).map(|sighting| Cause::new(sighting, Tie::Near))
}
