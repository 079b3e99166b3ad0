//! Names the machine, where a fault is a machine's or happened on one only.

use std::collections::{BTreeMap, BTreeSet};

use super::affected::AffectedProcess;
use crate::diagnose::collect::{Application, Fault, PatternMatch};
use crate::message::{Argument, message};
use crate::pattern::Fact;
use crate::verdict::{Category, Detail, Finding, Fix, Owner, Role};

/// One bad record also fails again and again in one place, so fewer failures prove nothing.
const MANY: u64 = 3;

pub(super) fn name(finding: &mut Finding, application: &Application, fault: &Fault, succeeded: bool) {
    let affected = fault.events.iter().map(|&classified| AffectedProcess::new(application, classified));
    // A report that doesn't say where is an echo of one that does.
    let mut placed: Vec<_> = affected.filter_map(|affected| Some((affected.host()?, affected))).collect();
    // So is a master's, of what a worker met.
    if placed.iter().any(|(_, affected)| affected.role == Some(Role::Worker)) {
        placed.retain(|(_, affected)| {
            affected.role == Some(Role::Worker) || affected.shown.event.value(Fact::Node).is_some()
        });
    }
    let hosts: BTreeSet<_> = placed.iter().map(|(host, _)| host).collect();
    if fault.events[0].classification.pattern_match().is_some_and(|matched| matched.pattern.of_node) {
        finding.hosts = hosts.iter().map(ToString::to_string).collect();
    }
    let Some(&host) = hosts.first().filter(|_| hosts.len() == 1) else { return };
    let is_worker_there = |affected: &AffectedProcess| {
        affected.role == Some(Role::Worker)
            && affected.container.is_none_or(|id| application.host_of(id).is_none_or(|ran_on| ran_on == host))
    };
    if !placed.iter().all(|(_, affected)| is_worker_there(affected))
        || !fault.events.iter().flat_map(|classified| &classified.event.matches).any(PatternMatch::is_failure)
    {
        return;
    }

    // A worker and its master both log each failure.
    let mut by_log = BTreeMap::new();
    for event in placed.iter().map(|(_, affected)| affected.shown.event) {
        *by_log.entry(event.log.section.key()).or_insert(0) += event.group.count;
    }
    let containers: BTreeSet<_> = placed.iter().filter_map(|(_, affected)| affected.container).collect();
    let (struck, failures) = (containers.len(), by_log.into_values().max().unwrap_or(0));
    let (here, elsewhere): (Vec<_>, Vec<_>) = application.worker_hosts().partition(|other| other == host);
    let survived = succeeded || placed.iter().any(|(_, affected)| affected.shown.event.survived);
    let singles_out = match survived {
        true => !elsewhere.is_empty() && (struck >= 2 || failures >= MANY),
        false => {
            can_be_a_machines(finding.category)
                && elsewhere.len() >= 2
                && (struck as u64 >= MANY || (struck >= 2 && struck == here.len()))
        }
    };
    if !singles_out {
        return;
    }
    let text = message!(detail_only_on_host, host = Argument::Host(host.clone()), count = elsewhere.len());
    finding.details.push(Detail { text, evidence: None });
    finding.hosts = vec![host.clone()];
    if can_be_a_machines(finding.category) {
        (finding.owner, finding.retryable) = (Some(Owner::Platform), Some(true));
        let text = message!(fix_check_host, host = Argument::Host(host.clone()));
        finding.fixes.insert(0, Fix::plain(text));
    }
}

/// Faults that come from what a machine has, lacks or can reach, not from the job's data or code.
fn can_be_a_machines(category: Category) -> bool {
    use Category::{Auth, Classpath, Config, Crash, External, Network, Node, Permission, Storage};
    matches!(category, Auth | Classpath | Config | Crash | External | Network | Node | Permission | Storage)
}
