//! The server that a client talks to, and the limits on its requests.

use std::io;
use std::time::Duration;

use object_store::{ClientOptions, RetryConfig};
use reqwest::Url;

use crate::message::{Argument, message};
use crate::source::network::{CONNECT_TIMEOUT, SILENCE_TIMEOUT};
use crate::source::reason::io_error;

const RETRIES: usize = 4;

pub(super) struct Endpoint {
    pub url: Url,
    /// Whether an environment variable names it, rather than the cluster's configuration or an address.
    pub is_from_environment: bool,
}

impl Endpoint {
    /// Parses the value of `setting`. It gets `default_scheme` if it has none. The error doesn't repeat the
    /// value, which may hold a password or a token.
    pub fn parse(setting: &str, value: &str, default_scheme: &str) -> io::Result<Self> {
        let full = if value.contains("://") { value.into() } else { format!("{default_scheme}://{value}") };
        let is_valid = |url: &Url| {
            let has_extras = url.authority().contains('@') || url.query().or(url.fragment()).is_some();
            ["http", "https"].contains(&url.scheme()) && !has_extras
        };
        match Url::parse(&full).ok().filter(is_valid) {
            Some(url) => Ok(Self { url, is_from_environment: false }),
            None => Err(io_error(message!(objects_bad_endpoint, setting = Argument::Code(setting.into())))),
        }
    }

    /// The same as [`Self::parse`], for the value of an environment variable.
    pub fn from_environment(name: &str, value: &str, default_scheme: &str) -> io::Result<Self> {
        Ok(Self { is_from_environment: true, ..Self::parse(name, value, default_scheme)? })
    }

    /// The URL without a slash at its end, as the library and messages want it.
    pub fn base(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    /// The host's name. It is empty for an IP address.
    pub fn domain(&self) -> &str {
        self.url.domain().unwrap_or_default()
    }

    pub fn is_plain(&self) -> bool {
        self.url.scheme() == "http"
    }

    /// Whether it is reached over TLS, at a host whose name ends in one of `suffixes`.
    pub fn is_within(&self, suffixes: &[&str]) -> bool {
        !self.is_plain() && suffixes.iter().any(|suffix| self.domain().ends_with(suffix))
    }

    pub fn client_options(&self) -> ClientOptions {
        ClientOptions::new()
            .with_allow_http(self.is_plain())
            .with_no_system_certificates(self.is_plain())
            .with_timeout_disabled()
            .with_connect_timeout(CONNECT_TIMEOUT)
            .with_read_timeout(SILENCE_TIMEOUT)
    }
}

pub(super) fn retries() -> RetryConfig {
    RetryConfig { max_retries: RETRIES, retry_timeout: Duration::from_mins(1), ..Default::default() }
}
