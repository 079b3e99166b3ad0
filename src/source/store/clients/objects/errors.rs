//! Turns the library's errors into messages that say what to do.
//!
//! No message may show a secret. A request's URL can hold a SAS token, a reply can repeat the request, and
//! a parser can quote the key that it fails to read. So only chosen parts of an error are shown.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;

use object_store::RetryError;
use regex::Regex;
use reqwest::StatusCode;

use super::endpoint::Endpoint;
use crate::message::{Argument, Text, message};
use crate::source::network;
use crate::source::reason::Reason;

/// Finds the code and the first line of the message in an error reply. All three stores send this XML.
static STORE_REPLY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<Code>(\w+)</Code>\s*(?:<Message>([^<\r\n]*?)\.?[<\r\n])?").expect("a valid regex")
});
/// Finds the code in an OAuth server's error reply.
static OAUTH_REPLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""error"\s*:\s*"(\w+)""#).expect("a valid regex"));
/// Finds a word with an equals sign, such as a URL with its query.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\S*=\S*").expect("a valid regex"));
/// Parts of the URLs at which a machine asks AWS, Google Cloud and Azure for its identity.
const IDENTITY_PATHS: [&str; 4] =
    ["/latest/api/token", "/latest/meta-data/", "/computeMetadata/", "/metadata/identity/"];

/// What the messages about one bucket need to know.
#[derive(Clone)]
pub(super) struct ErrorContext {
    /// The endpoint, as messages name it.
    pub server: Argument,
    /// Says how to give credentials.
    credentials_advice: Text,
    /// Says which settings choose the endpoint.
    endpoint_advice: Text,
}

impl ErrorContext {
    pub fn new(endpoint: &Endpoint, credentials_advice: Text, endpoint_advice: Text) -> Self {
        Self { server: Argument::Path(endpoint.base().into()), credentials_advice, endpoint_advice }
    }

    /// Adds to the advice that the right credentials may be in `source`, which yarndiag can't use.
    pub fn mention_unusable(&mut self, source: Text) {
        let advice = self.credentials_advice.clone();
        self.credentials_advice = message!(objects_perhaps_unusable, advice = advice, source = source);
    }

    pub fn no_credentials(&self) -> io::Error {
        let (server, advice) = (self.server.clone(), self.credentials_advice.clone());
        error(ErrorKind::Unsupported, message!(objects_no_credentials, server = server, advice = advice))
    }

    pub fn unusable(&self, source: Text) -> io::Error {
        let advice = self.credentials_advice.clone();
        error(ErrorKind::Unsupported, message!(objects_unusable, source = source, advice = advice))
    }

    /// Describes a failure to build the client, which is when the library reads and parses credentials.
    pub fn not_built(&self, failure: &object_store::Error) -> io::Error {
        if cause::<reqwest::Error>(failure).is_some() {
            return self.describe(failure);
        }
        let (server, advice) = (self.server.clone(), self.credentials_advice.clone());
        let text = match cause::<io::Error>(failure) {
            Some(unread) => {
                let reason = Argument::Quote(unread.kind().to_string());
                message!(objects_credentials_unread, server = server, reason = reason, advice = advice)
            }
            None => message!(objects_credentials_invalid, server = server, advice = advice),
        };
        error(ErrorKind::Unsupported, text)
    }

    /// Describes a failed request.
    pub fn describe(&self, failure: &object_store::Error) -> io::Error {
        let (server, advice) = (self.server.clone(), self.credentials_advice.clone());
        let request = cause::<RetryError>(failure);
        let status = request.and_then(RetryError::status);
        let body = request.and_then(RetryError::body).unwrap_or_default();
        let reply = STORE_REPLY.captures(body).or_else(|| OAUTH_REPLY.captures(body));
        let part = |number| Some(reply.as_ref()?.get(number)?.as_str()).filter(|part| !part.is_empty());
        let (code, said) = (part(1), part(2).or(part(1)));
        let reason: Argument = match (said, status) {
            (Some(said), _) => Argument::Quote(PARAMETER.replace_all(said, "…").into()),
            (None, Some(status)) => Argument::Quote(status.to_string()),
            (None, None) => network::reason(failure).into(),
        };
        // The library has no error types of their own for these two, so its words have to tell.
        let words = failure.to_string();
        let (kind, text) = match status {
            _ if IDENTITY_PATHS.iter().any(|path| words.contains(path)) => (
                ErrorKind::Unsupported,
                message!(objects_no_identity, server = server, reason = reason, advice = advice),
            ),
            _ if words.contains("performing token request") || words.contains("getting token response") => (
                ErrorKind::Unsupported,
                message!(objects_no_token, server = server, reason = reason, advice = advice),
            ),
            _ if matches!(code, Some("NoSuchBucket" | "ContainerNotFound")) => {
                (ErrorKind::NotFound, message!(objects_no_such_bucket, server = server))
            }
            _ if matches!(failure, object_store::Error::NotFound { .. }) => {
                (ErrorKind::NotFound, message!(objects_not_found, server = server))
            }
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => (
                ErrorKind::PermissionDenied,
                message!(objects_denied, server = server, reason = reason, advice = advice),
            ),
            _ => {
                let advice = self.endpoint_advice.clone();
                let text = match code.map(|code| Argument::Quote(code.into())) {
                    Some(code) => {
                        message!(
                            objects_refused,
                            server = server,
                            code = code,
                            reason = reason,
                            advice = advice
                        )
                    }
                    None => message!(objects_other_error, server = server, reason = reason, advice = advice),
                };
                (ErrorKind::Other, text)
            }
        };
        error(kind, text)
    }
}

fn error(kind: ErrorKind, text: Text) -> io::Error {
    io::Error::new(kind, Reason::new(text))
}

/// Finds an error of this type among the causes of `failure`.
fn cause<T: Error + 'static>(failure: &object_store::Error) -> Option<&T> {
    std::iter::successors(failure.source(), |&cause| cause.source()).find_map(|cause| cause.downcast_ref())
}
