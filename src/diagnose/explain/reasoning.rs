//! What `--why` says: the rules that decided, the way from the ending to the cause, and the rivals.

use super::evidence;
use super::findings::Findings;
use crate::diagnose::decide::{CauseSource, Decision, Rejection, Rule};
use crate::message::{Text, message};
use crate::verdict::{ChainLink, Evidence, Finding, Reasoning, Rival, Ruling};

pub(super) fn describe(decision: &Decision, findings: &Findings) -> Reasoning {
    let ruling = |rule: Rule, evidence| Ruling { rule: rule.name.into(), text: (rule.text)(), evidence };
    let ending = &decision.ending;
    let said = ending.report.map(|status| {
        evidence::line_of(status.event.log, &status.matched.found.excerpt, status.event.occurrence.time)
    });
    let best = findings.root_cause.as_ref().and_then(|cause| cause.evidence.first());
    let steps = decision.cause.iter().flat_map(|(_, cause)| &cause.chain);
    let mut chain: Vec<_> =
        steps.map(|step| ChainLink { text: (step.text)(), evidence: line(step.source) }).collect();
    chain.extend(best.map(|best| ChainLink { text: message!(chain_states_cause), evidence: best.clone() }));
    Reasoning {
        outcome: ruling(ending.rule, said),
        cause: decision.cause.as_ref().map(|(rule, _)| ruling(*rule, best.cloned())),
        chain,
        rejected: rejected_faults(findings),
    }
}

fn line(source: CauseSource) -> Evidence {
    let occurrence = source.event().map(|event| event.occurrence);
    let line = source.classification().excerpt().or(occurrence.map(|occurrence| &occurrence.headline));
    evidence::line_of(
        source.log(),
        line.expect("a last line is its own classification"),
        occurrence.and_then(|occurrence| occurrence.time),
    )
}

/// Every listed fault. Symptoms never compete, and noise only if it looks like an error.
fn rejected_faults(findings: &Findings) -> Vec<Rival> {
    let rival = |finding: &Finding, reason: &Text| Rival {
        fingerprint: finding.fingerprint.clone(),
        title: finding.title.clone(),
        reason: finding.ruled_out.as_ref().unwrap_or(reason).clone(),
    };
    let undecided = if findings.root_cause.is_some() {
        message!(rejected_weaker_link)
    } else {
        message!(rejected_no_link)
    };
    let is_alarming = |finding: &&Finding| {
        finding.evidence.iter().any(|line| line.text.contains("Exception") || line.text.contains("ERROR"))
    };
    let followed = findings
        .consequences
        .iter()
        .filter(|finding| finding.ruled_out.is_some())
        .map(|finding| rival(finding, &undecided));
    let problems = findings.other_problems.iter().map(|finding| rival(finding, &undecided));
    let noise = findings
        .harmless
        .iter()
        .filter(is_alarming)
        .map(|finding| rival(finding, &Rejection::Harmless.text()));
    followed.chain(problems).chain(noise).collect()
}
