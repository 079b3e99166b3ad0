//! Sends GET requests to YARN's web services.
//!
//! It follows no redirects and uses no proxy, so the user's name and Kerberos tokens reach only the servers
//! that the caller names.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use futures::StreamExt;
use hadoop_native::security::gssapi::SpnegoSession;
use reqwest::header::{ACCEPT, AUTHORIZATION, COOKIE, HeaderName, LOCATION, SET_COOKIE, WWW_AUTHENTICATE};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::lock::lock;
use crate::message::{Argument, Text, message};
use crate::source::configuration::{Configuration, caller};
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};
use crate::source::reason::{io_error, reason_text};
use crate::source::{Stream, tls};

/// The largest JSON reply that is read. The list of nodes of a cluster with 10,000 takes about 30 MB.
const MAX_JSON_BYTES: usize = 256 << 20;
const JSON_TIMEOUT: Duration = Duration::from_mins(2);
/// The pauses before the first and the second retry.
pub(super) const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const MAX_MESSAGE_CHARACTERS: usize = 300;

pub(super) struct WebClient {
    client: Client,
    scheme: &'static str,
    /// The user's name, which Hadoop trusts if the cluster has no Kerberos.
    user: Option<String>,
    /// The authentication cookie from each server, by its address. With it, further requests need no new
    /// Kerberos token.
    cookies: Mutex<HashMap<String, String>>,
}

#[derive(Clone, Debug)]
pub(super) struct RequestError {
    pub kind: ErrorClass,
    pub reason: Text,
}

/// The kinds of failed requests, which decide whether to retry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ErrorClass {
    /// YARN says that there is no such thing.
    NotFound,
    /// A retry may succeed, as after a refused connection, a standby's reply, or an empty or cut reply.
    Transient,
    /// The server points to another, as a standby does to the active ResourceManager, and a NodeManager to
    /// the log server for a container that it has no logs of.
    Redirected,
    /// The server did not answer in time. It is not retried, since that would multiply the wait.
    TimedOut,
    /// A retry would fail in the same way.
    Permanent,
}

#[derive(Deserialize)]
struct ErrorReply {
    #[serde(rename = "RemoteException")]
    exception: RemoteException,
}

#[derive(Deserialize)]
struct RemoteException {
    #[serde(default)]
    message: String,
}

pub(super) fn is_tls(configuration: &Configuration) -> bool {
    configuration.is("yarn.http.policy", "HTTPS_ONLY")
}

impl WebClient {
    pub fn new(configuration: &Configuration) -> io::Result<Self> {
        network::runtime()?;
        let is_tls = is_tls(configuration);
        let builder = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE_TIMEOUT)
            .user_agent(concat!("yarndiag/", env!("CARGO_PKG_VERSION")));
        let builder =
            if is_tls { tls::verifying(builder, configuration)? } else { builder.tls_certs_only([]) };
        Ok(Self {
            client: builder.build().map_err(|error| io_error(network::reason(&error)))?,
            scheme: if is_tls { "https" } else { "http" },
            user: caller(),
            cookies: Mutex::default(),
        })
    }

    /// Returns the root URL of `server`, which must be `host:port`.
    pub fn server(&self, server: &str) -> Result<Url, RequestError> {
        let url = Url::parse(&format!("{}://{server}", self.scheme)).ok();
        url.filter(|url| url.username().is_empty() && url.password().is_none() && url.path() == "/")
            .ok_or_else(|| ErrorClass::Permanent.because(message!(cluster_invalid_address)))
    }

    pub fn json<T: DeserializeOwned>(&self, url: &Url) -> Result<T, RequestError> {
        let body =
            body(self.get(url, |request| request.header(ACCEPT, "application/json").timeout(JSON_TIMEOUT))?)?;
        serde_json::from_slice(&body).map_err(|error| match body.trim_ascii() {
            [] => ErrorClass::Transient.because(message!(cluster_empty_reply)),
            // A standby of Hadoop 2.6 or 2.7 redirects with a Refresh header and status 200. All versions
            // answer like this if no ResourceManager is active.
            text if text.starts_with(b"This is standby RM") || text.contains_str("active RM") => {
                ErrorClass::Transient.because(message!(cluster_standby))
            }
            _ if error.is_eof() => ErrorClass::Transient.because(message!(cluster_cut_reply)),
            _ => {
                ErrorClass::Permanent.because(message!(cluster_check_address, reason = not_yarn_json(&error)))
            }
        })
    }

    pub fn stream(&self, url: &Url) -> Result<Stream, RequestError> {
        let next = |mut response: Response| async {
            let chunk = response.chunk().await.map_err(|error| io_error(network::reason(&error)))?;
            Ok(chunk.map(|chunk| (chunk, response)))
        };
        Ok(network::reader(futures::stream::try_unfold(self.get(url, |request| request)?, next).boxed()))
    }

    fn get(&self, url: &Url, shape: fn(RequestBuilder) -> RequestBuilder) -> Result<Response, RequestError> {
        let cookies = || lock(&self.cookies);
        let send = |credential: Option<(HeaderName, String)>| {
            let mut url = url.clone();
            url.query_pairs_mut().extend_pairs(self.user.iter().map(|user| ("user.name", user)));
            let request =
                credential.into_iter().fold(self.client.get(url), |it, (name, value)| it.header(name, value));
            wait_for(async { shape(request).send().await })
        };
        let cookie = cookies().get(url.authority()).cloned();
        let mut response = send(cookie.map(|cookie| (COOKIE, cookie)))?;
        let is_challenge = headers(&response, WWW_AUTHENTICATE).any(|scheme| scheme.starts_with("Negotiate"));
        if response.status() == StatusCode::UNAUTHORIZED && is_challenge {
            response = send(Some((AUTHORIZATION, negotiate(url)?)))?;
            let cookie = headers(&response, SET_COOKIE).find(|cookie| cookie.starts_with("hadoop.auth="));
            let cookie = cookie.and_then(|cookie| cookie.split(';').next());
            cookies().extend(cookie.map(|cookie| (url.authority().into(), cookie.into())));
        }
        if response.status() == StatusCode::OK { Ok(response) } else { Err(error_from_reply(response)) }
    }
}

