//! A bucket on S3, or on a server that speaks its protocol.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, resolve_bucket_region};
use object_store::path::Path;
use object_store::{ClientOptions, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use regex::Regex;

use super::{Listed, Remote};
use crate::source::Stream;
use crate::source::configuration::Configuration;
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};

const RETRIES: usize = 4;
/// The rest of a refusal can repeat the request, with its token.
static REFUSAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<Code>(\w+)</Code>\s*(?:<Message>([^<]*?)\.?<)?").expect("a valid regex"));
const KEYS: &str =
    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or fs.s3a.access.key and fs.s3a.secret.key";

pub(super) struct S3 {
    address: String,
    /// For messages.
    server: Arc<str>,
    bucket: AmazonS3,
}

impl S3 {
    pub fn new(scheme: &str, bucket: &str, configuration: &Configuration) -> io::Result<Self> {
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
        let endpoint_of = |builder: &AmazonS3Builder| {
            builder.get_config_value(&Key::S3Endpoint).or(builder.get_config_value(&Key::Endpoint))
        };
        // The cluster's keys are for the cluster's endpoint, not for one that the environment names.
        if endpoint_of(&builder).is_none() {
            builder = as_s3a(builder, bucket, configuration);
        }
        let endpoint = endpoint_of(&builder);
        let is_plain = endpoint.as_ref().is_some_and(|endpoint| endpoint.starts_with("http://"));
        let options = ClientOptions::new()
            .with_allow_http(is_plain)
            .with_no_system_certificates(is_plain)
            .with_timeout_disabled()
            .with_connect_timeout(CONNECT_TIMEOUT)
            .with_read_timeout(SILENCE_TIMEOUT);
        let server: Arc<str> = endpoint.as_deref().unwrap_or("AWS").into();
        let has = |key| builder.get_config_value(&key).is_some_and(|value| value != "false");
        let has_credentials = [Key::AccessKeyId, Key::WebIdentityTokenFile, Key::SkipSignature].map(has);
        // Without keys the client takes the machine's role, which is for AWS alone.
        if endpoint.as_deref().is_some_and(|endpoint| !is_amazons(endpoint))
            && !has_credentials.contains(&true)
        {
            return Err(io::Error::other(format!("there are no keys for {server}; {KEYS}")));
        }
        network::runtime()?;
        if endpoint.is_none() && !has(Key::Region) {
            let region = async {
                resolve_bucket_region(bucket, &options).await.map_err(|error| advice(&server, error))
            };
            builder = builder.with_region(wait(region)?);
        }
        let retry =
            RetryConfig { max_retries: RETRIES, retry_timeout: Duration::from_mins(1), ..Default::default() };
        let built = builder.with_client_options(options).with_retry(retry).build();
        let address = format!("{scheme}://{bucket}");
        Ok(Self { address, bucket: built.map_err(|error| advice(&server, error))?, server })
    }

    fn ask<T>(&self, call: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        wait(async { call.await.map_err(|error| advice(&self.server, error)) })
    }
}

/// Adds the settings of Hadoop's S3A client, which come before the environment there too.
fn as_s3a(mut builder: AmazonS3Builder, bucket: &str, configuration: &Configuration) -> AmazonS3Builder {
    let get = |name: &str| {
        configuration
            .get(&format!("fs.s3a.bucket.{bucket}.{name}"))
            .or(configuration.get(&format!("fs.s3a.{name}")))
    };
    if let (Some(key_id), Some(secret_key)) = (get("access.key"), get("secret.key")) {
        let credential = object_store::aws::AwsCredential {
            key_id: key_id.clone(),
            secret_key,
            token: get("session.token"),
        };
        let provider = object_store::StaticCredentialProvider::new(credential);
        builder = builder.with_access_key_id(key_id).with_credentials(Arc::new(provider));
    }
    // That one only means "find the bucket's region".
    if let Some(endpoint) = get("endpoint").filter(|endpoint| endpoint != "s3.amazonaws.com") {
        let is_plain = get("connection.ssl.enabled").is_some_and(|value| value.eq_ignore_ascii_case("false"));
        let scheme = if is_plain { "http" } else { "https" };
        builder = builder.with_endpoint(if endpoint.contains("://") {
            endpoint
        } else {
            format!("{scheme}://{endpoint}")
        });
    }
    get("endpoint.region").into_iter().fold(builder, AmazonS3Builder::with_region)
}

