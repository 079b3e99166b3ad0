//! Reads the environment variables of Azure's command line and libraries.
//!
//! The library's own `from_env` is not used. It lacks most of those names, it would use one account's key
//! for another, and it has variables that change the endpoint unnoticed.

use std::io;

use object_store::azure::MicrosoftAzureBuilder as Builder;

use super::super::endpoint::Endpoint;
use super::{CLOUD_SUFFIXES, with_application, with_key, with_sas};
use crate::source::configuration::env_variable;

const CONNECTION_STRING: &str = "AZURE_STORAGE_CONNECTION_STRING";
const SERVICE_ENDPOINT: &str = "AZURE_STORAGE_SERVICE_ENDPOINT";

/// Returns the endpoint and the credentials that the environment has for `account`.
pub(super) fn read(account: &str) -> io::Result<(Option<Endpoint>, Option<Builder>)> {
    let connection = env_variable(CONNECTION_STRING).unwrap_or_default();
    let field = |name: &str| {
        let mut fields = connection.split(';').filter_map(|field| field.split_once('='));
        fields
            .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim().to_owned())
    };
    let in_connection = ["AccountName", "BlobEndpoint", "SharedAccessSignature", "AccountKey"].map(field);
    let in_variables =
        ["AZURE_STORAGE_ACCOUNT", SERVICE_ENDPOINT, "AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_KEY"]
            .map(env_variable);

    for (origin, [name, url, sas, key]) in
        [(CONNECTION_STRING, in_connection), (SERVICE_ENDPOINT, in_variables)]
    {
        let endpoint = url.map(|url| Endpoint::from_environment(origin, &url, "https")).transpose()?;
        let at_azure = endpoint.as_ref().filter(|endpoint| endpoint.is_within(&CLOUD_SUFFIXES));
        let in_host = at_azure.and_then(|endpoint| endpoint.domain().split('.').next());
        let is_for_another = name.as_deref().or(in_host).is_some_and(|it| !it.eq_ignore_ascii_case(account));
        let credentials = sas.map(with_sas).or(key.map(with_key));
        if !is_for_another && (endpoint.is_some() || credentials.is_some()) {
            return Ok((endpoint, credentials.or_else(for_any_account)));
        }
    }
    Ok((None, for_any_account()))
}

fn for_any_account() -> Option<Builder> {
    let is_on = |name| env_variable(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    if is_on("AZURE_SKIP_SIGNATURE") {
        return Some(Builder::new().with_skip_signature(true));
    }
    if is_on("AZURE_USE_AZURE_CLI") {
        return Some(Builder::new().with_use_azure_cli(true));
    }
    let (client, tenant) = (env_variable("AZURE_CLIENT_ID")?, env_variable("AZURE_TENANT_ID")?);
    let application = with_application(client, &tenant, env_variable("AZURE_AUTHORITY_HOST").as_deref());
    Some(match env_variable("AZURE_CLIENT_SECRET") {
        Some(secret) => application.with_client_secret(secret),
        None => application.with_federated_token_file(env_variable("AZURE_FEDERATED_TOKEN_FILE")?),
    })
}

/// The machine's identity. `AZURE_CLIENT_ID` chooses one if it has several.
pub(super) fn managed_identity() -> Builder {
    env_variable("AZURE_CLIENT_ID").into_iter().fold(Builder::new(), Builder::with_client_id)
}
