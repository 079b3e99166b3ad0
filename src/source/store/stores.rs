//! Resolves paths and addresses, as the user writes them, to paths in the stores.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;

use super::address::refused;
#[cfg(feature = "cluster")]
use super::clients::Connections;
use super::{Address, Storage, StorePath};
use crate::error::Result;
use crate::message::message;
use crate::source::configuration::Configuration;

/// The schemes of the object stores: S3, Google Cloud Storage and Azure Storage.
const OBJECT_SCHEMES: [&str; 8] = ["s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs"];

/// Resolves paths and addresses to [`StorePath`]s, and keeps the connections to their servers. For a path on
/// this machine, it reads no configuration and makes no connection.
///
/// Calls that reach a server block, so an async program must make them on a blocking thread.
pub struct Stores {
    configuration: OnceLock<Configuration>,
    connections: Connections,
}

impl Stores {
    /// Uses the configuration in `HADOOP_CONF_DIR` and the `AWS_…` environment variables.
    pub fn from_env() -> Self {
        Self { configuration: OnceLock::new(), connections: Connections::default() }
    }

    /// Resolves a path, or an `hdfs://`, `viewfs://`, `s3://` or `s3a://` address.
    pub fn resolve(&self, address: impl AsRef<OsStr>) -> Result<StorePath> {
        let address = address.as_ref();
        let Some(Address { scheme, server, path }) = address.to_str().and_then(Address::parse) else {
            return Ok(Path::new(address).into());
        };
        let remote = match scheme.to_ascii_lowercase().as_str() {
            "file" => return Ok(Path::new(path).into()),
            // The error leaves out the rest of the address, because it holds a secret key.
            scheme if scheme.starts_with("s3") && server.contains([':', '@']) => {
                return Err(refused(format!("{scheme}://…"), message!(store_keys_in_address)));
            }
            scheme if OBJECT_SCHEMES.contains(&scheme) && server.is_empty() => {
                return Err(refused(address, message!(store_no_bucket)));
            }
            scheme if ["hdfs", "viewfs"].contains(&scheme) || OBJECT_SCHEMES.contains(&scheme) => {
                self.connections.get(&|| self.configuration(), address, scheme, server)?
            }
            _ => return Err(refused(address, message!(store_unknown_scheme))),
        };
        let names: Vec<_> = path.split('/').filter(|name| !["", "."].contains(name)).collect();
        Ok(StorePath(Storage::Remote(remote, format!("/{}", names.join("/")))))
    }

    pub fn resolve_all(&self, addresses: &[impl AsRef<OsStr>]) -> Result<Vec<StorePath>> {
        addresses.iter().map(|address| self.resolve(address)).collect()
    }

    /// Resolves a value from Hadoop's configuration, where a path without a scheme is on `fs.defaultFS`.
    pub(crate) fn configured(&self, address: &str) -> Result<StorePath> {
        let default = self.configuration()?.default_store();
        match (Address::parse(address), Address::parse(&default)) {
            (None, Some(Address { scheme, server, .. })) => {
                self.resolve(format!("{scheme}://{server}/{}", address.trim_start_matches('/')))
            }
            _ => self.resolve(address),
        }
    }

    pub(crate) fn configuration(&self) -> Result<&Configuration> {
        match self.configuration.get() {
            Some(known) => Ok(known),
            None => Configuration::from_env().map(|read| self.configuration.get_or_init(|| read)),
        }
    }
}

/// Takes the place of the HDFS and S3 clients in a build without them.
#[cfg(not(feature = "cluster"))]
#[derive(Default)]
struct Connections {}

#[cfg(not(feature = "cluster"))]
impl Connections {
    fn get<'a>(
        &self,
        _: &dyn Fn() -> Result<&'a Configuration>,
        address: &OsStr,
        _: &str,
        _: &str,
    ) -> Result<std::sync::Arc<dyn super::RemoteStore>> {
        Err(crate::error::Error::Refused(format!(
            "{}: HDFS and S3 need the Cargo feature `cluster`, and this yarndiag was built without it; \
             copy the files to this machine",
            address.display()
        )))
    }
}
