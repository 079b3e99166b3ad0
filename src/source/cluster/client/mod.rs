//! The client for YARN's REST API and its folder of aggregated logs. It is built only with the feature
//! `cluster`.

mod application_query;
mod capacity;
mod folder;
mod live;
mod manager;
mod replies;
mod web;

use std::sync::Arc;

use self::application_query::ApplicationQuery;
use self::manager::ResourceManager;
use self::web::WebClient;
use super::Found;
use crate::error::{Error, Result};
use crate::ids::ApplicationId;
use crate::message::{Argument, Text, list, message};
use crate::source::Input;
use crate::source::reason::{Impact, Reason, reason_text};
use crate::source::store::Stores;

/// Asks the cluster that the configuration describes. The logs are fetched later, as the inputs are read.
pub fn find(id: ApplicationId, stores: &Stores) -> Result<Found> {
    let configuration = stores.configuration()?;
    if let Some(reason) = configuration.why_missing() {
        return Err(Error::NotFound(format!(
            "{id} is no file here, and there is no cluster to ask: {reason}"
        )));
    }
    let addresses = manager::addresses(configuration);
    let (impact, why_no_report) = match WebClient::new(configuration).map(Arc::new) {
        Ok(web) => match ResourceManager::find_active(&web, &addresses, id) {
            Ok((manager, Some(application))) => {
                return ApplicationQuery::new(id, &web, manager).run(application, stores);
            }
            Ok((manager, None)) => {
                (Impact::Forgotten(id), message!(cluster_forgotten, host = manager.host()))
            }
            Err(reasons) => (Impact::NothingLost, message!(cluster_no_manager_answered, reasons = reasons)),
        },
        Err(error) => {
            let hosts = list(addresses.into_iter().map(Argument::Host));
            (Impact::NothingLost, message!(cluster_cannot_ask, hosts = hosts, reason = reason_text(&error)))
        }
    };
    let search = folder::search(stores, id, None)?;
    if search.files.is_empty() {
        let why_no_logs = search.why_empty();
        return Err(Error::NotFound(format!(
            "there is nothing to read of {id}:\n{why_no_report}\n{why_no_logs}"
        )));
    }
    Ok(Found {
        report: vec![unavailable(message!(cluster_report), why_no_report, impact)],
        logs: search.files,
    })
}

/// Makes the input that stands for something that could not be fetched, and gives a warning when it is read.
fn unavailable(subject: Text, reason: Text, impact: Impact) -> Input {
    let name = subject.to_string();
    Input::unread(&name, Reason::new(reason).about(subject).with_impact(impact).into())
}
