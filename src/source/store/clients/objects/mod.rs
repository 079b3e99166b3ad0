//! The clients for object stores.

mod s3;

use std::io;
use std::sync::Arc;

use crate::source::configuration::Configuration;
use crate::source::store::RemoteStore;

/// Makes the client for the addresses that begin with `scheme://server`.
pub(super) fn connect(
    scheme: &str,
    server: &str,
    configuration: &Configuration,
) -> io::Result<Arc<dyn RemoteStore>> {
    Ok(Arc::new(s3::S3::new(scheme, server, configuration)?))
}
