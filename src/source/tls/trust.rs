//! Gathers the certificates that the user trusts: those in the cluster's truststore, and the system's or
//! those in `SSL_CERT_FILE`.

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use x509_parser::parse_x509_certificate;

use super::truststore::Truststore;
use crate::message::{Argument, Text, message};
use crate::source::configuration::Configuration;

#[derive(Debug)]
pub(super) struct Trust {
    /// A server that shows one of these very certificates needs no chain.
    pub certificates: Vec<CertificateDer<'static>>,
    /// Those among them that may sign others.
    pub authorities: RootCertStore,
    /// What to do if a server's certificate is not trusted.
    pub advice: Text,
}

impl Trust {
    pub fn load(configuration: &Configuration) -> Self {
        let truststore = Truststore::configured(configuration);
        let system = rustls_native_certs::load_native_certs();
        let advice = message!(tls_or_set_certificate_file, advice = truststore.advice);
        let advice = match system.errors.first().filter(|_| system.certs.is_empty()) {
            Some(error) => {
                message!(
                    tls_no_system_certificates,
                    advice = advice,
                    reason = Argument::Quote(error.to_string())
                )
            }
            None => advice,
        };
        let mut certificates = system.certs;
        certificates.extend(truststore.certificates.into_iter().map(Into::into));
        let mut authorities = RootCertStore::empty();
        authorities.add_parsable_certificates(certificates.iter().filter(|it| may_sign(it)).cloned());
        Self { certificates, authorities, advice }
    }
}

/// Whether a trusted certificate is an authority's, and not just one host's. Neither `keytool -genkeypair`
/// nor X.509 version 1 says which it is, so one that doesn't say is an authority if it issued itself.
fn may_sign(certificate: &[u8]) -> bool {
    parse_x509_certificate(certificate).is_ok_and(|(_, certificate)| match certificate.basic_constraints() {
        Ok(Some(constraints)) => constraints.value.ca,
        Ok(None) => certificate.subject() == certificate.issuer(),
        Err(_) => false,
    })
}
