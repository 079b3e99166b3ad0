//! Chooses the root cause from what each process died of. What counts depends on the outcome.

use super::application::Application;
use super::ending::{self, Ending};
use super::inquiry::{Cause, Inquiry, Lead, Tie, best};
use super::process::Process;
use super::reading::Reading;
use super::sighting::Sighting;
use crate::pattern::{Mark, Weight};
use crate::scan::Level;
use crate::verdict::{Category, Outcome};

pub(super) fn find<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application);
    let looping = || {
        let master = application
            .masters()
            .take(1)
            .chain(application.texts())
            .find(|master| ending::is_looping(master))?;
        inquiry.latest_failure(master, None, true)
    };
    let stated = |cause: &Cause| cause.tie == Tie::Stated;
    match ending.outcome {
        Outcome::Succeeded => None,
        Outcome::Failed | Outcome::Stuck => of_failure(application).or_else(looping),
        Outcome::Running => looping(),
        // Someone may have killed it because it was getting nowhere.
        Outcome::Killed => looping().or_else(|| waiting(application)).or_else(|| killer(application)),
        Outcome::Unknown => looping().or_else(|| match application.masters().next() {
            Some(_) if application.status_ignores_job() => of_workers(application).filter(stated),
            Some(_) => of_failure(application)
                .filter(|cause| stated(cause) || cause.reading().is_known(Weight::High)),
            None => of_fragments(application),
        }),
    }
}

fn of_failure<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application);
    let witnesses = application.masters().take(1).chain(application.texts());
    let found = witnesses.filter_map(|process| inquiry.why_ended(process));
    // The master comes first and so wins a tie, unless YARN knows of something graver.
    let cause = best(found, |cause| (cause.tie, cause.reading().is_known(Weight::High)));

    let is_leftover = |cause: &Cause| cause.reading().hit().is_some_and(|hit| hit.pattern.leftover);
    let got_going =
        application.masters().next().is_some_and(|master| master.marked(Mark::Progress).next().is_some());
    let earlier = || {
        let attempts = application.masters().skip(1).filter_map(|master| inquiry.why_ended(master));
        attempts.filter(|cause| cause.tie > Tie::Near).find(|cause| !is_leftover(cause))
    };
    match cause {
        Some(cause) if is_leftover(&cause) => earlier().or(Some(cause)),
        Some(cause) if cause.tie > Tie::Near => Some(cause),
        _ if got_going => cause,
        _ => earlier().map(|cause| cause.at_most(Tie::Likely)).or(cause).or_else(|| {
            let masterless = application.masters().next().is_none() || application.status_ignores_job();
            masterless.then(|| of_workers(application))?
        }),
    }
}

/// For an input without the process that decides: a worker that died, or a task that used up its
/// attempts.
fn of_workers<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application).without_hops();
    let workers = application.workers_beside(application.processes.last()?);
    let found =
        workers.filter_map(|worker| inquiry.why_ended(worker)).filter(|cause| cause.reading().is_fault());
    best(found, |cause| (cause.tie, cause.reading().rank()))
}

/// For a paste or a few logs that don't say how the job ended: the fault that they end on.
fn of_fragments<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application);
    let of_text = |text: &'p Process<'a>| {
        let open = |sighting: &&Sighting| {
            // At INFO a fault was caught, unless it is a retry that the text ends on.
            let loud = sighting.event.level.is_none_or(|level| level > Level::Info)
                || sighting.reading.is_known(Weight::Low);
            matches!(sighting.reading, Reading::Known(_))
                && loud
                && !sighting.survived
                && !sighting.after_shutdown
        };
        let at_any_level =
            text.sightings.iter().rev().filter(open).map(|sighting| Cause::new(sighting, Tie::Near));
        let found = inquiry.why_ended(text).filter(|cause| cause.reading().is_fault());
        // What comes with a lost peer, such as a refused connection, explains nothing.
        let lost_peer = text.sightings.iter().any(|sighting| matches!(sighting.reading, Reading::Symptom(hit) if hit.pattern.weight == Weight::High));
        let telling =
            |cause: &Cause| !lost_peer || !cause.reading().is_known(Weight::Low) || cause.tie > Tie::Near;
        found.filter(telling).or_else(|| best(at_any_level.filter(telling), |cause| cause.reading().rank()))
    };
    let found = application.texts().filter_map(of_text).chain(of_workers(application));
    best(found, |cause| (cause.tie, cause.reading().rank())).map(|cause| {
        // Whoever pasted a bare message or trace chose it as the one that matters.
        let chosen = matches!(cause.lead, Lead::Event(sighting) if sighting.container().is_none() && sighting.event.level.is_none());
        if chosen { Cause { tie: Tie::Likely, ..cause } } else { cause.at_most(Tie::Likely) }
    })
}

/// What a job that never got going was waiting for.
fn waiting<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let said = application.masters().take(1).chain(application.texts()).flat_map(ending::statements);
    let mut stuck =
        said.filter(|statement| statement.outcome == Outcome::Stuck && !statement.sighting.survived);
    stuck
        .find(|statement| statement.sighting.reading.is_fault())
        .map(|statement| Cause::new(statement.sighting, Tie::Likely))
}

fn killer<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let names_killer = |sighting: &&Sighting| matches!(sighting.reading, Reading::Known(hit) if hit.pattern.category == Some(Category::Killed) && hit.pattern.weight != Weight::Low);
    application.sightings().find(names_killer).map(|sighting| Cause::new(sighting, Tie::Stated))
}
