//! Tests for certificates and truststores. `certificates/make` says how each of their files was made.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bstr::ByteSlice;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, ServerConnection, StreamOwned, SupportedProtocolVersion};

use super::gateway::{Gateway, HEAP, ID};
use super::server::not_found;
use crate::common::log;

const PASSWORD: &str = "opensesame";

fn file(name: &str) -> String {
    format!("{}/tests/cluster/certificates/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn chain(name: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_file_iter(file(&format!("{name}.pem"))).unwrap().map(Result::unwrap).collect()
}

/// A gateway, and a ResourceManager behind TLS that knows no application.
struct Cluster {
    gateway: Gateway,
    port: u16,
    connections: Arc<AtomicUsize>,
    requests: Arc<AtomicUsize>,
}

impl Cluster {
    /// Hadoop's default is TLS 1.2.
    fn showing(certificate: &str) -> Self {
        Self::new(chain(certificate), "server", &TLS12)
    }

    /// The key need not be that of the certificate.
    fn new(
        chain: Vec<CertificateDer<'static>>,
        key: &str,
        version: &'static SupportedProtocolVersion,
    ) -> Self {
        #[expect(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let key = PrivateKeyDer::from_pem_file(file(&format!("{key}.key"))).unwrap();
        let identity = CertifiedKey::new(chain, provider.key_provider.load_private_key(key).unwrap());
        let tls = ServerConfig::builder_with_provider(provider).with_protocol_versions(&[version]).unwrap();
        let tls = Arc::new(
            tls.with_no_client_auth().with_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let cluster =
            Self { gateway: Gateway::new(&[]), port, connections: Arc::default(), requests: Arc::default() };
        let (connections, requests) = (cluster.connections.clone(), cluster.requests.clone());
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                connections.fetch_add(1, Ordering::SeqCst);
                let mut stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
                if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                    requests.fetch_add(1, Ordering::SeqCst);
                    let _ = stream.write_all(&not_found());
                }
            }
        });
        // This certificate vouches for no server. It takes the place of the system's authorities, so that the
        // tests don't depend on them.
        cluster.called("localhost").trusting("nameless")
    }

    fn set(self, file: &str, settings: &[(&str, &str)]) -> Self {
        self.gateway.configure(file, settings.iter().map(|&(name, value)| (name.into(), value.into())));
        self
    }

    fn called(self, host: &str) -> Self {
        let (address, logs) = (format!("{host}:{}", self.port), self.gateway.path("logs"));
        let settings = [
            ("yarn.http.policy", "HTTPS_ONLY"),
            ("yarn.resourcemanager.webapp.https.address", &address),
            ("yarn.nodemanager.remote-app-log-dir", logs.to_str().unwrap()),
        ];
        self.set("yarn-site.xml", &settings)
    }

    fn trusting(mut self, certificate: &str) -> Self {
        self.gateway.variables = vec![("SSL_CERT_FILE", file(&format!("{certificate}.pem")))];
        self
    }

    fn with_truststore(self, name: &str, password: &str) -> Self {
        let settings =
            [("ssl.client.truststore.location", &*file(name)), ("ssl.client.truststore.password", password)];
        self.set("ssl-client.xml", &settings)
    }

    #[track_caller]
    fn assert_accepted(&self) {
        let message = self.gateway.refusal();
        assert!(self.requests.load(Ordering::SeqCst) > 0 && !message.contains("certificate"), "{message}");
    }

    /// A refused server gets no request and no second try. Returns the message.
    #[track_caller]
    fn assert_refused(&self, words: &str) -> String {
        let message = self.gateway.refusal();
        assert!(message.contains(words), "no {words:?} in {message}");
        let count = |counter: &AtomicUsize| counter.load(Ordering::SeqCst);
        assert_eq!((count(&self.connections), count(&self.requests)), (1, 0), "{message}");
        message
    }
}

#[test]
fn a_certificate_that_is_itself_trusted_is_accepted() {
    for certificate in ["keytool", "openssl", "version-1", "sha-1"] {
        Cluster::showing(certificate).trusting(certificate).assert_accepted();
    }
}

#[test]
fn what_a_trusted_authority_signed_is_accepted_in_each_form_that_java_accepts() {
    for certificate in [
        "version-1",
        "common-name",
        "t61-string",
        "common-name-beside-others",
        "alternative-names",
        "says-authority",
        "below-intermediate",
        "within-limit",
    ] {
        Cluster::showing(certificate).trusting("root").assert_accepted();
    }
    Cluster::showing("below-version-1").trusting("root-version-1").assert_accepted();
    Cluster::showing("alternative-names").called("127.0.0.1").trusting("root").assert_accepted();
}

#[test]
fn the_server_must_have_its_certificates_key() {
    for version in [&TLS12, &TLS13] {
        let cluster = |certificate, key| Cluster::new(chain(certificate), key, version);
        cluster("version-1", "server").trusting("root").assert_accepted();
        cluster("curve", "curve").trusting("root").assert_accepted();
        cluster("version-1", "other").trusting("root").assert_refused("did not prove");
        cluster("version-1", "curve").trusting("root").assert_refused("did not prove");
        cluster("openssl", "other").trusting("openssl").assert_refused("did not prove");
    }
}

