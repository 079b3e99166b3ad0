//! Adds what a history knows to finished verdicts, which may be stored ones.

use super::collect::Objection;
use super::decide::Rejection;
use crate::Result;
use crate::privacy::Masked;
use crate::stored::{History, Lookup, Past, UsualNoise};
use crate::verdict::{Confidence, UsualError, Verdict};

/// Gives each verdict its field `history`. Returns a warning for each part of the history that could not be read.
///
/// If a job has usual noise, `decide_again` is called with its verdict's index and that noise. It returns a verdict
/// that takes the noise into account, or `None` if the logs are not at hand.
pub(crate) fn add_history(
    verdicts: &mut [Masked<Verdict>],
    history: &History,
    decide_again: impl Fn(usize, &UsualNoise) -> Option<Masked<Verdict>>,
) -> Result<Vec<String>> {
    let (mut lookup, mut has_new_cause) = (look_up(verdicts, history)?, false);
    for (index, (verdict, past)) in verdicts.iter_mut().zip(&lookup.pasts).enumerate() {
        if let Some(decided) = (!past.noise.is_empty()).then(|| decide_again(index, &past.noise)).flatten() {
            has_new_cause |= cause_of(&decided) != cause_of(verdict);
            *verdict = decided;
        }
    }
    // This is rare, and costs less than keeping the runs of every fault that might become the cause.
    if has_new_cause {
        lookup = look_up(verdicts, history)?;
    }
    let Lookup { pasts, mut warnings } = lookup;
    if verdicts.iter().any(|verdict| verdict.anonymized) {
        warnings.push("an anonymized verdict gets no history, because its names are stand-ins".into());
    }
    for (verdict, past) in verdicts.iter_mut().zip(pasts).filter(|(verdict, _)| !verdict.anonymized) {
        let verdict = verdict.edit();
        add_past(verdict, past);
        verdict.mask_secrets();
    }
    Ok(warnings)
}

fn cause_of(verdict: &Verdict) -> Option<&str> {
    verdict.root_cause.as_ref().map(|cause| cause.fingerprint.as_str())
}

fn look_up(verdicts: &[Masked<Verdict>], history: &History) -> Result<Lookup> {
    history.look_up(verdicts.iter().map(|verdict| (&verdict.application, cause_of(verdict))))
}

fn add_past(verdict: &mut Verdict, Past { mut summary, noise }: Past) {
    if let Some(job) = &mut summary.job {
        for finding in verdict.problems() {
            let is_new = job.usual_noise.iter().all(|listed| listed.fingerprint != finding.fingerprint);
            let good_runs = noise.good_runs_with(&finding.fingerprint).filter(|_| is_new);
            let fingerprint = finding.fingerprint.clone();
            job.usual_noise.extend(good_runs.map(|good_runs| UsualError { fingerprint, good_runs }));
        }
    }
    verdict.history = Some(summary);
    rule_out_noise(verdict, &noise);
}

/// Rules out the other problems whose fingerprints are usual noise. A fingerprint is weaker evidence than the
/// signature that the rules go by, so this is done only beside a cause that is likely anyway.
fn rule_out_noise(verdict: &mut Verdict, noise: &UsualNoise) {
    if verdict.root_cause.as_ref().is_none_or(|cause| cause.confidence == Confidence::Low) {
        return;
    }
    let mut reason = Rejection::Objection(Objection::UsualNoise).text();
    reason.reword(verdict.language, &|_, _| None);
    for problem in verdict.other_problems.iter_mut().filter(|problem| problem.ruled_out.is_none()) {
        if noise.good_runs_with(&problem.fingerprint).is_some() {
            problem.ruled_out = Some(reason.clone());
            let rivals = verdict.reasoning.iter_mut().flat_map(|reasoning| &mut reasoning.rejected);
            rivals
                .filter(|rival| rival.fingerprint == problem.fingerprint)
                .for_each(|rival| rival.reason = reason.clone());
        }
    }
}
