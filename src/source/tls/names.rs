//! Checks that a certificate is for the host that was called.
//!
//! Hadoop's client accepts a name if either Java's own check or its `SSLHostnameVerifier` does. Together they
//! go beyond the web's rules: the subject's common name (CN) counts even beside alternative names, and a
//! wildcard may stand for a part of a label or for several labels.

use std::net::IpAddr;

use rustls::pki_types::ServerName;
use x509_parser::asn1_rs::Tag;
use x509_parser::prelude::{GeneralName, X509Certificate};

use super::quote;
use crate::message::{Argument, Text, list, message};
use crate::source::configuration::Configuration;

/// The value of `hadoop.ssl.hostname.verifier`. It can make the check stricter, but never turns it off.
#[derive(Debug)]
pub(super) struct NameRule(String);

impl NameRule {
    pub fn configured(configuration: &Configuration) -> Self {
        Self(configuration.get("hadoop.ssl.hostname.verifier").unwrap_or_default().to_ascii_uppercase())
    }

    pub fn check(&self, certificate: &X509Certificate, server: &ServerName) -> Result<(), Text> {
        let (names, host) = (names(certificate), server.to_str().to_ascii_lowercase());
        if names.iter().any(|name| self.matches(&name.to_ascii_lowercase(), &host)) {
            return Ok(());
        }
        let is_excused = self.lets_hadoop_skip(&host);
        let host = Argument::Host(host);
        let refusal = match names.is_empty() {
            true => message!(tls_nameless, host = host),
            false => message!(tls_misnamed, host = host, names = list(names.iter().map(quote))),
        };
        Err(match is_excused {
            true => message!(tls_hadoop_skips_name, refusal = refusal, rule = Argument::Code(self.0.clone())),
            false => refusal,
        })
    }

    /// Both `name` and `host` must be in lower case.
    fn matches(&self, name: &str, host: &str) -> bool {
        let Some((before, after)) = name.split_once('*') else { return name == host };
        let is_allowed = !before.contains('.') && after.trim_end_matches('.').contains('.');
        let may_span_labels = name.starts_with("*.") && !self.0.starts_with("STRICT");
        let filling = host.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        is_allowed
            && host.parse::<IpAddr>().is_err()
            && filling.is_some_and(|filling| may_span_labels || !filling.contains('.'))
    }

    fn lets_hadoop_skip(&self, host: &str) -> bool {
        let is_local = ["localhost", "localhost.localdomain", "127.0.0.1", "::1"].contains(&host);
        self.0 == "ALLOW_ALL" || (self.0 == "DEFAULT_AND_LOCALHOST" && is_local)
    }
}

/// Returns the alternative names and addresses, and the most specific common name, which is stored last.
fn names(certificate: &X509Certificate) -> Vec<String> {
    let extension = certificate.subject_alternative_name().ok().flatten();
    let alternatives = extension.iter().flat_map(|extension| &extension.value.general_names);
    let mut names: Vec<String> = alternatives
        .filter_map(|name| match *name {
            GeneralName::DNSName(name) => Some(name.into()),
            GeneralName::IPAddress(bytes) => {
                let version_4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
                Some(version_4.or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
            }
            _ => None,
        })
        .collect();
    let common = certificate.subject().iter_common_name().last().and_then(|name| {
        // Older versions of OpenSSL use T61String for a name with a wildcard. It agrees with ASCII.
        let is_t61 = name.attr_value().tag() == Tag::T61String;
        name.as_str().ok().or(str::from_utf8(name.as_slice()).ok().filter(|_| is_t61)).map(String::from)
    });
    names.extend(common.filter(|common| !names.contains(common)));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_matches_as_in_hadoop() {
        for (name, host, by_default, if_strict) in [
            ("*.example.com", "worker1.example.com", true, true),
            ("*.example.com", "worker1.rack2.example.com", true, false),
            ("*.example.com", "example.com", false, false),
            ("*.example.com", "badexample.com", false, false),
            ("*.example.com", "worker1.example.com.example.org", false, false),
            ("worker*.example.com", "worker1.example.com", true, true),
            ("worker*.example.com", "worker1.rack2.example.com", false, false),
            ("worker*.example.com", "master1.example.com", false, false),
            ("*example.com", "worker1.example.com", false, false),
            ("worker1.*.com", "worker1.example.com", false, false),
            ("*", "localhost", false, false),
            ("*.", "localhost.", false, false),
            ("*.0.0.1", "127.0.0.1", false, false),
            ("example.com\0.example.org", "example.com", false, false),
        ] {
            let matches = |rule: &str| NameRule(rule.into()).matches(name, host);
            assert_eq!((matches(""), matches("STRICT")), (by_default, if_strict), "{name} for {host}");
            assert_eq!(matches("ALLOW_ALL"), by_default, "{name} for {host}");
        }
    }
}
