//! Accepts or refuses a server's certificate during the handshake, and words the refusal.

use std::sync::Arc;

use jiff::Timestamp;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme};
use x509_parser::prelude::{ASN1Time, X509Certificate};
use x509_parser::public_key::PublicKey;

use super::names::NameRule;
use super::trust::Trust;
use super::{quote, stand_in};
use crate::message::{Argument, Text, message};
use crate::source::reason::Reason;

/// rustls verifies no signature by a shorter RSA key.
const MIN_RSA_BITS: usize = 2048;

#[derive(Debug)]
pub(super) struct Verifier {
    pub trust: Trust,
    pub name_rule: NameRule,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        encoded: &CertificateDer,
        intermediates: &[CertificateDer],
        server: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let certificate = parse(encoded)?;
        let is_itself_trusted = self.trust.certificates.contains(encoded);
        check_dates(&certificate, now).map_err(|text| {
            refusal(if is_itself_trusted { message!(tls_hadoop_skips_dates, refusal = text) } else { text })
        })?;
        check_key_size(&certificate).map_err(refusal)?;
        if !is_itself_trusted {
            // Servers often send their root too. If that is of version 1, rustls would give it as the reason.
            let usable: Vec<_> =
                intermediates.iter().filter(|it| ParsedCertificate::try_from(*it).is_ok()).cloned().collect();
            stand_in::verify_chain(
                &certificate,
                server,
                &usable,
                &self.trust.authorities,
                self.algorithms.all,
                now,
            )
            .map_err(|error| refusal(self.why_no_chain(&certificate, error)))?;
        }
        self.name_rule.check(&certificate, server).map_err(refusal)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        handshake: &[u8],
        encoded: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = stand_in::with_key_of(&parse(encoded)?)?;
        verify_tls12_signature(handshake, &key, signature, &self.algorithms).map_err(key_not_proven)
    }

    fn verify_tls13_signature(
        &self,
        handshake: &[u8],
        encoded: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = stand_in::with_key_of(&parse(encoded)?)?;
        verify_tls13_signature(handshake, &key, signature, &self.algorithms).map_err(key_not_proven)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    fn why_no_chain(&self, certificate: &X509Certificate, error: Error) -> Text {
        use CertificateError::*;
        let issuer = quote(certificate.issuer());
        let Error::InvalidCertificate(error) = error else {
            return message!(tls_invalid_chain, reason = quote(error));
        };
        let why = match error {
            UnknownIssuer if certificate.issuer() == certificate.subject() => {
                message!(tls_self_signed, issuer = issuer)
            }
            UnknownIssuer => message!(tls_unknown_issuer, issuer = issuer),
            BadSignature | UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => {
                message!(tls_other_key, issuer = issuer)
            }
            // The certificate's own dates were checked before.
            Expired | ExpiredContext { .. } | NotValidYetContext { .. } => {
                return message!(tls_issuer_expired);
            }
            UnsupportedSignatureAlgorithmContext { .. } => return message!(tls_weak_signature),
            InvalidPurposeContext { .. } => return message!(tls_not_for_servers),
            Other(error) => return message!(tls_invalid_chain, reason = quote(error)),
            error => return message!(tls_invalid_chain, reason = quote(error)),
        };
        message!(tls_untrusted, why = why, advice = self.trust.advice.clone())
    }
}

fn parse<'a>(encoded: &'a CertificateDer) -> Result<X509Certificate<'a>, Error> {
    match x509_parser::parse_x509_certificate(encoded) {
        Ok(([], certificate)) => Ok(certificate),
        _ => Err(refusal(message!(tls_malformed))),
    }
}

/// Java skips this check for a certificate that is itself in the truststore. Here it is always made.
fn check_dates(certificate: &X509Certificate, now: UnixTime) -> Result<(), Text> {
    let (validity, now) = (certificate.validity(), now.as_secs().cast_signed());
    let date = |time: ASN1Time| {
        Argument::Code(Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX).to_string())
    };
    if now > validity.not_after.timestamp() {
        Err(message!(tls_expired, date = date(validity.not_after)))
    } else if now < validity.not_before.timestamp() {
        Err(message!(tls_not_yet_valid, date = date(validity.not_before)))
    } else {
        Ok(())
    }
}

/// rustls would refuse a short key too, but only as a wrong signature.
fn check_key_size(certificate: &X509Certificate) -> Result<(), Text> {
    match certificate.public_key().parsed() {
        Ok(PublicKey::RSA(key)) if key.modulus.len() * 8 < MIN_RSA_BITS => {
            Err(message!(tls_short_key, bits = MIN_RSA_BITS))
        }
        _ => Ok(()),
    }
}

fn key_not_proven(_: Error) -> Error {
    refusal(message!(tls_key_not_proven))
}

/// Wraps a refusal in rustls's error. `network::reason` takes it out again.
fn refusal(text: Text) -> Error {
    CertificateError::Other(OtherError(Arc::new(Reason::new(text)))).into()
}
