//! Names the machines to suspect, if a fault belongs to a machine or happened on only one.

use std::collections::{BTreeMap, BTreeSet};

use super::affected::AffectedProcess;
use crate::diagnose::collect::{Application, Fault, PatternMatch};
use crate::message::{Argument, message};
use crate::pattern::Fact;
use crate::verdict::{Category, Detail, Finding, Fix, Owner, Role};

/// How many failures on one host make it a suspect. One bad record also fails repeatedly on one host, so
/// fewer prove nothing.
const MIN_FAILURES: u64 = 3;

/// Fills in the finding's `hosts`. If the fault singles out one host, it also adds a detail that says so and,
/// where a machine could be to blame, a fix.
pub(super) fn name_suspects(
    finding: &mut Finding,
    application: &Application,
    fault: &Fault,
    succeeded: bool,
) {
    let affected = fault.events.iter().map(|&classified| AffectedProcess::new(application, classified));
    // An event that names no host only repeats one that does.
    let mut located: Vec<_> = affected.filter_map(|affected| Some((affected.host()?, affected))).collect();
    // Likewise, a master only repeats what happened in a worker, unless it names the node itself.
    if located.iter().any(|(_, affected)| affected.role == Some(Role::Worker)) {
        located.retain(|(_, affected)| {
            affected.role == Some(Role::Worker) || affected.shown.event.value(Fact::Node).is_some()
        });
    }
    let hosts: BTreeSet<_> = located.iter().map(|(host, _)| host).collect();
    if fault.events[0].classification.pattern_match().is_some_and(|matched| matched.pattern.of_node) {
        finding.hosts = hosts.iter().map(ToString::to_string).collect();
    }
    let Some(&host) = hosts.first().filter(|_| hosts.len() == 1) else { return };
    let is_worker_there = |affected: &AffectedProcess| {
        affected.role == Some(Role::Worker)
            && affected.container.is_none_or(|id| application.host_of(id).is_none_or(|ran_on| ran_on == host))
    };
    if !located.iter().all(|(_, affected)| is_worker_there(affected))
        || !fault.events.iter().flat_map(|classified| &classified.event.matches).any(PatternMatch::is_failure)
    {
        return;
    }

    // A worker and its master both log each failure.
    let mut by_log = BTreeMap::new();
    for event in located.iter().map(|(_, affected)| affected.shown.event) {
        *by_log.entry(event.log.section.key()).or_insert(0) += event.group.count;
    }
    let containers: BTreeSet<_> = located.iter().filter_map(|(_, affected)| affected.container).collect();
    let (failed_containers, failures) = (containers.len(), by_log.into_values().max().unwrap_or(0));
    let (here, elsewhere): (Vec<_>, Vec<_>) = application.worker_hosts().partition(|other| other == host);
    let survived = succeeded || located.iter().any(|(_, affected)| affected.shown.event.survived);
    let singles_out = match survived {
        true => !elsewhere.is_empty() && (failed_containers >= 2 || failures >= MIN_FAILURES),
        false => {
            can_be_host_fault(finding.category)
                && elsewhere.len() >= 2
                && (failed_containers as u64 >= MIN_FAILURES
                    || (failed_containers >= 2 && failed_containers == here.len()))
        }
    };
    if !singles_out {
        return;
    }
    let text = message!(detail_only_on_host, host = Argument::Host(host.clone()), count = elsewhere.len());
    finding.details.push(Detail { text, evidence: None });
    finding.hosts = vec![host.clone()];
    if can_be_host_fault(finding.category) {
        (finding.owner, finding.retryable) = (Some(Owner::Platform), Some(true));
        let text = message!(fix_check_host, host = Argument::Host(host.clone()));
        finding.fixes.insert(0, Fix::plain(text));
    }
}

/// Whether such a fault can come from what a machine has, lacks or can reach, and not only from the job's
/// data or code.
fn can_be_host_fault(category: Category) -> bool {
    use Category::{Auth, Classpath, Config, Crash, External, Network, Node, Permission, Storage};
    matches!(category, Auth | Classpath | Config | Crash | External | Network | Node | Permission | Storage)
}
