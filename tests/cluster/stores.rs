//! Tests for remote addresses, for object stores' replies that are paged, cut or refused, and for where
//! credentials go. Every endpoint is a mock.

use super::gateway::{Gateway, HEAP};
use super::server::{Server, cut, ok, reply};
use crate::common::{dump, log};

fn gateway_for_s3(server: &Server) -> Gateway {
    let mut gateway = Gateway::new(&[]);
    gateway.variables = vec![
        ("AWS_ENDPOINT_URL", format!("http://{}", server.address)),
        ("AWS_ACCESS_KEY_ID", "reader".into()),
        ("AWS_SECRET_ACCESS_KEY", "unguessable".into()),
    ];
    gateway
}

/// An account's key on Azure is in Base64.
const AZURE_KEY: &str = "cHJlY2lvdXM=";
const AZURE_RUN: &str = "abfs://logs@acme.dfs.example.test/run";
const GCS_RUN: &str = "gs://logs/run";
const S3_RUN: &str = "s3a://logs/run";

/// A gateway whose `core-site.xml` has `server` as the endpoint of all three stores, and these settings.
fn gateway_with(server: &Server, settings: &[(&str, &str)]) -> Gateway {
    let (mut gateway, url) = (Gateway::new(&[]), format!("http://{}", server.address));
    let endpoints = [
        ("fs.s3a.endpoint", url.as_str()),
        ("fs.gs.storage.root.url", &url),
        ("fs.azure.abfs.endpoint", &server.address),
        ("fs.azure.always.use.https", "false"),
    ];
    let all = endpoints.iter().chain(settings).map(|&(name, value)| (name.into(), value.into()));
    gateway.configure("core-site.xml", all);
    // If a fault made a client ask a metadata service, the request would go to the mock too.
    gateway.variables = vec![("HTTP_PROXY", url), ("NO_PROXY", "127.0.0.1".into())];
    gateway
}

fn denying() -> Server {
    Server::new(|_, _| reply(403, "", ""))
}

/// Whether there were requests, and each has `text` in it.
fn all_have(server: &Server, text: &str) -> bool {
    !server.requests().is_empty() && server.requests().iter().all(|request| request.contains(text))
}

fn blob_listing(blobs: &[(&str, usize)], marker: &str) -> Vec<u8> {
    let blob = |(name, size): &(&str, usize)| {
        format!(
            "<Blob><Name>{name}</Name><Properties><Last-Modified>Wed, 31 Dec 2025 03:00:00 GMT</Last-Modified>\
             <Content-Length>{size}</Content-Length><Content-Type/></Properties></Blob>"
        )
    };
    let blobs: String = blobs.iter().map(blob).collect();
    ok(format!(
        "<EnumerationResults><Blobs>{blobs}</Blobs><NextMarker>{marker}</NextMarker></EnumerationResults>"
    ))
}

/// The reply for an object that holds the log of one container.
fn object(number: u32, header: &str) -> Vec<u8> {
    let headers = format!("{header}ETag: 1\r\nLast-Modified: Wed, 31 Dec 2025 03:00:00 GMT");
    reply(200, &headers, dump(&[log(1, number, "stderr", HEAP.repeat(9))]))
}

fn verdict(gateway: &Gateway, address: &str) -> yarndiag::Verdict {
    serde_json::from_str(&gateway.run(&["--json", address]).unwrap()).unwrap()
}

fn listing(keys: &[(&str, usize)], next: &str) -> Vec<u8> {
    let object = |(key, size): &(&str, usize)| {
        format!(
            "<Contents><Key>{key}</Key><Size>{size}</Size><LastModified>2025-12-31T03:00:00Z</LastModified></Contents>"
        )
    };
    reply(
        200,
        "",
        format!("<ListBucketResult>{}{next}</ListBucketResult>", keys.iter().map(object).collect::<String>()),
    )
}

