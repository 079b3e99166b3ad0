//! Reads the settings of Hadoop's ABFS and WASB drivers.

use std::io;

use object_store::azure::MicrosoftAzureBuilder as Builder;

use super::super::credentials::{Configured, credential_provider};
use super::super::endpoint::Endpoint;
use super::{CLOUD_SUFFIXES, with_application, with_key, with_sas};
use crate::message::{Argument, message};
use crate::source::configuration::Configuration;
use crate::source::reason::io_error;
use crate::source::store::Address;

const ENDPOINT: &str = "fs.azure.abfs.endpoint";
const AUTH_TYPE: &str = "fs.azure.account.auth.type";
const KEY_PROVIDER: &str = "fs.azure.account.keyprovider";
const OAUTH_PROVIDER: &str = "fs.azure.account.oauth.provider.type";
const SAS_PROVIDER: &str = "fs.azure.sas.token.provider.type";
const SECURE_MODE: &str = "fs.azure.secure.mode";
/// The package of the token providers that come with Hadoop.
const OAUTH_PACKAGE: &str = "org.apache.hadoop.fs.azurebfs.oauth2.";
const DEFAULT_TOKEN_FILE: &str = "/var/run/secrets/azure/tokens/azure-identity-token";

/// The settings of the driver for `scheme://container@host`.
pub(super) struct Driver<'a> {
    pub scheme: &'a str,
    pub container: &'a str,
    pub host: &'a str,
    pub account: &'a str,
    pub configuration: &'a Configuration,
}

