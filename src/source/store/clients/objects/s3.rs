//! Reads a bucket on S3, or on another server that speaks its protocol.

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

use crate::message::{Argument, message};
use crate::source::Stream;
use crate::source::configuration::Configuration;
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};
use crate::source::reason::{Reason, io_error};
use crate::source::store::{RemoteEntry, RemoteStore};

const RETRIES: usize = 4;
/// Finds the code and the message in S3's error reply. The rest is never shown, because it can repeat the
/// request with its session token.
static ERROR_REPLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<Code>(\w+)</Code>\s*(?:<Message>([^<]*?)\.?<)?").expect("a valid regex"));

pub(super) struct S3 {
    address: String,
    /// The endpoint, as messages name it.
    server: Argument,
    bucket: AmazonS3,
}

impl S3 {
    pub fn new(scheme: &str, bucket: &str, configuration: &Configuration) -> io::Result<Self> {
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
        let endpoint_of = |builder: &AmazonS3Builder| {
            builder.get_config_value(&Key::S3Endpoint).or(builder.get_config_value(&Key::Endpoint))
        };
        // The keys in the cluster's configuration are meant for the cluster's endpoint, so they are not sent
        // to one that the environment names.
        if endpoint_of(&builder).is_none() {
            builder = with_s3a_settings(builder, bucket, configuration);
        }
        let endpoint = endpoint_of(&builder);
        let is_plain = endpoint.as_ref().is_some_and(|endpoint| endpoint.starts_with("http://"));
        let options = ClientOptions::new()
            .with_allow_http(is_plain)
            .with_no_system_certificates(is_plain)
            .with_timeout_disabled()
            .with_connect_timeout(CONNECT_TIMEOUT)
            .with_read_timeout(SILENCE_TIMEOUT);
        let server = endpoint.clone().map_or_else(|| Argument::Code("AWS".into()), Argument::Path);
        let has = |key| builder.get_config_value(&key).is_some_and(|value| value != "false");
        let has_credentials = [Key::AccessKeyId, Key::WebIdentityTokenFile, Key::SkipSignature].map(has);
        // Without keys, the client would use this machine's IAM role, whose credentials must go only to AWS.
        if endpoint.as_deref().is_some_and(|endpoint| !is_aws(endpoint)) && !has_credentials.contains(&true) {
            return Err(io_error(message!(s3_no_keys, server = server, advice = message!(s3_set_keys))));
        }
        network::runtime()?;
        if endpoint.is_none() && !has(Key::Region) {
            let region = async {
                resolve_bucket_region(bucket, &options).await.map_err(|error| describe(&server, error))
            };
            builder = builder.with_region(wait(region)?);
        }
        let retry =
            RetryConfig { max_retries: RETRIES, retry_timeout: Duration::from_mins(1), ..Default::default() };
        let built = builder.with_client_options(options).with_retry(retry).build();
        let address = format!("{scheme}://{bucket}");
        Ok(Self { address, bucket: built.map_err(|error| describe(&server, error))?, server })
    }

    fn request<T>(&self, call: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        wait(async { call.await.map_err(|error| describe(&self.server, error)) })
    }
}