#[test]
fn a_paged_listing_is_read_whole_and_a_cut_object_is_reported() {
    let server = Server::new(move |path, before| match (path, before) {
        ("/logs", 0 | 1) => {
            listing(&[("run/", 0), ("run/a", 1)], "<NextContinuationToken>a</NextContinuationToken>")
        }
        ("/logs", 2) => listing(&[], "<NextContinuationToken>b</NextContinuationToken>"),
        ("/logs", _) => listing(&[("run/.a.crc", 8), ("run/b", 1), ("run/c_$folder$", 0)], ""),
        ("/logs/run/a", _) => object(1, ""),
        _ => cut(object(2, ""), 200),
    });
    let verdict = verdict(&gateway_for_s3(&server), "s3://logs/run/");
    assert_eq!((verdict.containers.len(), verdict.partial), (2, true));
    assert!(verdict.warnings.iter().all(|it| it.starts_with("s3://logs/run/b ")), "{:?}", verdict.warnings);
    assert!(server.requests().iter().all(|request| request.starts_with("GET ")));
}

#[test]
fn a_refusal_is_told_without_the_request_that_it_repeats() {
    let body = "<Error><Code>SignatureDoesNotMatch</Code><Message>It differs.</Message>\
                <CanonicalRequest>x-amz-security-token:precious</CanonicalRequest></Error>";
    for status in [400, 403] {
        let server = Server::new(move |_, _| reply(status, "", body));
        let refusal = gateway_for_s3(&server).run(&["s3a://logs/run"]).unwrap_err();
        assert!(refusal.contains(&server.address) && refusal.contains("(It differs)"), "{refusal}");
        assert!(!refusal.contains("precious"), "{refusal}");
    }
}

#[test]
fn the_clusters_keys_go_only_to_the_clusters_endpoint() {
    let [configured, other] = [(); 2].map(|()| denying());
    let mut gateway = gateway_for_s3(&other);
    let settings = [
        ("endpoint", format!("http://{}", configured.address)),
        ("access.key", "cluster".into()),
        ("secret.key", "s".into()),
    ];
    gateway.configure(
        "core-site.xml",
        settings.map(|(name, value)| (format!("fs.s3a.bucket.logs.{name}"), value)),
    );
    gateway.run(&["s3a://logs/run"]).unwrap_err();
    gateway.variables.remove(0);
    gateway.run(&["s3a://logs/run"]).unwrap_err();
    assert!(all_have(&configured, "Credential=cluster/") && all_have(&other, "Credential=reader/"));
}

#[test]
fn an_address_that_cannot_be_read_is_refused_with_the_reason() {
    let gateway = Gateway::new(&[]);
    for (address, reason) in [
        ("webhdfs://prod/run", "copy it to this machine"),
        ("abfs://logs/run", "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net"),
        ("gs:///run", "it names no bucket"),
        ("hdfs:///app-logs", "it names no server"),
        ("s3:///run", "it names no bucket"),
        ("s3a://reader:precious@logs/run", "an address can't hold keys"),
        ("S3A://reader:precious@logs/run", "an address can't hold keys"),
        ("s3a://reader:pre/cious@logs/run", "an address can't hold keys"),
        ("gs://reader:pre/cious@logs/run", "an address can't hold keys"),
        ("oss://reader:pre/cious@logs/run", "copy it to this machine"),
        ("abfs://logs:pre/cious@a.invalid/run", "an address can't hold keys"),
        ("abfss://logs@a.invalid/run?sig=precious", "an address can't hold keys"),
    ] {
        let refusal = gateway.run(&[address]).unwrap_err();
        assert!(refusal.contains(reason) && !refusal.contains("cious"), "{refusal}");
    }
}

#[test]
fn the_marker_of_an_empty_folder_is_not_read_as_a_file() {
    let server = Server::new(|path, before| match (path, before) {
        ("/logs", _) => listing(&[("run/a", 1), ("run/empty/", 0)], ""),
        ("/logs/run%2Fa", _) => object(1, ""),
        ("/acme/logs", 0 | 1) => blob_listing(&[("run/a", 0), ("run/empty", 0)], "next"),
        ("/acme/logs", _) => blob_listing(&[("run/a/b", 1)], ""),
        ("/acme/logs/run/a/b", _) => object(1, ""),
        ("/acme/logs/run/empty", _) => object(2, "x-ms-meta-hdi_isfolder: true\r\n"),
        _ => reply(404, "", ""),
    });
    let settings = [("google.cloud.auth.type", "UNAUTHENTICATED"), ("fs.azure.account.key", AZURE_KEY)];
    for address in [GCS_RUN, AZURE_RUN] {
        let verdict = verdict(&gateway_with(&server, &settings), address);
        assert_eq!((verdict.containers.len(), verdict.partial), (1, false), "{:?}", verdict.warnings);
    }
}

