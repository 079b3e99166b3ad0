//! Builds the client for S3, or for another server that speaks its protocol, from the `AWS_…` variables and
//! the settings of Hadoop's S3A client.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};

use object_store::StaticCredentialProvider;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential, resolve_bucket_region};
use regex::Regex;

use super::Client;
use super::credentials::{Configured, credential_provider, credential_provider_in};
use super::endpoint::{Endpoint, retries};
use super::errors::ErrorContext;
use crate::message::{Argument, message};
use crate::source::configuration::Configuration;
use crate::source::network::wait;

const CLOUD_SUFFIXES: [&str; 2] = [".amazonaws.com", ".amazonaws.com.cn"];
/// As an endpoint, this host only means that the bucket's own region should be used.
const GLOBAL_HOST: &str = "s3.amazonaws.com";

/// Finds the region in a host such as `s3.eu-west-1.…`, `s3-eu-west-1.…` or `s3.dualstack.eu-west-1.…`.
static REGION_IN_HOST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|\.)s3[a-z.-]*?[.-]([a-z]{2}(?:-[a-z]+)+-[0-9]+)\.").expect("a valid regex")
});
/// Matches a bucket's name if it can be the start of a host's name.
static HOST_LABELS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*$").expect("a valid regex"));

pub(super) fn connect(bucket: &str, configuration: &Configuration) -> io::Result<Client> {
    let s3a = S3a { bucket, configuration };
    let builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
    let get = |key| builder.get_config_value(&key).filter(|value| !["", "false"].contains(&value.as_str()));
    let named = match get(Key::S3Endpoint).or(get(Key::Endpoint)) {
        Some(value) => Some(Endpoint::from_environment("AWS_ENDPOINT_URL", &value, "https")?),
        None => s3a.endpoint()?,
    };
    let is_named = named.is_some();
    let mut endpoint = named.map_or_else(|| aws_endpoint(GLOBAL_HOST), Ok)?;
    let mut errors = ErrorContext::new(&endpoint, message!(s3_set_credentials), message!(s3_check_endpoint));
    if !is_named {
        errors.server = Argument::Code("AWS".into());
    }

    let has_credentials = [Key::AccessKeyId, Key::WebIdentityTokenFile, Key::SkipSignature].map(get);
    let from_environment = has_credentials.iter().any(Option::is_some).then(|| builder.clone());
    let chosen =
        s3a.credentials(&builder).choose(from_environment, &endpoint, &CLOUD_SUFFIXES, &mut errors)?;

    let options = endpoint.client_options();
    let configured_region = s3a.get("endpoint.region").filter(|_| !endpoint.is_from_environment);
    let region = match configured_region.or_else(|| signing_region(&endpoint, get(Key::Region))) {
        Some(region) => region,
        None if is_named => "us-east-1".into(),
        None => wait(async {
            resolve_bucket_region(bucket, &options).await.map_err(|error| errors.describe(&error))
        })?,
    };
    if !is_named {
        let country = if region.starts_with("cn-") { ".cn" } else { "" };
        let dual_stack = if get(Key::UseDualstackEndpoint).is_some() { ".dualstack" } else { "" };
        endpoint = aws_endpoint(&format!("s3{dual_stack}.{region}.amazonaws.com{country}"))?;
    }

    let is_directory_bucket = get(Key::S3Express).is_some();
    let mut builder = chosen.unwrap_or(builder).with_region(region);
    // The library knows the endpoints of directory buckets, and has read the environment's own endpoint.
    if !endpoint.is_from_environment && (is_named || !is_directory_bucket) {
        let with_bucket = s3a.host_with_bucket(&endpoint);
        builder = builder
            .with_virtual_hosted_style_request(with_bucket.is_some())
            .with_endpoint(with_bucket.as_deref().unwrap_or(endpoint.base()));
    }
    let built = builder.with_client_options(options).with_retry(retries()).build();
    Ok((Box::new(built.map_err(|error| errors.not_built(&error))?), errors))
}

fn aws_endpoint(host: &str) -> io::Result<Endpoint> {
    Endpoint::parse("AWS_REGION", host, "https")
}

/// Chooses between the region in the endpoint's name and the one in the environment. One of AWS's regional
/// endpoints accepts only its own region, whereas another server's name may merely look like one.
fn signing_region(endpoint: &Endpoint, from_environment: Option<String>) -> Option<String> {
    let in_host = REGION_IN_HOST.captures(endpoint.domain()).map(|found| found[1].to_owned());
    let is_aws = CLOUD_SUFFIXES.iter().any(|suffix| endpoint.domain().ends_with(suffix));
    if is_aws { in_host.or(from_environment) } else { from_environment.or(in_host) }
}

