//! Reads the truststore that the cluster's configuration names for its clients.

use std::io::Read;
use std::path::Path;

use p12_keystore::error::Error::MacError;
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};

use super::jks;
use crate::error::Error;
use crate::message::{Argument, Text, message};
use crate::source::configuration::Configuration;
use crate::source::local_file::open_file;
use crate::source::reason::reason_text;

const MAX_BYTES: u64 = 64 << 20;

pub(super) struct Truststore {
    /// There are none if no truststore is configured, or if it can't be read.
    pub certificates: Vec<Vec<u8>>,
    /// What to do to this truststore if a server's certificate is not trusted.
    pub advice: Text,
}

impl Truststore {
    pub fn configured(configuration: &Configuration) -> Self {
        let file = configuration.get("hadoop.ssl.client.conf").unwrap_or("ssl-client.xml".into());
        let unreadable = |path, reason| Self {
            certificates: Vec::new(),
            advice: message!(tls_repair_truststore, path = Argument::Path(path), reason = reason),
        };
        let settings = match configuration.separate_file(&file) {
            Ok(settings) => settings,
            Err(Error::File { path, source }) => {
                return unreadable(path.display().to_string(), reason_text(&source));
            }
            // The XML parser's own words could quote a part of a password.
            Err(_) => return unreadable(file, message!(tls_invalid_settings)),
        };
        let Some(path) = settings.get("ssl.client.truststore.location") else {
            let advice = message!(tls_name_truststore, file = Argument::Path(file));
            return Self { certificates: Vec::new(), advice };
        };
        match read(Path::new(&path), &settings) {
            Ok(certificates) => {
                Self { certificates, advice: message!(tls_add_to_truststore, path = Argument::Path(path)) }
            }
            Err(reason) => unreadable(path, reason),
        }
    }
}

/// The file's content decides its format, since Java too reads JKS and PKCS12 whichever type is configured.
fn read(path: &Path, settings: &Configuration) -> Result<Vec<Vec<u8>>, Text> {
    let mut bytes = Vec::new();
    let outcome = open_file(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    outcome.map_err(|error| reason_text(&error))?;
    if let Some(certificates) = jks::certificates(&bytes) {
        return Ok(certificates);
    }
    let password = settings.untrimmed("ssl.client.truststore.password").unwrap_or_default();
    match KeyStore::from_pkcs12(&bytes, &password, Pkcs12ImportPolicy::Strict) {
        Ok(store) => Ok(store.entries().filter_map(|(_, entry)| trusted_certificate(entry)).collect()),
        Err(MacError(_)) if password.is_empty() => Err(message!(tls_no_password)),
        Err(MacError(_)) => Err(message!(tls_wrong_password)),
        Err(_) => {
            let kind = settings.get("ssl.client.truststore.type").unwrap_or("jks".into());
            Err(message!(tls_unknown_truststore_format, kind = Argument::Quote(kind)))
        }
    }
}

fn trusted_certificate(entry: &KeyStoreEntry) -> Option<Vec<u8>> {
    let certificate = match entry {
        KeyStoreEntry::Certificate(certificate) => certificate,
        KeyStoreEntry::PrivateKeyChain(chain) => chain.certs().first()?,
        KeyStoreEntry::Secret(_) => return None,
    };
    Some(certificate.as_der().into())
}
