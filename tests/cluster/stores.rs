//! Tests for remote addresses, and for S3 replies that are paged, cut or refused.

use super::gateway::{Gateway, HEAP};
use super::server::{Server, cut, reply};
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
    let whole = |number| {
        reply(
            200,
            "Last-Modified: Wed, 31 Dec 2025 03:00:00 GMT",
            dump(&[log(1, number, "stderr", HEAP.repeat(9))]),
        )
    };
    let server = Server::new(move |path, before| match (path, before) {
        ("/logs", 0 | 1) => {
            listing(&[("run/", 0), ("run/a", 1)], "<NextContinuationToken>a</NextContinuationToken>")
        }
        ("/logs", 2) => listing(&[], "<NextContinuationToken>b</NextContinuationToken>"),
        ("/logs", _) => listing(&[("run/.a.crc", 8), ("run/b", 1), ("run/c_$folder$", 0)], ""),
        ("/logs/run/a", _) => whole(1),
        _ => cut(whole(2), 200),
    });
    let verdict: yarndiag::Verdict =
        serde_json::from_str(&gateway_for_s3(&server).run(&["--json", "s3://logs/run/"]).unwrap()).unwrap();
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
    let [configured, other] = [(); 2].map(|()| Server::new(|_, _| reply(403, "", "")));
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
    for (server, key) in [(configured, "Credential=cluster/"), (other, "Credential=reader/")] {
        assert!(
            !server.requests().is_empty() && server.requests().iter().all(|request| request.contains(key))
        );
    }
}

#[test]
fn an_address_that_cannot_be_read_is_refused_with_the_reason() {
    let gateway = Gateway::new(&[]);
    for (address, reason) in [
        ("abfs://logs@account/run", "only hdfs://, viewfs://, s3:// and s3a:// are read"),
        ("hdfs:///app-logs", "it names no server"),
        ("s3:///run", "it names no bucket"),
        ("s3a://reader:precious@logs/run", "an address can't hold keys"),
        ("S3A://reader:precious@logs/run", "an address can't hold keys"),
        ("s3a://reader:pre/cious@logs/run", "an address can't hold keys"),
    ] {
        let refusal = gateway.run(&[address]).unwrap_err();
        assert!(refusal.contains(reason) && !refusal.contains("cious"), "{refusal}");
    }
}