/// The settings of Hadoop's S3A client for one bucket.
struct S3a<'a> {
    bucket: &'a str,
    configuration: &'a Configuration,
}

impl S3a<'_> {
    fn get(&self, name: &str) -> Option<String> {
        let for_bucket = self.configuration.get(&format!("fs.s3a.bucket.{}.{name}", self.bucket));
        for_bucket.or_else(|| self.configuration.get(&format!("fs.s3a.{name}")))
    }

    fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
    }

    fn endpoint(&self) -> io::Result<Option<Endpoint>> {
        let scheme = if self.is("connection.ssl.enabled", "false") { "http" } else { "https" };
        let parsed = self.get("endpoint").map(|value| Endpoint::parse("fs.s3a.endpoint", &value, scheme));
        Ok(parsed.transpose()?.filter(|endpoint| endpoint.domain() != GLOBAL_HOST))
    }

    fn credentials(&self, builder: &AmazonS3Builder) -> Configured<AmazonS3Builder> {
        if let (Some(key_id), Some(secret_key)) = (self.get("access.key"), self.get("secret.key")) {
            let credential = AwsCredential { key_id, secret_key, token: self.get("session.token") };
            let provider = Arc::new(StaticCredentialProvider::new(credential));
            return Configured::Usable(builder.clone().with_credentials(provider));
        }
        let set = |name| self.get(name).map(|_| format!("fs.s3a.{name}"));
        let tokens = set("delegation.token.binding").map(Argument::Code);
        tokens
            .map(|setting| message!(objects_java_class, setting = setting))
            .or_else(|| set("security.credential.provider.path").map(|name| credential_provider_in(&name)))
            .or_else(|| credential_provider(self.configuration))
            .map_or(Configured::Nothing, Configured::PerhapsUnusable)
    }

    /// Returns the endpoint with the bucket in its host's name, or `None` if the bucket belongs in the path.
    /// The exceptions are those of the AWS SDK. A certificate for `*.HOST` doesn't cover a name with dots.
    fn host_with_bucket(&self, endpoint: &Endpoint) -> Option<String> {
        let bucket = self.bucket;
        let fits = (3..=63).contains(&bucket.len())
            && HOST_LABELS.is_match(bucket)
            && bucket.parse::<Ipv4Addr>().is_err()
            && (endpoint.is_plain() || !bucket.contains('.'));
        (fits && !endpoint.domain().is_empty() && !self.is("path.style.access", "true"))
            .then(|| endpoint.base().replacen("://", &format!("://{bucket}."), 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(value: &str) -> Endpoint {
        Endpoint::parse("fs.s3a.endpoint", value, "https").unwrap()
    }

    #[test]
    fn a_regional_endpoint_decides_the_region() {
        for (host, region) in [
            ("s3.eu-west-1.amazonaws.com", "eu-west-1"),
            ("http://s3-eu-west-1.amazonaws.com", "eu-west-1"),
            ("s3.dualstack.ap-southeast-2.amazonaws.com", "ap-southeast-2"),
            ("s3-fips-us-gov-west-1.amazonaws.com", "us-gov-west-1"),
            ("https://bucket.vpce-0a1b2c3d-4e5f.s3.us-west-2.vpce.amazonaws.com/", "us-west-2"),
            ("s3.cn-north-1.amazonaws.com.cn", "cn-north-1"),
            ("s3-external-1.amazonaws.com", "environment"),
            ("s3.eu-west-1.example.com", "environment"),
        ] {
            assert_eq!(
                signing_region(&endpoint(host), Some("environment".into())).unwrap(),
                region,
                "{host}"
            );
        }
        assert_eq!(signing_region(&endpoint("s3.eu-west-1.example.com"), None).unwrap(), "eu-west-1");
        assert_eq!(signing_region(&endpoint("s3.storage.example.com"), None), None);
    }

    #[test]
    fn the_bucket_is_in_the_host_unless_it_cannot_be() {
        let configuration = &Configuration::from_folder(tempfile::tempdir().unwrap().path()).unwrap();
        for (bucket, server, expected) in [
            ("emr-logs", "example.com:9000/", Some("https://emr-logs.example.com:9000")),
            ("emr.logs", "http://example.com", Some("http://emr.logs.example.com")),
            ("emr.logs", "example.com", None),
            ("emr_logs", "example.com", None),
            ("Logs", "example.com", None),
            ("ab", "example.com", None),
            ("192.0.2.1", "http://example.com", None),
            ("logs", "192.0.2.1:9000", None),
            ("logs", "[::1]:9000", None),
        ] {
            let found = S3a { bucket, configuration }.host_with_bucket(&endpoint(server));
            assert_eq!(found.as_deref(), expected, "{bucket} at {server}");
        }
    }
}
