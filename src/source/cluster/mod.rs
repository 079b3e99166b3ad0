//! Finds what a cluster has of one application: the ResourceManager's report, the aggregated log files, and
//! the logs that are still on the NodeManagers.

#[cfg(feature = "cluster")]
mod client;
mod found;
mod report;

#[cfg(feature = "cluster")]
pub use self::client::{find, follow};
pub(crate) use self::found::REPORT;
pub use self::found::{Followed, Found, Update};
pub(crate) use self::report::ApplicationReport;
use crate::error::Result;
use crate::ids::ApplicationId;
use crate::source::Input;
use crate::source::store::Stores;

impl Input {
    /// Finds an application's logs and YARN's report on it, on the cluster that `HADOOP_CONF_DIR` describes.
    /// The logs are fetched later, as they are read. For what it can't read itself, it runs Hadoop's `yarn`
    /// command if that is in `PATH`.
    ///
    /// # Errors
    ///
    /// [`Error::NotFound`](crate::error::Error::NotFound) if there is no cluster to ask, or it has nothing of
    /// this application. [`Error::Refused`](crate::error::Error::Refused) if yarndiag was built without its
    /// Cargo feature `cluster`.
    pub fn from_cluster(id: ApplicationId) -> Result<Vec<Self>> {
        find(id, &Stores::from_env()).map(Found::into_inputs)
    }
}

/// Always fails, because this build has no client for YARN.
#[cfg(not(feature = "cluster"))]
pub fn find(id: ApplicationId, _: &Stores) -> Result<Found> {
    Err(crate::error::Error::Refused(format!(
        "{id}: asking a cluster needs the Cargo feature `cluster`, and this yarndiag was built without it; \
         give the output of `yarn logs -applicationId {id}` instead"
    )))
}

/// Always fails, like [`find`].
#[cfg(not(feature = "cluster"))]
pub fn follow(id: ApplicationId, stores: &Stores, _: impl FnMut(Update) -> Result<()>) -> Result<Followed> {
    find(id, stores).map(|found| Followed { found, saw_end: false })
}

#[cfg(all(test, not(feature = "cluster")))]
mod tests {
    use super::*;

    #[test]
    fn an_id_or_an_address_is_refused_with_the_name_of_the_feature() {
        let by_id = Input::from_cluster("application_1700000000000_0007".parse().unwrap()).err();
        let by_address = ["hdfs:///logs", "viewfs://prod/logs", "s3a://logs/run"]
            .map(|address| Stores::from_env().resolve(address).err());
        for error in by_address.into_iter().chain([by_id]) {
            assert!(error.unwrap().to_string().contains("feature `cluster`"));
        }
    }
}
