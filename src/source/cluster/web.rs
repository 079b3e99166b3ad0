//! GET requests to YARN's web services. It follows no redirect and uses no proxy, so the user's
//! name and Kerberos tokens reach only the servers that it is told to ask.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use futures::StreamExt;
use hadoop_native::security::gssapi::SpnegoSession;
use reqwest::header::{ACCEPT, AUTHORIZATION, COOKIE, HeaderName, LOCATION, SET_COOKIE, WWW_AUTHENTICATE};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::source::Stream;
use crate::source::configuration::{Configuration, caller};
use crate::source::network::{self, CONNECT_TIMEOUT, SILENCE_TIMEOUT, wait};

/// The nodes of a cluster of 10,000 take about 30 MB.
const MAX_JSON_BYTES: usize = 256 << 20;
const JSON_TIMEOUT: Duration = Duration::from_mins(2);
/// Before the second try and before the third.
pub(super) const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const MAX_MESSAGE_CHARACTERS: usize = 300;

pub(super) struct Web {
    client: Client,
    scheme: &'static str,
    /// Without Kerberos, Hadoop takes the caller's word for it.
    user: Option<String>,
    /// What each server gave for a token, by its address. It saves a token for each further request.
    cookies: Mutex<HashMap<String, String>>,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub kind: Kind,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// YARN says that there is no such thing.
    Unknown,
    /// Another try may go better: a refused connection, a standby, an empty or cut reply.
    Passing,
    /// It has had its time.
    Silent,
    Lasting,
}

#[derive(Deserialize)]
struct Refusal {
    #[serde(rename = "RemoteException")]
    exception: Exception,
}

#[derive(Deserialize)]
struct Exception {
    #[serde(default)]
    message: String,
}

pub(super) fn is_tls(configuration: &Configuration) -> bool {
    configuration.is("yarn.http.policy", "HTTPS_ONLY")
}

impl Web {
    pub fn new(configuration: &Configuration) -> io::Result<Self> {
        network::runtime()?;
        let is_tls = is_tls(configuration);
        let builder = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(SILENCE_TIMEOUT)
            .user_agent(concat!("yarndiag/", env!("CARGO_PKG_VERSION")));
        let builder = if is_tls { builder } else { builder.tls_certs_only([]) };
        Ok(Self {
            client: builder.build().map_err(|error| io::Error::other(network::reason(&error)))?,
            scheme: if is_tls { "https" } else { "http" },
            user: caller(),
            cookies: Mutex::default(),
        })
    }

    /// `server` must be `host:port`.
    pub fn server(&self, server: &str) -> Result<Url, Failure> {
        let url = Url::parse(&format!("{}://{server}", self.scheme)).ok();
        url.filter(|url| url.username().is_empty() && url.password().is_none() && url.path() == "/")
            .ok_or_else(|| Kind::Lasting.because("that is not a host and a port"))
    }

    pub fn json<T: DeserializeOwned>(&self, url: &Url) -> Result<T, Failure> {
        let body =
            body(self.get(url, |request| request.header(ACCEPT, "application/json").timeout(JSON_TIMEOUT))?)?;
        serde_json::from_slice(&body).map_err(|error| match body.trim_ascii() {
            [] => Kind::Passing.because("its reply is empty"),
            // Hadoop 2.6 and 2.7 redirect with a Refresh header, and all give up so if none is active.
            text if text.starts_with(b"This is standby RM") || text.contains_str("active RM") => {
                Kind::Passing.because("it is on standby")
            }
            _ if error.is_eof() => Kind::Passing.because("its reply is cut off"),
            _ => Kind::Lasting.because(format!("its reply is not YARN's JSON ({error}); check the address")),
        })
    }

    pub fn stream(&self, url: &Url) -> Result<Stream, Failure> {
        let next = |mut response: Response| async {
            let chunk = response.chunk().await.map_err(|error| io::Error::other(network::reason(&error)))?;
            Ok(chunk.map(|chunk| (chunk, response)))
        };
        Ok(network::reader(futures::stream::try_unfold(self.get(url, |request| request)?, next).boxed()))
    }