impl Driver<'_> {
    fn is_abfs(&self) -> bool {
        self.scheme.starts_with("abfs")
    }

    /// Returns the setting for this account, whose name ends with the host. ABFS falls back to the setting
    /// for all accounts.
    fn get(&self, name: &str) -> Option<String> {
        let for_account = self.configuration.get(&format!("{name}.{}", self.host));
        for_account.or_else(|| self.configuration.get(name).filter(|_| self.is_abfs()))
    }

    fn oauth(&self, name: &str) -> Option<String> {
        self.get(&format!("fs.azure.account.oauth2.{name}"))
    }

    fn auth_type(&self) -> String {
        self.get(AUTH_TYPE).unwrap_or_else(|| "SharedKey".into())
    }

    /// The name of the token provider's class, if it is one of Hadoop's own and OAuth is on.
    fn oauth_provider(&self) -> Option<String> {
        let class = self.get(OAUTH_PROVIDER).filter(|_| self.auth_type() == "OAuth")?;
        class.strip_prefix(OAUTH_PACKAGE).map(Into::into)
    }

    pub fn endpoint(&self) -> io::Result<Endpoint> {
        let allows_plain =
            self.get("fs.azure.always.use.https").is_some_and(|it| it.eq_ignore_ascii_case("false"));
        let is_plain =
            self.scheme == "wasb" || (self.scheme == "abfs" && allows_plain && self.auth_type() != "OAuth");
        let scheme = if is_plain { "http" } else { "https" };
        // ABFS ignores this setting unless it has a port.
        if let Some(server) = self.get(ENDPOINT).filter(|server| server.contains(':')) {
            return Endpoint::parse(ENDPOINT, &format!("{server}/{}", self.account), scheme);
        }
        let blob_host = self.host.replacen(".dfs.", ".blob.", 1);
        let secure = Endpoint::parse(self.host, &blob_host, "https")?;
        if secure.is_within(&CLOUD_SUFFIXES) {
            Ok(secure)
        } else if self.is_host_configured() {
            Endpoint::parse(self.host, &blob_host, scheme)
        } else {
            // An address can name any host, which must not get the credentials that are set for all accounts.
            Err(io_error(message!(azure_unknown_host, host = Argument::Host(self.host.into()))))
        }
    }

    /// Whether the configuration has a setting for this host, or an address on it.
    fn is_host_configured(&self) -> bool {
        let settings = ["fs.azure.account.key", AUTH_TYPE, &self.wasb_sas_setting()].map(String::from);
        let (has_setting, end) = (
            |name| self.configuration.get(&format!("{name}.{}", self.host)).is_some(),
            format!("@{}", self.host),
        );
        let is_on_host = |value: &str| Address::parse(value).is_some_and(|it| it.server.ends_with(&end));
        settings.into_iter().any(has_setting) || self.configuration.all().any(|(_, value)| is_on_host(&value))
    }

    fn wasb_sas_setting(&self) -> String {
        format!("fs.azure.sas.{}", self.container)
    }

    pub fn credentials(&self) -> Configured<Builder> {
        if !self.is_abfs() {
            return self.wasb_credentials();
        }
        match self.auth_type().as_str() {
            "SharedKey" => self.account_key(),
            "SAS" if self.get(SAS_PROVIDER).is_some() => Configured::java_class(SAS_PROVIDER),
            "SAS" => self.required(self.get("fs.azure.sas.fixed.token").map(with_sas)),
            "OAuth" => match self.oauth_provider().as_deref() {
                Some("ClientCredsTokenProvider") => self.required(self.client_secret()),
                Some("WorkloadIdentityTokenProvider") => self.required(self.workload_identity()),
                Some("MsiTokenProvider") => Configured::Nothing,
                _ => Configured::java_class(OAUTH_PROVIDER),
            },
            "Custom" => Configured::java_class(OAUTH_PROVIDER),
            _ => Configured::other_method(AUTH_TYPE),
        }
    }

    fn wasb_credentials(&self) -> Configured<Builder> {
        // In secure mode, a service hands out SAS tokens, unless the driver makes them from the account's key.
        let is_on = |name| self.configuration.is(name, "true");
        if is_on(SECURE_MODE) && !is_on("fs.azure.local.sas.key.mode") {
            return Configured::other_method(SECURE_MODE);
        }
        self.get(&self.wasb_sas_setting())
            .map(with_sas)
            .map_or_else(|| self.account_key(), Configured::Usable)
    }

    fn account_key(&self) -> Configured<Builder> {
        // With any other provider, as on HDInsight, the key in the configuration is encrypted.
        if self.get(KEY_PROVIDER).is_some_and(|class| !class.ends_with(".SimpleKeyProvider")) {
            return Configured::Unusable(message!(azure_key_provider));
        }
        match self.get("fs.azure.account.key") {
            Some(key) => Configured::Usable(with_key(key)),
            None => credential_provider(self.configuration).map_or(Configured::Nothing, Configured::Unusable),
        }
    }

    /// For a method that can't work without its settings. If they are missing, Hadoop has them elsewhere.
    fn required(&self, credentials: Option<Builder>) -> Configured<Builder> {
        let elsewhere = || credential_provider(self.configuration).map(Configured::Unusable);
        credentials
            .map(Configured::Usable)
            .or_else(elsewhere)
            .unwrap_or_else(|| Configured::Unusable(message!(azure_incomplete_settings)))
    }

    /// Hadoop is given the URL `AUTHORITY/TENANT/oauth2/…`, whereas the library builds it from those parts.
    fn client_secret(&self) -> Option<Builder> {
        let url = self.oauth("client.endpoint")?;
        let (authority, tenant) = url.split_once("/oauth2/")?.0.rsplit_once('/')?;
        let application = with_application(self.oauth("client.id")?, tenant, Some(authority));
        Some(application.with_client_secret(self.oauth("client.secret")?))
    }

    fn workload_identity(&self) -> Option<Builder> {
        let (client, tenant) = (self.oauth("client.id")?, self.oauth("msi.tenant")?);
        let file = self.oauth("token.file").unwrap_or_else(|| DEFAULT_TOKEN_FILE.into());
        let authority = self.oauth("msi.authority");
        Some(with_application(client, &tenant, authority.as_deref()).with_federated_token_file(file))
    }

    /// The machine's identity, if the configuration asks for it.
    pub fn managed_identity(&self) -> Option<Builder> {
        self.oauth_provider().filter(|class| class == "MsiTokenProvider")?;
        let builder = self.oauth("client.id").into_iter().fold(Builder::new(), Builder::with_client_id);
        Some(self.oauth("msi.endpoint").into_iter().fold(builder, Builder::with_msi_endpoint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn azure_itself_is_reached_over_tls_at_its_blob_service() {
        let configuration = &Configuration::from_folder(tempfile::tempdir().unwrap().path()).unwrap();
        let endpoint = |scheme, host| {
            let driver = Driver { scheme, container: "logs", host, account: "acme", configuration };
            driver.endpoint().ok().map(|endpoint| endpoint.base().to_owned())
        };
        let public = Some("https://acme.blob.core.windows.net".into());
        assert_eq!(endpoint("abfs", "acme.dfs.core.windows.net"), public);
        assert_eq!(endpoint("wasb", "acme.blob.core.windows.net"), public);
        assert_eq!(
            endpoint("abfss", "acme.dfs.core.chinacloudapi.cn").unwrap(),
            "https://acme.blob.core.chinacloudapi.cn"
        );
        assert_eq!(endpoint("abfss", "acme.dfs.core.windows.net.example.com"), None);
    }
}
