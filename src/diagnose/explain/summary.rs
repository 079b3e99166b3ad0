//! The verdict in one sentence.

use super::findings::{Findings, dropped};
use crate::diagnose::decide::Ending;
use crate::verdict::{Application, Confidence, Finding, Outcome};

/// `refusal` is why `yarn logs` gave no logs.
pub(super) fn write(
    application: &Application,
    ending: &Ending,
    findings: &Findings,
    refusal: Option<&Finding>,
) -> String {
    // A bare name is often an ordinary word, and would not be read as a name.
    let called = |article: &str| match (&application.name, &application.id) {
        (Some(name), _) => format!("{article} job {name}"),
        (None, Some(id)) => id.clone(),
        (None, None) => format!("{article} job"),
    };
    let job = called("The");
    if let Some(cause) = &findings.root_cause {
        let state = match ending.outcome {
            Outcome::Failed => "failed",
            Outcome::Killed => "was stopped",
            Outcome::Stuck => "is stuck",
            Outcome::Running => "keeps restarting",
            Outcome::Succeeded | Outcome::Unknown => "met an error",
        };
        let doubt = if cause.confidence == Confidence::Low { ", perhaps because of this" } else { "" };
        return format!("{job} {state}{doubt}: {}", cause.title);
    }
    let sentence = match ending.outcome {
        Outcome::Killed if ending.signalled && !ending.has_status => {
            format!("{job} was stopped from outside, and this input doesn't say by whom")
        }
        Outcome::Failed if ending.signalled && findings.consequences.is_empty() => {
            format!("{job} failed when its master was stopped from outside, and this input doesn't say why")
        }
        Outcome::Failed => format!("{job} failed, and this input doesn't say why"),
        Outcome::Stuck => format!("{job} is stuck, and this input doesn't say why"),
        Outcome::Killed => format!("{job} was stopped on request"),
        Outcome::Running => format!("{job} is running where this input ends"),
        Outcome::Succeeded
            if findings.other_problems.iter().any(|finding| finding.pattern == dropped::PATTERN) =>
        {
            format!("{job} succeeded, but it skipped some data, so its output may be incomplete")
        }
        Outcome::Succeeded if findings.other_problems.is_empty() => format!("{job} succeeded"),
        Outcome::Succeeded => format!("{job} succeeded, despite problems on the way"),
        Outcome::Unknown if refusal.is_some() => {
            format!("The logs of {} could not be fetched", called("the"))
        }
        Outcome::Unknown if ending.signalled => {
            format!("{job} had its master stopped from outside, and this input doesn't say why")
        }
        Outcome::Unknown => format!("This input doesn't say how {} ended", called("the")),
    };
    format!("{sentence}.{}", if ending.partial { " A part of the input could not be read." } else { "" })
}