/// Makes a call, and retries it twice if its failure is transient.
pub(super) fn with_retries<T>(call: impl Fn() -> Result<T, RequestError>) -> Result<T, RequestError> {
    RETRY_PAUSES.iter().fold(call(), |result, &pause| match result {
        Err(RequestError { kind: ErrorClass::Transient, .. }) => {
            std::thread::sleep(pause);
            call()
        }
        settled => settled,
    })
}

/// Appends `parts` to the path of `server`, escaping each.
pub(super) fn below(server: &Url, parts: &[&str]) -> Url {
    let mut url = server.clone();
    url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().extend(parts)).unwrap_or_default();
    url
}

fn headers(response: &Response, name: HeaderName) -> impl Iterator<Item = &str> {
    response.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn negotiate(url: &Url) -> Result<String, RequestError> {
    match SpnegoSession::new("HTTP", url.host_str().unwrap_or_default()).and_then(|mut it| it.step(None)) {
        Ok(token) => Ok(format!("Negotiate {}", BASE64_STANDARD.encode(token))),
        Err(error) => Err(ErrorClass::Permanent
            .because(message!(cluster_wants_kerberos, reason = network::kerberos_reason(&error)))),
    }
}

fn wait_for<T>(call: impl Future<Output = reqwest::Result<T>>) -> Result<T, RequestError> {
    let result =
        wait(async { Ok(call.await) }).map_err(|error| ErrorClass::Permanent.because(reason_text(&error)))?;
    result.map_err(|error| match network::reason(&error) {
        _ if error.is_timeout() => ErrorClass::TimedOut.because(message!(cluster_timed_out)),
        reason if network::is_certificate_error(&error) => ErrorClass::Permanent.because(reason),
        reason if error.is_connect() || error.is_request() => ErrorClass::Transient.because(reason),
        reason => ErrorClass::Transient.because(message!(cluster_cut_reply_because, reason = reason)),
    })
}

fn body(mut response: Response) -> Result<Vec<u8>, RequestError> {
    let mut body = Vec::new();
    while let Some(chunk) = wait_for(response.chunk())? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_JSON_BYTES {
            return Err(ErrorClass::Permanent
                .because(message!(cluster_reply_too_large, mebibytes = MAX_JSON_BYTES >> 20)));
        }
    }
    Ok(body)
}

fn error_from_reply(response: Response) -> RequestError {
    let status = response.status();
    let target = headers(&response, LOCATION).find_map(|target| Url::parse(target).ok());
    let refusal = body(response).ok().and_then(|body| serde_json::from_slice::<ErrorReply>(&body).ok());
    let message = refusal.as_ref().and_then(|refusal| refusal.exception.message.lines().next());
    let said: Option<String> = message.map(|text| text.chars().take(MAX_MESSAGE_CHARACTERS).collect());
    // A NodeManager wraps its NotFoundException in a 500, and a federation's Router answers with no content.
    let is_not_found = (status == StatusCode::NOT_FOUND && refusal.is_some())
        || status == StatusCode::NO_CONTENT
        || said.as_ref().is_some_and(|said| said.contains("webapp.NotFoundException"));
    let code = Argument::Code(status.to_string());
    let answer = match said {
        Some(said) => message!(cluster_status_and_message, status = code, message = Argument::Quote(said)),
        None => message!(cluster_status, status = code),
    };
    match (status.as_u16(), target) {
        _ if is_not_found => ErrorClass::NotFound.because(answer),
        (300..=399, Some(target)) => {
            let target = Argument::Path(target.origin().ascii_serialization());
            ErrorClass::Redirected.because(message!(cluster_redirects, target = target))
        }
        (300..=399, None) => ErrorClass::Transient.because(message!(cluster_standby)),
        (401 | 403, _) => ErrorClass::Permanent.because(message!(cluster_denied, reason = answer)),
        (429 | 502..=504, _) => ErrorClass::Transient.because(answer),
        _ => ErrorClass::Permanent.because(answer),
    }
}

pub(super) fn not_yarn_json(error: &serde_json::Error) -> Text {
    message!(cluster_not_yarn_json, reason = Argument::Quote(error.to_string()))
}

impl ErrorClass {
    /// Whether the server itself failed, so that any other request to it would take as long to fail too.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::Transient | Self::TimedOut)
    }

    pub fn because(self, reason: Text) -> RequestError {
        RequestError { kind: self, reason }
    }
}
