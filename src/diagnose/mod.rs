//! The diagnose stage: digests become verdicts, in three steps. `collect` gathers the candidates and the
//! facts about them, `decide` chooses the outcome and the cause, and `explain` writes the verdict.
//! `docs/reasoning.md` tells the rules. The stage's only input is a look into a user's jars.

mod collect;
mod decide;
mod explain;

use jiff::civil::DateTime;

#[cfg(test)]
pub(crate) use self::collect::fault::IDENTITY;
use self::collect::{Application, Process};
use self::decide::{Decision, Ending};
pub use self::explain::Baseline;
use crate::format::Warning;
use crate::ids::ApplicationId;
use crate::parse::Digests;
use crate::privacy::Masked;
use crate::verdict::{Container, Verdict};
use crate::{Extras, Library};

/// One verdict for each application, in the order of their ids.
pub(crate) fn verdicts(digests: &Digests, library: &Library, extras: &Extras) -> Vec<Masked<Verdict>> {
    let applications = collect::applications(digests, library);
    applications.iter().map(|application| verdict(application, digests, library, extras)).collect()
}

/// The same, each with the latest time in its logs.
pub(crate) fn dated_verdicts(
    digests: &Digests,
    library: &Library,
) -> Vec<(Masked<Verdict>, Option<DateTime>)> {
    let applications = collect::applications(digests, library);
    let dated = |application: &Application| {
        let time = application.processes.iter().filter_map(Process::last_time).max();
        (verdict(application, digests, library, &Extras::default()), time)
    };
    applications.iter().map(dated).collect()
}

/// The applications that would get a verdict, as far as they have ids.
pub(crate) fn applications(digests: &Digests, library: &Library) -> Vec<ApplicationId> {
    let applications = collect::applications(digests, library);
    applications.iter().filter_map(|application| application.id).collect()
}

/// Each application as a run to compare others with.
pub(crate) fn baselines(digests: &Digests, library: &Library) -> Vec<Baseline> {
    let applications = collect::applications(digests, library);
    let outcome =
        |application| Ending::new(application, digests.warnings.iter().any(Warning::is_loss)).outcome;
    applications
        .iter()
        .map(|application| Baseline::new(application, outcome(application), &digests.secrets, library))
        .collect()
}

/// The containers and their roles, without a diagnosis.
pub(crate) fn containers(digests: &Digests, library: &Library) -> Vec<Container> {
    Process::all(&digests.logs, library).iter().map(Process::list).collect()
}

fn verdict(
    application: &Application,
    digests: &Digests,
    library: &Library,
    extras: &Extras,
) -> Masked<Verdict> {
    let concerns =
        |warning: &&Warning| warning.application.is_none() || warning.application == application.id;
    let unread: Vec<_> = digests.warnings.iter().filter(concerns).collect();
    let decision = Decision::new(application, unread.iter().any(|warning| warning.is_loss()));
    explain::verdict(application, &decision, &unread, &digests.secrets, library, extras)
}
