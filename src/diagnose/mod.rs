//! The diagnose stage, which turns the digests of logs into verdicts. It has three steps. `collect` gathers
//! the events that could be a cause and the facts about them, `decide` chooses the outcome and the cause, and
//! `explain` writes the verdict. `docs/reasoning.md` lists the rules. Beside `decide`, `timing` works
//! out where the time went, for the verdict and for a profile.
//!
//! The stage does no input or output, except that it may search the user's jars for a class, and their history for
//! the job and its cause.

mod collect;
mod decide;
mod errors;
mod explain;
mod history;
mod notes;
mod overview;
mod timing;

use jiff::civil::DateTime;

#[cfg(test)]
pub(crate) use self::collect::fault::IDENTITY;
use self::collect::{Application, Process};
use self::decide::{Decision, Ending};
pub(crate) use self::errors::{ErrorDescription, describe_error};
pub use self::explain::Baseline;
pub(crate) use self::history::add_history;
pub(crate) use self::notes::add_notes;
use self::overview::cause_time;
pub(crate) use self::overview::{Overview, Question};
use crate::format::Warning;
use crate::ids::ApplicationId;
use crate::parse::Digests;
use crate::privacy::Masked;
use crate::stored::{History, UsualNoise};
use crate::verdict::{Container, Outcome, Profile, Verdict};
use crate::{Jars, Library, Result};

/// What a diagnosis may use besides the logs, and what else it should give. Start from the default, and set its fields.
#[derive(Default)]
#[non_exhaustive]
pub struct Extras {
    /// Searched if the cause is about a class.
    pub jars: Jars,
    /// A good run, for [`Verdict::baseline`].
    pub baseline: Option<Baseline>,
    /// A scan's lines, for [`Verdict::history`]. The errors that they show to be a job's usual noise count against
    /// being the cause.
    pub history: Option<History>,
    /// Whether verdicts keep the lines around their evidence, which a page and whole traces need.
    pub passages: bool,
    /// Whether verdicts say how their outcome and cause were chosen, in [`Verdict::reasoning`].
    pub reasoning: bool,
}

/// Returns one verdict for each application, in the order of their ids, and a warning for each part of the history
/// that could not be read.
pub(crate) fn verdicts(
    digests: &Digests,
    library: &Library,
    extras: &Extras,
) -> Result<(Vec<Masked<Verdict>>, Vec<String>)> {
    verdicts_on(&collect::applications(digests, library), digests, library, extras)
}

fn verdicts_on(
    applications: &[Application],
    digests: &Digests,
    library: &Library,
    extras: &Extras,
) -> Result<(Vec<Masked<Verdict>>, Vec<String>)> {
    let mut verdicts: Vec<_> =
        applications.iter().map(|application| verdict(application, digests, library, extras, None)).collect();
    let Some(history) = &extras.history else { return Ok((verdicts, Vec::new())) };
    let warnings = add_history(&mut verdicts, history, |index, noise| {
        Some(verdict(&applications[index], digests, library, extras, Some(noise)))
    })?;
    Ok((verdicts, warnings))
}

/// What a scan's line says about an application's logs, besides the verdict.
#[derive(Default)]
pub(crate) struct ScanFacts {
    /// The latest time in them.
    pub time: Option<DateTime>,
    /// The signatures of their errors, if the application succeeded.
    pub survived: Vec<String>,
}

/// Like [`verdicts`] without extras, but also returns what a scan needs.
pub(crate) fn dated_verdicts(digests: &Digests, library: &Library) -> Vec<(Masked<Verdict>, ScanFacts)> {
    let applications = collect::applications(digests, library);
    let dated = |application: &Application| {
        let time = application.processes.iter().filter_map(Process::last_time).max();
        let verdict = verdict(application, digests, library, &Extras::default(), None);
        let survived = (verdict.outcome == Outcome::Succeeded).then(|| application.error_signatures());
        (verdict, ScanFacts { time, survived: survived.unwrap_or_default() })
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
        let (input_warnings, decision) = decide(application, digests, None);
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

/// Describes the processes, and answers the question.
pub(crate) fn overview(digests: &Digests, library: &Library, question: Question) -> Result<Overview> {
    let applications = collect::applications(digests, library);
    let mut overview = Overview::new(&applications);
    match question {
        Question::Nothing => {}
        Question::Causes(extras) => {
            let (verdicts, warnings) = verdicts_on(&applications, digests, library, extras)?;
            let causes =
                applications.iter().zip(&verdicts).filter_map(|(it, verdict)| cause_time(it, verdict));
            (overview.causes, overview.warnings) = (causes.collect(), warnings);
        }
        Question::UsualNoise(history) => {
            let describe = |application| decide(application, digests, None).1.timing.describe(application);
            overview.look_up_noise(&applications.iter().map(describe).collect::<Vec<_>>(), history)?;
        }
    }
    Ok(overview)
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
    noise: Option<&UsualNoise>,
) -> Masked<Verdict> {
    let (input_warnings, decision) = decide(application, digests, noise);
    explain::verdict(application, &decision, &input_warnings, &digests.secrets, library, extras)
}

/// Returns the warnings about an application's input, and the decision on it.
fn decide<'d, 'p, 'a>(
    application: &'p Application<'a>,
    digests: &'d Digests,
    noise: Option<&UsualNoise>,
) -> (Vec<&'d Warning>, Decision<'p, 'a>) {
    let concerns =
        |warning: &&Warning| warning.application.is_none() || warning.application == application.id;
    let input_warnings: Vec<_> = digests.warnings.iter().filter(concerns).collect();
    let decision = Decision::new(application, input_warnings.iter().any(|warning| warning.is_loss()), noise);
    (input_warnings, decision)
}
