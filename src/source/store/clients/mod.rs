//! The clients for HDFS and the object stores. They are built only with the feature `cluster`.

mod hdfs;
mod objects;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use self::hdfs::Hdfs;
use super::RemoteStore;
use super::address::{default_server, refused};
use crate::error::{Error, Result};
use crate::lock::lock;
use crate::message::message;
use crate::source::configuration::Configuration;

/// The clients that have been made so far, by the scheme and the server in their addresses.
#[derive(Default)]
pub(super) struct Connections(Mutex<HashMap<String, Arc<dyn RemoteStore>>>);

impl Connections {
    /// Returns the client for `address`, which has this `scheme` and `server`. An address without a server,
    /// such as `hdfs:///logs`, means the one in `fs.defaultFS`. `configuration` is a function so that a build
    /// without the clients never reads it.
    pub fn get<'a>(
        &self,
        configuration: &dyn Fn() -> Result<&'a Configuration>,
        address: &OsStr,
        scheme: &str,
        server: &str,
    ) -> Result<Arc<dyn RemoteStore>> {
        if server.is_empty() {
            return match default_server(configuration()?, scheme) {
                Some(server) => self.get(configuration, address, scheme, &server),
                None => Err(refused(address, message!(store_no_server))),
            };
        }
        let (root, configuration) = (format!("{scheme}://{server}"), configuration()?);
        let mut clients = lock(&self.0);
        if let Some(known) = clients.get(&root) {
            return Ok(known.clone());
        }
        let failed = Error::at(Path::new(&root));
        let client: Arc<dyn RemoteStore> = match scheme {
            "hdfs" => Arc::new(Hdfs::new(server, configuration).map_err(failed)?),
            _ => objects::connect(scheme, server, configuration).map_err(failed)?,
        };
        Ok(clients.entry(root).or_insert(client).clone())
    }
}
