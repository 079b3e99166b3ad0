//! Suggests where to look when the input doesn't show the cause. The suggested commands contain only ids that
//! were parsed and never log text, so they are safe to paste into a shell.

use super::findings::Findings;
use crate::diagnose::collect::{Application, Classification, Process};
use crate::diagnose::decide::Ending;
use crate::ids::ContainerId;
use crate::message::{Argument, Text, message};
use crate::pattern::Fact;
use crate::verdict::{Confidence, Finding, NextStep, Outcome};

/// Returns the finding that says why `yarn logs` returned no logs. It takes the first, because Hadoop prints
/// the most precise reason first.
pub(super) fn fetch_failure<'f>(application: &Application, findings: &'f Findings) -> Option<&'f Finding> {
    let matched =
        application.non_containers().flat_map(Process::matches).find(|matched| matched.is_about_logs())?;
    findings
        .consequences
        .iter()
        .chain(&findings.other_problems)
        .find(|finding| finding.pattern == matched.pattern.id)
}

/// The most steps that are taken from a symptom's fixes.
const MAX_SYMPTOM_FIXES: usize = 2;

/// Returns the next steps, best first. `stall` is what the job was stuck in when it ended.
/// `is_forgotten` says that the ResourceManager was asked about the application and doesn't know it.
pub(super) fn suggest(
    application: &Application,
    ending: &Ending,
    findings: &Findings,
    stall: Option<&Finding>,
    is_forgotten: bool,
) -> Vec<NextStep> {
    let stall = stall.filter(|stall| findings.root_cause.is_none() && !stall.fixes.is_empty());
    let mut steps = where_to_look(application, ending, findings, stall.is_some(), is_forgotten);
    if let Some(stall) = stall {
        let safe = stall.fixes.iter().filter(|fix| fix.risk.is_none());
        return safe.map(|fix| NextStep { text: fix.text.clone(), command: None }).chain(steps).collect();
    }
    // A symptom's fixes are only guesses. So they come after the first step, which is the best place to look
    // for the cause.
    let is_unsolved =
        findings.root_cause.is_none() && !steps.is_empty() && fetch_failure(application, findings).is_none();
    if let Some(symptom) =
        findings.consequences.iter().find(|finding| is_unsolved && !finding.fixes.is_empty())
    {
        let safe = symptom.fixes.iter().filter(|fix| fix.risk.is_none()).take(MAX_SYMPTOM_FIXES);
        steps.splice(1..1, safe.map(|fix| NextStep { text: fix.text.clone(), command: None }));
    }
    steps
}

