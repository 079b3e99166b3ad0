//! Lets rustls verify a server's certificate whose form it would refuse.
//!
//! rustls refuses a certificate of X.509 version 1, and one that says `CA:TRUE`, before it looks at the
//! chain. So it is given a *stand-in*: a copy that is of version 3 and says nothing about being an authority.
//! The issuer, the dates, the key, the purposes and the signature are the original's. The issuer signed the
//! original's bytes, so those are swapped back in at the moment when that signature is checked. Building the
//! path and every check along it are left to rustls.

use std::net::IpAddr;

use der::asn1::AnyRef;
use der::{Decode, Encode, Tag, TagNumber, Tagged};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName, SignatureVerificationAlgorithm,
    UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Error, RootCertStore};
use x509_parser::oid_registry::{OID_X509_EXT_BASIC_CONSTRAINTS, OID_X509_EXT_SUBJECT_ALT_NAME, Oid};
use x509_parser::prelude::X509Certificate;

/// The tags and the number that RFC 5280 gives to these parts of a certificate.
const VERSION: Tag = Tag::ContextSpecific { constructed: true, number: TagNumber(0) };
const EXTENSIONS: Tag = Tag::ContextSpecific { constructed: true, number: TagNumber(3) };
const DNS_NAME: Tag = Tag::ContextSpecific { constructed: false, number: TagNumber(2) };
const IP_ADDRESS: Tag = Tag::ContextSpecific { constructed: false, number: TagNumber(7) };
const VERSION_3: u8 = 2;

/// Verifies that a chain leads from `original` to one of the authorities. It doesn't verify that the
/// certificate is for `server`.
///
/// The stand-in has `server` as its only name. An authority may be limited to certain names, and in this way
/// that limit holds even for a host that the original names only in its subject or by a wildcard.
pub(super) fn verify_chain(
    original: &X509Certificate,
    server: &ServerName,
    intermediates: &[CertificateDer],
    authorities: &RootCertStore,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    now: UnixTime,
) -> Result<(), Error> {
    let stand_in = extensions_for(original, server).and_then(|it| StandIn::new(original, &it));
    let stand_in = stand_in.or(Err(CertificateError::BadEncoding))?;
    let swap =
        |&inner| Swapping { inner, stand_in: &stand_in.body, original: original.tbs_certificate.as_ref() };
    let swapping: Vec<_> = algorithms.iter().map(swap).collect();
    let swapping: Vec<_> = swapping.iter().map(|it| it as &dyn SignatureVerificationAlgorithm).collect();
    let parsed = ParsedCertificate::try_from(&stand_in.certificate)?;
    verify_server_cert_signed_by_trust_anchor(&parsed, authorities, intermediates, now, &swapping)
}

/// Returns a stand-in that serves only to give rustls the original's key.
pub(super) fn with_key_of(original: &X509Certificate) -> Result<CertificateDer<'static>, Error> {
    Ok(StandIn::new(original, &[]).or(Err(CertificateError::BadEncoding))?.certificate)
}

struct StandIn {
    certificate: CertificateDer<'static>,
    /// The part that a signature covers, which RFC 5280 calls `tbsCertificate`.
    body: Vec<u8>,
}

impl StandIn {
    fn new(original: &X509Certificate, extensions: &[Vec<u8>]) -> der::Result<Self> {
        let mut fields = vec![encode(VERSION, &VERSION_3.to_der()?)?];
        // Only the optional fields have tags of this class. The others, from the serial number to the key,
        // are the same in every version.
        for field in Vec::<AnyRef>::from_der(original.tbs_certificate.as_ref())? {
            if !field.tag().is_context_specific() {
                fields.push(field.to_der()?);
            }
        }
        fields.push(encode(EXTENSIONS, &sequence(extensions)?)?);
        let body = sequence(&fields)?;
        // After the body come the signature's algorithm and the signature.
        let mut parts = vec![body.clone()];
        for part in Vec::<AnyRef>::from_der(original.as_raw())?.iter().skip(1) {
            parts.push(part.to_der()?);
        }
        Ok(Self { certificate: sequence(&parts)?.into(), body })
    }
}

fn extensions_for(original: &X509Certificate, server: &ServerName) -> der::Result<Vec<Vec<u8>>> {
    let name = match server.to_str().parse() {
        Ok(IpAddr::V4(address)) => encode(IP_ADDRESS, &address.octets()),
        Ok(IpAddr::V6(address)) => encode(IP_ADDRESS, &address.octets()),
        Err(_) => encode(DNS_NAME, server.to_str().as_bytes()),
    };
    let dropped = [OID_X509_EXT_BASIC_CONSTRAINTS, OID_X509_EXT_SUBJECT_ALT_NAME];
    let kept = original.extensions().iter().filter(|it| !dropped.contains(&it.oid));
    let name = extension(&OID_X509_EXT_SUBJECT_ALT_NAME, false, &sequence(&[name?])?);
    kept.map(|it| extension(&it.oid, it.critical, it.value)).chain([name]).collect()
}

fn extension(id: &Oid, is_critical: bool, value: &[u8]) -> der::Result<Vec<u8>> {
    let flag = if is_critical { true.to_der()? } else { Vec::new() };
    sequence(&[encode(Tag::ObjectIdentifier, id.as_bytes())?, flag, encode(Tag::OctetString, value)?])
}

fn sequence(parts: &[Vec<u8>]) -> der::Result<Vec<u8>> {
    encode(Tag::Sequence, &parts.concat())
}

fn encode(tag: Tag, content: &[u8]) -> der::Result<Vec<u8>> {
    AnyRef::new(tag, content)?.to_der()
}

/// A signature algorithm that checks the original's body wherever it is given the stand-in's.
///
/// A server gains nothing by sending an intermediate certificate with the stand-in's body. That body doesn't
/// say `CA:TRUE`, so it can sign nothing.
#[derive(Debug)]
struct Swapping<'a> {
    inner: &'a dyn SignatureVerificationAlgorithm,
    stand_in: &'a [u8],
    original: &'a [u8],
}

impl SignatureVerificationAlgorithm for Swapping<'_> {
    fn verify_signature(&self, key: &[u8], signed: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        self.inner.verify_signature(
            key,
            if signed == self.stand_in { self.original } else { signed },
            signature,
        )
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.inner.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.inner.signature_alg_id()
    }
}