#[test]
fn s3a_settings_decide_the_region_and_where_the_bucket_is_named() {
    for (path_style, start) in [
        ("false", "GET http://logs.s3.eu-west-1.example.test/?"),
        ("true", "GET http://s3.eu-west-1.example.test/logs?"),
    ] {
        // The host doesn't exist. The mock gets the requests as their proxy.
        let proxy = denying();
        let settings = [
            ("fs.s3a.endpoint", "http://s3.eu-west-1.example.test"),
            ("fs.s3a.path.style.access", path_style),
            ("fs.s3a.access.key", "cluster"),
            ("fs.s3a.secret.key", "s"),
        ];
        gateway_with(&proxy, &settings).run(&[S3_RUN]).unwrap_err();
        assert!(proxy.requests()[0].starts_with(start), "{:?}", proxy.requests());
        assert!(all_have(&proxy, "/eu-west-1/s3/aws4_request"));
    }
}

#[test]
fn credentials_that_only_hadoop_can_use_are_named_and_nothing_is_sent() {
    let server = denying();
    let (provider, auth) = ("hadoop.security.credential.provider.path", "fs.azure.account.auth.type");
    let (jceks, key) = ((provider, "jceks://file/keys.jceks"), ("fs.azure.account.key", AZURE_KEY));
    let decrypter = ("fs.azure.account.keyprovider.acme.dfs.example.test", "a.ShellDecryptionKeyProvider");
    let tokens = ("fs.azure.account.oauth.provider.type", "com.example.Tokens");
    for (address, settings, named) in [
        (AZURE_RUN, &[key, decrypter][..], "an encrypted key"),
        (AZURE_RUN, &[jceks], provider),
        (AZURE_RUN, &[key, (auth, "Custom"), tokens], tokens.0),
        (AZURE_RUN, &[(auth, "SAS"), ("fs.azure.sas.token.provider.type", "a.B")], "sas.token.provider.type"),
        (GCS_RUN, &[("fs.gs.auth.access.token.provider.impl", "a.B")], "token.provider.impl"),
        (GCS_RUN, &[("google.cloud.auth.type", "USER_CREDENTIALS")], "google.cloud.auth.type"),
        (GCS_RUN, &[("fs.gs.auth.impersonation.service.account.for.user.etl", "a")], "impersonation"),
        (GCS_RUN, &[("fs.gs.auth.service.account.keyfile", "key.p12")], "service.account.keyfile"),
        (S3_RUN, &[jceks], provider),
    ] {
        let refusal = gateway_with(&server, settings).run(&[address]).unwrap_err();
        assert!(refusal.contains("yarndiag can't use") && refusal.contains(named), "{refusal}");
    }
    assert_eq!(server.requests(), [""; 0]);
}

#[test]
fn the_machines_identity_is_not_used_with_another_endpoint() {
    let server = denying();
    let settings = [
        ("fs.gs.auth.type", "COMPUTE_ENGINE"),
        ("fs.azure.account.auth.type", "OAuth"),
        ("fs.azure.account.oauth.provider.type", "org.apache.hadoop.fs.azurebfs.oauth2.MsiTokenProvider"),
    ];
    for address in [S3_RUN, GCS_RUN, AZURE_RUN] {
        let refusal = gateway_with(&server, &settings).run(&[address]).unwrap_err();
        assert!(refusal.contains("there are no credentials for http"), "{refusal}");
    }
    assert_eq!(server.requests(), [""; 0]);
}

