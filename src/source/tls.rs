//! Decides which certificates of YARN's web services are trusted.

use std::io;

use reqwest::ClientBuilder;

use crate::source::configuration::Configuration;

/// Makes a client verify its servers' certificates.
pub(crate) fn verifying(builder: ClientBuilder, _: &Configuration) -> io::Result<ClientBuilder> {
    Ok(builder)
}
