//! The clients for object stores: S3, Google Cloud Storage and Azure Storage.
//!
//! Each store's module only finds its endpoint and its credentials, and builds the library's client. The
//! other modules are shared by all three.

mod azure;
mod bucket;
mod credentials;
mod endpoint;
mod errors;
mod gcs;
mod s3;

use std::io;
use std::sync::Arc;

use object_store::ObjectStore;

use self::bucket::Bucket;
use self::errors::ErrorContext;
use crate::source::configuration::Configuration;
use crate::source::network;
use crate::source::store::RemoteStore;

/// The library's client for one bucket, and what its errors should say.
type Client = (Box<dyn ObjectStore>, ErrorContext);

/// Makes the client for the addresses that begin with `scheme://server`.
pub(super) fn connect(
    scheme: &str,
    server: &str,
    configuration: &Configuration,
) -> io::Result<Arc<dyn RemoteStore>> {
    // Starting the runtime also installs the cryptography that building a client needs.
    network::runtime()?;
    let (objects, errors) = match scheme {
        "gs" => gcs::connect(server, configuration),
        "abfs" | "abfss" | "wasb" | "wasbs" => azure::connect(scheme, server, configuration),
        _ => s3::connect(server, configuration),
    }?;
    Ok(Arc::new(Bucket { address: format!("{scheme}://{server}"), objects, errors }))
}
