//! Resolves paths and addresses, as the user writes them, to paths in the stores.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::address::{default_server, refused};
#[cfg(feature = "cluster")]
use super::clients::Connections;
use super::viewfs::{MountTable, ViewFs};
use super::{Address, RemoteStore, Storage, StorePath};
use crate::error::{Error, Result};
use crate::ids::host_and_port;
use crate::lock::lock;
use crate::message::message;
use crate::source::configuration::Configuration;

/// The schemes of the object stores: S3, Google Cloud Storage and Azure Storage.
const OBJECT_SCHEMES: [&str; 8] = ["s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs"];

/// Resolves paths and addresses to [`StorePath`]s, and keeps the connections to their servers. For a path on
/// this machine, it reads no configuration and makes no connection.
///
/// Calls that reach a server block, so an async program must make them on a blocking thread.
#[derive(Clone)]
pub struct Stores {
    configuration: Arc<OnceLock<Configuration>>,
    connections: Arc<Connections>,
    /// The mount tables that have been read, by the server in their addresses.
    mount_tables: Arc<Mutex<HashMap<String, Arc<MountTable>>>>,
}

impl Stores {
    /// Uses the configuration in `HADOOP_CONF_DIR` and the clouds' usual environment variables.
    pub fn from_env() -> Self {
        Self { configuration: Arc::default(), connections: Arc::default(), mount_tables: Arc::default() }
    }

    /// Resolves a path, or an address on HDFS, ViewFS or an object store.
    pub fn resolve(&self, address: impl AsRef<OsStr>) -> Result<StorePath> {
        let address = address.as_ref();
        let Some(Address { scheme, server, path }) = address.to_str().and_then(Address::parse) else {
            return Ok(Path::new(address).into());
        };
        let remote = match scheme.to_ascii_lowercase().as_str() {
            "file" => return Ok(Path::new(path).into()),
            // The error leaves out the rest of the address, because it holds a secret key.
            scheme if holds_secret(scheme, server, path) => {
                let is_known = ["hdfs", "viewfs"].iter().chain(&OBJECT_SCHEMES).any(|it| *it == scheme);
                let reason =
                    if is_known { message!(store_keys_in_address) } else { message!(store_unknown_scheme) };
                return Err(refused(format!("{scheme}://******"), reason));
            }
            scheme if OBJECT_SCHEMES.contains(&scheme) && server.is_empty() => {
                return Err(refused(address, message!(store_no_bucket)));
            }
            "viewfs" => self.view(server)?,
            scheme if scheme == "hdfs" || OBJECT_SCHEMES.contains(&scheme) => {
                self.connections.get(&|| self.configuration(), address, scheme, server)?
            }
            _ => return Err(refused(address, message!(store_unknown_scheme))),
        };
        let names: Vec<_> = path.split('/').filter(|name| !["", "."].contains(name)).collect();
        Ok(StorePath(Storage::Remote(remote, format!("/{}", names.join("/")))))
    }

    /// Returns the ViewFS of `server`. An address without one means that of `fs.defaultFS`, or else the default
    /// mount table.
    fn view(&self, server: &str) -> Result<Arc<dyn RemoteStore>> {
        let configuration = self.configuration()?;
        let default = default_server(configuration, "viewfs").filter(|_| server.is_empty());
        let server = default.as_deref().unwrap_or(server);
        let address = format!("viewfs://{server}");
        let mut tables = lock(&self.mount_tables);
        if !tables.contains_key(server) {
            let table = MountTable::read(server, configuration).map_err(Error::at(Path::new(&address)))?;
            tables.insert(server.into(), table.into());
        }
        let stores = self.clone();
        let resolve = Box::new(move |target: &str| stores.configured(target));
        Ok(Arc::new(ViewFs { address, table: tables[server].clone(), resolve }))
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

/// Whether an address has a password, or a query with a signature, as a SAS token is.
fn holds_secret(scheme: &str, server: &str, path: &str) -> bool {
    // Only Azure has an `@` in a bucket's address, and none has a port. A password with a slash ends the server
    // before its `@`, so there the colon alone gives it away.
    let has_password = match scheme {
        "s3" | "s3a" | "s3n" | "gs" => server.contains([':', '@']),
        _ => match server.split_once('@') {
            Some((user, _)) => user.contains(':'),
            None => {
                server.contains(':')
                    && (OBJECT_SCHEMES.contains(&scheme)
                        || path.contains('@') && host_and_port(server).is_none())
            }
        },
    };
    let rest = format!("{server}{path}").to_ascii_lowercase();
    let query = rest.split_once('?').map_or("", |(_, query)| query);
    has_password || query.contains("sig=") || query.contains("signature=")
}

/// Takes the place of the stores' clients in a build without them.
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
    ) -> Result<Arc<dyn RemoteStore>> {
        Err(Error::Refused(format!(
            "{}: HDFS and object stores need the Cargo feature `cluster`, and this yarndiag was built without it; \
             copy the files to this machine",
            address.display()
        )))
    }
}
