//! The diagnose stage: digests become verdicts. It does no input or output.
//! `docs/architecture.md` tells the reasoning that these modules share.

mod account;
mod application;
mod cause;
mod ending;
mod engine;
mod evidence;
mod fault;
mod finding;
mod inquiry;
mod last_words;
mod next_steps;
mod process;
mod reading;
mod root_cause;
mod sighting;
mod silence;
mod summary;
mod unknown;

use self::account::Account;
use self::application::Application;
use self::ending::Ending;
use self::finding::Writer;
use self::process::Process;
use crate::Library;
use crate::scan::Scanned;
use crate::verdict::{Container, Outcome, SCHEMA_VERSION, Verdict};

/// One verdict for each application, in the order of their ids.
pub(crate) fn verdicts(scanned: &Scanned, library: &Library) -> Vec<Verdict> {
    let applications = Application::all(Process::all(&scanned.logs, library));
    applications.iter().map(|application| verdict(application, scanned, library)).collect()
}

/// The containers and their roles, without a diagnosis.
pub(crate) fn containers(scanned: &Scanned, library: &Library) -> Vec<Container> {
    Process::all(&scanned.logs, library).iter().map(Process::describe).collect()
}

fn verdict(application: &Application, scanned: &Scanned, library: &Library) -> Verdict {
    let concerns = |id: Option<_>| id.is_none() || id == application.id;
    let unread = scanned.warnings.iter().filter(|warning| concerns(warning.application));
    let mut warnings: Vec<_> = unread.map(|warning| warning.text.clone()).collect();
    let partial = !warnings.is_empty();

    let mut ending = Ending::of(application, partial);
    let cause = root_cause::find(application, &ending);
    // A master that can't know how the job went left in good order, right after a fault that ends jobs.
    if ending.is_undisclosed() && cause.is_some() {
        ending.outcome = Outcome::Failed;
    }
    let account = Account::new(&Writer { application, library }, &ending, cause);

    let logs = || application.processes.iter().flat_map(|process| &process.logs);
    if logs().all(|log| log.bytes == 0) {
        warnings.push("every log is empty".into());
    }
    if let dropped @ 1.. = logs().map(|log| log.dropped).sum::<u64>() {
        warnings.push(format!(
            "of many different events the earliest and the latest were kept; counts lack {dropped} in between"
        ));
    }
    if account.left_out > 0 {
        warnings.push(format!("{} lesser findings are not listed", account.left_out));
    }
    let described = application.describe();
    let subject = described.name.as_deref().or(described.id.as_deref());
    Verdict {
        schema_version: SCHEMA_VERSION,
        outcome: ending.outcome,
        summary: summary::of(subject, &ending, &account, partial),
        application: described,
        next_steps: next_steps::of(application, &ending, account.root_cause.as_ref()),
        root_cause: account.root_cause,
        consequences: account.consequences,
        other_problems: account.other_problems,
        harmless: account.harmless,
        containers: application.processes.iter().map(Process::describe).collect(),
        warnings,
    }
}
