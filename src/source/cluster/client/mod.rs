//! The client for YARN's REST API and its folder of aggregated logs. It is built only with the feature
//! `cluster`.

mod application_query;
mod capacity;
mod fallback;
mod fetched;
mod folder;
mod follow;
mod live;
mod log_copy;
mod manager;
mod mirror;
mod replies;
mod web;
mod yarn_command;

pub use self::follow::follow;
use self::manager::Managers;
use super::found::Found;
use crate::error::Result;
use crate::ids::ApplicationId;
use crate::source::store::Stores;

/// Asks the cluster that the configuration describes, and Hadoop's `yarn` command for what can't be read
/// otherwise. The logs are fetched later, as the inputs are read.
pub fn find(id: ApplicationId, stores: &Stores) -> Result<Found> {
    let answer = Managers::new(stores).and_then(|managers| managers.find_active(id));
    fallback::complete(id, application_query::fetch(id, stores, answer, None))
}
