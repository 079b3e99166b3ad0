//! The diagnose stage, which turns the digests of logs into verdicts. It has three steps. `collect` gathers
//! the events that could be a cause and the facts about them, `decide` chooses the outcome and the cause, and
//! `explain` writes the verdict. `docs/reasoning.md` lists the rules. Beside `decide`, `timing` works
//! out where the time went, for the verdict and for a profile.
//!
//! The stage does no input or output, except that it may search the jars that the user gave for a class.

mod collect;
mod decide;
mod explain;
mod notes;
mod timing;

use jiff::civil::DateTime;

#[cfg(test)]
pub(crate) use self::collect::fault::IDENTITY;
use self::collect::{Application, Process};
use self::decide::{Decision, Ending};
pub use self::explain::Baseline;
pub(crate) use self::notes::add_notes;
use crate::format::Warning;
use crate::ids::ApplicationId;
use crate::parse::Digests;
use crate::privacy::Masked;
use crate::verdict::{Container, Profile, Verdict};
use crate::{Jars, Library};

/// What a diagnosis may use besides the logs, and what else it should give. Start from the default, and set its fields.
#[derive(Default)]
#[non_exhaustive]
pub struct Extras {
    /// Searched if the cause is about a class.
    pub jars: Jars,
    /// A good run, for [`Verdict::baseline`].
    pub baseline: Option<Baseline>,
    /// Whether verdicts keep the lines around their evidence, which a page and whole traces need.
    pub passages: bool,
    /// Whether verdicts say how their outcome and cause were chosen, in [`Verdict::reasoning`].
    pub reasoning: bool,
}

/// Returns one verdict for each application, in the order of their ids.
pub(crate) fn verdicts(digests: &Digests, library: &Library, extras: &Extras) -> Vec<Masked<Verdict>> {
    let applications = collect::applications(digests, library);
    applications.iter().map(|application| verdict(application, digests, library, extras)).collect()
}

/// Like [`verdicts`] without extras, but also returns the latest time in each application's logs.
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

/// Returns one profile for each application, in the order of their ids.
pub(crate) fn profiles(
    digests: &Digests,
    library: &Library,
    baseline: Option<&Baseline>,
) -> Vec<Masked<Profile>> {
    let profile = |application: &Application| {
        let (input_warnings, decision) = decide(application, digests);
        explain::profile(application, &decision, &input_warnings, &digests.secrets, library, baseline)
    };
    collect::applications(digests, library).iter().map(profile).collect()
}

/// Returns the ids of the applications that would get a verdict. Those without an id are left out.
pub(crate) fn applications(digests: &Digests, library: &Library) -> Vec<ApplicationId> {
    let applications = collect::applications(digests, library);
    applications.iter().filter_map(|application| application.id).collect()
}

/// Turns each application into a baseline that other runs can be compared with.
pub(crate) fn baselines(digests: &Digests, library: &Library) -> Vec<Baseline> {
    let applications = collect::applications(digests, library);
    let outcome =
        |application| Ending::new(application, digests.warnings.iter().any(Warning::is_loss)).outcome;
    applications
        .iter()
        .map(|application| Baseline::new(application, outcome(application), &digests.secrets, library))
        .collect()
}

/// Lists the containers and their roles, without a diagnosis.
pub(crate) fn containers(digests: &Digests, library: &Library) -> Vec<Container> {
    Process::all(&digests.logs, library).iter().map(Process::list).collect()
}

fn verdict(
    application: &Application,
    digests: &Digests,
    library: &Library,
    extras: &Extras,
) -> Masked<Verdict> {
    let (input_warnings, decision) = decide(application, digests);
    explain::verdict(application, &decision, &input_warnings, &digests.secrets, library, extras)
}

/// Returns the warnings about an application's input, and the decision on it.
fn decide<'d, 'p, 'a>(
    application: &'p Application<'a>,
    digests: &'d Digests,
) -> (Vec<&'d Warning>, Decision<'p, 'a>) {
    let concerns =
        |warning: &&Warning| warning.application.is_none() || warning.application == application.id;
    let input_warnings: Vec<_> = digests.warnings.iter().filter(concerns).collect();
    let decision = Decision::new(application, input_warnings.iter().any(|warning| warning.is_loss()));
    (input_warnings, decision)
}
