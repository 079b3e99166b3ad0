//! Builds the client for Azure Storage. Hadoop has two drivers for it, ABFS and the older WASB. Both keep a
//! file as a blob, so both kinds of address are read through the Blob service.

mod environment;
mod hadoop;

use std::io;
use std::sync::LazyLock;

use object_store::azure::MicrosoftAzureBuilder as Builder;
use regex::Regex;

use self::hadoop::Driver;
use super::Client;
use super::endpoint::retries;
use super::errors::ErrorContext;
use crate::message::message;
use crate::source::configuration::Configuration;
use crate::source::reason::io_error;

/// The Blob service in the public cloud, in China and for the US government.
const CLOUD_SUFFIXES: [&str; 3] =
    [".blob.core.windows.net", ".blob.core.chinacloudapi.cn", ".blob.core.usgovcloudapi.net"];

/// Splits `CONTAINER@ACCOUNT.dfs.core.windows.net` into the container, the host and the account.
static SERVER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([$A-Za-z0-9-]+)@(([A-Za-z0-9-]+)\.[A-Za-z0-9.-]+(?::[0-9]+)?)$").expect("a valid regex")
});

pub(super) fn connect(scheme: &str, server: &str, configuration: &Configuration) -> io::Result<Client> {
    let parts = SERVER.captures(server).ok_or_else(|| io_error(message!(azure_bad_address)))?;
    let (_, [container, host, account]) = parts.extract();
    let driver = Driver { scheme, container, host, account, configuration };
    let (named, from_environment) = environment::read(account)?;
    let endpoint = named.map_or_else(|| driver.endpoint(), Ok)?;
    let mut errors =
        ErrorContext::new(&endpoint, message!(azure_set_credentials), message!(azure_check_endpoint));
    let chosen = driver.credentials().choose(from_environment, &endpoint, &CLOUD_SUFFIXES, &mut errors)?;
    let built = chosen
        .or_else(|| driver.managed_identity())
        .unwrap_or_else(environment::managed_identity)
        .with_account(account)
        .with_container_name(container)
        .with_endpoint(endpoint.base().into())
        .with_client_options(endpoint.client_options())
        .with_retry(retries())
        .build();
    Ok((Box::new(built.map_err(|error| errors.not_built(&error))?), errors))
}

fn with_key(key: String) -> Builder {
    Builder::new().with_access_key(key)
}

fn with_sas(token: String) -> Builder {
    Builder::new().with_config(object_store::azure::AzureConfigKey::SasKey, token)
}

/// Names an application in Microsoft Entra ID. The caller adds its secret or its token file.
fn with_application(client: String, tenant: &str, authority: Option<&str>) -> Builder {
    let builder = Builder::new().with_client_id(client).with_tenant_id(tenant);
    authority.map(|url| url.trim_end_matches('/')).into_iter().fold(builder, Builder::with_authority_host)
}
