//! The diagnose stage: digests become verdicts. Its only input is a look into a user's jars.
//! `docs/architecture.md` tells the reasoning that these modules share.

mod account;
mod application;
mod cause;
mod comparison;
mod disclosed;
mod ending;
mod engine;
mod evidence;
mod fault;
mod finding;
mod fragment;
mod inquiry;
mod last_words;
mod next_steps;
mod passages;
mod process;
mod reading;
mod root_cause;
mod sighting;
mod silence;
mod story;
mod summary;
mod unknown;

use jiff::civil::DateTime;

use self::account::Account;
use self::application::Application;
pub use self::comparison::Baseline;
use self::ending::Ending;
use self::finding::Writer;
use self::process::Process;
use self::story::Story;
use crate::format::Warning;
use crate::ids::ApplicationId;
use crate::scan::Scanned;
use crate::verdict::{Container, Outcome, Verdict};
use crate::{Extras, Library};

/// One verdict for each application, in the order of their ids.
pub(crate) fn verdicts(scanned: &Scanned, library: &Library, extras: &Extras) -> Vec<Verdict> {
    let applications = Application::all(scanned, library);
    applications.iter().map(|application| verdict(application, scanned, library, extras)).collect()
}

/// The same, each with the latest time in its logs.
pub(crate) fn dated_verdicts(scanned: &Scanned, library: &Library) -> Vec<(Verdict, Option<DateTime>)> {
    let applications = Application::all(scanned, library);
    let dated = |application: &Application| {
        let time = application.processes.iter().filter_map(Process::last_time).max();
        (verdict(application, scanned, library, &Extras::default()), time)
    };
    applications.iter().map(dated).collect()
}

/// The applications that would get a verdict, as far as they have ids.
pub(crate) fn applications(scanned: &Scanned, library: &Library) -> Vec<ApplicationId> {
    let applications = Application::all(scanned, library);
    applications.iter().filter_map(|application| application.id).collect()
}

/// Each application as a run to compare others with.
pub(crate) fn baselines(scanned: &Scanned, library: &Library) -> Vec<Baseline> {
    let applications = Application::all(scanned, library);
    let outcome =
        |application| Ending::of(application, scanned.warnings.iter().any(Warning::is_loss)).outcome;
    applications.iter().map(|application| Baseline::of(application, outcome(application), library)).collect()
}

/// The containers and their roles, without a diagnosis.
pub(crate) fn containers(scanned: &Scanned, library: &Library) -> Vec<Container> {
    Process::all(&scanned.logs, library).iter().map(Process::list).collect()
}

fn verdict(application: &Application, scanned: &Scanned, library: &Library, extras: &Extras) -> Verdict {
    let concerns = |id: Option<_>| id.is_none() || id == application.id;
    let unread = scanned.warnings.iter().filter(|warning| concerns(warning.application));
    let partial = unread.clone().any(Warning::is_loss);
    let is_forgotten = unread.clone().any(Warning::says_forgotten) || application.fact("forgotten").is_some();
    let mut warnings: Vec<_> = unread.map(|warning| warning.text.clone()).collect();

    let mut ending = Ending::of(application, partial);
    let cause = root_cause::find(application, &ending);
    // A master that can't know how the job went left in good order, right after a fault that ends jobs.
    if ending.is_undisclosed() && cause.is_some() {
        ending.outcome = Outcome::Failed;
    }
    let writer = Writer { application, library, succeeded: ending.outcome == Outcome::Succeeded };
    let mut account = Account::new(&writer, &ending, cause, &extras.jars);
    let story = Story::of(&writer, &account);
    account.other_problems.splice(..0, story.vanished);
    let (baseline, uncompared) = extras.baseline.as_ref().map(|good| good.compare(&writer)).unzip();

    for text in application.texts().filter(|text| text.submissions() > 1) {
        warnings.push(format!(
            "{} submitted {} applications; --app ID leaves out the others' records",
            text.logs[0].section.origin.name,
            text.submissions()
        ));
    }
    let logs = || application.processes.iter().flat_map(|process| &process.logs);
    if logs().all(|log| log.bytes == 0) {
        warnings.push("every log is empty".into());
    }
    if let dropped @ 1.. = logs().map(|log| log.dropped).sum::<u64>() {
        warnings.push(format!(
            "of many different events the earliest and the latest were kept; counts lack {dropped} in between"
        ));
    }
    if logs().flat_map(|log| &log.seen).any(|seen| seen.elsewhere.count > 0) {
        warnings.push(
            "of many workers that logged the same, the earliest and the latest were examined and the others counted".into(),
        );
    }
    for (count, what) in [
        (account.left_out, "lesser findings"),
        (story.left_out, "earlier attempts, failed jobs and restart loops"),
        (uncompared.unwrap_or(0), "lesser events that the good run lacks"),
    ] {
        warnings.extend((count > 0).then(|| format!("{count} {what} are not listed")));
    }
    let described = application.describe();
    let summary = summary::of(&described, &ending, &account, next_steps::refusal(application, &account));
    let mut verdict = Verdict {
        next_steps: next_steps::of(application, &ending, &account, is_forgotten),
        root_cause: account.root_cause,
        consequences: account.consequences,
        other_problems: account.other_problems,
        harmless: account.harmless,
        timeline: story.timeline,
        failed_jobs: story.failed_jobs,
        baseline,
        containers: application.processes.iter().map(Process::describe).collect(),
        partial,
        warnings,
        ..Verdict::bare(described, ending.outcome, summary)
    };
    if extras.passages {
        verdict.passages = passages::of(&verdict, application);
    }
    verdict.mask_with(&disclosed::by(application));
    verdict
}
