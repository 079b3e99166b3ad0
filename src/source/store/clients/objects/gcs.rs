//! Builds the client for Google Cloud Storage, from Google's environment variables and the settings of its
//! Hadoop connector, in versions 2 and 3.

use std::io;

use object_store::gcp::GoogleCloudStorageBuilder as Builder;
use serde_json::json;

use super::Client;
use super::credentials::{Configured, credential_provider};
use super::endpoint::{Endpoint, retries};
use super::errors::ErrorContext;
use crate::message::message;
use crate::source::configuration::{Configuration, env_variable};

const CLOUD_SUFFIXES: [&str; 1] = [".googleapis.com"];
/// The connector looks for each setting about credentials under these prefixes, in this order.
const PREFIXES: [&str; 2] = ["fs.gs", "google.cloud"];
const EMULATOR: &str = "STORAGE_EMULATOR_HOST";
const ROOT_URL: &str = "fs.gs.storage.root.url";

pub(super) fn connect(bucket: &str, configuration: &Configuration) -> io::Result<Client> {
    let (endpoint, from_environment) = match env_variable(EMULATOR) {
        // Google's own libraries send no credentials to an emulator either.
        Some(host) => (Endpoint::from_environment(EMULATOR, &host, "http")?, Some(anonymous())),
        None => {
            let root = configuration.get(ROOT_URL).unwrap_or_else(|| "storage.googleapis.com".into());
            (Endpoint::parse(ROOT_URL, &root, "https")?, from_environment())
        }
    };
    let mut errors =
        ErrorContext::new(&endpoint, message!(gcs_set_credentials), message!(gcs_check_endpoint));
    let chosen =
        configured(configuration).choose(from_environment, &endpoint, &CLOUD_SUFFIXES, &mut errors)?;
    // Without credentials, the library looks for gcloud's default ones and then asks the metadata service.
    let built = chosen
        .unwrap_or_default()
        .with_bucket_name(bucket)
        .with_base_url(endpoint.base())
        .with_client_options(endpoint.client_options())
        .with_retry(retries())
        .build();
    Ok((Box::new(built.map_err(|error| errors.not_built(&error))?), errors))
}

/// The empty token keeps the library from reading gcloud's file of default credentials.
fn anonymous() -> Builder {
    Builder::new().with_skip_signature(true).with_bearer_token("")
}

fn key_file(path: String) -> Builder {
    Builder::new().with_application_credentials(path)
}

/// The library's own `from_env` is not used, because it takes any `SERVICE_ACCOUNT` for the path of a key.
fn from_environment() -> Option<Builder> {
    let token =
        env_variable("CLOUDSDK_AUTH_ACCESS_TOKEN").map(|token| Builder::new().with_bearer_token(token));
    token.or_else(|| env_variable("GOOGLE_APPLICATION_CREDENTIALS").map(key_file))
}

fn configured(configuration: &Configuration) -> Configured<Builder> {
    let names = |suffix: &str| PREFIXES.map(|prefix| format!("{prefix}.{suffix}"));
    let name = |suffix: &str| names(suffix).into_iter().find(|name| configuration.get(name).is_some());
    let get = |suffix: &str| configuration.get(&name(suffix)?);

    if let Some(setting) = name("delegation.token.binding").or(name("auth.access.token.provider.impl")) {
        return Configured::java_class(&setting);
    }
    // These settings may go on with the name of a user or a group.
    for start in names("auth.impersonation.service.account") {
        if configuration.all().any(|(name, _)| name.starts_with(&start)) {
            return Configured::other_method(&start);
        }
    }
    let from_file = get("auth.service.account.json.keyfile").map(key_file).map(Configured::Usable);

    // Version 3 has a setting that selects the method.
    if let Some(setting) = name("auth.type") {
        return match (get("auth.type").as_deref(), from_file) {
            (Some("COMPUTE_ENGINE" | "APPLICATION_DEFAULT"), _) => Configured::Nothing,
            (Some("UNAUTHENTICATED"), _) => Configured::Usable(anonymous()),
            (Some("SERVICE_ACCOUNT_JSON_KEYFILE"), Some(from_file)) => from_file,
            (Some("ACCESS_TOKEN_PROVIDER"), _) => Configured::java_class(&setting),
            _ => Configured::other_method(&setting),
        };
    }

    // Version 2 goes by the settings that are present.
    let is = |suffix, value: &str| get(suffix).is_some_and(|actual| actual.eq_ignore_ascii_case(value));
    if is("auth.service.account.enable", "false") && is("auth.null.enable", "true") {
        return Configured::Usable(anonymous());
    }
    if let Some(private_key) = get("auth.service.account.private.key") {
        let key = json!({
            "private_key": private_key.replace("\\n", "\n"),
            "private_key_id": get("auth.service.account.private.key.id"),
            "client_email": get("auth.service.account.email"),
        });
        return Configured::Usable(Builder::new().with_service_account_key(key.to_string()));
    }
    let others = ["auth.service.account.keyfile", "service.account.auth.keyfile", "auth.refresh.token"];
    from_file
        .or_else(|| others.into_iter().find_map(name).map(|setting| Configured::other_method(&setting)))
        .or_else(|| credential_provider(configuration).map(Configured::PerhapsUnusable))
        .unwrap_or(Configured::Nothing)
}
