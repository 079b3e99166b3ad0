//! Finds what a cluster has of one application: the ResourceManager's report, the aggregated files,
//! and the logs that are still on the NodeManagers.

mod folder;
mod live;
mod manager;
mod replies;
mod room;
mod visit;
mod web;

use std::io;
use std::sync::Arc;

use self::manager::Manager;
use self::visit::Visit;
use self::web::Web;
use crate::ids::ApplicationId;
use crate::source::NoLog;
use crate::source::store::Stores;
use crate::{Error, Input, Result};

/// The report's name as an input. It is made of several replies, so no one address is its source.
pub(crate) const REPORT: &str = "YARN's report";

/// An application's inputs. What could not be had is among them too, and becomes a verdict's warning.
#[non_exhaustive]
pub struct Found {
    /// What the ResourceManager says, in the words of `yarn application -status`.
    pub report: Vec<Input>,
    pub logs: Vec<Input>,
}

/// Why there is no report, though a ResourceManager answered.
#[derive(Debug, thiserror::Error)]
#[error("the ResourceManager at {manager} does not know the application")]
pub(crate) struct Forgotten {
    pub id: ApplicationId,
    manager: String,
}

impl Found {
    pub fn into_inputs(self) -> Vec<Input> {
        self.report.into_iter().chain(self.logs).collect()
    }
}

impl Input {
    /// An application's logs and YARN's report on it, from the cluster that `HADOOP_CONF_DIR` describes.
    /// The logs are fetched as they are read.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`] if there is no cluster to ask, or it has nothing of this application.
    pub fn from_cluster(id: ApplicationId) -> Result<Vec<Self>> {
        find(id, &Stores::from_env()).map(Found::into_inputs)
    }
}

/// Asks the cluster that the configuration describes. Logs are read later, as the inputs are used.
pub fn find(id: ApplicationId, stores: &Stores) -> Result<Found> {
    let configuration = stores.configuration()?;
    if let Some(absence) = configuration.absence() {
        return Err(Error::NotFound(format!(
            "{id} is no file here, and there is no cluster to ask: {absence}"
        )));
    }
    let addresses = manager::addresses(configuration);
    let without_report = match Web::new(configuration).map(Arc::new) {
        Ok(web) => match Manager::ask(&web, &addresses, id) {
            Ok((manager, Some(application))) => return Visit::new(id, &web, manager).of(application, stores),
            Ok((manager, None)) => io::Error::other(Forgotten { id, manager: manager.address().to_string() }),
            Err(failures) => NoLog::because(format!("no ResourceManager answered ({failures})")),
        },
        Err(error) => NoLog::because(format!(
            "the ResourceManager at {} can't be asked: {error}",
            addresses.join(" or ")
        )),
    };
    let search = folder::search(stores, id, None)?;
    if search.files.is_empty() {
        return Err(Error::NotFound(format!(
            "there is nothing to read of {id}:\n{without_report}\n{}",
            search.absence()
        )));
    }
    Ok(Found { report: vec![Input::unread(REPORT, without_report)], logs: search.files })
}
