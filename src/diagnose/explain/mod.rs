//! The third step of a diagnosis. It writes the decision up as a verdict: the findings, the timeline, the
//! next steps and the reasoning. It changes nothing that was decided.

mod comparison;
mod durations;
pub mod event_secrets;
mod evidence;
mod findings;
mod next_steps;
mod passages;
mod profile;
mod reasoning;
mod slowdowns;
mod structure;
mod summary;
mod timeline;
mod unknown;
mod warnings;
mod writer;

pub use self::comparison::Baseline;
use self::findings::Findings;
pub use self::profile::profile;
use self::timeline::Timeline;
use self::writer::FindingWriter;
use super::Extras;
use super::collect::Application;
use super::decide::Decision;
use crate::Library;
use crate::format::Warning;
use crate::message::message;
use crate::pattern::Fact;
use crate::privacy::Masked;
use crate::privacy::secrets::KnownSecrets;
use crate::verdict::{Outcome, Verdict};

/// Writes an application's verdict, with all secrets masked.
///
/// `input_warnings` say what could not be read of the application's input. `secrets` are those that the parse
/// stage found in the input.
pub fn verdict<'p, 'a>(
    application: &'p Application<'a>,
    decision: &Decision<'p, 'a>,
    input_warnings: &[&Warning],
    secrets: &KnownSecrets,
    library: &'a Library,
    extras: &Extras,
) -> Masked<Verdict> {
    let ending = &decision.ending;
    let (timing, stall) = (&decision.timing, decision.stall());
    let writer =
        FindingWriter { application, library, succeeded: ending.outcome == Outcome::Succeeded, stall };
    let mut findings = Findings::new(&writer, decision, &extras.jars);
    let timeline = Timeline::new(&writer, &findings);
    findings.other_problems.splice(..0, timeline.vanished);
    findings.other_problems.splice(..0, slowdowns::no_records(&writer, timing));
    let other_slowdowns = slowdowns::others(&writer, timing, stall, ending.outcome);
    let stall = stall.filter(|_| !decision.is_caused_by_stall()).map(|slowdown| {
        let stall = slowdowns::finding(&writer, timing, slowdown);
        findings.root_cause.iter_mut().for_each(|cause| slowdowns::join_to_cause(slowdown, &stall, cause));
        stall
    });
    let (baseline, new_events_left_out) =
        extras.baseline.as_ref().map(|good| good.compare(&writer, timing)).unzip();

    let mut warnings: Vec<_> = input_warnings.iter().map(|warning| warning.message.clone()).collect();
    warnings.extend(warnings::about_logs(application));
    let new_events_left_out = new_events_left_out.unwrap_or(0);
    warnings.extend(
        (findings.left_out > 0).then(|| message!(warning_findings_left_out, count = findings.left_out)),
    );
    warnings.extend(
        (timeline.left_out > 0).then(|| message!(warning_timeline_left_out, count = timeline.left_out)),
    );
    warnings.extend(
        (new_events_left_out > 0).then(|| message!(warning_new_events_left_out, count = new_events_left_out)),
    );
    let is_forgotten = input_warnings.iter().any(|warning| warning.says_forgotten())
        || application.fact(Fact::Forgotten).is_some();
    let described = timing.describe(application);
    let summary =
        summary::write(&described, ending, &findings, next_steps::fetch_failure(application, &findings));
    let mut verdict = Verdict {
        next_steps: next_steps::suggest(application, ending, &findings, stall.as_ref(), is_forgotten),
        stall,
        slowdowns: other_slowdowns,
        reasoning: extras.reasoning.then(|| reasoning::describe(decision, &findings)),
        root_cause: findings.root_cause,
        consequences: findings.consequences,
        other_problems: findings.other_problems,
        harmless: findings.harmless,
        timeline: timeline.entries,
        failed_jobs: timeline.failed_jobs,
        baseline,
        containers: application.describe_containers(),
        partial: ending.partial,
        warnings,
        ..Verdict::new(described, ending.outcome, summary)
    };
    if extras.passages {
        verdict.passages = passages::select(&verdict, application);
    }
    let event_secrets = event_secrets::collect(application);
    let baseline_secrets = extras.baseline.iter().map(|good| &good.secrets);
    verdict.mask_with(&baseline_secrets.chain([secrets, &event_secrets]).collect::<Vec<_>>());
    Masked::already_masked(verdict)
}
