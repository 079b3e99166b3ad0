//! Decides which certificates of Hadoop's web services are trusted.
//!
//! Clusters' certificates are mostly made by hand, and Java accepts forms of them that the web's rules
//! forbid. Those forms are accepted here too. The chain, the dates, the host's name and the server's proof
//! that it has the key are always verified.

mod jks;
mod names;
mod stand_in;
mod trust;
mod truststore;
mod verifier;

use std::io;
use std::sync::Arc;

use reqwest::ClientBuilder;
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;

use self::names::NameRule;
use self::trust::Trust;
use self::verifier::Verifier;
use crate::message::Argument;
use crate::source::configuration::Configuration;
use crate::source::network;

const MAX_QUOTED_CHARACTERS: usize = 200;

/// Makes a client verify its servers' certificates.
pub(crate) fn verifying(builder: ClientBuilder, configuration: &Configuration) -> io::Result<ClientBuilder> {
    network::runtime()?;
    let provider = CryptoProvider::get_default().expect("starting the runtime installs a provider");
    let verifier = Verifier {
        trust: Trust::load(configuration),
        name_rule: NameRule::configured(configuration),
        algorithms: provider.signature_verification_algorithms,
    };
    let tls = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
    let tls = tls
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    Ok(builder.tls_backend_preconfigured(tls))
}

/// Quotes text from a certificate, which anyone may have written.
fn quote(text: impl ToString) -> Argument {
    Argument::Quote(
        text.to_string().chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARACTERS).collect(),
    )
}