/// Adds the settings of Hadoop's S3A client. As in Hadoop, they take precedence over the environment.
fn with_s3a_settings(
    mut builder: AmazonS3Builder,
    bucket: &str,
    configuration: &Configuration,
) -> AmazonS3Builder {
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
    // The global endpoint only means that the bucket's region should be looked up.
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

fn is_aws(endpoint: &str) -> bool {
    let url = reqwest::Url::parse(endpoint).ok().filter(|url| url.scheme() == "https");
    let ends = |host: &str| [".amazonaws.com", ".amazonaws.com.cn"].iter().any(|end| host.ends_with(end));
    url.is_some_and(|url| url.host_str().is_some_and(ends))
}

impl RemoteStore for S3 {
    fn address(&self) -> &str {
        &self.address
    }

    fn entry(&self, path: &str) -> io::Result<RemoteEntry> {
        let key = key(path)?;
        // S3 has no folders, only keys with a common prefix, so a listing is tried first. A refused listing
        // also says why, which the reply to a HEAD request can't.
        let below = self.request(async { self.bucket.list(Some(&key)).try_next().await });
        match below {
            Ok(first) if first.is_some() || key.is_root() => Ok(folder(&key)),
            Ok(_) => self.request(self.bucket.head(&key)).map(file),
            // A policy can allow reading and not listing.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                self.request(self.bucket.head(&key)).map(file).map_err(|_| error)
            }
            Err(error) => Err(error),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<RemoteEntry>> {
        let key = key(path)?;
        let found = self.request(self.bucket.list_with_delimiter(Some(&key)))?;
        Ok(found.common_prefixes.iter().map(folder).chain(without_markers(found.objects, &key)).collect())
    }

    fn files(&self, path: &str) -> Vec<io::Result<RemoteEntry>> {
        let all = |key| Ok(without_markers(self.request(self.bucket.list(Some(&key)).try_collect())?, &key));
        key(path)
            .and_then(all)
            .map_or_else(|error| vec![Err(error)], |files| files.into_iter().map(Ok).collect())
    }

    fn open(&self, path: &str) -> io::Result<Stream> {
        let (object, server) = (self.request(self.bucket.get(&key(path)?))?, self.server.clone());
        Ok(network::reader(object.into_stream().map_err(move |error| describe(&server, error)).boxed()))
    }
}

fn key(path: &str) -> io::Result<Path> {
    Path::parse(path).map_err(io::Error::other)
}

fn folder(key: &Path) -> RemoteEntry {
    RemoteEntry { path: format!("/{key}"), is_folder: true, bytes: 0, modified: None }
}

fn file(object: ObjectMeta) -> RemoteEntry {
    let modified = Timestamp::from_second(object.last_modified.timestamp()).ok();
    RemoteEntry { path: format!("/{}", object.location), is_folder: false, bytes: object.size, modified }
}

/// Removes the empty objects with which Hadoop's clients mark a folder: `NAME/` and `NAME_$folder$`. The
/// library has removed the slash from the first kind, so it is recognised as the parent of another key.
fn without_markers(objects: Vec<ObjectMeta>, listed: &Path) -> Vec<RemoteEntry> {
    let parents = |object: &ObjectMeta| std::iter::successors(object.location.parent(), Path::parent);
    let folders: HashSet<_> = objects.iter().flat_map(parents).chain([listed.clone()]).collect();
    let is_marker = |key: &Path| folders.contains(key) || key.as_ref().ends_with("_$folder$");
    objects.into_iter().filter(|object| object.size > 0 || !is_marker(&object.location)).map(file).collect()
}

/// Turns the client's error into a message that says what to do.
fn describe(server: &Argument, error: object_store::Error) -> io::Error {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    let text = error.to_string();
    let refusal = ERROR_REPLY.captures(&text);
    let said =
        refusal.as_ref().map_or("", |found| found.get(2).or(found.get(1)).map_or("", |said| said.as_str()));
    let is_denied =
        matches!(error, PermissionDenied { .. } | Unauthenticated { .. }) || text.contains("403 Forbidden");
    let (server, said) = (server.clone(), Argument::Quote(said.into()));
    let (kind, reason) = match refusal.as_ref().map(|found| &found[1]) {
        Some("NoSuchBucket") => (ErrorKind::NotFound, message!(s3_no_such_bucket, server = server)),
        _ if matches!(error, NotFound { .. }) => {
            (ErrorKind::NotFound, message!(s3_not_found, server = server))
        }
        _ if is_denied => (
            ErrorKind::PermissionDenied,
            message!(s3_denied, server = server, reason = said, advice = message!(s3_set_keys)),
        ),
        Some(code) => {
            let code = Argument::Quote(code.into());
            (ErrorKind::Other, message!(s3_refused, server = server, code = code, reason = said))
        }
        None if text.contains("/latest/api/token") => {
            (ErrorKind::Other, message!(s3_no_keys_or_role, server = server, advice = message!(s3_set_keys)))
        }
        None => {
            (ErrorKind::Other, message!(s3_other_error, server = server, reason = network::reason(&error)))
        }
    };
    io::Error::new(kind, Reason::new(reason))
}