fn is_amazons(endpoint: &str) -> bool {
    let url = reqwest::Url::parse(endpoint).ok().filter(|url| url.scheme() == "https");
    let ends = |host: &str| [".amazonaws.com", ".amazonaws.com.cn"].iter().any(|end| host.ends_with(end));
    url.is_some_and(|url| url.host_str().is_some_and(ends))
}

impl Remote for S3 {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<Listed> {
        let key = key(path)?;
        // A folder is only the start of other keys. A listing's refusal also says why, where a HEAD's can't.
        let below = self.ask(async { self.bucket.list(Some(&key)).try_next().await });
        match below {
            Ok(first) if first.is_some() || key.is_root() => Ok(folder(&key)),
            Ok(_) => self.ask(self.bucket.head(&key)).map(file),
            // A policy can allow reading and not listing.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                self.ask(self.bucket.head(&key)).map(file).map_err(|_| error)
            }
            Err(error) => Err(error),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<Listed>> {
        let key = key(path)?;
        let found = self.ask(self.bucket.list_with_delimiter(Some(&key)))?;
        Ok(found.common_prefixes.iter().map(folder).chain(without_markers(found.objects, &key)).collect())
    }

    fn files(&self, path: &str) -> Vec<io::Result<Listed>> {
        let all = |key| Ok(without_markers(self.ask(self.bucket.list(Some(&key)).try_collect())?, &key));
        key(path)
            .and_then(all)
            .map_or_else(|error| vec![Err(error)], |files| files.into_iter().map(Ok).collect())
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        let (object, server) = (self.ask(self.bucket.get(&key(path)?))?, self.server.clone());
        Ok(network::reader(object.into_stream().map_err(move |error| advice(&server, error)).boxed()))
    }
}

fn key(path: &str) -> io::Result<Path> {
    Path::parse(path).map_err(io::Error::other)
}

fn folder(key: &Path) -> Listed {
    Listed { path: format!("/{key}"), is_folder: true, bytes: 0, modified: None }
}

fn file(object: ObjectMeta) -> Listed {
    let modified = Timestamp::from_second(object.last_modified.timestamp()).ok();
    Listed { path: format!("/{}", object.location), is_folder: false, bytes: object.size, modified }
}

/// Hadoop's clients mark a folder with an empty object, `NAME/` or `NAME_$folder$`. The first has lost its slash.
fn without_markers(objects: Vec<ObjectMeta>, listed: &Path) -> Vec<Listed> {
    let parents = |object: &ObjectMeta| std::iter::successors(object.location.parent(), Path::parent);
    let folders: HashSet<_> = objects.iter().flat_map(parents).chain([listed.clone()]).collect();
    let is_marker = |key: &Path| folders.contains(key) || key.as_ref().ends_with("_$folder$");
    objects.into_iter().filter(|object| object.size > 0 || !is_marker(&object.location)).map(file).collect()
}

fn advice(server: &str, error: object_store::Error) -> io::Error {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    let text = error.to_string();
    let refusal = REFUSAL.captures(&text);
    let said =
        refusal.as_ref().map_or("", |found| found.get(2).or(found.get(1)).map_or("", |said| said.as_str()));
    let is_denied =
        matches!(error, PermissionDenied { .. } | Unauthenticated { .. }) || text.contains("403 Forbidden");
    let (kind, words) = match refusal.as_ref().map(|found| &found[1]) {
        Some("NoSuchBucket") => (ErrorKind::NotFound, format!("{server} has no such bucket")),
        _ if matches!(error, NotFound { .. }) => {
            (ErrorKind::NotFound, format!("{server} has no such file or folder"))
        }
        _ if is_denied => (
            ErrorKind::PermissionDenied,
            format!("{server} denies access ({said}); to use other keys, {KEYS}"),
        ),
        Some(code) => {
            (ErrorKind::Other, format!("{server} answers {code} ({said}); check AWS_REGION and the keys"))
        }
        None if text.contains("/latest/api/token") => (
            ErrorKind::Other,
            format!("there are no keys for {server}, and this machine has no role; {KEYS}"),
        ),
        None => (
            ErrorKind::Other,
            format!(
                "{server}: {}; check AWS_ENDPOINT_URL or fs.s3a.endpoint, and AWS_REGION",
                network::reason(&error)
            ),
        ),
    };
    io::Error::new(kind, words)
}
