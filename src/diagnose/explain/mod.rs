//! The third step: the decision is written up as findings, a timeline, next steps and the reasoning.

mod account;
mod comparison;
mod disclosed;
mod evidence;
mod finding;
mod next_steps;
mod passages;
mod reasoning;
mod story;
mod structure;
mod summary;
mod unknown;
mod warnings;

use self::account::Account;
pub use self::comparison::Baseline;
use self::finding::Writer;
use self::story::Story;
use super::collect::Application;
use super::decide::Decision;
use crate::format::Warning;
use crate::privacy::secrets::Known;
use crate::verdict::{Outcome, Verdict};
use crate::{Extras, Library};

/// `unread` tells what could not be read of this application's input, and `secrets` are those that it marks.
pub fn verdict<'p, 'a>(
    application: &'p Application<'a>,
    decision: &Decision<'p, 'a>,
    unread: &[&Warning],
    secrets: &Known,
    library: &'a Library,
    extras: &Extras,
) -> Verdict {
    let ending = &decision.ending;
    let writer = Writer { application, library, succeeded: ending.outcome == Outcome::Succeeded };
    let mut account = Account::new(&writer, decision, &extras.jars);
    let story = Story::of(&writer, &account);
    account.other_problems.splice(..0, story.vanished);
    let (baseline, uncompared) = extras.baseline.as_ref().map(|good| good.compare(&writer)).unzip();

    let mut warnings: Vec<_> = unread.iter().map(|warning| warning.text.clone()).collect();
    warnings.extend(warnings::about_logs(application));
    for (count, what) in [
        (account.left_out, "lesser findings"),
        (story.left_out, "earlier attempts, failed jobs and restart loops"),
        (uncompared.unwrap_or(0), "lesser events that the good run lacks"),
    ] {
        warnings.extend((count > 0).then(|| format!("{count} {what} are not listed")));
    }
    let is_forgotten =
        unread.iter().any(|warning| warning.says_forgotten()) || application.fact("forgotten").is_some();
    let described = application.describe();
    let summary = summary::of(&described, ending, &account, next_steps::refusal(application, &account));
    let mut verdict = Verdict {
        next_steps: next_steps::of(application, ending, &account, is_forgotten),
        reasoning: extras.reasoning.then(|| reasoning::of(decision, &account)),
        root_cause: account.root_cause,
        consequences: account.consequences,
        other_problems: account.other_problems,
        harmless: account.harmless,
        timeline: story.timeline,
        failed_jobs: story.failed_jobs,
        baseline,
        containers: application.describe_containers(),
        partial: ending.partial,
        warnings,
        ..Verdict::bare(described, ending.outcome, summary)
    };
    if extras.passages {
        verdict.passages = passages::of(&verdict, application);
    }
    let disclosed = disclosed::by(application);
    let of_good_run = extras.baseline.iter().map(|good| &good.secrets);
    verdict.mask_with(&of_good_run.chain([secrets, &disclosed]).collect::<Vec<_>>());
    verdict
}