#[test]
fn a_refusal_says_what_is_wrong_with_the_certificate() {
    for (certificate, trusted, words) in [
        (
            "openssl",
            "root",
            "not trusted, because it is self-signed, as CN=localhost; name the cluster's truststore",
        ),
        ("version-1", "keytool", "no trusted authority stands behind its issuer, CN=Root"),
        ("below-version-1", "root", "no trusted authority stands behind its issuer, CN=Old root"),
        ("version-1", "absent", "no certificate could be read from the system or SSL_CERT_FILE"),
        ("expired", "expired", "its certificate expired at 2020-01-"),
        ("expired", "expired", "Hadoop ignores the dates"),
        ("future", "future", "its certificate is not valid until 21"),
        ("below-expired", "root", "an authority in its chain has expired"),
        ("misnamed", "root", "is for master1.example.com, not for localhost"),
        ("misnamed", "misnamed", "is for master1.example.com, not for localhost"),
        ("nameless", "root", "names no host"),
        ("for-clients", "root", "not meant for servers"),
        ("sha-1", "root", "such as SHA-1"),
        ("short-key", "short-key", "at least 2048 bits"),
        ("unknown-extension", "root", "UnsupportedCriticalExtension"),
    ] {
        Cluster::showing(certificate).trusting(trusted).assert_refused(words);
    }
}

#[test]
fn a_forged_chain_is_refused() {
    for (certificate, trusted, words) in [
        // These have a trusted certificate's name, but another key.
        ("openssl", "openssl-other-key", "doesn't fit the key"),
        ("below-false-root", "root", "doesn't fit the key"),
        // A host has used its own certificate as an authority.
        ("below-host", "root", "EndEntityUsedAsCa"),
        ("below-host", "host", "EndEntityUsedAsCa"),
        ("below-host-version-1", "root", "no trusted authority"),
        ("below-host-version-1", "host-version-1", "no trusted authority"),
        // The issuer may sign only for example.com, and has put another host into the common name.
        ("beyond-limit", "root", "NameConstraintViolation"),
    ] {
        Cluster::showing(certificate).trusting(trusted).assert_refused(words);
    }
    let with_a_trusted_one = [chain("keytool"), chain("version-1"), chain("root")].concat();
    Cluster::new(with_a_trusted_one, "server", &TLS12).trusting("root").assert_refused("self-signed");
    Cluster::new(vec![b"no certificate".to_vec().into()], "server", &TLS12).assert_refused("not valid X.509");
}

/// The chain is verified on a copy that lacks the alternative names, but the signature must still cover them.
#[test]
fn a_certificate_that_was_changed_after_signing_is_refused() {
    let genuine = chain("common-name-beside-others").remove(0);
    let changed = genuine.replace("master1.example.com", "master2.example.com");
    Cluster::new(vec![changed.into()], "server", &TLS12)
        .trusting("root")
        .assert_refused("doesn't fit the key");
}

#[test]
fn no_setting_turns_a_check_off() {
    let cluster = |certificate, rule| {
        Cluster::showing(certificate)
            .trusting("root")
            .set("core-site.xml", &[("hadoop.ssl.hostname.verifier", rule)])
    };
    cluster("misnamed", "allow_all").assert_refused("because hadoop.ssl.hostname.verifier is ALLOW_ALL");
    cluster("misnamed", "DEFAULT_AND_LOCALHOST").assert_refused("is DEFAULT_AND_LOCALHOST");
    assert!(!cluster("misnamed", "DEFAULT").assert_refused("not for localhost").contains("Hadoop accepts"));
    assert!(!cluster("keytool", "ALLOW_ALL").assert_refused("not trusted").contains("Hadoop accepts"));
}

#[test]
fn the_clusters_truststore_is_trusted() {
    for (certificate, truststore, password) in [
        ("version-1", "truststore.jks", PASSWORD),
        ("below-version-1", "truststore.jks", ""),
        ("version-1", "truststore.jceks", PASSWORD),
        ("version-1", "truststore.p12", PASSWORD),
        ("version-1", "truststore-java-8.p12", PASSWORD),
        ("keytool", "keystore.jks", PASSWORD),
        ("keytool", "keystore.p12", PASSWORD),
    ] {
        Cluster::showing(certificate).with_truststore(truststore, password).assert_accepted();
    }
    let advice = format!("add the issuer's certificate to the truststore {}", file("truststore.jks"));
    Cluster::showing("keytool").with_truststore("truststore.jks", "").assert_refused(&advice);
    Cluster::showing("keytool").with_truststore("truststore.jks", "").trusting("keytool").assert_accepted();
}

#[test]
fn the_truststore_may_be_named_in_another_file() {
    Cluster::showing("version-1")
        .with_truststore("keystore.jks", PASSWORD)
        .set("core-site.xml", &[("hadoop.ssl.client.conf", "gateway.xml")])
        .set("gateway.xml", &[("ssl.client.truststore.location", &file("truststore.jks"))])
        .assert_accepted();
}

#[test]
fn an_unreadable_truststore_matters_only_if_the_certificate_is_then_untrusted() {
    for (truststore, password, words) in [
        ("absent.jks", "hunter2", "absent.jks could not be read (No such file"),
        ("root.pem", "hunter2", "root.pem could not be read (it is damaged, or is not JKS"),
        (
            "truststore.p12",
            "hunter2",
            "truststore.p12 could not be read (ssl.client.truststore.password is wrong",
        ),
        ("truststore.p12", "", "truststore.p12 could not be read (it needs ssl.client.truststore.password"),
        ("truststore.p12", "a&hunter2;", "ssl-client.xml could not be read (it is not valid XML"),
    ] {
        let cluster = || Cluster::showing("version-1").with_truststore(truststore, password);
        assert!(!cluster().assert_refused(words).contains("hunter2"));
        cluster().trusting("root").assert_accepted();
    }
}

#[test]
fn a_refusal_reaches_a_verdict_as_a_message_that_can_be_translated() {
    let mut cluster = Cluster::showing("expired");
    cluster.gateway = cluster.gateway.with_logs("analyst/logs", &[log(1, 1, "stderr", HEAP)]);
    let text = cluster.gateway.run(&["--lang", "zh", ID]).unwrap();
    assert!(text.contains("其证书已于"), "{text}");
}