#[test]
fn the_clusters_credentials_go_neither_to_the_environments_endpoint_nor_to_any_host_in_an_address() {
    let [configured, other] = [(); 2].map(|()| denying());
    let settings = [("fs.azure.account.key", AZURE_KEY), ("fs.gs.auth.service.account.json.keyfile", "none")];
    let mut gateway = gateway_with(&configured, &settings);
    gateway.variables.push(("AZURE_STORAGE_KEY", AZURE_KEY.into()));
    let refusal = gateway.run(&[&format!("wasb://logs@{}/run", other.address)]).unwrap_err();
    assert!(refusal.contains("neither one of Azure's storage hosts"), "{refusal}");

    gateway.variables.pop();
    let url = format!("http://{}", other.address);
    gateway
        .variables
        .extend(["AZURE_STORAGE_SERVICE_ENDPOINT", "STORAGE_EMULATOR_HOST"].map(|it| (it, url.clone())));
    assert!(gateway.run(&[AZURE_RUN]).unwrap_err().contains("there are no credentials"));
    assert!(gateway.run(&[GCS_RUN]).unwrap_err().contains("denies access"));
    assert!(all_have(&other, " /logs") && !other.requests().concat().contains("authorization"));
    assert_eq!(configured.requests(), [""; 0]);
}

#[test]
fn the_environments_credentials_stand_in_for_unusable_ones_if_they_are_for_that_account() {
    let server = denying();
    let mut gateway = gateway_with(&server, &[("fs.azure.account.auth.type", "Custom")]);
    let connection = format!("AccountName=other;AccountKey={AZURE_KEY}");
    gateway.variables.push(("AZURE_STORAGE_CONNECTION_STRING", connection));
    assert!(gateway.run(&[AZURE_RUN]).unwrap_err().contains("yarndiag can't use"));
    gateway.variables.push(("AZURE_STORAGE_SAS_TOKEN", "?sv=1&sig=mine".into()));
    assert!(gateway.run(&[AZURE_RUN]).unwrap_err().contains("denies access"));
    assert!(all_have(&server, "sig=mine"));
}

#[test]
fn no_error_shows_a_secret() {
    let sas = [("fs.azure.account.auth.type", "SAS"), ("fs.azure.sas.fixed.token", "sv=1&amp;sig=precious")];
    for (status, body, shown) in [
        (400, "<html>Bad request: /acme/logs?sig=precious</html>", "400 Bad Request"),
        (
            403,
            "<Code>Denied</Code><Message>No /logs?sig=precious here.\nRequestId:1</Message>",
            "(No … here)",
        ),
        (404, "<Code>ContainerNotFound</Code><Detail>precious</Detail>", "no such bucket or container"),
    ] {
        let server = Server::new(move |_, _| reply(status, "", body));
        let refusal = gateway_with(&server, &sas).run(&[AZURE_RUN]).unwrap_err();
        assert!(all_have(&server, "sig=precious"));
        assert!(refusal.contains(shown) && !refusal.contains("precious"), "{refusal}");
    }

    let server = Server::new(|_, _| reply(401, "", r#"{"error":"invalid_client","sent":"precious"}"#));
    let url = format!("http://{}", server.address);
    let application = [
        ("AZURE_AUTHORITY_HOST", url.as_str()),
        ("AZURE_TENANT_ID", "tenant"),
        ("AZURE_CLIENT_ID", "client"),
        ("AZURE_CLIENT_SECRET", "precious"),
    ];
    let (with_query, with_password) =
        (format!("{url}?sig=precious"), url.replace("//", "//reader:precious@"));
    for (address, variables, shown) in [
        (AZURE_RUN, &application[..], "failed (invalid_client)"),
        (AZURE_RUN, &[("AZURE_STORAGE_KEY", "precious!")], "malformed"),
        (AZURE_RUN, &[("AZURE_STORAGE_SERVICE_ENDPOINT", &with_query)], "SERVICE_ENDPOINT must give"),
        (S3_RUN, &[("AWS_ENDPOINT_URL", &with_password)], "AWS_ENDPOINT_URL must give"),
        (GCS_RUN, &[("GOOGLE_APPLICATION_CREDENTIALS", r#"{"private_key":"precious"}"#)], "can't be read"),
        (GCS_RUN, &[("CLOUDSDK_AUTH_ACCESS_TOKEN", "precious")], "denies access"),
    ] {
        let mut gateway = gateway_with(&server, &[]);
        gateway.variables.extend(variables.iter().map(|&(name, value)| (name, value.into())));
        let refusal = gateway.run(&[address]).unwrap_err();
        assert!(refusal.contains(shown) && !refusal.contains("precious"), "{refusal}");
    }
}