/// `knows_stall` says that the logs show which process stood still, so that no other is suspected.
fn where_to_look(
    application: &Application,
    ending: &Ending,
    findings: &Findings,
    knows_stall: bool,
    is_forgotten: bool,
) -> Vec<NextStep> {
    let is_settled = match &findings.root_cause {
        // If the containers' logs don't show the end, the job may have recovered from the fault.
        Some(_) if ending.outcome == Outcome::Unknown && application.containers().next().is_some() => false,
        Some(cause) => cause.confidence > Confidence::Low,
        None => {
            matches!(ending.outcome, Outcome::Succeeded | Outcome::Running)
                || (ending.outcome == Outcome::Killed && ending.has_status)
        }
    };
    let id = application.id.map_or("APPLICATION_ID".to_owned(), |id| id.to_string());
    let fetch_logs = Some(format!("yarn logs -applicationId {id} | yarndiag"));
    let ask_status = Some(format!("yarn application -status {id} | yarndiag"));
    let has_only_status = application.processes.iter().all(|process| process.role.is_none());
    if ending.hides_job() && has_only_status && application.profile().has_sessions {
        let text = message!(step_session_hides_failure);
        return vec![NextStep { text, command: fetch_logs }];
    }
    let has_only_daemons = application.processes.iter().all(Process::is_daemon);
    if ending.hides_job() && has_only_daemons && application.profile().has_client_mode {
        let text = message!(step_client_mode_hides_failure);
        return vec![NextStep { text, command: ask_status }];
    }
    let mut steps = Vec::new();
    let mut step = |text: Text, command| steps.push(NextStep { text, command });
    if findings.root_cause.as_ref().is_some_and(|cause| cause.fixes.is_empty()) {
        step(message!(step_no_known_fix), Some("yarndiag LOGS --baseline GOOD_LOGS".into()));
    }
    if is_settled {
        return steps;
    }

    // The cluster has logs that could not be read. They come before any guess about a node.
    if ending.partial
        && application.fact(Fact::Fetched).is_some()
        && application.containers().next().is_none()
    {
        step(message!(step_fetch_all_logs), fetch_logs);
        return steps;
    }
    if application.is_client_mode() && !application.has_client() {
        step(message!(step_add_client_output), None);
        // The master ended normally, so asking YARN would add nothing.
        if ending.is_undisclosed() {
            return steps;
        }
    }
    if let Some(fetch_failure) = fetch_failure(application, findings) {
        fetch_failure.fixes.iter().for_each(|fix| step(fix.text.clone(), None));
    } else if application.masters().next().is_none()
        && ending.outcome != Outcome::Stuck
        && application.fact(Fact::Fetched).is_none()
    {
        step(message!(step_fetch_all_logs), fetch_logs);
    }
    if !ending.has_status && !is_forgotten {
        step(message!(step_ask_yarn), ask_status);
    }
    if ending.outcome == Outcome::Stuck {
        step(message!(step_list_nodes), Some("yarn node -list -all".into()));
        return steps;
    }
    if knows_stall {
        return steps;
    }
    let symptoms = application
        .events()
        .filter(|event| matches!(event.classification, Classification::Symptom(_)) && !event.survived);
    let lost = symptoms.filter_map(|event| application.named_by(event)).last();
    // A master that logs only warnings and errors is silent anyway, so its silence doesn't suggest that it
    // was killed.
    let may_have_died = |master: &&Process| {
        findings.root_cause.is_none()
            && (ending.outcome != Outcome::Unknown || ending.signalled || master.logs_at_info())
    };
    let suspect = lost.or_else(|| application.masters().next().filter(may_have_died)?.container);
    if let Some(container) = suspect.filter(|&id| !exited_by_itself(application, id)) {
        let host = application
            .host_of(container)
            .map_or_else(|| message!(its_node).into(), |host| Argument::Host(host.into()));
        step(
            message!(step_check_node, host = host, id = Argument::Code(id.clone())),
            Some(format!("grep {container} \"$HADOOP_LOG_DIR\"/*nodemanager*.log")),
        );
    }
    if let Some(container) = suspect.filter(|&id| exited_by_itself(application, id)) {
        step(
            message!(step_read_log_ends),
            Some(format!("yarn logs -applicationId {id} -containerId {container} -size -4096")),
        );
    }
    // If the ResourceManager has forgotten the application, its log is the only remaining record.
    if is_forgotten || (suspect.is_none() && ending.has_status && application.containers().next().is_some()) {
        step(
            message!(step_check_resource_manager),
            Some(format!("grep {id} \"$HADOOP_LOG_DIR\"/*resourcemanager*.log")),
        );
    }
    steps
}

/// Whether a message gives the container an exit code that no signal causes. A message that names no
/// container is taken to be about the master.
fn exited_by_itself(application: &Application, container: ContainerId) -> bool {
    let is_master = application.masters().any(|master| master.container == Some(container));
    application.events().any(|event| {
        let code = || event.value(Fact::Code).and_then(|code| code.parse::<u8>().ok());
        event
            .classification
            .pattern_match()
            .is_some_and(|matched| matched.pattern.points.is_some() || matched.is_failure())
            && code().is_some_and(|code| (1..128).contains(&code))
            && application.named_by(event).map_or(is_master, |named| named == container)
    })
}
