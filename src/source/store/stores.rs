//! Addresses, and the servers behind them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::hdfs::Hdfs;
use super::s3::S3;
use super::{Address, Inner, Place, Remote};
use crate::source::configuration::Configuration;
use crate::{Error, Result};

/// Turns addresses into places. For a path on this machine it reads no configuration and makes no connection.
///
/// Calls that reach a server block, so an async program makes them on a blocking thread.
pub struct Stores {
    configuration: OnceLock<Configuration>,
    /// By their addresses.
    remotes: Mutex<HashMap<String, Arc<dyn Remote>>>,
}

impl Stores {
    /// With the configuration in `HADOOP_CONF_DIR` and the `AWS_…` variables.
    pub fn from_env() -> Self {
        Self { configuration: OnceLock::new(), remotes: Mutex::default() }
    }

    /// The place at a path, or at an `hdfs://`, `viewfs://`, `s3://` or `s3a://` address.
    pub fn place(&self, address: impl AsRef<OsStr>) -> Result<Place> {
        let address = address.as_ref();
        let Some(Address { scheme, server, path }) = address.to_str().and_then(Address::parse) else {
            return Ok(Path::new(address).into());
        };
        let refused = |reason: &str| Error::Refused(format!("{}: {reason}", address.display()));
        let remote = match (scheme.to_ascii_lowercase().as_str(), server) {
            ("file", _) => return Ok(Path::new(path).into()),
            // The message leaves out the address, whose first part would be a secret.
            (scheme, server) if server.contains([':', '@']) && scheme.starts_with("s3") => {
                return Err(Error::Refused(
                    "an address can't hold keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".into(),
                ));
            }
            (scheme @ ("hdfs" | "viewfs"), "") => match Address::parse(&self.default_store()?) {
                Some(Address { scheme: own, server, .. }) if own == scheme && !server.is_empty() => {
                    self.remote(scheme, server)
                }
                _ => return Err(refused("it names no server, nor does fs.defaultFS; set HADOOP_CONF_DIR")),
            },
            ("s3" | "s3a" | "s3n", "") => return Err(refused("it names no bucket")),
            (scheme @ ("hdfs" | "viewfs" | "s3" | "s3a" | "s3n"), server) => self.remote(scheme, server),
            _ => {
                return Err(refused(
                    "only hdfs://, viewfs://, s3:// and s3a:// are read; copy it to this machine",
                ));
            }
        };
        let names: Vec<_> = path.split('/').filter(|name| !["", "."].contains(name)).collect();
        Ok(Place(Inner::Remote(remote?, format!("/{}", names.join("/")))))
    }

    pub fn places(&self, addresses: &[impl AsRef<OsStr>]) -> Result<Vec<Place>> {
        addresses.iter().map(|address| self.place(address)).collect()
    }

    /// The place that a value in the configuration means. There a bare path is on the default file system.
    pub(crate) fn configured(&self, address: &str) -> Result<Place> {
        let default = self.default_store()?;
        match (Address::parse(address), Address::parse(&default)) {
            (None, Some(Address { scheme, server, .. })) => {
                self.place(format!("{scheme}://{server}/{}", address.trim_start_matches('/')))
            }
            _ => self.place(address),
        }
    }

    pub(crate) fn configuration(&self) -> Result<&Configuration> {
        match self.configuration.get() {
            Some(known) => Ok(known),
            None => Configuration::from_env().map(|read| self.configuration.get_or_init(|| read)),
        }
    }

    fn default_store(&self) -> Result<String> {
        Ok(self.configuration()?.get("fs.defaultFS").unwrap_or_default())
    }

    fn remote(&self, scheme: &str, server: &str) -> Result<Arc<dyn Remote>> {
        let (address, configuration) = (format!("{scheme}://{server}"), self.configuration()?);
        let mut remotes = self.remotes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = remotes.get(&address) {
            return Ok(known.clone());
        }
        let failed = Error::at(Path::new(&address));
        let remote: Arc<dyn Remote> = match scheme.starts_with("s3") {
            true => Arc::new(S3::new(scheme, server, configuration).map_err(failed)?),
            false => Arc::new(Hdfs::new(scheme, server, configuration).map_err(failed)?),
        };
        Ok(remotes.entry(address).or_insert(remote).clone())
    }
}
