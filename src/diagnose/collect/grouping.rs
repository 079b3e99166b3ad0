//! Sorts the processes of all inputs into applications.

use std::collections::BTreeMap;

use super::application::Application;
use super::clocks;
use super::process::Process;
use crate::Library;
use crate::ids::ApplicationId;
use crate::parse::Digests;

/// Returns the applications in the order of their ids. An input that names no application joins the only
/// application, if there is exactly one.
pub fn applications<'a>(digests: &'a Digests, library: &'a Library) -> Vec<Application<'a>> {
    let mut groups: BTreeMap<Option<ApplicationId>, Vec<Process>> = BTreeMap::new();
    for process in Process::all(&digests.logs, library) {
        let named = process.applications();
        let known = named.iter().rfind(|id| groups.contains_key(&Some(**id)));
        groups.entry(known.or(named.last()).copied()).or_default().push(process);
    }
    if groups.len() == 2
        && let Some(nameless) = groups.remove(&None)
        && let Some(only) = groups.values_mut().next()
    {
        only.extend(nameless);
    }
    // A client may have printed the logs of several applications. Its own lines are not one more application,
    // unless they show a problem.
    let is_idle = |process: &Process| process.events.iter().all(|event| event.classification.rank() == 0);
    if groups.len() > 1 && groups.get(&None).is_some_and(|nameless| nameless.iter().all(is_idle)) {
        groups.remove(&None);
    }
    let build = |(id, processes)| {
        let mut application = Application::new(id, processes, &digests.inventories);
        clocks::correct(&mut application);
        application
    };
    groups.into_iter().map(build).collect()
}