    fn get(&self, url: &Url, shape: fn(RequestBuilder) -> RequestBuilder) -> Result<Response, Failure> {
        let cookies = || self.cookies.lock().unwrap_or_else(PoisonError::into_inner);
        let send = |credential: Option<(HeaderName, String)>| {
            let mut url = url.clone();
            url.query_pairs_mut().extend_pairs(self.user.iter().map(|user| ("user.name", user)));
            let request =
                credential.into_iter().fold(self.client.get(url), |it, (name, value)| it.header(name, value));
            waited(async { shape(request).send().await })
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
        if response.status().is_success() { Ok(response) } else { Err(refusal(response)) }
    }
}

/// Tries again while the failure may pass.
pub(super) fn retried<T>(call: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
    PAUSES.iter().fold(call(), |result, &pause| match result {
        Err(Failure { kind: Kind::Passing, .. }) => {
            std::thread::sleep(pause);
            call()
        }
        settled => settled,
    })
}

/// `server` with these further parts in its path, escaped.
pub(super) fn below(server: &Url, parts: &[&str]) -> Url {
    let mut url = server.clone();
    url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().extend(parts)).unwrap_or_default();
    url
}

fn headers(response: &Response, name: HeaderName) -> impl Iterator<Item = &str> {
    response.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn negotiate(url: &Url) -> Result<String, Failure> {
    match SpnegoSession::new("HTTP", url.host_str().unwrap_or_default()).and_then(|mut it| it.step(None)) {
        Ok(token) => Ok(format!("Negotiate {}", BASE64_STANDARD.encode(token))),
        Err(error) => {
            Err(Kind::Lasting.because(format!("it wants Kerberos: {}", network::kerberos_reason(&error))))
        }
    }
}

fn waited<T>(call: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
    let result = wait(async { Ok(call.await) }).map_err(|error| Kind::Lasting.because(error.to_string()))?;
    result.map_err(|error| match network::reason(&error) {
        _ if error.is_timeout() => Kind::Silent.because("it does not answer in time"),
        reason if reason.contains("certificate") => Kind::Lasting.because(reason),
        reason if error.is_connect() || error.is_request() => Kind::Passing.because(reason),
        reason => Kind::Passing.because(format!("its reply is cut off ({reason})")),
    })
}

fn body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = waited(response.chunk())? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_JSON_BYTES {
            return Err(Kind::Lasting.because("its reply is over 256 MiB, which is the limit"));
        }
    }
    Ok(body)
}

fn refusal(response: Response) -> Failure {
    let status = response.status();
    let target = headers(&response, LOCATION).find_map(|target| Url::parse(target).ok());
    let refusal = body(response).ok().and_then(|body| serde_json::from_slice::<Refusal>(&body).ok());
    let message = refusal.as_ref().and_then(|refusal| refusal.exception.message.lines().next());
    let said = message.map_or(String::new(), |text| {
        format!(" ({})", text.chars().take(MAX_MESSAGE_CHARACTERS).collect::<String>())
    });
    match (status.as_u16(), target) {
        // A NodeManager wraps its NotFoundException in a 500.
        (code, _) if (code == 404 && refusal.is_some()) || said.contains("webapp.NotFoundException") => {
            Kind::Unknown.because(format!("it answers {status}{said}"))
        }
        (300..=399, Some(target)) => {
            Kind::Passing.because(format!("it redirects to {}", target.origin().ascii_serialization()))
        }
        (300..=399, None) => Kind::Passing.because("it is on standby"),
        (401 | 403, _) => Kind::Lasting.because(format!(
            "it answers {status}{said}; run kinit, or ask as a user who may view the application"
        )),
        (429 | 502..=504, _) => Kind::Passing.because(format!("it answers {status}{said}")),
        _ => Kind::Lasting.because(format!("it answers {status}{said}")),
    }
}

impl Kind {
    pub fn because(self, text: impl Into<String>) -> Failure {
        Failure { kind: self, text: text.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
